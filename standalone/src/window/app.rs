//! What lasts while windows open and close: the session, and all that is saved.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use egui::Vec2;
use sordino_dsp::Settings;

use super::saved::{Saved, Shelf};
use super::view::{MAX_SIZE, MIN_SIZE, SIZE};
use crate::devices::{Role, System};
use crate::live::{Controls, Input, Plan, Session, Status};

pub type Shared = Arc<Mutex<App>>;

pub fn lock(app: &Shared) -> MutexGuard<'_, App> {
    app.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct App {
    pub session: Session,
    pub controls: Arc<Controls>,
    pub plan: Plan,
    /// The window's, in points.
    pub size: Vec2,
    /// Something that the user has yet to be told.
    pub notice: Option<String>,
    shelf: Shelf,
}

impl App {
    /// As it was left, or else on the default microphone.
    pub fn start() -> Self {
        let mut shelf = Shelf::in_settings_folder();
        let (saved, notice) = match shelf.load() {
            Ok(saved) => (saved, None),
            Err(why) => (None, Some(format!("{why:#}."))),
        };
        notice.iter().for_each(|notice| eprintln!("warning: {notice}"));

        let controls =
            saved.as_ref().map_or_else(|| Controls::new(&Settings::default()), Saved::controls);
        let size =
            saved.as_ref().map_or(SIZE, |saved| Vec2::from(saved.size).clamp(MIN_SIZE, MAX_SIZE));
        let mut plan = saved.map(|saved| saved.plan).unwrap_or_default();
        let mut system = System::default();
        let inventory = system.survey_afresh();
        if plan.input == Input::Unchosen {
            plan.input =
                inventory.default_for(Role::Input).cloned().map_or(Input::Unchosen, Input::Device);
        }
        let session = Session::start(system, plan.clone(), Arc::clone(&controls), None);
        Self { session, controls, plan, size, notice, shelf }
    }

    pub fn status(&self) -> Status {
        self.session.status()
    }

    pub fn save(&mut self) {
        if let Err(why) = self.shelf.store(Saved::new(&self.plan, &self.controls, self.size.into()))
        {
            self.notice = Some(format!("The settings are not saved: {why:#}."));
        }
    }

    pub fn quit(&mut self) {
        self.save();
        self.session.stop();
    }
}
