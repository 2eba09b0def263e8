//! Channels that learn together: the diffusion LMS of a [`Network`], one sample at a time.
//!
//! The channels trade weights at every sample, so no update can be held back as in [`super::lms`].
//! Each one's weights are instead a row of tiles: the shared weight, zeros, and then the free
//! weights in the order of the samples that they multiply.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::MAX_LENGTH;
use super::channel::{Channel, Lesson};
use super::lms::audible;
use crate::network::{Matrix, Network};
use crate::tiles::{LANES, Lanes, Tiles, bin_numbers, load};
use crate::{BLOCK, Block};

/// A network's A1, A0 and A2. An identity is left out.
pub struct Combinations([Option<Combination>; 3]);

/// For each node, the others that it takes a share from. `None` repeats the node before it.
struct Combination(Vec<Option<Vec<(usize, f32)>>>);

impl Combinations {
    pub fn new(network: &Network) -> Self {
        Self(network.matrices().each_ref().map(Combination::new))
    }
}

impl Combination {
    fn new(shares: &Matrix) -> Option<Self> {
        let nodes = 0..shares.nrows();
        let column = |k: usize| {
            let others = nodes.clone().filter(|&l| l != k && shares[(l, k)] > 0.0);
            let is_new = k == 0 || shares.column(k) != shares.column(k - 1);
            is_new.then(|| others.map(|l| (l, shares[(l, k)] as f32)).collect())
        };
        (!shares.is_identity(0.0)).then(|| Self(nodes.clone().map(column).collect()))
    }
}

/// The room that the channels work in.
pub struct Linked {
    simd: Level,
    rows: [Tiles<1>; 2],
    /// Each channel's shared sum at each sample of the block.
    sums: Vec<Block>,
    /// What its free taps and the first lane of its row are about to be multiplied by.
    gains: Vec<[f32; 2]>,
}

impl Linked {
    pub fn new(simd: Level, channels: usize) -> Self {
        Self {
            simd,
            rows: [(); 2].map(|()| Tiles::new(channels * width(MAX_LENGTH))),
            sums: vec![[0.0; BLOCK]; channels],
            gains: vec![[0.0; 2]; channels],
        }
    }

    /// Writes what each channel leaves of its `frames` of signal, whose source it has just heard.
    pub fn learn(
        &mut self,
        network: &Combinations,
        channels: &mut [Channel],
        signals: &[Block],
        frames: usize,
        lesson: &Lesson,
        errors: &mut [Block],
    ) {
        let free = channels[0].lms.weights.shape().free;
        let (width, [a1, a0, a2]) = (width(free), &network.0);
        let [now, spare] =
            (self.rows.each_mut()).map(|tiles| tiles[..channels.len() * width].as_flattened_mut());
        let mut rows = Rows { now, spare, width };

        dispatch!(self.simd, simd => {
            for (k, channel) in channels.iter_mut().enumerate() {
                let (weights, row) = (channel.lms.held(), rows.row(k).as_flattened_mut());
                let (head, tail) = row.split_at_mut(width * LANES - free);
                head.fill(0.0);
                head[0] = weights.shared;
                tail.copy_from_slice(weights.free_mut());
                self.sums[k] = channel.shared_sums(simd, frames);
            }
            let head = Head::new(simd, free);
            for n in 0..frames {
                rows.combine(simd, a1);
                for (k, channel) in channels.iter_mut().enumerate() {
                    let (d, sum) = (signals[k][n], self.sums[k][n]);
                    let x = channel.taps(width * LANES, frames - 1 - n);
                    let (y, energy) = head.predict(rows.row(k), x, sum);
                    errors[k][n] = d - y;

                    let (steps, e) = (&mut channel.lms.steps, lesson.trust(lesson.ease[n], d) * audible(d - y));
                    self.gains[k] = [steps.free.mu(energy) * e, steps.shared.mu(sum * sum) * sum * e];
                }
                rows.combine(simd, a0);
                for (k, channel) in channels.iter().enumerate() {
                    let x = channel.taps(width * LANES, frames - 1 - n);
                    head.adapt(rows.row(k), x, self.gains[k]);
                }
                rows.combine(simd, a2);
            }
        });

        for (k, channel) in channels.iter_mut().enumerate() {
            let (weights, row) = (&mut channel.lms.weights, rows.row(k).as_flattened());
            weights.free_mut().copy_from_slice(&row[width * LANES - free..]);
            weights.shared = audible(row[0]);
        }
    }
}

/// The tiles in a row.
fn width(free: usize) -> usize {
    (free + 1).div_ceil(LANES)
}

/// Every channel's weights, and as much room again to combine them into.
struct Rows<'a> {
    now: &'a mut [Lanes],
    spare: &'a mut [Lanes],
    width: usize,
}

impl Rows<'_> {
    #[inline(always)]
    fn row(&mut self, node: usize) -> &mut [Lanes] {
        &mut self.now[node * self.width..][..self.width]
    }

    /// w_k = Σ A(l, k) w_l, as w_k plus shares of the differences. Thirds do not sum to 1 in `f32`,
    /// and applied to the weights themselves they would make them grow for ever.
    #[inline(always)]
    fn combine<S: Simd>(&mut self, simd: S, combination: &Option<Combination>) {
        let (Some(Combination(columns)), width) = (combination, self.width) else { return };
        for (k, column) in columns.iter().enumerate() {
            let Some(others) = column else {
                self.spare.copy_within((k - 1) * width..k * width, k * width);
                continue;
            };
            let own = self.now[k * width..][..width].iter().enumerate();
            for ((tile, own), out) in own.zip(&mut self.spare[k * width..]) {
                let (own, mut pull) = (load(simd, own), f32x16::splat(simd, 0.0));
                for &(l, share) in others {
                    pull = (load(simd, &self.now[l * width + tile]) - own).mul_add(share, pull);
                }
                *out = (own + pull).into();
            }
        }
        std::mem::swap(&mut self.now, &mut self.spare);
    }
}

/// The first tile of a row: 1 in the lanes of free weights, and 1 in that of the shared one.
struct Head<S: Simd> {
    simd: S,
    free: f32x16<S>,
    shared: f32x16<S>,
}

impl<S: Simd> Head<S> {
    #[inline(always)]
    fn new(simd: S, free: usize) -> Self {
        let (lanes, padding) = (bin_numbers(simd, 0), (width(free) * LANES - free) as f32);
        let free = (lanes + (1.0 - padding)).max(0.0).min(1.0);
        Self { simd, free, shared: (1.0 - lanes).max(0.0) }
    }

    /// Equation (5), and the sum of the free taps' squares.
    #[inline(always)]
    fn predict(&self, row: &[Lanes], x: &[f32], sum: f32) -> (f32, f32) {
        let (simd, x) = (self.simd, x.as_chunks().0);
        let (first, zero) = (load(simd, &x[0]) * self.free, f32x16::splat(simd, 0.0));
        // Two sets of sums take turns, so that neither waits for its last product.
        let mut sums = [load(simd, &row[0]) * self.shared.mul_add(sum, first), first * first];
        let mut others = [zero; 2];
        for (w, x) in row[1..].iter().zip(&x[1..]) {
            let (w, x) = (load(simd, w), load(simd, x));
            (sums, others) = ([w.mul_add(x, others[0]), x.mul_add(x, others[1])], sums);
        }
        ((sums[0] + others[0]).reduce_sum(), (sums[1] + others[1]).reduce_sum())
    }

    /// Equations (6) and (7), given mu_1 e(n) and mu_2 e(n) S(n).
    #[inline(always)]
    fn adapt(&self, row: &mut [Lanes], x: &[f32], [free, shared]: [f32; 2]) {
        let (simd, x) = (self.simd, x.as_chunks().0);
        let first = self.shared.mul_add(shared, load(simd, &row[0]));
        row[0] = (load(simd, &x[0]) * self.free).mul_add(free, first).into();
        for (w, x) in row[1..].iter_mut().zip(&x[1..]) {
            *w = load(simd, x).mul_add(free, load(simd, w)).into();
        }
    }
}
