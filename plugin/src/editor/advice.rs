//! Keeps the theory's forecast up to date, on a thread of its own so that no frame waits for it.

use std::thread::{Builder, JoinHandle};

use sordino_dsp::theory::{Evidence, Forecast};
use sordino_dsp::{FilterSettings, Scope};

pub struct Advice {
    evidence: Evidence,
    /// Whether it has grown since the last job began.
    is_new: bool,
    job: Option<JoinHandle<Option<Forecast>>>,
    forecast: Option<Forecast>,
}

impl Advice {
    pub fn new(rate: f32) -> Self {
        Self { evidence: Evidence::new(rate), is_new: false, job: None, forecast: None }
    }

    pub fn hear(&mut self, scope: &Scope) {
        self.is_new |= self.evidence.hear(scope);
    }

    /// Takes a forecast that is ready, and starts on the next.
    pub fn update(&mut self) {
        if self.job.as_ref().is_some_and(JoinHandle::is_finished) {
            self.wait();
        }
        if self.job.is_none() && std::mem::take(&mut self.is_new) {
            let evidence = self.evidence.clone();
            self.job = Builder::new().name("theory".into()).spawn(move || evidence.forecast()).ok();
        }
    }

    /// Takes the forecast that is being worked on.
    pub fn wait(&mut self) {
        if let Some(job) = self.job.take() {
            self.forecast = job.join().ok().flatten();
        }
    }

    /// The latest, unless it is for another filter than this. A step may have moved since.
    pub fn forecast(&self, settings: &FilterSettings) -> Option<&Forecast> {
        let without_steps = |mut settings: FilterSettings| {
            (settings.adaptation.step, settings.adaptation.shared_step) = (None, None);
            settings
        };
        self.forecast.as_ref().filter(|f| without_steps(f.settings) == without_steps(*settings))
    }
}

impl Drop for Advice {
    /// The host may unload the plugin's code as soon as its editor has closed.
    fn drop(&mut self) {
        self.wait();
    }
}
