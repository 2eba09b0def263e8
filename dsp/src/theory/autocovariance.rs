//! A stationary signal's second moments, and the matrices that a filter's taps make of them.

use std::iter::repeat_n;
use std::ops::Range;

use super::fourier::{convolve, spectrum};
use crate::network::Matrix;
use crate::settings::Shape;

/// A decaying autocovariance is cut off here, where single precision loses it.
const FADED: f64 = 1e-9;

/// γ_k from lag 0 on. It is even, and zero past its end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Autocovariance(pub Vec<f64>);

impl Autocovariance {
    /// Of white noise.
    pub fn white(variance: f64) -> Self {
        Self(vec![variance])
    }

    /// Of x(n) = `pole` x(n - 1) + white noise, where x has this `variance`.
    ///
    /// # Panics
    ///
    /// If the pole is not between -1 and 1, as x is then not stationary.
    pub fn autoregressive(pole: f64, variance: f64) -> Self {
        assert!(pole.abs() < 1.0, "a pole of {pole} is not stable");
        let powers = std::iter::successors(Some(1.0), |power| Some(power * pole));
        Self(powers.take_while(|power| power.abs() > FADED).map(|power| power * variance).collect())
    }

    /// The first `lags` of the inverse transform of a recording's power spectrum.
    pub fn measure(samples: &[f32], lags: usize) -> Self {
        let forward: Vec<f64> = samples.iter().map(|&x| x.into()).collect();
        let backward: Vec<f64> = forward.iter().rev().copied().collect();
        let sums = convolve(&forward, &backward).into_iter().skip(samples.len().saturating_sub(1));
        Self(sums.take(lags).map(|sum| sum / samples.len() as f64).collect())
    }

    /// γ at `lag`. At 0 it is the variance.
    pub fn at(&self, lag: usize) -> f64 {
        self.0.get(lag).copied().unwrap_or(0.0)
    }

    /// Adds `scale` times `other`.
    pub(super) fn add(&mut self, scale: f64, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0.0);
        self.0.iter_mut().zip(&other.0).for_each(|(sum, lag)| *sum += scale * lag);
    }

    /// The one whose spectrum is the product of the two spectra.
    pub(super) fn convolved(&self, other: &Self) -> Self {
        let mut both = convolve(&self.both_sides(), &other.both_sides());
        Self(both.split_off(both.len() / 2))
    }

    /// The means of [`sizes`](super::sizes): the two parts of the matrix's trace.
    pub(super) fn sizes(&self, shape: Shape) -> [f64; 2] {
        [shape.free as f64 * self.at(0), self.over_pairs(shape.shared(), |lag| lag).max(0.0)]
    }

    /// The sum of `f(γ)` over all pairs of `taps` neighbouring taps.
    pub(super) fn over_pairs(&self, taps: usize, f: impl Fn(f64) -> f64) -> f64 {
        let pairs = |lag: usize| (taps - lag) as f64 * if lag == 0 { 1.0 } else { 2.0 };
        self.0.iter().take(taps).enumerate().map(|(lag, &gamma)| pairs(lag) * f(gamma)).sum()
    }

    /// The covariance matrix of the regressor.
    pub(super) fn matrix(&self, shape: Shape) -> Matrix {
        let (free, size) = (shape.free, shape.weights());
        let sum = |lags: Range<usize>| self.0.iter().take(lags.end).skip(lags.start).sum();
        Matrix::from_fn(size, size, |i, j| match (i.min(j), i.max(j)) {
            (first, last) if last < free => self.at(last - first),
            (first, _) if first < free => sum(free - first..shape.length - first),
            _ => self.sizes(shape)[1],
        })
    }

    /// That matrix times `weights`, for any L.
    pub(super) fn times(&self, shape: Shape, weights: &[f64]) -> Vec<f64> {
        let (free, shared) = weights.split_at(shape.free);
        let shared = shared.iter().flat_map(|&weight| repeat_n(weight, shape.shared()));
        let taps: Vec<f64> = free.iter().copied().chain(shared).collect();
        let lags = Self((0..shape.length).map(|lag| self.at(lag)).collect());
        let each = &convolve(&lags.both_sides(), &taps)[shape.length - 1..][..shape.length];
        let (free, shared) = each.split_at(shape.free);
        free.iter().copied().chain((!shared.is_empty()).then(|| shared.iter().sum())).collect()
    }

    /// The power at each of `size` frequencies, as finely as `taps` taps resolve it. As taps are
    /// added, the matrix's eigenvalues tend to these.
    pub(super) fn spectrum(&self, taps: usize, size: usize) -> Vec<f64> {
        let tapered = (0..taps).map(|lag| self.at(lag) * (1.0 - lag as f64 / taps as f64));
        let one_side = spectrum(&tapered.collect::<Vec<_>>(), size);
        one_side.iter().map(|bin| (2.0 * bin.re - self.at(0)).max(0.0)).collect()
    }

    fn both_sides(&self) -> Vec<f64> {
        self.0.iter().skip(1).rev().chain(&self.0).copied().collect()
    }
}
