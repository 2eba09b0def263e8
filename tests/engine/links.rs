//! Channels that learn together: against the papers' equations, and while the link is switched.

use sordino_dsp::{
    Algorithm, Config, Engine, Link, Matrix, Network, NetworkError, Rule, Settings, Shape, Source,
    Stage,
};
use sordino_tests::measure::*;
use sordino_tests::monte_carlo::uneven_shares;
use sordino_tests::run::*;
use sordino_tests::signals::*;
use sordino_tests::trial::adaptation;
use sordino_tests::{RATE, between, samples};

type Channels = Vec<Vec<f32>>;

const LINKS: [Link; 2] = [Link::Shared, Link::Diffusion];

/// The regressor of equation (5) at sample `n`: the free taps, and then the shared sum.
fn regressor(x: &[f32], n: usize, Shape { length, free }: Shape) -> Vec<f64> {
    let tap = |l: usize| n.checked_sub(l).map_or(0.0, |n| f64::from(x[n]));
    (0..free).map(tap).chain([(free..length).map(tap).sum()]).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Equation (1), with the mean of the channels' updates. Returns each one's e(n).
fn shared(x: &Channels, d: &Channels, shape: Shape, mus: [f64; 2]) -> Channels {
    let (mut w, mut errors) = (vec![0.0; shape.free + 1], d.clone());
    for n in 0..d[0].len() {
        let held = w.clone();
        for (q, u) in x.iter().map(|x| regressor(x, n, shape)).enumerate() {
            let e = f64::from(d[q][n]) - dot(&held, &u);
            for (l, w) in w.iter_mut().enumerate() {
                *w += mus[usize::from(l == shape.free)] * e * u[l] / x.len() as f64;
            }
            errors[q][n] = e as f32;
        }
    }
    errors
}

/// Solo's general diffusion LMS, with A2 in its last term. `mus` takes the free taps' energy.
fn diffusion(
    x: &Channels,
    d: &Channels,
    shape: Shape,
    network: &Network,
    mus: impl Fn(f64) -> [f64; 2],
) -> Channels {
    let combined = |a: &Matrix, w: &[Vec<f64>]| -> Vec<Vec<f64>> {
        let mut sums = vec![vec![0.0; shape.free + 1]; w.len()];
        for (index, share) in a.as_slice().iter().enumerate().filter(|(_, share)| **share != 0.0) {
            let (from, to) = (index % w.len(), index / w.len());
            sums[to].iter_mut().zip(&w[from]).for_each(|(sum, w)| *sum += share * w);
        }
        sums
    };
    let [a1, a0, a2] = network.matrices();
    let (mut w, mut errors) = (vec![vec![0.0; shape.free + 1]; x.len()], d.clone());
    for n in 0..d[0].len() {
        let phi = combined(a1, &w);
        let mut psi = combined(a0, &phi);
        for (k, u) in x.iter().map(|x| regressor(x, n, shape)).enumerate() {
            let e = f64::from(d[k][n]) - dot(&phi[k], &u);
            let mus = mus(dot(&u[..shape.free], &u[..shape.free]));
            for (l, w) in psi[k].iter_mut().enumerate() {
                *w += mus[usize::from(l == shape.free)] * e * u[l];
            }
            errors[k][n] = e as f32;
        }
        w = combined(a2, &psi);
    }
    errors
}

/// A reference for each channel, and its echo in noise. The paths are `one` or all different.
fn scene(channels: u64, length: usize, one: bool) -> [Channels; 2] {
    let x: Channels = (0..channels).map(|q| hiss(length, -20.0, q)).collect();
    let heard = |(x, q): (&Vec<f32>, u64)| {
        add(&through(x, &room(37, if one { 0 } else { q })), &hiss(length, -40.0, 100 + q))
    };
    let d = x.iter().zip(0..).map(heard).collect();
    [x, d]
}

fn linked(link: Link, rule: Rule, shape: Shape, steps: [f64; 2]) -> Settings {
    let mut settings = filter_only(Algorithm::Pws, rule);
    (settings.filter.adaptation, settings.filter.link) = (adaptation(shape, steps), link);
    settings
}

fn lms(link: Link, step: f64) -> Settings {
    linked(link, Rule::Normalised, Shape { length: 64, free: 64 }, [step; 2])
}

/// In blocks of any length.
fn play_all(engine: &mut Engine, x: &Channels, d: &Channels) -> Channels {
    let mut output = d.clone();
    for block in random_blocks(d[0].len(), 512, 1) {
        let mut channels: Vec<_> = output.iter_mut().map(|e| &mut e[block.clone()]).collect();
        engine.process(&mut channels, &x.iter().map(|x| &x[block.clone()]).collect::<Vec<_>>());
    }
    output
}

/// Checks what every channel predicts, on every instruction set.
#[track_caller]
fn assert_follows(
    new: impl Fn(Config) -> Engine,
    [x, d]: &[Channels; 2],
    expected: &Channels,
    sdr: f32,
) {
    for (name, simd) in simd_levels() {
        let errors = play_all(&mut new(Config { rate: RATE, channels: d.len(), simd }), x, d);
        for ((d, expected), errors) in d.iter().zip(expected).zip(&errors) {
            let found = sdr_db(&difference(d, expected), &difference(d, errors));
            assert!(found > sdr, "{name}: {found} dB");
        }
    }
}

#[test]
fn shared_channels_follow_equation_1_under_each_algorithm() {
    let scene = scene(3, 801, false);
    for (length, free) in [(1, 1), (1, 0), (15, 15), (16, 16), (50, 0), (50, 25), (70, 33)] {
        let (shape, mus) = (Shape { length, free }, [0.3, 0.01]);
        let settings = linked(Link::Shared, Rule::Fixed, shape, mus);
        let expected = shared(&scene[0], &scene[1], shape, mus);
        assert_follows(|config| Engine::new(config, &settings).unwrap(), &scene, &expected, 100.0);
    }
}

#[test]
fn diffusion_adapts_and_then_combines_on_a_ring_of_up_to_32() {
    for (channels, free) in [(2, 9), (5, 20), (5, 0), (32, 9)] {
        let (scene, shape) = (scene(channels, 401, false), Shape { length: 20, free });
        let nodes = channels as usize;
        let near = |l: usize, k: usize| [(l + 1) % nodes, l, (l + nodes - 1) % nodes].contains(&k);
        let shares =
            Matrix::from_fn(nodes, nodes, |l, k| f64::from(near(l, k)) / nodes.min(3) as f64);
        let ring = Network::adapt_then_combine(shares).unwrap();
        let expected = diffusion(&scene[0], &scene[1], shape, &ring, |_| [0.3, 0.01]);
        let settings = linked(Link::Diffusion, Rule::Fixed, shape, [0.3, 0.01]);
        assert_follows(|config| Engine::new(config, &settings).unwrap(), &scene, &expected, 100.0);
    }
}

#[test]
fn any_three_matrices_give_solos_update() {
    let (scene, shape) = (scene(4, 601, false), Shape { length: 30, free: 19 });
    let settings = linked(Link::Diffusion, Rule::Fixed, shape, [0.3, 0.01]);
    let reversed = Matrix::from_fn(4, 4, |l, k| uneven_shares()[(3 - l, 3 - k)]);
    let network = Network::new(uneven_shares(), Network::ring(4), reversed).unwrap();
    let expected = diffusion(&scene[0], &scene[1], shape, &network, |_| [0.3, 0.01]);
    let new = |config| Engine::new(config, &settings).unwrap().with_network(&network).unwrap();
    assert_follows(new, &scene, &expected, 100.0);

    let refusal = engine(2, &settings).with_network(&network).err();
    assert_eq!(refusal, Some(NetworkError::Channels { nodes: 4, channels: 2 }));
}

#[test]
fn under_normalised_each_channel_is_divided_by_its_own_energy() {
    let ([mut x, d], shape) = (scene(4, 601, false), Shape { length: 45, free: 45 });
    x[1] = shaped(&x[1], |_| 2.0);
    let ring = Network::adapt_then_combine(Network::ring(4)).unwrap();
    let expected = diffusion(&x, &d, shape, &ring, |energy| [0.05 / energy, 0.0]);
    let settings = linked(Link::Diffusion, Rule::Normalised, shape, [0.05; 2]);
    assert_follows(|config| Engine::new(config, &settings).unwrap(), &[x, d], &expected, 70.0);
}

#[test]
fn channels_that_hear_the_same_learn_as_one_alone_does() {
    let [x, d] = scene(1, 4_001, true).map(|channels| channels[0].clone());
    for (algorithm, rule) in
        ALGORITHMS.into_iter().flat_map(|a| [(a, Rule::Fixed), (a, Rule::Normalised)])
    {
        for (link, source) in LINKS.into_iter().zip([Source::Sidechain, Source::Own]) {
            let mut settings = filter_only(algorithm, rule);
            let filter = &mut settings.filter;
            (filter.adaptation.length, filter.adaptation.free) = (Some(99), Some(40));
            (filter.link, filter.source, filter.delay) = (link, source, 3);
            let alone = play(&mut engine(1, &settings), &d, &x);
            let four = play_all(&mut engine(4, &settings), &vec![x.clone()], &vec![d.clone(); 4]);
            let sdr = sdr_db(&difference(&d, &alone), &difference(&d, &four[3]));
            assert!(sdr > 80.0, "{algorithm:?} {rule:?} {link:?}: {sdr} dB");
        }
    }
}

#[test]
fn eight_linked_channels_with_one_path_leave_about_9_db_less_excess_error() {
    let [x, d] = scene(8, samples(2.0), true);
    let excess_db = |link| {
        let errors = play_all(&mut engine(8, &lms(link, 0.06)), &x, &d);
        let excess = |(errors, q): (&Vec<f32>, u64)| {
            difference(errors, &hiss(errors.len(), -40.0, 100 + q)).split_off(samples(0.5))
        };
        level_db(&errors.iter().zip(0..).flat_map(excess).collect::<Vec<_>>())
    };
    let alone_db = excess_db(Link::Independent);
    for link in LINKS {
        let gain_db = alone_db - excess_db(link);
        assert!((8.7..9.6).contains(&gain_db), "{link:?}: {gain_db} dB");
    }
}

#[test]
fn switching_the_link_neither_clicks_nor_allocates_even_around_a_freeze() {
    // The two paths are opposite, so that linking them undoes all that each has learned.
    let x = note(samples(1.0), 203.0, 1, -23.0);
    let left = add(&x, &note(x.len(), 97.0, 1, -43.0));
    let turns = [
        (Link::Independent, false),
        (Link::Shared, false),
        (Link::Independent, false),
        (Link::Diffusion, false),
        (Link::Independent, false),
        (Link::Shared, true),
        (Link::Shared, false),
    ];
    let (mut settings, mut right, mut left) =
        (lms(turns[0].0, 0.002), shaped(&left, |_| -1.0), left);
    let (mut engine, turn) = (engine(2, &settings), x.len().div_ceil(turns.len()));
    let allocations = allocation_counter::measure(|| {
        let blocks = left.chunks_mut(turn).zip(right.chunks_mut(turn)).zip(x.chunks(turn));
        for (((left, right), x), turn) in blocks.zip(turns) {
            (settings.filter.link, settings.filter.freeze) = turn;
            engine.set(&settings);
            engine.process(&mut [left, right], &[x]);
        }
    });
    assert_eq!(allocations.count_total, 0);
    let end_db = |index: usize| level_db(&left[..(index + 1) * turn][index * turn + turn / 2..]);
    assert!(end_db(0) < -38.0 && end_db(1) > -24.0 && end_db(5) < -38.0);
    let corner = roughness(between(&left, 0.1, 1.0)) / peak(&x);
    assert!(corner < 0.005, "{corner}");
}

#[test]
fn what_linked_channels_learned_is_frozen_and_recalled() {
    let [x, d] = scene(4, samples(0.3), true);
    for link in LINKS {
        let (mut settings, mut memory) = (lms(link, 0.1), vec![]);
        let mut first = engine(4, &settings);
        play_all(&mut first, &x, &d);
        settings.filter.freeze = true;
        first.set(&settings);
        first.reset();
        first.memorise(Stage::Filter, &mut memory);
        let mut second = engine(4, &settings);
        assert!(second.recall(Stage::Filter, &memory));

        let output = play_all(&mut second, &x, &d);
        assert!(output == play_all(&mut first, &x, &d));
        assert!(output.iter().all(|output| level_db(&output[..500]) < -39.0));
    }
}

#[test]
fn linked_channels_that_diverge_restart_unheard_and_a_silent_one_is_no_divergence() {
    let ([x, mut d], shape) = (scene(2, samples(1.0), true), Shape { length: 64, free: 64 });
    let mut wild = engine(2, &linked(Link::Shared, Rule::Fixed, shape, [50.0; 2]));
    for (output, d) in play_all(&mut wild, &x, &d).iter().zip(&d) {
        assert!(peak(output) <= 1.0 && gain_db(d, &output[samples(0.5)..]) < -6.0);
    }
    assert!(wild.telemetry().filter_restarts > 0);

    d[1].fill(0.0);
    let mut lopsided = engine(2, &lms(Link::Shared, 0.1));
    play_all(&mut lopsided, &x, &d);
    assert_eq!(lopsided.telemetry().filter_restarts, 0);
}

/// Thirds that are rounded up would let the weights grow faster than this step can mend.
#[test]
fn a_ring_keeps_its_weights_while_it_has_next_to_nothing_to_learn() {
    let ([x, d], mut memory) = (scene(5, samples(1.0), true), [vec![], vec![]]);
    let mut engine = engine(5, &lms(Link::Diffusion, 0.1));
    play_all(&mut engine, &x, &d);
    engine.set(&lms(Link::Diffusion, 1e-9));
    for memory in &mut memory {
        play_all(&mut engine, &x, &d);
        engine.memorise(Stage::Filter, memory);
    }
    assert!(peak(&difference(&memory[0], &memory[1])) < 1e-6);
}
