//! The Filter stage: predicts the input from the sidechain or from its own past, with no latency.

mod auto;
mod channel;
mod correlate;
mod guard;
mod linked;
mod lms;
mod overlap;
mod samples;
mod step;
mod study;
mod sum;
mod weights;

use fearless_simd::Level;

use self::auto::Canceller;
pub use self::auto::{MAX_ALIGNMENT_S, MAX_MEMORY};
use self::samples::SampleFilters;
pub use self::step::Steps;
pub use self::study::Study;
use crate::network::{Network, NetworkError};
use crate::ramp::Blend;
use crate::scope::{Alignment, Scope, energy};
use crate::settings::{FilterSettings, Output, Rule, Shape, Source};
use crate::{BLOCK, Block};

/// The most taps that the Filter stage takes.
pub const MAX_LENGTH: usize = 65_536;
/// The most samples by which the Filter stage delays its own past.
pub const MAX_DELAY: usize = 8_192;

/// L and K under `auto`: most of a living room's reverberation, and its early reflections.
const ROOM_S: [f32; 2] = [0.36, 0.08];
/// On samples, where each tap costs far more: a small room's early reflections, and the direct
/// sound from up to three metres.
const EARLY_S: [f32; 2] = [0.04, 0.01];

/// A chunk is this many SIMD vectors of samples.
const VECTORS: usize = 4;
/// A tile is this many vectors of weights.
const TILE: usize = 8;
/// A chunk's samples on the widest instruction set.
const MAX_CHUNK: usize = crate::history::OVERREAD;

/// A value for each sample of a chunk. Those past its end mean nothing.
type Chunk = [f32; MAX_CHUNK];

/// What does the predicting.
#[derive(Clone, Copy, PartialEq)]
enum Kernel {
    Bands,
    Samples(Source),
}

/// The sidechain, as the stages take it.
pub struct Sidechain {
    /// The reference that each channel hears under the rules on samples.
    pub each: Vec<Block>,
    /// Its left and right, which every channel hears under `auto`. The stage leaves here what may
    /// still be heard in its output: their mid and side, in time with the echo, or else silence.
    pub pair: [Block; 2],
}

pub struct FilterStage {
    settings: FilterSettings,
    canceller: Canceller,
    samples: SampleFilters,
    /// The one in use. For another, the stage first fades out.
    kernel: Kernel,
    errors: Vec<Block>,
    /// Of the input and the error.
    output: Blend,
}

impl FilterStage {
    pub fn new(simd: Level, rate: f32, channels: usize, settings: &FilterSettings) -> Self {
        Self {
            settings: *settings,
            canceller: Canceller::new(simd, rate, channels, settings),
            samples: SampleFilters::new(simd, rate, channels, settings),
            kernel: settings.kernel(),
            errors: vec![[0.0; BLOCK]; channels],
            output: Blend::new(rate),
        }
    }

    pub fn connect(&mut self, network: &Network) -> Result<(), NetworkError> {
        self.samples.connect(network)
    }

    pub fn restarts(&self) -> u32 {
        self.samples.restarts
    }

    pub fn hears(&self) -> bool {
        if self.in_bands() { self.canceller.hears() } else { self.samples.hears() }
    }

    pub fn alignment(&self) -> Alignment {
        let runs = self.in_bands() && self.settings.on;
        if runs { self.canceller.alignment() } else { Alignment::default() }
    }

    pub fn describe(&self, scope: &mut Scope) {
        match self.kernel {
            Kernel::Bands => self.canceller.describe(&mut scope.filter),
            Kernel::Samples(_) => self.samples.describe(&mut scope.filter),
        }
    }

    pub fn relearn(&mut self) {
        self.canceller.relearn();
        self.samples.relearn();
    }

    pub fn memorise(&self, memory: &mut Vec<f32>) {
        match self.kernel {
            Kernel::Bands => self.canceller.memorise(memory),
            Kernel::Samples(_) => self.samples.memorise(memory),
        }
    }

    pub fn recall(&mut self, memory: &[f32]) -> Option<()> {
        self.take_up(self.settings.kernel());
        if self.in_bands() { self.canceller.recall(memory) } else { self.samples.recall(memory) }
    }

    pub fn set(&mut self, settings: &FilterSettings) {
        self.settings = *settings;
        self.take_up(self.kernel);
    }

    /// Ends every fade at once.
    pub fn settle(&mut self) {
        self.take_up(self.settings.kernel());
        if self.in_bands() {
            self.canceller.settle()
        } else {
            self.samples.settle()
        }
        self.follow_settings();
        self.output.finish();
    }

    /// Forgets the audio, and keeps the weights.
    pub fn reset(&mut self) {
        if self.in_bands() { self.canceller.reset() } else { self.samples.reset() }
    }

    /// The same, for when that audio comes again from its start.
    pub fn rewind(&mut self) {
        if self.in_bands() { self.canceller.rewind() } else { self.samples.reset() }
    }

    pub fn process(
        &mut self,
        blocks: &mut [Block],
        sidechain: &mut Sidechain,
        frames: usize,
        mut scope: Option<&mut Scope>,
    ) {
        self.follow_settings();
        let wanted = !self.output.rests_at(Blend::FIRST);
        for (errors, block) in self.errors.iter_mut().zip(&*blocks) {
            errors[..frames].copy_from_slice(&block[..frames]);
        }
        if self.in_bands() {
            self.canceller.process(&mut self.errors, &mut sidechain.pair, frames, wanted);
        } else {
            self.samples.process(&mut self.errors, &sidechain.each, frames, wanted);
            scope.iter_mut().for_each(|scope| self.samples.record(&mut scope.study, frames));
        }
        if !(self.in_bands() && self.settings.on && self.settings.output == Output::Residual) {
            sidechain.pair.iter_mut().for_each(|block| block[..frames].fill(0.0));
        }

        let mut scope = scope.filter(|_| wanted && self.hears());
        for (block, errors) in blocks.iter_mut().zip(&self.errors) {
            if let Some(scope) = &mut scope {
                scope.filter_input += energy(&block[..frames]);
                scope.filter_error += energy(&errors[..frames]);
            }
            self.output.apply(&mut block[..frames], errors);
        }
        self.output.advance(frames);
    }

    fn in_bands(&self) -> bool {
        self.kernel == Kernel::Bands
    }

    fn follow_settings(&mut self) {
        let kernel = self.settings.kernel();
        if kernel != self.kernel && self.output.rests_at(Blend::FIRST) {
            self.take_up(kernel);
        }
        self.output.aim(match self.settings.output {
            _ if !(self.settings.on && kernel == self.kernel) => Blend::FIRST,
            Output::Residual => Blend::SECOND,
            Output::Prediction => [1.0, -1.0],
        });
    }

    /// Puts `kernel` to use, and gives it the settings if they are meant for it.
    fn take_up(&mut self, kernel: Kernel) {
        if std::mem::replace(&mut self.kernel, kernel) != kernel {
            self.reset();
        }
        match kernel {
            _ if kernel != self.settings.kernel() => {}
            Kernel::Bands => self.canceller.set(&self.settings),
            Kernel::Samples(_) => self.samples.set(&self.settings),
        }
    }
}

impl FilterSettings {
    /// L and K at `rate`, with `auto` worked out.
    pub fn shape(&self, rate: f32) -> Shape {
        let seconds = if self.kernel() == Kernel::Bands { ROOM_S } else { EARLY_S };
        let [length, free] = seconds.map(|seconds| (seconds * rate).round() as usize);
        self.adaptation.shape(Shape { length, free }, MAX_LENGTH)
    }

    /// The free and the shared step that `auto` stands for. Under `fixed` they follow the source's
    /// level, and these are for an ordinary one.
    pub fn auto_steps(&self, rate: f32) -> [f32; 2] {
        match self.kernel() {
            Kernel::Bands => [auto::OPTIMAL_STEP; 2],
            Kernel::Samples(_) => step::auto_steps(self.rule, self.shape(rate)),
        }
    }

    /// Whether the filter is the papers' own, on samples. Only then do the link and the theory apply.
    pub fn is_on_samples(&self) -> bool {
        self.kernel() != Kernel::Bands
    }

    fn kernel(&self) -> Kernel {
        match (self.rule, self.source) {
            (Rule::Auto, Source::Sidechain) => Kernel::Bands,
            (_, source) => Kernel::Samples(source),
        }
    }
}
