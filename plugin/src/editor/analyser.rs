//! The spectra of the input, the output and the noise, as levels in bands a sixth of an octave wide.

use std::collections::VecDeque;
use std::f32::consts::PI;
use std::ops::RangeInclusive;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};
use sordino_dsp::{Scope, noise_band_hz};

use super::readings::{decibels, follow};

/// What is shown, in Hz.
pub const RANGE_HZ: RangeInclusive<f32> = 30.0..=20_000.0;
/// The points of a curve, evenly spaced in pitch. About four lie within each band.
pub const POINTS: usize = 240;
/// The level of a band with nothing in it.
pub const SILENCE_DB: f32 = -140.0;

const BAND_OCTAVES: f32 = 1.0 / 6.0;
/// Long enough to part the harmonics of a low voice.
const WINDOW_S: f32 = 0.085;
/// Quick enough to follow words, and slow enough that noise does not flicker.
const SMOOTHING_S: f32 = 0.1;

/// In dBFS.
pub type Curve = [f32; POINTS];

pub struct Analyser {
    rate: f32,
    fft: Arc<dyn RealToComplex<f32>>,
    /// Scaled so that white noise of one power gives that power in every bin.
    window: Vec<f32>,
    /// Each channel's last window of the input, and of the output.
    pasts: [[VecDeque<f32>; 2]; 2],
    /// The input, the output and the noise.
    pub curves: [Curve; 3],
}

/// The frequency of a point.
fn hz(point: usize) -> f32 {
    let (low, high) = RANGE_HZ.into_inner();
    low * (high / low).powf(point as f32 / (POINTS - 1) as f32)
}

impl Analyser {
    pub fn new(rate: f32) -> Self {
        let size = ((WINDOW_S * rate) as usize).next_power_of_two();
        let scale = (3.0 / 8.0 * size as f32).sqrt().recip();
        Self {
            rate,
            fft: RealFftPlanner::new().plan_fft_forward(size),
            window: (0..size)
                .map(|n| scale * (PI * n as f32 / size as f32).sin().powi(2))
                .collect(),
            pasts: Default::default(),
            curves: [[SILENCE_DB; POINTS]; 3],
        }
    }

    pub fn hear(&mut self, scope: &Scope) {
        let channels = scope.input.iter().chain(&scope.output);
        for (past, new) in self.pasts.as_flattened_mut().iter_mut().zip(channels) {
            past.extend(new);
            past.drain(..past.len().saturating_sub(self.window.len()));
        }
    }

    /// Moves the curves on by `seconds`, toward what it has heard and the `noise` in each band.
    pub fn analyse(&mut self, noise: &[f32], seconds: f32) {
        let [input, output] = self.pasts.each_ref().map(|channels| self.densities(channels));
        let targets = [input, output, self.between_bands(noise)];
        for (curve, densities) in self.curves.iter_mut().zip(targets) {
            for (point, (level, density)) in curve.iter_mut().zip(densities).enumerate() {
                let [low, high] = edges(hz(point)).map(|hz| (2.0 * hz / self.rate).min(1.0));
                settle(level, density * (high - low), seconds);
            }
        }
    }

    /// Lets the curves sink, as no audio is coming.
    pub fn fade(&mut self, seconds: f32) {
        self.curves.as_flattened_mut().iter_mut().for_each(|level| settle(level, 0.0, seconds));
    }

    /// The mean of the bins in each point's band, and of the channels.
    fn densities(&self, channels: &[VecDeque<f32>; 2]) -> Curve {
        let (mut frame, mut bins) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let heard = channels.iter().filter(|past| past.len() == self.window.len());
        // The running sum gives any band's power, to a fraction of a bin, from two look-ups.
        let (count, mut sums) = (heard.clone().count(), vec![0.0; bins.len() + 1]);
        for past in heard {
            frame.iter_mut().zip(past).zip(&self.window).for_each(|((out, x), w)| *out = x * w);
            self.fft.process(&mut frame, &mut bins).expect("the lengths are the plan's");
            let mut total = 0.0;
            for (sum, bin) in sums[1..].iter_mut().zip(&bins) {
                total += f64::from(bin.norm_sqr()) / count as f64;
                *sum += total;
            }
        }
        let up_to = |bin: f32| {
            let whole = (bin as usize).min(bins.len() - 1);
            sums[whole] + f64::from((bin - whole as f32).min(1.0)) * (sums[whole + 1] - sums[whole])
        };
        std::array::from_fn(|point| {
            let [low, high] = edges(hz(point)).map(|hz| hz / self.rate * frame.len() as f32 + 0.5);
            // At least a bin wide, which draws a line from one bin to the next and not a stair.
            let margin = ((1.0 - (high - low)) / 2.0).max(0.0);
            (up_to(high + margin) - up_to(low - margin)) as f32 / (high - low + 2.0 * margin)
        })
    }

    /// The same from the Noise stage's bands.
    fn between_bands(&self, noise: &[f32]) -> Curve {
        let centres: Vec<f32> = (0..noise.len()).map(noise_band_hz).collect();
        std::array::from_fn(|point| {
            let [first, past] =
                edges(hz(point)).map(|edge| centres.partition_point(|&hz| hz < edge));
            if past > first + 1 {
                return noise[first..past].iter().sum::<f32>() / (past - first) as f32;
            }
            let above = centres.partition_point(|&centre| centre < hz(point));
            let share = (hz(point) - centres[above - 1]) / (centres[above] - centres[above - 1]);
            noise[above - 1].powf(1.0 - share) * noise[above].powf(share)
        })
    }
}

/// Powers are averaged, and not levels, so that a sound that is left alone draws the same peak in
/// the input and the output, whatever noise came before it.
fn settle(level_db: &mut f32, power: f32, seconds: f32) {
    let mut mean = 10f32.powf(*level_db / 10.0);
    follow(&mut mean, power.min(1e6), seconds, SMOOTHING_S);
    *level_db = decibels(mean).max(SILENCE_DB);
}

fn edges(hz: f32) -> [f32; 2] {
    let half = (BAND_OCTAVES / 2.0).exp2();
    [hz / half, hz * half]
}
