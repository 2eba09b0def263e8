//! The Filter stage under `auto`, and what it leaves to the Noise stage.

use std::ops::Range;

use sordino_dsp::{Algorithm, Config, Engine, Material, Rule, Settings};
use sordino_tests::measure::*;
use sordino_tests::run::*;
use sordino_tests::signals::*;
use sordino_tests::{RATE, between, samples};

const SECONDS: f32 = 10.0;
/// By then, everything has been learned.
const SETTLED: Range<f32> = 7.0..SECONDS;

/// A voice, and a machine that is as loud in the microphone.
struct Scene {
    voice: Vec<f32>,
    echo: Vec<f32>,
    reference: Vec<f32>,
}

impl Scene {
    fn new(path: impl Fn(&[f32]) -> Vec<f32>) -> Self {
        Self::of(fan(samples(SECONDS), -24.0, 1), path)
    }

    fn of(reference: Vec<f32>, path: impl Fn(&[f32]) -> Vec<f32>) -> Self {
        Self { voice: voice(), echo: at_level(&path(&reference), -24.0), reference }
    }

    fn input(&self) -> Vec<f32> {
        add(&self.voice, &self.echo)
    }

    fn through(&self, engine: &mut Engine) -> Vec<f32> {
        aligned(engine, &self.input(), &self.reference)
    }

    /// How far under the echo everything but the voice lies in `output`.
    fn removed_db(&self, output: &[f32], Range { start, end }: Range<f32>) -> f32 {
        let left = difference(output, &self.voice);
        gain_db(between(&left, start, end), between(&self.echo, start, end))
    }
}

fn voice() -> Vec<f32> {
    add(&looped(&speech(-24.0), samples(SECONDS)), &hiss(samples(SECONDS), -70.0, 9))
}

/// The same sentences, lower and backward.
fn other_voice() -> Vec<f32> {
    let mut lower = resampled(&speech(-24.0), 1.3 * RATE);
    lower.reverse();
    looped(&lower, samples(SECONDS))
}

fn in_room(signal: &[f32]) -> Vec<f32> {
    delayed(&through(signal, &room(samples(0.06), 2)), 0.003)
}

fn settings() -> Settings {
    filter_only(Algorithm::Lms, Rule::Auto)
}

fn canceller() -> Engine {
    engine(1, &settings())
}

#[test]
fn it_cancels_noise_music_and_speech_under_a_voice() {
    let length = samples(SECONDS);
    let sources = [fan(length, -24.0, 1), looped(&chords(-24.0), length), other_voice()];
    for (index, source) in sources.into_iter().enumerate() {
        let scene = Scene::of(source, in_room);
        let removed = scene.removed_db(&scene.through(&mut canceller()), SETTLED);
        // Each new chord has partials that are still to be learned.
        assert!(removed > if index == 1 { 14.0 } else { 18.0 }, "source {index}: {removed} dB");
    }
}

#[test]
fn it_works_alike_with_either_signal_30_db_up_or_down() {
    let scene = Scene::new(in_room);
    let usual = scene.removed_db(&scene.through(&mut canceller()), SETTLED);
    for (input_gain, reference_gain) in [(0.03, 1.0), (1.0, 0.03), (0.03, 30.0), (30.0, 0.03)] {
        let input = shaped(&scene.input(), |_| input_gain);
        let output = play(&mut canceller(), &input, &shaped(&scene.reference, |_| reference_gain));
        let removed = scene.removed_db(&shaped(&output, |_| 1.0 / input_gain), SETTLED);
        assert!(removed > usual - 2.0, "{input_gain}, {reference_gain}: {removed} of {usual} dB");
    }
}

#[test]
fn it_works_at_any_rate_and_in_any_room() {
    for (rate, room_s) in [(8e3, 0.3), (16e3, 0.002), (44.1e3, 0.2), (96e3, 0.1), (192e3, 0.03)] {
        let scene = Scene::new(|x| delayed(&through(x, &room(samples(room_s), 3)), 0.01));
        let [input, reference, voice, echo] =
            [&scene.input(), &scene.reference, &scene.voice, &scene.echo]
                .map(|x| resampled(x, rate));
        let mut engine = Engine::new(Config::new(rate, 1), &settings()).unwrap();
        let left = difference(&play(&mut engine, &input, &reference), &voice);
        let settled = (SETTLED.start * rate) as usize..;
        let removed = gain_db(&left[settled.clone()], &echo[settled]);
        assert!(removed > 22.0, "{rate} Hz: {removed} dB");
    }
}

#[test]
fn every_instruction_set_cancels_as_much() {
    let scene = Scene::new(in_room);
    let usual = scene.removed_db(&scene.through(&mut canceller()), SETTLED);
    for (name, simd) in simd_levels() {
        let mut engine = Engine::new(Config { simd, ..Config::new(RATE, 1) }, &settings()).unwrap();
        let removed = scene.removed_db(&scene.through(&mut engine), SETTLED);
        assert!((removed - usual).abs() < 0.5, "{name}: {removed} of {usual} dB");
    }
}

#[test]
fn each_algorithm_cancels_the_paths_that_it_can_represent_and_no_others() {
    let (length, free) = (2_000, 400);
    let plateau = vec![0.05; length];
    let early = [room(free, 1), plateau[free..].to_vec()].concat();
    for (simplest, path) in [plateau, early, room(length, 1)].iter().enumerate() {
        let scene = Scene::new(|x| through(x, path));
        for (rank, algorithm) in
            [Algorithm::Wslms, Algorithm::Pws, Algorithm::Lms].iter().enumerate()
        {
            let mut settings = filter_only(*algorithm, Rule::Auto);
            let adaptation = &mut settings.filter.adaptation;
            (adaptation.length, adaptation.free) = (Some(length), Some(free));
            let removed = scene.removed_db(&scene.through(&mut engine(1, &settings)), SETTLED);
            assert_eq!(removed > 20.0, rank >= simplest, "{algorithm:?}, {simplest}: {removed} dB");
        }
    }
}

#[test]
fn a_smaller_step_learns_more_slowly() {
    let scene = Scene::new(in_room);
    let [optimal, small] = [None, Some(1e-3)].map(|step| {
        let mut settings = settings();
        settings.filter.adaptation.step = step;
        scene.removed_db(&scene.through(&mut engine(1, &settings)), 1.0..2.0)
    });
    assert!(optimal > small + 6.0, "{optimal} against {small} dB");
}

#[test]
fn it_finds_an_echo_up_to_half_a_second_late() {
    for delay_s in [0.0, 0.18, 0.495] {
        let (scene, mut engine) = (Scene::new(|x| delayed(&in_room(x), delay_s)), canceller());
        let removed = scene.removed_db(&scene.through(&mut engine), SETTLED);
        assert!(removed > 22.0, "{delay_s} s: {removed} dB");
        let found_s = engine.telemetry().alignment.delay_s.unwrap();
        assert!((found_s - delay_s - 0.003).abs() < 0.005, "{found_s} s for {delay_s}");
    }
}

#[test]
fn a_late_echo_stays_cancelled_when_the_taps_move_and_a_side_wakes_in_a_freeze() {
    let (scene, mut settings) = (Scene::new(|x| delayed(&in_room(x), 0.48)), settings());
    let (mut output, mut engine) = (scene.input(), engine(1, &settings));
    let right = add(&scene.reference, &delayed(&hiss(output.len(), -70.0, 4), 6.2));
    // A length also sets how far ahead of the echo the taps begin.
    let changes =
        [(0.0, 65_536, false), (6.0, 8_192, true), (6.5, 8_192, false), (7.0, 40_000, false)];
    let ends_s = changes.iter().skip(1).map(|change| change.0).chain([SECONDS]);
    for ((start_s, length, freeze), end_s) in changes.into_iter().zip(ends_s) {
        (settings.filter.adaptation.length, settings.filter.freeze) = (Some(length), freeze);
        engine.set(&settings);
        let part = samples(start_s)..samples(end_s);
        let references = [&scene.reference[part.clone()], &right[part.clone()]];
        engine.process(&mut [&mut output[part]], &references);
    }
    for start_s in [6.0, 6.5, 7.0] {
        let removed = scene.removed_db(&output, start_s..start_s + 0.5);
        assert!(removed > 15.0, "{removed} dB at {start_s} s");
    }
}

#[test]
fn it_follows_and_reports_a_drifting_clock() {
    for ppm in [-200.0, 40.0, 200.0] {
        let mut engine = canceller();
        let scene = Scene::new(|x| drifting(&delayed(&in_room(x), 0.02), ppm));
        let removed = scene.removed_db(&scene.through(&mut engine), SETTLED);
        assert!(removed > 22.0, "{ppm} ppm: {removed} dB");
        let found = engine.telemetry().alignment.drift_ppm;
        assert!((found - ppm).abs() < 5.0, "{found} ppm for {ppm}");
    }
}

#[test]
fn it_recovers_when_the_microphone_moves_or_the_reference_is_replugged() {
    let moved = |x: &[f32]| through(x, &room(samples(0.05), 7));
    let replugged = |x: &[f32]| delayed(&in_room(x), 0.13);
    for (index, after) in [&moved as &dyn Fn(&[f32]) -> Vec<f32>, &replugged].iter().enumerate() {
        let scene =
            Scene::new(|x| [&in_room(x)[..samples(4.0)], &after(x)[samples(4.0)..]].concat());
        let removed = scene.removed_db(&scene.through(&mut canceller()), SETTLED);
        assert!(removed > 18.0, "case {index}: {removed} dB");
    }
}

#[test]
fn it_says_how_late_a_reference_is_that_comes_after_its_echo() {
    let (mut scene, mut engine) = (Scene::new(in_room), canceller());
    scene.reference = delayed(&scene.reference, 0.123);
    let output = scene.through(&mut engine);
    let late_s = engine.telemetry().alignment.late_s.unwrap();
    assert!((late_s - 0.12).abs() < 0.005, "{late_s} s");
    assert!(worst_gain_db(&scene.input(), &output, samples(0.1)) < 1.0);
}

#[test]
fn an_absent_silent_or_unrelated_reference_leaves_the_input_as_it_is() {
    let (voice, length) = (voice(), samples(SECONDS));
    for reference in [vec![], vec![0.0; length]] {
        assert!(play(&mut canceller(), &voice, &reference) == voice);
    }
    let strangers = [fan(length, -20.0, 1), looped(&chords(-20.0), length), other_voice()];
    for (index, stranger) in strangers.iter().enumerate() {
        let output = play(&mut canceller(), &voice, stranger);
        assert!(gain_db(&voice, &output).abs() < 0.1, "stranger {index}");
        assert!(sdr_db(&voice, &output) > 30.0, "stranger {index}: {}", sdr_db(&voice, &output));
    }
}

#[test]
fn in_stereo_every_path_is_cancelled() {
    let references = [1, 2].map(|seed| fan(samples(SECONDS), -24.0, seed));
    let scenes = [0, 1].map(|q| {
        let [a, b] = [0, 1].map(|r| through(&references[r], &room(2_000, (2 * q + r) as u64)));
        Scene::new(|_| add(&a, &b))
    });
    let [mut left, mut right] = scenes.each_ref().map(Scene::input);
    engine(2, &settings()).process(&mut [&mut left, &mut right], &[&references[0], &references[1]]);
    for (scene, output) in scenes.iter().zip([left, right]) {
        let removed = scene.removed_db(&output, SETTLED);
        assert!(removed > 22.0, "{removed} dB");
    }
}

#[test]
fn after_a_gate_or_a_clipper_the_output_is_never_louder_than_the_input() {
    let scene = Scene::new(in_room);
    let faults: [fn(usize, f32) -> f32; 4] = [
        |_, _| 0.0,
        |_, x| 0.03 * x,
        |n, x| if (n / samples(0.07)).is_multiple_of(2) { x } else { 0.01 * x },
        |_, x| x.clamp(-0.02, 0.02),
    ];
    for (index, fault) in faults.iter().enumerate() {
        let mut input = scene.input();
        (samples(4.0)..samples(5.5)).for_each(|n| input[n] = fault(n, input[n]));
        let output = play(&mut canceller(), &input, &scene.reference);
        // With no look ahead, a fault that sets in within one sample takes a moment to notice.
        let noticed = samples(4.04);
        let worst = worst_gain_db(&input[noticed..], &output[noticed..], samples(0.1));
        assert!(worst < 1.0, "fault {index}: {worst} dB");
        let removed = scene.removed_db(&output, 8.0..SECONDS);
        assert!(removed > 18.0, "after fault {index}: {removed} dB");
    }
}

#[test]
fn the_noise_stage_takes_what_is_distorted_or_not_coherent() {
    let far = other_voice();
    let distorted = in_room(&far.iter().map(|x| (20.0 * x).tanh()).collect::<Vec<_>>());
    let bursts = |seed| shaped(&fan(far.len(), -24.0, seed), |n| (n / samples(0.23) % 2) as f32);
    for (index, (reference, echo)) in
        [(far.clone(), distorted), (bursts(1), bursts(2))].iter().enumerate()
    {
        let input = add(&at_level(echo, -24.0), &hiss(echo.len(), -80.0, 3));
        let mut filter_alone = canceller();
        let mut settings = for_material(Material::Voice);
        // The guide would take the bursts for noise by itself.
        settings.noise.guide = index == 0;
        let whole = || engine(1, &settings);
        let [both, filter, noise] = [
            aligned(&mut whole(), &input, reference),
            aligned(&mut filter_alone, &input, reference),
            aligned(&mut whole(), &input, &[]),
        ]
        .map(|output| level_db(between(&output, SETTLED.start, SETTLED.end)));
        assert!(
            both < filter.min(noise) - [10.0, 5.0][index],
            "case {index}: {both}, {filter}, {noise} dBFS"
        );
    }
}
