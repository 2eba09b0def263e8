//! Estimates each band's noise power while someone speaks over it.
//!
//! Where speech is likely, a frame's power is replaced with the current estimate. What remains is a
//! series of noise powers, which the adaptive filter predicts. A tracker that mistakes louder noise
//! for speech would never catch up, so the recent minimum bounds it from below; and from above, for
//! when speech was mistaken for noise.

use super::bands::{self, BANDS, Bands, NO_POWER, blur};
use super::decibels::{from_db, greater, lesser, share, to_db};
use super::minimum::SlidingMinimum;
use super::predictor::{MAX_LENGTH, Predictor};
use super::{FRAME_S, pace};
use crate::settings::{Adaptation, Shape};

const AUTO_LENGTH_S: f32 = 0.45; //~ 0.2 3 log
const AUTO_FREE_S: f32 = 0.5;
const AUTO_STEP: f32 = 0.3;
const AUTO_SHARED_STEP: f32 = 0.013; //~ 0.001 0.5 log
const GAIN_POWER: f32 = 0.93; //~ 0 1

const FLOOR_SMOOTHING_S: f32 = 0.011; //~ 0.01 0.2 log
const FLOOR_WINDOW_S: f32 = 1.56; //~ 0.6 1.7
const FLOOR_BLUR: f32 = 0.62; //~ 0 1
const LEAST_OVER_FLOOR_DB: f32 = 3.3; //~ -3 7
const MOST_OVER_FLOOR_DB: f32 = 12.4; //~ 4 16
const EARLY_MOST_DB: f32 = 8.5; //~ 0 20
const WARM_UP_S: f32 = 0.07; //~ 0.02 1.5 log
const COLD_DB: f32 = 2.5; //~ 0 20
const COLD_S: f32 = 0.061; //~ 0.02 1 log

const CONTEXT_S: f32 = 0.035; //~ 0.005 0.3 log
const SPEECH_BIAS_DB: f32 = -16.4; //~ -30 0
const SPEECH_PER_OWN: f32 = 1.8; //~ 0 5
const SPEECH_PER_NEAR: f32 = 1.1; //~ -1 5
const SPEECH_PER_WIDE: f32 = 0.8; //~ -1 5
const SPEECH_PER_FRAME: f32 = -0.7; //~ -1 5
const CONTEXT_CAP_DB: f32 = 13.4; //~ 4 25

pub struct Tracker {
    predictor: Predictor,
    step: f32,
    shared_step: f32,
    voice_bands: usize,
    heard_s: f32,
    smoothed: Bands,
    floor: SlidingMinimum,
    context: Bands,
    noise: Bands,
}

impl Tracker {
    pub fn new(adaptation: &Adaptation, bands: usize) -> Self {
        let mut tracker = Self {
            predictor: Predictor::new(shape(adaptation), bands),
            step: 0.0,
            shared_step: 0.0,
            voice_bands: bands.min(bands::VOICE_BANDS) / 16 * 16,
            heard_s: 0.0,
            smoothed: [0.0; BANDS],
            floor: SlidingMinimum::new(FLOOR_WINDOW_S / FRAME_S),
            context: [1.0; BANDS],
            noise: [NO_POWER; BANDS],
        };
        tracker.set(adaptation);
        tracker
    }

    pub fn set(&mut self, adaptation: &Adaptation) {
        self.predictor.reshape(shape(adaptation));
        self.step = adaptation.step.unwrap_or(AUTO_STEP);
        self.shared_step = adaptation.shared_step.unwrap_or(AUTO_SHARED_STEP);
    }

    pub fn noise(&self) -> &Bands {
        &self.noise
    }

    #[inline(always)]
    pub fn learn(&mut self, power: &Bands) {
        let first = self.heard_s == 0.0;
        self.heard_s = (self.heard_s + FRAME_S).min(100.0);
        let smoothing = pace(FLOOR_SMOOTHING_S).max(FRAME_S / self.heard_s);
        let near = blur::<1>(power);
        for b in 0..BANDS {
            let level = power[b] + FLOOR_BLUR * (near[b] - power[b]);
            self.smoothed[b] += smoothing * (level - self.smoothed[b]);
        }
        // The first frames are too few to average, and a chance low among them must not stick.
        let floor = if self.heard_s < FLOOR_SMOOTHING_S { &self.smoothed } else { self.floor.push(&self.smoothed) };
        let youth = WARM_UP_S / (WARM_UP_S + self.heard_s);
        let least = from_db(LEAST_OVER_FLOOR_DB * (1.0 - youth));
        let most = from_db(MOST_OVER_FLOOR_DB - EARLY_MOST_DB * youth);
        let (prediction, gain) = self.predictor.prediction();
        let scale = from_db(to_db(gain) * -GAIN_POWER);
        let prediction = if first { &near } else { prediction };
        let noise = bands::each(|b| lesser(greater(scale * prediction[b], least * floor[b]), most * floor[b]));

        let snr = bands::each(|b| power[b] / noise[b]);
        let cap = from_db(CONTEXT_CAP_DB);
        for (context, &snr) in self.context.iter_mut().zip(&snr) {
            *context += pace(CONTEXT_S) * (lesser(snr, cap) - *context);
        }
        let near = blur::<1>(&self.context);
        let wide = blur::<9>(&blur::<3>(&near));
        let frame = bands::sum(self.voice_bands, |b| self.context[b]) / self.voice_bands as f32;
        let bias = SPEECH_BIAS_DB + SPEECH_PER_FRAME * to_db(frame);
        let unwanted = bands::each(|b| {
            let odds = bias
                + SPEECH_PER_OWN * to_db(snr[b] + 1.0)
                + SPEECH_PER_NEAR * to_db(near[b])
                + SPEECH_PER_WIDE * to_db(wide[b]);
            noise[b] + share(-odds) * (power[b] - noise[b])
        });
        self.predictor.learn(&unwanted, self.step, self.shared_step);
        let trust = from_db(-COLD_DB * (-self.heard_s / COLD_S).max(-30.0).exp());
        self.noise = bands::each(|b| trust * noise[b]);
    }
}

fn shape(adaptation: &Adaptation) -> Shape {
    let frames = |seconds: f32| (seconds / FRAME_S).round() as usize;
    adaptation.shape(Shape { length: frames(AUTO_LENGTH_S), free: frames(AUTO_FREE_S) }, MAX_LENGTH)
}
