//! The way in for the guide's trainer.

use fearless_simd::{Level, dispatch};

use super::NoiseStage;
use super::guide::hints;
use crate::settings::{Material, NoiseSettings, Settings};

/// Calls `take` with what the guide would be shown of each frame of a 48 kHz mono `signal`: five
/// features and then the hints, each for 192 bands.
pub fn guide_features(signal: &[f32], mut take: impl FnMut(&[f32])) {
    let settings = NoiseSettings { material: Material::Voice, ..Settings::default().noise };
    let mut stage = NoiseStage::new(Level::new(), 48_000.0, 1, &settings);
    for hop in signal.chunks_exact(stage.hop) {
        stage.inputs[0].push(hop);
        let (frame, gain) = dispatch!(stage.simd, _ => {
            let power = stage.analyse();
            stage.learn(&power);
            (stage.features(&power), stage.gain.next(&power, &stage.tracker.noise(), 1.0))
        });
        take(frame.as_flattened());
        take(&hints(&gain));
    }
}
