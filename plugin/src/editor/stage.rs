//! The panel of a stage that has a filter of the family.

use egui::{Rect, Role, Sense, Ui, WidgetInfo};
use sordino_dsp::Stage;

use super::controls::{self, LABEL};
use super::edits::Edits;
use super::meaning::{of_stage, parameter};
use super::readings::Readings;
use super::status::{Mood, Status};
use super::theme::*;
use super::weights::Scales;
use super::widgets::{clickable, line, paint_button};
use super::{curve, forecast, weights};
use crate::link::Link;
use crate::parameters::Parameter;

/// The controls, three to a row. The filter's come first, in the same places for both stages.
/// The theory's figures fill the row that is short.
const FILTER: &[&[(&str, &str)]] = &[
    &[
        ("filter.algorithm", "Algorithm"),
        ("filter.length", "Length L, in taps"),
        ("filter.free", "Free taps K"),
    ],
    &[("filter.rule", "Step rule"), ("filter.step", "Step"), ("filter.shared_step", "Shared step")],
    &[
        ("filter.source", "Predict from"),
        ("filter.delay", "Delay, in taps"),
        ("filter.output", "Pass on"),
    ],
    &[("link", "Link channels")],
];
const NOISE: &[&[(&str, &str)]] = &[
    &[
        ("noise.algorithm", "Algorithm"),
        ("noise.length", "Length L, in taps"),
        ("noise.free", "Free taps K"),
    ],
    &[("material", "Material"), ("noise.step", "Step"), ("noise.shared_step", "Shared step")],
    &[("noise.guide", "Learned guide")],
];

const FILTER_ERROR: &str = "What the filter could not predict, relative to its input. It falls as \
                            the filter learns, and rises whenever the wanted sound is in the input.";
const NOISE_ERROR: &str = "How far each band's noise was from the filter's prediction, relative to \
                           it. Noise is random, so some error always stays.";

pub const HEADING: f32 = 34.0;
const BUTTON_WIDTH: f32 = 72.0;

pub struct Panel<'a> {
    pub stage: Stage,
    pub status: &'a Status,
    pub readings: &'a Readings,
    pub scales: &'a mut Scales,
    pub link: &'a Link,
}

impl Panel<'_> {
    pub fn show(self, ui: &mut Ui, edits: &mut Edits, mut rect: Rect) {
        let mut top = rect.cut_top(HEADING, GAP);
        let buttons = top.cut_right(2.0 * BUTTON_WIDTH + 8.0, GAP).shrink2(egui::vec2(0.0, 3.0));
        heading(ui, edits, top, of_stage(self.stage, "on"), self.status);
        self.buttons(ui, edits, buttons);

        let (rows, meaning, first_tap) = match self.stage {
            Stage::Filter => {
                (FILTER, FILTER_ERROR, self.readings.telemetry.map_or(0, |t| t.alignment.first_tap))
            }
            Stage::Noise => (NOISE, NOISE_ERROR, 0),
        };
        let mut grid = rect.cut_bottom(rows.len() as f32 * (LABEL + ROW + 10.0) - 10.0, GAP);
        let learning = rect.cut_right((rect.width() - 2.0 * GAP) / 3.0, GAP);
        let readings = self.readings.stage(self.stage);
        weights::show(ui, edits, rect, self.stage, (&readings.weights, first_tap), self.scales);
        curve::learning(ui, learning, &readings.error, meaning);

        let advice = self.readings.advice.forecast(&edits.settings.filter);
        for row in rows {
            let mut cells = grid.cut_top(LABEL + ROW, 10.0).columns(3, GAP);
            for ((id, label), cell) in row.iter().zip(&mut cells) {
                controls::field(ui, edits, cell, parameter(id), label);
                advice.inspect(|advice| forecast::mark(ui, edits, cell, parameter(id), advice));
            }
            if let (Some(first), Some(second)) = (cells.next(), cells.next())
                && self.stage == Stage::Filter
            {
                forecast::figures(ui, edits, [first, second], advice);
            }
        }
    }

    fn buttons(&self, ui: &Ui, edits: &mut Edits, mut rect: Rect) {
        let freeze = of_stage(self.stage, "freeze");
        controls::toggle(ui, edits, rect.cut_left(BUTTON_WIDTH, 8.0), freeze, "Freeze", KEPT);

        let relearn =
            clickable(ui, rect, Role::Button, &format!("{:?} Relearn", self.stage), false);
        paint_button(&controls::painter(ui, edits, freeze), &relearn, "Relearn", None);
        if relearn.clicked() {
            edits.set(freeze, Some(0.0));
            self.link.relearn(self.stage);
        }
        relearn.on_hover_text(
            "Forgets what this stage has learned, ends any freeze, and starts again.",
        );
    }
}

/// A stage's switch and its status.
pub fn heading(
    ui: &Ui,
    edits: &mut Edits,
    mut rect: Rect,
    on: &'static Parameter,
    status: &Status,
) {
    controls::switch(ui, edits, rect.cut_left(36.0, GAP), on);
    let colour = if status.mood == Mood::Troubled { REMOVED } else { TEXT };
    line(ui.painter(), rect.cut_top(18.0, 0.0), &status.words, strong(BODY.size), colour);
    line(ui.painter(), rect, &status.detail, SMALL, QUIET);
    let detail = ui.interact(rect, ui.make_persistent_id("detail"), Sense::hover());
    detail.widget_info(|| WidgetInfo::labeled(Role::Label, true, &status.detail));
}
