//! Where the L taps lie in the reference's past, and where among them the echo is expected.

use std::ops::Range;

use super::{Grid, MAX_ALIGNMENT_S};
use crate::settings::Shape;

/// The taps begin this share of the free ones ahead of the echo, in case its first part is faint.
const LEAD: f32 = 0.0625;
/// Even a short filter leaves this much, for the ringing of converters and the survey's doubt.
const LEAST_LEAD_S: f32 = 0.003;
/// How fast an echo is expected to fade: a reverberation time of half a second.
const DECAY_DB_PER_S: f32 = 95.0;
/// How much weaker it is expected to be ahead of its onset.
const AHEAD_DB: f32 = 10.0;
/// An onset that moves by less is one of the early reflections that the filter already has.
const SAME_ECHO_S: f32 = 0.02;

pub struct Window {
    grid: Grid,
    pub shape: Shape,
    /// The lag of the first tap.
    pub start: usize,
    /// The lag at which the echo begins, in samples.
    pub onset: f32,
    /// The share of the echo's power that each partition is expected to hold.
    pub profile: Vec<f32>,
}

impl Window {
    pub fn new(grid: Grid, shape: Shape) -> Self {
        let profile = vec![0.0; grid.partitions];
        let mut window = Self { grid, shape, start: 0, onset: 0.0, profile };
        window.place(shape, 0.0);
        window
    }

    /// The lags of the free taps.
    pub fn free(&self) -> Range<usize> {
        self.start..self.start + self.shape.free
    }

    /// The partitions that hold any free tap.
    pub fn partitions(&self) -> Range<usize> {
        let (Range { start, end }, block) = (self.free(), self.grid.block);
        if start == end { 0..0 } else { start / block..end.div_ceil(block) }
    }

    /// Whether an echo that begins at `onset` is another than the one that is being cancelled.
    pub fn is_far_from(&self, onset: f32) -> bool {
        (onset - self.onset).abs() > SAME_ECHO_S * self.grid.rate
    }

    /// Takes a shape and an onset. The taps move only if they must.
    pub fn place(&mut self, shape: Shape, onset: f32) {
        let Grid { rate, block, .. } = self.grid;
        (self.shape, self.onset) = (shape, onset.clamp(0.0, MAX_ALIGNMENT_S * rate));

        let taps = if shape.free > 0 { shape.free } else { shape.length } as f32;
        let lead = (LEAD * taps).max(LEAST_LEAD_S * rate).min(taps / 2.0);
        if !(lead / 2.0..=1.5 * lead).contains(&(self.onset - self.start as f32)) {
            self.start = (self.onset - lead) as usize;
        }

        let partitions = self.partitions();
        let mut total = 0.0;
        for p in partitions.clone() {
            let after_s = ((p * block) as f32 - self.onset) / rate;
            let is_ahead = ((p + 1) * block) as f32 <= self.onset;
            let down_db = if is_ahead { AHEAD_DB } else { DECAY_DB_PER_S * after_s.max(0.0) };
            // A filter that was made long is meant to hear something at its end.
            self.profile[p] = crate::noise::from_db(-down_db.min(50.0));
            total += self.profile[p];
        }
        self.profile[partitions].iter_mut().for_each(|share| *share /= total);
    }
}
