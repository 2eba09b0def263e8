//! The menu of presets, built in and saved, and the way to save one.

use anyhow::Context;
use egui::{Rect, Ui};
use sordino_dsp::Settings;

use super::dialog::{buttons, modal, text_field};
use super::edits::Edits;
use super::meaning::title;
use super::theme::*;
use super::widgets::{button, menu};
use crate::parameters::Parameter;
use crate::presets::PRESETS;
use crate::saved::{self, Shelf};

const SAVE_WIDTH: f32 = 60.0;

struct Entry {
    label: String,
    help: &'static str,
    /// Or why its file cannot be used.
    settings: Result<Settings, String>,
}

enum Dialog {
    Save { name: String, complaint: Option<String> },
    Refusal(String),
}

pub struct Presets {
    shelf: Shelf,
    entries: Vec<Entry>,
    /// Of presets that are equally near the settings, this one is named.
    chosen: String,
    was_pointed_at: bool,
    dialog: Option<Dialog>,
}

impl Presets {
    pub fn new(shelf: Shelf) -> Self {
        Self { shelf, entries: vec![], chosen: String::new(), was_pointed_at: false, dialog: None }
    }

    pub fn show(&mut self, ui: &Ui, edits: &mut Edits, mut rect: Rect) {
        // Another instance may have saved one, or an editor changed it.
        let is_pointed_at = ui.rect_contains_pointer(rect);
        if self.entries.is_empty() || is_pointed_at && !self.was_pointed_at {
            self.read(edits.rate);
        }
        self.was_pointed_at = is_pointed_at;

        let save = rect.cut_right(SAVE_WIDTH, 8.0);
        let items: Vec<_> = self.entries.iter().map(|e| (e.label.clone(), e.help)).collect();
        if let Some(index) = menu(ui, rect, "Preset", &self.current(&edits.settings), &items) {
            let Entry { label, settings, .. } = &self.entries[index];
            self.chosen = label.clone();
            match settings {
                Ok(preset) => edits.set_all(saved::parameters().map(|p| (p, (p.get)(preset)))),
                Err(why) => self.dialog = Some(Dialog::Refusal(why.clone())),
            }
        }
        self.answer(ui, edits);
        if button(ui, save, "Save…")
            .on_hover_text("Saves these settings as a preset of your own.")
            .clicked()
        {
            self.dialog = Some(Dialog::Save { name: String::new(), complaint: None });
        }
    }

    fn read(&mut self, rate: f32) {
        let built_in = PRESETS.iter().map(|preset| Entry {
            label: title(preset.name),
            help: preset.help,
            settings: Ok(preset.settings()),
        });
        let saved = self.shelf.names().into_iter().map(|label| {
            let path = self.shelf.find(&label).context("its file is gone");
            let settings = path.and_then(|path| saved::load(&path, rate));
            Entry { label, help: "", settings: settings.map_err(|why| format!("{why:#}")) }
        });
        self.entries = built_in.chain(saved).collect();
    }

    /// The nearest preset's name.
    fn current(&self, settings: &Settings) -> String {
        let distances = self.entries.iter().filter_map(|entry| {
            let preset = entry.settings.as_ref().ok()?;
            let differs = |Parameter { get, .. }: &&Parameter| match (get(preset), get(settings)) {
                // A host rounds what it is given.
                (Some(a), Some(b)) => (a - b).abs() > 1e-5 * a.abs(),
                (a, b) => a != b,
            };
            Some((saved::parameters().filter(differs).count(), &entry.label))
        });
        let nearest = distances.min_by_key(|&(count, label)| (count, *label != self.chosen));
        let (count, label) = nearest.expect("there are built-in presets");
        label.clone() + if count > 0 { " (edited)" } else { "" }
    }

    fn answer(&mut self, ui: &Ui, edits: &Edits) {
        let answer = match &mut self.dialog {
            None => None,
            Some(Dialog::Refusal(why)) => modal(ui.ctx(), "This preset has a mistake", |ui| {
                ui.label(&*why);
                buttons(ui, &["OK"])
            }),
            Some(Dialog::Save { name, complaint }) => modal(ui.ctx(), "Save a preset", |ui| {
                text_field(ui, name, "Its name", complaint.as_deref());
                let verb = if self.shelf.find(name).is_some() { "Replace" } else { "Save" };
                buttons(ui, &[verb, "Cancel"])
            }),
        };
        if let (Some("Save" | "Replace"), Some(Dialog::Save { name, complaint })) =
            (answer, &mut self.dialog)
        {
            if let Err(why) = self.shelf.save(name, &edits.settings) {
                *complaint = Some(format!("{why:#}"));
                return;
            }
            self.chosen = name.trim().into();
            self.read(edits.rate);
        }
        self.dialog.take_if(|_| answer.is_some());
    }
}
