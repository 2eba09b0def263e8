//! The top line: the preset, the latency and bypass.

use egui::{Align2, Rect, Role, Sense, Ui, WidgetInfo};
use sordino_dsp::Settings;

use super::controls;
use super::edits::Edits;
use super::meaning::{parameter, title};
use super::theme::*;
use super::widgets::menu;
use crate::link::Link;
use crate::parameters::{PARAMETERS, Parameter};
use crate::presets::{PRESETS, Preset};

/// `name_width` puts the preset over the pages.
pub fn show(ui: &Ui, edits: &mut Edits, mut rect: Rect, name_width: f32, link: &Link) {
    let name = rect.cut_left(name_width, GAP);
    ui.painter().text(name.center(), Align2::CENTER_CENTER, "S O R D I N O", strong(16.0), TEXT);
    presets(ui, edits, rect.cut_left(220.0, GAP));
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

fn presets(ui: &Ui, edits: &mut Edits, rect: Rect) {
    let nearest = PRESETS.iter().map(|preset| (differences(preset, &edits.settings), preset));
    let (differences, nearest) =
        nearest.min_by_key(|&(count, _)| count).expect("there are presets");
    let current = title(nearest.name) + if differences > 0 { " (edited)" } else { "" };

    let items = PRESETS.each_ref().map(|preset| (title(preset.name), preset.help));
    if let Some(chosen) = menu(ui, rect, "Preset", &current, &items) {
        let settings = PRESETS[chosen].settings();
        edits.set_all(in_presets().map(|parameter| (parameter, (parameter.get)(&settings))));
    }
}

/// Bypass and listening are ways to compare, and stay as they are.
fn in_presets() -> impl Iterator<Item = &'static Parameter> {
    PARAMETERS.iter().filter(|parameter| !matches!(parameter.id, "bypass" | "listen"))
}

fn differences(preset: &Preset, settings: &Settings) -> usize {
    let preset = preset.settings();
    in_presets().filter(|Parameter { get, .. }| get(&preset) != get(settings)).count()
}
