//! What the app asks and tells.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use egui::{Context, Ui, UiBuilder, Vec2, ViewportCommand, vec2};
use nice_plug_egui::Frame;
use nice_plug_egui::baseview::HandlerError;
use sordino_plugin::editor::dialog::{BORDER, WIDTH, buttons, heading, modal, text_field};
use sordino_plugin::editor::theme::*;

use crate::audio::Reader;
use crate::live::Input;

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
        let answer = modal(context, "Loop a file in place of the microphone", |ui| {
            text_field(ui, &mut self.path, "The file’s path", self.complaint.as_deref());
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
                let browse = || rfd::FileDialog::new().pick_file();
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
