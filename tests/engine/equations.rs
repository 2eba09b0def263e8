//! The sample kernels against the paper, and every instruction set against scalar code.

use sordino_dsp::{Adaptation, Algorithm, Config, Engine, Material, Output, Rule, Source};
use sordino_tests::measure::{difference, sdr_db};
use sordino_tests::run::*;
use sordino_tests::signals::{add, fan, hiss, room, shaped, speech, through};
use sordino_tests::{RATE, samples};

/// Equations (5) to (7) as printed. `steps` gives both mus from the free taps' energy and the shared
/// sum. Returns e(n).
fn paper(
    x: &[f32],
    d: &[f32],
    (l, k): (usize, usize),
    steps: impl Fn(f64, f64) -> [f64; 2],
) -> Vec<f32> {
    let (mut taps, mut free, mut shared) = (vec![0.0f64; l], vec![0.0; k], 0.0);
    let mut errors = vec![];
    for (&x, &d) in x.iter().zip(d) {
        taps.rotate_right(1);
        taps[0] = x.into();
        let sum: f64 = taps[k..].iter().sum();
        let y = free.iter().zip(&taps).map(|(w, x)| w * x).sum::<f64>() + shared * sum;
        let e = f64::from(d) - y;
        let [mu_1, mu_2] = steps(taps[..k].iter().map(|x| x * x).sum(), sum);
        free.iter_mut().zip(&taps).for_each(|(w, x)| *w += mu_1 * e * x);
        shared += mu_2 * e * sum;
        errors.push(e as f32);
    }
    errors
}

fn shaped_as(length: usize, free: usize, step: f64, shared_step: f64) -> Adaptation {
    let algorithm = match free {
        0 => Algorithm::Wslms,
        _ if free == length => Algorithm::Lms,
        _ => Algorithm::Pws,
    };
    let (step, shared_step) = (Some(step as f32), Some(shared_step as f32));
    Adaptation { algorithm, length: Some(length), free: Some(free), step, shared_step }
}

/// Checks what the filter predicts on every instruction set, in blocks of any length.
fn assert_follows(
    settings: &sordino_dsp::Settings,
    x: &[f32],
    d: &[f32],
    expected: &[f32],
    sdr: f32,
) {
    for (seed, (name, simd)) in (0..).zip(simd_levels()) {
        let mut engine = Engine::new(Config { rate: RATE, channels: 1, simd }, settings).unwrap();
        let mut e = d.to_vec();
        for block in random_blocks(d.len(), 512, seed) {
            engine.process(&mut [&mut e[block.clone()]], &[&x[block]]);
        }
        let found = sdr_db(&difference(d, expected), &difference(d, &e));
        assert!(found > sdr, "{name}, {:?}: {found} dB", settings.filter.adaptation);
    }
}

#[test]
fn the_fixed_rule_is_the_papers_equations_at_any_length() {
    let x = add(&fan(6_001, -3.0, 1), &hiss(6_001, -3.0, 2));
    let d = add(&through(&x, &room(37, 3)), &hiss(6_001, -20.0, 4));
    let lengths = [
        (1, 1),
        (1, 0),
        (2, 1),
        (7, 7),
        (50, 25),
        (63, 63),
        (65, 0),
        (129, 129),
        (333, 131),
        (1021, 1021),
        (1021, 3),
    ];
    for (l, k) in lengths {
        let mu = [0.05 / l as f64, 0.02 / (l * l) as f64];
        let mut settings = filter_only(Algorithm::Pws, Rule::Fixed);
        settings.filter.adaptation = shaped_as(l, k, mu[0], mu[1]);
        assert_follows(&settings, &x, &d, &paper(&x, &d, (l, k), |_, _| mu), 100.0);
    }
}

#[test]
fn a_normalised_step_of_one_is_equation_16() {
    let x = hiss(4_001, -20.0, 1);
    let d = add(&through(&x, &room(37, 3)), &hiss(4_001, -60.0, 4));
    for l in [45, 257] {
        let mut settings = filter_only(Algorithm::Lms, Rule::Normalised);
        settings.filter.adaptation = shaped_as(l, l, 1.0, 1.0);
        let expected = paper(&x, &d, (l, l), |energy, _| [1.0 / energy, 0.0]);
        assert_follows(&settings, &x, &d, &expected, 70.0);
    }
}

#[test]
fn fed_its_own_past_it_is_the_papers_predictor() {
    let d = fan(5_001, -10.0, 1);
    for delay in [1, 77] {
        let x = [&vec![0.0; delay], &d[..]].concat();
        let mut settings = filter_only(Algorithm::Pws, Rule::Fixed);
        settings.filter.adaptation = shaped_as(50, 25, 0.02, 0.0004);
        (settings.filter.source, settings.filter.delay) = (Source::Own, delay);
        let errors = paper(&x, &d, (50, 25), |_, _| [0.02, 0.0004]);
        assert_follows(&settings, &d, &d, &errors, 100.0);

        settings.filter.output = Output::Prediction;
        assert!(sdr_db(&difference(&d, &errors), &clean(&settings, &d)) > 100.0);
    }
}

#[test]
fn pws_with_every_tap_free_is_lms_and_with_none_wslms() {
    let x = fan(3_000, -20.0, 1);
    let output = |algorithm, free| {
        let mut settings = filter_only(algorithm, Rule::Normalised);
        (settings.filter.adaptation.length, settings.filter.adaptation.free) =
            (Some(99), Some(free));
        play(&mut engine(1, &settings), &through(&x, &room(9, 2)), &x)
    };
    assert_eq!(output(Algorithm::Pws, 99), output(Algorithm::Lms, 5));
    assert_eq!(output(Algorithm::Pws, 5000), output(Algorithm::Lms, 5), "K above L is clamped");
    assert_eq!(output(Algorithm::Pws, 0), output(Algorithm::Wslms, 5));
}

/// Sliding sums that only ever added and subtracted would be left with more error than signal.
#[test]
fn a_whisper_after_a_roar_is_filtered_as_exactly_as_after_silence() {
    let (roar, gap) = (samples(2.0), 1_000);
    let loud_then_silent = |n| if n < roar { 1e4 } else { f32::from(n >= roar + gap) };
    let x = shaped(&hiss(roar + 6_000, -60.0, 1), loud_then_silent);
    let d = shaped(&through(&x[roar..], &room(37, 3)), |n| f32::from(n >= gap));
    let d = [vec![0.0; roar], d].concat();

    let mut settings = filter_only(Algorithm::Pws, Rule::Fixed);
    settings.filter.adaptation = shaped_as(900, 40, 100.0, 0.5);
    let expected = paper(&x[roar..], &d[roar..], (900, 40), |_, _| [100.0, 0.5]);
    assert_follows(&settings, &x, &d, &[vec![0.0; roar], expected].concat(), 100.0);
}

#[test]
fn the_noise_stage_is_the_same_on_every_instruction_set() {
    let input = add(&speech(-24.0)[..samples(3.0)], &fan(samples(3.0), -36.0, 1));
    for algorithm in ALGORITHMS {
        let mut settings = for_material(Material::Auto);
        settings.noise.adaptation =
            Adaptation { length: Some(77), free: Some(31), ..Adaptation::new(algorithm) };
        let output = |simd| {
            play(
                &mut Engine::new(Config { rate: RATE, channels: 1, simd }, &settings).unwrap(),
                &input,
                &[],
            )
        };
        let scalar = output(simd_levels()[0].1);
        for (name, simd) in &simd_levels()[1..] {
            assert!(sdr_db(&scalar, &output(*simd)) > 90.0, "{name} {algorithm:?}");
        }
    }
}
