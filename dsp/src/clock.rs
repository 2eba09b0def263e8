//! Keeps time with another clock: a Kalman filter on how far, and how fast, it slips against ours.

use std::ops::AddAssign;

/// Evidence that leans one way for this long, by more than this share, shows that the drift is wrong.
const LEAN_S: f64 = 0.25;
const CHANCE_LEAN: f64 = 0.3;
/// Evidence further than this from what was expected, in standard deviations, is mostly an accident.
const OUTLIER: f64 = 3.0;
/// Evidence is a little old when it comes, so no more than this share of an error is mended at once.
const MOST_GAIN: f64 = 0.3;
/// With nothing to hear, doubt stops growing here. Any later, and no phase would say which way.
const MOST_DOUBT_S: f64 = 1e-4;

/// How the other clock behaves. Drifts are in seconds a second.
#[derive(Clone, Copy)]
pub struct Habits {
    /// The standard deviation of its drift at first.
    pub spread: f32,
    /// That of the change in its drift over a second.
    pub wander: f32,
    /// How much more is allowed for while all the evidence leans one way.
    pub alarm: f32,
    /// That of the other changes in its time over a second.
    pub jitter_s: f32,
    pub most_drift: f32,
}

/// Evidence of how late a signal is against its prediction Y. Evidence adds up.
///
/// A signal that is late by t leaves an error E of -jωtY. With `trust` the inverse of E's variance:
#[derive(Clone, Copy, Default)]
pub struct Timing {
    /// Σ trust ω Im(Y E*), which is t times the precision.
    pub pull: f32,
    /// Σ trust ω² |Y|², the inverse of t's variance.
    pub precision: f32,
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
    /// The mean of the evidence's sign, as far as that is clear.
    lean: f64,
}

impl Clock {
    pub fn new(habits: Habits) -> Self {
        let variances = [0.0, f64::from(habits.spread).powi(2), 0.0];
        Self { habits, drift: 0.0, variances, lean: 0.0 }
    }

    pub fn drift(&self) -> f32 {
        self.drift as f32
    }

    /// Takes in the `timing` of the last `seconds`. Returns by how many seconds the prediction must
    /// be delayed to be in time for as many more.
    pub fn follow(&mut self, timing: Timing, seconds: f32) -> f32 {
        let [pull, precision, dt] = [timing.pull, timing.precision, seconds].map(f64::from);
        if !(pull + precision).is_finite() {
            return self.drift() * seconds;
        }
        let surprise = pull / (precision + 1.0).sqrt();
        // The trace keeps the mean from sinking into denormals.
        self.lean += dt / LEAN_S * (surprise / surprise.hypot(1.0) + 1e-9 - self.lean);

        let [late, drift, both] = self.doubt(dt);
        let weight = 1.0 / (1.0 + (surprise / OUTLIER).powi(2) + late * precision / MOST_GAIN);
        let kept = 1.0 / (1.0 + weight * late * precision);
        let (gain, most) = (weight * kept, f64::from(self.habits.most_drift));
        self.variances = [late * kept, drift - both * both * gain * precision, both * kept];
        self.drift = (self.drift + both * gain * pull).clamp(-most, most);
        (late * gain * pull + self.drift * dt) as f32
    }

    /// The variances, `dt` seconds on.
    fn doubt(&self, dt: f64) -> [f64; 3] {
        let (Habits { wander, alarm, jitter_s, .. }, [late, drift, both]) =
            (self.habits, self.variances);
        if late > MOST_DOUBT_S * MOST_DOUBT_S {
            return self.variances;
        }
        let [wander, alarm, jitter] = [wander, alarm, jitter_s].map(f64::from);
        let wander = wander + alarm * (self.lean.abs() - CHANCE_LEAN).max(0.0);
        [
            late + (2.0 * both + drift * dt + jitter * jitter) * dt,
            drift + wander * wander * dt,
            both + drift * dt,
        ]
    }
}
