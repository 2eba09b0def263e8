//! The engine's Filter stage as the papers' bare algorithm, for experiments.

use sordino_dsp::{Adaptation, Algorithm, Engine, Link, Network, Rule, Shape, Stage};

use crate::run::{engine, filter_only};
use crate::signals::shaped;

/// The engine hears everything 96 dB down, with mu raised to match. A power of two changes no
/// rounding, and there its guard lets any error through until it is some 650 in the trial's units.
const SCALE: f32 = 1.0 / 65_536.0;
/// How many numbers of a memory come ahead of the weights.
const HEADER: usize = 4;

/// L, K and both steps as a setting.
pub fn adaptation(Shape { length, free }: Shape, steps: [f64; 2]) -> Adaptation {
    let algorithm = match free {
        0 => Algorithm::Wslms,
        _ if free == length => Algorithm::Lms,
        _ => Algorithm::Pws,
    };
    let [step, shared_step] = steps.map(|step| Some(step as f32));
    Adaptation { algorithm, length: Some(length), free: Some(free), step, shared_step }
}

/// Filters under the `fixed` rule, which start from zero. Weights are listed as the theory lists
/// them: the free ones, and then any shared one.
pub struct Trial {
    engine: Engine,
    shape: Shape,
    /// The engine's count of restarts when the trial began.
    restarts: u32,
}

impl Trial {
    /// One filter.
    pub fn single(shape: Shape, mus: [f64; 2]) -> Self {
        Self::linked(shape, mus, Link::Independent, 1)
    }

    /// A filter for each channel.
    pub fn linked(shape: Shape, mus: [f64; 2], link: Link, channels: usize) -> Self {
        let mut settings = filter_only(Algorithm::Pws, Rule::Fixed);
        settings.filter.adaptation = adaptation(shape, mus.map(|mu| mu / f64::from(SCALE * SCALE)));
        settings.filter.link = link;
        Self { engine: engine(channels, &settings), shape, restarts: 0 }
    }

    /// A filter for each node.
    pub fn network(shape: Shape, mus: [f64; 2], network: &Network) -> Self {
        let trial = Self::linked(shape, mus, Link::Diffusion, network.nodes());
        Self { engine: trial.engine.with_network(network).unwrap(), ..trial }
    }

    /// Starts again from zero weights and a silent past.
    pub fn restart(&mut self) {
        self.engine.relearn(Stage::Filter);
        self.engine.reset();
        self.restarts = self.engine.telemetry().filter_restarts;
    }

    /// Whether the error has run away since.
    pub fn has_diverged(&self) -> bool {
        self.engine.telemetry().filter_restarts > self.restarts
    }

    /// Each channel's e(n), from its x(n) and d(n).
    pub fn errors(&mut self, x: &[impl AsRef<[f32]>], d: &[impl AsRef<[f32]>]) -> Vec<Vec<f32>> {
        let x: Vec<_> = x.iter().map(|x| shaped(x.as_ref(), |_| SCALE)).collect();
        let mut e: Vec<_> = d.iter().map(|d| shaped(d.as_ref(), |_| SCALE)).collect();
        let mut channels: Vec<_> = e.iter_mut().map(Vec::as_mut_slice).collect();
        self.engine.process(&mut channels, &x.iter().map(Vec::as_slice).collect::<Vec<_>>());
        e.iter().map(|e| shaped(e, |_| SCALE.recip())).collect()
    }

    /// Each channel's weights.
    pub fn weights(&self) -> Vec<Vec<f64>> {
        let listed = |stored: &[f32]| {
            let shared = &stored[..self.shape.shared().min(1)];
            stored[1..].iter().chain(shared).map(|&w| w.into()).collect()
        };
        self.memory()[HEADER..].chunks(1 + self.shape.free).map(listed).collect()
    }

    /// Replaces them.
    pub fn set_weights(&mut self, channels: &[Vec<f64>]) {
        let mut memory = self.memory()[..HEADER].to_vec();
        for (free, shared) in channels.iter().map(|weights| weights.split_at(self.shape.free)) {
            memory.extend(
                [shared.first().unwrap_or(&0.0)].into_iter().chain(free).map(|&w| w as f32),
            );
        }
        assert!(self.engine.recall(Stage::Filter, &memory));
    }

    fn memory(&self) -> Vec<f32> {
        let mut memory = vec![];
        self.engine.memorise(Stage::Filter, &mut memory);
        memory
    }
}
