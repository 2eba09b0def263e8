//! One channel of the Filter stage: its input's past, its filter and its guard.

use fearless_simd::prelude::*;

use super::guard::Guard;
use super::lms::Lms;
use super::weights::{Input, Weights};
use super::{MAX_CHUNK, MAX_DELAY, MAX_LENGTH, VECTORS};
use crate::history::History;
use crate::ramp::Blend;
use crate::settings::Shape;
use crate::{BLOCK, Block};

/// Samples at full scale in any integer format, which have most likely been clipped.
pub const CLIPPED: std::ops::RangeInclusive<f32> = 0.9999..=1.0;
/// How far back a kernel reads beyond its last tap: a tile of padding, or the overlap's lags.
pub const REACH: usize = 3 * MAX_CHUNK;

/// Where a filter's taps lie in the past.
#[derive(Clone, Copy, PartialEq)]
pub struct Taps {
    pub shape: Shape,
    pub delay: usize,
}

/// How much is learned from each sample of a block.
pub struct Lesson {
    /// The share of the steps that is in force.
    pub ease: Block,
    pub skip_clipped: bool,
}

impl Lesson {
    /// For a sample with this `ease`, where the signal is `d`.
    #[inline(always)]
    pub fn trust(&self, ease: f32, d: f32) -> f32 {
        if self.skip_clipped & CLIPPED.contains(&d.abs()) { 0.0 } else { ease }
    }
}

pub struct Channel {
    past: History,
    pub lms: Lms,
    delay: usize,
    /// The filter from before the last change of taps, which is heard until the new one has faded in.
    outgoing: Weights,
    outgoing_delay: usize,
    pub guard: Guard,
}

impl Channel {
    pub fn new(taps: Taps, rate: f32) -> Self {
        Self {
            past: History::new(MAX_LENGTH + MAX_DELAY + REACH + BLOCK),
            lms: Lms::new(Weights::new(taps.shape)),
            delay: taps.delay,
            outgoing: Weights::new(taps.shape),
            outgoing_delay: taps.delay,
            guard: Guard::new(rate),
        }
    }

    pub fn forget_input(&mut self) {
        self.past.clear();
        self.lms.forget_input();
        self.outgoing.forget_input();
    }

    pub fn forget_weights(&mut self) {
        self.lms.weights.clear();
        self.lms.steps.forget_level();
        self.outgoing.clear();
    }

    /// Carries what was learned over to new taps.
    pub fn retap(&mut self, taps: Taps) {
        std::mem::swap(&mut self.lms.weights, &mut self.outgoing);
        self.lms.weights.fit(&self.outgoing, taps.shape);
        self.lms.forget_input();
        self.lms.steps.forget_level();
        self.outgoing_delay = std::mem::replace(&mut self.delay, taps.delay);
    }

    pub fn hear(&mut self, source: &[f32]) {
        self.past.push(source);
    }

    /// The source at the first `count` taps, oldest first, as it was `frames` ago.
    #[inline(always)]
    pub fn taps(&self, count: usize, frames: usize) -> &[f32] {
        self.past.window(count, self.delay + frames)
    }

    /// The sum in equations (5) and (7) for each of the last `frames`.
    #[inline(always)]
    pub fn shared_sums<S: Simd>(&mut self, simd: S, frames: usize) -> Block {
        let mut sums = [0.0; BLOCK];
        for (start, x) in chunks(simd, &self.past, frames, self.delay) {
            sums[start..][..x.frames].copy_from_slice(&self.lms.weights.shared_sums(x)[..x.frames]);
        }
        sums
    }

    /// Whether every tap has been silent for the last `frames`, so that nothing can be predicted.
    pub fn is_idle(&self, frames: usize) -> bool {
        let oldest = self.lms.weights.shape().length + self.delay;
        self.past.silence() >= frames + oldest
    }

    /// Writes what the filter leaves of `signal`, whose source it has just heard.
    #[inline(always)]
    pub fn learn<S: Simd>(&mut self, simd: S, signal: &[f32], lesson: &Lesson, errors: &mut Block) {
        let (mut chunk, mut trust) = ([0.0; MAX_CHUNK], [1.0; MAX_CHUNK]);
        for (start, x) in chunks(simd, &self.past, signal.len(), self.delay) {
            chunk[..x.frames].copy_from_slice(&signal[start..start + x.frames]);
            for ((trust, &d), &ease) in trust.iter_mut().zip(&chunk).zip(&lesson.ease[start..]) {
                *trust = lesson.trust(ease, d);
            }
            self.lms.process(simd, x, &mut chunk, &trust);
            errors[start..start + x.frames].copy_from_slice(&chunk[..x.frames]);
        }
    }

    /// Writes what the filter leaves of `signal`, and learns nothing.
    #[inline(always)]
    pub fn hold<S: Simd>(&mut self, simd: S, signal: &[f32], errors: &mut Block) {
        let input = chunks(simd, &self.past, signal.len(), self.delay);
        *errors = left_by(simd, self.lms.held(), input, signal, &mut self.guard);
    }

    /// Blends `errors` with what the outgoing filter leaves of `signal`.
    #[inline(always)]
    pub fn fade_in<S: Simd>(&mut self, simd: S, signal: &[f32], fade: &Blend, errors: &mut Block) {
        let input = chunks(simd, &self.past, signal.len(), self.outgoing_delay);
        let old = left_by(simd, &mut self.outgoing, input, signal, &mut self.guard);
        fade.apply(&mut errors[..signal.len()], &old);
    }
}

/// What `weights` leave of `signal`, or `signal` itself if that is not safe to play.
#[inline(always)]
fn left_by<'a, S: Simd>(
    simd: S,
    weights: &mut Weights,
    input: impl Iterator<Item = (usize, Input<'a>)>,
    signal: &[f32],
    guard: &mut Guard,
) -> Block {
    let mut errors = [0.0; BLOCK];
    for (start, x) in input {
        let y = weights.predict(simd, x);
        (0..x.frames).for_each(|n| errors[start + n] = signal[start + n] - y[n]);
    }
    if !guard.passes(signal, &errors[..signal.len()]) {
        errors[..signal.len()].copy_from_slice(signal);
    }
    errors
}

/// Cuts the newest `frames` of `past` into chunks, each with its place in the block.
#[inline(always)]
pub fn chunks<S: Simd>(
    _: S,
    past: &History,
    frames: usize,
    delay: usize,
) -> impl Iterator<Item = (usize, Input<'_>)> {
    let (size, before) = (VECTORS * S::f32s::LEN, MAX_LENGTH + REACH);
    let samples = past.since(before + frames + delay);
    (0..frames).step_by(size).map(move |start| {
        (start, Input { samples, now: before + start, frames: size.min(frames - start) })
    })
}
