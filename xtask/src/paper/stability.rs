//! The steps at which filters diverge, against assumption A2, Result IV and the mean-square limit.

use sordino_dsp::theory::{Autocovariance, Model, Node};
use sordino_dsp::{Matrix, Network, Shape};
use sordino_tests::signals::hiss;
use sordino_tests::trial::Trial;

use super::lms;
use super::report::Section;

const SAMPLES: usize = 20_000;
/// The search starts from this range of steps, and halves its logarithm this often: to 0.2%.
const RANGE: [f64; 2] = [1e-4, 10.0];
const HALVINGS: usize = 13;

/// The step from which filters diverge, as they learn to copy their `inputs` in a little noise.
fn diverges_at(shape: Shape, network: &Network, inputs: &[Vec<f32>]) -> f64 {
    let noisy =
        |(x, seed): (&Vec<f32>, u64)| sordino_tests::signals::add(x, &hiss(SAMPLES, -20.0, seed));
    let signals: Vec<_> = inputs.iter().zip(100..).map(noisy).collect();
    let [mut low, mut high] = RANGE;
    for _ in 0..HALVINGS {
        let mu = (low * high).sqrt();
        let mut trial = Trial::network(shape, [mu; 2], network);
        trial.errors(inputs, &signals);
        *if trial.has_diverged() { &mut high } else { &mut low } = mu;
    }
    high
}

fn model(shape: Shape, network: &Network, inputs: impl Iterator<Item = Autocovariance>) -> Model {
    let nodes = inputs.map(|input| Node { input, noise: Autocovariance::default() });
    Model::network(shape, network, &nodes.collect::<Vec<_>>()).expect("each node has an input")
}

/// 2 / ρ(A).
fn averaged_limit(model: &Model) -> f64 {
    2.0 / model.averaged([1.0; 2]).expect("L is small").spectral_radius()
}

fn connected(shares: Matrix) -> Network {
    Network::adapt_then_combine(shares).expect("the shares are sound")
}

/// The predicted and the measured limit for one tap on inputs of random sign and these `powers`.
fn with_steady_power(shares: Matrix, powers: &[f64]) -> [f64; 2] {
    let signs = |(&power, seed): (&f64, u64)| -> Vec<f32> {
        hiss(SAMPLES, 0.0, seed).iter().map(|x| x.signum() * power.sqrt() as f32).collect()
    };
    let (network, inputs) = (connected(shares), powers.iter().zip(0..).map(signs));
    let model = model(lms(1), &network, powers.iter().map(|&power| Autocovariance::white(power)));
    [averaged_limit(&model), diverges_at(lms(1), &network, &inputs.collect::<Vec<_>>())]
}

/// The model and the measured limit for like nodes with Gaussian inputs of unit variance.
fn gaussian(shape: Shape, shares: Matrix, pole: f64) -> (Model, f64) {
    let network = connected(shares);
    let input = |seed| {
        let mut x = hiss(SAMPLES, 10.0 * (1.0 - pole * pole).log10() as f32, seed as u64);
        (1..SAMPLES).for_each(|n| x[n] += pole as f32 * x[n - 1]);
        x
    };
    let inputs: Vec<_> = (0..network.nodes()).map(input).collect();
    let colours = inputs.iter().map(|_| Autocovariance::autoregressive(pole, 1.0));
    (model(shape, &network, colours), diverges_at(shape, &network, &inputs))
}

pub fn limits() -> Section {
    let setup = format!(
        "The least mu at which the error passes 650 within {SAMPLES} samples. One tap on an input of \
         random sign is its own averaged system. The other inputs are Gaussian, of unit variance, and \
         have L = 32."
    );
    let mut section = Section::new("A2 and Result IV: stability", setup);
    let [said, found] = with_steady_power(Network::complete(1), &[2.0]);
    section.check_near("A2, one tap, random sign", said, found);
    let (powers, trust) = ([0.5, 1.0, 4.0, 1.0], [0.4, 0.3, 0.1, 0.2]);
    let [said, found] = with_steady_power(Matrix::from_fn(4, 4, |l, _| trust[l]), &powers);
    section.check_near("IV, the same, 4 unlike nodes that all combine", said, found);
    let [said, found] = with_steady_power(Network::ring(4), &powers);
    section.claim_near("IV, the same on a ring", said, found);

    let (model, found) = gaussian(lms(32), Network::complete(1), 0.0);
    section.claim_near("A2 taken for the filter's limit, white", averaged_limit(&model), found);
    section.check_near("Mean-square limit, white", model.limits([0.0; 2])[0], found);
    for (what, shape, shares, pole) in [
        ("pole at 0.8", lms(32), Network::complete(1), 0.8),
        ("white, WSLMS", Shape { length: 32, free: 0 }, Network::complete(1), 0.0),
        ("white, 8 shared channels", lms(32), Network::complete(8), 0.0),
        ("white, a ring of 8", lms(32), Network::ring(8), 0.0),
    ] {
        let (model, found) = gaussian(shape, shares, pole);
        let said = model.limits([0.0; 2])[usize::from(shape.free == 0)];
        section.claim_near(&format!("Mean-square limit, {what}"), said, found);
    }
    section
}
