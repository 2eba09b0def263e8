//! Solo's regression problem (2.1), for Monte Carlo runs against the theory: at each node the signal
//! is the input through one common path, plus noise.

use sordino_dsp::theory::{Autocovariance, Node};
use sordino_dsp::{Matrix, Shape};

use crate::trial::Trial;

/// The first weights of the path. Any others are zero.
const PATH: [f64; 4] = [0.9, 0.3, 0.5, -0.1];
/// The samples between two looks at the weights.
const STRIDE: usize = 512;

/// A first-order autoregression. With a pole of 0 it is white.
#[derive(Clone, Copy)]
pub struct Colour {
    pub pole: f64,
    pub variance: f64,
}

/// Of unit variance.
pub const WHITE: Colour = Colour { pole: 0.0, variance: 1.0 };
/// Likewise, and as coloured as the input of the first paper's Simulation 2a.
pub const RED: Colour = Colour { pole: 0.8, variance: 1.0 };

/// What the theory knows of a node with this input and noise.
pub fn node(colours: [Colour; 2]) -> Node {
    let [input, noise] = colours.map(|c| Autocovariance::autoregressive(c.pole, c.variance));
    Node { input, noise }
}

/// Means over a run.
pub struct Steady {
    /// E[(x·w~)²] at each node.
    pub excess: Vec<f64>,
    /// E[e²] less the noise's power at each node.
    pub surplus: Vec<f64>,
    /// Of the first node's weights about the path.
    pub covariance: Matrix,
}

/// The signals, as they run on.
pub struct Scene {
    /// The true weights.
    pub path: Vec<f64>,
    /// The same for each tap, as far as they are not zero.
    taps: Vec<f32>,
    sources: Vec<[Source; 2]>,
    /// The end of each node's input so far.
    pasts: Vec<Vec<f32>>,
    random: fastrand::Rng,
}

impl Scene {
    /// Each of the `nodes` is an input's colour and a noise's.
    pub fn new(shape: Shape, nodes: &[[Colour; 2]], seed: u64) -> Self {
        let weight = |index: usize| PATH.get(index).copied().unwrap_or(0.0);
        let taps = (0..shape.length).map(|tap| weight(tap.min(shape.free)) as f32);
        let taps: Vec<f32> = taps.take_while(|&weight| weight != 0.0).collect();
        Self {
            path: (0..shape.weights()).map(weight).collect(),
            sources: nodes.iter().map(|node| node.map(|colour| Source(colour, 0.0))).collect(),
            pasts: vec![vec![0.0; taps.len()]; nodes.len()],
            taps,
            random: fastrand::Rng::with_seed(seed),
        }
    }

    /// Plays more `samples` to `trial`. Returns each node's error and noise.
    pub fn play(&mut self, trial: &mut Trial, samples: usize) -> [Vec<Vec<f32>>; 2] {
        let (mut inputs, mut noises, mut signals) = (vec![], vec![], vec![]);
        for (sources, past) in self.sources.iter_mut().zip(&mut self.pasts) {
            let [input, noise] = sources.each_mut().map(|s| s.next(samples, &mut self.random));
            let mut signal = noise.clone();
            past.extend(&input);
            for (lag, weight) in self.taps.iter().enumerate() {
                let delayed = &past[self.taps.len() - lag..];
                signal.iter_mut().zip(delayed).for_each(|(d, x)| *d += weight * x);
            }
            past.drain(..samples);
            inputs.push(input);
            noises.push(noise);
            signals.push(signal);
        }
        [trial.errors(&inputs, &signals), noises]
    }

    /// Puts `trial` on the path, lets its hovering build up for a twentieth of `samples`, and then
    /// measures that many.
    pub fn steady(&mut self, trial: &mut Trial, samples: usize) -> Steady {
        trial.set_weights(&vec![self.path.clone(); self.sources.len()]);
        (0..samples / STRIDE / 20).for_each(|_| drop(self.play(trial, STRIDE)));
        self.measure(trial, samples)
    }

    /// Measures the next `samples`.
    pub fn measure(&mut self, trial: &mut Trial, samples: usize) -> Steady {
        let (nodes, size, looks) = (self.sources.len(), self.path.len(), samples / STRIDE);
        let (mut excess, mut surplus) = (vec![0.0; nodes], vec![0.0; nodes]);
        let mut covariance = vec![0.0; size * size];
        for _ in 0..looks {
            let [errors, noises] = self.play(trial, STRIDE);
            for (k, (errors, noise)) in errors.iter().zip(&noises).enumerate() {
                let add = |[a, b]: [f32; 2], (e, n): (&f32, &f32)| {
                    [a + (e - n) * (e - n), b + (e - n) * (e + n)]
                };
                let sums = errors.iter().zip(noise).fold([0.0; 2], add);
                excess[k] += f64::from(sums[0]) / (looks * STRIDE) as f64;
                surplus[k] += f64::from(sums[1]) / (looks * STRIDE) as f64;
            }
            let error = &self.weight_errors(trial)[0];
            for (row, a) in covariance.chunks_mut(size).zip(error) {
                row.iter_mut().zip(error).for_each(|(sum, b)| *sum += a * b / looks as f64);
            }
        }
        assert!(!trial.has_diverged(), "there is no steady state");
        Steady { excess, surplus, covariance: Matrix::from_vec(size, size, covariance) }
    }

    /// Each node's weights less the path.
    pub fn weight_errors(&self, trial: &Trial) -> Vec<Vec<f64>> {
        let error =
            |weights: Vec<f64>| weights.iter().zip(&self.path).map(|(w, h)| w - h).collect();
        trial.weights().into_iter().map(error).collect()
    }
}

/// A signal's colour, and its last sample.
struct Source(Colour, f32);

impl Source {
    /// The theory asks only for second moments, so uniform noise drives it, which is quick to draw.
    fn next(&mut self, samples: usize, random: &mut fastrand::Rng) -> Vec<f32> {
        let Self(Colour { pole, variance }, last) = self;
        let (width, pole) =
            ((12.0 * *variance * (1.0 - *pole * *pole)).sqrt() as f32, *pole as f32);
        let mut signal = vec![0.0; samples];
        for x in &mut signal {
            *last = pole * *last + width * (random.f32() - 0.5);
            *x = *last;
        }
        signal
    }
}

/// Four nodes that trust each other unequally, on a line with one short cut.
pub fn uneven_shares() -> Matrix {
    #[rustfmt::skip]
    let shares = [
        0.6, 0.5, 0.0, 0.3,
        0.4, 0.2, 0.4, 0.0,
        0.0, 0.3, 0.3, 0.4,
        0.0, 0.0, 0.3, 0.3,
    ];
    Matrix::from_row_slice(4, 4, &shares)
}

/// Four nodes of unequal levels, with these poles in their inputs and noises.
pub fn uneven_nodes(poles: [[f64; 2]; 4]) -> [[Colour; 2]; 4] {
    let variances = [[1.0, 0.5], [0.5, 1.0], [2.0, 1.0], [1.0, 2.0]];
    std::array::from_fn(|k| [0, 1].map(|i| Colour { pole: poles[k][i], variance: variances[k][i] }))
}
