//! A stage's panel.

use egui::{Rect, Role, Ui};
use sordino_dsp::Stage;

use super::controls::{self, LABEL};
use super::edits::Edits;
use super::meaning::{of_stage, parameter};
use super::readings::StageReadings;
use super::status::{Mood, Status};
use super::theme::*;
use super::weights::Scales;
use super::widgets::{clickable, line, paint_button};
use super::{curve, weights};
use crate::link::Link;

/// The controls, three to a row. The filter's come first, in the same places for both stages.
const FILTER: &[[(&str, &str); 3]] = &[
    [
        ("filter.algorithm", "Algorithm"),
        ("filter.length", "Length L, in taps"),
        ("filter.free", "Free taps K"),
    ],
    [("filter.rule", "Step rule"), ("filter.step", "Step"), ("filter.shared_step", "Shared step")],
    [
        ("filter.source", "Predict from"),
        ("filter.delay", "Delay, in taps"),
        ("filter.output", "Pass on"),
    ],
];
const NOISE: &[[(&str, &str); 3]] = &[
    [
        ("noise.algorithm", "Algorithm"),
        ("noise.length", "Length L, in taps"),
        ("noise.free", "Free taps K"),
    ],
    [("material", "Material"), ("noise.step", "Step"), ("noise.shared_step", "Shared step")],
];

const BUTTON_WIDTH: f32 = 72.0;

pub struct Panel<'a> {
    pub stage: Stage,
    pub status: &'a Status,
    pub readings: &'a StageReadings,
    pub scales: &'a mut Scales,
    pub link: &'a Link,
}

impl Panel<'_> {
    pub fn show(self, ui: &mut Ui, edits: &mut Edits, mut rect: Rect) {
        self.heading(ui, edits, rect.cut_top(34.0, GAP));

        let rows = if self.stage == Stage::Filter { FILTER } else { NOISE };
        let mut grid = rect.cut_bottom(rows.len() as f32 * (LABEL + ROW + 10.0) - 10.0, GAP);
        let learning = rect.cut_right((rect.width() - 2.0 * GAP) / 3.0, GAP);
        weights::show(ui, edits, rect, self.stage, &self.readings.weights, self.scales);
        curve::show(ui, learning, self.stage, self.readings);

        for row in rows {
            for (cell, (id, label)) in grid.cut_top(LABEL + ROW, 10.0).columns(3, GAP).zip(row) {
                controls::field(ui, edits, cell, parameter(id), label);
            }
        }
    }

    fn heading(&self, ui: &Ui, edits: &mut Edits, mut rect: Rect) {
        controls::switch(ui, edits, rect.cut_left(36.0, GAP), of_stage(self.stage, "on"));
        let mut buttons =
            rect.cut_right(2.0 * BUTTON_WIDTH + 8.0, GAP).shrink2(egui::vec2(0.0, 3.0));
        let freeze = of_stage(self.stage, "freeze");
        controls::toggle(ui, edits, buttons.cut_left(BUTTON_WIDTH, 8.0), freeze, "Freeze", KEPT);

        let relearn =
            clickable(ui, buttons, Role::Button, &format!("{:?} Relearn", self.stage), false);
        paint_button(&controls::painter(ui, edits, freeze), &relearn, "Relearn", None);
        if relearn.clicked() {
            edits.set(freeze, Some(0.0));
            self.link.relearn(self.stage);
        }
        relearn.on_hover_text(
            "Forgets what this stage has learned, ends any freeze, and starts again.",
        );

        let colour = if self.status.mood == Mood::Troubled { REMOVED } else { TEXT };
        line(ui.painter(), rect.cut_top(18.0, 0.0), &self.status.words, strong(BODY.size), colour);
        line(ui.painter(), rect, self.status.detail, SMALL, QUIET);
    }
}
