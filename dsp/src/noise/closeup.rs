//! A second, finer spectrum, in which the partials of a held note stand apart.
//!
//! It is long and so late, but it only ever steers the gain, and delays no audio.

use std::f32::consts::PI;

use realfft::num_complex::Complex32;

use super::FRAME_S;
use super::bands::{self, BANDS, Bands, NO_POWER, blur};
use super::decibels::{greater, lesser, to_db};
use super::stft::Analysis;
use crate::history::History;

/// Fine bins in each bin. At 5 Hz apart, they part the harmonics of the lowest bass note.
pub const ZOOM: usize = 6;
/// About a third of the window, so that no sound goes unseen.
const FRAMES_PER_LOOK: usize = 12;
pub const LOOK_S: f32 = FRAMES_PER_LOOK as f32 * FRAME_S;
/// The bands up to 4 kHz, where notes are.
pub const NOTE_BANDS: usize = 128;
/// Levels are averaged in dB for this long, so that a partial that moves on leaves no peak.
const LEVEL_S: f32 = 0.028;

pub struct CloseUp {
    analysis: Analysis,
    spectrum: Vec<Complex32>,
    countdown: usize,
    looks: u32,
    /// The lowest level in each bin, and how far the highest is over it.
    lows_db: Vec<f32>,
    spans_db: Vec<f32>,
    /// Of each fine bin, at the last look.
    pub power: Vec<f32>,
    /// Of each fine bin, averaged.
    level_db: Vec<f32>,
    /// Each band's level between its partials.
    pub valleys_db: Bands,
    /// How far the peaks around each band stand over the valleys.
    pub peaks_db: Bands,
}

impl CloseUp {
    pub fn new(frame_size: usize) -> Self {
        let size = ZOOM * frame_size;
        let hann = (0..size).map(|i| (PI * (i as f32 + 0.5) / size as f32).sin().powi(2));
        let analysis = Analysis::new(hann.collect());
        Self {
            spectrum: analysis.make_spectrum(),
            analysis,
            countdown: 0,
            looks: 0,
            lows_db: vec![0.0; frame_size / 2],
            spans_db: vec![0.0; frame_size / 2],
            power: vec![0.0; size / 2],
            level_db: vec![0.0; size / 2],
            valleys_db: [0.0; BANDS],
            peaks_db: [0.0; BANDS],
        }
    }

    /// Starts its averages again.
    pub fn clear(&mut self) {
        self.looks = 0;
    }

    pub fn size(&self) -> usize {
        self.analysis.size()
    }

    /// How much it has looked at.
    pub fn heard_s(&self) -> f32 {
        self.looks as f32 * LOOK_S
    }

    /// The power where notes are, at the last look. An offset is left out.
    #[inline(always)]
    pub fn note_power(&self) -> f32 {
        self.power[ZOOM..ZOOM * NOTE_BANDS].iter().sum()
    }

    /// How far an average over `seconds`, or over all so far if that is less, moves in one look.
    #[inline(always)]
    pub fn pace(&self, seconds: f32) -> f32 {
        LOOK_S / (LOOK_S + seconds).min(self.heard_s())
    }

    /// Called once a frame. Returns whether it took a new look.
    #[inline(always)]
    pub fn look(&mut self, inputs: &[History]) -> bool {
        if self.countdown > 0 {
            self.countdown -= 1;
            return false;
        }
        (self.countdown, self.looks) = (FRAMES_PER_LOOK - 1, self.looks.saturating_add(1));

        self.power.fill(NO_POWER);
        for input in inputs {
            let (signal, weight) = (input.window(self.size(), 0), 1.0 / inputs.len() as f32);
            self.analysis.run(signal, &mut self.spectrum, weight, &mut self.power);
        }
        let pace = self.pace(LEVEL_S);
        for (level, &power) in self.level_db.iter_mut().zip(&self.power) {
            *level += pace * (to_db(power) - *level);
        }

        let bins = self.level_db.as_chunks::<ZOOM>().0;
        for ((low, span), fine) in self.lows_db.iter_mut().zip(&mut self.spans_db).zip(bins) {
            *low = fine.iter().copied().fold(f32::MAX, lesser);
            *span = fine.iter().copied().fold(f32::MIN, greater) - *low;
        }
        self.valleys_db = blur::<1>(&bands::pool(&self.lows_db));
        self.peaks_db = blur::<3>(&blur::<1>(&bands::pool(&self.spans_db)));
        true
    }
}
