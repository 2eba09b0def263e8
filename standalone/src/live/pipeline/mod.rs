//! All that happens in the output's callback. Nothing here allocates, locks or waits.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ringbuf::HeapProd;
use ringbuf::traits::Producer;

use super::bridge::Outlet;
use super::cushion::Cushion;
use super::gauges::Gauges;
use super::processor::Processor;
use super::{BLOCK, Frame};

/// A filter can only cancel what it has already heard, and drivers differ by a few milliseconds.
/// So with a reference, the input is held back by this much.
const REFERENCE_LEAD_S: f64 = 0.005;
/// Trouble that comes this soon after other trouble is the same dropout.
const DROPOUT_S: f64 = 0.5;

pub struct Pipeline {
    input: Outlet,
    reference: Option<Outlet>,
    processor: Processor,
    recording: Option<HeapProd<Frame>>,
    gauges: Arc<Gauges>,
    cushion: Cushion,
    /// Since the last dropout.
    unbroken_s: f64,
    rate: f64,
    channels: usize,
    signal: [[f32; BLOCK]; 2],
    sidechain: [[f32; BLOCK]; 2],
}

/// What a pipeline is made of.
pub struct Parts {
    pub input: Outlet,
    pub reference: Option<Outlet>,
    pub processor: Processor,
    pub recording: Option<HeapProd<Frame>>,
    pub gauges: Arc<Gauges>,
    pub rate: u32,
    pub channels: usize,
}

impl Pipeline {
    pub fn new(parts: Parts) -> Self {
        let Parts { input, reference, processor, recording, gauges, rate, channels } = parts;
        Self {
            input,
            reference,
            processor,
            recording,
            gauges,
            cushion: Cushion::covering(0.0),
            unbroken_s: DROPOUT_S,
            rate: rate.into(),
            channels,
            signal: [[0.0; BLOCK]; 2],
            sidechain: [[0.0; BLOCK]; 2],
        }
    }

    /// Hands the `frames` of a callback that began at `now_s` to `emit`, in order.
    pub fn render(&mut self, now_s: f64, frames: usize, mut emit: impl FnMut(Frame)) {
        self.keep_time(now_s, frames as f64 / self.rate);
        for start in (0..frames).step_by(BLOCK) {
            let count = BLOCK.min(frames - start);
            self.clean(count);

            let [left, right] = [0, self.channels - 1].map(|q| &self.signal[q][..count]);
            let cleaned = left.iter().zip(right).map(|(&left, &right)| [left, right]);
            cleaned.clone().for_each(&mut emit);
            if let Some(recording) = &mut self.recording
                && recording.push_iter(cleaned) < count
            {
                self.gauges.xrun.store(true, Relaxed);
            }
        }
    }

    /// Gives both bridges the same delay, so that they stay aligned when the cushion changes.
    fn keep_time(&mut self, now_s: f64, block_s: f64) {
        let outlets = [&self.input].into_iter().chain(&self.reference);
        let wait_s = outlets.map(|outlet| outlet.clock().wait_s()).fold(0.0, f64::max);
        if !self.input.clock().is_locked() {
            self.cushion = Cushion::covering(wait_s);
        }
        let delay_s = self.cushion.seconds();
        let lead_s = if self.reference.is_some() { REFERENCE_LEAD_S } else { 0.0 };

        let input = self.input.prepare(now_s, block_s, delay_s + lead_s);
        let reference = self.reference.as_mut().and_then(|r| r.prepare(now_s, block_s, delay_s));
        let xrun = self.gauges.xrun.swap(false, Relaxed);
        if let Some(input) = input {
            let late_s =
                [input].into_iter().chain(reference).filter_map(|s| s.late_s).reduce(f64::min);
            let widened = late_s.is_some_and(|late_s| self.cushion.widen(late_s));
            self.cushion.pass(block_s, wait_s);
            // A reference may pause: on Windows, what an output plays stops when nothing does.
            self.count_dropout(block_s, xrun || widened || input.slipped || input.starved);
        }

        let filters_s = self.input.filter_delay_s() + self.processor.latency() as f64 / self.rate;
        self.gauges.own_delay.report(delay_s + lead_s + block_s + filters_s);
    }

    fn count_dropout(&mut self, block_s: f64, broken: bool) {
        if broken && self.unbroken_s >= DROPOUT_S {
            self.gauges.dropouts.fetch_add(1, Relaxed);
        }
        self.unbroken_s = if broken { 0.0 } else { self.unbroken_s + block_s };
    }

    fn clean(&mut self, frames: usize) {
        self.input.read(&mut self.signal, frames);
        if let Some(reference) = &mut self.reference {
            reference.read(&mut self.sidechain, frames);
        }
        // The engine would take the silence before the first sound for a quiet room.
        if self.input.clock().is_locked() {
            let mut signal = self.signal.each_mut().map(|channel| &mut channel[..frames]);
            let signal = &mut signal[..self.channels];
            let sidechain = self.sidechain.each_ref().map(|channel| &channel[..frames]);
            let references = self.reference.as_ref().map_or(0, Outlet::channels);

            self.gauges.peaks[0].fetch_max(peak(signal), Relaxed);
            self.processor.process(signal, &sidechain[..references]);
            self.gauges.peaks[1].fetch_max(peak(signal), Relaxed);
        }
    }
}

fn peak(channels: &[&mut [f32]]) -> f32 {
    channels.iter().flat_map(|channel| channel.iter()).fold(0.0, |peak, x| x.abs().max(peak))
}

#[cfg(test)]
mod tests;
