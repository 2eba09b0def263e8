//! The first view's picture: what comes in, what goes out, and the noise.

use std::ops::RangeInclusive;

use egui::{Painter, Pos2, Rect, Shape, Stroke, remap};

use super::analyser::{Curve, POINTS, RANGE_HZ};
use super::plot::{Plot, round_numbers};
use super::readings::Readings;
use super::theme::*;

/// From under a quiet room's bands to over a loud voice's.
const RANGE_DB: RangeInclusive<f32> = -105.0..=-15.0;

pub fn show(painter: &Painter, rect: Rect, readings: &Readings) {
    let mut plot = Plot::new(painter, rect, "dBFS in each sixth of an octave", 30.0);
    let (low, high) = RANGE_HZ.into_inner();
    for hz in round_numbers(low).take_while(|&hz| hz <= high) {
        let label = if hz < 1e3 { format!("{hz}") } else { format!("{}k", hz / 1e3) };
        plot.mark_x((hz / low).log(high / low), &if hz == high { label + " Hz" } else { label });
    }
    let up = |db: f32| remap(db, RANGE_DB, 0.0..=1.0);
    (1..=5).map(|i| -20.0 * i as f32).for_each(|db| plot.mark_y(up(db), &format!("{db}")));

    let line = |curve: &Curve| -> Vec<Pos2> {
        let point = |(i, &db)| plot.at(i as f32 / (POINTS - 1) as f32, up(db));
        curve.iter().enumerate().map(point).collect()
    };
    let [input, output, noise] = readings.analyser.curves.each_ref().map(line);
    let (grey, kept) = (QUIET.gamma_multiply(0.3), Stroke::new(1.75, KEPT));
    let dashes = |line: &[Pos2]| Shape::dashed_line(line, Stroke::new(1.5, REMOVED), 5.0, 4.0);
    plot.fill_under(&input, grey);
    plot.painter.line(input, Stroke::new(1.0, QUIET.gamma_multiply(0.7)));
    plot.fill_under(&output, KEPT.gamma_multiply(0.3));
    plot.painter.extend(dashes(&noise));
    plot.painter.line(output, kept);

    let across = |sample: Rect| [sample.left_center(), sample.right_center()];
    painter.extend(dashes(&across(plot.legend("Noise estimate"))));
    painter.line_segment(across(plot.legend("Output")), kept);
    painter.rect_filled(plot.legend("Input"), 1, QUIET.gamma_multiply(0.5));
    if !readings.is_running() {
        plot.note("Play some audio to see it here");
    }
}
