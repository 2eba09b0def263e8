//! What a running filter has lately heard and done, kept for a [`Forecast`](super::Forecast).

use std::collections::VecDeque;
use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::{Arc, OnceLock};

use super::autocovariance::Autocovariance;
use super::model::Node;
use super::settling::Trail;
use crate::filter::Steps;
use crate::scope::Scope;
use crate::settings::{FilterSettings, Settings, Shape};

/// A spectrum is measured over this long, or over L samples if that is longer.
const STRETCH_S: f32 = 0.25;
/// How many are averaged: a sentence and a pause. The weights are also compared this far apart.
const STRETCHES: usize = 16;

/// The last seconds of an engine's first channel, or of both if two are linked. It is quick to
/// gather and to clone, so that [`Evidence::forecast`] can be left to another thread.
#[derive(Clone)]
pub struct Evidence {
    pub(super) rate: f32,
    pub(super) settings: FilterSettings,
    pub(super) steps: Steps,
    pub(super) shape: Shape,
    pub(super) stretches: VecDeque<Arc<Stretch>>,
    pub(super) trail: Trail,
    /// The stretch that is not yet full.
    signals: Vec<[Vec<f32>; 2]>,
    /// The weights at the end of each stretch since they, or the settings, were last reset.
    ends: VecDeque<Weights>,
}

/// The free ones, and then any shared one.
pub(super) type Weights = Arc<[f32]>;

pub(super) struct Stretch {
    /// Each node's x(n) and e(n).
    pub signals: Vec<[Vec<f32>; 2]>,
    shape: Shape,
    /// The weights at its end, and [`STRETCHES`] earlier.
    ends: Option<[Weights; 2]>,
    measures: OnceLock<Measures>,
}

pub(super) struct Measures {
    /// The error stands in for the noise, which cannot be heard alone.
    pub nodes: Vec<Node>,
    /// The excess error, summed over the nodes.
    pub hovering: Option<f64>,
}

impl Evidence {
    /// For an engine at this `rate`.
    pub fn new(rate: f32) -> Self {
        let settings = Settings::default().filter;
        Self {
            rate,
            settings,
            steps: Steps::default(),
            shape: settings.shape(rate),
            stretches: VecDeque::new(),
            trail: Trail::default(),
            signals: vec![],
            ends: VecDeque::new(),
        }
    }

    /// Takes in the next scope. Returns whether there is now more to forecast from.
    pub fn hear(&mut self, Scope { study, filter, .. }: &Scope) -> bool {
        let (heard, nodes) = (study.channels[0][0].len(), nodes(&study.channels));
        if heard == 0 {
            return false;
        }
        let shape = Shape { length: filter.length, free: filter.free.len() };
        if (study.settings.source, nodes.len()) != (self.settings.source, self.signals.len()) {
            self.stretches.clear();
            self.signals = vec![Default::default(); nodes.len()];
        }
        let goes_on = self.trail.age() + heard as u64 <= study.age;
        if !goes_on || (study.settings, shape) != (self.settings, self.shape) {
            self.trail = Trail::new(study.age <= heard as u64);
            self.ends.clear();
        }
        (self.settings, self.steps, self.shape) = (study.settings, study.steps, shape);

        let shared = (shape.shared() > 0).then_some(filter.shared);
        let weights: Weights = filter.free.iter().copied().chain(shared).collect();
        self.trail.extend(study.age, &weights);
        let signals = self.signals.as_flattened_mut().iter_mut();
        signals.zip(nodes.as_flattened()).for_each(|(signal, more)| signal.extend(more));

        let is_full =
            self.signals[0][0].len() >= shape.length.max((STRETCH_S * self.rate) as usize);
        if is_full {
            self.end_stretch(weights);
        }
        is_full
    }

    fn end_stretch(&mut self, weights: Weights) {
        let earlier = (self.ends.len() == STRETCHES).then(|| self.ends.pop_front()).flatten();
        self.ends.push_back(weights.clone());
        self.stretches.drain(..self.stretches.len().saturating_sub(STRETCHES - 1));
        self.stretches.push_back(Arc::new(Stretch {
            signals: self.signals.iter_mut().map(std::mem::take).collect(),
            shape: self.shape,
            ends: earlier.map(|earlier| [weights, earlier]),
            measures: OnceLock::new(),
        }));
    }

    /// The mean spectra at each node.
    pub(super) fn nodes(&self) -> Vec<Node> {
        let mut means = vec![Node::default(); self.signals.len()];
        let share = (self.stretches.len() as f64).recip();
        for stretch in &self.stretches {
            for (mean, node) in means.iter_mut().zip(&stretch.measures().nodes) {
                mean.input.add(share, &node.input);
                mean.noise.add(share, &node.noise);
            }
        }
        means
    }

    /// The excess error as a share of the error, over the stretches that have the settings in force.
    pub(super) fn hovering(&self) -> Option<f64> {
        let current = self.stretches.iter().rev().take(self.ends.len());
        let (mut excess, mut error) = (0.0, 0.0);
        for Measures { nodes, hovering } in current.map(|stretch| stretch.measures()) {
            excess += hovering.unwrap_or(0.0);
            error += hovering.map_or(0.0, |_| nodes.iter().map(|node| node.noise.at(0)).sum());
        }
        // It is a part of the error. If the weights moved by more, they were still on their way.
        (excess < error).then(|| excess / error)
    }
}

impl Stretch {
    fn measures(&self) -> &Measures {
        self.measures.get_or_init(|| {
            let node = |signals: &[Vec<f32>; 2]| {
                let [input, noise] =
                    signals.each_ref().map(|x| Autocovariance::measure(x, x.len()));
                Node { input, noise }
            };
            let nodes: Vec<_> = self.signals.iter().map(node).collect();
            // Two draws of the hovering differ by twice its power, whatever path they hover about.
            let hovering = |[now, earlier]: &[Weights; 2]| {
                let change: Vec<_> =
                    now.iter().zip(&**earlier).map(|(a, b)| f64::from(a - b)).collect();
                let power =
                    |node: &Node| super::dot(&node.input.times(self.shape, &change), &change);
                nodes.iter().map(power).sum::<f64>() / 2.0
            };
            Measures { hovering: self.ends.as_ref().map(hovering), nodes }
        })
    }
}

/// The theory takes its nodes for independent, which left and right seldom are. Their mid and side
/// come far nearer to it, and have the same sum of gradients.
fn nodes([left, right]: &[[Vec<f32>; 2]; 2]) -> Vec<[Vec<f32>; 2]> {
    if right[0].is_empty() {
        return vec![left.clone()];
    }
    let mix = |a: &[f32], b: &[f32], sign: f32| {
        a.iter().zip(b).map(|(a, b)| FRAC_1_SQRT_2 * (a + sign * b)).collect()
    };
    [1.0, -1.0].map(|sign| [0, 1].map(|i| mix(&left[i], &right[i], sign))).into()
}
