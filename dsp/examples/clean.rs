//! Cleans a tone in hiss, a block at a time, as an audio callback would.

use std::f32::consts::TAU;

use sordino_dsp::{Config, ConfigError, Engine, Material, Settings};

const RATE: f32 = 48_000.0;

fn main() -> Result<(), ConfigError> {
    let mut settings = Settings::default();
    settings.noise.material = Material::Music;
    let mut engine = Engine::new(Config::new(RATE, 1), &settings)?;

    let mut random = fastrand::Rng::with_seed(1);
    let tone: Vec<f32> =
        (0..240_000).map(|n| 0.1 * (TAU * 440.0 * n as f32 / RATE).sin()).collect();
    let mut audio: Vec<f32> = tone.iter().map(|x| x + 0.02 * (random.f32() - 0.5)).collect();
    let before = error_db(&tone, &audio);

    for block in audio.chunks_mut(128) {
        engine.process(&mut [block], &[]);
    }
    let after = error_db(&tone, &audio[engine.latency()..]);
    println!("The hiss went from {before:.1} to {after:.1} dBFS.");
    Ok(())
}

fn error_db(wanted: &[f32], heard: &[f32]) -> f32 {
    let energy: f32 = wanted.iter().zip(heard).map(|(a, b)| (a - b).powi(2)).sum();
    10.0 * (energy / heard.len() as f32).log10()
}
