//! The theory against the filter, by Monte Carlo. `cargo xtask paper` has longer runs of the same.

use sordino_dsp::theory::Model;
use sordino_dsp::{Network, Shape};
use sordino_tests::monte_carlo::*;
use sordino_tests::trial::Trial;

const SHAPE: Shape = Shape { length: 16, free: 16 };
const MUS: [f64; 2] = [5e-4, 5e-5];
/// Chance then moves an excess error by about 2%.
const SAMPLES: usize = 1_000_000;

#[track_caller]
fn assert_near(found: f64, predicted: f64) {
    assert!((found / predicted - 1.0).abs() < 0.1, "{found} was predicted as {predicted}");
}

#[test]
fn one_filters_excess_error_is_as_predicted_whatever_the_colours() {
    for colours in [[WHITE, WHITE], [RED, WHITE], [WHITE, RED], [RED, RED]] {
        for shape in [SHAPE, Shape { free: 12, ..SHAPE }] {
            let steady =
                Scene::new(shape, &[colours], 1).steady(&mut Trial::single(shape, MUS), SAMPLES);
            let model = Model::single(shape, node(colours));
            assert_near(steady.excess[0], model.excess_error(MUS));
            assert_near(
                steady.covariance.trace(),
                model.averaged(MUS).unwrap().covariance().trace(),
            );
        }
    }
}

#[test]
fn each_node_of_a_network_has_the_predicted_excess_error_white_or_coloured() {
    let cases = [
        (Network::adapt_then_combine(uneven_shares()), [[0.0; 2]; 4]),
        (Network::consensus(uneven_shares()), [[0.8, 0.6], [0.5, 0.8], [-0.4, -0.6], [0.6, 0.7]]),
    ];
    for (network, poles) in cases {
        let (network, colours) = (network.unwrap(), uneven_nodes(poles));
        let mut trial = Trial::network(SHAPE, MUS, &network);
        let steady = Scene::new(SHAPE, &colours, 1).steady(&mut trial, SAMPLES);
        let model = Model::network(SHAPE, &network, &colours.map(node)).unwrap();
        for (&found, node) in steady.excess.iter().zip(colours.map(node)) {
            assert_near(found, model.averaged(MUS).unwrap().excess_error_at(&node.input));
        }
        let mean = steady.excess.iter().zip(network.influence()).map(|(x, alpha)| alpha * x).sum();
        assert_near(mean, model.excess_error(MUS));
    }
}
