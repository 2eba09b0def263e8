//! What the tests, the benchmarks and xtask share.

pub mod clap_host;
pub mod files;
pub mod measure;
pub mod monte_carlo;
pub mod run;
#[cfg(target_os = "linux")]
pub mod screen;
pub mod signals;
pub mod trial;

/// The sample rate of the demo audio, and of every test that is not about rates.
pub const RATE: f32 = 48_000.0;

/// How many samples `seconds` last at [`RATE`].
pub fn samples(seconds: f32) -> usize {
    (seconds * RATE).round() as usize
}

/// The part of `signal` between two times at [`RATE`].
pub fn between(signal: &[f32], from_s: f32, to_s: f32) -> &[f32] {
    &signal[samples(from_s)..samples(to_s)]
}
