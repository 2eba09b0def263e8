//! Estimates each band's noise power while someone speaks over it.
//!
//! Where speech is likely, a frame's power is replaced with the current estimate. What remains is a
//! series of noise powers, which the adaptive filter predicts. A tracker that mistakes louder noise
//! for speech would never catch up, so the recent minimum bounds it from below; and from above, for
//! when speech was mistaken for noise.

use super::bands::{self, BANDS, Bands, NO_POWER, blur, follow};
use super::decibels::{from_db, greater, lesser, share, to_db};
use super::minimum::SlidingMinimum;
use super::predictor::{MAX_LENGTH, Predictor};
use super::{FRAME_S, pace};
use crate::settings::{NoiseSettings, Shape};

/// Longer is smoother in steady noise, and shorter follows changes sooner.
const AUTO_LENGTH_S: f32 = 0.4;
/// Enough for a machine that pulses four times a second.
const AUTO_FREE_S: f32 = 0.25;
/// Free weights have a whole pattern to learn, and the shared weight only a level.
const AUTO_STEP: f32 = 0.3;
const AUTO_SHARED_STEP: f32 = 0.087;
/// The weights' sum follows the noise's overall level, but also whatever speech leaks in. This much
/// of it, in dB, reaches the estimate.
const LEVEL_TRUST: f32 = 0.25;

/// Short enough to find the gaps between syllables.
const FLOOR_SMOOTHING_S: f32 = 0.0099;
/// Longer than a phrase goes without such a gap.
const FLOOR_WINDOW_S: f32 = 1.6;
/// Steady noise lies about 8 dB over its own minimum. These bounds leave the filter room around that.
const LEAST_OVER_FLOOR_DB: f32 = 1.9;
const MOST_OVER_FLOOR_DB: f32 = 12.3;

/// What is heard first may be a word. So the estimate starts this far down, and rises over a syllable.
const COLD_DB: f32 = 11.4;
const COLD_S: f32 = 0.21;

/// The odds of speech in a band, in dB, are this plus the weighted SNRs below.
const SPEECH_BIAS_DB: f32 = -32.1;
/// Of the band itself.
const SPEECH_PER_OWN: f32 = 3.5;
/// Of the bands and frames next to it.
const SPEECH_PER_NEAR: f32 = 2.0;
/// Of the whole spectrum. It counts against, as speech raises some bands and louder noise all.
const SPEECH_PER_FRAME: f32 = -0.36;
/// The span of those neighbouring frames, and the most that one band counts for among its neighbours.
const NEAR_S: f32 = 0.012;
const NEAR_MOST_DB: f32 = 19.4;

pub struct Tracker {
    pub predictor: Predictor,
    step: f32,
    shared_step: f32,
    voice_bands: usize,
    frames: u32,
    smoothed_power: Bands,
    floor: SlidingMinimum,
    smoothed_snr: Bands,
    noise: Bands,
}

impl Tracker {
    pub fn new(settings: &NoiseSettings, voice_bands: usize) -> Self {
        let mut tracker = Self {
            predictor: Predictor::new(settings.shape(), voice_bands),
            step: 0.0,
            shared_step: 0.0,
            voice_bands,
            frames: 0,
            smoothed_power: [0.0; BANDS],
            floor: SlidingMinimum::new(FLOOR_WINDOW_S / FRAME_S),
            smoothed_snr: [1.0; BANDS],
            noise: [NO_POWER; BANDS],
        };
        tracker.set(settings);
        tracker
    }

    pub fn set(&mut self, settings: &NoiseSettings) {
        self.predictor.reshape(settings.shape());
        self.step = settings.adaptation.step.unwrap_or(AUTO_STEP);
        self.shared_step = settings.adaptation.shared_step.unwrap_or(AUTO_SHARED_STEP);
    }

    /// Starts again, as if it had heard nothing.
    pub fn clear(&mut self) {
        self.predictor.clear();
        self.floor.clear();
        (self.frames, self.smoothed_snr, self.noise) = (0, [1.0; BANDS], [NO_POWER; BANDS]);
    }

    /// Starts again, as if it had long heard this `noise`.
    pub fn assume(&mut self, noise: Bands) {
        self.clear();
        (self.frames, self.smoothed_power, self.noise) = (u32::MAX, noise, noise);
    }

    /// The noise power in the last frame that it learned from.
    #[inline(always)]
    pub fn noise(&self) -> Bands {
        let coldness = (1.0 - self.frames as f32 * FRAME_S / COLD_S).max(0.0);
        let trust = from_db(-COLD_DB * coldness);
        bands::each!(|b| trust * self.noise[b])
    }

    #[inline(always)]
    pub fn learn(&mut self, power: &Bands) {
        self.estimate(power);
        let unwanted = self.without_speech(power);
        self.predictor.learn(&unwanted, self.step, self.shared_step);
    }

    /// The filter's prediction, within its bounds.
    #[inline(always)]
    fn estimate(&mut self, power: &Bands) {
        self.frames = self.frames.saturating_add(1);
        let since_start = 1.0 / self.frames as f32;
        let smoothing = pace(FLOOR_SMOOTHING_S);
        follow(&mut self.smoothed_power, &blur::<1>(power), smoothing.max(since_start));
        if since_start > smoothing {
            // The first frames are too few to average, and a chance low among them must not stick.
            self.noise = self.smoothed_power;
            return;
        }

        let floor = self.floor.push(&self.smoothed_power);
        let (least, most) = (from_db(LEAST_OVER_FLOOR_DB), from_db(MOST_OVER_FLOOR_DB));
        let (prediction, weights_sum) = self.predictor.prediction();
        let scale = from_db((LEVEL_TRUST - 1.0) * to_db(weights_sum));
        self.noise = bands::each!(|b| lesser(
            greater(scale * prediction[b], least * floor[b]),
            most * floor[b]
        ));
    }

    /// The noise power to expect, given this frame and the chance that it holds speech.
    #[inline(always)]
    fn without_speech(&mut self, power: &Bands) -> Bands {
        let snr = bands::each!(|b| lesser(power[b] / self.noise[b], 1e12));
        let capped = bands::each!(|b| lesser(greater(snr[b], 0.01), from_db(NEAR_MOST_DB)));
        follow(&mut self.smoothed_snr, &capped, pace(NEAR_S));
        let near = blur::<1>(&self.smoothed_snr);
        let frame = bands::sum(self.voice_bands, |b| near[b]) / self.voice_bands as f32;

        let bias_db = SPEECH_BIAS_DB + SPEECH_PER_FRAME * to_db(frame);
        bands::each!(|b| {
            let odds_db =
                bias_db + SPEECH_PER_OWN * to_db(1.0 + snr[b]) + SPEECH_PER_NEAR * to_db(near[b]);
            let no_speech = share(-odds_db);
            self.noise[b] + no_speech * (power[b] - self.noise[b])
        })
    }
}

impl NoiseSettings {
    /// L and K, with `auto` worked out.
    pub fn shape(&self) -> Shape {
        let frames = |seconds: f32| (seconds / FRAME_S).round() as usize;
        let auto = Shape { length: frames(AUTO_LENGTH_S), free: frames(AUTO_FREE_S) };
        self.adaptation.shape(auto, MAX_LENGTH)
    }

    /// The free and the shared step that `auto` stands for.
    pub fn auto_steps(&self) -> [f32; 2] {
        [AUTO_STEP, AUTO_SHARED_STEP]
    }
}
