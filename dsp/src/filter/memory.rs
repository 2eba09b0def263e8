//! The Filter stage's weights as a list of numbers, which projects store.
//!
//! The list is the rate, the delay of its own past (0 for the sidechain), L and K. Then, for each
//! channel, come the shared weight and the K free ones.

use super::{FilterStage, MAX_LENGTH, taps};

pub const MAX_MEMORY: usize = 4 + 2 * (1 + MAX_LENGTH);

impl FilterStage {
    pub fn memorise(&self, memory: &mut Vec<f32>) {
        let shape = self.taps.shape;
        memory.extend([self.rate, self.taps.delay as f32, shape.length as f32, shape.free as f32]);
        for channel in &self.channels {
            memory.push(channel.lms.weights.shared);
            memory.extend(channel.lms.weights.free());
        }
    }

    pub fn recall(&mut self, memory: &[f32]) -> Option<()> {
        let (&[rate, delay, length, free], weights) = memory.split_first_chunk()?;
        let (length, free, taps) =
            (length as usize, free as usize, taps(&self.settings, self.rate));
        let fits = (rate, delay) == (self.rate, taps.delay as f32);
        let whole = free <= length && length <= MAX_LENGTH && weights.len() > free;
        (fits && whole).then_some(())?;

        for (channel, stored) in
            self.channels.iter_mut().zip(weights.chunks_exact(1 + free).cycle())
        {
            channel.lms.weights.load(length, &stored[1..], stored[0]);
            channel.retap(taps);
        }
        (self.taps, self.source, self.relearning) = (taps, self.settings.source, false);
        self.fade.finish();
        self.set_steps();
        Some(())
    }
}
