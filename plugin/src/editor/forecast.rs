//! The theory on the Filter page: marks on the steps, and predictions beside what was measured.

use egui::{Align2, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};
use sordino_dsp::theory::{Forecast, Landmarks, Settling};

use super::controls::{self, LABEL};
use super::edits::Edits;
use super::meaning::why_no_theory;
use super::readings::decibels;
use super::theme::*;
use crate::parameters::Parameter;

/// In the order of [`Forecast::steps`].
const STEPS: [&str; 2] = ["filter.step", "filter.shared_step"];
/// The height of the stable range's bar, and of the optimal step's pointer.
const BAR: f32 = 2.0;
const POINTER: f32 = 5.0;
const UNKNOWN: &str = "–";

const SETTLING: &str = "How long the filter takes from nothing to nine tenths of its prediction. \
                        It is measured after Relearn.";
const EXCESS: &str = "The noise that the weights add as they hover about the path, relative to all \
                      that the filter leaves. Half the step gives 3 dB less.";

/// If `parameter` is a step, marks the slider in its `cell`. Its label tells what the marks are.
pub fn mark(ui: &Ui, edits: &Edits, cell: Rect, parameter: &Parameter, forecast: &Forecast) {
    let step = STEPS.iter().position(|&id| id == parameter.id).and_then(|i| forecast.steps[i]);
    let Some(Landmarks { optimal, safe, stable }) = step else { return };
    let mut slider = cell;
    let label = slider.cut_top(LABEL, 0.0).cut_left(cell.width() / 2.0, 0.0);
    let x = |step: f64| slider.left() + parameter.kind.along(step as f32) * slider.width();
    let bar = slider.with_min_y(slider.bottom() - BAR).with_min_x(x(0.0));
    for (end, colour) in [(stable, REMOVED), (safe, KEPT)] {
        ui.painter().rect_filled(bar.with_max_x(x(end)), 0, colour);
    }
    let tip = pos2(x(optimal), slider.bottom() - BAR);
    let pointer = vec![tip, tip + vec2(0.8, 1.0) * POINTER, tip + vec2(-0.8, 1.0) * POINTER];
    ui.painter().add(Shape::convex_polygon(pointer, TEXT, Stroke::NONE));

    let [optimal, safe, stable] =
        [optimal, safe, stable].map(|step| parameter.kind.show(Some(step as f32), edits.rate));
    let words = format!("optimal at {optimal}, safe up to {safe}, stable up to {stable}");
    let response =
        ui.interact(label, ui.make_persistent_id((parameter.id, "marks")), Sense::hover());
    let name = format!("{} is {words}", parameter.name);
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &name));
    response.on_hover_text(format!(
        "The pointer is the optimal step, {optimal}. In the blue, up to {safe}, no update makes an \
         error grow. Up to {stable} the filter is stable in the mean square, but in the orange a loud \
         moment may restart it."
    ));
}

/// The settling time and the excess error, in one of the `cells` each.
pub fn figures(ui: &Ui, edits: &Edits, cells: [Rect; 2], forecast: Option<&Forecast>) {
    let settling = forecast.map(|forecast| {
        let measured = match forecast.measured_settling {
            Settling::Missed => "on Relearn".into(),
            Settling::Pending => "not yet".into(),
            Settling::Under(seconds) => format!("under {}", time(seconds)),
            Settling::Took(seconds) => time(seconds),
        };
        [time(forecast.settling_s), measured]
    });
    let excess =
        forecast.map(|f| [level(f.excess), f.measured_excess.map_or("not yet".into(), level)]);
    pair(ui, edits, cells[0], ("Settling time", SETTLING), settling);
    pair(ui, edits, cells[1], ("Excess error", EXCESS), excess);
}

fn pair(
    ui: &Ui,
    edits: &Edits,
    rect: Rect,
    (label, help): (&str, &str),
    texts: Option<[String; 2]>,
) {
    let (mut painter, why, mut well) = (ui.painter().clone(), why_no_theory(&edits.settings), rect);
    painter.multiply_opacity(if why.is_some() { DIMMED } else { 1.0 });
    controls::label(&painter, well.cut_top(LABEL, 0.0), label);
    painter.rect_filled(well, RADIUS, WELL);

    let [predicted, measured] = texts.unwrap_or([UNKNOWN; 2].map(String::from));
    let mut lines = well.shrink2(vec2(8.0, 1.0));
    for (kind, text) in [("Predicted", &predicted), ("Measured", &measured)] {
        let line = lines.cut_top(ROW / 2.0 - 1.0, 0.0);
        painter.text(line.left_center(), Align2::LEFT_CENTER, kind, SMALL, QUIET);
        painter.text(line.right_center(), Align2::RIGHT_CENTER, text, SMALL, TEXT);
    }
    let response = ui.interact(rect, ui.make_persistent_id(label), Sense::hover());
    let name = format!("{label}: predicted {predicted}, measured {measured}");
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &name));
    controls::tooltip(&response, why, help, "");
}

fn time(seconds: f64) -> String {
    match seconds {
        ..0.00995 => format!("{:.1} ms", 1e3 * seconds),
        ..0.9995 => format!("{:.0} ms", 1e3 * seconds),
        ..99.95 => format!("{seconds:.1} s"),
        ..3600.0 => format!("{:.0} min", seconds / 60.0),
        _ if seconds.is_finite() => "hours".into(),
        _ => UNKNOWN.into(),
    }
}

fn level(share: f64) -> String {
    if share.is_normal() { format!("{:.1} dB", decibels(share as f32)) } else { UNKNOWN.into() }
}
