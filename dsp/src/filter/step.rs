//! Step sizes: what the `fixed` and `normalised` rules make of a setting.

use crate::settings::{Adaptation, FilterSettings, Rule, Shape};
use crate::{BLOCK, Block};

/// The free weights' automatic step. What is wanted stays in the error, and comes back as noise of
/// about half this times its power.
const AUTO_STEP: f32 = 0.06;
/// Under `auto`, this share of the loudest recent input is added to the divisor. It keeps the
/// weights still while the reference pauses and the wanted signal goes on.
const AUTO_REGULARISER: f32 = 0.1;
/// The same for a step that was set: just enough to outweigh rounding errors.
const REGULARISER: f32 = 1e-4;
/// The shared sum keeps crossing zero, so it needs more.
const SHARED_REGULARISER: f32 = 0.02;
/// Under `fixed`, the automatic step is this much of the optimal step at the loudest recent input.
const AUTO_FIXED_STEP: f32 = 0.5;
/// The shared sum says something new only once in L - K samples, hence that factor in (23). This is
/// the automatic step's multiple of (23).
const AUTO_SHARED_STEPS: f32 = 8.0;
/// A normalised filter is stable while its steps add up to less than 2.
const MAX_TOTAL_STEP: f32 = 1.9;
/// How long the loudest input is remembered.
const LOUDEST_S: f32 = 10.0;
/// A reference that is 140 dB under full scale has nothing to teach.
const LEAST_POWER: f32 = 1e-14;
/// An ordinary one is 10 dB under full scale at its loudest.
const ORDINARY_POWER: f32 = 0.1;

/// A larger step comes in by doubling this often. At once, it would put a corner in the output.
const DOUBLING_S: f32 = 0.002;
/// Where it starts from when the old and the new step cannot be compared.
const LEAST_EASE: f32 = 1e-3;

/// mu = step / (own × size + regulariser × loudest + least), where the size is the sum of the free
/// taps' squares, as in (16) and (22), or the square of the shared sum, as in (21) and (23).
#[derive(Clone, Copy, Default)]
pub struct Step {
    step: f32,
    /// `None` for a raw mu.
    divisor: Option<Divisor>,
    loudest: f32,
}

#[derive(Clone, Copy)]
struct Divisor {
    own: f32,
    regulariser: f32,
    least: f32,
    /// Of `loudest`, from one sample to the next.
    decay: f32,
}

impl Step {
    /// mu for the next sample, whose taps have this `size`.
    #[inline(always)]
    pub fn mu(&mut self, size: f32) -> f32 {
        let Some(Divisor { own, regulariser, least, decay }) = self.divisor else {
            return self.step;
        };
        let size = if size > least { size } else { least };
        let faded = self.loudest * decay;
        self.loudest = if size > faded { size } else { faded };
        self.step / (own * size + regulariser * self.loudest)
    }
}

/// The two steps of equations (6) and (7).
#[derive(Clone, Copy, Default)]
pub struct Steps {
    pub free: Step,
    pub shared: Step,
}

impl Steps {
    pub fn set(&mut self, rule: Rule, adaptation: &Adaptation, shape: Shape, rate: f32) {
        let relative = |step: f32, own: f32, regulariser: f32, taps: usize| {
            let decay = 1.0 - 1.0 / (LOUDEST_S * rate);
            let least = LEAST_POWER * taps.max(1) as f32;
            // Limited alone first, so that one huge step does not hold the other at nothing.
            let step = if taps == 0 { 0.0 } else { step.min(MAX_TOTAL_STEP) };
            (step, Some(Divisor { own, regulariser, least, decay }))
        };
        let (free, shared) = (shape.free, shape.shared());
        let auto_shared = auto_shared_step(shape);

        (self.free.step, self.free.divisor) = match (rule, adaptation.step) {
            (Rule::Fixed, Some(mu)) => (mu, None),
            (Rule::Fixed, None) => relative(AUTO_FIXED_STEP, 0.0, 1.0, free),
            (_, Some(step)) => relative(step, 1.0, REGULARISER, free),
            (_, None) => relative(AUTO_STEP, 1.0, AUTO_REGULARISER, free),
        };
        (self.shared.step, self.shared.divisor) = match (rule, adaptation.shared_step) {
            (Rule::Fixed, Some(mu)) => (mu, None),
            (Rule::Fixed, None) => relative(auto_shared, 0.0, 1.0, shared),
            (_, Some(step)) => relative(step, 1.0, SHARED_REGULARISER, shared),
            (_, None) => relative(auto_shared, 1.0, AUTO_REGULARISER, shared),
        };

        let total = self.free.step + self.shared.step;
        if rule != Rule::Fixed && total > MAX_TOTAL_STEP {
            self.scale(MAX_TOTAL_STEP / total);
        }
    }

    /// Both steps as they are in force, in the units of their settings.
    pub fn settings(&self) -> [f64; 2] {
        [self.free.step, self.shared.step].map(f64::from)
    }

    /// Both mus, for taps of these sizes.
    pub fn mus(mut self, [free, shared]: [f64; 2]) -> [f64; 2] {
        [self.free.mu(free as f32), self.shared.mu(shared as f32)].map(f64::from)
    }

    /// Must be called when the taps or their source change.
    pub fn forget_level(&mut self) {
        (self.free.loudest, self.shared.loudest) = (0.0, 0.0);
    }

    pub fn scale(&mut self, factor: f32) {
        self.free.step *= factor;
        self.shared.step *= factor;
    }
}

fn auto_shared_step(shape: Shape) -> f32 {
    (AUTO_SHARED_STEPS / shape.shared() as f32).min(AUTO_STEP)
}

/// The settings that come nearest to `auto`.
pub fn auto_steps(rule: Rule, shape: Shape) -> [f32; 2] {
    let mu = |step: f32, taps: usize| step / (ORDINARY_POWER * taps.max(1) as f32);
    match rule {
        Rule::Auto | Rule::Normalised => [AUTO_STEP, auto_shared_step(shape)],
        Rule::Fixed => {
            [mu(AUTO_FIXED_STEP, shape.free), mu(auto_shared_step(shape), shape.shared())]
        }
    }
}

/// The share of the steps that is in force, which is below 1 just after they have grown.
pub struct Ease {
    share: f32,
    growth: f32,
}

impl Ease {
    pub fn new(rate: f32) -> Self {
        Self { share: 1.0, growth: (DOUBLING_S * rate).recip().exp2() }
    }

    /// Holds the steps where they were under the `old` settings.
    pub fn begin(&mut self, old: &FilterSettings, new: &FilterSettings) {
        let ratio = |step: fn(&Adaptation) -> Option<f32>| match (
            old.rule == new.rule,
            step(&old.adaptation),
            step(&new.adaptation),
        ) {
            (true, Some(old), Some(new)) => old / new,
            (true, None, None) => 1.0,
            _ => LEAST_EASE,
        };
        let ratio = ratio(|a| a.step).min(ratio(|a| a.shared_step)).min(1.0);
        self.share = (self.share * ratio).max(LEAST_EASE.powi(4));
    }

    pub fn finish(&mut self) {
        self.share = 1.0;
    }

    /// The share for each of the next `frames`.
    #[inline(always)]
    pub fn next(&mut self, frames: usize) -> Block {
        let mut shares = [1.0; BLOCK];
        if self.share < 1.0 {
            for share in &mut shares[..frames] {
                (*share, self.share) = (self.share, (self.share * self.growth).min(1.0));
            }
        }
        shares
    }
}
