//! The Fourier transform between a frame of samples and tiles of bins.
//!
//! The even and the odd samples go through one complex transform of half the size, and are untangled
//! afterwards. Done a bin at a time, that would cost more than the transform.

use std::f64::consts::TAU;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use rustfft::num_complex::{Complex32, Complex64};
use rustfft::{Fft, FftPlanner};

use crate::tiles::{Bins, LANES, Spectrum};

/// The real and the imaginary parts of a spectrum, padded to whole tiles.
type Parts = [Vec<f32>; 2];

pub struct Transform {
    simd: Level,
    /// A multiple of 32 samples.
    pub frame: Vec<f32>,
    spectrum: Parts,
    /// The half-size transform's data, and the same in parts.
    pairs: Vec<Complex32>,
    tangled: Parts,
    twiddles: Spectrum,
    fft: Arc<dyn Fft<f32>>,
    scratch: Vec<Complex32>,
}

impl Transform {
    pub fn new(simd: Level, size: usize) -> Self {
        let (half, fft) = (size / 2, FftPlanner::new().plan_fft_forward(size / 2));
        let (mut twiddles, mut twiddle) = (Spectrum::new(half / LANES), -Complex64::I);
        let turn = Complex64::cis(-TAU / size as f64);
        for [re, im] in twiddles.iter_mut() {
            for (re, im) in re.iter_mut().zip(im) {
                (*re, *im, twiddle) = (twiddle.re as f32, twiddle.im as f32, twiddle * turn);
            }
        }
        let parts = || [vec![0.0; half + LANES], vec![0.0; half + LANES]];
        Self {
            simd,
            frame: vec![0.0; size],
            spectrum: parts(),
            pairs: vec![Complex32::ZERO; half],
            tangled: parts(),
            twiddles,
            scratch: vec![Complex32::ZERO; fft.get_inplace_scratch_len()],
            fft,
        }
    }

    /// Transforms the frame.
    pub fn forward(&mut self) {
        let half = self.pairs.len();
        dispatch!(self.simd, simd => {
            for (pair, &[even, odd]) in self.pairs.iter_mut().zip(self.frame.as_chunks().0) {
                *pair = Complex32::new(even, odd);
            }
            self.fft.process_with_scratch(&mut self.pairs, &mut self.scratch);
            let [re, im] = &mut self.tangled;
            for ((re, im), pair) in re.iter_mut().zip(im.iter_mut()).zip(&self.pairs) {
                (*re, *im) = (pair.re, pair.im);
            }
            (re[half], im[half]) = (re[0], im[0]);
            for (t, twiddle) in self.twiddles.iter().enumerate() {
                let (sum, difference) = mirror(simd, &self.tangled, t);
                let bins = sum.add_product(Bins::load(simd, twiddle), difference) * 0.5;
                write(&mut self.spectrum, t, bins);
            }
            write(&mut self.spectrum, self.twiddles.len(), Bins::zero(simd));
        });
        self.spectrum[0][half] = self.pairs[0].re - self.pairs[0].im;
    }

    /// Fills the frame from the spectrum. A forward transform of the conjugate serves.
    pub fn inverse(&mut self) {
        let (half, scale) = (self.pairs.len(), 1.0 / self.frame.len() as f32);
        (self.spectrum[1][0], self.spectrum[1][half]) = (0.0, 0.0);
        dispatch!(self.simd, simd => {
            for (t, twiddle) in self.twiddles.iter().enumerate() {
                let (sum, difference) = mirror(simd, &self.spectrum, t);
                let bins = sum.add_product(Bins::load(simd, twiddle).conj(), difference);
                write(&mut self.tangled, t, bins.conj() * scale);
            }
            let [re, im] = &self.tangled;
            for (pair, (&re, &im)) in self.pairs.iter_mut().zip(re.iter().zip(im)) {
                *pair = Complex32::new(re, im);
            }
            self.fft.process_with_scratch(&mut self.pairs, &mut self.scratch);
            for (samples, pair) in self.frame.as_chunks_mut().0.iter_mut().zip(&self.pairs) {
                *samples = [pair.re, -pair.im];
            }
        });
    }

    /// Fills the frame from the first `bins` of a spectrum. The rest are zero.
    #[inline(always)]
    pub fn synthesise(&mut self, bins: impl Iterator<Item = Complex32>) {
        let [re, im] = &mut self.spectrum;
        re.fill(0.0);
        im.fill(0.0);
        for ((re, im), bin) in re.iter_mut().zip(im).zip(bins) {
            (*re, *im) = (bin.re, bin.im);
        }
        self.inverse();
    }

    #[inline(always)]
    pub fn bin(&self, bin: usize) -> Complex32 {
        Complex32::new(self.spectrum[0][bin], self.spectrum[1][bin])
    }

    /// One tile of the spectrum.
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, tile: usize) -> Bins<S> {
        read(simd, &self.spectrum, tile * LANES)
    }

    /// Sets one tile for an inverse transform, which needs them all.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, tile: usize, bins: Bins<S>) {
        write(&mut self.spectrum, tile, bins);
    }
}

/// One tile, plus and minus the conjugates of the bins that lie as far from the other end.
#[inline(always)]
fn mirror<S: Simd>(simd: S, parts: &Parts, tile: usize) -> (Bins<S>, Bins<S>) {
    let last = parts[0].len() - LANES;
    let own = read(simd, parts, tile * LANES);
    let Bins { re, im } = read(simd, parts, last + 1 - (tile + 1) * LANES);
    let image = Bins { re: re.reverse(), im: -im.reverse() };
    (own + image, own - image)
}

#[inline(always)]
fn read<S: Simd>(simd: S, [re, im]: &Parts, bin: usize) -> Bins<S> {
    let (re, im) = (&re[bin..][..LANES], &im[bin..][..LANES]);
    Bins { re: f32x16::from_slice(simd, re), im: f32x16::from_slice(simd, im) }
}

#[inline(always)]
fn write<S: Simd>([re, im]: &mut Parts, tile: usize, bins: Bins<S>) {
    bins.re.store_slice(&mut re[tile * LANES..][..LANES]);
    bins.im.store_slice(&mut im[tile * LANES..][..LANES]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_discrete_fourier_transform_and_its_inverse() {
        let mut random = fastrand::Rng::with_seed(1);
        let samples: Vec<f32> = (0..96).map(|_| random.f32() - 0.5).collect();
        let mut transform = Transform::new(Level::new(), samples.len());
        transform.frame.copy_from_slice(&samples);
        transform.forward();
        for k in 0..=48 {
            let wave = |n: usize| Complex32::cis((-TAU * (k * n % 96) as f64 / 96.0) as f32);
            let expected: Complex32 = samples.iter().enumerate().map(|(n, x)| wave(n) * x).sum();
            assert!((transform.bin(k) - expected).norm() < 1e-4, "bin {k}");
        }
        transform.frame.fill(0.0);
        transform.inverse();
        assert!(transform.frame.iter().zip(samples).all(|(a, b)| (a - b).abs() < 1e-6));
    }
}
