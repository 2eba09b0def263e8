//! Turns the engine's scopes into levels and curves that move at a pace for the eye.

use std::collections::VecDeque;

use sordino_dsp::{Output, Scope, Settings, Stage, Telemetry, Weights, energy};

use super::advice::Advice;
use super::analyser::{Analyser, SILENCE_DB};
use crate::link::Watch;

/// How far back a trace goes, and the time between its points.
pub const TRACE_S: f32 = 20.0;
pub const TRACE_POINT_S: f32 = 0.1;

/// Longer than any host's block. After this long without a scope, the audio has stopped.
const STOPPED_S: f32 = 0.5;
/// A peak meter's fall, as in IEC 60268-18.
const FALL_DB_PER_S: f32 = 20.0 / 1.7;
/// How long a number stays, so that it can be read. It also spans the time between two pauses.
const HOLD_S: f32 = 2.0;
/// Smooths the reduction over about a syllable.
const REDUCTION_S: f32 = 0.08;
/// Any more is as good as silence, and would not fit the meter.
const MOST_REDUCTION_DB: f32 = 96.0;

pub fn decibels(power: f32) -> f32 {
    if power.is_nan() { SILENCE_DB } else { 10.0 * power.clamp(1e-20, 1e20).log10() }
}

/// Moves `value` on by `seconds` toward `target`, with a time constant of `lag_s`.
pub fn follow(value: &mut f32, target: f32, seconds: f32, lag_s: f32) {
    *value += (target - *value) * seconds / (seconds + lag_s);
}

/// A level, and the highest that it has been lately.
#[derive(Clone, Copy)]
pub struct Meter {
    pub db: f32,
    pub held_db: f32,
    held_s: f32,
    /// The highest in the second half of the hold, which takes over when it ends.
    next_db: f32,
}

impl Meter {
    const fn at(db: f32) -> Self {
        Self { db, held_db: db, held_s: 0.0, next_db: SILENCE_DB }
    }

    fn show(&mut self, db: f32, seconds: f32) {
        (self.db, self.held_s) = (db, self.held_s + seconds);
        if self.held_s > HOLD_S / 2.0 {
            self.next_db = self.next_db.max(db);
        }
        if db >= self.held_db || self.held_s > HOLD_S {
            *self = Self { db, ..Self::at(self.next_db.max(db)) };
        }
    }

    fn show_peak(&mut self, channels: &[Vec<f32>], seconds: f32) {
        let peak = channels.iter().flatten().fold(0f32, |peak, x| peak.max(x.abs()));
        self.show(decibels(peak * peak).max(self.db - FALL_DB_PER_S * seconds), seconds);
    }

    fn show_reduction(&mut self, target_db: f32, seconds: f32) {
        let mut db = self.db;
        follow(&mut db, target_db.clamp(0.0, MOST_REDUCTION_DB), seconds, REDUCTION_S);
        self.show(db, seconds);
    }
}

/// A ratio over the last [`TRACE_S`].
#[derive(Default)]
pub struct Trace {
    /// Newest last. `None` is a time with nothing to divide by.
    pub points: VecDeque<Option<f32>>,
    /// For the next point: the value, what it is relative to, and the time covered.
    sums: [f32; 3],
}

impl Trace {
    fn add(&mut self, value: f32, relative_to: f32, seconds: f32) {
        self.sums.iter_mut().zip([value, relative_to, seconds]).for_each(|(sum, x)| *sum += x);
        let [value, relative_to, seconds] = self.sums;
        if seconds >= TRACE_POINT_S {
            let point = (relative_to > 0.0).then(|| value / relative_to);
            self.points.extend(std::iter::repeat_n(point, (seconds / TRACE_POINT_S) as usize));
            let most = (TRACE_S / TRACE_POINT_S) as usize + 1;
            self.points.drain(..self.points.len().saturating_sub(most));
            self.sums = [0.0, 0.0, seconds % TRACE_POINT_S];
        }
    }
}

pub struct StageReadings {
    pub weights: Weights,
    pub reduction: Meter,
    pub error: Trace,
}

impl StageReadings {
    fn new() -> Self {
        Self { weights: Weights::default(), reduction: Meter::at(0.0), error: Trace::default() }
    }

    fn read(&mut self, weights: &Weights, error: f32, relative_to: f32, seconds: f32) {
        self.weights.free.clone_from(&weights.free);
        (self.weights.length, self.weights.shared) = (weights.length, weights.shared);
        self.error.add(error, relative_to, seconds);
    }
}

pub struct Readings {
    pub rate: f32,
    pub analyser: Analyser,
    pub advice: Advice,
    pub input: Meter,
    pub output: Meter,
    /// By all stages together.
    pub reduction: Meter,
    stages: [StageReadings; 2],
    /// It has no weights to show.
    pub hum: StageReadings,
    pub mains_hz: Trace,
    /// There is none until audio has flowed.
    pub telemetry: Option<Telemetry>,
    /// Whether the sidechain has sounded since the editor opened.
    pub filter_has_heard: bool,
    pub since_restart_s: f32,
    since_audio_s: f32,
}

impl Readings {
    pub fn new(rate: f32) -> Self {
        Self {
            rate,
            analyser: Analyser::new(rate),
            advice: Advice::new(rate),
            input: Meter::at(SILENCE_DB),
            output: Meter::at(SILENCE_DB),
            reduction: Meter::at(0.0),
            stages: [StageReadings::new(), StageReadings::new()],
            hum: StageReadings::new(),
            mains_hz: Trace::default(),
            telemetry: None,
            filter_has_heard: false,
            since_restart_s: f32::INFINITY,
            since_audio_s: f32::INFINITY,
        }
    }

    pub fn stage(&self, stage: Stage) -> &StageReadings {
        &self.stages[stage as usize]
    }

    pub fn is_running(&self) -> bool {
        self.since_audio_s < STOPPED_S
    }

    /// Whether nothing will move until audio comes.
    pub fn is_at_rest(&self) -> bool {
        self.since_audio_s > -SILENCE_DB / FALL_DB_PER_S
    }

    /// Takes in what has come in the last `frame_s`.
    pub fn update(&mut self, watch: &Watch, settings: &Settings, frame_s: f32) {
        let (mut heard_s, mut noise) = (0.0, None);
        watch.take(|scope| {
            let seconds = scope.frames() as f32 / self.rate;
            self.read(scope, settings, seconds);
            (heard_s, noise) = (heard_s + seconds, Some(scope.noise_power));
        });

        self.since_audio_s += frame_s;
        if let Some(noise) = noise {
            self.analyser
                .analyse(&noise.map(|power| power * f32::from(settings.noise.on)), heard_s);
            self.since_audio_s = 0.0;
        } else if !self.is_running() {
            self.analyser.fade(frame_s);
            self.input.show_peak(&[], frame_s);
            self.output.show_peak(&[], frame_s);
            self.reduction.show_reduction(0.0, frame_s);
        }
    }

    fn read(&mut self, scope: &Scope, settings: &Settings, seconds: f32) {
        self.analyser.hear(scope);
        self.advice.hear(scope);
        self.input.show_peak(&scope.input, seconds);
        self.output.show_peak(&scope.output, seconds);

        let loss_db =
            |before: f32, after: f32| if before > 0.0 { decibels(before / after) } else { 0.0 };
        let all_db =
            loss_db(scope.input.iter().map(|channel| energy(channel)).sum(), scope.cleaned);
        let filter_db = loss_db(
            scope.filter_input,
            match settings.filter.output {
                Output::Residual => scope.filter_error,
                // A prediction and its error have nothing in common, so their energies add up.
                Output::Prediction => {
                    (scope.filter_input - scope.filter_error).max(1e-6 * scope.filter_input)
                }
            },
        );
        self.reduction.show_reduction(if settings.bypass { 0.0 } else { all_db }, seconds);

        let hum_db = loss_db(scope.hum_input, scope.hum_error);
        self.hum.reduction.show_reduction(hum_db, seconds);
        self.hum.error.add(scope.hum_error, scope.hum_input, seconds);
        let (hz, known) = scope.telemetry.mains_hz.map_or((0.0, 0.0), |hz| (hz, 1.0));
        self.mains_hz.add(hz, known, seconds);

        let [filter, noise] = &mut self.stages;
        filter.reduction.show_reduction(filter_db, seconds);
        noise.reduction.show_reduction(
            (all_db - filter_db - hum_db).min(settings.noise.reduction_db),
            seconds,
        );
        filter.read(&scope.filter, scope.filter_error, scope.filter_input, seconds);
        let learning =
            f32::from(settings.noise.on && !settings.noise.freeze && scope.cleaned > 0.0);
        noise.read(&scope.noise, learning * scope.noise_error, learning, seconds);

        let before = self.telemetry.replace(scope.telemetry);
        let restarted = before.is_some_and(|t| t.filter_restarts < scope.telemetry.filter_restarts);
        self.since_restart_s = if restarted { 0.0 } else { self.since_restart_s + seconds };
        self.filter_has_heard |= scope.telemetry.filter_hears;
    }
}
