//! The three chaotic signals. The paper names them, but gives no settings, so these are usual ones.

use super::mean;

/// The samples that are dropped while an orbit finds its attractor.
const RUN_IN: usize = 1_000;
/// The steps of integration in one sample.
const SUBSTEPS: usize = 20;

pub const MACKEY_GLASS: &str = "Mackey-Glass has delay 17, gain 0.2, decay 0.1 and power 10, and is \
    sampled once a time unit.";
pub const OTHERS: &str = "Saito is x1 of the four-dimensional hysteresis circuit with α 7.5 and 15, \
    β 0.16 and 0.097 and η 1.3, every 0.1. Lorenz is x at σ 10, ρ 28 and β 8/3, every 0.01.";

/// x' = 0.2 x(t - 17) / (1 + x(t - 17)^10) - 0.1 x, in Euler steps.
pub fn mackey_glass(length: usize) -> Vec<f32> {
    let mut past = std::collections::VecDeque::from(vec![1.2f64; 17 * SUBSTEPS + 1]);
    sampled(length, || {
        let (late, x) = (past[0], past[past.len() - 1]);
        past.pop_front();
        past.push_back(x + (0.2 * late / (1.0 + late.powi(10)) - 0.1 * x) / SUBSTEPS as f64);
        x
    })
}

/// Two unstable oscillators, whose common centre a relay flips when their sum passes a threshold.
pub fn saito(length: usize) -> Vec<f32> {
    let (mut state, mut relay) = ([0.1, 0.0, 0.1, 0.0], 1.0);
    sampled(length, || {
        if relay * (state[0] + state[2]) < -1.0 {
            relay = -relay;
        }
        let oscillator = |x: f64, y: f64, alpha: f64, beta: f64| {
            let centre = 1.3 * beta / (1.0 - beta) * relay;
            let (x, y) = (x - centre, y - centre / beta);
            [y - x, alpha * (beta * y - x)]
        };
        state = midpoint(state, 0.1 / SUBSTEPS as f64, |[x1, y1, x2, y2]| {
            let ([a, b], [c, d]) = (oscillator(x1, y1, 7.5, 0.16), oscillator(x2, y2, 15.0, 0.097));
            [a, b, c, d]
        });
        state[0]
    })
}

pub fn lorenz(length: usize) -> Vec<f32> {
    let mut state = [1.0; 3];
    sampled(length, || {
        state = midpoint(state, 0.01 / SUBSTEPS as f64, |[x, y, z]| {
            [10.0 * (y - x), x * (28.0 - z) - y, x * y - 8.0 / 3.0 * z]
        });
        state[0]
    })
}

/// Less its mean.
pub fn centred(signal: &[f32]) -> Vec<f32> {
    let mean = mean(signal.iter().map(|&x| x.into())) as f32;
    signal.iter().map(|x| x - mean).collect()
}

fn sampled(length: usize, mut substep: impl FnMut() -> f64) -> Vec<f32> {
    let orbit = std::iter::repeat_with(|| substep() as f32);
    orbit.step_by(SUBSTEPS).skip(RUN_IN).take(length).collect()
}

/// One step of the midpoint method.
fn midpoint<const N: usize>(
    at: [f64; N],
    dt: f64,
    slope: impl Fn([f64; N]) -> [f64; N],
) -> [f64; N] {
    let along = |slope: [f64; N], dt: f64| std::array::from_fn(|i| at[i] + dt * slope[i]);
    along(slope(along(slope(at), dt / 2.0)), dt)
}
