//! The learning curve: how wrong a filter's predictions have been.

use egui::{Rect, Stroke, Ui};
use sordino_dsp::Stage;

use super::plot::Plot;
use super::readings::{CURVE_POINT_S, CURVE_S, StageReadings};
use super::theme::*;

pub fn show(ui: &Ui, rect: Rect, stage: Stage, readings: &StageReadings) {
    let plot = Plot::new(ui.painter(), rect, "Learning curve: error in dB", 26.0);
    for share in [0.0, 0.5] {
        plot.mark_x(share, &format!("{} s", (share - 1.0) * CURVE_S));
    }
    plot.mark_x(1.0, "now");

    // Three steps down from 0 dB hold the lowest point, and there is half a step of room above.
    let lowest = readings.curve.iter().flatten().fold(-6f32, |lowest, &db| lowest.min(db));
    let step = match -lowest / 3.0 {
        least @ ..5.0 => least.ceil(),
        least => (5.0 * (least / 5.0).ceil()).min(30.0),
    };
    let up = |db: f32| (db / step + 3.0) / 3.5;
    (0..=3).map(|i| 0.0 - step * i as f32).for_each(|db| plot.mark_y(up(db), &format!("{db}")));

    let point = |(age, db): (usize, &Option<f32>)| {
        db.map(|db| plot.at(1.0 - age as f32 * CURVE_POINT_S / CURVE_S, up(db).clamp(0.01, 0.99)))
    };
    let points: Vec<_> = readings.curve.iter().rev().enumerate().map(point).collect();
    for run in points.split(Option::is_none) {
        plot.painter.line(run.iter().flatten().copied().collect(), Stroke::new(1.5, TEXT));
    }

    plot.explain(ui, match stage {
        Stage::Filter => {
            "What the filter could not predict, relative to its input. It falls as the filter \
             learns, and rises whenever the wanted sound is in the input."
        }
        Stage::Noise => {
            "How far each band's noise was from the filter's prediction, relative to it. Noise is \
             random, so some error always stays."
        }
    });
}
