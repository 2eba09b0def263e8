//! The Hum stage.

use sordino_dsp::{Config, Engine, Mains, Settings};
use sordino_plugin::presets::Preset;
use sordino_tests::measure::*;
use sordino_tests::run::*;
use sordino_tests::signals::*;
use sordino_tests::{between, samples};

const SECONDS: f32 = 8.0;

fn settings() -> Settings {
    Preset::find("hum").unwrap().settings()
}

fn room_tone() -> Vec<f32> {
    hiss(samples(SECONDS), -70.0, 1)
}

fn voice() -> Vec<f32> {
    add(&looped(&speech(-24.0), samples(SECONDS)), &room_tone())
}

fn hum(hz: f32) -> Vec<f32> {
    buzz(samples(SECONDS), hz, 40, -34.0)
}

/// The second half, by when the hum has been learned.
fn settled(signal: &[f32]) -> &[f32] {
    &signal[signal.len() / 2..]
}

fn removed_db(wanted: &[f32], hum: &[f32], output: &[f32]) -> f32 {
    gain_db(settled(&difference(output, wanted)), settled(hum))
}

#[test]
fn it_finds_and_follows_either_mains_under_a_voice_at_any_rate_and_level() {
    let cases = [(50.0, 8e3, 1.0), (60.0, 44.1e3, 0.03), (49.8, 48e3, 30.0), (60.2, 192e3, 1.0)];
    for (hz, rate, gain) in cases {
        let [voice, hum] = [voice(), hum(hz)].map(|x| resampled(&shaped(&x, |_| gain), rate));
        let mut engine = Engine::new(Config::new(rate, 1), &settings()).unwrap();
        let removed = removed_db(&voice, &hum, &play(&mut engine, &add(&voice, &hum), &[]));
        assert!(removed > 22.0, "{hz} Hz at {rate}: {removed} dB");
        let found = engine.telemetry().mains_hz.unwrap();
        assert!((found - hz).abs() < 0.04, "{found} Hz for {hz}");
    }
}

#[test]
fn it_cancels_buzz_up_to_5_khz() {
    let hum = buzz(samples(SECONDS), 50.0, 100, -34.0);
    let removed = removed_db(&room_tone(), &hum, &clean(&settings(), &add(&room_tone(), &hum)));
    assert!(removed > 25.0, "{removed} dB");
}

#[test]
fn the_noise_between_the_harmonics_stays() {
    let noise = fan(samples(SECONDS), -44.0, 1);
    let output = clean(&settings(), &add(&noise, &hum(50.0)));
    let gain = gain_db(settled(&noise), settled(&output));
    assert!(gain.abs() < 0.5, "{gain} dB");
}

#[test]
fn a_held_bass_note_beside_a_harmonic_survives() {
    for (note_hz, mains_hz) in [(49.0, 50.0), (61.74, 60.0), (123.47, 60.0)] {
        for from_s in [0.0, 3.0] {
            let note = delayed(&note(samples(SECONDS), note_hz, 6, -24.0), from_s);
            let output = clean(&settings(), &add(&add(&note, &room_tone()), &hum(mains_hz)));
            let (note, output) = (settled(&note), settled(&output));
            assert!(gain_db(note, output).abs() < 1.0, "{note_hz} Hz from {from_s} s");
            assert!(sdr_db(note, output) > 20.0, "{note_hz} Hz: {} dB", sdr_db(note, output));
        }
    }
}

#[test]
fn with_no_hum_it_passes_its_input_exactly() {
    let length = samples(SECONDS);
    let notes = [49.0, 61.74, 98.0, 123.47].map(|hz| note(length, hz, 12, -20.0));
    let others = [voice(), looped(&chords(-20.0), length), fan(length, -30.0, 1)];
    for (index, sound) in notes.iter().chain(&others).enumerate() {
        let input = add(sound, &room_tone());
        assert!(clean(&settings(), &input) == input, "sound {index}");
    }
}

#[test]
fn it_looks_only_for_the_mains_that_it_is_told_of() {
    let input = add(&voice(), &hum(60.0));
    for (mains, finds) in [(Mains::Hz50, false), (Mains::Hz60, true)] {
        let mut settings = settings();
        settings.hum.mains = mains;
        assert_eq!(clean(&settings, &input) != input, finds);
    }
}

#[test]
fn each_channel_loses_its_own_hum() {
    let hums = [hum(50.0), buzz(samples(SECONDS), 50.0, 7, -40.0)];
    let [mut left, mut right] = hums.each_ref().map(|hum| add(&room_tone(), hum));
    engine(2, &settings()).process(&mut [&mut left, &mut right], &[]);
    for (hum, output) in hums.iter().zip([left, right]) {
        assert!(removed_db(&room_tone(), hum, &output) > 25.0);
    }
}

#[test]
fn it_plays_no_hum_into_a_mute_and_finds_the_phase_again_after_an_edit() {
    let whole = add(&room_tone(), &hum(50.0));
    let input = [between(&whole, 0.0, 4.0), &vec![0.0; samples(0.5)], between(&whole, 4.007, 8.0)];
    let (input, mut engine) = (input.concat(), engine(1, &settings()));
    let output = play(&mut engine, &input, &[]);
    assert!(level_db(between(&output, 4.05, 4.5)) < -90.0);
    let gain = gain_db(between(&input, 5.0, 6.0), between(&output, 5.0, 6.0));
    assert!(gain < -20.0, "{gain} dB");
}

#[test]
fn when_the_hum_stops_so_does_its_copy() {
    let hum = shaped(&hum(60.0), |n| if n < samples(4.0) { 1.0 } else { 0.0 });
    let (voice, mut engine) = (voice(), engine(1, &settings()));
    let output = play(&mut engine, &add(&voice, &hum), &[]);
    let left = level_db(between(&difference(&output, &voice), 5.0, SECONDS));
    assert!(left < -70.0, "{left} dBFS");
    play(&mut engine, &looped(&voice, samples(15.0)), &[]);
    assert_eq!(engine.telemetry().mains_hz, None);
}
