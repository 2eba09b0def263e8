//! The Filter stage: predicts the input from the sidechain or from its own past, sample by sample.

mod channel;
mod correlate;
mod guard;
mod lms;
mod memory;
mod overlap;
mod step;
mod weights;

use fearless_simd::{Level, Simd, dispatch};

use self::channel::{Channel, Taps};
pub use self::memory::MAX_MEMORY;
use self::step::Ease;
use crate::ramp::Blend;
use crate::scope::{Scope, energy};
use crate::settings::{FilterSettings, Output, Rule, Shape, Source};
use crate::{BLOCK, Block};

/// The most taps that the Filter stage takes.
pub const MAX_LENGTH: usize = 65_536;
/// The most samples by which the Filter stage delays its own past.
pub const MAX_DELAY: usize = 8_192;

/// The direct sound and early reflections of a small room.
const AUTO_LENGTH_S: f32 = 0.04;
/// The direct sound alone, from up to three metres.
const AUTO_FREE_S: f32 = 0.01;
/// Under `fixed`, each restart leaves this much of the steps, until they are set again.
const BACK_OFF: f32 = 0.25;

/// A chunk is this many SIMD vectors of samples.
const VECTORS: usize = 4;
/// A tile is this many vectors of weights.
const TILE: usize = 8;
/// A chunk's samples on the widest instruction set.
const MAX_CHUNK: usize = crate::history::OVERREAD;

/// A value for each sample of a chunk. Those past its end mean nothing.
type Chunk = [f32; MAX_CHUNK];

pub struct FilterStage {
    simd: Level,
    rate: f32,
    settings: FilterSettings,
    channels: Vec<Channel>,
    /// The taps and source in use. They follow the settings as soon as they can without a click.
    taps: Taps,
    source: Source,
    /// Of the current filter's error and the outgoing one's.
    fade: Blend,
    /// Of the input and the error.
    output: Blend,
    ease: Ease,
    /// Whether the weights are to be forgotten at the next chance.
    relearning: bool,
    restarts: u32,
}

impl FilterStage {
    pub fn new(simd: Level, rate: f32, channels: usize, settings: &FilterSettings) -> Self {
        let taps = taps(settings, rate);
        let mut stage = Self {
            simd,
            rate,
            settings: *settings,
            channels: (0..channels).map(|_| Channel::new(taps, rate)).collect(),
            taps,
            source: settings.source,
            fade: Blend::new(rate),
            output: Blend::new(rate),
            ease: Ease::new(rate),
            relearning: false,
            restarts: 0,
        };
        stage.set_steps();
        stage
    }

    pub fn restarts(&self) -> u32 {
        self.restarts
    }

    pub fn hears(&self) -> bool {
        self.channels.iter().any(|channel| !channel.is_idle(0))
    }

    pub fn describe(&self, scope: &mut Scope) {
        let weights = &self.channels[0].lms.weights;
        scope.filter.fill(weights.shape(), weights.free(), weights.shared);
    }

    pub fn relearn(&mut self) {
        self.relearning = true;
    }

    pub fn set(&mut self, settings: &FilterSettings) {
        let old = std::mem::replace(&mut self.settings, *settings);
        if (old.rule, old.adaptation) != (settings.rule, settings.adaptation) {
            self.ease.begin(&old, settings);
            self.set_steps();
        }
    }

    /// Ends every fade at once.
    pub fn settle(&mut self) {
        self.ease.finish();
        // The first round may only fade out, to make way for a new source.
        for _ in 0..3 {
            self.follow_settings();
            self.fade.finish();
            self.output.finish();
        }
    }

    /// Forgets the audio, and keeps the weights.
    pub fn reset(&mut self) {
        self.channels.iter_mut().for_each(Channel::forget_input);
    }

    pub fn process(
        &mut self,
        blocks: &mut [Block],
        references: &[Block],
        frames: usize,
        scope: Option<&mut Scope>,
    ) {
        self.follow_settings();
        dispatch!(self.simd, simd => self.filter(simd, blocks, references, frames, scope));
        self.fade.advance(frames);
        self.output.advance(frames);
    }

    #[inline(always)]
    fn filter<S: Simd>(
        &mut self,
        simd: S,
        blocks: &mut [Block],
        references: &[Block],
        frames: usize,
        mut scope: Option<&mut Scope>,
    ) {
        let exact = self.settings.rule == Rule::Fixed;
        let (ease, mut errors) = (self.ease.next(frames), [0.0; BLOCK]);
        for ((channel, block), reference) in self.channels.iter_mut().zip(blocks).zip(references) {
            let signal = &mut block[..frames];
            channel.hear(if self.source == Source::Own { signal } else { &reference[..frames] });

            let idle = self.output.rests_at(Blend::FIRST) || channel.is_idle(frames);
            if idle {
                channel.lms.forget_input();
                errors[..frames].copy_from_slice(signal);
            } else if self.settings.freeze {
                channel.hold(simd, signal, &mut errors);
            } else if !channel.learn(simd, signal, &ease, !exact, &mut errors) {
                self.restarts = self.restarts.saturating_add(1);
                channel.lms.steps.scale(if exact { BACK_OFF } else { 1.0 });
            }
            if !self.fade.rests_at(Blend::FIRST) {
                channel.fade_in(simd, signal, &self.fade, &mut errors);
            }
            if let Some(scope) = scope.as_mut().filter(|_| !idle) {
                scope.filter_input += energy(signal);
                scope.filter_error += energy(&errors[..frames]);
            }
            self.output.apply(signal, &errors);
        }
    }

    /// New taps crossfade from the old, one change at a time. A new source has nothing in common
    /// with the old, so the stage fades out and starts afresh.
    fn follow_settings(&mut self) {
        if self.source != self.settings.source && self.output.rests_at(Blend::FIRST) {
            self.source = self.settings.source;
            self.channels.iter_mut().for_each(Channel::forget_weights);
        }
        let same_source = self.source == self.settings.source;

        let taps = taps(&self.settings, self.rate);
        let changed = taps != self.taps || self.relearning;
        if changed && same_source && self.fade.rests_at(Blend::FIRST) {
            self.taps = taps;
            self.channels.iter_mut().for_each(|channel| channel.retap(taps));
            if std::mem::take(&mut self.relearning) {
                self.channels.iter_mut().for_each(|channel| channel.lms.weights.clear());
            }
            self.set_steps();
            self.fade.aim(Blend::SECOND);
            self.fade.finish();
            self.fade.aim(Blend::FIRST);
        }

        self.output.aim(match self.settings.output {
            _ if !(self.settings.on && same_source) => Blend::FIRST,
            Output::Residual => Blend::SECOND,
            Output::Prediction => [1.0, -1.0],
        });
    }

    fn set_steps(&mut self) {
        let FilterSettings { rule, adaptation, .. } = self.settings;
        for channel in &mut self.channels {
            channel.lms.steps.set(rule, &adaptation, self.taps.shape, self.rate);
        }
    }
}

impl FilterSettings {
    /// L and K at `rate`, with `auto` worked out.
    pub fn shape(&self, rate: f32) -> Shape {
        let samples = |seconds: f32| (seconds * rate).round() as usize;
        let auto = Shape { length: samples(AUTO_LENGTH_S), free: samples(AUTO_FREE_S) };
        self.adaptation.shape(auto, MAX_LENGTH)
    }

    /// The free and the shared step that `auto` stands for. Under `fixed` they follow the source's
    /// level, and these are for an ordinary one.
    pub fn auto_steps(&self, rate: f32) -> [f32; 2] {
        step::auto_steps(self.rule, self.shape(rate))
    }
}

fn taps(settings: &FilterSettings, rate: f32) -> Taps {
    let delay = match settings.source {
        Source::Sidechain => 0,
        Source::Own => settings.delay.clamp(1, MAX_DELAY),
    };
    Taps { shape: settings.shape(rate), delay }
}
