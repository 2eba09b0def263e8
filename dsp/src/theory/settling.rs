//! How long a running filter took to learn, from the weights that it passed through.

use std::sync::{Arc, OnceLock};

use super::dot;
use super::evidence::Weights;
use super::model::Model;

/// A filter has settled when no more than this share of its final prediction is missing: 20 dB down.
pub const UNSETTLED: f64 = 0.1;
/// Each look at the weights comes this many times as late as the last, so an hour takes 90.
const SPACING: f64 = 1.15;
/// The weights count as final once they are this many times as old as the settling time.
const PATIENCE: f64 = 3.0;

/// A measured settling time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Settling {
    /// The weights were not seen to start from zero under these settings.
    Missed,
    /// They have not yet stood still for long enough.
    Pending,
    /// It was over by the first look at them, after these seconds.
    Under(f64),
    /// It took these seconds.
    Took(f64),
}

/// The weights since they were zero.
#[derive(Clone, Default)]
pub(super) struct Trail {
    /// Each with its age in samples.
    looks: Vec<(f64, Weights)>,
    pub now: Weights,
    age: u64,
    /// It is kept once it is known, as the path may change later.
    verdict: Arc<OnceLock<Settling>>,
}

impl Trail {
    pub fn new(from_zero: bool) -> Self {
        let verdict = if from_zero { OnceLock::new() } else { Settling::Missed.into() };
        Self { verdict: Arc::new(verdict), ..Self::default() }
    }

    pub fn age(&self) -> u64 {
        self.age
    }

    pub fn extend(&mut self, age: u64, weights: &Weights) {
        (self.age, self.now) = (age, weights.clone());
        if self.verdict.get().is_some() {
            self.looks.clear();
        } else if self.looks.last().is_none_or(|(last, _)| age as f64 >= SPACING * last) {
            self.looks.push((age as f64, weights.clone()));
        }
    }

    pub fn settling(&self, model: &Model, rate: f64) -> Settling {
        let verdict = self.verdict.get().copied().or_else(|| self.judge(model, rate));
        verdict.map_or(Settling::Pending, |verdict| *self.verdict.get_or_init(|| verdict))
    }

    fn judge(&self, model: &Model, rate: f64) -> Option<Settling> {
        let now: Vec<f64> = self.now.iter().map(|&weight| weight.into()).collect();
        let (outputs, age) = (model.correlate(&now), self.age as f64);
        // Against itself, the present would count its own hovering as something learned.
        let (_, lately) = self.looks.iter().rfind(|(then, _)| *then < 0.75 * age)?;
        let whole = Some(dot(&outputs, lately)).filter(|&x| x > dot(&outputs, &now) / 2.0)?;

        let mut before = (0.0, 1.0f64);
        for (then, weights) in self.looks.iter().take_while(|(then, _)| PATIENCE * then <= age) {
            let missing = 1.0 - dot(&outputs, weights) / whole;
            if missing <= UNSETTLED {
                let share = (before.1 - UNSETTLED) / (before.1 - missing);
                return Some(match before.0 {
                    0.0 => Settling::Under(then / rate),
                    last => Settling::Took((last + share * (then - last)) / rate),
                });
            }
            before = (*then, missing);
        }
        None
    }
}
