//! The theory of a running filter, from its measured spectra, beside what the filter did.

use super::evidence::Evidence;
use super::model::Model;
use super::optimal_steps;
use super::settling::{Settling, UNSETTLED};
use crate::network::Network;
use crate::settings::{FilterSettings, Rule, Shape};

/// An update with this relative step turns an error into its opposite. Any larger makes it grow.
const OVERSHOOT: f64 = 2.0;

/// What [`Evidence::forecast`] finds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    /// The settings that it is for.
    pub settings: FilterSettings,
    /// For the free weights' step and the shared one's, if the filter has such weights.
    pub steps: [Option<Landmarks>; 2],
    /// How long the filter should take from zero to all but [`UNSETTLED`] of its present prediction.
    pub settling_s: f64,
    /// How long it took.
    pub measured_settling: Settling,
    /// Result III or VI, as a share of the error.
    pub excess: f64,
    /// The same from how far the weights wander in four seconds, once they have settled. What
    /// wanders more slowly is missed.
    pub measured_excess: Option<f64>,
}

/// Values of one step in the units of its setting, while the other step stays as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Landmarks {
    /// Equation (16), (21), (22) or (23).
    pub optimal: f64,
    /// Up to here, no update would have made an error grow, even at the loudest recent moment.
    pub safe: f64,
    /// Up to here it is stable in the mean square. Past `safe` it may still run away in a burst.
    pub stable: f64,
}

impl Evidence {
    /// There is none until a stretch of a source has been heard. It can take tens of milliseconds.
    pub fn forecast(&self) -> Option<Forecast> {
        let nodes = self.nodes();
        let network = Network::adapt_then_combine(Network::complete(nodes.len())).ok()?;
        let model = Model::network(self.shape, &network, &nodes).ok()?;
        let mus =
            self.steps.mus(Some(model.sizes()).filter(|sizes| sizes.iter().any(|&x| x > 0.0))?);

        let error = nodes.iter().map(|node| node.noise.at(0)).sum::<f64>() / nodes.len() as f64;
        let (weights, rate) = (self.trail.now.iter().map(|&w| w.into()), f64::from(self.rate));
        let landmarks = self.landmarks(&model, mus);
        let counts = [self.shape.free, self.shape.shared()];
        Some(Forecast {
            settings: self.settings,
            steps: [0, 1].map(|i| (counts[i] > 0).then_some(landmarks[i])),
            settling_s: model.settling(mus, &weights.collect::<Vec<_>>(), UNSETTLED) / rate,
            measured_settling: self.trail.settling(&model, rate),
            excess: model.excess_error(mus) / error,
            measured_excess: self.hovering(),
        })
    }

    fn landmarks(&self, model: &Model, mus: [f64; 2]) -> [Landmarks; 2] {
        if self.settings.rule != Rule::Fixed {
            // Normalising makes each size 1 at every sample, whatever the spectrum.
            let (optimal, steps) = (optimal_steps(self.shape, [1.0; 2]), self.steps.settings());
            let room = |i: usize| OVERSHOOT - steps[1 - i];
            return [0, 1].map(|i| Landmarks {
                optimal: optimal[i],
                safe: room(i),
                stable: room(i),
            });
        }
        let (optimal, stable) = (optimal_steps(self.shape, model.sizes()), model.limits(mus));
        let peaks = self.peak_sizes();
        [0, 1].map(|i| {
            let safe = (OVERSHOOT - mus[1 - i] * peaks[1 - i]).max(0.0) / peaks[i];
            Landmarks { optimal: optimal[i], safe: safe.min(stable[i]), stable: stable[i] }
        })
    }

    /// The largest [`sizes`](super::sizes) that the taps have had, as a mean over the nodes.
    fn peak_sizes(&self) -> [f64; 2] {
        let (Shape { length, free }, nodes) = (self.shape, self.stretches[0].signals.len());
        let peaks = |node: usize| {
            let source = || self.stretches.iter().flat_map(move |s| &s.signals[node][0]);
            let late = |lag| std::iter::repeat_n(0.0, lag).chain(source().map(|&x| f64::from(x)));
            let (mut energy, mut sum, mut peaks) = (0.0, 0.0, [0f64; 2]);
            for ((new, middle), old) in late(0).zip(late(free)).zip(late(length)) {
                (energy, sum) = (energy + new * new - middle * middle, sum + middle - old);
                peaks = [peaks[0].max(energy), peaks[1].max(sum * sum)];
            }
            peaks.map(|peak| peak / nodes as f64)
        };
        (0..nodes).map(peaks).fold([0.0; 2], |sum, peaks| [sum[0] + peaks[0], sum[1] + peaks[1]])
    }
}
