//! What the app asks and tells.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use egui::{
    Context, Key, Margin, Modal, RichText, TextEdit, Ui, UiBuilder, Vec2, ViewportCommand, vec2,
};
use nice_plug_egui::Frame;
use nice_plug_egui::baseview::HandlerError;
use sordino_plugin::editor::theme::*;
use sordino_plugin::editor::widgets::{clickable, paint_button};

use crate::live::Input;
use crate::wav::Reader;

const WIDTH: f32 = 440.0;
const BORDER: f32 = 20.0;
const BUTTON_WIDTH: f32 = 120.0;

/// Returns whether it was dismissed.
pub fn notice(context: &Context, text: &str) -> bool {
    modal(context, "Settings", |ui| {
        ui.label(text);
        buttons(ui, &["OK"]).is_some()
    })
}

/// Asks for a file to loop. Its path can be typed, since not every desktop has a file dialog.
pub struct FileChooser {
    path: String,
    complaint: Option<String>,
    browser: Option<JoinHandle<Option<PathBuf>>>,
}

impl FileChooser {
    pub fn new(current: &Input) -> Self {
        let path = if let Input::File(path) = current {
            path.display().to_string()
        } else {
            String::new()
        };
        Self { path, complaint: None, browser: None }
    }

    /// Once it is answered, returns a file that can be read, or none.
    pub fn show(&mut self, context: &Context) -> Option<Option<PathBuf>> {
        if let Some(Ok(Some(path))) =
            self.browser.take_if(|b| b.is_finished()).map(JoinHandle::join)
        {
            self.path = path.display().to_string();
        }
        let answer = modal(context, "Loop a WAV file in place of the microphone", |ui| {
            let field = TextEdit::singleline(&mut self.path).hint_text("The file’s path");
            let field =
                ui.add(field.background_color(WELL).margin(6.0).desired_width(f32::INFINITY));
            if ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            if let Some(complaint) = &self.complaint {
                ui.label(RichText::new(complaint).color(REMOVED));
            }
            buttons(ui, &["Loop", "Cancel", "Browse…"])
        });
        match answer? {
            "Loop" => {
                // File managers copy a path in quotes.
                let path = PathBuf::from(self.path.trim().trim_matches('"'));
                self.complaint = Reader::open(&path).err().map(|why| format!("{why:#}"));
                self.complaint.is_none().then(|| std::path::absolute(path).ok())
            }
            "Cancel" => Some(None),
            _ => {
                let browse =
                    || rfd::FileDialog::new().add_filter("WAV", &["wav", "WAV"]).pick_file();
                self.browser.get_or_insert_with(|| thread::spawn(browse));
                None
            }
        }
    }
}

/// The window that asks before other apps lose their microphone.
pub struct Farewell {
    pub listeners: Vec<String>,
    pub quits: Arc<AtomicBool>,
}

impl Farewell {
    pub const SIZE: Vec2 = vec2(WIDTH + 2.0 * BORDER, 156.0);
}

impl nice_plug_egui::App for Farewell {
    fn build(&mut self, context: Context, _: &mut Frame) -> Result<(), HandlerError> {
        install(&context);
        Ok(())
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut Frame) {
        let room = ui.ctx().content_rect();
        ui.painter().rect_filled(room, 0, PANEL);
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(room.shrink(BORDER)));
        heading(ui, &format!("Sordino is in use by {}", self.listeners.join(", ")));
        ui.label("If you quit, the call or recording loses this microphone. It may go silent, or carry on with the noisy one.");
        if let Some(answer) = buttons(ui, &["Keep running", "Quit"]) {
            self.quits.store(answer == "Quit", Ordering::Relaxed);
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
    }
}

fn modal<T>(context: &Context, title: &str, content: impl FnOnce(&mut Ui) -> T) -> T {
    let frame = egui::Frame::new().fill(PANEL).stroke((1.0, RAISED)).corner_radius(PANEL_RADIUS);
    let modal = Modal::new(egui::Id::unique(title)).frame(frame.inner_margin(Margin::from(BORDER)));
    let show = |ui: &mut Ui| {
        ui.set_width(WIDTH);
        heading(ui, title);
        content(ui)
    };
    modal.show(context, show).inner
}

fn heading(ui: &mut Ui, text: &str) {
    ui.spacing_mut().item_spacing.y = GAP;
    ui.add(egui::Label::new(RichText::new(text).font(strong(15.0))).truncate());
}

/// From right to left. Enter presses the first, unless another has the focus, and Escape presses
/// Cancel, or else the first too.
fn buttons<'a>(ui: &mut Ui, labels: &[&'a str]) -> Option<&'a str> {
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
