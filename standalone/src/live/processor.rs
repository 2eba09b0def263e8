//! The one place where the live host meets the engine.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use atomic_float::AtomicF32;
use sordino_dsp::{Config, Engine, Settings};
use sordino_plugin::parameters::PARAMETERS;

/// The settings, where a front end can change them and the audio thread can read them.
pub struct Controls {
    /// In the order of [`PARAMETERS`]. NaN is `auto`.
    values: Vec<AtomicF32>,
    /// Raised when only a new engine would have the latency that goes with the settings.
    pub(super) wants_restart: AtomicBool,
}

impl Controls {
    pub fn new(settings: &Settings) -> Arc<Self> {
        let values = PARAMETERS.iter().map(|_| AtomicF32::default()).collect();
        let controls = Self { values, wants_restart: false.into() };
        controls.set(settings);
        Arc::new(controls)
    }

    pub fn set(&self, settings: &Settings) {
        for (parameter, value) in PARAMETERS.iter().zip(&self.values) {
            value.store((parameter.get)(settings).unwrap_or(f32::NAN), Relaxed);
        }
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        for (parameter, value) in PARAMETERS.iter().zip(&self.values) {
            (parameter.set)(&mut settings, Some(value.load(Relaxed)).filter(|x| !x.is_nan()));
        }
        settings
    }
}

/// An engine that follows the controls.
pub struct Processor {
    engine: Engine,
    controls: Arc<Controls>,
}

impl Processor {
    pub fn new(config: Config, controls: &Arc<Controls>) -> Result<Self> {
        controls.wants_restart.store(false, Relaxed);
        Ok(Self {
            engine: Engine::new(config, &controls.settings())?,
            controls: Arc::clone(controls),
        })
    }

    pub fn latency(&self) -> usize {
        self.engine.latency()
    }

    pub fn process(&mut self, channels: &mut [&mut [f32]], references: &[&[f32]]) {
        self.engine.set(&self.controls.settings());
        self.controls.wants_restart.store(self.engine.latency_is_stale(), Relaxed);
        self.engine.process(channels, references);
    }
}
