//! What the audio threads report, without waiting for anyone to read it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use atomic_float::{AtomicF32, AtomicF64};

use crate::devices::Cue;

/// They last for a whole session, through every change of device.
#[derive(Default)]
pub struct Gauges {
    pub dropouts: AtomicU32,
    /// Raised by a stream that ran dry or over, and counted by the pipeline.
    pub xrun: AtomicBool,
    /// How long sound takes through the input's driver, Sordino, and the output's driver.
    pub input_delay: Delay,
    pub own_delay: Delay,
    pub output_delay: Delay,
    /// Before and after the engine, since they were last taken.
    pub peaks: [AtomicF32; 2],
}

impl Gauges {
    /// Takes in what a device says of itself.
    pub fn note(&self, delay: &Delay, cue: Cue) {
        delay.report(cue.latency_s);
        self.xrun.fetch_or(cue.xrun, Relaxed);
    }
    pub fn delay_s(&self) -> f64 {
        [&self.input_delay, &self.own_delay, &self.output_delay]
            .iter()
            .map(|d| d.0.load(Relaxed))
            .sum()
    }
}

/// A delay that one thread reports on each callback, smoothed so that it can be read.
#[derive(Default)]
pub struct Delay(AtomicF64);

impl Delay {
    /// Settles in about a second of ordinary callbacks.
    const SMOOTHING: f64 = 0.03;

    pub fn clear(&self) {
        self.0.store(0.0, Relaxed);
    }

    pub fn report(&self, seconds: f64) {
        let last = self.0.load(Relaxed);
        self.0.store(last + Self::SMOOTHING * (seconds - last), Relaxed);
    }
}
