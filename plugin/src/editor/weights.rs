//! A filter's weights as it learns, with handles for L and K.

use egui::{Align2, Color32, CursorIcon, Mesh, Rect, Shape, Stroke, Ui, pos2, vec2};
use sordino_dsp::{NOISE_FRAME_S, Stage, Weights};

use super::edits::Edits;
use super::meaning::{in_force, of_stage};
use super::plot::{Plot, round_numbers};
use super::readings::follow;
use super::theme::*;
use super::widgets::face;
use super::{controls, hand};

/// The axis ends this far past L, so that there is room to drag it longer.
const HEADROOM: f32 = 1.35;
/// How fast the scales follow.
const RESCALE_S: f32 = 0.08;
/// The least room between two labels of the time axis, in points.
const LABEL_PITCH: f32 = 34.0;
const HANDLE: f32 = 20.0;

/// The plot's scales. Time runs as a square root, so that a few free taps show beside a long tail.
#[derive(Clone, Copy)]
pub struct Scales {
    taps: f32,
    weight: f32,
}

impl Scales {
    pub const UNSET: Self = Self { taps: 0.0, weight: 0.0 };

    fn right(self, tap: f32) -> f32 {
        (tap / self.taps).sqrt()
    }

    fn tap(self, right: f32) -> f32 {
        right * right * self.taps
    }
}

/// The weights come with the delay of the first of them, in taps.
pub fn show(
    ui: &mut Ui,
    edits: &mut Edits,
    rect: Rect,
    stage: Stage,
    (weights, first_tap): (&Weights, usize),
    scales: &mut Scales,
) {
    let shape = edits.settings.shape(stage, edits.rate);
    let frame_s = ui.input(|input| input.stable_dt);
    let taps = HEADROOM * (shape.length as f32 + 1.0);
    if scales.taps == 0.0 {
        scales.taps = taps;
    }
    // It holds still under a dragged handle, unless that has gone far past its end.
    let held = ui.ctx().dragged_id().is_some() && taps < 2.0 * scales.taps;
    if !held && (scales.taps / taps - 1.0).abs() > 0.002 {
        follow(&mut scales.taps, taps, frame_s, RESCALE_S);
        ui.ctx().request_repaint_after_secs(crate::link::SCOPE_S);
    }

    let tap_ms = 1e3 * if stage == Stage::Filter { edits.rate.recip() } else { NOISE_FRAME_S };
    let title = match first_tap as f32 * tap_ms {
        ..0.5 => "Weights by delay in ms".into(),
        ms => format!("Weights by delay in ms, after {ms:.0}"),
    };
    let mut plot = Plot::new(ui.painter(), rect, &title, 40.0);
    let shared = (weights.length > weights.free.len()).then_some(weights.shared);
    if let Some(shared) = shared {
        ui.painter().rect_filled(
            plot.legend(&format!("Shared {}", two_digits(shared))),
            1,
            REMOVED,
        );
    }
    if !weights.free.is_empty() {
        let sample = plot.legend("Free");
        ui.painter().extend(sample.columns(3, 2.0).map(|bar| Shape::rect_filled(bar, 0, KEPT)));
    }
    mark_times(&plot, *scales, tap_ms);
    draw(&plot, stage, weights, scales);
    plot.explain(
        ui,
        "How much each earlier moment counts toward the prediction. The first K taps each learn a \
         weight. The rest, up to L, share one, which costs the same however many they are.",
    );

    for (field, letter, tap, up) in
        [("free", "K", shape.free, 0.0), ("length", "L", shape.length, 1.0)]
    {
        handle(ui, edits, &plot, *scales, (stage, field, letter), (tap as f32, up));
    }
}

fn two_digits(weight: f32) -> String {
    let rounded: f32 = format!("{weight:.1e}").parse().unwrap_or(weight);
    if rounded == 0.0 || (1e-3..1e4).contains(&rounded.abs()) {
        format!("{rounded}")
    } else {
        format!("{rounded:e}")
    }
}

fn mark_times(plot: &Plot, scales: Scales, tap_ms: f32) {
    plot.mark_x(0.0, "0");
    let (mut last, pitch) = (0.0, LABEL_PITCH / plot.area.width());
    for ms in round_numbers(tap_ms / 2.0).take_while(|ms| ms / tap_ms <= scales.taps) {
        let right = scales.right(ms / tap_ms);
        if right - last >= pitch {
            plot.mark_x(right, &format!("{ms}"));
            last = right;
        }
    }
}

fn draw(plot: &Plot, stage: Stage, weights: &Weights, scales: &mut Scales) {
    let (free, pixel) = (weights.free.len(), plot.painter.pixels_per_point().recip());
    let x = |tap: usize| plot.at(scales.right(tap as f32), 0.0).x;

    // Taps that fall on one pixel make one bar, from the lowest to the highest of them.
    let (mut bars, mut tap) = (vec![], 0);
    while tap < free && x(tap) < plot.area.right() {
        let reach = scales.tap(scales.right(tap as f32) + pixel / plot.area.width());
        let next = (reach.ceil() as usize).clamp(tap + 1, free);
        let extremes = |(low, high): (f32, f32), &w: &f32| (low.min(w), high.max(w));
        bars.push((
            x(tap),
            x(next),
            weights.free[tap..next].iter().fold((0.0, 0.0), extremes),
            KEPT,
        ));
        tap = next;
    }
    if weights.length > free {
        let heights = (weights.shared.min(0.0), weights.shared.max(0.0));
        bars.push((x(free), x(weights.length), heights, REMOVED));
    }

    let largest = bars.iter().fold(0f32, |most, &(_, _, (low, high), _)| most.max(high).max(-low));
    if largest > scales.weight || largest < scales.weight / 2.5 {
        let least = (1.15 * largest).clamp(1e-6, 1e30);
        let digit = 10f32.powf(least.log10().floor());
        scales.weight = (least / digit).ceil() * digit;
    }
    // No power is negative, and neither is a weight of the Noise stage.
    let zero = if stage == Stage::Filter { 0.5 } else { 0.0 };
    let y = |weight: f32| plot.at(0.0, zero + (1.0 - zero) * weight / scales.weight).y;
    plot.mark_y(zero, "0");
    if largest == 0.0 {
        return plot.note("Nothing learned yet");
    }
    plot.mark_y(1.0, &two_digits(scales.weight));
    if zero > 0.0 {
        plot.mark_y(0.0, &two_digits(-scales.weight));
    }

    let mut mesh = Mesh::default();
    for (left, right, (low, high), colour) in bars {
        let gap = if right - left > 3.0 { 1.0 } else { 0.0 };
        let snap = |x: f32| (x / pixel).round() * pixel;
        let bar = Rect::from_min_max(
            pos2(snap(left), y(high) - pixel / 2.0),
            pos2(snap(right - gap), y(low) + pixel / 2.0),
        );
        mesh.add_colored_rect(
            bar,
            if colour == REMOVED { colour.gamma_multiply(0.75) } else { colour },
        );
    }
    plot.painter.add(Shape::mesh(mesh));
}

/// A line at a tap, with a tag to drag at its top or its foot.
fn handle(
    ui: &mut Ui,
    edits: &mut Edits,
    plot: &Plot,
    scales: Scales,
    (stage, field, letter): (Stage, &str, &str),
    (tap, up): (f32, f32),
) {
    let parameter = of_stage(stage, field);
    let end = plot.at(scales.right(tap).min(1.0), up);
    let tag = Rect::from_center_size(end + vec2(0.0, (up - 0.5) * HANDLE), vec2(HANDLE, HANDLE));
    let response = hand::grip(ui, edits, tag, parameter, &format!("{}: Handle", parameter.name));
    if let Some(drag) = hand::drag(ui, &response) {
        let (least, mut most) = parameter.kind.range().into_inner();
        if field == "free" {
            most = edits.settings.shape(stage, edits.rate).length as f32;
        }
        // In square roots of taps, which do not change when the axis does.
        let start = in_force(parameter, &edits.settings, edits.rate).min(most).sqrt();
        edits.hold(parameter, start, 0.0, |root| {
            *root = (*root + drag.x / plot.area.width() * scales.taps.sqrt())
                .clamp(least.sqrt(), most.sqrt());
            (*root * *root).round()
        });
    }

    let painter = controls::painter(ui, edits, parameter);
    painter.vline(end.x, plot.area.y_range(), Stroke::new(1.0, TEXT.gamma_multiply(0.7)));
    face(&painter, &response, TEXT.lerp_to_gamma(Color32::BLACK, 0.08));
    ui.painter().text(tag.center(), Align2::CENTER_CENTER, letter, strong(12.0), WELL);
    let response = response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
    hand::type_in(
        ui,
        edits,
        &response,
        Rect::from_center_size(plot.area.center(), vec2(140.0, ROW)),
        parameter,
    );
}
