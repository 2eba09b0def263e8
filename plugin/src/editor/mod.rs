//! The editor, for the plugin and the app alike.
//!
//! A window calls [`theme::install`] once, makes an [`Editor`], and has it [`Editor::show`] itself
//! in each frame.

mod advice;
mod analyser;
mod controls;
mod curve;
pub mod dialog;
mod edits;
mod forecast;
mod hand;
mod header;
mod hum;
mod meaning;
mod meters;
mod page;
mod plot;
mod presets;
mod readings;
mod spectrum;
mod stage;
mod status;
#[cfg(test)]
mod tests;
pub mod theme;
mod weights;
pub mod widgets;

use std::sync::Arc;

use egui::{Context, Event, Key, Rect, Ui, Vec2, vec2};
use nice_plug_egui::KeyCapture;
use sordino_dsp::Stage;

pub use self::edits::Host;
use self::edits::{Edits, Gesture};
use self::meaning::parameter;
pub use self::page::Page;
use self::presets::Presets;
use self::readings::Readings;
use self::status::Status;
use self::theme::*;
use self::weights::Scales;
use crate::link::{Link, SCOPE_S, Watch};
use crate::saved::Shelf;

/// The size that it is laid out for, in points.
pub const SIZE: Vec2 = vec2(1000.0, 620.0);
/// Below this, controls would be cramped.
pub const MIN_SIZE: Vec2 = vec2(900.0, 540.0);
/// Past this, nothing is gained.
pub const MAX_SIZE: Vec2 = vec2(1920.0, 1200.0);

const MAIN_WIDTH: f32 = 192.0;
const METERS_WIDTH: f32 = 124.0;
/// With no audio, it only has to notice that some has come.
const RESTING_FRAME_S: f32 = 0.25;

/// An open editor. The engine behind the link is watched for as long as it lives.
pub struct Editor {
    /// The page that is shown.
    pub page: Page,
    host: Arc<dyn Host + Send + Sync>,
    link: Arc<Link>,
    watch: Watch,
    readings: Readings,
    gesture: Option<Gesture>,
    scales: [Scales; 2],
    presets: Presets,
}

impl Editor {
    /// It starts on the spectrum.
    pub fn new(host: Arc<dyn Host + Send + Sync>, link: &Arc<Link>) -> Self {
        Self {
            page: Page::Spectrum,
            host,
            link: Arc::clone(link),
            watch: Watch::new(link),
            readings: Readings::new(link.rate()),
            gesture: None,
            scales: [Scales::UNSET; 2],
            presets: Presets::new(Shelf::of_user()),
        }
    }

    /// Fills `rect`, which is at least [`MIN_SIZE`].
    pub fn show(&mut self, ui: &mut Ui, rect: Rect) {
        if !ui.ctx().text_edit_focused() {
            // It starts the DAW, and must not also press the button that has the focus.
            ui.input_mut(|i| i.events.retain(|e| !matches!(e, Event::Key { key: Key::Space, .. })));
        }
        let (now_s, frame_s) = ui.input(|input| (input.time, input.unstable_dt));
        let Self { page, host, link, watch, readings, gesture, scales, presets } = self;
        if readings.rate != link.rate() {
            *readings = Readings::new(link.rate());
        }
        let mut edits = Edits::new(&**host, gesture, now_s, readings.rate);
        readings.update(watch, &edits.settings, frame_s);
        if *page == Page::Filter {
            readings.advice.update();
        }
        let statuses = Page::ALL.map(|page| Status::of(page, &edits.settings, readings, link));

        ui.painter().rect_filled(rect, 0, BACKDROP);
        let mut room = rect.shrink(GAP);
        header::show(ui, &mut edits, presets, room.cut_top(ROW + 4.0, GAP), MAIN_WIDTH, link);
        main_controls(ui, &mut edits, room.cut_left(MAIN_WIDTH, GAP));
        meters::show(ui.painter(), room.cut_right(METERS_WIDTH, GAP), readings);
        page::tabs(ui, room.cut_top(page::TAB_HEIGHT, 0.0), page, &statuses);
        let (inside, status) = (panel(ui.painter(), room), &statuses[*page as usize]);
        match *page {
            Page::Spectrum => spectrum::show(ui.painter(), inside, readings),
            Page::Hum => hum::show(ui, &mut edits, inside, status, readings),
            Page::Filter | Page::Noise => {
                let stage = if *page == Page::Filter { Stage::Filter } else { Stage::Noise };
                let scales = &mut scales[stage as usize];
                stage::Panel { stage, status, readings, scales, link }.show(ui, &mut edits, inside);
            }
        }

        let resting = readings.is_at_rest() && !edits.is_moving();
        ui.ctx().request_repaint_after_secs(if resting { RESTING_FRAME_S } else { SCOPE_S });
        edits.finish();
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if let Some(gesture) = self.gesture.take() {
            gesture.end(&*self.host);
        }
    }
}

/// The keys that the window should keep from its host. It keeps them only while a control has the
/// focus, and the space bar only while a value is being typed.
pub fn key_capture(context: &Context) -> KeyCapture {
    if context.text_edit_focused() {
        return KeyCapture::CaptureAll;
    }
    let named = ["Tab", "Enter", "Escape", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];
    let names = named.into_iter().chain(hand::NUMBER_KEYS.split_inclusive(|_| true));
    KeyCapture::CaptureKeys(names.filter_map(|name| name.parse().ok()).collect())
}

fn main_controls(ui: &mut Ui, edits: &mut Edits, rect: Rect) {
    let mut room = panel(ui.painter(), rect);
    let listen = room.cut_bottom(ROW + 4.0, GAP);
    let (big, small) = (room.width() + 20.0, 100.0);
    let spare = (room.height() - big - small) / 3.0;
    room.cut_top(spare, 0.0);
    controls::knob(
        ui,
        edits,
        room.cut_top(big, spare),
        parameter("noise.reduction"),
        room.width() - 10.0,
    );
    for (rect, id) in room.cut_top(small, 0.0).columns(2, 8.0).zip(["mix", "output"]) {
        controls::knob(ui, edits, rect, parameter(id), 56.0);
    }
    controls::toggle(ui, edits, listen, parameter("listen"), "Listen to removed", REMOVED);
}
