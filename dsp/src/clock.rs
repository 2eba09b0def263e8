//! Keeps time with another clock: a Kalman filter on how far, and how fast, it slips against ours.

use std::ops::AddAssign;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::tiles::Bins;

/// How the other clock behaves, as standard deviations.
#[derive(Clone, Copy)]
pub struct Habits {
    /// Of its drift at first, in seconds a second.
    pub spread: f32,
    /// Of the change in its drift over a second.
    pub wander: f32,
    /// Of the other changes in its time over a second, in seconds.
    pub jitter_s: f32,
    pub lean_s: f32, pub lean0: f32, pub alarm: f32, pub cap: f32,
}

/// Evidence of how late a signal is against its prediction. Evidence adds up.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    /// The lateness in seconds, times `precision`.
    pull: f64,
    /// The inverse of its variance.
    precision: f64,
}

impl Timing {
    /// A signal that is late by t leaves an error of -jωt times its prediction. `trust` is the
    /// inverse of the error's variance, and `omega` is in radians a second.
    #[inline(always)]
    pub fn of<S: Simd>(
        prediction: Bins<S>,
        error: Bins<S>,
        trust: f32x16<S>,
        omega: f32x16<S>,
    ) -> Self {
        let pull = (prediction * error.conj()).im * trust * omega;
        let precision = prediction.power() * trust * omega * omega;
        Self { pull: pull.reduce_sum().into(), precision: precision.reduce_sum().into() }
    }
}

impl AddAssign for Timing {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.pull += other.pull;
        self.precision += other.precision;
    }
}

pub struct Clock {
    habits: Habits,
    /// How much later the other clock gets in a second, in seconds.
    drift: f64,
    /// The variances of the lateness and of the drift, and their covariance.
    variances: [f64; 3],
    lean: [f64;2],
}

impl Clock {
    pub fn new(habits: Habits) -> Self {
        Self { habits, drift: 0.0, variances: [0.0, f64::from(habits.spread).powi(2), 0.0], lean: [0.0, 1.0] }
    }

    pub fn drift(&self) -> f32 {
        self.drift as f32
    }

    /// Takes in the `timing` of the last `seconds`. Returns by how many seconds the prediction must
    /// be delayed to be in time for as many more.
    pub fn follow(&mut self, timing: Timing, seconds: f32) -> f32 {
        let Habits { spread, wander, jitter_s, lean_s, lean0, alarm, cap } = self.habits;
        let [spread, wander, jitter, dt] = [spread, wander, jitter_s, seconds].map(f64::from);
        let [mut late, mut drift, mut both] = self.variances;

        let mut timing = timing;
        let z = timing.pull / (timing.precision + 1e-9).sqrt();
        let w = 1.0 / (1.0 + z * z / f64::from(cap));
        timing.pull *= w; timing.precision *= w;
        let z = z / (1.0 + z * z).sqrt();
        self.lean[0] += dt / f64::from(lean_s) * (z - self.lean[0]);
        let excess = (self.lean[0].abs() - f64::from(lean0)).max(0.0) * f64::from(alarm);
        let wander = wander + excess;
        // With nothing to hear, doubt stops growing where it began.
        if late < 1e-8 {
            late += (2.0 * both + drift * dt + jitter * jitter) * dt;
            both += drift * dt;
            drift += wander * wander * dt;
        }
        let kept = 1.0 / (1.0 + late * timing.precision);
        self.variances = [late * kept, drift - both * both * kept * timing.precision, both * kept];
        self.drift = (self.drift + both * kept * timing.pull).clamp(-4e-4, 4e-4);
        (late * kept * timing.pull + self.drift * dt) as f32
    }
}
