//! The computer's audio devices, as people know them.
//!
//! cpal reaches them, except where a PulseAudio or PipeWire server runs. That is spoken to directly,
//! since only it can name its devices, hold a stream to one, and make a virtual microphone.

mod inventory;
mod native;
#[cfg(target_os = "linux")]
mod pulse;
mod stream;

use std::time::Duration;

use anyhow::{Context, Result};

pub use self::inventory::{Device, Inventory, Kind, Role};
pub use self::stream::{Callback, Cue, Format, Stream};

/// The rate of the virtual microphone that Sordino creates, in Hz. It is what calls run at.
pub const VIRTUAL_RATE: u32 = 48_000;

/// One way of reaching devices.
trait Backend: Send {
    fn survey(&mut self) -> Result<Inventory>;

    fn format(&self, device: &Device) -> Result<Format>;

    fn open(&self, device: &Device, buffer_ms: u32, callback: Callback) -> Result<Stream>;

    /// Makes the virtual microphone exist or not, where that is up to us.
    fn offer_microphone(&mut self, _wanted: bool) -> Result<()> {
        Ok(())
    }

    /// Waits for up to `timeout`, and returns whether a survey would now find something new.
    fn wait(&mut self, timeout: Duration) -> bool {
        std::thread::sleep(timeout);
        false
    }
}

/// The sound server while one answers, and otherwise the platform's own devices.
#[derive(Default)]
pub struct System {
    server: Option<Box<dyn Backend>>,
    native: native::Native,
}

impl System {
    /// What is plugged in now. It also finds a server that has come back.
    pub fn survey(&mut self) -> Inventory {
        #[cfg(target_os = "linux")]
        if self.server.is_none() {
            self.server = pulse::Server::connect().ok().map(|server| Box::new(server) as _);
        }
        self.backend_mut().survey().unwrap_or_else(|_| {
            self.server = None;
            Inventory::default()
        })
    }

    /// A first survey, once any virtual microphone that a crash left behind is gone. That one may
    /// be the system's default input.
    pub fn survey_afresh(&mut self) -> Inventory {
        self.survey();
        // If this fails, so does creating one, which explains itself.
        let _ = self.offer_microphone(false);
        self.survey()
    }

    /// What a stream on this device will carry.
    pub fn format(&self, device: &Device) -> Result<Format> {
        self.backend().format(device).with_context(|| device.failure())
    }

    /// Starts a stream on this device and no other, with callbacks of about `buffer_ms`.
    pub fn open(&self, device: &Device, buffer_ms: u32, callback: Callback) -> Result<Stream> {
        self.backend().open(device, buffer_ms, callback).with_context(|| device.failure())
    }

    /// Creates or removes the virtual microphone, and removes one that a crash left behind.
    pub fn offer_microphone(&mut self, wanted: bool) -> Result<()> {
        self.backend_mut().offer_microphone(wanted)
    }

    /// Waits for up to `timeout`, and returns whether the server announced a change.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        self.backend_mut().wait(timeout)
    }

    fn backend(&self) -> &dyn Backend {
        self.server.as_deref().unwrap_or(&self.native)
    }

    fn backend_mut(&mut self) -> &mut dyn Backend {
        self.server.as_deref_mut().unwrap_or(&mut self.native)
    }
}

/// What to say when no output is named and nothing can carry the sound to other apps.
pub const NO_VIRTUAL_MICROPHONE: &str = if cfg!(windows) {
    "there is no virtual cable to carry the sound to other apps. \
     Install VB-Cable (vb-audio.com/Cable), or choose an output"
} else if cfg!(target_os = "macos") {
    "there is no virtual cable to carry the sound to other apps. \
     Install BlackHole (existential.audio/blackhole), or choose an output"
} else {
    "no sound server answers, so there is no virtual microphone. \
     Start PulseAudio or PipeWire (with pipewire-pulse), or choose an output"
};
