//! What the user wants connected.

use std::fmt;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::Frame;
use crate::devices::{Device, Inventory, NO_VIRTUAL_MICROPHONE, Role, System, VIRTUAL_RATE};

/// What calls use themselves, and what a desktop keeps up with at ordinary priority.
pub const DEFAULT_BUFFER_MS: u32 = 10;
/// From the least that any driver gives to the most that a conversation bears.
pub const BUFFERS_MS: RangeInclusive<i64> = 1..=100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub input: Input,
    pub channel: Channel,
    pub reference: Option<Device>,
    /// With none, the sound goes to the virtual microphone and never to speakers.
    pub output: Option<Device>,
    /// The length of callback to ask devices for.
    pub buffer_ms: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Unchosen,
    Device(Device),
    /// A WAV file, over and over.
    File(PathBuf),
}

/// Which of an input's channels are cleaned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Channel {
    /// The mean of the first two, so a microphone on either is heard.
    Mono,
    /// The first two, side by side.
    Stereo,
    /// This one, counted from 1.
    Only(NonZeroUsize),
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            input: Input::Unchosen,
            channel: Channel::Mono,
            reference: None,
            output: None,
            buffer_ms: DEFAULT_BUFFER_MS,
        }
    }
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
            Self::Unchosen | Self::File(_) => None,
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unchosen => "None".fmt(f),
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

    pub(super) fn check(self, available: usize) -> Result<()> {
        if let Self::Only(number) = self {
            ensure!(
                number.get() <= available,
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
            Self::Only(number) => [sample(number.get() - 1); 2],
        }
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Only(number) => write!(f, "Channel {number}"),
            _ => write!(f, "{self:?}"),
        }
    }
}

impl FromStr for Channel {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (&*text.to_lowercase(), text.parse()) {
            ("mono", _) => Ok(Self::Mono),
            ("stereo", _) => Ok(Self::Stereo),
            (_, Ok(number)) => Ok(Self::Only(number)),
            _ => Err("write mono, stereo, or a channel's number from 1"),
        }
    }
}
