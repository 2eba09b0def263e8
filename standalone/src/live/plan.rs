//! What the user wants connected.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};

use super::Frame;
use crate::devices::{Device, Inventory, NO_VIRTUAL_MICROPHONE, Role, System, VIRTUAL_RATE};

/// What calls use themselves, and what a desktop keeps up with at ordinary priority.
pub const DEFAULT_BUFFER_MS: u32 = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub input: Input,
    pub channel: Channel,
    pub reference: Option<Device>,
    /// With none, the sound goes to the virtual microphone and never to speakers.
    pub output: Option<Device>,
    /// The length of callback to ask devices for.
    pub buffer_ms: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Device(Device),
    /// A WAV file, over and over.
    File(PathBuf),
}

/// Which of an input's channels are cleaned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// The mean of the first two, so a microphone on either is heard.
    Mono,
    /// The first two, side by side.
    Stereo,
    /// This one, counted from 1.
    Only(usize),
}

impl Plan {
    /// The rate that the engine will run at, which is the output's.
    pub fn rate(&self, system: &mut System) -> Result<u32> {
        let cable = system.survey().virtual_microphone.map(|(device, _)| device);
        let Some(output) = self.output.clone().or(cable) else { return Ok(VIRTUAL_RATE) };
        Ok(system.format(&output)?.rate)
    }

    /// Where the sound goes, and what to call that.
    pub fn outlet(&self, inventory: &Inventory) -> Result<(Device, String)> {
        let (output, name) = match &self.output {
            Some(output) => (output.clone(), output.name.clone()),
            None => inventory.virtual_microphone.clone().context(NO_VIRTUAL_MICROPHONE)?,
        };
        for input in self.input.device().into_iter().chain(&self.reference) {
            let listed = inventory.get(Role::Input, &input.id);
            ensure!(
                listed.is_none_or(|listed| listed.hears.as_ref() != Some(&output.id)),
                "{} carries Sordino's own output, which would howl. Choose another input or output",
                input.name
            );
        }
        Ok((output, name))
    }
}

impl Input {
    pub fn device(&self) -> Option<&Device> {
        match self {
            Self::Device(device) => Some(device),
            Self::File(_) => None,
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Device(device) => device.name.fmt(f),
            Self::File(path) => path.file_name().unwrap_or_default().display().fmt(f),
        }
    }
}

impl Channel {
    /// How many channels the engine has.
    pub fn width(self) -> usize {
        if self == Self::Stereo { 2 } else { 1 }
    }

    /// The choice that gives a reference as many.
    pub(super) fn for_reference(self) -> Self {
        if self == Self::Stereo { Self::Stereo } else { Self::Mono }
    }

    pub(super) fn check(self, available: usize) -> Result<()> {
        if let Self::Only(number) = self {
            ensure!(
                number <= available,
                "it has no channel {number}. Choose mono, stereo or a channel up to {available}"
            );
        }
        Ok(())
    }

    /// Takes one frame from an input whose `available` channels have passed [`Channel::check`].
    pub(super) fn pick(self, available: usize, sample: impl Fn(usize) -> f32) -> Frame {
        let second = 1.min(available - 1);
        match self {
            Self::Mono => [0.5 * (sample(0) + sample(second)); 2],
            Self::Stereo => [sample(0), sample(second)],
            Self::Only(number) => [sample(number - 1); 2],
        }
    }
}

impl FromStr for Channel {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (&*text.to_lowercase(), text.parse()) {
            ("mono", _) => Ok(Self::Mono),
            ("stereo", _) => Ok(Self::Stereo),
            (_, Ok(number @ 1..)) => Ok(Self::Only(number)),
            _ => Err("write mono, stereo, or a channel's number from 1"),
        }
    }
}
