//! Solo's results for one node: the averaged system, and Results I to III.

use sordino_dsp::theory::Model;
use sordino_dsp::{Matrix, Shape};
use sordino_tests::monte_carlo::{Colour, RED, Scene, Steady, WHITE, node};
use sordino_tests::trial::Trial;

use super::plot::{Figure, Panel};
use super::report::{Section, TOLERANCE, figure, list};
use super::{decibels, lms, mean, squared_distance};

pub const SHAPE: Shape = lms(4);
/// Small against every input's power, with the shared weight's smaller still, as its sum is larger.
pub const MUS: [f64; 2] = [1e-3, 2.5e-4];
/// Enough that chance moves an excess error by about 1%.
const SAMPLES: usize = 8_000_000;

/// Hovering is watched until mu t reaches this, and looked at this often.
const HORIZON: f64 = 10.0;
const LOOKS: usize = 100;
const RUNS: u64 = 20;

pub fn hovering() -> Section {
    let setup = format!(
        "L = 4, with input at a pole of 0.8 and white noise of a tenth its power. The distance from the \
         averaged system is the largest until mu t = {HORIZON}, and the mean of {RUNS} runs."
    );
    let mut section = Section::new("Result I: hovering about the averaged system", setup);
    let colours = [RED, Colour { variance: 0.1, ..WHITE }];
    let (mut distances, mut curves) = (vec![], vec![]);
    for mu in [1e-2, 1e-3, 1e-4] {
        let averaged = Model::single(SHAPE, node(colours)).averaged([mu, 0.0]).expect("L is small");
        let (mut trial, stride) =
            (Trial::single(SHAPE, [mu, 0.0]), (HORIZON / mu) as usize / LOOKS);
        let run = |seed| -> Vec<[Vec<f64>; 2]> {
            let mut scene = Scene::new(SHAPE, &[colours], seed);
            let start: Vec<f64> = scene.path.iter().map(|weight| -weight).collect();
            trial.restart();
            let look = |look: usize| {
                scene.play(&mut trial, stride);
                [
                    scene.weight_errors(&trial).remove(0),
                    averaged.weight_error(&start, look * stride),
                ]
            };
            (1..=LOOKS).map(look).collect()
        };
        let runs: Vec<_> = (0..RUNS).map(run).collect();
        let furthest = |run: &Vec<[Vec<f64>; 2]>| {
            run.iter()
                .map(|[found, averaged]| squared_distance(found, averaged))
                .fold(0.0, f64::max)
        };
        distances.push(mean(runs.iter().map(furthest).map(f64::sqrt)));

        let curve = |which: usize| {
            let size = |look: usize| decibels(squared_distance(&runs[0][look][which], &[0.0; 4]));
            (0..LOOKS).map(|look| (((look + 1) * stride) as f64 * mu, size(look))).collect()
        };
        curves.push((format!("mu = {mu}"), curve(0)));
        if curves.len() == 3 {
            curves.push(("averaged system".into(), curve(1)));
        }
    }
    let shrinks = distances.is_sorted_by(|a, b| *a > 2.0 * b);
    let what = "Distance at mu = 0.01, 0.001, 0.0001";
    section.check(what, "shrinks with mu", list(distances, figure), shrinks);

    let (mut scene, mut trial) = (Scene::new(SHAPE, &[colours], 1), Trial::single(SHAPE, MUS));
    let first = scene.steady(&mut trial, SAMPLES / 4).covariance.trace();
    let second = scene.measure(&mut trial, SAMPLES / 4).covariance.trace();
    let what = "The weights' squared error in two successive long runs";
    section.check(what, "does not die away", list([first, second], figure), second > 0.7 * first);

    let axes = ["mu t", "squared error of the weights, dB"];
    let panel = Panel::new("One run at each step", axes, curves);
    section.figure = Some(Figure { file: "hovering.png", panels: vec![panel] });
    section
}

/// Checks a measured covariance of the weights against the Lyapunov equation's.
pub fn check_covariance(section: &mut Section, what: &str, model: &Model, found: &Matrix) {
    let predicted = model.averaged(MUS).expect("L is small").covariance();
    let miss = (found - &predicted).norm() / predicted.norm();
    let found = format!("{}, entries {:.1}% off", figure(found.trace()), 100.0 * miss);
    section.check(what, format!("trace {}", figure(predicted.trace())), found, miss <= TOLERANCE);
}

/// What the formulas give if all signals are taken for white.
pub fn whitened(colours: [Colour; 2]) -> [Colour; 2] {
    colours.map(|colour| Colour { pole: 0.0, ..colour })
}

pub fn steady_state() -> Section {
    let setup = format!(
        "L = 4, mu = {} and {} million samples. Signals have unit variance, and a coloured one has a \
         pole at 0.8. The excess error is the power of x·w~.",
        MUS[0],
        SAMPLES / 1_000_000
    );
    let mut section = Section::new("Results II and III: one node's steady state", setup);
    let mut run = |name: &str, shape, colours| -> Steady {
        let model = Model::single(shape, node(colours));
        let steady =
            Scene::new(shape, &[colours], 1).steady(&mut Trial::single(shape, MUS), SAMPLES);
        check_covariance(&mut section, &format!("II, {name}"), &model, &steady.covariance);
        section.check_near(
            &format!("III halved, {name}"),
            model.excess_error(MUS),
            steady.excess[0],
        );
        steady
    };
    run("both white", SHAPE, [WHITE, WHITE]);
    let input = run("coloured input", SHAPE, [RED, WHITE]).excess[0];
    let noise = run("coloured noise", SHAPE, [WHITE, RED]).excess[0];
    let both = run("both coloured", SHAPE, [RED, RED]);
    run("both coloured, PWS at K = 2", Shape { free: 2, ..SHAPE }, [RED, RED]);
    run("both coloured, WSLMS", Shape { free: 0, ..SHAPE }, [RED, RED]);

    let excess = |colours| Model::single(SHAPE, node(colours)).excess_error(MUS);
    section.claim_near("III as printed, both coloured", 2.0 * excess([RED, RED]), both.excess[0]);
    section.claim_near(
        "III halved, against E[e²] less the noise",
        excess([RED, RED]),
        both.surplus[0],
    );
    let white = excess(whitened([RED, RED]));
    section.check_near("White-noise formula, coloured input", white, input);
    section.check_near("White-noise formula, coloured noise", white, noise);
    section.claim_near("White-noise formula, both coloured", white, both.excess[0]);
    section
}
