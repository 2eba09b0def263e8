//! The filter family on band powers: equations (5) to (7), with one band in each SIMD lane.
//!
//! The bands are the channels of equation (1). They share one set of weights and average their
//! gradients, since a machine pulses in all of its bands at once and one band alone is too noisy to
//! learn from.

use super::bands::{self, BANDS, Bands, NO_POWER};
use super::decibels::lesser;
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
    /// e, for the last frame.
    error: Bands,
    /// The sum of the free taps' squares.
    energy: Bands,
}

impl Predictor {
    pub fn new(shape: Shape, teachers: usize) -> Self {
        let average = 1.0 / shape.length as f32;
        Self {
            shape,
            teachers,
            history: vec![[0.0; BANDS]; CAPACITY],
            newest: 0,
            frames: 0,
            free: vec![average; MAX_LENGTH],
            shared: average,
            sum: [0.0; BANDS],
            fresh_sum: [0.0; BANDS],
            fresh_frames: 0,
            prediction: [0.0; BANDS],
            error: [0.0; BANDS],
            energy: [0.0; BANDS],
        }
    }

    /// A new shape starts as a plain average of the frames already heard.
    pub fn reshape(&mut self, shape: Shape) {
        if shape != self.shape {
            self.start(shape);
        }
    }

    /// Forgets the frames and the weights.
    pub fn clear(&mut self) {
        self.history.fill([0.0; BANDS]);
        (self.frames, self.error) = (0, [0.0; BANDS]);
        self.start(self.shape);
    }

    /// The shape, the free weights and the shared one.
    pub fn weights(&self) -> (Shape, &[f32], f32) {
        (self.shape, &self.free[..self.shape.free], self.shared)
    }

    /// Takes these weights, if they are as many as its own.
    pub fn load(&mut self, free: &[f32], shared: f32) {
        if free.len() == self.shape.free {
            self.free.iter_mut().zip(free).for_each(|(to, from)| *to = from.clamp(0.0, MAX_GAIN));
            self.shared = shared.clamp(0.0, MAX_GAIN);
        }
    }

    /// The mean square of the last errors, each relative to its prediction.
    pub fn relative_error(&self) -> f32 {
        let relative = |b: usize| self.error[b] / (self.prediction[b] + NO_POWER);
        bands::sum(self.teachers, |b| relative(b) * relative(b)) / self.teachers as f32
    }

    fn start(&mut self, shape: Shape) {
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
        let mut y = bands::each!(|b| self.shared * self.sum[b] as f32);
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
        self.error = bands::each!(|b| lesser(power[b] - self.prediction[b], self.prediction[b]));
        let e = &self.error;
        // Smaller steps while the taps fill up, since the few that have heard speak for all.
        let scale = heard as f32 / (self.shape.length * teachers) as f32;

        if self.shape.free > 0 {
            let mu_e =
                bands::each!(|b| step * scale * e[b] / (self.energy[b] + NO_POWER * NO_POWER));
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

#[cfg(test)]
mod tests {
    use super::*;

    const TEACHERS: usize = 32;

    fn frame(random: &mut fastrand::Rng, level: f32) -> Bands {
        bands::each!(|b| level * (1.0 + b as f32) * (0.5 + random.f32()))
    }

    #[test]
    fn it_is_equations_5_to_7_with_the_gradient_averaged_over_bands() {
        for (length, free) in [(1, 1), (1, 0), (33, 33), (33, 0), (33, 7), (MAX_LENGTH, 5)] {
            let (mut random, steps) = (fastrand::Rng::with_seed(1), [0.2, 0.05]);
            let mut predictor = Predictor::new(Shape { length, free }, TEACHERS);
            let mut past: Vec<Bands> = vec![];
            let mut w = vec![1.0 / length as f64; free + 1];
            for n in 0..length + 300 {
                let d = frame(&mut random, 1.0);
                // It learns only once every tap has heard something.
                let [step, shared_step] = if n < length + HORIZON { [0.0; 2] } else { steps };
                let mut change = vec![0.0; free + 1];
                for b in (0..TEACHERS).filter(|_| step > 0.0) {
                    let taps = past.iter().rev().skip(HORIZON - 1).take(length);
                    let x: Vec<f64> = taps.map(|frame| frame[b].into()).collect();
                    let sum: f64 = x[free..].iter().sum();
                    let y = (0..free).map(|l| w[l] * x[l]).sum::<f64>() + w[free] * sum;
                    assert!(
                        (f64::from(predictor.prediction[b]) / y - 1.0).abs() < 1e-4,
                        "{length} {free}"
                    );

                    let (e, energy) = (
                        (f64::from(d[b]) - y).min(y),
                        x[..free].iter().map(|x| x * x).sum::<f64>(),
                    );
                    (0..free).for_each(|l| change[l] += step / energy * e * x[l]);
                    change[free] +=
                        if free < length { shared_step / (sum * sum) * e * sum } else { 0.0 };
                }
                w.iter_mut()
                    .zip(change)
                    .for_each(|(w, change)| *w = (*w + change / TEACHERS as f64).max(0.0));
                predictor.learn(&d, step as f32, shared_step as f32);
                past.push(d);
            }
        }
    }

    #[test]
    fn the_shared_sum_keeps_no_trace_of_a_loud_past() {
        let (mut random, shape) = (fastrand::Rng::with_seed(1), Shape { length: 50, free: 0 });
        let mut predictor = Predictor::new(shape, TEACHERS);
        (0..1_234).for_each(|_| predictor.learn(&frame(&mut random, 1e6), 0.0, 0.0));
        (0..110).for_each(|_| predictor.learn(&[1e-15; BANDS], 0.0, 0.0));
        assert!(predictor.prediction.iter().all(|y| (y / 1e-15 - 1.0).abs() < 1e-5));
    }

    #[test]
    fn free_weights_find_the_period_of_a_pulse() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut predictor = Predictor::new(Shape { length: 60, free: 30 }, TEACHERS);
        (0..2_000).for_each(|n| {
            predictor.learn(&frame(&mut random, if n % 25 < 5 { 4.0 } else { 1.0 }), 0.3, 0.03)
        });
        let strongest = (0..30).max_by(|&a, &b| predictor.free[a].total_cmp(&predictor.free[b]));
        assert_eq!(strongest, Some(25 - HORIZON));
    }
}
