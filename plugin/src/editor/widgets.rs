//! Buttons and menus that know nothing of parameters.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, CursorIcon, FontId, Painter, Popup, Rect, Response, Role, Sense, Shape,
    Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};

use super::theme::*;

/// Something to click, which tests and screen readers know by `name`.
pub fn clickable(ui: &Ui, rect: Rect, role: Role, name: &str, selected: bool) -> Response {
    let response = ui.interact(rect, ui.make_persistent_id(name), Sense::click());
    response.widget_info(|| WidgetInfo::selected(role, true, selected, name));
    response.on_hover_cursor(CursorIcon::PointingHand)
}

/// Paints a rounded face that answers the pointer and the keyboard's focus.
pub fn face(painter: &Painter, response: &Response, fill: Color32) {
    let lift = if response.hovered() { 0.08 } else { 0.0 };
    painter.rect_filled(response.rect, RADIUS, fill.lerp_to_gamma(Color32::WHITE, lift));
    focus_ring(painter, response);
}

/// Shows where the keyboard's focus is.
pub fn focus_ring(painter: &Painter, response: &Response) {
    if response.has_focus() {
        painter.rect_stroke(response.rect, RADIUS, Stroke::new(1.0, TEXT), StrokeKind::Outside);
    }
}

/// One line that starts at the left of `rect`, and ends in an ellipsis if it is too long for it.
pub fn line(painter: &Painter, rect: Rect, text: &str, font: FontId, colour: Color32) {
    let mut job = LayoutJob::simple_singleline(text.into(), font, colour);
    job.wrap = TextWrapping::truncate_at_width(rect.width());
    let galley = painter.layout_job(job);
    painter.galley(pos2(rect.left(), rect.center().y - galley.size().y / 2.0), galley, colour);
}

/// Paints a button's face and label. While it is on, it is `lit` in a colour.
pub fn paint_button(painter: &Painter, response: &Response, label: &str, lit: Option<Color32>) {
    face(painter, response, lit.unwrap_or(RAISED));
    let (font, colour) = if lit.is_some() { (strong(BODY.size), WELL) } else { (BODY, TEXT) };
    painter.text(response.rect.center(), Align2::CENTER_CENTER, label, font, colour);
}

/// A plain button.
pub fn button(ui: &Ui, rect: Rect, label: &str) -> Response {
    let response = clickable(ui, rect, Role::Button, label, false);
    paint_button(ui.painter(), &response, label, None);
    response
}

/// A menu that shows `current`. Its `items` each have a label and a line of help, which may be
/// empty. Returns the index of the one that was chosen.
pub fn menu(
    ui: &Ui,
    rect: Rect,
    name: &str,
    current: &str,
    items: &[(String, &str)],
) -> Option<usize> {
    let response = clickable(ui, rect, Role::ComboBox, name, false);
    face(ui.painter(), &response, RAISED);
    let mut inside = rect.shrink2(vec2(10.0, 0.0));
    let tip = inside.cut_right(8.0, 6.0).center() + vec2(0.0, 2.0);
    let chevron = vec![tip + vec2(-4.0, -4.0), tip, tip + vec2(4.0, -4.0)];
    ui.painter().add(Shape::line(chevron, Stroke::new(1.5, QUIET)));
    line(ui.painter(), inside, current, BODY, TEXT);

    let width = |text: &str, font| ui.painter().layout_no_wrap(text.into(), font, TEXT).size().x;
    let list = Popup::menu(&response).gap(4.0).show(|ui| {
        let widest = items.iter().map(|(label, help)| width(label, BODY).max(width(help, SMALL)));
        let widest = widest.fold(inside.width(), f32::max) + 16.0;
        let mut chosen = None;
        egui::ScrollArea::vertical().max_height(ui.ctx().content_rect().height() * 0.7).show(
            ui,
            |ui| {
                for (index, (label, help)) in items.iter().enumerate() {
                    let height = if help.is_empty() { ROW } else { ROW + 14.0 };
                    let (_, rect) = ui.allocate_space(vec2(widest, height));
                    let item = ui
                        .push_id(index, |ui| {
                            clickable(ui, rect, Role::MenuItem, label, label == current)
                        })
                        .inner;
                    face(ui.painter(), &item, if label == current { RAISED } else { PANEL });
                    let mut text = rect.shrink2(vec2(8.0, 4.0));
                    line(ui.painter(), text.cut_top(ROW - 8.0, 0.0), label, BODY, TEXT);
                    line(ui.painter(), text, help, SMALL, QUIET);
                    if item.clicked() {
                        chosen = Some(index);
                        ui.close();
                    }
                }
            },
        );
        chosen
    });
    list.and_then(|list| list.inner)
}
