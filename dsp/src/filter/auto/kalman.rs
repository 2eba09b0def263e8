//! LMS on complex bands, with the optimal step for each weight: a Kalman filter that keeps only the
//! diagonal of its covariance. In each bin, with X_p the reference's spectrum p blocks ago, P_p the
//! variance of the weight W_p, and N the power of what cannot be predicted:
//!
//! ```text
//! E    = D - Σ W_p X_p
//! mu_p = P_p / (Σ P_p |X_p|² + N)
//! W_p ← W_p + mu_p X_p* E
//! P_p ← P_p (1 - c mu_p |X_p|²) + change
//! ```
//!
//! The wanted voice is in N, so the step falls in the bins and moments that it fills, and learning
//! goes on in all the others.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::path::Path;
use super::reference::Reference;
use super::{Grid, Heard};
use crate::tiles::{Bins, LANES, Lanes, Spectrum, Tiles, load};
use crate::transform::Transform;

/// c. It would be a half, as the error fills half a frame, if the partitions heard unrelated things.
const CERTAINTY: f32 = 0.55;
/// N is the error's power in this block, with a trace of the time before.
const NOISE_S: f32 = 0.004;
/// Half a frame of error has half the power of a whole one.
const NOISE_WEIGHT: f32 = 1.2;
/// The power of an empty bin. It keeps every ratio finite.
pub const NO_POWER: f32 = 1e-16;
/// How far the error's power is smoothed to either side, in bins.
const BLUR: usize = 2;

/// How an echo path is believed to change.
#[derive(Clone, Copy)]
pub struct Change {
    /// The time in which it becomes another.
    pub seconds: f32,
    /// The share of the prior that may appear where there is no weight now.
    pub novelty: f32,
}

pub struct Kalman {
    grid: Grid,
    change: Change,
    /// From the mid and the side.
    pub paths: [Path; 2],
    /// Σ W_p X_p and Σ P_p |X_p|² for the coming block, but for p = 0, which it has yet to hear.
    pub expected: Tiles<3>,
    /// The last block's e(n), and E.
    pub errors: Vec<f32>,
    pub error: Spectrum,
    /// |E|², with `BLUR` bins of padding at each end.
    error_power: Vec<f32>,
    /// N.
    noise: Vec<Lanes>,
    /// The inverse of mu's divisor.
    pub trust: Vec<Lanes>,
}

impl Kalman {
    pub fn new(grid: Grid, change: Change) -> Self {
        Self {
            grid,
            change,
            paths: [Path::new(grid), Path::new(grid)],
            expected: Tiles::new(grid.tiles),
            errors: vec![0.0; grid.block],
            error: Spectrum::new(grid.tiles),
            error_power: vec![0.0; grid.tiles * LANES + 2 * BLUR],
            noise: vec![[0.0; LANES]; grid.tiles],
            trust: vec![[0.0; LANES]; grid.tiles],
        }
    }

    /// Sums what the past already says of the coming block.
    pub fn expect(&mut self, Heard { references, window }: &Heard) {
        let Range { start, end } = window.partitions();
        self.expected.clear();
        self.add_products(references, start.max(1)..end.max(1), 1);
    }

    /// Finds the error in the block that has just ended. `step` is relative to the optimal one.
    #[inline(always)]
    pub fn measure<S: Simd>(
        &mut self,
        simd: S,
        signal: &[f32],
        Heard { references, window }: &Heard,
        step: f32,
        transform: &mut Transform,
    ) {
        if window.partitions().contains(&0) {
            self.add_products(references, 0..1, 0);
        }
        self.synthesise(transform);
        let (wrapped, prediction) = transform.frame.split_at_mut(self.grid.block);
        wrapped.fill(0.0);
        prediction.iter_mut().zip(signal).for_each(|(y, d)| *y = d - *y);
        self.errors.copy_from_slice(prediction);
        transform.forward();

        let powers = self.error_power[BLUR..].as_chunks_mut::<LANES>().0;
        for (t, (error, power)) in self.error.iter_mut().zip(powers).enumerate() {
            let e = transform.get(simd, t);
            e.store(error);
            *power = (e.power() + NO_POWER).into();
        }
        let pace = self.grid.pace(NOISE_S);
        for (t, (noise, trust)) in self.noise.iter_mut().zip(&mut self.trust).enumerate() {
            let mut blurred = f32x16::splat(simd, 0.0);
            for (i, share) in [0.1, 0.25, 0.3, 0.25, 0.1].into_iter().enumerate() {
                blurred +=
                    f32x16::from_slice(simd, &self.error_power[t * LANES + i..][..LANES]) * share;
            }
            let n = load(simd, noise) * (1.0 - pace) + blurred * pace;
            let doubt = load(simd, &self.expected[t][2]);
            (*noise, *trust) = (n.into(), (1.0 / (doubt + n * (NOISE_WEIGHT / step))).into());
        }
    }

    /// Leaves the expected signal in the second half of the frame.
    pub fn synthesise(&self, transform: &mut Transform) {
        dispatch!(self.grid.simd, simd => {
        for (t, expected) in self.expected.iter().enumerate() {
            transform.set(t, Bins::load(simd, expected));
        }
        transform.inverse();
        });
    }

    /// Updates one tile from the error, and multiplies its weights by `turn`.
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        simd: S,
        tile: usize,
        Heard { references, window }: &Heard,
        prior: f32x16<S>,
        turn: Bins<S>,
    ) {
        let trust = load(simd, &self.trust[tile]);
        let (pull, gain) = (Bins::load(simd, &self.error[tile]) * trust, trust * -CERTAINTY);
        let pace = f32x16::splat(simd, self.grid.pace(self.change.seconds));
        let (novelty, partitions) = (prior * self.change.novelty, window.partitions());

        for (path, reference) in self.paths.iter_mut().zip(references).filter(|(_, x)| x.is_live())
        {
            let mut spectra = reference.spectra(tile, partitions.start);
            let weights = path.tile(tile, &partitions);
            for (weight, &share) in weights.iter_mut().zip(&window.profile[partitions.start..]) {
                let (x, p) = (Bins::load(simd, spectra.older()), load(simd, &weight[2]));
                let w = Bins::load(simd, weight).add_product(x.conj() * p, pull) * turn;
                let p = (p * x.power() * gain).mul_add(p, p);
                w.store(weight);
                weight[2] = pace.mul_add(novelty.mul_add(share, w.power()) - p, p).into();
            }
        }
    }

    /// Adds these partitions to what is expected of the block `ahead` of the newest.
    fn add_products(
        &mut self,
        references: &[Reference; 2],
        partitions: Range<usize>,
        ahead: usize,
    ) {
        dispatch!(self.grid.simd, simd => {
        for (path, reference) in self.paths.iter_mut().zip(references).filter(|(_, x)| x.is_live()) {
            for (t, expected) in self.expected.iter_mut().enumerate() {
                let (mut y, mut doubt) = (Bins::load(simd, expected), load(simd, &expected[2]));
                let mut spectra = reference.spectra(t, partitions.start - ahead);
                for weight in path.tile(t, &partitions) {
                    let x = Bins::load(simd, spectra.older());
                    y = y.add_product(Bins::load(simd, weight), x);
                    doubt = load(simd, &weight[2]).mul_add(x.power(), doubt);
                }
                y.store(expected);
                expected[2] = doubt.into();
            }
        }
        });
    }
}
