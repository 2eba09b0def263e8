//! Weights that come from another time: from a saved project, or from later in the same audio.
//!
//! A saved list is the rate, [`TAG`], L, K, the first tap's lag, the echo's onset and the number of
//! references. Then, for each channel, comes whether it cancels, and for each reference the shared
//! weight and the K free ones.

use super::{Canceller, Channel, MAX_ALIGNMENT_S, MAX_LENGTH};
use crate::settings::Shape;

/// Where the other rules have the delay of their own past, which is never negative.
const TAG: f32 = -1.0;

pub const MAX_MEMORY: usize = 7 + 2 * (1 + 2 * (1 + MAX_LENGTH));

impl Canceller {
    pub fn memorise(&self, memory: &mut Vec<f32>) {
        let window = &self.heard.window;
        let has_side = |channel: &Channel| channel.learner.steady.paths[1].is_used();
        let references = 1 + usize::from(self.channels.iter().any(has_side));
        let counts = [window.shape.length, window.shape.free, window.start];
        memory.extend([self.grid.rate, TAG]);
        memory.extend(counts.map(|count| count as f32));
        memory.extend([window.onset, references as f32]);
        for Channel { learner, shared, .. } in &self.channels {
            memory.push(learner.judge.proven.into());
            for (path, shared) in learner.steady.paths.iter().zip(shared).take(references) {
                memory.push(shared.weight);
                memory.extend(&path.taps[window.free()]);
            }
        }
    }

    pub fn recall(&mut self, memory: &[f32]) -> Option<()> {
        let (&[rate, tag, length, free, start, onset, references], weights) =
            memory.split_first_chunk()?;
        let [length, free, start, references] =
            [length, free, start, references].map(|x| x as usize);
        let fits = (rate, tag) == (self.grid.rate, TAG) && start as f32 <= MAX_ALIGNMENT_S * rate;
        let sound = free <= length && (1..=MAX_LENGTH).contains(&length) && references <= 2;
        (fits && sound && weights.len() > references * (1 + free)).then_some(())?;

        let stored = weights.chunks_exact(1 + references * (1 + free)).cycle();
        for (channel, stored) in self.channels.iter_mut().zip(stored) {
            channel.forget_weights();
            channel.learner.judge.proven = stored[0] != 0.0;
            for (r, stored) in stored[1..].chunks_exact(1 + free).enumerate() {
                channel.shared[r].weight = stored[0];
                for path in channel.learner.paths(r) {
                    path.set_taps(start, &stored[1..]);
                }
            }
        }
        let window = &mut self.heard.window;
        window.start = start;
        window.place(Shape { length, free }, onset);
        (self.found, self.relearning) = (Some(window.onset), false);
        self.reload();
        Some(())
    }

    /// Forgets the audio, and takes back the drift that was followed since it began.
    pub fn rewind(&mut self) {
        let slipped = self.clock.drift() * (self.followed as f32 * self.grid.block as f32);
        let (whole, window) = (slipped.round(), &mut self.heard.window);
        for Channel { learner, .. } in &mut self.channels {
            learner.constrain_steady(window, &mut self.bench);
            for (steady, agile) in learner.steady.paths.iter_mut().zip(&mut learner.agile.paths) {
                if steady.is_used() {
                    let start = window.start as isize - whole as isize;
                    let taps = &steady.taps[window.free()];
                    let taps = taps.get(start.min(0).unsigned_abs()..).unwrap_or_default();
                    agile.set_taps(start.max(0) as usize, taps);
                    steady.taps.copy_from_slice(&agile.taps);
                }
            }
        }
        window.place(window.shape, window.onset - whole);
        self.reset();
        self.owed += whole - slipped;
        self.reload();
    }

    /// Makes every path's weights those of its taps.
    fn reload(&mut self) {
        let window = &self.heard.window;
        for Channel { learner, .. } in &mut self.channels {
            let paths = learner.steady.paths.iter_mut().chain(&mut learner.agile.paths);
            for path in paths.filter(|path| path.is_used()) {
                path.load(window, &mut self.bench.transform);
            }
        }
        self.heard.references.iter_mut().for_each(|x| x.sum_afresh(window));
        self.settle();
    }
}
