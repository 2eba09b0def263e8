//! Predicts what the Filter stage has left of the sidechain, from the sidechain's band powers.
//!
//! Powers need no coherence, so this also covers a loudspeaker's distortion and a reference that
//! only resembles what the microphone hears. It is partial weight sharing on each band's own weights:
//! the direct sound and the early reflections have one each, and the diffuse tail shares a third. A
//! fourth hears the whole spectrum, since distortion spreads.

use realfft::num_complex::Complex32;

use super::bands::{self, BANDS, Bands, NO_POWER, blur, follow};
use super::decibels::{from_db, greater, lesser, to_db};
use super::stft::Analysis;
use super::{FRAME_S, pace};
use crate::Block;
use crate::history::History;

const TAPS: usize = 4;
/// How long the early reflections, the tail and the distortion last.
const EARLY_S: f32 = 0.025;
const TAIL_S: f32 = 0.08;
const SPREAD_S: f32 = 0.03;
/// After this much digital silence in the sidechain, nothing of it is left.
const RING_S: f32 = 0.5;

/// The step: the dB by which the weights move in a second, for each dB of error.
const STEP_PER_S: f32 = 6.0;
/// The wanted voice only ever adds power. So an error counts for no more than this upward, and for
/// less still in a frame that is louder than predicted as a whole.
const MOST_RISE_DB: f32 = 4.0;
const RISE_UNDER_VOICE_DB: f32 = 0.3;
const VOICE_DB: f32 = 3.0;
const MOST_FALL_DB: f32 = 10.0;
/// The powers are compared over this long.
const COMPARED_S: f32 = 0.01;
/// A weight lies within these shares of the one that would explain all of the input.
const LEAST_WEIGHT: f32 = 1e-5;
const FIRST_WEIGHT: f32 = 0.1;
const MOST_WEIGHT: f32 = 2.0;
/// That one is the ratio of the mean powers over this long.
const LEVEL_S: f32 = 3.0;
/// Learning that shuns the voice settles low, and an echo is more disturbing than noise.
const MARGIN: f32 = 3.0;

pub struct Residual {
    /// The sidechain's mid and side.
    inputs: [History; 2],
    spectrum: Vec<Complex32>,
    voice_bands: usize,
    taps: [Bands; TAPS],
    /// All zero until it has heard something.
    weights: [Bands; TAPS],
    /// The mean powers of the input and of each tap.
    input_level: Bands,
    levels: [Bands; 2],
    /// The input's power and its prediction, over the last few frames.
    compared: [Bands; 2],
}

impl Residual {
    pub fn new(analysis: &Analysis, rate: f32, voice_bands: usize) -> Self {
        Self {
            inputs: [(); 2].map(|()| History::new((RING_S * rate) as usize)),
            spectrum: analysis.make_spectrum(),
            voice_bands,
            taps: [[0.0; BANDS]; TAPS],
            weights: [[0.0; BANDS]; TAPS],
            input_level: [0.0; BANDS],
            levels: [[0.0; BANDS]; 2],
            compared: [[NO_POWER; BANDS]; 2],
        }
    }

    pub fn forget_input(&mut self) {
        self.inputs.iter_mut().for_each(History::clear);
        self.taps = [[0.0; BANDS]; TAPS];
    }

    pub fn forget_weights(&mut self) {
        (self.weights, self.levels) = ([[0.0; BANDS]; TAPS], [[0.0; BANDS]; 2]);
        self.input_level = [0.0; BANDS];
    }

    pub fn hear(&mut self, sidechain: &[Block; 2], part: std::ops::Range<usize>) {
        self.inputs.iter_mut().zip(sidechain).for_each(|(input, x)| input.push(&x[part.clone()]));
    }

    /// Takes the sidechain's frame, with `bins` as room. Returns false if it has long been silent.
    #[inline(always)]
    pub fn analyse(&mut self, analysis: &mut Analysis, bins: &mut [f32]) -> bool {
        if self.inputs.iter().all(History::is_silent) {
            return false;
        }
        let size = analysis.size();
        bins.fill(NO_POWER);
        for input in self.inputs.iter().filter(|input| input.silence() < size) {
            analysis.run(input.window(size, 0), &mut self.spectrum, 1.0, bins);
        }
        let [direct, early, tail, spread] = &mut self.taps;
        *direct = bands::pool(bins);
        follow(early, direct, pace(EARLY_S));
        follow(tail, early, pace(TAIL_S));
        let mean = bands::sum(self.voice_bands, |b| direct[b]) / self.voice_bands as f32;
        follow(spread, &[mean; BANDS], pace(SPREAD_S));
        true
    }

    /// The sidechain's part in this frame's `power`, of which `noise` is explained already. It
    /// learns from the frame if that `teaches`.
    #[inline(always)]
    pub fn predict(&mut self, power: &Bands, noise: &Bands, teaches: bool) -> Bands {
        if teaches {
            self.bound(power);
        }
        let (w, x) = (&self.weights, &self.taps);
        let y = bands::each!(|b| (0..TAPS).map(|l| w[l][b] * x[l][b]).sum());
        if teaches {
            self.learn(power, &bands::each!(|b| y[b] + noise[b]), &y);
        }
        bands::each!(|b| MARGIN * y[b])
    }

    /// Keeps the weights in scale with the two signals, whatever their levels.
    #[inline(always)]
    fn bound(&mut self, power: &Bands) {
        follow(&mut self.input_level, power, pace(LEVEL_S));
        follow(&mut self.levels[0], &self.taps[0], pace(LEVEL_S));
        follow(&mut self.levels[1], &self.taps[TAPS - 1], pace(LEVEL_S));
        let all = self
            .levels
            .each_ref()
            .map(|level| bands::each!(|b| lesser(self.input_level[b] / level[b], 1e12)));
        for (l, weights) in self.weights.iter_mut().enumerate() {
            for (w, all) in weights.iter_mut().zip(&all[l / (TAPS - 1)]) {
                let least = if *w == 0.0 { FIRST_WEIGHT } else { LEAST_WEIGHT };
                *w = lesser(greater(*w, least * all), MOST_WEIGHT * all);
            }
        }
    }

    /// Equations (6) and (7) in dB: each weight moves by its share of the error.
    #[inline(always)]
    fn learn(&mut self, power: &Bands, expected: &Bands, y: &Bands) {
        let [heard, predicted] = &mut self.compared;
        follow(heard, &blur::<1>(power), pace(COMPARED_S));
        follow(predicted, &blur::<1>(expected), pace(COMPARED_S));
        let error_db = bands::each!(|b| to_db(heard[b] / predicted[b]));

        let echo = bands::each!(|b| y[b] / expected[b] + 1e-3);
        let over_db = bands::sum(self.voice_bands, |b| echo[b] * error_db[b])
            / bands::sum(self.voice_bands, |b| echo[b]);
        let most_db = if over_db < VOICE_DB { MOST_RISE_DB } else { RISE_UNDER_VOICE_DB };
        let change = bands::each!(|b| {
            let error_db = lesser(greater(error_db[b], -MOST_FALL_DB), most_db);
            (from_db(STEP_PER_S * FRAME_S * error_db) - 1.0) / expected[b]
        });
        for (w, x) in self.weights.iter_mut().zip(&self.taps) {
            *w = bands::each!(|b| w[b] * (1.0 + change[b] * (w[b] * x[b])));
        }
    }
}
