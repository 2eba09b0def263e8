//! The guide: a small network that reads the tracker's estimate and tells a voice from the rest.

mod features;
mod layers;
mod network;
mod verdict;

use fearless_simd::prelude::*;

pub use self::features::{Features, Frame, NARROW, hints};
use self::layers::sigmoid;
use self::network::Network;
use self::verdict::Verdict;
use super::bands::{self, Bands};
use super::decibels::greater;

/// 120 dB down. Anything less could end in denormals.
const LEAST_LOGIT: f32 = -14.0;

/// A complex gain for each band. Only the narrow bands have their phase turned.
pub struct Advice {
    pub real: Bands,
    pub imaginary: [f32; NARROW],
}

pub struct Guide {
    pub features: Features,
    network: Box<Network>,
    pub verdict: Verdict,
}

impl Guide {
    pub fn new(size: usize, hop: usize, channels: usize) -> Self {
        Self {
            features: Features::new(size, hop, channels),
            network: Box::new(Network::new()),
            verdict: Verdict::new(),
        }
    }

    /// Starts again, as if it had heard nothing.
    pub fn clear(&mut self) {
        self.features.clear();
        self.network.clear();
        self.verdict = Verdict::new();
    }

    #[inline(always)]
    pub fn advise<S: Simd>(&mut self, simd: S, frame: &Frame, by_rule: &Bands) -> Advice {
        let [mut gain, tangent] = self.network.next(simd, frame, &hints(by_rule));
        if let Some(logits) = self.network.material {
            self.verdict.learn(logits);
        }

        gain.iter_mut().for_each(|gain| *gain = sigmoid(greater(*gain, LEAST_LOGIT)));
        let mut imaginary = [0.0; NARROW];
        // An offset has no phase to turn.
        for b in 1..NARROW {
            gain[b] /= (1.0 + tangent[b] * tangent[b]).sqrt();
            imaginary[b] = gain[b] * tangent[b];
        }
        let (filled, empty) = gain.split_at_mut(self.features.filled);
        empty.fill(filled[filled.len() - 1]);
        Advice {
            real: bands::each!(|b| gain[if b < NARROW { b } else { (NARROW + b) / 2 }]),
            imaginary,
        }
    }
}
