//! One filter's weights, and equations (5) and (6) for a chunk of samples at a time.

use fearless_simd::prelude::*;

use super::correlate::correlate;
use super::sum::{SharedSum, sum};
use super::{Chunk, MAX_CHUNK, MAX_LENGTH, TILE, VECTORS};
use crate::settings::Shape;

/// That of weights that were loaded: too old for anyone to have seen them start.
const UNKNOWN_AGE: u64 = u32::MAX as u64;

pub struct Weights {
    shape: Shape,
    /// w_l for l = K down to 1, ending at the end: the order of the samples that they multiply.
    /// What lies ahead of them is zero.
    free: Vec<f32>,
    /// w.
    pub shared: f32,
    /// How many samples they have learned from since they were zero.
    pub age: u64,
    sum: SharedSum,
}

/// The filter's input, from long enough ago up to the end of a chunk, and then some padding.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub samples: &'a [f32],
    /// Where the chunk starts in `samples`.
    pub now: usize,
    /// The chunk's length.
    pub frames: usize,
}

impl<'a> Input<'a> {
    /// The samples from x(n - lag) on, where n is the chunk's first.
    #[inline(always)]
    pub fn at_lag(self, lag: usize) -> &'a [f32] {
        &self.samples[self.now - lag..]
    }
}

impl Weights {
    pub fn new(shape: Shape) -> Self {
        Self { shape, free: vec![0.0; MAX_LENGTH], shared: 0.0, age: 0, sum: SharedSum::default() }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// w_l, for l = 1 to K.
    pub fn free(&self) -> impl Iterator<Item = f32> {
        self.free[MAX_LENGTH - self.shape.free..].iter().rev().copied()
    }

    /// The same from l = K down to 1.
    pub fn free_mut(&mut self) -> &mut [f32] {
        &mut self.free[MAX_LENGTH - self.shape.free..]
    }

    /// Becomes a filter of `length` taps, the first of which have the weights in `free`.
    pub fn load(&mut self, length: usize, free: &[f32], shared: f32) {
        self.clear();
        self.forget_input();
        self.free.iter_mut().rev().zip(free).for_each(|(to, from)| *to = *from);
        (self.shape, self.shared) = (Shape { length, free: free.len() }, shared);
        self.age = UNKNOWN_AGE;
    }

    pub fn clear(&mut self) {
        self.free_mut().fill(0.0);
        (self.shared, self.age) = (0.0, 0);
    }

    /// Must be called when the input jumps.
    pub fn forget_input(&mut self) {
        self.sum = SharedSum::default();
    }

    /// Becomes the filter of `shape` that is nearest to `other`: each free tap keeps its weight, and
    /// the shared ones get their mean.
    pub fn fit(&mut self, other: &Self, shape: Shape) {
        self.clear();
        self.forget_input();
        (self.shape, self.age) = (shape, other.age);

        let (old, taps) = (other.shape, |from, to| MAX_LENGTH - to..MAX_LENGTH - from);
        let still_free = shape.free.min(old.free);
        self.free[taps(0, still_free)].copy_from_slice(&other.free[taps(0, still_free)]);
        self.free[taps(still_free, shape.free.min(old.length))].fill(other.shared);

        if shape.shared() > 0 {
            let once_free = &other.free[taps(still_free, old.free.min(shape.length))];
            let still_shared =
                shape.length.min(old.length).saturating_sub(shape.free.max(old.free));
            let total = sum(once_free) as f32 + still_shared as f32 * other.shared;
            self.shared = total / shape.shared() as f32;
        }
    }

    /// Equation (5), for a filter that has stopped learning.
    #[inline(always)]
    pub fn predict<S: Simd>(&mut self, simd: S, x: Input) -> Chunk {
        let (mut y, sums) = (self.predict_free(simd, x), self.shared_sums(x));
        y.iter_mut().zip(sums).for_each(|(y, sum)| *y += self.shared * sum);
        y
    }

    /// The first term of equation (5).
    #[inline(always)]
    pub fn predict_free<S: Simd>(&self, simd: S, x: Input) -> Chunk {
        let taps = self.shape.free.next_multiple_of(TILE * S::f32s::LEN);
        convolve(simd, &self.free[MAX_LENGTH - taps..], x)
    }

    /// Equation (6) for every sample of the chunk, given each one's mu e(n).
    #[inline(always)]
    pub fn update_free<S: Simd>(&mut self, simd: S, x: Input, mu_e: &Chunk) {
        let lanes = S::f32s::LEN;
        let taps = self.shape.free.next_multiple_of(TILE * lanes);
        let padded = &mut self.free[MAX_LENGTH - taps..];
        for (tile, weights) in padded.chunks_exact_mut(TILE * lanes).enumerate() {
            let samples = x.at_lag(taps - 1 - tile * TILE * lanes);
            match x.frames.div_ceil(lanes) {
                1 => correlate::<S, TILE, 1>(simd, &mu_e[..lanes], samples, weights),
                2 => correlate::<S, TILE, 2>(simd, &mu_e[..2 * lanes], samples, weights),
                _ => {
                    correlate::<S, TILE, VECTORS>(simd, &mu_e[..VECTORS * lanes], samples, weights)
                }
            }
        }
        padded[..taps - self.shape.free].fill(0.0);
    }

    /// The sum in equations (5) and (7) for each sample of the chunk.
    #[inline(always)]
    pub fn shared_sums(&mut self, x: Input) -> Chunk {
        self.sum.next(x, self.shape)
    }
}

/// The output of `weights`, which are whole tiles in the order of the samples that they multiply.
#[inline(always)]
pub fn convolve<S: Simd>(simd: S, weights: &[f32], x: Input) -> Chunk {
    let (samples, mut y) = (x.at_lag(weights.len().max(1) - 1), [0.0; MAX_CHUNK]);
    match x.frames.div_ceil(S::f32s::LEN) {
        1 => correlate::<S, 1, TILE>(simd, weights, samples, &mut y),
        2 => correlate::<S, 2, TILE>(simd, weights, samples, &mut y),
        _ => correlate::<S, VECTORS, TILE>(simd, weights, samples, &mut y),
    }
    y
}
