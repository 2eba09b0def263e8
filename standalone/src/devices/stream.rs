//! A running stream, whichever way it reaches its device. Samples are interleaved floats.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use atomic_float::AtomicF64;

/// A stream that is silent for this long is dead. A sleeping device may take two seconds to wake.
const STALL_S: f64 = 3.0;
/// The most frames that a callback is given. A device's longer ones are cut up.
pub(super) const MAX_FRAMES: usize = 4096;

#[derive(Clone, Copy)]
pub struct Format {
    pub rate: u32,
    pub channels: usize,
}

impl Format {
    pub(super) fn frames_in(self, milliseconds: u32) -> u32 {
        self.rate * milliseconds / 1000
    }
}

/// The circumstances of a callback.
#[derive(Clone, Copy)]
pub struct Cue {
    pub at: Instant,
    /// How long ago its last frame was captured, or how long until its first is heard.
    pub latency_s: f64,
    /// Whether the device has run dry or over since the last one.
    pub xrun: bool,
}

pub type OnInput = Box<dyn FnMut(&[f32], Cue) + Send>;
pub type OnOutput = Box<dyn FnMut(&mut [f32], Cue) + Send>;

pub enum Callback {
    Input(OnInput),
    Output(OnOutput),
}

/// What a stream's thread tells the rest.
pub(super) struct Health {
    opened: Instant,
    last_callback_s: AtomicF64,
    xrun: AtomicBool,
    failed: AtomicBool,
}

impl Health {
    pub fn new() -> Arc<Self> {
        let (xrun, failed) = Default::default();
        Arc::new(Self { opened: Instant::now(), last_callback_s: 0.0.into(), xrun, failed })
    }

    /// Notes a callback.
    pub fn cue(&self, latency_s: f64) -> Cue {
        let at = Instant::now();
        self.last_callback_s.store((at - self.opened).as_secs_f64(), Relaxed);
        Cue { at, latency_s, xrun: self.xrun.swap(false, Relaxed) }
    }

    pub fn note_xrun(&self) {
        self.xrun.store(true, Relaxed);
    }

    pub fn note_failure(&self) {
        self.failed.store(true, Relaxed);
    }
}

/// It stops when it is dropped.
pub struct Stream {
    pub(super) _running: Box<dyn Send>,
    pub(super) health: Arc<Health>,
}

impl Stream {
    pub fn has_failed(&self) -> bool {
        self.health.failed.load(Relaxed)
    }

    /// Whether it has neither failed nor stalled.
    pub fn is_alive(&self) -> bool {
        let Health { opened, last_callback_s, .. } = &*self.health;
        !self.has_failed()
            && opened.elapsed().as_secs_f64() - last_callback_s.load(Relaxed) < STALL_S
    }
}
