//! The parts of a dialog.

use egui::{Context, Key, Margin, Modal, RichText, TextEdit, Ui, vec2};

use super::theme::*;
use super::widgets::{clickable, paint_button};

/// Of a dialog's content.
pub const WIDTH: f32 = 440.0;
/// The room around that.
pub const BORDER: f32 = 20.0;
const BUTTON_WIDTH: f32 = 120.0;

/// Shows `content` over everything else.
pub fn modal<T>(context: &Context, title: &str, content: impl FnOnce(&mut Ui) -> T) -> T {
    let frame = egui::Frame::new().fill(PANEL).stroke((1.0, RAISED)).corner_radius(PANEL_RADIUS);
    let modal = Modal::new(egui::Id::unique(title)).frame(frame.inner_margin(Margin::from(BORDER)));
    let show = |ui: &mut Ui| {
        ui.set_width(WIDTH);
        heading(ui, title);
        content(ui)
    };
    modal.show(context, show).inner
}

/// A dialog's title.
pub fn heading(ui: &mut Ui, text: &str) {
    ui.spacing_mut().item_spacing.y = GAP;
    ui.add(egui::Label::new(RichText::new(text).font(strong(15.0))).truncate());
}

/// From right to left. Enter presses the first, unless another has the focus, and Escape presses
/// Cancel, or else the first too.
pub fn buttons<'a>(ui: &mut Ui, labels: &[&'a str]) -> Option<&'a str> {
    ui.add_space(GAP / 2.0);
    let (_, mut row) = ui.allocate_space(vec2(WIDTH, ROW));
    let mut pressed = None;
    for &label in labels {
        let button =
            clickable(ui, row.cut_right(BUTTON_WIDTH, GAP), egui::Role::Button, label, false);
        paint_button(ui.painter(), &button, label, (label == labels[0]).then_some(KEPT));
        pressed = pressed.or(button.clicked().then_some(label));
    }
    let escape = labels.iter().find(|&&label| label == "Cancel").unwrap_or(&labels[0]);
    let keys = [(Key::Enter, labels[0]), (Key::Escape, escape)];
    pressed.or(keys
        .into_iter()
        .find(|&(key, _)| ui.input(|i| i.key_pressed(key)))
        .map(|(_, label)| label))
}

/// A line to type in, which takes the focus, over any `complaint` about it.
pub fn text_field(ui: &mut Ui, text: &mut String, hint: &str, complaint: Option<&str>) {
    let field = TextEdit::singleline(text).hint_text(hint);
    let field = ui.add(field.background_color(WELL).margin(6.0).desired_width(f32::INFINITY));
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    if let Some(complaint) = complaint {
        ui.label(RichText::new(complaint).color(REMOVED));
    }
}
