//! The one place where the live host meets the engine.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use atomic_float::AtomicF32;
use sordino_dsp::{Config, Settings};
use sordino_plugin::editor::Host;
use sordino_plugin::link::{self, Link};
use sordino_plugin::parameters::{PARAMETERS, Parameter, Value};

/// The parameters, where a front end can change them and the audio thread can read them.
pub struct Controls {
    /// In the order of [`PARAMETERS`]. NaN is `auto`.
    values: Vec<AtomicF32>,
    pub link: Arc<Link>,
    /// Raised when only a new engine would have the latency that goes with the settings.
    pub(super) wants_restart: AtomicBool,
}

impl Controls {
    pub fn new(settings: &Settings) -> Arc<Self> {
        let values = PARAMETERS.iter().map(|p| (p.get)(settings).unwrap_or(f32::NAN).into());
        Arc::new(Self {
            values: values.collect(),
            link: Arc::default(),
            wants_restart: false.into(),
        })
    }

    fn store(&self, id: &str, value: Value) {
        for (_, slot) in PARAMETERS.iter().zip(&self.values).filter(|(p, _)| p.id == id) {
            slot.store(value.unwrap_or(f32::NAN), Relaxed);
        }
    }
}

impl Host for Controls {
    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        for (parameter, value) in PARAMETERS.iter().zip(&self.values) {
            (parameter.set)(&mut settings, Some(value.load(Relaxed)).filter(|x| !x.is_nan()));
        }
        settings
    }

    fn set(&self, parameter: &Parameter, value: Value) {
        // A relative step would be a ruinous raw mu.
        if parameter.id == "filter.rule" && value != (parameter.get)(&self.settings()) {
            self.store("filter.step", None);
            self.store("filter.shared_step", None);
        }
        self.store(parameter.id, value);
    }
}

/// An engine that follows the controls.
pub struct Processor {
    inner: link::Processor,
    controls: Arc<Controls>,
}

impl Processor {
    pub fn new(config: Config, controls: &Arc<Controls>) -> Result<Self> {
        controls.wants_restart.store(false, Relaxed);
        let inner = link::Processor::new(config, &controls.settings(), &controls.link)?;
        Ok(Self { inner, controls: Arc::clone(controls) })
    }

    pub fn latency(&self) -> usize {
        self.inner.engine().latency()
    }

    pub fn process(&mut self, channels: &mut [&mut [f32]], references: &[&[f32]]) {
        self.inner.set(&self.controls.settings());
        self.controls.wants_restart.store(self.inner.engine().latency_is_stale(), Relaxed);
        self.inner.process(channels, references);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_does_not_outlast_the_rule_that_it_was_chosen_under() {
        let controls = Controls::new(&Settings::default());
        let [step, rule] = ["filter.step", "filter.rule"].map(|id| Parameter::find(id).unwrap());
        controls.set(step, Some(0.5));
        controls.set(rule, rule.default_value());
        assert_eq!(controls.settings().filter.adaptation.step, Some(0.5));
        controls.set(rule, rule.kind.parse("fixed", 48_000.0).unwrap());
        assert_eq!(controls.settings().filter.adaptation.step, None);
    }
}
