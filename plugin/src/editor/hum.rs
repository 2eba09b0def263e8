//! The Hum stage's panel.

use egui::{Rect, Ui};

use super::controls::{self, LABEL};
use super::curve;
use super::edits::Edits;
use super::meaning::parameter;
use super::plot::round_numbers;
use super::readings::{Readings, Trace};
use super::stage::{HEADING, heading};
use super::status::Status;
use super::theme::*;

/// A grid strays by about this much in a minute.
const FINEST_STEP_HZ: f32 = 0.02;

pub fn show(ui: &mut Ui, edits: &mut Edits, mut rect: Rect, status: &Status, readings: &Readings) {
    heading(ui, edits, rect.cut_top(HEADING, GAP), parameter("hum.on"), status);
    let column = (rect.width() - 2.0 * GAP) / 3.0;
    let cell = rect.cut_bottom(LABEL + ROW, GAP).cut_left(column, 0.0);
    controls::field(ui, edits, cell, parameter("hum.mains"), "Mains, in Hz");

    let meaning = "What is left once the hum is cancelled, relative to the stage's input. It is \
                   lowest in the pauses, where hum is most of the sound.";
    let learning = rect.cut_right(column, GAP);
    frequency(ui, rect, &readings.mains_hz);
    curve::learning(ui, learning, &readings.hum.error, meaning);
}

fn frequency(ui: &Ui, rect: Rect, trace: &Trace) {
    let plot = curve::timeline(ui, rect, "Mains frequency in Hz", 40.0);
    plot.explain(ui, "The grid's frequency wanders with its load, and every harmonic follows it.");
    let mut known = trace.points.iter().rev().flatten();
    let Some(latest) = known.next() else { return plot.note("No hum found") };

    let nominal = (latest / 10.0).round() * 10.0;
    let furthest = known.chain([latest]).fold(0f32, |most, hz| most.max((hz - nominal).abs()));
    let step = round_numbers(FINEST_STEP_HZ.max(furthest / 2.0)).next().unwrap_or(furthest);
    let up = |hz: f32| 0.5 + (hz - nominal) / (5.0 * step);
    for hz in (-2..=2).map(|steps| nominal + steps as f32 * step) {
        plot.mark_y(up(hz), &format!("{hz:.2}"));
    }
    curve::draw(&plot, trace, REMOVED, up);
}
