//! Seeded test signals.

use std::f64::consts::TAU;

use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use crate::measure::level_db;
use crate::{RATE, files, samples};

/// Gaussian white noise at `dbfs`.
pub fn hiss(length: usize, dbfs: f32, seed: u64) -> Vec<f32> {
    // The streams of neighbouring seeds are alike. Those of the seeds that they draw are not.
    let (mut random, rms) = (fastrand::Rng::with_seed(seed).fork(), 10f32.powf(dbfs / 20.0));
    let mut gaussian = || (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos();
    (0..length).map(|_| rms * gaussian() as f32).collect()
}

/// Noise that falls by 6 dB an octave above 400 Hz, like a fan's.
pub fn fan(length: usize, dbfs: f32, seed: u64) -> Vec<f32> {
    let mut state = 0.0;
    let mut smooth = |x: f32| {
        state += 0.05 * (x - state);
        state
    };
    at_level(&hiss(length, 0.0, seed).into_iter().map(&mut smooth).collect::<Vec<_>>(), dbfs)
}

/// Short bursts of noise at uneven times and levels, like typing.
pub fn clatter(length: usize, dbfs: f32, seed: u64) -> Vec<f32> {
    let (mut random, mut level) = (fastrand::Rng::with_seed(seed), 0.0);
    let mut strike = |x: f32| {
        level =
            if random.usize(..samples(0.15)) == 0 { 0.3 + random.f32() } else { 0.9965 * level };
        x * level
    };
    at_level(&hiss(length, 0.0, seed).into_iter().map(&mut strike).collect::<Vec<_>>(), dbfs)
}

/// A held note with `partials` harmonics.
pub fn note(length: usize, hz: f32, partials: u32, dbfs: f32) -> Vec<f32> {
    let wave = |n: usize| -> f64 {
        let phase = TAU * f64::from(hz) / f64::from(RATE) * n as f64;
        (1..=partials).map(f64::from).map(|k| (k * phase).sin() / k).sum()
    };
    at_level(&(0..length).map(|n| wave(n) as f32).collect::<Vec<_>>(), dbfs)
}

/// Six seconds of chords of one and a half seconds each, with no gap between them.
pub fn chords(dbfs: f32) -> Vec<f32> {
    let chord = |root_hz: f32| {
        let voices = [1.0, 1.5, 2.52].map(|ratio| note(samples(1.5), root_hz * ratio, 8, 0.0));
        add(&add(&voices[0], &voices[1]), &voices[2])
    };
    at_level(&[110.0, 146.8, 98.0, 130.8].map(chord).concat(), dbfs)
}

/// The demo's three sentences, with 0.6 s of silence before and after each.
pub fn speech(dbfs: f32) -> Vec<f32> {
    at_level(&files::read(&files::root().join("assets/speech.wav"))[0], dbfs)
}

/// Mains buzz with this many `harmonics`. Like a grid, it wanders by 0.03 Hz around `hz`.
pub fn buzz(length: usize, hz: f32, harmonics: u32, dbfs: f32) -> Vec<f32> {
    let wave = |n: usize| -> f64 {
        let t = n as f64 / f64::from(RATE);
        let phase = TAU * (f64::from(hz) * t + 0.09 * (t / 3.0).sin());
        (1..=harmonics).map(f64::from).map(|k| (k * phase + k * k).sin() / k.sqrt()).sum()
    };
    at_level(&(0..length).map(|n| wave(n) as f32).collect::<Vec<_>>(), dbfs)
}

/// The echoes of a small room: `taps` random ones that die away.
pub fn room(taps: usize, seed: u64) -> Vec<f32> {
    let decay = |l: usize| (-4.0 * l as f32 / taps as f32).exp() * (8.0 / taps as f32).sqrt();
    shaped(&hiss(taps, -3.0, seed), decay)
}

/// `signal` through an impulse response.
pub fn through(signal: &[f32], response: &[f32]) -> Vec<f32> {
    let size = (signal.len() + response.len()).next_power_of_two();
    let spectra = spectrum(signal, size).into_iter().zip(spectrum(response, size));
    let product = spectra.map(|(a, b)| a * b / size as f32).collect();
    waveform(product, size)[..signal.len()].to_vec()
}

/// `signal`, which is at [`RATE`], at another rate. It is padded to whole tenths of a second.
pub fn resampled(signal: &[f32], rate: f32) -> Vec<f32> {
    let size = signal.len().next_multiple_of(samples(0.1));
    let bins = spectrum(signal, size).into_iter().map(|bin| bin / size as f32).collect();
    waveform(bins, size / samples(0.1) * (rate / 10.0) as usize)
}

/// `clip`, over and over.
pub fn looped(clip: &[f32], length: usize) -> Vec<f32> {
    clip.iter().copied().cycle().take(length).collect()
}

/// `signal`, later by `seconds` and as long as before.
pub fn delayed(signal: &[f32], seconds: f32) -> Vec<f32> {
    [&vec![0.0; samples(seconds)], &signal[..signal.len() - samples(seconds)]].concat()
}

/// `signal` by another clock, by which it gets later by `ppm` millionths of a second each second.
pub fn drifting(signal: &[f32], ppm: f32) -> Vec<f32> {
    let size = signal.len().next_power_of_two();
    let stretched = 2 * (size as f64 * (0.5 + 0.5e-6 * f64::from(ppm))).round() as usize;
    let bins = spectrum(signal, size).into_iter().map(|bin| bin / size as f32).collect();
    waveform(bins, stretched)[..signal.len()].to_vec()
}

/// `signal` with its RMS at `dbfs`.
pub fn at_level(signal: &[f32], dbfs: f32) -> Vec<f32> {
    let gain = 10f32.powf((dbfs - level_db(signal)) / 20.0);
    shaped(signal, |_| gain)
}

/// Each sample times `gain` of its index.
pub fn shaped(signal: &[f32], gain: impl Fn(usize) -> f32) -> Vec<f32> {
    signal.iter().enumerate().map(|(n, x)| x * gain(n)).collect()
}

/// `a + b`. They are equally long.
pub fn add(a: &[f32], b: &[f32]) -> Vec<f32> {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

fn spectrum(signal: &[f32], size: usize) -> Vec<Complex32> {
    let fft = RealFftPlanner::new().plan_fft_forward(size);
    let (mut padded, mut bins) = (fft.make_input_vec(), fft.make_output_vec());
    padded[..signal.len()].copy_from_slice(signal);
    fft.process(&mut padded, &mut bins).unwrap();
    bins
}

fn waveform(mut bins: Vec<Complex32>, size: usize) -> Vec<f32> {
    bins.resize(size / 2 + 1, Complex32::ZERO);
    bins[size / 2].im = 0.0;
    let mut signal = vec![0.0; size];
    RealFftPlanner::new().plan_fft_inverse(size).process(&mut bins, &mut signal).unwrap();
    signal
}
