//! What the network is shown of each band. No feature depends on the level or the sample rate.

use std::f32::consts::TAU;

use realfft::num_complex::Complex32;

use crate::noise::bands::{self, Bands, NO_POWER};
use crate::noise::decibels::{greater, lesser, to_db};
use crate::noise::pace;

/// The bands that are one bin wide are kept. Above 4 kHz, the stage's bands are taken in pairs.
pub const NARROW: usize = 128;
pub const GUIDE_BANDS: usize = 192;
/// Those up to 24 kHz. The rest are always empty.
const AUDIBLE: usize = 184;

pub const FEATURES: usize = 5;

/// Each band's level, its SNR, two for when its sound lies in the window, and one for how far its
/// frequency is off the bin's. All are zero for an empty band.
pub type Frame = [[f32; GUIDE_BANDS]; FEATURES];

/// The odds of each band's gain by the rules, which the network refines.
pub type Hints = [f32; GUIDE_BANDS];

/// Levels are relative to the mean power over this long, without the bands of rumble.
const PROGRAMME_S: f32 = 2.0;
const RUMBLE_BANDS: usize = 3;
/// A band this far under the programme is empty, and its other features fade in over `FADE_DB`.
const EMPTY_DB: f32 = 70.0;
const FADE_DB: f32 = 10.0;
const SNR_DB: (f32, f32) = (-15.0, 45.0);
/// How many dB make one unit.
const LEVEL_UNIT_DB: f32 = 35.0;
const SNR_UNIT_DB: f32 = 15.0;
const ODDS_UNIT_DB: f32 = 12.5;
/// It keeps the odds within 25 dB.
const LEAST_CHANCE: f32 = 0.003;

pub struct Features {
    /// How many of the guide's bands this sample rate fills.
    pub filled: usize,
    frames: u32,
    programme: f32,
    /// Undoes the phase that a tone in the middle of each bin gains in a hop.
    unwind: [Complex32; NARROW],
    /// Each channel's last spectrum.
    previous: Vec<[Complex32; NARROW]>,
}

impl Features {
    pub fn new(size: usize, hop: usize, channels: usize) -> Self {
        let turns = |bin: usize| (bin * hop % size) as f32 / size as f32;
        Self {
            filled: (NARROW + (bands::count(size / 2 + 1) - NARROW) / 2).min(AUDIBLE),
            frames: 0,
            programme: NO_POWER,
            unwind: std::array::from_fn(|bin| Complex32::cis(-TAU * turns(bin))),
            previous: vec![[Complex32::ZERO; NARROW]; channels],
        }
    }

    pub fn clear(&mut self) {
        self.frames = 0;
    }

    /// The programme's level follows only frames that `teach`.
    #[inline(always)]
    pub fn next(
        &mut self,
        spectra: &[Vec<Complex32>],
        power: &Bands,
        noise: &Bands,
        teaches: bool,
    ) -> Frame {
        let mean = bands::sum(NARROW, |b| if b < RUMBLE_BANDS { 0.0 } else { power[b] });
        self.frames = self.frames.saturating_add(u32::from(teaches));
        if teaches || self.frames == 0 {
            let pace = pace(PROGRAMME_S).max(1.0 / self.frames.max(1) as f32);
            self.programme = (1.0 - pace) * self.programme + pace * mean / NARROW as f32;
        }

        let mut frame = [[0.0; GUIDE_BANDS]; FEATURES];
        let [level, snr, timing_re, timing_im, detuning] = &mut frame;
        self.phases(spectra, [timing_re, timing_im, detuning]);
        let (power, noise, zero_db) = (paired(power), paired(noise), to_db(self.programme));
        for b in 0..GUIDE_BANDS {
            let power_db = to_db(power[b]);
            let over_empty_db = lesser(greater(power_db - zero_db + EMPTY_DB, 0.0), 100.0);
            let over_empty_db = if b < self.filled { over_empty_db } else { 0.0 };
            let audible = lesser(over_empty_db / FADE_DB, 1.0);
            let snr_db = lesser(greater(power_db - to_db(noise[b]), SNR_DB.0), SNR_DB.1);
            level[b] = over_empty_db * (1.0 / LEVEL_UNIT_DB);
            snr[b] = audible * snr_db * (1.0 / SNR_UNIT_DB);
            timing_re[b] *= audible;
            timing_im[b] *= audible;
            detuning[b] *= audible;
        }
        frame
    }

    /// Each narrow bin's phase against the next bin's, and against its own in the last frame.
    #[inline(always)]
    fn phases(&mut self, spectra: &[Vec<Complex32>], out: [&mut [f32; GUIDE_BANDS]; 3]) {
        let [timing_re, timing_im, detuning] = out;
        let (mut with_next, mut with_last) = ([NO_POWER; NARROW], [NO_POWER; NARROW]);
        for (spectrum, previous) in spectra.iter().zip(&mut self.previous) {
            let spectrum = &spectrum[..=NARROW];
            for b in 0..NARROW {
                let (bin, next, last) = (spectrum[b], spectrum[b + 1], previous[b]);
                let timing = bin * next.conj();
                timing_re[b] += timing.re;
                timing_im[b] += timing.im;
                detuning[b] += (bin * last.conj() * self.unwind[b]).im;
                with_next[b] += bin.norm_sqr() + next.norm_sqr();
                with_last[b] += bin.norm_sqr() + last.norm_sqr();
            }
            previous.copy_from_slice(&spectrum[..NARROW]);
        }
        for b in 0..NARROW {
            timing_re[b] *= 2.0 / with_next[b];
            timing_im[b] *= 2.0 / with_next[b];
            detuning[b] *= 2.0 / with_last[b];
        }
    }
}

#[inline(always)]
pub fn hints(gain: &Bands) -> Hints {
    let mut hints = paired(gain);
    for x in &mut hints {
        *x = (to_db(*x + LEAST_CHANCE) - to_db(1.0 + LEAST_CHANCE - *x)) * (1.0 / ODDS_UNIT_DB);
    }
    hints
}

#[inline(always)]
fn paired(x: &Bands) -> [f32; GUIDE_BANDS] {
    let mut out = [0.0; GUIDE_BANDS];
    out[..NARROW].copy_from_slice(&x[..NARROW]);
    for (out, [low, high]) in out[NARROW..].iter_mut().zip(x[NARROW..].as_chunks().0) {
        *out = 0.5 * (low + high);
    }
    out
}
