//! Ways to run signals through an engine.

use std::ops::Range;

use fearless_simd::Level;
use sordino_dsp::{Algorithm, Config, Engine, Material, Rule, Settings};

use crate::RATE;

pub const ALGORITHMS: [Algorithm; 3] = [Algorithm::Lms, Algorithm::Wslms, Algorithm::Pws];

/// The Filter stage alone.
pub fn filter_only(algorithm: Algorithm, rule: Rule) -> Settings {
    let mut settings = Settings::default();
    (settings.hum.on, settings.noise.on) = (false, false);
    settings.filter.adaptation.algorithm = algorithm;
    settings.filter.rule = rule;
    settings
}

/// The defaults, for one material.
pub fn for_material(material: Material) -> Settings {
    let mut settings = Settings::default();
    settings.noise.material = material;
    settings
}

/// A new engine at [`RATE`].
pub fn engine(channels: usize, settings: &Settings) -> Engine {
    Engine::new(Config::new(RATE, channels), settings).unwrap()
}

/// Every instruction set that this processor has, with its name. The first is plain scalar code.
pub fn simd_levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        ("SSE2", best.as_sse2().map(Level::Sse2)),
        ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("AVX2", best.as_avx2().map(Level::Avx2)),
        ("AVX-512", best.as_avx512().map(Level::Avx512)),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [("native", Some(best))];
    let present = levels.into_iter().filter_map(|(name, level)| Some((name, level?)));
    [("scalar", Level::fallback())].into_iter().chain(present).collect()
}

/// Cuts `length` frames into blocks of 0 to `longest`, short ones as likely as long ones.
pub fn random_blocks(length: usize, longest: usize, seed: u64) -> Vec<Range<usize>> {
    let (mut random, mut blocks, mut start) = (fastrand::Rng::with_seed(seed), vec![], 0);
    while start < length {
        let limit = longest >> random.u32(..longest.ilog2());
        blocks.push(start..length.min(start + random.usize(..=limit)));
        start = blocks[blocks.len() - 1].end;
    }
    blocks
}

/// One channel, as late as the engine makes it.
pub fn play(engine: &mut Engine, input: &[f32], reference: &[f32]) -> Vec<f32> {
    let mut output = input.to_vec();
    engine.process(&mut [&mut output], &[reference]);
    output
}

/// One channel, with the latency taken out.
pub fn aligned(engine: &mut Engine, input: &[f32], reference: &[f32]) -> Vec<f32> {
    let padded = [input, &vec![0.0; engine.latency()]].concat();
    play(engine, &padded, reference).split_off(engine.latency())
}

/// One channel through a new engine, with no reference and the latency taken out.
pub fn clean(settings: &Settings, input: &[f32]) -> Vec<f32> {
    aligned(&mut engine(1, settings), input, &[])
}
