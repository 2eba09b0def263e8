//! The sum of the shared taps, which is all that the shared weight hears.

use super::weights::Input;
use super::{Chunk, MAX_CHUNK};
use crate::settings::Shape;

/// The sum is rebuilt after this many lengths of audio. That costs a few per cent of an addition a
/// sample, and keeps rounding errors from piling up.
const LAPS_PER_SUM: usize = 16;

/// The default is ready for any input.
#[derive(Default)]
pub struct SharedSum {
    /// Of the last L - K taps.
    sum: f64,
    /// The samples until `sum` is rebuilt.
    life: usize,
}

impl SharedSum {
    /// The sum in equations (5) and (7) for each sample of the chunk, in O(1) a sample.
    #[inline(always)]
    pub fn next(&mut self, x: Input, shape: Shape) -> Chunk {
        let mut sums = [0.0; MAX_CHUNK];
        if shape.shared() == 0 {
            return sums;
        }
        let (entering, leaving) = (x.at_lag(shape.free), x.at_lag(shape.length));
        if self.life < x.frames {
            self.sum = sum(&leaving[..shape.shared()]);
            self.life = LAPS_PER_SUM * shape.shared().max(MAX_CHUNK);
        }
        self.life -= x.frames;

        let mut changes = [0.0; MAX_CHUNK];
        for ((change, &new), &old) in changes.iter_mut().zip(entering).zip(leaving) {
            *change = f64::from(new) - f64::from(old);
        }
        let mut running = self.sum;
        for (out, change) in sums[..x.frames].iter_mut().zip(changes) {
            running += change;
            *out = running as f32;
        }
        self.sum = running;
        sums
    }
}

/// Sums in f64, in lanes so that it vectorises.
#[inline(always)]
pub fn sum(values: &[f32]) -> f64 {
    let (groups, rest) = values.as_chunks::<16>();
    let mut lanes = [0.0; 16];
    for group in groups {
        lanes.iter_mut().zip(group).for_each(|(lane, &x)| *lane += f64::from(x));
    }
    lanes.into_iter().chain(rest.iter().map(|&x| f64::from(x))).sum()
}
