//! The filter family on band powers: equations (5) to (7), with one band in each SIMD lane.
//!
//! The bands are the channels of equation (1). They share one set of weights and average their
//! gradients, since a machine pulses in all of its bands at once and one band alone is too noisy to
//! learn from.

use super::bands::{self, BANDS, Bands, NO_POWER};
use crate::settings::Shape;

/// The longest filter, in frames.
pub const MAX_LENGTH: usize = 1000;
/// How far ahead it predicts. Nearer frames overlap this one, and would teach it only that.
const HORIZON: usize = 4;
const CAPACITY: usize = MAX_LENGTH + HORIZON;
/// The weights' sum stays within this factor of 1, so that none is lost for good.
const MAX_GAIN: f32 = 4.0;

pub struct Predictor {
    shape: Shape,
    /// The bands that teach the weights: a multiple of 16.
    teachers: usize,
    /// A ring of past frames.
    history: Vec<Bands>,
    newest: usize,
    /// How many frames have come, up to `CAPACITY`.
    frames: usize,
    /// w_l, for l = 1 to K. No weight is negative, as no power is.
    free: Vec<f32>,
    /// w.
    shared: f32,
    /// The sum of the shared taps.
    sum: [f64; BANDS],
    /// The same sum, built afresh with no subtraction. It replaces `sum` once a lap, so rounding
    /// errors never pile up.
    fresh_sum: [f64; BANDS],
    fresh_frames: usize,
    /// y, for the frame to come.
    prediction: Bands,
    /// The sum of the free taps' squares.
    energy: Bands,
}

impl Predictor {
    pub fn new(shape: Shape, bands: usize) -> Self {
        let average = 1.0 / shape.length as f32;
        Self {
            shape,
            teachers: bands.min(bands::VOICE_BANDS) / 16 * 16,
            history: vec![[0.0; BANDS]; CAPACITY],
            newest: 0,
            frames: 0,
            free: vec![average; MAX_LENGTH],
            shared: average,
            sum: [0.0; BANDS],
            fresh_sum: [0.0; BANDS],
            fresh_frames: 0,
            prediction: [0.0; BANDS],
            energy: [0.0; BANDS],
        }
    }

    /// A new shape starts as a plain average of the frames already heard.
    pub fn reshape(&mut self, shape: Shape) {
        if shape == self.shape {
            return;
        }
        self.shape = shape;
        self.shared = 1.0 / shape.length as f32;
        self.free.fill(self.shared);
        (self.sum, self.fresh_sum, self.fresh_frames) = ([0.0; BANDS], [0.0; BANDS], 0);
        for l in shape.free..shape.length {
            let x = &self.history[self.tap(l)];
            self.sum.iter_mut().zip(x).for_each(|(sum, &x)| *sum += f64::from(x));
        }
        self.predict();
    }

    /// Learns from this frame's `power`, and predicts the next. Steps are relative to the optimal.
    #[inline(always)]
    pub fn learn(&mut self, power: &Bands, step: f32, shared_step: f32) {
        if self.frames == 0 {
            // Until older frames exist, the first one stands in for them.
            (1..HORIZON).for_each(|_| self.push(power));
        } else if self.heard_taps() > 0 {
            self.update(power, step, shared_step);
        }
        self.push(power);
        self.predict();
    }

    /// The power expected in the next frame, and the sum of the weights that gave it.
    #[inline(always)]
    pub fn prediction(&self) -> (&Bands, f32) {
        (&self.prediction, self.weight_of(self.shape.length))
    }

    /// Equation (5).
    #[inline(always)]
    fn predict(&mut self) {
        let heard = self.heard_taps();
        let mut y = bands::each(|b| self.shared * self.sum[b] as f32);
        let mut energy = [0.0; BANDS];
        for (l, w) in self.free[..self.shape.free.min(heard)].iter().enumerate() {
            let x = &self.history[self.tap(l)];
            for b in 0..BANDS {
                y[b] += w * x[b];
                energy[b] += x[b] * x[b];
            }
        }
        if heard < self.shape.length {
            // Taps that have heard nothing yet are taken to hold the mean of the others.
            let scale = self.weight_of(self.shape.length) / self.weight_of(heard).max(1e-9);
            y.iter_mut().for_each(|y| *y *= scale);
        }
        (self.prediction, self.energy) = (y, energy);
    }

    /// Equations (6) and (7), with the steps of (22) and (23) in each band.
    #[inline(always)]
    fn update(&mut self, power: &Bands, step: f32, shared_step: f32) {
        let (heard, teachers) = (self.heard_taps(), self.teachers);
        // An error counts for no more than the prediction, or one band's onset would outvote the rest.
        let e = bands::each(|b| super::lesser(power[b] - self.prediction[b], self.prediction[b]));
        // Smaller steps while the taps fill up, since the few that have heard speak for all.
        let scale = heard as f32 / (self.shape.length * teachers) as f32;

        if self.shape.free > 0 {
            let mu_e = bands::each(|b| step * scale * e[b] / (self.energy[b] + NO_POWER * NO_POWER));
            for l in 0..self.shape.free.min(heard) {
                let x = &self.history[self.tap(l)];
                self.free[l] = (self.free[l] + bands::sum(teachers, |b| mu_e[b] * x[b])).max(0.0);
            }
        }
        if heard > self.shape.free {
            let gradient = bands::sum(teachers, |b| e[b] / (self.sum[b] as f32).max(NO_POWER));
            self.shared = (self.shared + shared_step * scale * gradient).max(0.0);
        }

        let gain = self.weight_of(self.shape.length);
        let excess = (gain.clamp(1.0 / MAX_GAIN, MAX_GAIN) - gain) / self.shape.length as f32;
        if excess != 0.0 {
            let weights = self.free[..self.shape.free].iter_mut().chain([&mut self.shared]);
            weights.for_each(|w| *w = (*w + excess).max(0.0));
        }
    }

    #[inline(always)]
    fn push(&mut self, power: &Bands) {
        let leaving = &self.history[self.tap(self.shape.length - 1)];
        if self.shape.shared() > 0 {
            self.sum.iter_mut().zip(leaving).for_each(|(sum, &x)| *sum -= f64::from(x));
        }
        self.newest = (self.newest + 1) % CAPACITY;
        self.history[self.newest] = *power;
        self.frames = (self.frames + 1).min(CAPACITY);

        if self.shape.shared() > 0 {
            let entering = &self.history[self.tap(self.shape.free)];
            for ((sum, fresh), &x) in self.sum.iter_mut().zip(&mut self.fresh_sum).zip(entering) {
                *sum += f64::from(x);
                *fresh += f64::from(x);
            }
            self.fresh_frames += 1;
            if self.fresh_frames == self.shape.shared() {
                (self.sum, self.fresh_sum, self.fresh_frames) = (self.fresh_sum, [0.0; BANDS], 0);
            }
        }
    }

    /// Where in `history` tap `l` reads, counted from 0.
    #[inline(always)]
    fn tap(&self, l: usize) -> usize {
        (self.newest + CAPACITY + 1 - HORIZON - l) % CAPACITY
    }

    #[inline(always)]
    fn heard_taps(&self) -> usize {
        (self.frames + 1).saturating_sub(HORIZON).min(self.shape.length)
    }

    /// The sum of the first `taps` weights.
    #[inline(always)]
    fn weight_of(&self, taps: usize) -> f32 {
        let free = taps.min(self.shape.free);
        self.free[..free].iter().sum::<f32>() + self.shared * (taps - free) as f32
    }
}
