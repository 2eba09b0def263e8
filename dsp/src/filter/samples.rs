//! The `normalised` and `fixed` rules: a filter on samples for each channel.

use fearless_simd::{Level, Simd, dispatch};

use super::channel::{Channel, Taps};
use super::step::Ease;
use super::{MAX_DELAY, MAX_LENGTH};
use crate::ramp::Blend;
use crate::scope::Weights;
use crate::settings::{FilterSettings, Rule, Source};
use crate::{BLOCK, Block};

/// Under `fixed`, each restart leaves this much of the steps, until they are set again.
const BACK_OFF: f32 = 0.25;

pub struct SampleFilters {
    simd: Level,
    rate: f32,
    settings: FilterSettings,
    channels: Vec<Channel>,
    /// The taps in use. They follow the settings as soon as they can without a click.
    taps: Taps,
    /// Of the current filter's error and the outgoing one's.
    fade: Blend,
    ease: Ease,
    /// Whether the weights are to be forgotten at the next chance.
    relearning: bool,
    pub restarts: u32,
}

impl SampleFilters {
    pub fn new(simd: Level, rate: f32, channels: usize, settings: &FilterSettings) -> Self {
        let taps = taps(settings, rate);
        let mut filters = Self {
            simd,
            rate,
            settings: *settings,
            channels: (0..channels).map(|_| Channel::new(taps, rate)).collect(),
            taps,
            fade: Blend::new(rate),
            ease: Ease::new(rate),
            relearning: false,
            restarts: 0,
        };
        filters.set_steps();
        filters
    }

    /// Whether any tap has anything but digital silence.
    pub fn hears(&self) -> bool {
        self.channels.iter().any(|channel| !channel.is_idle(0))
    }

    pub fn describe(&self, to: &mut Weights) {
        let weights = &self.channels[0].lms.weights;
        to.fill(weights.shape(), weights.free(), weights.shared);
    }

    pub fn relearn(&mut self) {
        self.relearning = true;
    }

    /// A new source has nothing in common with the old, and must come only while nothing is heard.
    pub fn set(&mut self, settings: &FilterSettings) {
        let old = std::mem::replace(&mut self.settings, *settings);
        if old.source != settings.source {
            self.channels.iter_mut().for_each(Channel::forget_weights);
        }
        if (old.rule, old.adaptation) != (settings.rule, settings.adaptation) {
            self.ease.begin(&old, settings);
            self.set_steps();
        }
    }

    /// Ends every fade at once.
    pub fn settle(&mut self) {
        self.ease.finish();
        self.fade.finish();
        self.follow_settings();
        self.fade.finish();
    }

    /// Forgets the audio, and keeps the weights.
    pub fn reset(&mut self) {
        self.channels.iter_mut().for_each(Channel::forget_input);
    }

    /// Replaces `blocks` with their errors. Unless it is `wanted`, it only listens.
    pub fn process(
        &mut self,
        blocks: &mut [Block],
        references: &[Block],
        frames: usize,
        wanted: bool,
    ) {
        self.follow_settings();
        dispatch!(self.simd, simd => self.filter(simd, blocks, references, frames, wanted));
        self.fade.advance(frames);
    }

    #[inline(always)]
    fn filter<S: Simd>(
        &mut self,
        simd: S,
        blocks: &mut [Block],
        references: &[Block],
        frames: usize,
        wanted: bool,
    ) {
        let FilterSettings { rule, source, freeze, .. } = self.settings;
        let exact = rule == Rule::Fixed;
        let (ease, mut errors) = (self.ease.next(frames), [0.0; BLOCK]);
        for ((channel, block), reference) in self.channels.iter_mut().zip(blocks).zip(references) {
            let signal = &mut block[..frames];
            channel.hear(if source == Source::Own { signal } else { &reference[..frames] });

            if !wanted || channel.is_idle(frames) {
                channel.lms.forget_input();
                errors[..frames].copy_from_slice(signal);
            } else if freeze {
                channel.hold(simd, signal, &mut errors);
            } else if !channel.learn(simd, signal, &ease, !exact, &mut errors) {
                self.restarts = self.restarts.saturating_add(1);
                channel.lms.steps.scale(if exact { BACK_OFF } else { 1.0 });
            }
            if !self.fade.rests_at(Blend::FIRST) {
                channel.fade_in(simd, signal, &self.fade, &mut errors);
            }
            signal.copy_from_slice(&errors[..frames]);
        }
    }

    /// New taps crossfade from the old, one change at a time.
    fn follow_settings(&mut self) {
        let taps = taps(&self.settings, self.rate);
        if (taps != self.taps || self.relearning) && self.fade.rests_at(Blend::FIRST) {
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
    }

    fn set_steps(&mut self) {
        let FilterSettings { rule, adaptation, .. } = self.settings;
        for channel in &mut self.channels {
            channel.lms.steps.set(rule, &adaptation, self.taps.shape, self.rate);
        }
    }

    /// The list is the rate, the delay of its own past (0 for the sidechain), L and K. Then, for each
    /// channel, come the shared weight and the K free ones.
    pub fn memorise(&self, memory: &mut Vec<f32>) {
        let shape = self.taps.shape;
        memory.extend([self.rate, self.taps.delay as f32, shape.length as f32, shape.free as f32]);
        for channel in &self.channels {
            memory.push(channel.lms.weights.shared);
            memory.extend(channel.lms.weights.free());
        }
    }

    pub fn recall(&mut self, memory: &[f32]) -> Option<()> {
        let (&[rate, delay, length, free], weights) = memory.split_first_chunk()?;
        let (length, free, taps) =
            (length as usize, free as usize, taps(&self.settings, self.rate));
        let fits = (rate, delay) == (self.rate, taps.delay as f32);
        let whole = free <= length && length <= MAX_LENGTH && weights.len() > free;
        (fits && whole).then_some(())?;

        for (channel, stored) in
            self.channels.iter_mut().zip(weights.chunks_exact(1 + free).cycle())
        {
            channel.lms.weights.load(length, &stored[1..], stored[0]);
            channel.retap(taps);
        }
        (self.taps, self.relearning) = (taps, false);
        self.fade.finish();
        self.set_steps();
        Some(())
    }
}

fn taps(settings: &FilterSettings, rate: f32) -> Taps {
    let delay = match settings.source {
        Source::Sidechain => 0,
        Source::Own => settings.delay.clamp(1, MAX_DELAY),
    };
    Taps { shape: settings.shape(rate), delay }
}
