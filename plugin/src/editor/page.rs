//! The pages, and the tabs that choose among them.

use egui::{Rect, Role, Sense, Ui, WidgetInfo, vec2};

use super::status::{Mood, Status};
use super::theme::*;
use super::widgets::{clickable, focus_ring, line};

pub const TAB_HEIGHT: f32 = 50.0;
const TAB_GAP: f32 = 4.0;

/// What the middle of the editor shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Page {
    /// What comes in and what goes out.
    #[default]
    Spectrum,
    /// The first stage.
    Filter,
    /// The second.
    Hum,
    /// The third.
    Noise,
}

impl Page {
    /// The spectrum, and then the stages in the order of the signal.
    pub const ALL: [Self; 4] = [Self::Spectrum, Self::Filter, Self::Hum, Self::Noise];

    /// Its tab's share of the row, which suits the longest that it has to say.
    fn share(self) -> f32 {
        match self {
            Self::Spectrum => 0.17,
            Self::Filter => 0.35,
            Self::Hum => 0.2,
            Self::Noise => 0.28,
        }
    }
}

/// `statuses` are in the order of [`Page::ALL`].
pub fn tabs(ui: &Ui, mut rect: Rect, current: &mut Page, statuses: &[Status; 4]) {
    let width = rect.width() - (Page::ALL.len() - 1) as f32 * TAB_GAP;
    for (page, status) in Page::ALL.into_iter().zip(statuses) {
        let (rect, name) = (rect.cut_left(page.share() * width, TAB_GAP), format!("{page:?}"));
        let response = clickable(ui, rect, Role::Tab, &name, *current == page);
        if response.clicked() {
            *current = page;
        }
        // The chosen tab runs into its panel, and the others stop short of it.
        let (foot, fill, colour) = match (*current == page, response.hovered()) {
            (true, _) => (2.0 * GAP, PANEL, TEXT),
            (false, true) => (-TAB_GAP, PANEL.gamma_multiply(0.9), QUIET),
            (false, false) => (-TAB_GAP, PANEL.gamma_multiply(0.45), QUIET),
        };
        ui.painter().rect_filled(rect.with_max_y(rect.bottom() + foot), PANEL_RADIUS, fill);
        focus_ring(ui.painter(), &response);

        let mut text = rect.shrink2(vec2(GAP, 7.0)).translate(vec2(0.0, -1.0));
        text.max.x += GAP - TAB_GAP;
        line(ui.painter(), text.cut_top(18.0, 0.0), &name, strong(14.0), colour);
        let colour = match status.mood {
            Mood::Resting => QUIET,
            Mood::Working => KEPT,
            Mood::Troubled => REMOVED,
        };
        line(ui.painter(), text, &status.words, SMALL, colour);
        let words = || WidgetInfo::labeled(Role::Label, true, format!("{name}: {}", status.words));
        ui.interact(text, response.id.with("status"), Sense::hover()).widget_info(words);
    }
}
