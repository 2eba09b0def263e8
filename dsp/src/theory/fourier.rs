//! Transforms of sequences of any length and scale, to single precision.

use rustfft::num_complex::{Complex32, Complex64};
use rustfft::{Fft, FftPlanner};

/// The discrete Fourier transform of `values`, padded with zeros to `size`.
pub fn spectrum(values: &[f64], size: usize) -> Vec<Complex64> {
    transform(&*FftPlanner::new().plan_fft_forward(size), values.iter().map(Complex64::from))
}

/// The full convolution.
pub fn convolve(a: &[f64], b: &[f64]) -> Vec<f64> {
    let length = (a.len() + b.len()).saturating_sub(1);
    let fft = FftPlanner::new().plan_fft_forward(length.next_power_of_two());
    let [a, b] = [a, b].map(|values| transform(&*fft, values.iter().map(Complex64::from)));
    // A forward transform of the conjugate is the inverse.
    let values = transform(&*fft, a.iter().zip(&b).map(|(a, b)| (a * b).conj()));
    values[..length].iter().map(|value| value.re / fft.len() as f64).collect()
}

/// It borrows the engine's `f32` transforms, as a second set would double the time to compile.
fn transform(
    fft: &dyn Fft<f32>,
    values: impl Iterator<Item = Complex64> + Clone,
) -> Vec<Complex64> {
    let peak = values.clone().fold(f64::MIN_POSITIVE, |peak, z| peak.max(z.l1_norm()));
    let scaled = values.map(|z| Complex32::new((z.re / peak) as f32, (z.im / peak) as f32));
    let mut bins: Vec<_> = scaled.collect();
    bins.resize(fft.len(), Complex32::ZERO);
    fft.process(&mut bins);
    bins.iter().map(|z| Complex64::new(z.re.into(), z.im.into()) * peak).collect()
}
