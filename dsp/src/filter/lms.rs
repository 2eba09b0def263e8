//! The filter family on samples. With x(n) the input, d(n) the signal and S(n) the sum of
//! x(n - l + 1) over the shared taps l = K + 1 to L:
//!
//! ```text
//! y(n)       = Σ w_l(n) x(n - l + 1) + w(n) S(n)      l = 1 to K    (5)
//! e(n)       = d(n) - y(n)
//! w_l(n + 1) = w_l(n) + mu_1 e(n) x(n - l + 1)                      (6)
//! w(n + 1)   = w(n) + mu_2 e(n) S(n)                                (7)
//! ```
//!
//! K = L is LMS. K = 0 is WSLMS, where (5) and (7) are (3) and (4).
//!
//! The free weights are held for a chunk, so that (5) and (6) are each one pass of [`correlate`]
//! over them. In between, each error is corrected for the updates that are being held back. The
//! result is that of the sample-by-sample equations, and it is not delayed.
//!
//! [`correlate`]: super::correlate::correlate

use fearless_simd::prelude::*;

use super::overlap::Overlap;
use super::step::{Step, Steps};
use super::weights::{Input, Weights};
use super::{Chunk, MAX_CHUNK, VECTORS};
use crate::NEGLIGIBLE;

/// A filter that learns.
pub struct Lms {
    pub weights: Weights,
    pub steps: Steps,
    overlap: Overlap,
}

impl Lms {
    pub fn new(weights: Weights) -> Self {
        Self { weights, steps: Steps::default(), overlap: Overlap::new() }
    }

    /// Must be called when the input jumps or the weights are replaced.
    pub fn forget_input(&mut self) {
        self.weights.forget_input();
        self.overlap.forget_input();
    }

    /// The weights alone, for samples that it learns nothing from.
    pub fn held(&mut self) -> &mut Weights {
        self.overlap.forget_input();
        &mut self.weights
    }

    /// Turns one chunk of d(n) into e(n). It learns from each sample as much as `trust` says.
    #[inline(always)]
    pub fn process<S: Simd>(&mut self, simd: S, x: Input, signal: &mut Chunk, trust: &Chunk) {
        let sums = self.weights.shared_sums(x);
        if self.weights.shape().free == 0 {
            let (mut w, mut step) = (self.weights.shared, self.steps.shared);
            for n in 0..x.frames.min(MAX_CHUNK) {
                signal[n] = share(&mut w, &mut step, trust[n], sums[n], signal[n]);
            }
            (self.weights.shared, self.steps.shared) = (audible(w), step);
            return;
        }

        let y = self.weights.predict_free(simd, x);
        let mu_e = self.correct(simd, x, signal, &y, &sums, trust);
        self.weights.update_free(simd, x, &mu_e);
    }

    /// Finds each e(n) in turn from the held weights' output `y`, and returns mu_1 e(n).
    #[inline(always)]
    fn correct<S: Simd>(
        &mut self,
        simd: S,
        x: Input,
        signal: &mut Chunk,
        y: &Chunk,
        sums: &Chunk,
        trust: &Chunk,
    ) -> Chunk {
        let (lanes, shape) = (S::f32s::LEN, self.weights.shape());
        let (mut w, mut steps) = (self.weights.shared, self.steps);
        let mut products = self.overlap.begin(simd, x, shape.free);

        // Lane d holds what the free weights leave of sample n + d.
        let zero = S::f32s::splat(simd, 0.0);
        let mut ahead = [zero; VECTORS + 1];
        for (v, vector) in ahead[..VECTORS].iter_mut().enumerate() {
            *vector = S::f32s::from_slice(simd, &signal[v * lanes..][..lanes])
                - S::f32s::from_slice(simd, &y[v * lanes..][..lanes]);
        }

        let (mut next, mut peak, mut mu_e) = (ahead[0][0], 0.0, [0.0; MAX_CHUNK]);
        for n in 0..x.frames.min(MAX_CHUNK) {
            self.overlap.advance(simd, &mut products, n);
            let energy = products[0][0];
            peak = if energy > peak { energy } else { peak };

            let mut e = next;
            if shape.shared() > 0 {
                e = share(&mut w, &mut steps.shared, trust[n], sums[n], e);
            }
            let mu = trust[n] * steps.free.mu(energy);
            (signal[n], mu_e[n]) = (e, mu);

            // Every sample waits for `next`, so it takes a short cut past the vectors.
            next = ahead[0][1] - mu * products[0][1] * e;
            let update = S::f32s::splat(simd, -mu * e);
            for (vector, product) in ahead.iter_mut().zip(products) {
                *vector = update.mul_add(product, *vector);
            }
            for v in 0..VECTORS {
                ahead[v] = ahead[v].slide::<1>(ahead[v + 1]);
            }
        }

        self.overlap.end::<S>(products, peak);
        (self.weights.shared, self.steps) = (audible(w), steps);
        mu_e.iter_mut().zip(signal).for_each(|(mu, e)| *mu *= audible(*e));
        mu_e
    }
}

/// The shared weight's part of (5), and (7). Returns what it leaves of `rest`.
#[inline(always)]
fn share(w: &mut f32, step: &mut Step, trust: f32, sum: f32, rest: f32) -> f32 {
    let e = rest - *w * sum;
    *w += trust * step.mu(sum * sum) * sum * e;
    e
}

/// Learning stops at a negligible error, before the weights sink into denormals.
#[inline(always)]
pub fn audible(e: f32) -> f32 {
    if e.abs() >= NEGLIGIBLE { e } else { 0.0 }
}
