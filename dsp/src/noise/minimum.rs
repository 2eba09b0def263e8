//! The lowest level that each band has reached lately.

use super::bands::{self, BANDS, Bands};
use super::decibels::lesser;

/// The window moves in this many jumps, so its length varies by one part in as many.
const PARTS: usize = 8;

pub struct SlidingMinimum {
    parts: [Bands; PARTS],
    /// The minimum of `parts`.
    minimum: Bands,
    current: usize,
    pushes: usize,
    pushes_per_part: usize,
}

impl SlidingMinimum {
    /// A minimum over about the last `pushes` values.
    pub fn new(pushes: f32) -> Self {
        Self {
            parts: [[f32::MAX; BANDS]; PARTS],
            minimum: [f32::MAX; BANDS],
            current: 0,
            pushes: 0,
            pushes_per_part: (pushes / PARTS as f32).ceil() as usize,
        }
    }

    pub fn clear(&mut self) {
        *self = Self::new((self.pushes_per_part * PARTS) as f32);
    }

    #[inline(always)]
    pub fn push(&mut self, levels: &Bands) -> &Bands {
        if self.pushes == self.pushes_per_part {
            (self.current, self.pushes) = ((self.current + 1) % PARTS, 0);
            self.parts[self.current] = [f32::MAX; BANDS];
            self.minimum = bands::each!(|b| self.parts.iter().map(|p| p[b]).fold(f32::MAX, lesser));
        }
        self.pushes += 1;
        for lowest in [&mut self.parts[self.current], &mut self.minimum] {
            lowest.iter_mut().zip(levels).for_each(|(low, &level)| *low = lesser(*low, level));
        }
        &self.minimum
    }
}
