//! What is fixed for an engine's lifetime.

use std::fmt;
use std::ops::RangeInclusive;

use crate::SimdLevel;

/// The most channels that an engine takes.
pub const MAX_CHANNELS: usize = 32;

/// The sample rates that an engine takes, in Hz.
pub const RATES: RangeInclusive<f32> = 8_000.0..=384_000.0;

/// The stream that an [`Engine`](crate::Engine) is built for.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// In Hz, within [`RATES`].
    pub rate: f32,
    /// From 1 to [`MAX_CHANNELS`].
    pub channels: usize,
    /// The instruction set that the kernels run on.
    pub simd: SimdLevel,
}

impl Config {
    /// A stream, on the best instruction set that this processor has.
    pub fn new(rate: f32, channels: usize) -> Self {
        Self { rate, channels, simd: SimdLevel::new() }
    }

    pub(crate) fn check(&self) -> Result<(), ConfigError> {
        if !RATES.contains(&self.rate) {
            return Err(ConfigError::Rate(self.rate));
        }
        if !(1..=MAX_CHANNELS).contains(&self.channels) {
            return Err(ConfigError::Channels(self.channels));
        }
        Ok(())
    }
}

/// A stream that no engine can be built for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConfigError {
    /// This sample rate is outside [`RATES`].
    Rate(f32),
    /// This many channels is none, or more than [`MAX_CHANNELS`].
    Channels(usize),
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rate(rate) => {
                let (low, high) = RATES.into_inner();
                write!(
                    f,
                    "the sample rate is {rate} Hz; resample it to between {low} and {high} Hz"
                )
            }
            Self::Channels(count) => {
                write!(f, "there are {count} channels; process 1 to {MAX_CHANNELS} at a time")
            }
        }
    }
}

impl std::error::Error for ConfigError {}
