//! A filter, or a network of them, as far as small steps let the theory see it.

use super::autocovariance::Autocovariance;
use super::averaged::Averaged;
use super::fourier::spectrum;
use super::{MAX_EXACT, boundary};
use crate::network::{Network, NetworkError};
use crate::settings::Shape;

/// What one filter hears. The two signals are stationary, and independent of each other and of those
/// at any other node: Solo's assumptions A1 and N2.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// x, which it predicts from.
    pub input: Autocovariance,
    /// n, the part of the signal that x cannot predict.
    pub noise: Autocovariance,
}

/// A filter's taps and the statistics of its signals. To the theory a network is one such filter,
/// as its nodes agree far sooner than they learn.
#[derive(Clone, Debug)]
pub struct Model {
    shape: Shape,
    /// Gives A = Σ α_k R_k, which is R for one node.
    input: Autocovariance,
    /// Gives F(0) = Σ α_k² F_k(0), where F_k(0) is the spectrum of x_k n_k at frequency zero.
    drive: Autocovariance,
    /// The variance of the network's gradient over that of one node's: 1 / N for N like nodes.
    scatter: f64,
}

impl Model {
    /// One filter.
    pub fn single(shape: Shape, node: Node) -> Self {
        Self::weighted(shape, &[1.0], &[node])
    }

    /// A filter at each of a network's `nodes`.
    pub fn network(shape: Shape, network: &Network, nodes: &[Node]) -> Result<Self, NetworkError> {
        network.check_size(nodes.len())?;
        Ok(Self::weighted(shape, network.influence(), nodes))
    }

    fn weighted(shape: Shape, influence: &[f64], nodes: &[Node]) -> Self {
        let (mut input, mut drive) = (Autocovariance::default(), Autocovariance::default());
        let mut squares = 0.0;
        for (&alpha, node) in influence.iter().zip(nodes) {
            input.add(alpha, &node.input);
            drive.add(alpha * alpha, &node.input.convolved(&node.noise));
            squares += (alpha * node.input.at(0)).powi(2);
        }
        let scatter = if squares > 0.0 { squares / input.at(0).powi(2) } else { 1.0 };
        Self { shape, input, drive, scatter }
    }

    /// The means of [`sizes`](super::sizes). Under LMS the first is tr A.
    pub fn sizes(&self) -> [f64; 2] {
        self.input.sizes(self.shape)
    }

    /// Results III and VI: the power that the weights' hovering adds, mu tr F(0) / 2. The paper
    /// omits the half. For a network it is the mean over the nodes, each weighted by its α.
    pub fn excess_error(&self, [mu_1, mu_2]: [f64; 2]) -> f64 {
        let [free, shared] = self.drive.sizes(self.shape);
        (mu_1 * free.max(0.0) + mu_2 * shared) / 2.0
    }

    /// The averaged system. There is none past [`MAX_EXACT`] free taps, or unless the weights' mus
    /// are positive.
    pub fn averaged(&self, mus: [f64; 2]) -> Option<Averaged> {
        let shape = Some(self.shape).filter(|shape| shape.free <= MAX_EXACT)?;
        Averaged::new(shape, mus, self.input.matrix(shape), self.drive.matrix(shape))
    }

    /// The most that each step can be while the other stays as in `mus`, if the filter is to be
    /// stable in the mean square. For one long filter it is about 2 / tr R.
    ///
    /// This is the textbook bound, for Gaussian taps that are fresh at each sample, and for nodes
    /// that all combine with each other. Taps that change slowly diverge sooner.
    pub fn limits(&self, mus: [f64; 2]) -> [f64; 2] {
        let alone = [self.free_modes(), vec![(self.sizes()[1], 1.0)]].map(|modes| {
            let load = |mu: f64, &(eigenvalue, count): &(f64, f64)| {
                let rate = mu * eigenvalue;
                count * self.scatter * rate / (2.0 - (1.0 + self.scatter) * rate).max(0.0)
            };
            boundary(|mu| modes.iter().map(|mode| load(mu, mode)).sum::<f64>() < 1.0)
        });
        // The stable steps are a convex set, so it holds the line between the two.
        [0, 1].map(|i| match 1.0 - mus[1 - i] / alone[1 - i] {
            room if room > 0.0 => room * alone[i],
            _ => 0.0,
        })
    }

    /// The eigenvalues of the free taps' part of A, each with how often it comes.
    fn free_modes(&self) -> Vec<(f64, f64)> {
        let (free, trace) = (self.shape.free, self.sizes()[0]);
        if !trace.is_normal() {
            return vec![];
        }
        if free <= MAX_EXACT {
            let matrix = self.input.matrix(Shape { length: free, free });
            return matrix.symmetric_eigenvalues().iter().map(|&x| (x.max(0.0), 1.0)).collect();
        }
        // As many equal ones as give the same tr A and tr A².
        let eigenvalue = self.input.over_pairs(free, |gamma| gamma * gamma) / trace;
        vec![(eigenvalue, trace / eigenvalue)]
    }

    /// A times `weights`. Its dot product with other weights is the covariance of their two outputs.
    pub fn correlate(&self, weights: &[f64]) -> Vec<f64> {
        self.input.times(self.shape, weights)
    }

    /// How many samples the averaged system takes from zero until only the share `left` of the
    /// output of `weights` is missing. It is infinite if that never comes.
    pub fn settling(&self, mus: [f64; 2], weights: &[f64], left: f64) -> f64 {
        let modes = match self.averaged(mus) {
            Some(averaged) => averaged.powers(weights),
            None => self.powers_by_frequency(mus, weights),
        };
        if modes.iter().any(|&(rate, _)| rate >= 2.0) {
            return f64::INFINITY;
        }
        let missing = |samples: f64| -> f64 {
            modes.iter().map(|(rate, power)| power * (1.0 - rate).abs().powf(samples)).sum()
        };
        let enough = left * missing(0.0);
        boundary(|samples| missing(samples) >= enough)
    }

    /// A long filter's modes are sinusoids. The shared weight is taken for one more.
    fn powers_by_frequency(&self, mus: [f64; 2], weights: &[f64]) -> Vec<(f64, f64)> {
        let (free, shared) = weights.split_at(self.shape.free);
        let (size, sum) = (free.len().next_power_of_two(), self.sizes()[1]);
        let bins = self.input.spectrum(free.len(), size).into_iter().zip(spectrum(free, size));
        bins.map(|(power, gain)| (mus[0] * power, power * gain.norm_sqr() / size as f64))
            .chain(shared.iter().map(|weight| (mus[1] * sum, sum * weight * weight)))
            .collect()
    }
}
