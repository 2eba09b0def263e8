//! The learned guide.

use sordino_dsp::{Config, Engine, Material, Settings};
use sordino_tests::measure::*;
use sordino_tests::run::*;
use sordino_tests::signals::*;
use sordino_tests::{RATE, between, files, samples};

fn for_voice() -> Settings {
    for_material(Material::Voice)
}

/// `eval/guide/install.py` made the file, from the opening of the demo clip.
#[test]
fn every_instruction_set_gives_what_pytorch_does() {
    let read = |name| files::read(&files::root().join(name)).remove(0);
    let (expected, input) = (read("tests/engine/guided.wav"), read("assets/noisy.wav"));
    let mut settings = for_voice();
    (settings.noise.reduction_db, settings.hum.on) = (200.0, false);
    for (name, simd) in simd_levels() {
        let mut engine = Engine::new(Config { simd, ..Config::new(RATE, 1) }, &settings).unwrap();
        let output = aligned(&mut engine, &input[..expected.len() + samples(0.1)], &[]);
        let sdr = sdr_db(&expected, &output[..expected.len()]);
        assert!(sdr > 50.0, "{name}: {sdr} dB");
    }
}

#[test]
fn it_takes_out_clatter_that_the_tracker_leaves() {
    let voice = speech(-24.0);
    let input = add(&add(&voice, &clatter(voice.len(), -30.0, 1)), &fan(voice.len(), -50.0, 2));
    let [guided, unguided] = [true, false].map(|guide| {
        let mut settings = for_voice();
        settings.noise.guide = guide;
        sdr_db(&voice, &clean(&settings, &input))
    });
    assert!(guided > unguided + 5.0, "{guided} against {unguided} dB");
}

#[test]
fn high_voices_shouts_whispers_and_laughter_survive() {
    let voice = speech(-24.0);
    let smear = resampled(&hiss(voice.len(), 0.0, 1), RATE / 80.0);
    let whisper = through(&shaped(&voice, |n| smear[n / 80]), &[1.0, -0.9]);
    let pulses = |n: usize| (n as f32 * 16.0 / RATE).sin().powi(4);
    for (name, sound) in [
        ("high", resampled(&voice, RATE / 1.5)),
        ("shout", voice.iter().map(|x| (20.0 * x).tanh()).collect()),
        ("whisper", whisper),
        ("laughter", shaped(&resampled(&voice, RATE / 1.25), pulses)),
    ] {
        let sound = at_level(&sound, -24.0);
        for settings in [for_voice(), Settings::default()] {
            let output = clean(&settings, &add(&sound, &fan(sound.len(), -48.0, 2)));
            assert!(gain_db(&sound, &output) > -1.0, "{name}: {} dB", gain_db(&sound, &output));
        }
    }
}

#[test]
fn a_voice_keeps_its_top_octave() {
    // The demo's voice ends at 11 kHz. Half as fast again, it reaches 16.
    let voice = at_level(&resampled(&speech(0.0), RATE / 1.5), -24.0);
    let output = clean(&for_voice(), &add(&voice, &fan(voice.len(), -48.0, 1)));
    let treble = |x: &[f32]| through(x, &[1.0, -6.0, 15.0, -20.0, 15.0, -6.0, 1.0]);
    let gain = gain_db(&treble(&voice), &treble(&output));
    assert!(gain.abs() < 1.5, "{gain} dB");
}

#[test]
fn the_verdict_follows_the_material_and_holds_through_a_pause() {
    let mut engine = engine(1, &Settings::default());
    let mut verdict_after = |sound: &[f32]| {
        play(&mut engine, &add(sound, &fan(sound.len(), -45.0, 1)), &[]);
        engine.telemetry().voice
    };
    assert!(verdict_after(&speech(-24.0)) > 0.9);
    assert!(verdict_after(&vec![0.0; samples(5.0)]) > 0.9);
    assert!(verdict_after(between(&chords(-24.0), 0.0, 2.0)) < 0.1);
    assert!(verdict_after(&vec![0.0; samples(5.0)]) < 0.1);
}

#[test]
fn an_hour_ends_as_well_as_it_starts() {
    const SLOW: f32 = 8_000.0;
    let voice = speech(-24.0);
    let noisy = add(&voice, &fan(voice.len(), -32.0, 1));
    let [voice, noisy] = [voice, noisy].map(|x| resampled(&x, SLOW));
    let mut engine = Engine::new(Config::new(SLOW, 1), &Settings::default()).unwrap();
    let late = engine.latency();
    let rounds = (3_600.0 * SLOW) as usize / voice.len() + 1;
    let mut round =
        || sdr_db(&voice[..voice.len() - late], &play(&mut engine, &noisy, &[])[late..]);
    let scores: Vec<f32> = (0..rounds).map(|_| round()).collect();
    assert!(scores[rounds - 1] > scores[1] - 0.3, "{} after {} dB", scores[rounds - 1], scores[1]);
}
