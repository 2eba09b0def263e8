//! The `auto` rule: an optimal step for each band, on taps that find and follow the echo.
//!
//! Samples are cancelled as they come. Everything else happens once a block, at fixed places in it,
//! so that no one callback bears it all and the host's block size changes nothing.

mod channel;
mod judge;
mod kalman;
mod learner;
mod memory;
mod path;
mod prior;
mod reference;
mod shared;
mod survey;
mod tilt;
mod window;

use fearless_simd::{Level, dispatch};

use self::channel::Channel;
pub use self::memory::MAX_MEMORY;
use self::path::Bench;
use self::reference::Reference;
use self::survey::Survey;
use self::window::Window;
use super::MAX_LENGTH;
use crate::Block;
use crate::clock::{Clock, Habits, Timing};
use crate::scope::{Alignment, Weights};
use crate::settings::{FilterSettings, Shape};
use crate::tiles::{Bins, LANES, Lanes};

/// The latest that an echo may begin.
pub const MAX_ALIGNMENT_S: f32 = 0.5;
/// The steps are relative to the optimal one.
pub const OPTIMAL_STEP: f32 = 1.0;

/// About one block. It parts the harmonics of a voice, and still fits between its syllables.
const BLOCK_S: f32 = 0.021;
/// Two sound cards' crystals.
const CRYSTALS: Habits =
    Habits { spread: 1e-5, wander: 1e-7, jitter_s: 1e-7, alarm: 1e-4, most_drift: 4e-4 };
/// A smaller drift is taken for none, and is not followed through digital silence.
const LEAST_DRIFT: f32 = 1e-6;
/// The most that the weights are delayed in a block, in samples. Any more waits for the next.
const MOST_SLIP: f32 = 2.0;
/// The Noise stage hears the reference this far ahead of the echo, so as to be ready for it.
const WARNING_S: f32 = 0.005;

/// How time and frequency are cut up, and the instruction set that works on them.
#[derive(Clone, Copy)]
struct Grid {
    simd: Level,
    rate: f32,
    /// The samples in a block, and the taps in a partition.
    block: usize,
    /// The tiles in a spectrum of two blocks.
    tiles: usize,
    /// The partitions from lag 0 to the end of the longest, latest filter.
    partitions: usize,
    /// The most of them that one filter touches.
    span: usize,
}

impl Grid {
    fn new(simd: Level, rate: f32) -> Self {
        let block = (1 << (BLOCK_S * rate).log2().round() as u32).max(survey::CELLS);
        let partitions = ((MAX_ALIGNMENT_S * rate) as usize + MAX_LENGTH).div_ceil(block) + 1;
        let span = MAX_LENGTH.div_ceil(block) + 1;
        Self { simd, rate, block, tiles: block / LANES + 1, partitions, span }
    }

    /// The samples in all partitions.
    fn memory(self) -> usize {
        self.partitions * self.block
    }

    fn block_s(self) -> f32 {
        self.block as f32 / self.rate
    }

    /// How far a one-pole average with a time constant of `seconds` moves in one block.
    #[inline(always)]
    fn pace(self, seconds: f32) -> f32 {
        self.block_s() / (self.block_s() + seconds)
    }
}

/// What the references hold, and which lags of it are taps.
struct Heard {
    /// The mid and the side.
    references: [Reference; 2],
    window: Window,
}

pub struct Canceller {
    grid: Grid,
    /// The settings, which take hold at the end of a block.
    shape: Shape,
    steps: [f32; 2],
    freeze: bool,
    relearning: bool,
    /// Whether its last output was wanted.
    was_wanted: bool,
    /// Whether the weights are frozen, and constrained for good.
    frozen: bool,
    /// Samples since the last block ended.
    position: usize,
    heard: Heard,
    channels: Vec<Channel>,
    bench: Bench,
    /// Of the references, in the block in which the echo begins.
    reference_power: Vec<Lanes>,
    survey: Survey,
    /// What the survey has found in this block, and what it last found, in samples.
    news: Option<f32>,
    found: Option<f32>,
    clock: Clock,
    /// For how many blocks since the audio began the weights have followed the clock.
    followed: u64,
    /// The samples by which they have yet to be delayed.
    owed: f32,
}

impl Canceller {
    pub fn new(simd: Level, rate: f32, channels: usize, settings: &FilterSettings) -> Self {
        let (grid, shape) = (Grid::new(simd, rate), settings.shape(rate));
        let references = [Reference::new(grid), Reference::new(grid)];
        let mut canceller = Self {
            grid,
            shape,
            steps: [OPTIMAL_STEP; 2],
            freeze: false,
            relearning: false,
            was_wanted: false,
            frozen: false,
            position: 0,
            heard: Heard { references, window: Window::new(grid, shape) },
            channels: (0..channels).map(|_| Channel::new(grid)).collect(),
            bench: Bench::new(grid),
            reference_power: vec![[0.0; LANES]; grid.tiles],
            survey: Survey::new(grid),
            news: None,
            found: None,
            clock: Clock::new(CRYSTALS),
            followed: 0,
            owed: 0.0,
        };
        canceller.set(settings);
        canceller
    }

    pub fn set(&mut self, settings: &FilterSettings) {
        let steps = [settings.adaptation.step, settings.adaptation.shared_step];
        self.steps = steps.map(|step| step.unwrap_or(OPTIMAL_STEP));
        (self.shape, self.freeze) = (settings.shape(self.grid.rate), settings.freeze);
    }

    pub fn relearn(&mut self) {
        self.relearning = true;
    }

    /// Whether any tap has anything but digital silence.
    pub fn hears(&self) -> bool {
        let Heard { references, window } = &self.heard;
        references.iter().any(|x| x.past.silence() < window.start + window.shape.length)
    }

    pub fn alignment(&self) -> Alignment {
        let (rate, cancels) = (self.grid.rate, self.cancels());
        let late = self.found.filter(|&onset| onset < 0.0);
        Alignment {
            delay_s: self.found.filter(|_| late.is_none()).map(|_| self.heard.window.onset / rate),
            late_s: late.map(|onset| -onset / rate),
            drift_ppm: if cancels { 1e6 * self.clock.drift() } else { 0.0 },
            first_tap: self.heard.window.start,
            cancels,
        }
    }

    pub fn describe(&self, weights: &mut Weights) {
        let (channel, window) = (&self.channels[0], &self.heard.window);
        let free = channel.learner.steady.paths[0].taps[window.free()].iter().copied();
        weights.fill(window.shape, free, channel.shared[0].weight);
    }

    /// Forgets the audio, and keeps the weights.
    pub fn reset(&mut self) {
        self.heard.references.iter_mut().for_each(Reference::forget_input);
        self.channels.iter_mut().for_each(Channel::forget_input);
        self.survey.clear();
        (self.position, self.news, self.followed) = (0, None, 0);
    }

    /// Takes up the settings at once. Only for before the audio begins.
    pub fn settle(&mut self) {
        self.follow_settings();
        self.prepare();
        self.channels.iter_mut().for_each(|channel| channel.share.finish());
        self.heard.references.iter_mut().for_each(|reference| reference.entry.finish());
    }

    /// Cancels `blocks` in place, and replaces the `sidechain`'s left and right with its mid and
    /// side, as late as their echo. Unless it is `wanted`, it sleeps.
    pub fn process(
        &mut self,
        blocks: &mut [Block],
        sidechain: &mut [Block; 2],
        frames: usize,
        wanted: bool,
    ) {
        let was_wanted = std::mem::replace(&mut self.was_wanted, wanted);
        if !wanted {
            if was_wanted {
                self.reset();
            }
            return;
        }
        let (mut start, quarter) = (0, self.grid.block / 4);
        while start < frames {
            let end = frames.min(start + quarter - self.position % quarter);
            self.cancel(blocks, sidechain, start..end);
            self.position = (self.position + end - start) % self.grid.block;
            match self.position {
                0 => self.end_block(),
                _ if self.frozen || !self.is_awake() => {}
                at if at == quarter => self.look_around(),
                at if at == 2 * quarter => self.tidy(),
                _ => {}
            }
            start = end;
        }
    }

    fn cancel(
        &mut self,
        blocks: &mut [Block],
        [left, right]: &mut [Block; 2],
        part: std::ops::Range<usize>,
    ) {
        let Heard { references, window } = &mut self.heard;
        let (mid, side) = (&mut left[part.clone()], &mut right[part.clone()]);
        for (a, b) in mid.iter_mut().zip(side.iter_mut()) {
            (*a, *b) = (0.5 * (*a + *b), 0.5 * (*a - *b));
        }
        let delay = (window.onset - WARNING_S * self.grid.rate) as usize;
        for (reference, samples) in references.iter_mut().zip([mid, side]) {
            reference.hear(samples, self.position, window);
            if !reference.is_silent() {
                samples.copy_from_slice(reference.past.window(part.len(), delay));
            }
        }
        for (channel, block) in self.channels.iter_mut().zip(blocks) {
            channel.cancel(&mut block[part.clone()], self.position, references);
        }
    }

    fn end_block(&mut self) {
        let (was_awake, drifts) = (self.is_awake(), self.clock.drift().abs() > LEAST_DRIFT);
        let keep_time = drifts && self.cancels() && !self.frozen;
        for reference in &mut self.heard.references {
            reference.end_block(keep_time, &mut self.bench.transform);
        }
        if self.is_awake() && !self.frozen {
            self.crop();
            self.learn();
        }
        if self.follow_settings() || was_awake || self.is_awake() {
            self.prepare();
        }
    }

    fn learn(&mut self) {
        let inputs = self.channels.iter().map(|channel| &channel.input[..]);
        self.survey.hear(inputs, self.heard.references[0].past.window(self.grid.block, 0));

        let mut timing = Timing::default();
        for channel in &mut self.channels {
            timing += channel.measure(&self.heard, self.steps, &mut self.bench);
        }
        if self.heard.window.shape.free > 0 {
            self.owed += self.grid.rate * self.clock.follow(timing, self.grid.block_s());
        }
        let slip = self.owed.clamp(-MOST_SLIP, MOST_SLIP);
        (self.owed, self.followed) = (self.owed - slip, self.followed + 1);
        self.heard.window.onset += slip;

        let age = self.heard.window.onset as usize / self.grid.block;
        dispatch!(self.grid.simd, simd => {
            for (t, power) in self.reference_power.iter_mut().enumerate() {
                let [mid, side] = self.heard.references.each_ref().map(|x| x.spectra(t, age).older());
                *power = (Bins::load(simd, mid).power() + Bins::load(simd, side).power()).into();
            }
        });
        for channel in &mut self.channels {
            channel.learner.update(&self.heard, &self.reference_power, slip);
            channel.learner.constrain_head(&self.heard, &mut self.bench);
        }
    }

    fn look_around(&mut self) {
        self.news =
            dispatch!(self.grid.simd, simd => self.survey.study(simd, self.heard.window.onset));
    }

    fn tidy(&mut self) {
        for channel in &mut self.channels {
            channel.learner.constrain_next(&self.heard, &mut self.bench);
        }
    }

    /// Takes up the settings and the survey's news. Returns whether the weights may have changed.
    fn follow_settings(&mut self) -> bool {
        let (window, relearning) = (&mut self.heard.window, std::mem::take(&mut self.relearning));
        if relearning {
            self.channels.iter_mut().for_each(Channel::forget_weights);
            (self.clock, self.owed) = (Clock::new(CRYSTALS), 0.0);
        }
        let before = (window.shape, window.start);
        // No taps could reach the echo of a late reference, so they stay where they are.
        let onset = self.news.filter(|&onset| onset >= 0.0).unwrap_or(window.onset);
        if window.is_far_from(onset) {
            self.channels.iter_mut().for_each(|channel| channel.learner.doubt());
        }
        self.found = self.news.take().or(self.found);
        window.place(self.shape, onset);

        let moved = before != (window.shape, window.start);
        if moved {
            self.heard.references.iter_mut().for_each(|x| x.sum_afresh(window));
        }
        if moved || relearning {
            self.crop();
        }
        let freezing = self.freeze && (moved || !self.frozen);
        if freezing {
            for channel in &mut self.channels {
                channel.learner.constrain_steady(&self.heard.window, &mut self.bench);
            }
        }
        self.frozen = self.freeze;
        moved || relearning || freezing
    }

    fn prepare(&mut self) {
        for channel in &mut self.channels {
            channel.prepare(&self.heard, !self.frozen, &mut self.bench);
        }
    }

    fn crop(&mut self) {
        self.channels.iter_mut().for_each(|channel| channel.learner.crop(&self.heard));
    }

    fn is_awake(&self) -> bool {
        self.heard.references.iter().any(Reference::is_live)
    }

    fn cancels(&self) -> bool {
        self.channels.iter().any(|channel| channel.learner.judge.proven)
    }
}
