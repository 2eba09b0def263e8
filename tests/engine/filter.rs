//! The Filter stage.

use sordino_dsp::{Algorithm, Rule};
use sordino_plugin::presets::Preset;
use sordino_tests::measure::*;
use sordino_tests::run::*;
use sordino_tests::signals::*;
use sordino_tests::{between, samples};

const RULES: [Rule; 2] = [Rule::Normalised, Rule::Fixed];

/// A path that `algorithm` can represent at its default L and K.
fn path_for(algorithm: Algorithm) -> Vec<f32> {
    let mut path = vec![if algorithm == Algorithm::Lms { 0.0 } else { 0.01 }; samples(0.04)];
    if algorithm != Algorithm::Wslms {
        path[..samples(0.01)].copy_from_slice(&room(samples(0.01), 1));
    }
    path
}

#[test]
fn every_algorithm_converges_under_every_rule_at_any_level() {
    for (algorithm, rule) in ALGORITHMS.into_iter().flat_map(|a| RULES.map(|r| (a, r))) {
        for dbfs in [-60.0, -15.0] {
            let reference = hiss(samples(4.0), dbfs, 2);
            let echo = through(&reference, &path_for(algorithm));
            let mut engine = engine(1, &filter_only(algorithm, rule));
            let left = play(&mut engine, &echo, &reference);
            let gain = gain_db(between(&echo, 3.5, 4.0), between(&left, 3.5, 4.0));
            assert!(gain < -30.0, "{algorithm:?} {rule:?} at {dbfs} dBFS: {gain} dB");
            assert_eq!(engine.telemetry().filter_restarts, 0);
        }
    }
}

#[test]
fn the_default_steps_are_stable_on_speech_tones_and_rumble() {
    let length = speech(0.0).len();
    let references = [speech(-20.0), note(length, 50.0, 1, -10.0), fan(length, -15.0, 3)];
    for (algorithm, rule) in ALGORITHMS.into_iter().flat_map(|a| RULES.map(|r| (a, r))) {
        for (index, reference) in references.iter().enumerate() {
            let echo = at_level(&through(reference, &path_for(algorithm)), -25.0);
            let mut engine = engine(1, &filter_only(algorithm, rule));
            let gain = gain_db(&echo, &play(&mut engine, &echo, reference));
            assert!(gain < -10.0, "{algorithm:?} {rule:?} on {index}: {gain} dB");
            assert_eq!(engine.telemetry().filter_restarts, 0);
        }
    }
}

#[test]
fn a_diverging_filter_never_reaches_the_speaker_and_then_recovers() {
    let reference = hiss(samples(3.0), -15.0, 1);
    for algorithm in ALGORITHMS {
        let echo = at_level(&through(&reference, &path_for(algorithm)), -20.0);
        let mut settings = filter_only(algorithm, Rule::Fixed);
        settings.filter.adaptation.step = Some(100.0);
        settings.filter.adaptation.shared_step = Some(100.0);
        let mut engine = engine(1, &settings);
        let output = play(&mut engine, &echo, &reference);
        assert!(peak(&output) <= 1.0, "{algorithm:?}");
        assert!(gain_db(&echo, &output) < 0.0, "{algorithm:?}");
        assert!(engine.telemetry().filter_restarts > 0);
    }
}

#[test]
fn a_reference_that_starts_after_the_voice_causes_no_burst() {
    let voice = speech(-24.0);
    let late = |n| if n < samples(3.0) { 1e-3 } else { 1.0 };
    let reference = shaped(&hiss(voice.len(), -26.0, 1), late);
    let input = add(&voice, &through(&reference, &room(300, 2)));
    let output =
        play(&mut engine(1, &filter_only(Algorithm::Lms, Rule::Normalised)), &input, &reference);
    assert!(gain_db(between(&input, 3.0, 3.3), between(&output, 3.0, 3.3)) < 3.0);
}

#[test]
fn an_absent_or_silent_reference_leaves_the_input_exactly() {
    let voice = speech(-24.0);
    for algorithm in ALGORITHMS {
        let settings = filter_only(algorithm, Rule::Normalised);
        for reference in [vec![], vec![0.0; 100], vec![0.0; voice.len()]] {
            assert!(play(&mut engine(1, &settings), &voice, &reference) == voice);
        }
    }
}

#[test]
fn an_unrelated_reference_does_not_thin_the_voice() {
    let voice = speech(-24.0);
    let mut engine = engine(1, &filter_only(Algorithm::Lms, Rule::Normalised));
    let gain = gain_db(&voice, &play(&mut engine, &voice, &hiss(voice.len(), -30.0, 1)));
    // The weights' hovering adds half the step, which is 0.13 dB.
    assert!((-0.1..0.2).contains(&gain), "{gain} dB");
}

#[test]
fn clipped_samples_teach_it_nothing() {
    let overdriven = |n| if (samples(3.0)..samples(3.5)).contains(&n) { 8.0 } else { 1.0 };
    let reference = shaped(&hiss(samples(4.0), -20.0, 1), overdriven);
    let echo = through(&reference, &room(300, 2));
    let clipped: Vec<f32> = echo.iter().map(|x| x.clamp(-1.0, 1.0)).collect();
    assert!(sdr_db(&echo, &clipped) < 25.0);

    let output =
        play(&mut engine(1, &filter_only(Algorithm::Lms, Rule::Normalised)), &clipped, &reference);
    assert!(gain_db(between(&clipped, 3.55, 3.65), between(&output, 3.55, 3.65)) < -40.0);
}

#[test]
fn each_channel_hears_its_own_reference_and_a_mono_one_feeds_both() {
    let references = [hiss(samples(3.0), -20.0, 1), hiss(samples(3.0), -20.0, 2)];
    for count in [1, 2] {
        let [mut left, mut right] =
            [0, 1].map(|q| through(&references[q % count], &room(99, q as u64)));
        let mut engine = engine(2, &filter_only(Algorithm::Lms, Rule::Normalised));
        engine
            .process(&mut [&mut left, &mut right], &[&references[0][..], &references[1]][..count]);
        assert!(
            level_db(between(&left, 2.5, 3.0)).max(level_db(between(&right, 2.5, 3.0))) < -55.0
        );
    }
}

#[test]
fn pressing_play_keeps_what_was_learned() {
    let reference = hiss(samples(3.0), -20.0, 1);
    let echo = through(&reference, &room(300, 2));
    let mut engine = engine(1, &filter_only(Algorithm::Lms, Rule::Normalised));
    play(&mut engine, &echo, &reference);
    engine.reset();
    assert!(gain_db(&echo[..1_000], &play(&mut engine, &echo[..1_000], &reference)) < -35.0);
}

#[test]
fn the_line_enhancer_lifts_a_tone_out_of_hiss() {
    let tone = note(samples(3.0), 440.0, 3, -24.0);
    let input = add(&tone, &hiss(tone.len(), -24.0, 1));
    let output = clean(&Preset::find("line-enhancer").unwrap().settings(), &input);
    assert!(sdr_db(between(&tone, 2.0, 3.0), between(&output, 2.0, 3.0)) > 12.0);
}
