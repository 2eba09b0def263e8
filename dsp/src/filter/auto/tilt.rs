//! Tilts a signal toward the treble, and back.
//!
//! The filters see both signals tilted, which leaves the path between them as it is. A block's hard
//! edges then spill far less of the strong bass into the other bins, and the way back rounds off the
//! step from one block's weights to the next one's.

use std::f32::consts::TAU;

use crate::NEGLIGIBLE;

/// The tilt is 6 dB an octave from here up, where speech and music begin to fall.
const CORNER_HZ: f32 = 300.0;

/// One direction of the tilt, for one signal.
pub struct Tilt {
    pole: f32,
    /// The last sample that was not tilted.
    last: f32,
}

impl Tilt {
    pub fn new(rate: f32) -> Self {
        Self { pole: (-TAU * CORNER_HZ / rate).exp(), last: 0.0 }
    }

    pub fn reset(&mut self) {
        self.last = 0.0;
    }

    #[inline(always)]
    pub fn apply(&mut self, samples: &[f32], tilted: &mut [f32]) {
        tilted[0] = samples[0] - self.pole * self.last;
        for (out, (x, before)) in tilted[1..].iter_mut().zip(samples[1..].iter().zip(samples)) {
            *out = x - self.pole * before;
        }
        self.last = samples[samples.len() - 1];
    }

    #[inline(always)]
    pub fn undo(&mut self, samples: &mut [f32]) {
        let mut last = self.last;
        for x in samples {
            last = *x + self.pole * last;
            *x = last;
        }
        self.last = if last.abs() < NEGLIGIBLE { 0.0 } else { last };
    }
}
