//! Solo's results for a network: its two time scales, Results V and VI, and what a link gains.

use sordino_dsp::theory::Model;
use sordino_dsp::{Link, Network};
use sordino_tests::monte_carlo::{Colour, RED, Scene, Steady, WHITE};
use sordino_tests::monte_carlo::{node, uneven_nodes, uneven_shares};
use sordino_tests::trial::Trial;

use super::plot::{Figure, Panel};
use super::report::{Section, list};
use super::single::{MUS, SHAPE, check_covariance, whitened};
use super::{decibels, lms, mean, squared_distance};

/// Enough that chance moves an excess error by 1 to 2%.
const SAMPLES: usize = 4_000_000;
/// The poles of each node's input and noise.
const COLOURED: [[f64; 2]; 4] = [[0.8, 0.6], [0.5, 0.8], [-0.4, -0.6], [0.6, 0.7]];
/// A time scale is the time for a squared distance to fall this far.
const FALL_DB: f64 = 20.0;

fn model(network: &Network, nodes: &[[Colour; 2]]) -> Model {
    let nodes: Vec<_> = nodes.iter().copied().map(node).collect();
    Model::network(SHAPE, network, &nodes).expect("each node has its signals")
}

/// The steady state, and the mean of its excess errors by the nodes' influence.
fn steady(network: &Network, nodes: &[[Colour; 2]]) -> (Steady, f64) {
    let mut trial = Trial::network(SHAPE, MUS, network);
    let steady = Scene::new(SHAPE, nodes, 1).steady(&mut trial, SAMPLES);
    let mean = steady.excess.iter().zip(network.influence()).map(|(x, alpha)| alpha * x).sum();
    (steady, mean)
}

fn uneven() -> Network {
    Network::adapt_then_combine(uneven_shares()).expect("the shares are sound")
}

/// Starts a ring of 8 apart. Gives the nodes' squared distance from their mean, and that of the mean
/// from the path, each in dB from where it began, at ever longer times.
fn approach(mu: f64) -> [Vec<(f64, f64)>; 2] {
    let mut scene = Scene::new(SHAPE, &[[WHITE, Colour { variance: 0.1, ..WHITE }]; 8], 1);
    let mut trial = Trial::linked(SHAPE, [mu, 0.0], Link::Diffusion, 8);
    trial.set_weights(&(0..8).map(|k| vec![f64::from(k) / 3.5 - 1.0; 4]).collect::<Vec<_>>());
    let distances = |errors: Vec<Vec<f64>>| {
        let centre = [0, 1, 2, 3].map(|i| mean(errors.iter().map(|error| error[i])));
        let spread = mean(errors.iter().map(|error| squared_distance(error, &centre)));
        [spread, squared_distance(&centre, &[0.0; 4])]
    };
    let (start, mut curves, mut now) =
        (distances(scene.weight_errors(&trial)), [vec![], vec![]], 0);
    while now < 100_000 {
        let stride = 1 + now / 50;
        scene.play(&mut trial, stride);
        now += stride;
        for (i, distance) in distances(scene.weight_errors(&trial)).into_iter().enumerate() {
            curves[i].push((now as f64, decibels(distance / start[i])));
        }
    }
    curves
}

pub fn time_scales() -> Section {
    let setup = format!(
        "A ring of 8 with white signals and L = 4 starts from weights that differ. Each figure is the \
         samples to a fall of {FALL_DB} dB, at mu = 0.001 and 0.0001."
    );
    let mut section = Section::new("A network's two time scales", setup);
    let mus = [1e-3, 1e-4];
    let runs = mus.map(approach);
    let [fast, slow] = [0, 1].map(|i| {
        let fallen = |curve: &[(f64, f64)]| curve.iter().find(|point| point.1 < -FALL_DB).copied();
        runs.each_ref().map(|curves| fallen(&curves[i]).map_or(f64::INFINITY, |point| point.0))
    });
    let show = |times: [f64; 2]| list(times, |time| format!("{time:.0}"));
    let same = (fast[1] / fast[0] - 1.0).abs() < 0.2;
    section.check("The nodes agree", "as soon at any mu", show(fast), same);
    for (mu, found) in mus.into_iter().zip(slow) {
        let model =
            model(&Network::consensus(Network::ring(8)).expect("it is sound"), &[[WHITE; 2]; 8]);
        let said = model.settling([mu, 0.0], &[1.0; 4], 10f64.powf(-FALL_DB / 20.0));
        section.check_near(
            &format!("Their mean learns as the averaged system, mu = {mu}"),
            said,
            found,
        );
    }
    let found = format!("it takes {}, the others {}", show(slow), show(fast));
    section.claim(
        "One combination of the nodes is special",
        "it is the fast one",
        found,
        slow[0] < fast[0],
    );

    let named = |(mu, [spread, centre]): (f64, [_; 2])| {
        [(format!("spread, mu = {mu}"), spread), (format!("mean, mu = {mu}"), centre)]
    };
    let curves = mus.into_iter().zip(runs).flat_map(named).collect();
    let title = "The nodes' spread, and their mean's distance from the path";
    let panel = Panel { logarithmic: true, ..Panel::new(title, ["sample", "dB"], curves) };
    section.figure = Some(Figure { file: "time-scales.png", panels: vec![panel] });
    section
}

pub fn steady_state() -> Section {
    let setup = format!(
        "4 nodes of unequal levels, colours and influence, with L = 4, mu = {} and {} million samples. \
         Result VI is halved, and set against the nodes' mean by influence.",
        MUS[0],
        SAMPLES / 1_000_000
    );
    let mut section = Section::new("Results V and VI: a network's steady state", setup);
    let networks = [
        ("white, adapt then combine", [[0.0; 2]; 4], Ok(uneven())),
        ("coloured, combine then adapt", COLOURED, Network::combine_then_adapt(uneven_shares())),
        ("coloured, consensus", COLOURED, Network::consensus(uneven_shares())),
        ("coloured, adapt then combine", COLOURED, Ok(uneven())),
    ];
    let mut last = [0.0; 2];
    for (name, poles, network) in networks {
        let (network, nodes) = (network.expect("the shares are sound"), uneven_nodes(poles));
        let (model, (steady, found)) = (model(&network, &nodes), steady(&network, &nodes));
        check_covariance(&mut section, &format!("V, {name}"), &model, &steady.covariance);
        section.check_near(&format!("VI, {name}"), model.excess_error(MUS), found);
        last = [2.0 * model.excess_error(MUS), steady.excess.iter().sum()];
    }
    section.claim_near("VI as printed, against the last one's total", last[0], last[1]);
    section
}

pub fn white_formula() -> Section {
    let setup =
        "The same network adapts and then combines. The formula takes every signal for white.";
    let mut section = Section::new("The white-noise formula in a network", setup);
    let either = [[0.8, 0.0], [0.0, 0.8], [-0.4, 0.0], [0.0, 0.7]];
    let [holds, fails] = [either, [COLOURED[0], either[1], either[2], either[3]]].map(|poles| {
        let nodes = uneven_nodes(poles);
        [model(&uneven(), &nodes.map(whitened)).excess_error(MUS), steady(&uneven(), &nodes).1]
    });
    section.check_near("Each node has one white signal", holds[0], holds[1]);
    section.claim_near("One node has none", fails[0], fails[1]);
    section
}

pub fn links() -> Section {
    /// 10 log 8 is 9.03 dB, which is the theory's figure as mu tends to 0.
    const LEAST_DB: f64 = 6.0;
    let setup = "8 channels with one path and signals of their own, L = 32 and mu = 0.001. Each figure \
        is how far the excess error lies below that of `independent`.";
    let mut section = Section::new("What a link gains", setup);
    for (name, colour) in [("white", WHITE), ("coloured", RED)] {
        let [alone, shared, diffusion] =
            [Link::Independent, Link::Shared, Link::Diffusion].map(|link| {
                let mut trial = Trial::linked(lms(32), MUS, link, 8);
                mean(
                    Scene::new(lms(32), &[[colour; 2]; 8], 1)
                        .steady(&mut trial, SAMPLES / 8)
                        .excess,
                )
            });
        for (link, excess) in [("shared", shared), ("diffusion", diffusion)] {
            let (what, db) = (format!("`{link}`, {name} signals"), decibels(alone / excess));
            let said = format!("{:.2} dB, and at least {LEAST_DB}", decibels(8.0));
            section.check(&what, said, format!("{db:.2} dB"), db >= LEAST_DB);
        }
    }
    section
}
