//! The computer's audio devices, as people know them.
//!
//! Audio always flows through cpal. Where a PulseAudio or PipeWire server runs, cpal sees it as one
//! nameless device, so the server itself is asked what is behind it.

mod inventory;
mod native;
#[cfg(target_os = "linux")]
mod pulse;

use std::time::Duration;

use anyhow::Result;

pub use self::inventory::{Device, Inventory, Kind, Role};
#[cfg(target_os = "linux")]
pub use self::pulse::prepare_environment;

/// Only the sound server's client library needs it.
#[cfg(not(target_os = "linux"))]
pub fn prepare_environment() {}

/// The rate of the virtual microphone that Sordino creates, in Hz. It is what calls run at.
pub const VIRTUAL_RATE: u32 = 48_000;

/// A device that is ready for a stream to be built on it.
pub struct Port {
    pub device: cpal::Device,
    pub config: cpal::SupportedStreamConfig,
    /// How many callbacks its driver cuts a buffer into. cpal reckons with two.
    pub periods: u32,
}

/// One way of reaching devices.
trait Backend: Send {
    fn survey(&mut self) -> Result<Inventory>;

    /// Build the stream before asking for another port.
    fn port(&self, device: &Device) -> Result<Port>;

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
        self.backend().survey().unwrap_or_else(|_| {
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

    /// Build the stream before asking for another port.
    pub fn port(&mut self, device: &Device) -> Result<Port> {
        self.backend().port(device)
    }

    /// Creates or removes the virtual microphone, and removes one that a crash left behind.
    pub fn offer_microphone(&mut self, wanted: bool) -> Result<()> {
        self.backend().offer_microphone(wanted)
    }

    /// Waits for up to `timeout`, and returns whether the server announced a change.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        self.backend().wait(timeout)
    }

    fn backend(&mut self) -> &mut dyn Backend {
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
