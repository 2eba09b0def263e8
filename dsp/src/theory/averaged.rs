//! The averaged system m(t) = (I - mu A) m(t - 1), equation (2.4), taken apart into its modes.

use nalgebra::{DVector, Dyn, SymmetricEigen};

use super::autocovariance::Autocovariance;
use crate::network::Matrix;
use crate::settings::Shape;

/// A mode this much slower than the fastest is rounding error: the input leaves it unexcited.
const UNEXCITED: f64 = 1e-12;

/// The path that the weights hover about, and how widely they hover.
pub struct Averaged {
    shape: Shape,
    /// The root of each weight's mu. Measured in these, all weights have a step of 1.
    roots: DVector<f64>,
    /// Of mu A in those units. Each eigenvalue is the share of a mode that is learned in a sample.
    modes: SymmetricEigen<f64, Dyn>,
    /// F(0), likewise.
    drive: Matrix,
}

impl Averaged {
    pub(super) fn new(shape: Shape, mus: [f64; 2], a: Matrix, f: Matrix) -> Option<Self> {
        let roots = DVector::from_fn(a.nrows(), |i, _| mus[usize::from(i >= shape.free)].sqrt());
        let (a, drive) = (scaled(a, &roots), scaled(f, &roots));
        let sound = roots.iter().all(|&root| root > 0.0) && a.iter().all(|x| x.is_finite());
        sound.then(|| Self { shape, roots, modes: a.symmetric_eigen(), drive })
    }

    /// mu ρ(A): the share of the fastest mode that is learned in a sample.
    pub fn spectral_radius(&self) -> f64 {
        self.modes.eigenvalues.max()
    }

    /// Assumption A2 for one node, and Result IV for a network: 0 < mu λ < 2 for every mode. It
    /// does not make the filter itself stable. See [`Model::limits`](super::Model::limits).
    pub fn is_stable(&self) -> bool {
        let fastest = self.spectral_radius();
        self.modes.eigenvalues.min() > UNEXCITED * fastest && fastest < 2.0
    }

    /// m(t): the weights' error, `samples` after it was `start`.
    pub fn weight_error(&self, start: &[f64], samples: usize) -> Vec<f64> {
        let left = self.modes.eigenvalues.map(|rate| (1.0 - rate).powf(samples as f64));
        let error = &self.modes.eigenvectors * self.in_modes(start).component_mul(&left);
        error.component_mul(&self.roots).as_slice().to_vec()
    }

    /// Results II and V: the weights' covariance in the steady state, mu P, where A P + P A = F(0).
    pub fn covariance(&self) -> Matrix {
        let (rates, basis) = (&self.modes.eigenvalues, &self.modes.eigenvectors);
        let (drive, least) = (basis.tr_mul(&self.drive) * basis, UNEXCITED * rates.max());
        // Among the modes A is diagonal, so each entry of P has an equation of its own.
        let solved = drive.map_with_location(|i, j, f| match rates[i] + rates[j] {
            rate if rate > least => f / rate,
            _ => 0.0,
        });
        scaled(basis * solved * basis.transpose(), &self.roots)
    }

    /// The excess error at a node with this `input`: the trace of R times the covariance.
    pub fn excess_error_at(&self, input: &Autocovariance) -> f64 {
        input.matrix(self.shape).dot(&self.covariance())
    }

    /// Each mode's rate, and the power that it carries of the output of `weights`.
    pub(super) fn powers(&self, weights: &[f64]) -> Vec<(f64, f64)> {
        let (rates, amounts) = (&self.modes.eigenvalues, self.in_modes(weights));
        rates.iter().zip(&amounts).map(|(rate, x)| (rate.max(0.0), rate.max(0.0) * x * x)).collect()
    }

    fn in_modes(&self, weights: &[f64]) -> DVector<f64> {
        let weights = DVector::from_column_slice(weights).component_div(&self.roots);
        self.modes.eigenvectors.tr_mul(&weights)
    }
}

fn scaled(matrix: Matrix, by: &DVector<f64>) -> Matrix {
    matrix.map_with_location(|i, j, x| by[i] * x * by[j])
}
