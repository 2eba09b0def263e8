//! Learns the free weights of one channel with two filters.
//!
//! The steady one believes that the room stays as it is, so it cancels deeply, and it is the one that
//! is heard. The agile one believes that all is in flux. In any band where it does better, the steady
//! one takes on its weights and its doubts.

use std::f32::consts::PI;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::judge::{Energies, Judge, Verdict};
use super::kalman::{Change, Kalman, NO_POWER};
use super::path::{Bench, Path, RUN, Weight};
use super::prior::Prior;
use super::window::Window;
use super::{Grid, Heard};
use crate::clock::Timing;
use crate::tiles::{Bins, LANES, Lanes, Spectrum, bin_numbers, load};
use crate::transform::Transform;

/// Drift is measured up to here. Above, little is cancelled until it is known.
const TIMING_HZ: f32 = 6000.0;
/// What each filter believes of the room.
const STEADY: Change = Change { seconds: 1000.0, novelty: 0.02 };
const AGILE: Change = Change { seconds: 0.7, novelty: 0.4 };

pub struct Learner {
    grid: Grid,
    pub steady: Kalman,
    pub agile: Kalman,
    pub judge: Judge,
    prior: Prior,
    /// D, and its power.
    input: Spectrum,
    input_power: Vec<Lanes>,
    /// Whether the last block was measured.
    taught: bool,
    /// How many runs of partitions have been constrained.
    runs: usize,
}

impl Learner {
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            steady: Kalman::new(grid, STEADY),
            agile: Kalman::new(grid, AGILE),
            judge: Judge::new(grid),
            prior: Prior::new(grid),
            input: Spectrum::new(grid.tiles),
            input_power: vec![[0.0; LANES]; grid.tiles],
            taught: false,
            runs: 0,
        }
    }

    /// Both filters' paths from the mid (0) or the side (1).
    #[inline(always)]
    pub fn paths(&mut self, reference: usize) -> [&mut Path; 2] {
        [&mut self.steady.paths[reference], &mut self.agile.paths[reference]]
    }

    /// Keeps the weights, but learns as fast as at first.
    pub fn doubt(&mut self) {
        (0..2).for_each(|r| self.paths(r).into_iter().for_each(Path::doubt));
    }

    pub fn clear(&mut self) {
        (0..2).for_each(|r| self.paths(r).into_iter().for_each(|path| path.crop(0..0)));
        self.judge.clear();
        self.prior.clear();
    }

    /// Gives the paths that are in use the window's partitions.
    pub fn crop(&mut self, Heard { references, window }: &Heard) {
        for (r, reference) in references.iter().enumerate() {
            for path in self.paths(r).into_iter().filter(|p| p.is_used() || reference.is_live()) {
                path.crop(window.partitions());
            }
        }
    }

    /// Readies both filters' variances, and the agile one's prediction, for a block of learning.
    pub fn prepare(&mut self, heard: &Heard) {
        for r in (0..2).filter(|&r| heard.references[r].is_live()) {
            self.steady.paths[r].open(&heard.window, &self.prior.power);
            self.agile.paths[r].open(&heard.window, &self.prior.power);
        }
        self.agile.expect(heard);
    }

    /// Lets a block go by that teaches nothing.
    pub fn skip(&mut self) {
        self.taught = false;
        self.steady.trust.fill([0.0; LANES]);
        self.agile.trust.fill([0.0; LANES]);
    }

    /// Finds what both filters leave of the `rest` of a block of `signal`, after the shared weight.
    /// Returns how late the block was against the steady filter.
    #[inline(always)]
    pub fn measure<S: Simd>(
        &mut self,
        simd: S,
        [signal, rest]: [&[f32]; 2],
        heard: &Heard,
        step: f32,
        transform: &mut Transform,
    ) -> Timing {
        let (padding, block) = transform.frame.split_at_mut(self.grid.block);
        padding.fill(0.0);
        block.copy_from_slice(signal);
        transform.forward();
        for (t, input) in self.input.iter_mut().enumerate() {
            transform.get(simd, t).store(input);
        }
        for filter in [&mut self.steady, &mut self.agile] {
            filter.measure(simd, rest, heard, step, transform);
        }

        for t in 0..self.grid.tiles {
            let (d, e) =
                (Bins::load(simd, &self.input[t]), Bins::load(simd, &self.steady.error[t]));
            self.input_power[t] = d.power().into();
            let energies = Energies {
                input: d.power().reduce_sum(),
                prediction: (d - e).power().reduce_sum(),
                steady_error: e.power().reduce_sum(),
                agile_error: Bins::load(simd, &self.agile.error[t]).power().reduce_sum(),
            };
            self.judge.hear(t, energies);
        }
        self.judge.conclude();
        self.taught = true;
        self.timing(simd)
    }

    /// The block's edges leak into every bin at once, and would pass for a great deal of evidence.
    /// So this looks through a window.
    #[inline(always)]
    fn timing<S: Simd>(&self, simd: S) -> Timing {
        let mut timing = Timing::default();
        for t in
            0..((TIMING_HZ * 2.0 * self.grid.block_s()) as usize / LANES).min(self.grid.tiles - 1)
        {
            let (d, e) = (windowed(simd, &self.input, t), windowed(simd, &self.steady.error, t));
            let omega = bin_numbers(simd, t) * (PI / self.grid.block_s());
            let (y, weight) = (d - e, load(simd, &self.steady.trust[t]) * omega);
            timing.pull += (weight * (y * e.conj()).im).reduce_sum();
            timing.precision += (weight * omega * y.power()).reduce_sum();
        }
        timing
    }

    /// Learns from what was measured, and delays the weights by `slip` samples.
    pub fn update(
        &mut self,
        heard @ Heard { references, window }: &Heard,
        reference_power: &[Lanes],
        slip: f32,
    ) {
        dispatch!(self.grid.simd, simd => {
        let partitions = window.partitions();
        if self.taught {
            self.prior.follow(simd, &self.input_power, reference_power);
        }
        for t in 0..self.grid.tiles {
            let (mut revision, mut verdict) = (None, Verdict::default());
            if self.taught {
                (revision, verdict) = (self.prior.revise(simd, t), self.judge.verdict(t));
            }
            let prior = load(simd, &self.prior.power[t]);
            let turn = Bins::delay(bin_numbers(simd, t) * (PI * slip / self.grid.block as f32));
            self.steady.update(simd, t, heard, prior, turn);
            self.agile.update(simd, t, heard, prior, turn);

            for r in (0..2).filter(|&r| references[r].is_live()) {
                let [steady, agile] = self.paths(r).map(|path| path.tile(t, &partitions));
                if let Some(revision) = revision {
                    revision.apply(simd, steady, &window.profile[partitions.start..]);
                    revision.apply(simd, agile, &window.profile[partitions.start..]);
                }
                shrink(simd, steady, verdict.leak);
                approach::<3>(simd, steady, agile, verdict.catch_up);
                approach::<2>(simd, agile, steady, verdict.fall_back);
            }
        }
        });
    }

    /// Constrains the steady filter's first partition, whose taps are played.
    pub fn constrain_head(&mut self, heard: &Heard, bench: &mut Bench) {
        for (path, reference) in self.steady.paths.iter_mut().zip(&heard.references) {
            if reference.is_live() && heard.window.partitions().contains(&0) {
                path.constrain(0..1, &heard.window, bench);
            }
        }
    }

    /// Constrains the next run of partitions, in each filter by turns.
    pub fn constrain_next(&mut self, heard: &Heard, bench: &mut Bench) {
        let partitions = heard.window.partitions();
        self.runs = (self.runs + 1) % (2 * partitions.len().div_ceil(RUN)).max(1);
        let (first, turn) = (partitions.start + self.runs / 2 * RUN, self.runs % 2);
        for r in (0..2).filter(|&r| heard.references[r].is_live()) {
            let run = first..partitions.end.min(first + RUN);
            self.paths(r)[turn].constrain(run, &heard.window, bench);
        }
    }

    /// Constrains all of the steady filter, so that its taps are exactly what it plays.
    pub fn constrain_steady(&mut self, window: &Window, bench: &mut Bench) {
        let partitions = window.partitions();
        for path in &mut self.steady.paths {
            for first in partitions.clone().step_by(RUN) {
                path.constrain(first..partitions.end.min(first + RUN), window, bench);
            }
        }
    }
}

/// One tile of a spectrum, as if the second half of its frame had had a Hann window.
#[inline(always)]
fn windowed<S: Simd>(simd: S, spectrum: &Spectrum, tile: usize) -> Bins<S> {
    let below = if tile > 0 { Bins::load(simd, &spectrum[tile - 1]) } else { Bins::zero(simd) };
    let (own, above) = (Bins::load(simd, &spectrum[tile]), Bins::load(simd, &spectrum[tile + 1]));
    let re = below.re.slide::<{ LANES - 2 }>(own.re) + own.re.slide::<2>(above.re);
    let im = below.im.slide::<{ LANES - 2 }>(own.im) + own.im.slide::<2>(above.im);
    own - Bins { re, im } * 0.5
}

/// Takes up to a `share` off each weight: all of that off a mere guess, and little off a sure one.
#[inline(always)]
fn shrink(simd: impl Simd, weights: &mut [Weight], share: f32) {
    if share > 0.0 {
        for weight in weights {
            let (w, p) = (Bins::load(simd, weight), load(simd, &weight[2]));
            (w * (1.0 - p * share / (p + w.power() + NO_POWER))).store(weight);
        }
    }
}

/// Moves the first `PARTS` of each weight a `share` of the way to the `leader`'s.
#[inline(always)]
fn approach<const PARTS: usize>(
    simd: impl Simd,
    weights: &mut [Weight],
    leader: &[Weight],
    share: f32,
) {
    if share > 0.0 {
        for (weight, leader) in weights.iter_mut().zip(leader) {
            for (part, goal) in weight[..PARTS].iter_mut().zip(leader) {
                *part = (load(simd, part) * (1.0 - share) + load(simd, goal) * share).into();
            }
        }
    }
}
