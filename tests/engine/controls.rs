//! Mix, bypass, and settings that change while audio runs.

use sordino_dsp::{Algorithm, Engine, Rule, Settings};
use sordino_plugin::parameters::{PARAMETERS, Parameter};
use sordino_tests::measure::*;
use sordino_tests::run::*;
use sordino_tests::signals::*;
use sordino_tests::{between, samples};

const BLOCK: usize = 96;

fn with(change: impl Fn(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

/// Plays in place, with the settings that `at` gives for each block's start.
fn automate(
    engine: &mut Engine,
    signal: &mut [f32],
    reference: &[f32],
    mut at: impl FnMut(usize) -> Settings,
) {
    for (start, block) in (0..).step_by(BLOCK).zip(signal.chunks_mut(BLOCK)) {
        engine.set(&at(start));
        engine.process(&mut [block], &[reference.get(start..).unwrap_or_default()]);
    }
}

/// From the second second to the third, `parameter` jumps from end to end and then glides. Before
/// and after, the settings are `base`.
fn sweep(base: &Settings, parameter: &Parameter, n: usize) -> Settings {
    let (low, high) = parameter.kind.positions().into_inner();
    let mut settings = *base;
    let along = match n as f32 / samples(1.0) as f32 {
        t @ 2.0..2.5 => [0.0, 1.0, 0.5, 0.0, 1.0][((t - 2.0) * 10.0) as usize],
        t @ 2.5..3.0 => (t - 2.5) * 2.0,
        _ => return settings,
    };
    (parameter.set)(&mut settings, parameter.kind.value(low + along * (high - low)));
    settings
}

#[test]
fn mix_level_and_listen_are_plain_sums_of_the_input_and_the_cleaned_signal() {
    let input = add(&speech(-24.0), &fan(speech(0.0).len(), -34.0, 1));
    let cleaned = clean(&Settings::default(), &input);
    let cases = [
        (with(|s| s.mix = 0.5), shaped(&add(&input, &cleaned), |_| 0.5)),
        (with(|s| s.output_db = -20.0), shaped(&cleaned, |_| 0.1)),
        (with(|s| s.listen = true), difference(&input, &cleaned)),
        (with(|s| (s.bypass, s.output_db, s.listen) = (true, 6.0, true)), input.clone()),
    ];
    for (settings, expected) in cases {
        assert!(sdr_db(&expected, &clean(&settings, &input)) > 100.0, "{settings:?}");
    }
}

#[test]
fn bypass_keeps_time_and_the_stages_go_on_learning() {
    let input = add(&speech(-24.0), &fan(speech(0.0).len(), -34.0, 1));
    let undisturbed = play(&mut engine(1, &Settings::default()), &input, &[]);
    let (mut engine, mut output) = (engine(1, &Settings::default()), input.clone());
    automate(&mut engine, &mut output, &[], |n| {
        with(|s| s.bypass = (samples(1.0)..samples(4.0)).contains(&n))
    });
    assert!(between(&output[engine.latency()..], 1.1, 3.9) == between(&input, 1.1, 3.9));
    assert!(output[samples(4.1)..] == undisturbed[samples(4.1)..]);
}

#[test]
fn no_parameter_clicks_or_allocates_when_it_moves() {
    // A tone that the Filter stage cancels, and one that it leaves. Cutting in or out at random
    // would give a corner of about 0.1.
    let reference = note(samples(3.2), 203.0, 1, -23.0);
    let input = add(&through(&reference, &room(500, 1)), &note(reference.len(), 97.0, 1, -23.0));
    let bases = [
        with(|s| s.filter.adaptation.algorithm = Algorithm::Pws),
        with(|s| (s.noise.on, s.filter.source) = (false, sordino_dsp::Source::Own)),
    ];
    for (base, parameter) in bases.iter().flat_map(|base| PARAMETERS.iter().map(move |p| (base, p)))
    {
        let (mut engine, mut output) = (engine(1, base), input.clone());
        let allocations = allocation_counter::measure(|| {
            automate(&mut engine, &mut output, &reference, |n| sweep(base, parameter, n));
            engine.reset();
        });
        assert_eq!(allocations.count_total, 0, "{}", parameter.id);
        let corner = roughness(between(&output, 1.9, 3.2)) / peak(&output).max(peak(&input));
        // When the filter stops cancelling a tone, that comes back from zero, with no jump but at its
        // own slope, which is 0.04.
        let most = if parameter.id.starts_with("filter.") { 0.04 } else { 0.02 };
        assert!(corner < most, "{}: {corner}", parameter.id);
    }
}

#[test]
fn no_sweep_leaves_a_lasting_loss() {
    let reference = hiss(samples(6.0), -20.0, 1);
    let input = add(&through(&reference, &room(200, 2)), &fan(reference.len(), -45.0, 3));
    let base = with(|s| s.filter.adaptation.length = Some(256));
    let undisturbed = play(&mut engine(1, &base), &input, &reference);
    assert!(gain_db(between(&input, 5.5, 6.0), between(&undisturbed, 5.5, 6.0)) < -40.0);
    for parameter in &PARAMETERS {
        let mut output = input.clone();
        automate(&mut engine(1, &base), &mut output, &reference, |n| sweep(&base, parameter, n));
        let loss = gain_db(between(&undisturbed, 5.5, 6.0), between(&output, 5.5, 6.0));
        assert!(loss < 1.0, "{}: {loss} dB", parameter.id);
    }
}

#[test]
fn a_new_length_or_algorithm_keeps_cancelling() {
    let reference = hiss(samples(4.0), -20.0, 1);
    let echo = through(&reference, &room(200, 2));
    let (before, mut after) = (
        filter_only(Algorithm::Lms, Rule::Normalised),
        filter_only(Algorithm::Pws, Rule::Normalised),
    );
    after.filter.adaptation.length = Some(4_000);
    let mut output = echo.clone();
    automate(&mut engine(1, &before), &mut output, &reference, |n| {
        if n < samples(3.0) { before } else { after }
    });
    assert!(gain_db(between(&echo, 3.0, 3.1), between(&output, 3.0, 3.1)) < -35.0);
}

#[test]
fn after_a_minute_at_zero_the_reduction_comes_straight_back() {
    let noise = fan(samples(61.0), -40.0, 1);
    let at = |n| with(|s| s.noise.reduction_db = if n < samples(60.0) { 0.0 } else { 24.0 });
    let mut output = noise.clone();
    automate(&mut engine(1, &at(0)), &mut output, &[], at);
    assert!(gain_db(between(&noise, 60.3, 61.0), between(&output, 60.3, 61.0)) < -23.0);
}

#[test]
fn the_noise_switch_is_heard_at_once_and_leaves_the_latency_to_a_new_engine() {
    let noise = fan(samples(3.0), -40.0, 1);
    for on in [true, false] {
        let at = |n| with(|s| s.noise.on = on == (n < samples(1.0)));
        let (mut engine, mut output) = (engine(1, &at(0)), noise.clone());
        automate(&mut engine, &mut output, &[], at);
        assert!(engine.latency_is_stale());
        assert_eq!(engine.latency(), if on { 479 } else { 0 });
        if on {
            assert!(between(&output[479..], 1.3, 2.9) == between(&noise, 1.3, 2.9));
        } else {
            assert!(gain_db(between(&noise, 2.5, 3.0), between(&output, 2.5, 3.0)) < -12.0);
        }
    }
}
