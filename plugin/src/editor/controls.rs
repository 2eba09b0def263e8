//! How each kind of parameter looks. `hand` has what the pointer and the keys do to a number.

use std::f32::consts::PI;

use egui::{Align2, Color32, Painter, Rect, Response, Role, Shape, Stroke, Ui, Vec2, vec2};

use super::edits::Edits;
use super::hand;
use super::meaning::{in_force, text, title, why_idle};
use super::theme::*;
use super::widgets::{clickable, face, focus_ring, paint_button};
use crate::parameters::{Kind, Parameter};

/// The height of a control's label.
pub const LABEL: f32 = 20.0;
/// How far a knob turns each way from the top.
const SWEEP: f32 = 0.75 * PI;

/// A painter that dims the control if it does nothing now.
pub fn painter(ui: &Ui, edits: &Edits, parameter: &Parameter) -> Painter {
    let mut painter = ui.painter().clone();
    if why_idle(parameter, &edits.settings).is_some() {
        painter.multiply_opacity(DIMMED);
    }
    painter
}

/// A tooltip: why the control is dimmed, what it does, and a `hint` on how to work it.
pub fn explain(response: &Response, edits: &Edits, parameter: &Parameter, hint: &str) {
    tooltip(response, why_idle(parameter, &edits.settings), parameter.help, hint);
}

/// The same for anything else.
pub fn tooltip(response: &Response, why: Option<&str>, help: &str, hint: &str) {
    response.clone().on_hover_ui(|ui| {
        if let Some(why) = why {
            ui.colored_label(REMOVED, why);
        }
        ui.label(help);
        if !hint.is_empty() {
            ui.label(egui::RichText::new(hint).font(SMALL).color(QUIET));
        }
    });
}

fn flip(
    ui: &Ui,
    edits: &mut Edits,
    rect: Rect,
    parameter: &'static Parameter,
    role: Role,
) -> (Response, bool) {
    let on = edits.get(parameter) == Some(1.0);
    let response = clickable(ui, rect, role, parameter.name, on);
    if response.clicked() {
        edits.set(parameter, Some(f32::from(!on)));
    }
    explain(&response, edits, parameter, "");
    (response, on)
}

/// A button that stays lit.
pub fn toggle(
    ui: &Ui,
    edits: &mut Edits,
    rect: Rect,
    parameter: &'static Parameter,
    label: &str,
    lit: Color32,
) {
    let (response, on) = flip(ui, edits, rect, parameter, Role::CheckBox);
    paint_button(&painter(ui, edits, parameter), &response, label, on.then_some(lit));
}

/// A stage's power switch.
pub fn switch(ui: &Ui, edits: &mut Edits, rect: Rect, parameter: &'static Parameter) {
    let (response, on) = flip(ui, edits, rect, parameter, Role::Switch);
    let track = Rect::from_center_size(rect.center(), vec2(rect.width(), 20.0));
    let along = ui.ctx().animate_bool(response.id, on);
    ui.painter().rect_filled(track, 10, RAISED.lerp_to_gamma(KEPT, along));
    let thumb = track.left_center() + vec2(10.0 + along * (track.width() - 20.0), 0.0);
    ui.painter().circle_filled(thumb, 7.0, QUIET.lerp_to_gamma(WELL, along));
    focus_ring(ui.painter(), &response);
}

/// The words above a field.
pub fn label(painter: &Painter, rect: Rect, text: &str) {
    painter.text(rect.left_center() - vec2(0.0, 2.0), Align2::LEFT_CENTER, text, SMALL, QUIET);
}

/// A label, and under it a row of choices or a slider.
pub fn field(
    ui: &mut Ui,
    edits: &mut Edits,
    mut rect: Rect,
    parameter: &'static Parameter,
    label: &str,
) {
    let (painter, mut heading) = (painter(ui, edits, parameter), rect.cut_top(LABEL, 0.0));
    self::label(&painter, heading, label);
    match parameter.kind {
        Kind::Choice(names) => choices(ui, &painter, edits, rect, parameter, names),
        Kind::Switch => choices(ui, &painter, edits, rect, parameter, &["off", "on"]),
        _ => slider(ui, &painter, edits, rect, parameter),
    }
    if parameter.kind.has_auto() {
        auto_chip(ui, &painter, edits, heading.cut_right(40.0, 0.0).cut_top(16.0, 0.0), parameter);
    }
}

fn choices(
    ui: &Ui,
    painter: &Painter,
    edits: &mut Edits,
    rect: Rect,
    parameter: &'static Parameter,
    names: &[&str],
) {
    painter.rect_filled(rect, RADIUS, WELL);
    let mut options: Vec<_> = names.iter().map(|name| title(name)).enumerate().collect();
    options.sort_by_key(|(_, label)| label != "Auto");
    let width = |label: &String| painter.layout_no_wrap(label.clone(), BODY, TEXT).size().x;
    let mut row = rect.shrink(2.0);
    let spare = row.width() - options.iter().map(|(_, label)| width(label)).sum::<f32>();

    for (index, label) in &options {
        let (value, name) = (Some(*index as f32), format!("{}: {label}", parameter.name));
        let (chosen, rect) = (
            edits.get(parameter) == value,
            row.cut_left(width(label) + spare / names.len() as f32, 0.0),
        );
        let response = clickable(ui, rect, Role::RadioButton, &name, chosen);
        face(painter, &response, if chosen { WELL.lerp_to_gamma(KEPT, 0.36) } else { WELL });
        painter.text(
            rect.center(),
            Align2::CENTER_CENTER,
            label,
            BODY,
            if chosen { TEXT } else { QUIET },
        );
        if response.clicked() && !chosen {
            edits.set(parameter, value);
        }
        explain(&response, edits, parameter, "");
    }
}

fn auto_chip(
    ui: &Ui,
    painter: &Painter,
    edits: &mut Edits,
    rect: Rect,
    parameter: &'static Parameter,
) {
    let auto = edits.get(parameter).is_none();
    let response = clickable(ui, rect, Role::CheckBox, &format!("{}: Auto", parameter.name), auto);
    face(painter, &response, if auto { PANEL.lerp_to_gamma(KEPT, 0.3) } else { PANEL });
    painter.text(
        rect.center(),
        Align2::CENTER_CENTER,
        "auto",
        SMALL,
        if auto { TEXT } else { QUIET },
    );
    if response.clicked() {
        let value =
            auto.then(|| parameter.kind.rounded(in_force(parameter, &edits.settings, edits.rate)));
        edits.set(parameter, value);
    }
    response.on_hover_text(if auto {
        "Sordino chooses this value. Move the control to take it over."
    } else {
        "Click to let Sordino choose this value again."
    });
}

fn slider(
    ui: &mut Ui,
    painter: &Painter,
    edits: &mut Edits,
    rect: Rect,
    parameter: &'static Parameter,
) {
    let response = hand::slide(ui, edits, rect, parameter);
    let along = parameter.kind.along(in_force(parameter, &edits.settings, edits.rate));
    let colour = if edits.get(parameter).is_some() { KEPT } else { QUIET };
    face(painter, &response, WELL);
    let filled = painter.with_clip_rect(rect.with_max_x(rect.left() + along * rect.width()));
    filled.rect_filled(rect, RADIUS, colour.gamma_multiply(0.24));
    let text = text(parameter, &edits.settings, edits.rate);
    painter.text(rect.center(), Align2::CENTER_CENTER, text, BODY, TEXT);
    hand::type_in(ui, edits, &response, rect, parameter);
}

/// A dial as wide as `rect`, over its label. A large one has its value inside, and a small one below.
pub fn knob(
    ui: &mut Ui,
    edits: &mut Edits,
    rect: Rect,
    parameter: &'static Parameter,
    diameter: f32,
) {
    let (response, painter) =
        (hand::slide(ui, edits, rect, parameter), painter(ui, edits, parameter));
    let (large, radius, mut rest) = (diameter > 100.0, diameter / 2.0, rect);
    let heading = rest.cut_top(LABEL, if large { 10.0 } else { 4.0 });
    let centre = rest.cut_top(diameter, 0.0).center();
    let at = |along: f32, radius: f32| {
        centre + radius * Vec2::angled((2.0 * along - 1.0) * SWEEP - PI / 2.0)
    };

    let (kind, thickness) = (parameter.kind, diameter / 22.0 + 1.0);
    let (zero, along) =
        (kind.along(0.0), kind.along(in_force(parameter, &edits.settings, edits.rate)));
    let ring = radius - thickness / 2.0;
    for (from, to, colour) in [(0.0, 1.0, WELL), (zero, along, KEPT)] {
        let points = (0..=48).map(|i| at(from + (to - from) * i as f32 / 48.0, ring));
        if from != to {
            painter.add(Shape::line(points.collect(), Stroke::new(thickness, colour)));
        }
        painter.extend(
            [from, to].map(|end| Shape::circle_filled(at(end, ring), thickness / 2.0, colour)),
        );
    }
    let cap = radius - 2.0 * thickness;
    let lift = if response.hovered() || response.dragged() { 0.05 } else { 0.0 };
    painter.circle_filled(centre, cap, RAISED.lerp_to_gamma(Color32::WHITE, lift));
    let pointer = [at(along, cap - thickness * 0.6), at(along, cap - thickness * 0.6 - 9.0)];
    painter.line_segment(pointer, Stroke::new(thickness.min(3.0), TEXT));

    let (name_font, name_colour, value_font, value_at) = match large {
        true => (strong(15.0), TEXT, strong(24.0), centre),
        false => (SMALL, QUIET, BODY, rest.cut_top(LABEL, 0.0).center()),
    };
    painter.text(heading.center(), Align2::CENTER_CENTER, parameter.name, name_font, name_colour);
    let text = text(parameter, &edits.settings, edits.rate);
    painter.text(value_at, Align2::CENTER_CENTER, text, value_font, TEXT);
    focus_ring(ui.painter(), &response);
    hand::type_in(
        ui,
        edits,
        &response,
        Rect::from_center_size(value_at, vec2(80.0, ROW)),
        parameter,
    );
}
