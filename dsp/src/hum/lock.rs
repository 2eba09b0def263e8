//! Stays in step with the mains. All harmonics of all channels steer one clock.

use std::f32::consts::TAU;

use rustfft::num_complex::Complex32;

use super::channel::{Bench, CELLS, CYCLES, Channel, Cycle, HARMONICS};
use crate::clock::{Clock, Habits, Timing};

/// A power grid.
const GRID: Habits =
    Habits { spread: 1e-3, wander: 1e-4, jitter_s: 1e-6, alarm: 1e-3, most_drift: 0.01 };

/// The prediction's worth is judged over this long.
const VERDICT_S: f32 = 0.1;
/// It is lost once it harms by this share of what an unrelated one would, and by this many
/// harmonics' worth besides.
const HARM: f32 = 0.3;
const CHANCE_HARM: f32 = 0.4;
/// It is found again where it explains this share of what it should, and at least that share of its
/// harmonics, or this many.
const MATCH: f32 = 0.6;
const ENOUGH_HARMONICS: f32 = 3.0;
/// It is given up after this much sound in which it is lost, or in which it takes off next to nothing.
const LOST_S: f32 = 1.0;
const IDLE_S: f32 = 10.0;
const IDLE_BENEFIT: f32 = 0.2;

pub struct Lock {
    rate: f32,
    /// Of the frequency that was first found.
    period_s: f32,
    clock: Clock,
    pub cycle: Cycle,
    /// The samples of this cycle so far, and the whole cycles that have been heard in a row.
    pub position: usize,
    cycles: usize,
    /// What the prediction takes off, and what it would if it were right, in harmonics' worth.
    benefit: f32,
    stake: f32,
    /// For how long the hum has not been where it is expected.
    lost_s: Option<f32>,
    idle_s: f32,
    /// Whether the weights have the phase that the hum had when the audio began.
    anchored: bool,
}

impl Lock {
    pub fn new(hz: f32, rate: f32) -> Self {
        Self {
            rate,
            period_s: 1.0 / hz,
            clock: Clock::new(GRID),
            cycle: Cycle { first: 0.0, stride: CELLS as f32 * hz / rate },
            position: 0,
            cycles: 0,
            benefit: 0.0,
            stake: 0.0,
            lost_s: None,
            idle_s: 0.0,
            anchored: false,
        }
    }

    pub fn hz(&self) -> f32 {
        1.0 / (self.period_s * (1.0 + self.clock.drift()))
    }

    /// Whether the weights are fit to play.
    pub fn holds(&self) -> bool {
        self.lost_s.is_none()
    }

    pub fn is_given_up(&self) -> bool {
        self.lost_s.is_some_and(|seconds| seconds > LOST_S) || self.idle_s > IDLE_S
    }

    /// For new audio, whose phase is unknown unless it is the same audio `again`.
    pub fn restart(&mut self, again: bool) {
        (self.cycle.first, self.position, self.cycles) = (0.0, 0, 0);
        self.lost_s = if again && self.anchored { None } else { Some(0.0) };
        self.anchored = true;
    }

    /// Learns from the cycle that has ended, and begins the next.
    #[inline(always)]
    pub fn end_cycle(&mut self, channels: &mut [Channel], bench: &mut Bench) {
        let samples = self.cycle.samples();
        let silent = channels.iter().all(|channel| channel.silence >= samples / 2);
        self.cycles = if silent { 0 } else { self.cycles.saturating_add(1) };
        for channel in channels.iter_mut() {
            channel.measure(self.cycle, bench);
        }

        let mut timing = Timing::default();
        if self.cycles > CYCLES {
            if self.holds() {
                self.judge(channels)
            } else {
                self.seek(channels, bench)
            }
            if self.holds() {
                timing = self.learn(channels);
            }
        }
        let slip_s = self.clock.follow(timing, self.period_s);
        let cycle_s = self.period_s + slip_s.clamp(-0.05 * self.period_s, 0.05 * self.period_s);
        let (Cycle { first, stride }, next) = (self.cycle, CELLS as f32 / (cycle_s * self.rate));
        let over = (first + samples as f32 * stride - CELLS as f32).max(0.0);
        (self.cycle, self.position) = (Cycle { first: over * next / stride, stride: next }, 0);
    }

    #[inline(always)]
    fn learn(&mut self, channels: &mut [Channel]) -> Timing {
        let mut timing = Timing::default();
        for Channel { harmonics, .. } in channels {
            let usual =
                harmonics.iter().map(|h| h.played().norm_sqr()).sum::<f32>() / HARMONICS as f32;
            for (k, harmonic) in (1..).zip(harmonics) {
                let (prediction, omega) = (harmonic.played(), TAU * k as f32 / self.period_s);
                let (error, trust) = harmonic.learn(self.period_s, usual);
                let (pull, power) = ((prediction * error.conj()).im, prediction.norm_sqr());
                timing +=
                    Timing { pull: trust * omega * pull, precision: trust * omega * omega * power };
            }
        }
        timing
    }

    #[inline(always)]
    fn judge(&mut self, channels: &[Channel]) {
        let (mut agreement, mut stake) = (0.0, 1e-9);
        for harmonic in channels.iter().flat_map(|channel| &channel.harmonics) {
            let (played, scale) = (harmonic.played(), harmonic.scale());
            agreement += (harmonic.seen.amplitude * played.conj()).re * scale;
            stake += played.norm_sqr() * scale;
        }
        let pace = self.period_s / (self.period_s + VERDICT_S);
        self.benefit += pace * (2.0 * agreement - stake - self.benefit);
        self.stake += pace * (stake - self.stake);
        // A moment's benefit may be chance, so it only winds the count back.
        let count = if self.benefit < IDLE_BENEFIT { 1.0 } else { -3.0 };
        self.idle_s = (self.idle_s + count * self.period_s).max(0.0);
        if self.benefit < -HARM * self.stake - CHANCE_HARM {
            (self.lost_s, self.anchored) = (Some(0.0), false);
        }
    }

    /// After a gate, an edit or a jump in the timeline, the same hum may be there at another phase.
    #[inline(always)]
    fn seek(&mut self, channels: &mut [Channel], bench: &mut Bench) {
        let (mut products, mut stake, mut count) = ([Complex32::ZERO; 1 + HARMONICS], 0.0, 0.0);
        for channel in channels.iter() {
            for (product, harmonic) in products[1..].iter_mut().zip(&channel.harmonics) {
                let (played, scale) = (harmonic.played(), harmonic.scale());
                *product += harmonic.seen.amplitude * played.conj() * scale * CELLS as f32;
                stake += 2.0 * played.norm_sqr() * scale;
                count += harmonic.certainty().powi(4);
            }
        }
        bench.cycle.synthesise(products.into_iter());
        let agreement = |cell: usize| bench.cycle.frame[cell % CELLS];
        let best =
            (0..CELLS).fold(0, |best, c| if agreement(c) > agreement(best) { c } else { best });
        let [before, peak, after] = [best + CELLS - 1, best, best + 1].map(agreement);
        if peak <= (MATCH * stake).max(ENOUGH_HARMONICS.min(MATCH * count)) {
            self.lost_s = self.lost_s.map(|seconds| seconds + self.period_s);
            return;
        }

        let offset = 0.5 * (after - before) / (2.0 * peak - before - after).max(f32::EPSILON);
        let turn = Complex32::cis(-TAU * (best as f32 + offset) / CELLS as f32);
        for channel in channels {
            let mut turns = turn;
            for harmonic in &mut channel.harmonics {
                (harmonic.weight, turns) = (harmonic.weight * turns, turns * turn);
            }
        }
        (self.lost_s, self.benefit) = (None, 0.0);
    }
}
