//! The Noise stage.

use sordino_dsp::{Config, Engine, Material, Settings};
use sordino_tests::measure::*;
use sordino_tests::run::*;
use sordino_tests::signals::*;
use sordino_tests::{between, samples};

const FOR_SPEECH: [Material; 2] = [Material::Voice, Material::Auto];
const FOR_MUSIC: [Material; 2] = [Material::Music, Material::Auto];

/// The demo's speech from its first sound on.
fn speech_at_once(dbfs: f32) -> Vec<f32> {
    let voice = speech(dbfs);
    let threshold = 10f32.powf((dbfs - 6.0) / 20.0);
    voice[voice.iter().position(|x| x.abs() > threshold).unwrap()..].to_vec()
}

#[test]
fn every_algorithm_cleans_speech() {
    let voice = speech(-24.0);
    let input = add(&voice, &fan(voice.len(), -30.0, 1));
    let outputs = ALGORITHMS.map(|algorithm| {
        let mut settings = for_material(Material::Voice);
        settings.noise.adaptation.algorithm = algorithm;
        clean(&settings, &input)
    });
    for (output, other) in outputs.iter().zip(outputs.iter().cycle().skip(1)) {
        assert!(sdr_db(&voice, output) > 10.0, "{} dB", sdr_db(&voice, output));
        assert!(sdr_db(other, output) < 60.0, "the choice has an effect");
    }
}

#[test]
fn it_works_alike_from_minus_60_to_minus_10_dbfs() {
    let noisy = add(&speech(-24.0), &fan(speech(0.0).len(), -34.0, 1));
    let [quiet, loud] =
        [-60.0, -10.0].map(|dbfs| clean(&Settings::default(), &at_level(&noisy, dbfs)));
    assert!(sdr_db(&loud, &shaped(&quiet, |_| 10f32.powf(2.5))) > 40.0);
}

#[test]
fn it_works_alike_from_8_to_192_khz() {
    let (voice, noise) = (speech(-24.0), fan(speech(0.0).len(), -32.0, 1));
    for material in FOR_SPEECH {
        let gains =
            [48_000.0, 8_000.0, 11_025.0, 16_000.0, 22_050.0, 44_100.0, 96_000.0, 192_000.0].map(
                |rate| {
                    let (wanted, input) =
                        (resampled(&voice, rate), resampled(&add(&voice, &noise), rate));
                    let mut engine =
                        Engine::new(Config::new(rate, 1), &for_material(material)).unwrap();
                    sdr_db(&wanted, &aligned(&mut engine, &input, &[])) - sdr_db(&wanted, &input)
                },
            );
        assert!(
            gains[0] > 3.0 && gains.iter().all(|gain| (gain - gains[0]).abs() < 1.2),
            "{gains:?}"
        );
    }
}

#[test]
fn pauses_are_12_db_quieter_within_two_seconds_even_if_speech_comes_first() {
    let voice = [&speech_at_once(-24.0)[..samples(1.0)], &vec![0.0; samples(1.0)]].concat();
    let whine = add(&fan(voice.len(), -40.0, 3), &note(voice.len(), 147.0, 4, -46.0));
    for noise in [hiss(voice.len(), -40.0, 1), fan(voice.len(), -34.0, 2), whine] {
        let output = clean(&Settings::default(), &add(&voice, &noise));
        let gain = gain_db(between(&noise, 1.6, 1.98), between(&output, 1.6, 1.98));
        assert!(gain < -12.0, "{gain} dB");
    }
}

#[test]
fn the_reduction_limit_is_what_is_measured() {
    for (material, noise) in
        FOR_SPEECH.into_iter().flat_map(|m| [hiss, fan].map(|noise| (m, noise)))
    {
        let noise = noise(samples(4.0), -40.0, 1);
        for limit in [6.0, 12.0, 24.0] {
            let mut settings = for_material(material);
            settings.noise.reduction_db = limit;
            let gain =
                gain_db(between(&noise, 2.0, 3.9), between(&clean(&settings, &noise), 2.0, 3.9));
            assert!((gain + limit).abs() < 1.0, "{material:?}: {gain} dB for {limit}");
        }
    }
}

#[test]
fn no_reduction_nulls_against_the_input() {
    let input = add(&speech(-24.0), &hiss(speech(0.0).len(), -40.0, 1));
    let mut settings = Settings::default();
    settings.noise.reduction_db = 0.0;
    assert!(clean(&settings, &input) == input);
}

/// What is left of five seconds of room tone and then `sound`, 30 dB below speech.
fn after_room_tone(material: Material, sound: &[f32]) -> Vec<f32> {
    let wanted = [&vec![0.0; samples(5.0)], sound].concat();
    let tone = add(&hiss(wanted.len(), -57.0, 1), &fan(wanted.len(), -57.0, 2));
    clean(&for_material(material), &add(&wanted, &tone)).split_off(samples(5.0))
}

#[test]
fn a_words_first_30_ms_survive_a_long_pause() {
    let word = &speech_at_once(-24.0)[..samples(0.3)];
    for material in FOR_SPEECH {
        let gain =
            gain_db(&word[..samples(0.03)], &after_room_tone(material, word)[..samples(0.03)]);
        assert!(gain.abs() < 1.0, "{material:?}: {gain} dB");
    }
}

#[test]
fn fricatives_are_not_taken_for_noise() {
    // An "s" has its power around 6 kHz. An "f" is weaker, and spread thinly over everything.
    let burst = hiss(samples(0.12), 0.0, 3);
    let ring = shaped(&note(24, 6_000.0, 1, 0.0), |n| 1.0 - (n as f32 / 12.0 - 1.0).abs());
    let (s, f) = (through(&burst, &ring), through(&burst, &[1.0, 1.0, -1.0, -1.0]));
    for material in FOR_SPEECH {
        for fricative in [at_level(&s, -36.0), at_level(&f, -44.0)] {
            let gain = gain_db(&fricative, &after_room_tone(material, &fricative));
            assert!(gain.abs() < 1.0, "{material:?}: {gain} dB");
        }
    }
}

#[test]
fn a_note_that_starts_like_a_vowel_never_dips() {
    for hz in [220.0, 261.6, 329.6, 392.0] {
        let held = shaped(&note(samples(6.0), hz, 1, -24.0), |n| f32::from(n >= samples(2.0)));
        let output = clean(&for_material(Material::Auto), &add(&held, &hiss(held.len(), -45.0, 1)));
        for (held, output) in held.chunks(samples(0.5)).zip(output.chunks(samples(0.5))).skip(4) {
            assert!(sdr_db(held, output) > 22.0, "{hz} Hz: {} dB", sdr_db(held, output));
        }
    }
}

#[test]
fn held_notes_survive_from_the_first_sample_or_after_a_pause() {
    // G1, B1, B2, A4, A6 and E7.
    let notes = [(49.0, 12), (61.7, 1), (123.5, 12), (440.0, 8), (1760.0, 1), (2637.0, 1)];
    for (hz, partials) in notes {
        for (material, start_s) in FOR_MUSIC.into_iter().flat_map(|m| [(m, 0.0), (m, 2.0)]) {
            let held = shaped(&note(samples(12.0), hz, partials, -24.0), |n| {
                f32::from(n >= samples(start_s))
            });
            let output = clean(&for_material(material), &add(&held, &hiss(held.len(), -55.0, 1)));
            for (held, output) in held.chunks(samples(1.0)).zip(output.chunks(samples(1.0))).skip(2)
            {
                assert!(
                    sdr_db(held, output) > 22.0,
                    "{material:?} {hz} Hz: {} dB",
                    sdr_db(held, output)
                );
            }
        }
    }
}

#[test]
fn hiss_is_lowered_under_music_that_never_pauses() {
    let music = chords(-24.0);
    let input = add(&music, &hiss(music.len(), -44.0, 1));
    for material in FOR_MUSIC {
        let sdr = sdr_db(&music, &clean(&for_material(material), &input));
        assert!(sdr > 23.0, "{material:?}: {sdr} dB");
        assert!(sdr_db(&music, &clean(&for_material(material), &music)) > 35.0, "{material:?}");
    }
}

#[test]
fn clean_speech_passes() {
    for material in FOR_SPEECH {
        let sdr = sdr_db(&speech(-24.0), &clean(&for_material(material), &speech(-24.0)));
        assert!(sdr > 26.0, "{material:?}: {sdr} dB");
    }
}

#[test]
fn a_panned_voice_stays_put_in_unequal_noise() {
    let voice = speech(-24.0);
    let mut left = add(&voice, &fan(voice.len(), -50.0, 1));
    let mut right = add(&shaped(&voice, |_| 0.5), &hiss(voice.len(), -36.0, 2));
    let mut engine = engine(2, &for_material(Material::Voice));
    engine.process(&mut [&mut left, &mut right], &[]);
    let share = |channel: &[f32]| {
        channel[engine.latency()..].iter().zip(&voice).map(|(a, b)| a * b).sum::<f32>()
    };
    let moved_db = 20.0 * (share(&right) / share(&left) / 0.5).log10();
    assert!(moved_db.abs() < 0.5, "{moved_db} dB");
}

#[test]
fn it_catches_up_with_noise_that_jumps_by_20_db() {
    let noise = shaped(&fan(samples(8.0), -55.0, 1), |n| if n < samples(3.0) { 1.0 } else { 10.0 });
    // With no speech to go by, it could be a cymbal until it has outlasted one.
    for (material, from_s) in [(Material::Voice, 5.0), (Material::Auto, 7.0)] {
        let output = clean(&for_material(material), &noise);
        let gain =
            gain_db(between(&noise, from_s, from_s + 0.9), between(&output, from_s, from_s + 0.9));
        assert!(gain < -12.0, "{material:?}: {gain} dB");
    }
}

#[test]
fn a_long_mute_is_silent_and_ends_without_a_burst_of_noise() {
    let noise = fan(samples(3.0), -40.0, 1);
    for material in FOR_SPEECH {
        let mut engine = engine(1, &for_material(material));
        play(&mut engine, &noise, &[]);
        let muted = play(&mut engine, &vec![0.0; samples(60.0)], &[]);
        assert_eq!(peak(&muted[samples(0.1)..]), 0.0);
        let gain = gain_db(&noise[..samples(0.3)], &play(&mut engine, &noise[..samples(0.3)], &[]));
        assert!(gain < -15.0, "{material:?}: {gain} dB");
    }
}

#[test]
fn with_the_guide_off_the_rules_clean_speech_and_spare_music() {
    let mut settings = Settings::default();
    settings.noise.guide = false;
    let (voice, music) = (speech(-24.0), chords(-24.0));
    let noisy = add(&voice, &fan(voice.len(), -32.0, 1));
    assert!(sdr_db(&voice, &clean(&settings, &noisy)) > 13.0);
    assert!(sdr_db(&music, &clean(&settings, &music)) > 35.0);
}
