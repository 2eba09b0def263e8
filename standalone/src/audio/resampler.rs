//! A file at another sample rate, in time with itself.

use anyhow::Result;
use rubato::audioadapter_buffers::direct::SequentialSliceOfVecs;
use rubato::{
    Async, FixedAsync, Resampler as _, SincInterpolationParameters, SincInterpolationType,
    WindowFunction,
};

use super::queue::Queue;

const BLOCK: usize = 1024;
const TAPS: usize = 128;

pub struct Resampler {
    sinc: Async<f32>,
    input: Vec<Vec<f32>>,
    /// What is still to be left out, of the filter's delay.
    delay: usize,
    sounding: bool,
    queue: Queue,
}

impl Resampler {
    pub fn new(from: u32, to: u32, channels: usize) -> Result<Self> {
        let shape = SincInterpolationParameters::new(TAPS, WindowFunction::BlackmanHarris)
            .oversampling_factor(256)
            .interpolation(SincInterpolationType::Linear);
        let ratio = f64::from(to) / f64::from(from);
        let sinc = Async::new_sinc(ratio, 1.0, &shape, BLOCK, channels, FixedAsync::Input)?;
        let (delay, input) = (sinc.output_delay(), vec![vec![0.0; BLOCK]; channels]);
        Ok(Self { sinc, input, delay, sounding: true, queue: Queue::default() })
    }

    /// Fills `channels` from `source`, which returns how many frames it gave.
    pub fn read(
        &mut self,
        channels: &mut [Vec<f32>],
        mut source: impl FnMut(&mut [Vec<f32>]) -> Result<usize>,
    ) -> Result<usize> {
        self.queue.read(channels, |block| {
            // One block of silence brings out what the filter still holds.
            let frames = source(&mut self.input)?;
            if !std::mem::replace(&mut self.sounding, frames > 0) {
                return Ok(None);
            }
            self.input.iter_mut().for_each(|channel| channel[frames..].fill(0.0));
            let (width, length) = (self.input.len(), self.sinc.output_frames_next());
            *block = vec![vec![0.0; length]; width];
            let input = SequentialSliceOfVecs::new(&self.input, width, BLOCK)?;
            let mut output = SequentialSliceOfVecs::new_mut(block, width, length)?;
            self.sinc.process_into_buffer(&input, &mut output, None)?;
            let skipped = self.delay.min(length);
            self.delay -= skipped;
            Ok(Some(skipped))
        })
    }
}
