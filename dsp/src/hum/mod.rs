//! The Hum stage: finds the mains, and takes away a copy of its hum. Until then it only listens.

mod channel;
mod finder;
mod harmonic;
mod lock;

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use self::channel::{Bench, Channel, HARMONICS};
use self::finder::Finder;
use self::harmonic::Harmonic;
use self::lock::Lock;
use crate::Block;
use crate::scope::{Scope, energy};
use crate::settings::{HumSettings, Mains};

/// No cycle is slower than this, whatever steers it.
const LOWEST_HZ: f32 = 45.0;
/// Harmonics are cancelled up to this share of the sample rate.
const HIGHEST: f32 = 0.48;
/// Hum that is found this far from the lock's frequency is another hum.
const OTHER_HUM_HZ: f32 = 1.0;

pub struct HumStage {
    simd: Level,
    rate: f32,
    settings: HumSettings,
    finder: Finder,
    lock: Option<Lock>,
    /// Whether the last cycle has been begun, in which the hum fades out.
    leaving: bool,
    channels: Vec<Channel>,
    bench: Bench,
}

impl HumStage {
    pub fn new(simd: Level, rate: f32, channels: usize, settings: &HumSettings) -> Self {
        let longest_cycle = (rate / LOWEST_HZ) as usize;
        Self {
            simd,
            rate,
            settings: *settings,
            finder: Finder::new(simd, rate),
            lock: None,
            leaving: false,
            channels: (0..channels).map(|_| Channel::new(rate, longest_cycle)).collect(),
            bench: Bench::new(simd),
        }
    }

    pub fn set(&mut self, settings: &HumSettings) {
        if !settings.on && self.settings.on {
            self.finder.clear();
        }
        self.settings = *settings;
    }

    pub fn mains_hz(&self) -> Option<f32> {
        self.lock.as_ref().map(Lock::hz)
    }

    pub fn cancels(&self) -> bool {
        self.lock.as_ref().is_some_and(Lock::holds)
    }

    /// Forgets the audio, and keeps the hum's waveform. If the same audio comes `again`, its phase
    /// is known too.
    pub fn restart(&mut self, again: bool) {
        self.finder.clear();
        self.lock = self.lock.take().filter(|_| !self.leaving && self.settings.on);
        if let Some(lock) = &mut self.lock {
            lock.restart(again);
            for channel in &mut self.channels {
                channel.forget_input();
                // Twice, so that there is nothing to glide from.
                (0..2).for_each(|_| channel.synthesise(lock.holds(), &mut self.bench.cycle));
            }
        }
    }

    pub fn process(&mut self, blocks: &mut [Block], frames: usize, mut scope: Option<&mut Scope>) {
        let mut start = 0;
        while start < frames && (self.settings.on || self.lock.is_some()) {
            let in_cycle = self.lock.as_ref().map(|lock| lock.cycle.samples() - lock.position);
            let part =
                start..frames.min(start + self.finder.room().min(in_cycle.unwrap_or(frames)));
            start = part.end;

            let looked = dispatch!(self.simd, _ => self.finder.hear(blocks, part.clone()));
            if self.lock.is_some() {
                dispatch!(self.simd, _ => self.cancel(blocks, part, scope.as_deref_mut()));
            } else if looked {
                self.begin();
            }
        }
    }

    #[inline(always)]
    fn cancel(&mut self, blocks: &mut [Block], part: Range<usize>, mut scope: Option<&mut Scope>) {
        let Some(lock) = &mut self.lock else { return };
        for (channel, block) in self.channels.iter_mut().zip(blocks) {
            let samples = &mut block[part.clone()];
            if let Some(scope) = &mut scope {
                scope.hum_input += energy(samples);
            }
            channel.cancel(samples, lock.cycle, lock.position);
            if let Some(scope) = &mut scope {
                scope.hum_error += energy(samples);
            }
        }
        lock.position += part.len();
        if lock.position < lock.cycle.samples() {
            return;
        }
        if self.leaving {
            self.lock = None;
            return;
        }

        lock.end_cycle(&mut self.channels, &mut self.bench);
        let HumSettings { on, mains } = self.settings;
        let other =
            self.finder.found(mains).is_some_and(|hz| (hz - lock.hz()).abs() > OTHER_HUM_HZ);
        self.leaving = !on || other || !mains.admits(lock.hz()) || lock.is_given_up();
        for channel in &mut self.channels {
            channel.synthesise(lock.holds() && !self.leaving, &mut self.bench.cycle);
        }
    }

    /// Locks on to any hum that has been found.
    fn begin(&mut self) {
        if let Some(hz) = self.finder.found(self.settings.mains) {
            for channel in &mut self.channels {
                channel.forget_input();
                channel.harmonics.clear();
                let count = HARMONICS.min((HIGHEST * self.rate / hz) as usize);
                channel.harmonics.resize(count, Harmonic::default());
            }
            (self.lock, self.leaving) = (Some(Lock::new(hz, self.rate)), false);
        }
    }
}

impl Mains {
    fn admits(self, hz: f32) -> bool {
        match self {
            Self::Auto => true,
            Self::Hz50 => hz < 55.0,
            Self::Hz60 => hz > 55.0,
        }
    }
}
