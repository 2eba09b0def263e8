//! The `normalised` and `fixed` rules: a filter on samples for each channel.

use fearless_simd::{Level, Simd, dispatch};

use super::channel::{Channel, Lesson, Taps};
use super::guard::peak;
use super::linked::{Combinations, Linked};
use super::step::Ease;
use super::study::Study;
use super::{MAX_DELAY, MAX_LENGTH};
use crate::network::{Network, NetworkError};
use crate::ramp::Blend;
use crate::scope::Weights;
use crate::settings::{FilterSettings, Link, Rule, Source};
use crate::{BLOCK, Block};

/// Under `fixed`, each restart leaves this much of the steps, until they are set again.
const BACK_OFF: f32 = 0.25;

pub struct SampleFilters {
    simd: Level,
    rate: f32,
    settings: FilterSettings,
    channels: Vec<Channel>,
    errors: Vec<Block>,
    /// The taps and the link in use. They follow the settings as soon as they can without a click.
    taps: Taps,
    link: Link,
    linked: Linked,
    shared: Combinations,
    diffusion: Combinations,
    /// Of the current filter's error and the outgoing one's.
    fade: Blend,
    ease: Ease,
    /// Whether the weights are to be forgotten at the next chance.
    relearning: bool,
    /// Whether the first channel learned from the last block.
    has_learned: bool,
    pub restarts: u32,
}

impl SampleFilters {
    pub fn new(simd: Level, rate: f32, channels: usize, settings: &FilterSettings) -> Self {
        let taps = taps(settings, rate);
        let [shared, diffusion] =
            [Network::complete(channels), Network::ring(channels)].map(|shares| {
                Network::adapt_then_combine(shares).expect("they suit any count of nodes")
            });
        let mut filters = Self {
            simd,
            rate,
            settings: *settings,
            channels: (0..channels).map(|_| Channel::new(taps, rate)).collect(),
            errors: vec![[0.0; BLOCK]; channels],
            taps,
            link: link(settings, channels),
            linked: Linked::new(simd, channels),
            shared: Combinations::new(&shared),
            diffusion: Combinations::new(&diffusion),
            fade: Blend::new(rate),
            ease: Ease::new(rate),
            relearning: false,
            has_learned: false,
            restarts: 0,
        };
        filters.set_steps();
        filters
    }

    /// Makes `network` the one that [`Link::Diffusion`] stands for.
    pub fn connect(&mut self, network: &Network) -> Result<(), NetworkError> {
        network.check_size(self.channels.len())?;
        self.diffusion = Combinations::new(network);
        Ok(())
    }

    /// Whether any tap has anything but digital silence.
    pub fn hears(&self) -> bool {
        self.channels.iter().any(|channel| !channel.is_idle(0))
    }

    pub fn describe(&self, to: &mut Weights) {
        let weights = &self.channels[0].lms.weights;
        to.fill(weights.shape(), weights.free(), weights.shared);
    }

    /// Adds the `frames` that it has just processed to `study`, if it learned from them.
    pub fn record(&self, study: &mut Study, frames: usize) {
        if !self.has_learned {
            return;
        }
        let lms = &self.channels[0].lms;
        (study.settings, study.steps, study.age) = (self.settings, lms.steps, lms.weights.age);
        let count = if self.link == Link::Independent { 1 } else { study.channels.len() };
        let heard = self.channels.iter().zip(&self.errors).take(count);
        for ([x, e], (channel, errors)) in study.channels.iter_mut().zip(heard) {
            x.extend_from_slice(channel.taps(frames, 0));
            e.extend_from_slice(&errors[..frames]);
        }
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
        let age = self.channels[0].lms.weights.age;
        dispatch!(self.simd, simd => {
            self.hear(blocks, references, frames);
            self.filter(simd, blocks, frames, wanted);
            for ((channel, block), errors) in self.channels.iter_mut().zip(blocks).zip(&mut self.errors) {
                if !self.fade.rests_at(Blend::FIRST) {
                    channel.fade_in(simd, &block[..frames], &self.fade, errors);
                }
                block[..frames].copy_from_slice(&errors[..frames]);
            }
        });
        self.has_learned = self.channels[0].lms.weights.age > age;
        self.fade.advance(frames);
    }

    #[inline(always)]
    fn hear(&mut self, signals: &[Block], references: &[Block], frames: usize) {
        let sources = if self.settings.source == Source::Own { signals } else { references };
        self.channels.iter_mut().zip(sources).for_each(|(channel, x)| channel.hear(&x[..frames]));
        if self.settings.link != Link::Independent {
            // A quiet channel is given what the loud ones predict, and that is no runaway.
            let loudest = signals.iter().map(|signal| peak(&signal[..frames])).fold(0.0, f32::max);
            self.channels.iter_mut().for_each(|channel| channel.guard.allow_for(loudest));
        }
    }

    /// Finds the errors. Linked channels rest, learn and restart as one group.
    #[inline(always)]
    fn filter<S: Simd>(&mut self, simd: S, signals: &[Block], frames: usize, wanted: bool) {
        let exact = self.settings.rule == Rule::Fixed;
        let lesson = Lesson { ease: self.ease.next(frames), skip_clipped: !exact };
        let (network, size) = match self.link {
            Link::Independent => (None, 1),
            Link::Shared => (Some(&self.shared), signals.len()),
            Link::Diffusion => (Some(&self.diffusion), signals.len()),
        };
        let groups = self.channels.chunks_mut(size).zip(signals.chunks(size));
        for ((channels, signals), errors) in groups.zip(self.errors.chunks_mut(size)) {
            if !wanted || channels.iter().all(|channel| channel.is_idle(frames)) {
                channels.iter_mut().for_each(|channel| channel.lms.forget_input());
                pass(signals, errors, frames);
                continue;
            }
            if self.settings.freeze {
                for ((channel, signal), errors) in channels.iter_mut().zip(signals).zip(errors) {
                    channel.hold(simd, &signal[..frames], errors);
                }
                continue;
            }
            match network {
                Some(network) => {
                    self.linked.learn(network, channels, signals, frames, &lesson, errors)
                }
                None => channels[0].learn(simd, &signals[0][..frames], &lesson, &mut errors[0]),
            }

            let mut stable = true;
            for ((channel, signal), errors) in channels.iter_mut().zip(signals).zip(&*errors) {
                stable &= channel.guard.passes(&signal[..frames], &errors[..frames]);
                channel.lms.weights.age += frames as u64;
            }
            if !stable {
                self.restarts = self.restarts.saturating_add(1);
                pass(signals, errors, frames);
                for channel in channels {
                    channel.lms.weights.clear();
                    channel.lms.steps.scale(if exact { BACK_OFF } else { 1.0 });
                }
            }
        }
    }

    /// New taps crossfade from the old, one change at a time. So does a new link, as it makes the
    /// weights jump.
    fn follow_settings(&mut self) {
        let (taps, link) =
            (taps(&self.settings, self.rate), link(&self.settings, self.channels.len()));
        let changes = (taps, link) != (self.taps, self.link) || self.relearning;
        if changes && self.fade.rests_at(Blend::FIRST) {
            (self.taps, self.link) = (taps, link);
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

/// Leaves all of the `signals` as their errors.
#[inline(always)]
fn pass(signals: &[Block], errors: &mut [Block], frames: usize) {
    errors.iter_mut().zip(signals).for_each(|(e, d)| e[..frames].copy_from_slice(&d[..frames]));
}

/// Frozen weights are not linked, so those that differ are faded together when the freeze ends.
fn link(settings: &FilterSettings, channels: usize) -> Link {
    if channels > 1 && !settings.freeze { settings.link } else { Link::Independent }
}

fn taps(settings: &FilterSettings, rate: f32) -> Taps {
    let delay = match settings.source {
        Source::Sidechain => 0,
        Source::Own => settings.delay.clamp(1, MAX_DELAY),
    };
    Taps { shape: settings.shape(rate), delay }
}
