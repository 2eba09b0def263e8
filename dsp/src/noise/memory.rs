//! What the Noise stage has learned as a list of numbers, which projects store.
//!
//! The list is the tracked noise and the ceiling in each band, as power per Hz so that they suit any
//! rate. Then come the shared weight and the free ones.

use super::bands::{BANDS, Bands, NO_POWER};
use super::ceiling::Ceiling;
use super::{MAX_LENGTH, NoiseStage};

pub const MAX_MEMORY: usize = 2 * BANDS + 1 + MAX_LENGTH;

impl NoiseStage {
    pub fn memorise(&self, memory: &mut Vec<f32>) {
        let (_, free, shared) = self.tracker.predictor.weights();
        let powers = self.tracker.noise().into_iter().chain(*self.ceiling.power());
        memory.extend(powers.map(|power| 2.0 * power / self.rate));
        memory.push(shared);
        memory.extend(free);
    }

    pub fn recall(&mut self, memory: &[f32]) -> Option<()> {
        let (tracked, rest) = memory.split_first_chunk()?;
        let (ceiling, weights) = rest.split_first_chunk()?;
        let (&shared, free) = weights.split_first()?;
        let powers = |per_hz: &Bands| per_hz.map(|x| (x * self.rate / 2.0).max(NO_POWER));

        self.ceiling = Ceiling::at(powers(ceiling));
        self.tracker.assume(powers(tracked));
        self.tracker.predictor.load(free, shared);
        Some(())
    }
}
