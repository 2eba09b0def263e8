//! What the main window shows.

use std::sync::Arc;

use egui::{Context, Ui, Vec2, vec2};
use nice_plug_egui::Frame;
use nice_plug_egui::baseview::HandlerError;
use sordino_plugin::editor::theme::{self, BACKDROP, Cut, GAP};
use sordino_plugin::editor::{self, Editor};

use super::app::{Shared, lock};
use super::bar::{self, Bar};
use super::dialogs::{self, FileChooser};
use crate::live::Input;

pub const SIZE: Vec2 = with_bar(editor::SIZE);
pub const MIN_SIZE: Vec2 = with_bar(editor::MIN_SIZE);
pub const MAX_SIZE: Vec2 = with_bar(editor::MAX_SIZE);

const fn with_bar(size: Vec2) -> Vec2 {
    vec2(size.x, size.y + bar::HEIGHT + GAP)
}

pub struct View {
    app: Shared,
    editor: Editor,
    chooser: Option<FileChooser>,
}

impl View {
    pub fn new(app: &Shared) -> Self {
        let controls = Arc::clone(&lock(app).controls);
        let editor = Editor::new(controls.clone(), &controls.link);
        Self { app: Arc::clone(app), editor, chooser: None }
    }
}

impl nice_plug_egui::App for View {
    fn build(&mut self, context: Context, _: &mut Frame) -> Result<(), HandlerError> {
        theme::install(&context);
        Ok(())
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut Frame) {
        let mut app = lock(&self.app);
        let mut room = ui.ctx().content_rect();
        ui.painter().rect_filled(room, 0, BACKDROP);
        app.size = room.size().max(MIN_SIZE);
        room.max = room.min + app.size;
        room.cut_bottom(0.0, GAP);
        let foot = room.cut_bottom(bar::HEIGHT, 0.0).shrink2(vec2(GAP, 0.0));

        // Dialogs come first, so that the editor does not take their keys.
        let mut plan = app.plan.clone();
        app.notice.take_if(|notice| dialogs::notice(ui.ctx(), notice));
        if let Some(outcome) = self.chooser.as_mut().and_then(|chooser| chooser.show(ui.ctx())) {
            plan.input = outcome.map_or(plan.input, Input::File);
            self.chooser = None;
        }

        self.editor.show(ui, room);
        let bar = Bar { plan: &mut plan, status: &app.status(), timing: &app.session.timing() };
        if bar.show(ui, foot) {
            self.chooser = Some(FileChooser::new(&plan.input));
        }

        // Only a sound server announces new devices, so a click on a picker also takes a new look.
        if plan != app.plan || ui.input(|i| i.pointer.any_click()) && ui.rect_contains_pointer(foot)
        {
            app.session.follow(plan.clone());
            app.plan = plan;
        }
    }
}
