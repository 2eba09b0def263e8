//! The theory against its own equations, written out plainly. `tests/engine` holds it to the filter.

use nalgebra::DVector;

use super::*;
use crate::network::{Matrix, Network};

const PWS: Shape = Shape { length: 9, free: 4 };
const MUS: [f64; 2] = [0.01, 0.002];

fn lms(length: usize) -> Shape {
    Shape { length, free: length }
}

/// Of unit variances.
fn node(input_pole: f64, noise_pole: f64) -> Node {
    let [input, noise] = [input_pole, noise_pole].map(|p| Autocovariance::autoregressive(p, 1.0));
    Node { input, noise }
}

/// E[u(t + lag) u(t)ᵀ], where u is the free taps and the shared sum.
fn lagged(shape: Shape, x: &Autocovariance, lag: isize) -> Matrix {
    let Shape { length, free } = shape;
    let gamma = |i, j| x.at((lag + j as isize - i as isize).unsigned_abs());
    let sums = Matrix::from_fn(length.min(free + 1), length, |i, l| f64::from(i == l.min(free)));
    &sums * Matrix::from_fn(length, length, gamma) * sums.transpose()
}

/// F(0), as in Result II.
fn drive(shape: Shape, Node { input, noise }: &Node) -> Matrix {
    (-99..=99).map(|lag| lagged(shape, input, lag) * noise.at(lag.unsigned_abs())).sum()
}

fn steps() -> Matrix {
    Matrix::from_fn(5, 5, |i, j| f64::from(i == j) * MUS[i / 4])
}

fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() < tolerance, "{found} is not {expected}");
}

#[test]
fn the_covariance_solves_the_lyapunov_equation_and_its_trace_is_the_excess_error() {
    let node = node(0.8, -0.5);
    let model = Model::single(PWS, node.clone());
    let (averaged, mu, r) = (model.averaged(MUS).unwrap(), steps(), lagged(PWS, &node.input, 0));
    let (p, f) = (averaged.covariance(), &mu * drive(PWS, &node) * &mu);
    assert!((&mu * &r * &p + &p * &r * &mu - &f).norm() < 1e-5 * f.norm());
    assert_near(model.excess_error(MUS), (r * p).trace(), 1e-5);
    assert_near(averaged.excess_error_at(&node.input), model.excess_error(MUS), 1e-5);
}

#[test]
fn a_networks_equation_weighs_each_node_by_its_influence() {
    let shares = Matrix::from_row_slice(2, 2, &[0.9, 0.3, 0.1, 0.7]);
    let (network, nodes) = (Network::consensus(shares).unwrap(), [node(0.8, 0.6), node(-0.3, 0.2)]);
    let model = Model::network(lms(6), &network, &nodes).unwrap();
    let a = lagged(lms(6), &nodes[0].input, 0) * 0.75 + lagged(lms(6), &nodes[1].input, 0) * 0.25;
    let f = drive(lms(6), &nodes[0]) * 0.5625 + drive(lms(6), &nodes[1]) * 0.0625;
    let p = model.averaged(MUS).unwrap().covariance() / MUS[0];
    assert!((&a * &p + &p * &a - &f).norm() < 1e-5 * f.norm());
    assert_near(model.excess_error(MUS), MUS[0] * f.trace() / 2.0, 1e-5);
    assert!(Model::network(lms(6), &network, &nodes[..1]).is_err());
}

#[test]
fn the_averaged_system_is_the_recursion_of_equation_2_4() {
    let (node, start) = (node(0.8, 0.0), [1.0, -0.5, 0.2, 0.7, 0.1]);
    let step = Matrix::identity(5, 5) - steps() * lagged(PWS, &node.input, 0);
    let expected = (0..50).fold(DVector::from_row_slice(&start), |m, _| &step * m);
    let found = Model::single(PWS, node).averaged(MUS).unwrap().weight_error(&start, 50);
    assert!((DVector::from_vec(found) - expected).norm() < 1e-12);
}

#[test]
fn the_averaged_system_is_stable_up_to_two_over_the_largest_eigenvalue() {
    // The eigenvalues are 1.5 and 0.5.
    let model = Model::single(lms(2), node(0.5, 0.0));
    let stable = |mu| model.averaged([mu, 0.0]).unwrap().is_stable();
    assert!(stable(1.33) && !stable(1.34));

    let constant = Node { input: Autocovariance(vec![1.0; 4]), ..node(0.0, 0.0) };
    let averaged = Model::single(lms(4), constant).averaged(MUS).unwrap();
    assert!(!averaged.is_stable(), "three modes are never learned");
    assert_near(averaged.covariance().trace(), MUS[0] / 2.0, 1e-5);
}

#[test]
fn the_limit_is_where_the_weights_mean_square_stops_shrinking() {
    let (nodes, shape) = (vec![node(0.7, 0.0); 3], lms(5));
    let (network, r) =
        (Network::consensus(Network::complete(3)), lagged(shape, &nodes[0].input, 0));
    let linked = Model::network(shape, &network.unwrap(), &nodes).unwrap();
    for (model, count) in [(Model::single(shape, nodes[0].clone()), 1.0), (linked, 3.0)] {
        // The fourth moments of a mean of Gaussian gradients.
        let grows = |mu: f64| {
            let next = |p: Matrix, _| {
                let (rp, rpr) = (&r * &p, &r * &p * &r);
                let fourth = &rpr + (&rpr + &r * rp.trace()) / count;
                &p - (&rp + &p * &r) * mu + fourth * mu * mu
            };
            let late = (0..200).fold(Matrix::identity(5, 5), next);
            next(late.clone(), 0).trace() > late.trace()
        };
        let limit = model.limits([0.0; 2])[0];
        assert!(!grows(0.99 * limit) && grows(1.01 * limit), "{count} nodes");
    }
}

#[test]
fn one_step_uses_up_the_others_room() {
    let model = Model::single(PWS, node(0.0, 0.0));
    let [free, shared] = model.limits([0.0; 2]);
    assert_near(free, 2.0 / 6.0, 1e-9);
    assert_near(shared, 2.0 / 15.0, 1e-9);
    assert_near(model.limits([0.0, shared / 4.0])[0], 0.75 * free, 1e-9);
    assert_eq!(model.limits([2.0 * free, 0.0])[1], 0.0);
}

#[test]
fn traces_and_spectra_take_over_from_the_matrices_without_a_jump() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut path: Vec<f64> = (0..MAX_EXACT).map(|_| random.f64() - 0.5).collect();
    let [exact, long] = [0, 1].map(|more| Model::single(lms(MAX_EXACT + more), node(0.8, 0.0)));
    assert!(exact.averaged(MUS).is_some() && long.averaged(MUS).is_none());
    assert_near(long.limits([0.0; 2])[0], exact.limits([0.0; 2])[0], 0.01);
    let settling = exact.settling([1e-4, 0.0], &path, 0.1);
    path.push(0.0);
    assert_near(long.settling([1e-4, 0.0], &path, 0.1), settling, 0.05);
}

#[test]
fn white_input_settles_at_one_rate_and_too_large_a_step_never_does() {
    let model = Model::single(lms(3), node(0.0, 0.0));
    assert_near(model.settling(MUS, &[1.0, 2.0, 3.0], 0.1), 0.1f64.ln() / 0.99f64.ln(), 1e-9);
    assert_eq!(model.settling([2.5, 0.0], &[1.0, 2.0, 3.0], 0.1), f64::INFINITY);
}

#[test]
fn correlating_weights_is_multiplying_by_the_covariance_matrix() {
    let (node, weights) = (node(0.8, 0.0), [1.0, -0.5, 0.2, 0.7, 0.1]);
    let expected = lagged(PWS, &node.input, 0) * DVector::from_row_slice(&weights);
    let found = DVector::from_vec(Model::single(PWS, node).correlate(&weights));
    assert!((found - &expected).norm() < 1e-6 * expected.norm());
}

#[test]
fn a_measured_autocovariance_is_the_mean_of_the_lagged_products_at_any_level() {
    for level in [1e-12, 1e6] {
        let measured = Autocovariance::measure(&[1.0, 2.0, -1.0, 3.0].map(|x| x * level), 3);
        for (lag, sum) in [15.0, -3.0, 5.0].into_iter().enumerate() {
            assert_near(measured.at(lag), sum / 4.0 * f64::from(level).powi(2), 1e-5);
        }
    }
}

#[test]
fn silence_predicts_no_error_no_limit_and_no_settling() {
    for input in [Autocovariance::measure(&[], 9), Autocovariance::measure(&[0.0; 99], 9)] {
        let model = Model::single(PWS, Node { input, ..node(0.0, 0.0) });
        assert_eq!(model.excess_error(MUS), 0.0);
        assert_eq!(model.limits(MUS), [f64::INFINITY; 2]);
        assert_eq!(model.settling(MUS, &[1.0; 5], 0.1), f64::INFINITY);
    }
}

#[test]
fn the_optimal_steps_are_equations_22_and_23() {
    let sizes = sizes(&[1.0, -2.0, 3.0, 1.0, 1.0], 2);
    assert_eq!(optimal_steps(Shape { length: 5, free: 2 }, sizes), [1.0 / 5.0, 1.0 / 75.0]);
}
