//! A short-time Fourier transform that resolves like a long window and is as late as a short one.
//!
//! The analysis window rises slowly and falls within one hop. The synthesis window covers only the
//! last two hops, where the product of the two is a Hann window, so the frames add up to the input.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::FRAME_S;

/// Long enough to part the harmonics of a low voice.
const WINDOW_S: f32 = 0.032;

/// Windows a signal and transforms it.
pub struct Analysis {
    /// Scaled so that white noise of one power gives that power in every bin.
    window: Vec<f32>,
    fft: Arc<dyn RealToComplex<f32>>,
    frame: Vec<f32>,
    scratch: Vec<Complex32>,
}

impl Analysis {
    pub fn new(mut window: Vec<f32>) -> Self {
        let scale = window.iter().map(|w| w * w).sum::<f32>().sqrt().recip();
        window.iter_mut().for_each(|w| *w *= scale);
        let fft = RealFftPlanner::new().plan_fft_forward(window.len());
        Self { window, frame: fft.make_input_vec(), scratch: fft.make_scratch_vec(), fft }
    }

    pub fn size(&self) -> usize {
        self.window.len()
    }

    pub fn make_spectrum(&self) -> Vec<Complex32> {
        self.fft.make_output_vec()
    }

    /// Transforms `size` samples into `spectrum`, and adds `weight` times each bin's power to `power`.
    #[inline(always)]
    pub fn run(
        &mut self,
        signal: &[f32],
        spectrum: &mut [Complex32],
        weight: f32,
        power: &mut [f32],
    ) {
        for ((out, x), w) in self.frame.iter_mut().zip(signal).zip(&self.window) {
            *out = x * w;
        }
        // It fails only on wrong lengths, and these come from the plan.
        let _ = self.fft.process_with_scratch(&mut self.frame, spectrum, &mut self.scratch);
        power.iter_mut().zip(spectrum).for_each(|(sum, bin)| *sum += weight * bin.norm_sqr());
    }
}

/// Turns spectra back into a signal.
pub struct Synthesis {
    /// Two hops long.
    window: Vec<f32>,
    fft: Arc<dyn ComplexToReal<f32>>,
    frame: Vec<f32>,
    scratch: Vec<Complex32>,
}

impl Synthesis {
    /// Weights `spectrum` by `real` + j `imaginary`, which may end early, and moves `overlap` on by
    /// one hop. Its first half is then finished signal, and its second waits for the next frame.
    #[inline(always)]
    pub fn run(
        &mut self,
        spectrum: &mut [Complex32],
        real: &[f32],
        imaginary: &[f32],
        overlap: &mut [f32],
    ) {
        let (turned, rest) = spectrum.split_at_mut(imaginary.len());
        for ((bin, &re), &im) in turned.iter_mut().zip(real).zip(imaginary) {
            *bin *= Complex32::new(re, im);
        }
        rest.iter_mut().zip(&real[imaginary.len()..]).for_each(|(bin, gain)| *bin *= gain);
        // The first and last bins stay real, which is all that it checks but lengths.
        let _ = self.fft.process_with_scratch(spectrum, &mut self.frame, &mut self.scratch);

        let hop = self.window.len() / 2;
        overlap.copy_within(hop.., 0);
        overlap[hop..].fill(0.0);
        let newest = &self.frame[self.frame.len() - 2 * hop..];
        for ((sum, x), w) in overlap.iter_mut().zip(newest).zip(&self.window) {
            *sum += x * w;
        }
    }
}

/// The samples from one frame to the next.
pub fn hop(rate: f32) -> usize {
    (FRAME_S * rate + 1e-3) as usize
}

/// The matched pair of transforms for a sample rate.
pub fn plan(rate: f32) -> (Analysis, Synthesis) {
    let (size, hop) = (fast_size(WINDOW_S * rate), hop(rate));
    let quarter_sine =
        |i: usize, length: usize| (0.5 * PI * (i as f32 + 0.5) / length as f32).sin();
    let rise = (0..size - hop).map(|i| quarter_sine(i, size - hop).powi(2));
    let fall = (0..hop).rev().map(|i| quarter_sine(i, hop));
    let analysis = Analysis::new(rise.chain(fall).collect());

    let under_synthesis = analysis.window[size - 2 * hop..].iter().enumerate();
    let window = under_synthesis.map(|(i, w)| quarter_sine(i, hop).powi(2) / (w * size as f32));
    let fft = RealFftPlanner::new().plan_fft_inverse(size);
    let (frame, scratch) = (fft.make_output_vec(), fft.make_scratch_vec());
    let synthesis = Synthesis { window: window.collect(), fft, frame, scratch };
    (analysis, synthesis)
}

/// The first multiple of 8 from about `samples` on that has no prime factor above 5.
fn fast_size(samples: f32) -> usize {
    const MANY_SMALL_FACTORS: u64 = 2u64.pow(12) * 3u64.pow(7) * 5u64.pow(5);
    let mut size = (samples.round() as u64).next_multiple_of(8);
    while !MANY_SMALL_FACTORS.is_multiple_of(size) {
        size += 8;
    }
    size as usize
}
