//! Finds the pitch of a voice, so that weak harmonics can borrow evidence from strong ones.

use std::f32::consts::TAU;

use super::bands::{BANDS, Bands, blur};
use super::decibels::{greater, lesser};
use super::pace;

const PITCHES: usize = 96;
/// The bands that are searched, up to 2 kHz. Above, a moving pitch smears its harmonics.
const SEARCHED: usize = 64;
const SHORTEST_PERIOD_S: f32 = 1.0 / 400.0;
const LONGEST_PERIOD_S: f32 = 1.0 / 75.0;
const BAND_HZ: f32 = 31.25;
const SALIENCE_S: f32 = 0.023; //~ 0.001 0.06 log
const TAPER: f32 = 0.83; //~ 0 1
const THRESHOLD_DB: f32 = -1.0; //~ -1 3
const CAP_DB: f32 = 6.0; //~ 1 10
const LOW_BOOST: f32 = 0.1; //~ -0.5 1.5
const LIFT: f32 = -0.45; //~ -1 1.5

pub struct Harmonics {
    /// For each band, a cosine across pitches that peaks where the band is a harmonic.
    combs: Vec<[f32; PITCHES]>,
    salience: [f32; PITCHES],
}

impl Harmonics {
    pub fn new() -> Self {
        let comb = |band: usize, pitch: usize| {
            let period_s = SHORTEST_PERIOD_S + (LONGEST_PERIOD_S - SHORTEST_PERIOD_S) * pitch as f32 / PITCHES as f32;
            let taper = 1.0 - TAPER * band as f32 / SEARCHED as f32;
            if band < 2 { 0.0 } else { taper * (TAU * band as f32 * BAND_HZ * period_s).cos() }
        };
        let combs = (0..SEARCHED).map(|band| std::array::from_fn(|pitch| comb(band, pitch)));
        Self { combs: combs.collect(), salience: [0.0; PITCHES] }
    }

    #[inline(always)]
    pub fn comb(&mut self, snr_db: &Bands) -> Bands {
        let envelope = blur::<3>(&blur::<1>(snr_db));
        let mut fit = [0.0; PITCHES];
        for (b, comb) in self.combs.iter().enumerate().take(SEARCHED) {
            let ripple = snr_db[b] - envelope[b];
            fit.iter_mut().zip(comb).for_each(|(fit, c)| *fit += ripple * c);
        }
        for (p, (salience, fit)) in self.salience.iter_mut().zip(fit).enumerate() {
            *salience += pace(SALIENCE_S) * (fit * (2.0 / SEARCHED as f32) * (1.0 + LOW_BOOST * p as f32 / PITCHES as f32) - *salience);
        }
        let (mut pitch, mut best) = (0, f32::MIN);
        for (p, &s) in self.salience.iter().enumerate() {
            if s > best { (pitch, best) = (p, s); }
        }
        let depth = lesser(greater(best - THRESHOLD_DB, 0.0), CAP_DB);
        let mut comb = [0.0; BANDS];
        comb.iter_mut().zip(&self.combs).for_each(|(out, c)| *out = depth * (c[pitch] + LIFT));
        comb
    }
}
