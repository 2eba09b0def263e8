//! The top line: the preset, the latency and bypass.

use egui::{Align2, Rect, Role, Sense, Ui, WidgetInfo};

use super::controls;
use super::edits::Edits;
use super::meaning::parameter;
use super::presets::Presets;
use super::theme::*;
use crate::link::Link;

/// `name_width` puts the preset over the pages.
pub fn show(
    ui: &Ui,
    edits: &mut Edits,
    presets: &mut Presets,
    mut rect: Rect,
    name_width: f32,
    link: &Link,
) {
    let name = rect.cut_left(name_width, GAP);
    ui.painter().text(name.center(), Align2::CENTER_CENTER, "S O R D I N O", strong(16.0), TEXT);
    presets.show(ui, edits, rect.cut_left(220.0 + 8.0 + 60.0, GAP));
    let bypass = rect.cut_right(super::METERS_WIDTH, GAP);
    controls::toggle(ui, edits, bypass, parameter("bypass"), "Bypass", REMOVED);

    let samples = link.latency();
    let mut text = format!("Latency {:.1} ms", 1e3 * samples as f32 / link.rate());
    if edits.settings.noise.on != (samples > 0) {
        text += ", until the audio restarts";
    }
    let room = ui.painter().text(rect.right_center(), Align2::RIGHT_CENTER, &text, BODY, QUIET);
    let latency = ui.interact(room, ui.make_persistent_id("latency"), Sense::hover());
    latency.widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
    latency.on_hover_text(format!("{samples} samples. With the Noise stage off there is none."));
}
