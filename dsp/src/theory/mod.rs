//! What the papers predict of a filter. All of it allocates, so none of it suits an audio thread.
//!
//! Results I to VI are those of Solo, "LMS: past, present and future". He writes of LMS. WSLMS and
//! PWS are LMS too, on a regressor of the K free taps and then the shared sum. Weights come in that
//! order here, and steps as a pair of raw mus: the free weights' and the shared one's.
//!
//! ```
//! use sordino_dsp::Shape;
//! use sordino_dsp::theory::{Autocovariance, Model, Node};
//!
//! let coloured = Autocovariance::autoregressive(0.8, 1.0);
//! let node = Node { input: coloured.clone(), noise: coloured };
//! let model = Model::single(Shape { length: 4, free: 4 }, node);
//!
//! // Were either signal white, it would be 0.002.
//! assert!((model.excess_error([0.001, 0.0]) - 0.00911).abs() < 1e-5);
//! ```

mod autocovariance;
mod averaged;
mod evidence;
mod forecast;
mod fourier;
mod model;
mod settling;
#[cfg(test)]
mod tests;

pub use self::autocovariance::Autocovariance;
pub use self::averaged::Averaged;
pub use self::evidence::Evidence;
pub use self::forecast::{Forecast, Landmarks};
pub use self::model::{Model, Node};
pub use self::settling::{Settling, UNSETTLED};
use crate::settings::Shape;

/// The most free taps for which matrices are decomposed. Above it, traces and spectra serve.
pub const MAX_EXACT: usize = 256;

/// What the steps are normalised by: the sum of the squares of the `free` first of `taps`, and the
/// square of the sum of the rest.
pub fn sizes(taps: &[f32], free: usize) -> [f64; 2] {
    let taps = || taps.iter().map(|&x| f64::from(x));
    [taps().take(free).map(|x| x * x).sum(), taps().skip(free).sum::<f64>().powi(2)]
}

/// Equations (22) and (23) for taps of these [`sizes`], which are (16) under LMS and (21) under WSLMS.
///
/// The first cancels the current error. The second is as printed, and so L - K times smaller than
/// the step that would. A step with no taps is infinite.
pub fn optimal_steps(shape: Shape, [free, shared]: [f64; 2]) -> [f64; 2] {
    [1.0 / free, 1.0 / (shape.shared() as f64 * shared)]
}

fn dot(a: &[f64], b: &[impl Copy + Into<f64>]) -> f64 {
    a.iter().zip(b).map(|(a, &b)| a * b.into()).sum()
}

/// The point above zero at which `holds` stops holding, if it does so once and for good.
fn boundary(holds: impl Fn(f64) -> bool) -> f64 {
    // Positive numbers order as their bits do, so this halves the range of any scale.
    let (mut low, mut high) = (0, f64::INFINITY.to_bits());
    while high - low > 1 {
        let middle = u64::midpoint(low, high);
        *if holds(f64::from_bits(middle)) { &mut low } else { &mut high } = middle;
    }
    f64::from_bits(high)
}
