//! Plots of the last seconds, chiefly the learning curve: how wrong a filter's predictions have been.

use egui::{Color32, Rect, Stroke, Ui};

use super::plot::Plot;
use super::readings::{TRACE_POINT_S, TRACE_S, Trace, decibels};
use super::theme::*;

/// `error` is relative, and `meaning` says to what.
pub fn learning(ui: &Ui, rect: Rect, error: &Trace, meaning: &str) {
    let plot = timeline(ui, rect, "Learning curve: error in dB", 26.0);
    // Three steps down from 0 dB hold the lowest point, and there is half a step of room above.
    let lowest = error.points.iter().flatten().fold(-6f32, |low, &x| low.min(decibels(x)));
    let step = match -lowest / 3.0 {
        least @ ..5.0 => least.ceil(),
        least => (5.0 * (least / 5.0).ceil()).min(30.0),
    };
    let up = |db: f32| (db / step + 3.0) / 3.5;
    (0..=3).map(|i| 0.0 - step * i as f32).for_each(|db| plot.mark_y(up(db), &format!("{db}")));
    draw(&plot, error, TEXT, |x| up(decibels(x)));
    plot.explain(ui, meaning);
}

/// An empty plot that ends now.
pub fn timeline(ui: &Ui, rect: Rect, title: &str, scale_width: f32) -> Plot {
    let plot = Plot::new(ui.painter(), rect, title, scale_width);
    for share in [0.0, 0.5] {
        plot.mark_x(share, &format!("{} s", (share - 1.0) * TRACE_S));
    }
    plot.mark_x(1.0, "now");
    plot
}

/// `up` gives a value's share of the height.
pub fn draw(plot: &Plot, trace: &Trace, colour: Color32, up: impl Fn(f32) -> f32) {
    let point = |(age, value): (usize, &Option<f32>)| {
        value.map(|x| plot.at(1.0 - age as f32 * TRACE_POINT_S / TRACE_S, up(x).clamp(0.01, 0.99)))
    };
    let points: Vec<_> = trace.points.iter().rev().enumerate().map(point).collect();
    for run in points.split(Option::is_none) {
        plot.painter.line(run.iter().flatten().copied().collect(), Stroke::new(1.5, colour));
    }
}
