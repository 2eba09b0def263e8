//! How much the tap vectors of nearby samples overlap: the input's sliding autocorrelation.
//!
//! An update at sample n moves the output at n + d by mu e(n) x(n)·x(n + d), where x(n) is the vector
//! of the K free taps. Knowing those products lets a chunk's updates wait until its end.

use fearless_simd::prelude::*;

use super::correlate::correlate;
use super::weights::Input;
use super::{MAX_CHUNK, TILE, VECTORS};

/// The products are rebuilt after this many filter lengths of audio, so that they cannot drift.
const LAPS: usize = 16;
/// They are also rebuilt once they fall this far, when rounding errors left from the louder passage
/// would begin to count.
const FALL: f32 = 1.0 / 64.0;

pub struct Overlap {
    /// x(n - d)·x(n) for each lag d, where n is the last sample of the last chunk.
    products: [f32; MAX_CHUNK],
    /// The samples until they are rebuilt.
    life: usize,
    /// The most that x(n)·x(n) has been since.
    peak: f32,
    entering: Padded,
    /// Negated.
    leaving: Padded,
}

/// A chunk's samples between two chunks of zeros, so that no product reads the future.
struct Padded([f32; 3 * MAX_CHUNK]);

impl Padded {
    /// Takes the chunk that lies `lag` samples back.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, x: Input, lag: usize, sign: f32) {
        let (lanes, zero) = (S::f32s::LEN, S::f32s::splat(simd, 0.0));
        for start in (0..VECTORS).map(|v| v * lanes) {
            let places = S::f32s::from_fn(simd, |lane| (start + lane) as f32);
            let samples = S::f32s::from_slice(simd, &x.at_lag(lag)[start..][..lanes]) * sign;
            let own = places.simd_lt(x.frames as f32).select(samples, zero);
            own.store_slice(&mut self.0[MAX_CHUNK + start..][..lanes]);
        }
    }
}

/// The products as they slide through one chunk.
pub type Products<S> = [<S as Simd>::f32s; VECTORS];

impl Overlap {
    pub fn new() -> Self {
        Self {
            products: [0.0; MAX_CHUNK],
            life: 0,
            peak: 0.0,
            entering: Padded([0.0; _]),
            leaving: Padded([0.0; _]),
        }
    }

    /// Must be called when the input jumps or K changes.
    pub fn forget_input(&mut self) {
        self.life = 0;
    }

    /// Starts on a chunk, for a filter with `free` taps.
    #[inline(always)]
    pub fn begin<S: Simd>(&mut self, simd: S, x: Input, free: usize) -> Products<S> {
        let (lanes, lags) = (S::f32s::LEN, VECTORS * S::f32s::LEN);
        if self.life < x.frames || self.products[0] < FALL * self.peak {
            self.rebuild(simd, x, free);
        }
        self.life -= x.frames;

        // From x(-1 - d)·x(-1) to x(-1)·x(-1 + d), with the chunk starting at 0.
        self.entering.fill(simd, x, 0, 1.0);
        self.leaving.fill(simd, x, free, -1.0);
        for (lag, chunk) in [(0, &self.entering), (free, &self.leaving)] {
            let before = &x.at_lag(lag + lags)[..lags];
            correlate::<S, VECTORS, VECTORS>(
                simd,
                before,
                &chunk.0[MAX_CHUNK - lags..],
                &mut self.products,
            );
        }
        let mut products = [S::f32s::splat(simd, 0.0); VECTORS];
        for (v, vector) in products.iter_mut().enumerate() {
            *vector = S::f32s::from_slice(simd, &self.products[v * lanes..][..lanes]);
        }
        products
    }

    /// Keeps the products of a chunk that has slid to its end, where its energy peaked at `peak`.
    #[inline(always)]
    pub fn end<S: Simd>(&mut self, products: Products<S>, peak: f32) {
        for (vector, out) in products.iter().zip(self.products.chunks_exact_mut(S::f32s::LEN)) {
            vector.store_slice(out);
        }
        self.peak = self.peak.max(peak);
    }

    #[inline(always)]
    fn rebuild<S: Simd>(&mut self, simd: S, x: Input, free: usize) {
        let (lags, group) = (VECTORS * S::f32s::LEN, TILE * S::f32s::LEN);
        let (whole, rest) = x.at_lag(free)[..free].split_at(free / group * group);
        let earlier = x.at_lag(free + lags - 1);

        let mut longest_first = [0.0; MAX_CHUNK];
        correlate::<S, VECTORS, TILE>(simd, whole, earlier, &mut longest_first);
        for (k, tap) in rest.iter().enumerate() {
            let earlier = &earlier[whole.len() + k..][..lags];
            longest_first.iter_mut().zip(earlier).for_each(|(sum, x)| *sum += tap * x);
        }
        longest_first[..lags].reverse();
        self.products = longest_first;
        self.life = LAPS * free.max(4 * MAX_CHUNK);
        self.peak = self.products[0];
    }

    /// Moves on to sample `n` of the chunk. Lane d is then x(n)·x(n + d), or, where n + d is past the
    /// chunk's end, the last such product that is not.
    #[inline(always)]
    pub fn advance<S: Simd>(&self, simd: S, products: &mut Products<S>, n: usize) {
        let (lanes, start) = (S::f32s::LEN, MAX_CHUNK + n % MAX_CHUNK);
        let (entering, leaving) = (&self.entering.0[start..], &self.leaving.0[start..]);
        let (new, old) = (S::f32s::splat(simd, entering[0]), S::f32s::splat(simd, -leaving[0]));
        for (v, product) in products.iter_mut().enumerate() {
            let gained = new * S::f32s::from_slice(simd, &entering[v * lanes..][..lanes]);
            let lost = S::f32s::from_slice(simd, &leaving[v * lanes..][..lanes]);
            *product += old.mul_add(lost, gained);
        }
    }
}
