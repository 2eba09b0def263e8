//! Turns blocks of the sizes that a codec gives into blocks of the size that is asked for.

use anyhow::Result;

#[derive(Default)]
pub struct Queue {
    block: Vec<Vec<f32>>,
    taken: usize,
    ended: bool,
}

impl Queue {
    /// Fills `channels` as far as it can, and returns how far. `refill` replaces the block that it
    /// is given, and returns how many of its frames to leave out, or nothing at the end.
    pub fn read(
        &mut self,
        channels: &mut [Vec<f32>],
        mut refill: impl FnMut(&mut Vec<Vec<f32>>) -> Result<Option<usize>>,
    ) -> Result<usize> {
        let mut filled = 0;
        while filled < channels[0].len() && !self.ended {
            let left = self.block.first().map_or(0, Vec::len).saturating_sub(self.taken);
            if left == 0 {
                let skipped = refill(&mut self.block)?;
                (self.taken, self.ended) = (skipped.unwrap_or(0), skipped.is_none());
                continue;
            }
            let count = left.min(channels[0].len() - filled);
            for (channel, block) in channels.iter_mut().zip(&self.block) {
                channel[filled..][..count].copy_from_slice(&block[self.taken..][..count]);
            }
            (filled, self.taken) = (filled + count, self.taken + count);
        }
        Ok(filled)
    }
}
