//! Finds the pitch of a voice, so that weak harmonics can borrow evidence from strong ones.

use std::f32::consts::TAU;

use super::bands::{BANDS, BIN_HZ, Bands, blur};
use super::decibels::greater;
use super::pace;

/// The pitches that are tried, evenly spaced in period.
const PITCHES: usize = 64;
const HIGHEST_HZ: f32 = 450.0;
const LOWEST_HZ: f32 = 70.0;
/// The bands that are searched, up to 2 kHz.
const SEARCHED: usize = 64;
/// Their say fades toward this band, since a moving pitch smears its higher harmonics.
const FADED_BAND: f32 = 74.0;
/// How long a pitch must fit before it wins.
const FIT_S: f32 = 0.033;
/// Between harmonics there is surely no voice, so the comb cuts more than it lifts.
const CUT: f32 = 0.83;
/// The comb's depth.
const DEPTH_DB: f32 = 3.5;

pub struct Harmonics {
    /// For each band and pitch, a cosine that peaks where the band is a harmonic of the pitch.
    combs: Box<[[f32; PITCHES]; SEARCHED]>,
    /// How deep a ripple of each pitch's shape the spectrum has.
    depth_db: [f32; PITCHES],
}

impl Harmonics {
    pub fn new() -> Self {
        let mut combs = Box::new([[0.0; PITCHES]; SEARCHED]);
        // The two lowest bands lie under every fundamental.
        for (band, comb) in combs.iter_mut().enumerate().skip(2) {
            let say = 1.0 - band as f32 / FADED_BAND;
            for (pitch, value) in comb.iter_mut().enumerate() {
                let lowness = pitch as f32 / PITCHES as f32;
                let period_s = (1.0 - lowness) / HIGHEST_HZ + lowness / LOWEST_HZ;
                *value = say * (TAU * band as f32 * BIN_HZ * period_s).cos();
            }
        }
        Self { combs, depth_db: [0.0; PITCHES] }
    }

    /// A comb at the pitch that best explains the ripple in `snr_db`.
    #[inline(always)]
    pub fn comb(&mut self, snr_db: &Bands) -> Bands {
        let envelope = blur::<3>(&blur::<1>(snr_db));
        let mut fit = [0.0; PITCHES];
        for (b, comb) in self.combs.iter().enumerate() {
            let ripple = snr_db[b] - envelope[b];
            fit.iter_mut().zip(comb).for_each(|(fit, c)| *fit += ripple * c);
        }
        for (depth, fit) in self.depth_db.iter_mut().zip(fit) {
            *depth += pace(FIT_S) * (fit * (2.0 / SEARCHED as f32) - *depth);
        }

        // Positive numbers order as their bits do. With its index in the lowest, one maximum finds
        // the best pitch without a branch.
        let mut best = 0;
        for (pitch, &depth) in (0..).zip(&self.depth_db) {
            best = best.max(greater(depth, 0.0).to_bits() & !(PITCHES as u32 - 1) | pitch);
        }
        let pitch = best as usize % PITCHES;

        let mut comb = [0.0; BANDS];
        comb.iter_mut().zip(&*self.combs).for_each(|(out, c)| *out = DEPTH_DB * (c[pitch] - CUT));
        comb
    }
}
