//! Real-time adaptive noise reduction, on one family of filters: LMS, weight-sharing LMS (WSLMS)
//! and partial weight sharing (PWS).
//!
//! Equation numbers throughout are those of Ibutu, Moore, Cheong Took and Mandic, "Weight sharing
//! for single-channel LMS". Channels can learn together as a [`Network`], and [`theory`] predicts
//! how any of these filters will behave.
//!
//! ```
//! use sordino_dsp::{Config, Engine, Settings};
//!
//! let mut settings = Settings::default();
//! let mut engine = Engine::new(Config::new(48_000.0, 2), &settings)?;
//!
//! // On the audio thread:
//! let (mut left, mut right) = ([0.0; 64], [0.0; 64]);
//! settings.noise.reduction_db = 12.0;
//! engine.set(&settings);
//! engine.process(&mut [&mut left[..], &mut right[..]], &[]);
//!
//! assert_eq!(engine.latency(), 479);
//! # Ok::<(), sordino_dsp::ConfigError>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod clock;
mod config;
mod engine;
mod filter;
mod history;
mod hum;
mod network;
mod noise;
mod ramp;
mod restraint;
mod scope;
mod settings;
pub mod theory;
mod tiles;
mod transform;

pub use config::{Config, ConfigError, MAX_CHANNELS, RATES};
pub use engine::Engine;
pub use fearless_simd::Level as SimdLevel;
pub use filter::{
    MAX_ALIGNMENT_S, MAX_DELAY as MAX_FILTER_DELAY, MAX_LENGTH as MAX_FILTER_LENGTH, Study,
};
pub use network::{Matrix, Network, NetworkError};
pub use noise::{
    FRAME_S as NOISE_FRAME_S, MAX_LENGTH as MAX_NOISE_LENGTH, band_hz as noise_band_hz,
    guide_features,
};
pub use scope::{Alignment, Scope, Telemetry, Weights, energy};
pub use settings::{
    Adaptation, Algorithm, FilterSettings, HumSettings, Link, Mains, Material, NoiseSettings,
    Output, Rule, Settings, Shape, Source, Stage,
};

/// The most frames that a stage sees at once.
const BLOCK: usize = 256;

/// Room for one channel of a block.
type Block = [f32; BLOCK];

/// Anything smaller, 240 dB under full scale, is taken for zero. Products of what is left are never
/// denormal, so no cost depends on the processor's flush-to-zero mode.
const NEGLIGIBLE: f32 = 1e-12;
