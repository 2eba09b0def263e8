//! Rates, block sizes, latency, and input that is not audio.

use sordino_dsp::{Config, ConfigError, Engine, Settings};
use sordino_plugin::presets::PRESETS;
use sordino_tests::measure::*;
use sordino_tests::run::*;
use sordino_tests::signals::*;
use sordino_tests::{RATE, between, samples};

const RATES: [f32; 9] = [8e3, 11_025.0, 16e3, 32e3, 44.1e3, 48e3, 88.2e3, 192e3, 384e3];

#[test]
fn the_measured_latency_is_the_reported_one_and_under_10_ms() {
    for rate in RATES {
        let mut click = vec![0.0; (rate / 10.0) as usize];
        click[100] = 0.5;
        for preset in PRESETS.iter().filter(|preset| preset.name != "line-enhancer") {
            let mut engine = Engine::new(Config::new(rate, 1), &preset.settings()).unwrap();
            let output = play(&mut engine, &click, &[]);
            let arrival = output.iter().position(|x| x.abs() == peak(&output));
            assert_eq!(arrival, Some(100 + engine.latency()), "{} at {rate}", preset.name);
            assert!(engine.latency() as f32 / rate < 0.01);
        }
    }
}

#[test]
fn blocks_of_any_size_give_the_same_output_at_any_rate() {
    let voice = &speech(-24.0)[..samples(1.5)];
    for (seed, rate) in (0..).zip(RATES) {
        let reference = resampled(&hiss(voice.len(), -35.0, 1), rate);
        let input = add(&resampled(voice, rate), &through(&reference, &room(50, 2)));
        let mut settings = Settings::default();
        settings.filter.adaptation.length = Some(200);
        for (reference, least_db) in [(&reference[..], 80.0), (&[], 300.0)] {
            let new = || Engine::new(Config::new(rate, 1), &settings).unwrap();
            let (mut engine, mut output) = (new(), input.clone());
            for block in random_blocks(input.len(), 8192, seed) {
                engine.process(
                    &mut [&mut output[block.clone()]],
                    &[reference.get(block).unwrap_or_default()],
                );
            }
            let sdr = sdr_db(&play(&mut new(), &input, reference), &output);
            assert!(sdr > least_db, "{rate} Hz: {sdr} dB");
        }
    }
}

#[test]
fn nan_infinity_and_denormals_do_no_lasting_harm() {
    let reference = hiss(samples(6.0), -30.0, 1);
    let input = add(&through(&reference, &room(200, 2)), &fan(reference.len(), -45.0, 3));
    for algorithm in ALGORITHMS {
        let mut settings = Settings::default();
        settings.noise.adaptation.algorithm = algorithm;
        settings.filter.adaptation.length = Some(256);
        let healthy = play(&mut engine(1, &settings), &input, &reference);
        for fault in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, 1e-42] {
            let (mut input, mut reference) = (input.clone(), reference.clone());
            input[samples(1.0)..samples(1.1)].fill(fault);
            reference[samples(1.2)..samples(1.3)].fill(fault);
            let output = play(&mut engine(1, &settings), &input, &reference);
            assert!(peak(&output) < 1.0, "{fault}");
            assert!(
                gain_db(between(&healthy, 4.0, 6.0), between(&output, 4.0, 6.0)) < 1.0,
                "{fault}"
            );
        }
    }
}

#[test]
fn any_settings_on_any_signal_give_finite_output() {
    let mut random = fastrand::Rng::with_seed(1);
    for seed in 0..40 {
        let mut settings = Settings::default();
        let mut engine = Engine::new(Config::new(RATES[random.usize(..6)], 1), &settings).unwrap();
        for _ in 0..12 {
            for parameter in sordino_plugin::parameters::PARAMETERS.iter() {
                let (low, high) = parameter.kind.positions().into_inner();
                let position = low + random.f32().powi(random.i32(0..9)) * (high - low);
                (parameter.set)(&mut settings, parameter.kind.value(position));
            }
            engine.set(&settings);
            let [input, reference] = [(); 2].map(|()| {
                let level = 10f32.powi(random.i32(-13..6));
                [hiss(2_000, 20.0 * level.log10(), seed), vec![level; 2_000]][random.usize(..2)]
                    .clone()
            });
            assert!(peak(&play(&mut engine, &input, &reference)).is_finite(), "{settings:?}");
        }
    }
}

#[test]
fn a_stream_past_the_limits_is_refused() {
    let new = |rate, channels| Engine::new(Config::new(rate, channels), &Settings::default()).err();
    assert_eq!(new(4_000.0, 1), Some(ConfigError::Rate(4_000.0)));
    assert_eq!(new(RATE, 0), Some(ConfigError::Channels(0)));
    assert_eq!(new(RATE, 33), Some(ConfigError::Channels(33)));
    assert!(new(f32::NAN, 1).is_some());
}
