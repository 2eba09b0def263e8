//! LMS on one oscillator, with the optimal step: a Kalman filter on one complex weight.
//!
//! The step falls while anything else sounds near the harmonic, so it learns in the pauses, and a
//! note beside it passes by.

use rustfft::num_complex::Complex32;

use crate::NEGLIGIBLE;

/// Each harmonic is believed to change by this share of its amplitude in a second.
const CHANGE: f32 = 0.07;
/// One that is absent may appear as if it had this share of the mean one's power.
const NOVELTY: f32 = 0.01;
/// The noise in a measurement is judged by how far it has moved in a cycle, which hum does not and a
/// note a hertz away does, and by what lies halfway to the next harmonics.
const MOVEMENT_NOISE: f32 = 10.0;
const NEAR_NOISE: f32 = 0.7;
/// It is at least this share of the weight's power. Else in a quiet room the weights would follow
/// the grid's wander, and hide it from the clock.
const LEAST_NOISE: f32 = 0.005;
/// Louder noise counts at once, and is forgotten in this time.
const NOISE_S: f32 = 0.03;
/// A weight is played by half when its power is this many times its variance.
const CAUTION: f32 = 2.0;

const NO_POWER: f32 = NEGLIGIBLE * NEGLIGIBLE;

/// What the last cycles held.
#[derive(Clone, Copy, Default)]
pub struct Measurement {
    /// At the harmonic.
    pub amplitude: Complex32,
    /// The power halfway to its neighbours.
    pub between: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Harmonic {
    pub weight: Complex32,
    /// The weight's variance, or 0 before the first measurement.
    variance: f32,
    noise: f32,
    last: Complex32,
    pub seen: Measurement,
}

impl Harmonic {
    /// From 0 for a weight that is a mere guess, to 1.
    #[inline(always)]
    pub fn certainty(&self) -> f32 {
        let power = self.weight.norm_sqr();
        power / (power + CAUTION * self.variance + NO_POWER)
    }

    #[inline(always)]
    pub fn played(&self) -> Complex32 {
        self.weight * self.certainty()
    }

    /// The inverse of all the power in sight. It makes every harmonic's evidence count alike.
    #[inline(always)]
    pub fn scale(&self) -> f32 {
        let Measurement { amplitude, between } = self.seen;
        1.0 / (amplitude.norm_sqr() + self.played().norm_sqr() + between + NO_POWER)
    }

    /// Learns from what was seen, `seconds` after the last time. `usual` is the mean harmonic's
    /// power. Returns the error, and the inverse of its variance.
    #[inline(always)]
    pub fn learn(&mut self, seconds: f32, usual: f32) -> (Complex32, f32) {
        let error = self.seen.amplitude - self.weight;
        let movement = self.seen.amplitude - std::mem::replace(&mut self.last, self.seen.amplitude);
        let now = MOVEMENT_NOISE * movement.norm_sqr()
            + NEAR_NOISE * self.seen.between
            + LEAST_NOISE * self.weight.norm_sqr()
            + NO_POWER;
        self.noise = now.max(self.noise + seconds / (seconds + NOISE_S) * (now - self.noise));
        if self.variance == 0.0 {
            self.variance = self.noise;
        }
        self.variance += CHANGE * CHANGE * seconds * (self.weight.norm_sqr() + NOVELTY * usual);

        let trust = 1.0 / (self.variance + self.noise);
        self.weight += error * (self.variance * trust);
        self.variance *= self.noise * trust;
        (error, trust)
    }
}
