//! The shared weight under `auto`: the same optimal step, for one weight on samples.

use super::Grid;
use crate::scope::energy;

/// The shared sum changes slowly, so a block of it says about this many independent things.
const OBSERVATIONS: f32 = 4.0;
/// The time in which the weight is believed to become another.
const CHANGE_S: f32 = 20.0;
/// A sum that is 140 dB under full scale has nothing to teach.
const LEAST_POWER: f32 = 1e-14;

#[derive(Clone, Copy, Default)]
pub struct Shared {
    /// w.
    pub weight: f32,
    /// The inverse of its variance.
    precision: f32,
}

impl Shared {
    /// Equation (7), once for a block of `sums` and the `errors` that all weights left.
    #[inline(always)]
    pub fn learn(&mut self, sums: &[f32], errors: &[f32], step: f32, grid: Grid) {
        let (size, least) = (energy(sums), LEAST_POWER * sums.len() as f32);
        if size > least {
            let gradient: f32 = sums.iter().zip(errors).map(|(sum, e)| sum * e).sum();
            let news = step * OBSERVATIONS * size / (energy(errors) + 1e-9 * size);
            self.precision += news;
            self.weight += news / self.precision * gradient / size;
            let change =
                grid.pace(CHANGE_S) * (self.weight * self.weight + (gradient / size).powi(2));
            self.precision /= 1.0 + self.precision * change;
        }
    }
}
