//! Keeps held notes out of the noise estimate.

use std::f32::consts::PI;

use realfft::num_complex::Complex32;

use super::FRAME_S;
use super::bands::{self, BANDS, Bands, NO_POWER, blur};
use super::decibels::{from_db, greater, lesser, share, to_db};
use super::minimum::SlidingMinimum;
use super::stft::Analysis;
use crate::history::History;

pub const ZOOM: usize = 6;
const FRAMES_PER_LOOK: usize = 10;
const LOOK_S: f32 = FRAMES_PER_LOOK as f32 * FRAME_S;
const NOTE_BINS: usize = 128;

const SPECTRUM_S: f32 = 0.061; //~ 0.01 0.6 log
const OPENING: f32 = 0.0; //~ 0 1
const VALLEY_BLUR: f32 = 0.59; //~ 0 1
const TREND_S: f32 = 0.18; //~ 0.05 2 log
const UNREST_S: f32 = 0.41; //~ 0.05 2 log
const FIRST_UNREST_DB: f32 = 0.0; //~ 0 4
const STEADY_DB: f32 = 0.97; //~ 0 3
const STEADY_SLOPE: f32 = 28.0; //~ 5 120 log
const FRAME_UNREST: f32 = 0.56; //~ 0 1
const PEAKINESS: f32 = 0.27; //~ 0 0.6
const RISE_S: f32 = 0.042; //~ 0.02 3 log
const DIP_DB: f32 = 1.1; //~ -1 10
const FLOOR_WINDOW_S: f32 = 3.2; //~ 2 15 log
const FLOOR_DB: f32 = -3.4; //~ -15 6
const FLOOR_WARM_S: f32 = 0.64; //~ 0.3 20 log
const PROGRAMME_DB: f32 = 10.6; //~ 5 35
const PROGRAMME_SLOPE: f32 = 0.27; //~ 0 4
const CEILING_DB: f32 = 12.3; //~ 0 15

const HELD_S: f32 = 0.11; //~ 0.05 1 log
const HELD_OVER_VALLEY_DB: f32 = 16.9; //~ 5 25
const MEMORY_S: f32 = 5.5; //~ 1 8 log
const HELD_DB: f32 = -13.3; //~ -25 -3
const HELD_SLOPE: f32 = 15.0; //~ 1 15 log
const VERDICT_S: f32 = 0.11; //~ 0.1 1.2 log

pub struct Notes {
    analysis: Analysis,
    spectrum: Vec<Complex32>,
    power: Vec<f32>,
    level_db: Vec<f32>,
    held_db: Vec<f32>,
    valleys_db: Vec<f32>,
    countdown: usize,
    heard_s: f32,
    trend_db: Bands,
    unrest_db: Bands,
    steady: Bands,
    floor: SlidingMinimum,
    ceiling: Bands,
    held: f32,
    total: f32,
    voice: f32,
}

impl Notes {
    pub fn new(frame_size: usize) -> Self {
        let size = ZOOM * frame_size;
        let hann = (0..size).map(|i| (PI * (i as f32 + 0.5) / size as f32).sin().powi(2));
        let analysis = Analysis::new(hann.collect());
        Self {
            spectrum: analysis.make_spectrum(),
            analysis,
            power: vec![0.0; size / 2],
            level_db: vec![0.0; size / 2],
            held_db: vec![0.0; ZOOM * NOTE_BINS],
            valleys_db: vec![0.0; frame_size / 2],
            countdown: 0,
            heard_s: 0.0,
            trend_db: [0.0; BANDS],
            unrest_db: [FIRST_UNREST_DB; BANDS],
            steady: [0.0; BANDS],
            floor: SlidingMinimum::new(FLOOR_WINDOW_S / LOOK_S),
            ceiling: [NO_POWER; BANDS],
            held: 0.0,
            total: 0.0,
            voice: 0.0,
        }
    }

    pub fn ceiling(&self) -> &Bands {
        &self.ceiling
    }

    pub fn voice(&self) -> f32 {
        self.voice
    }

    #[inline(always)]
    pub fn listen(&mut self, inputs: &[History]) {
        if self.countdown > 0 {
            self.countdown -= 1;
            return;
        }
        self.countdown = FRAMES_PER_LOOK - 1;
        let first = self.heard_s == 0.0;
        self.heard_s = (self.heard_s + LOOK_S).min(1000.0);
        let heard_s = self.heard_s;
        let pace = |seconds: f32| (LOOK_S / (LOOK_S + seconds)).max(LOOK_S / heard_s);

        self.power.fill(NO_POWER);
        for input in inputs {
            let signal = input.window(self.analysis.size(), 0);
            self.analysis.run(signal, &mut self.spectrum, 1.0 / inputs.len() as f32, &mut self.power);
        }
        let (a, h) = (pace(SPECTRUM_S), pace(HELD_S));
        self.level_db.iter_mut().zip(&self.power).for_each(|(level, &p)| *level += a * (to_db(p) - *level));
        self.held_db.iter_mut().zip(&self.power).for_each(|(level, &p)| *level += h * (to_db(p) - *level));
        for (valley, fine) in self.valleys_db.iter_mut().zip(self.level_db.as_chunks::<ZOOM>().0) {
            *valley = fine.iter().copied().fold(f32::MAX, lesser);
        }
        let valleys = bands::pool(&self.valleys_db);
        for (valley, fine) in self.valleys_db.iter_mut().zip(self.level_db.as_chunks::<ZOOM>().0) {
            *valley = fine.iter().copied().fold(f32::MIN, greater) - *valley;
        }
        let peakiness = blur::<3>(&blur::<1>(&bands::pool(&self.valleys_db)));
        let opened = bands::with_neighbours::<1>(&valleys, |a, b, c| b + OPENING * (lesser(lesser(a, c), b) - b));
        let blurred = blur::<1>(&opened);
        let valleys = bands::each(|b| opened[b] + VALLEY_BLUR * (blurred[b] - opened[b]));

        let (mut held, mut total) = (0.0, 0.0);
        let over = from_db(HELD_OVER_VALLEY_DB);
        for (b, (fine, power)) in self.held_db.as_chunks::<ZOOM>().0.iter().zip(self.power.as_chunks::<ZOOM>().0).enumerate().skip(1) {
            let bar = over * from_db(valleys[b]);
            held += fine.iter().map(|&db| greater(from_db(db) - bar, 0.0)).sum::<f32>();
            total += power.iter().sum::<f32>();
        }
        self.held += pace(MEMORY_S) * (held - self.held);
        self.total += pace(MEMORY_S) * (total - self.total);
        let verdict = share(HELD_SLOPE * (HELD_DB - to_db(self.held / self.total + 1e-6)));
        self.voice = verdict * (heard_s / VERDICT_S).min(1.0).powi(4);

        if first { self.trend_db = valleys; }
        let change = blur::<3>(&blur::<1>(&bands::each(|b| valleys[b] - self.trend_db[b])));
        for b in 0..BANDS {
            self.trend_db[b] += pace(TREND_S) * (valleys[b] - self.trend_db[b]);
            self.unrest_db[b] += LOOK_S / (LOOK_S + UNREST_S) * (change[b].abs() - self.unrest_db[b]);
        }
        let frame_unrest = bands::sum(NOTE_BINS, |b| self.unrest_db[b]) / NOTE_BINS as f32;
        let unrest = blur::<3>(&self.unrest_db);
        let floor = self.floor.push(&valleys);
        let floor_total = bands::sum(NOTE_BINS, |b| from_db(floor[b])) * ZOOM as f32;
        let under = share(PROGRAMME_SLOPE * (to_db(self.total / floor_total) - PROGRAMME_DB));
        let floor_trust = from_db(FLOOR_DB) * heard_s / (heard_s + FLOOR_WARM_S) * under;
        let (rise, dip, ceiling) = (LOOK_S / (LOOK_S + RISE_S), from_db(DIP_DB), from_db(CEILING_DB));
        for b in 0..BANDS {
            let unrest = unrest[b] + FRAME_UNREST * (frame_unrest - unrest[b]) + PEAKINESS * (peakiness[b] - 7.0);
            let level = from_db(valleys[b]);
            let steady = self.steady[b] + rise * share(STEADY_SLOPE * (STEADY_DB - unrest)) * (level - self.steady[b]);
            self.steady[b] = lesser(steady, dip * level) + NO_POWER;
            self.ceiling[b] = ceiling * greater(self.steady[b], floor_trust * from_db(floor[b]));
        }
    }
}
