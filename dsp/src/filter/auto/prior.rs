//! How strong the echo path could be in each bin: as strong as explains all of the input.
//!
//! This is the weights' variance before anything is learned, and it makes the rule independent of
//! both signals' levels.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::Grid;
use super::kalman::NO_POWER;
use super::path::Weight;
use crate::tiles::{Bins, LANES, Lanes, load};

/// The levels are those of the last few phrases of the reference.
const LEVEL_S: f32 = 2.0;
/// While the reference pauses, they are followed this much more slowly.
const IN_PAUSES: f32 = 0.02;
/// Each bin's levels count as at least this share of the whole signal's, for each Hz of its width.
/// Where the reference has next to nothing, the path is thus not thought huge.
const LEAST_SHARE: f32 = 8e-6;
/// The prior's multiple of the levels' ratio. A frame holds one block of input and two of reference.
const SCALE: f32 = 4.0;
/// No path is thought to gain or lose more than 100 dB.
const MOST_GAIN: f32 = 1e10;
/// The weights are told of a new prior once it differs from theirs by about this factor.
const TOLERANCE: f32 = 2.0;

pub struct Prior {
    grid: Grid,
    input: Vec<Lanes>,
    reference: Vec<Lanes>,
    /// The sums of those over the bins.
    totals: [f32; 2],
    /// The prior that the weights' variances rest on.
    pub power: Vec<Lanes>,
}

impl Prior {
    pub fn new(grid: Grid) -> Self {
        let levels = |level| vec![[level; LANES]; grid.tiles];
        Self {
            grid,
            input: levels(0.0),
            reference: levels(0.0),
            totals: [0.0; 2],
            power: levels(1.0),
        }
    }

    pub fn clear(&mut self) {
        self.input.fill([0.0; LANES]);
        self.reference.fill([0.0; LANES]);
        self.totals = [0.0; 2];
    }

    /// Takes in the power of one block of the input, and of the reference that can be heard in it.
    #[inline(always)]
    pub fn follow<S: Simd>(&mut self, simd: S, input: &[Lanes], reference: &[Lanes]) {
        let activity = total(simd, reference) / (self.totals[1] + NO_POWER);
        let pace = self.grid.pace(LEVEL_S) * activity.clamp(IN_PAUSES, 1.0);
        for (levels, powers) in [(&mut self.input, input), (&mut self.reference, reference)] {
            for (level, power) in levels.iter_mut().zip(powers) {
                let power = load(simd, power) + NO_POWER;
                *level = (load(simd, level) * (1.0 - pace) + power * pace).into();
            }
        }
        self.totals = [total(simd, &self.input), total(simd, &self.reference)];
    }

    /// Brings one tile's prior up to date. Returns how its inverse has changed, unless hardly.
    #[inline(always)]
    pub fn revise<S: Simd>(&mut self, simd: S, tile: usize) -> Option<Revision<S>> {
        let least = LEAST_SHARE / (2.0 * self.grid.block_s());
        let input = load(simd, &self.input[tile]) + least * self.totals[0];
        let reference = load(simd, &self.reference[tile]) + least * self.totals[1];
        let new = (input / reference * SCALE).max(1.0 / MOST_GAIN).min(MOST_GAIN);
        let old = load(simd, &self.power[tile]);

        let difference = (new / old + old / new).reduce_sum() / LANES as f32;
        if difference < TOLERANCE + 1.0 / TOLERANCE {
            return None;
        }
        self.power[tile] = new.into();
        Some(Revision { old: 1.0 / old, new: 1.0 / new })
    }
}

/// The inverses of one tile's prior, before and after.
#[derive(Clone, Copy)]
pub struct Revision<S: Simd> {
    old: f32x16<S>,
    new: f32x16<S>,
}

impl<S: Simd> Revision<S> {
    /// By Bayes' rule, 1 / P is the prior's inverse plus what the signals have taught, and W is in
    /// proportion to P. So what was fitted to a reference's hiss vanishes when it really plays.
    #[inline(always)]
    pub fn apply(self, simd: S, weights: &mut [Weight], profile: &[f32]) {
        for (weight, &share) in weights.iter_mut().zip(profile) {
            let p = load(simd, &weight[2]);
            let relative = p * (1.0 / share);
            let scale = 1.0 / ((1.0 - relative * self.old).max(0.0) + relative * self.new);
            (Bins::load(simd, weight) * scale.min(1.0)).store(weight);
            weight[2] = (p * scale).into();
        }
    }
}

#[inline(always)]
fn total<S: Simd>(simd: S, tiles: &[Lanes]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for tile in tiles {
        sum += load(simd, tile);
    }
    sum.reduce_sum()
}
