//! Two devices with clocks of their own and a scheduler that runs them late, for the tests.

pub enum Callback {
    Input {
        at_s: f64,
        frames: usize,
    },
    /// It would have come at `due_s` on a perfect scheduler.
    Output {
        at_s: f64,
        due_s: f64,
        frames: usize,
    },
}

#[derive(Clone, Copy)]
pub struct Desk {
    pub input_rate: f64,
    pub output_rate: f64,
    /// The least and the most frames in a callback.
    pub input_frames: [usize; 2],
    pub output_frames: [usize; 2],
    /// How much faster the input's clock runs than the output's.
    pub ppm: f64,
    /// A callback is late by anything up to this.
    pub jitter_s: f64,
}

impl Default for Desk {
    fn default() -> Self {
        Self {
            input_rate: 48_000.0,
            output_rate: 48_000.0,
            input_frames: [480; 2],
            output_frames: [480; 2],
            ppm: 0.0,
            jitter_s: 0.0015,
        }
    }
}

impl Desk {
    /// The time at which the input has captured `sound_s` by its own clock.
    pub fn captured_at(&self, sound_s: f64) -> f64 {
        sound_s / (1.0 + self.ppm * 1e-6)
    }

    /// In the order in which they run.
    pub fn callbacks(self, seconds: f64) -> impl Iterator<Item = Callback> {
        let inputs =
            self.blocks(self.input_frames, 1, move |n| self.captured_at(n / self.input_rate));
        let outputs = self.blocks(self.output_frames, 2, move |n| n / self.output_rate);
        let (mut inputs, mut outputs) = (inputs.peekable(), outputs.peekable());
        std::iter::from_fn(move || {
            let output_at_s = outputs.peek().filter(|block| block.0 < seconds)?.0;
            match inputs.next_if(|block| block.0 <= output_at_s) {
                Some((at_s, _, frames)) => Some(Callback::Input { at_s, frames }),
                None => outputs.next().map(|(at_s, due_s, frames)| Callback::Output {
                    at_s,
                    due_s,
                    frames,
                }),
            }
        })
    }

    /// When each callback comes, when it was due, and its size.
    fn blocks(
        self,
        [least, most]: [usize; 2],
        seed: u64,
        time_of: impl Fn(f64) -> f64,
    ) -> impl Iterator<Item = (f64, f64, usize)> {
        let (mut random, mut total, mut at_s) = (fastrand::Rng::with_seed(seed), 0.0, 0.0);
        std::iter::repeat_with(move || {
            let frames = random.usize(least..=most);
            total += frames as f64;
            at_s = f64::max(at_s, time_of(total) + self.jitter_s * random.f64());
            (at_s, time_of(total), frames)
        })
    }
}
