//! The signal flow: input, Filter, Hum, Noise, mix, output.

use fearless_simd::dispatch;

use crate::config::{Config, ConfigError};
use crate::filter::{self, FilterStage, Sidechain};
use crate::history::History;
use crate::hum::HumStage;
use crate::network::{Network, NetworkError};
use crate::noise::{self, NoiseStage};
use crate::ramp::Blend;
use crate::scope::{self, Scope, Telemetry};
use crate::settings::{Settings, Stage};
use crate::{BLOCK, Block, NEGLIGIBLE, SimdLevel};

/// 120 dB over full scale. Anything larger is a fault upstream, and would overflow when squared.
const ABSURD: f32 = 1e6;

impl Stage {
    /// The most numbers that [`Engine::memorise`] gives for it, with one or two channels.
    pub const fn max_memory(self) -> usize {
        match self {
            Self::Filter => filter::MAX_MEMORY,
            Self::Noise => noise::MAX_MEMORY,
        }
    }
}

/// The noise reducer. Only building it allocates; everything else suits an audio thread.
pub struct Engine {
    simd: SimdLevel,
    settings: Settings,
    latency: usize,
    /// False until audio flows. Before that nobody can hear a jump, so settings need no ramp.
    running: bool,
    filter: FilterStage,
    hum: HumStage,
    noise: NoiseStage,
    dry: Vec<Block>,
    wet: Vec<Block>,
    sidechain: Sidechain,
    dry_past: Vec<History>,
    /// From the signal ahead of the Noise stage to the later one behind it.
    late: Blend,
    /// Of the dry and the wet signal.
    output: Blend,
}

impl Engine {
    /// An engine that has learned nothing yet.
    pub fn new(config: Config, settings: &Settings) -> Result<Self, ConfigError> {
        config.check()?;
        let Config { rate, channels, simd } = config;
        let noise = NoiseStage::new(simd, rate, channels, &settings.noise);
        let mut engine = Self {
            simd,
            settings: *settings,
            latency: if settings.noise.on { noise.latency() } else { 0 },
            running: false,
            filter: FilterStage::new(simd, rate, channels, &settings.filter),
            hum: HumStage::new(simd, rate, channels, &settings.hum),
            dry: vec![[0.0; BLOCK]; channels],
            wet: vec![[0.0; BLOCK]; channels],
            sidechain: Sidechain { each: vec![[0.0; BLOCK]; channels], pair: [[0.0; BLOCK]; 2] },
            dry_past: (0..channels).map(|_| History::new(noise.latency() + BLOCK)).collect(),
            noise,
            late: Blend::new(rate),
            output: Blend::new(rate),
        };
        engine.apply_settings();
        Ok(engine)
    }

    /// The same engine, in which [`Link::Diffusion`](crate::Link::Diffusion) stands for `network`.
    /// Channel k is its node k.
    pub fn with_network(mut self, network: &Network) -> Result<Self, NetworkError> {
        self.filter.connect(network).map(|()| self)
    }

    /// How many samples late the output is: under 10 ms, or 0 if the Noise stage was off when the
    /// engine was built.
    pub fn latency(&self) -> usize {
        self.latency
    }

    /// Whether the Noise stage has been switched since the engine was built. The switch is heard at
    /// once, but only a new engine has the latency that goes with it.
    pub fn latency_is_stale(&self) -> bool {
        self.settings.noise.on != (self.latency > 0)
    }

    /// The state of the stages.
    pub fn telemetry(&self) -> Telemetry {
        Telemetry {
            filter_restarts: self.filter.restarts(),
            filter_hears: self.filter.hears(),
            alignment: self.filter.alignment(),
            mains_hz: self.hum.mains_hz(),
            hum_cancels: self.hum.cancels(),
            voice: self.noise.voice(),
        }
    }

    /// Writes the state of the stages into `scope`, with their weights.
    pub fn describe(&self, scope: &mut Scope) {
        scope.telemetry = self.telemetry();
        self.filter.describe(scope);
        self.noise.describe(scope);
    }

    /// Makes a stage forget what it has learned, without a click.
    pub fn relearn(&mut self, stage: Stage) {
        match stage {
            Stage::Filter => self.filter.relearn(),
            Stage::Noise => self.noise.relearn(),
        }
    }

    /// Replaces `memory` with what a stage has learned. It allocates only if `memory` has less
    /// room than [`Stage::max_memory`].
    pub fn memorise(&self, stage: Stage, memory: &mut Vec<f32>) {
        memory.clear();
        match stage {
            Stage::Filter => self.filter.memorise(memory),
            Stage::Noise => self.noise.memorise(memory),
        }
    }

    /// Gives a stage what [`Engine::memorise`] took from any engine. Returns false, and changes
    /// nothing, if the memory is damaged, or is a Filter stage's for another rate or source.
    pub fn recall(&mut self, stage: Stage, memory: &[f32]) -> bool {
        let sound = memory.iter().fold(true, |sound, x| sound & (x.abs() <= ABSURD * ABSURD));
        sound
            && match stage {
                Stage::Filter => self.filter.recall(memory).is_some(),
                Stage::Noise => self.noise.recall(memory).is_some(),
            }
    }

    /// Moves to new settings without a click.
    pub fn set(&mut self, settings: &Settings) {
        if *settings != self.settings {
            self.settings = *settings;
            self.apply_settings();
        }
    }

    /// Forgets the audio, as at a jump in the timeline, and keeps what was learned.
    pub fn reset(&mut self) {
        self.filter.reset();
        self.hum.restart(false);
        self.forget_audio();
    }

    /// [`Engine::reset`], for when the audio since the last one comes again from its start. Clock
    /// drift and the mains' phase are wound back, so that what was learned fits the first sample.
    pub fn rewind(&mut self) {
        self.filter.rewind();
        self.hum.restart(true);
        self.forget_audio();
    }

    /// Cleans `channels` in place. They are equally long, and any length will do.
    ///
    /// Under `auto` every channel hears the first two `references`. Under the other rules channel q
    /// hears `references[q]`, which repeat if there are fewer. A reference that is absent or ends
    /// early is silent. Samples that are not finite count as zero.
    pub fn process(&mut self, channels: &mut [&mut [f32]], references: &[&[f32]]) {
        self.record(channels, references, None);
    }

    /// [`Engine::process`], which also adds the signals and their energies to any `scope`.
    pub fn record(
        &mut self,
        channels: &mut [&mut [f32]],
        references: &[&[f32]],
        mut scope: Option<&mut Scope>,
    ) {
        let length = channels.iter().map(|channel| channel.len()).min().unwrap_or(0);
        for start in (0..length).step_by(BLOCK) {
            let frames = BLOCK.min(length - start);
            if !self.running {
                self.settle();
            }
            let mut scope = scope.as_deref_mut().filter(|scope| scope.has_room(frames));
            self.read(channels, references, start, frames);
            self.filter.process(&mut self.wet, &mut self.sidechain, frames, scope.as_deref_mut());
            self.hum.process(&mut self.wet, frames, scope.as_deref_mut());
            self.reduce_noise(frames);
            self.write(channels, start, frames, scope);
        }
    }

    fn read(
        &mut self,
        channels: &[&mut [f32]],
        references: &[&[f32]],
        start: usize,
        frames: usize,
    ) {
        let Sidechain { each, pair } = &mut self.sidechain;
        dispatch!(self.simd, _ => {
            for (channel, (dry, wet)) in channels.iter().zip(self.dry.iter_mut().zip(&mut self.wet)) {
                sanitise(&channel[start..], &mut dry[..frames]);
                wet[..frames].copy_from_slice(&dry[..frames]);
            }
            for blocks in [&mut each[..], pair] {
                let mut references = references.iter().cycle();
                for block in blocks {
                    let reference = references.next().and_then(|r| r.get(start..));
                    sanitise(reference.unwrap_or_default(), &mut block[..frames]);
                }
            }
        });
    }

    /// Runs the Noise stage on the wet signal, and delays the dry one by as much.
    fn reduce_noise(&mut self, frames: usize) {
        for (dry, past) in self.dry.iter_mut().zip(&mut self.dry_past) {
            past.push(&dry[..frames]);
            self.late.apply(&mut dry[..frames], past.window(frames, self.noise.latency()));
        }
        self.noise.process(&mut self.wet, &self.sidechain.pair, frames, self.late);
        self.late.advance(frames);
    }

    fn write(
        &mut self,
        channels: &mut [&mut [f32]],
        start: usize,
        frames: usize,
        mut scope: Option<&mut Scope>,
    ) {
        if let Some(scope) = &mut scope {
            scope::append(&mut scope.input, &self.dry, frames);
            let cleaned = self.wet.iter().take(2).map(|wet| scope::energy(&wet[..frames]));
            scope.cleaned += cleaned.sum::<f32>();
        }
        for ((channel, dry), wet) in channels.iter_mut().zip(&mut self.dry).zip(&self.wet) {
            self.output.apply(&mut dry[..frames], wet);
            channel[start..start + frames].copy_from_slice(&dry[..frames]);
        }
        self.output.advance(frames);
        if let Some(scope) = scope {
            scope::append(&mut scope.output, &self.dry, frames);
        }
    }

    fn apply_settings(&mut self) {
        let Settings { filter, hum, noise, mix, output_db, listen, bypass } = self.settings;
        self.filter.set(&filter);
        self.hum.set(&hum);
        self.noise.set(&noise);

        self.late.aim(if noise.on || self.latency > 0 { Blend::SECOND } else { Blend::FIRST });

        let (mix, level) = (mix.clamp(0.0, 1.0), 10f32.powf(output_db / 20.0));
        self.output.aim(match (bypass, listen) {
            (true, _) => Blend::FIRST,
            (false, true) => [level * mix, -level * mix],
            (false, false) => [level * (1.0 - mix), level * mix],
        });
    }

    fn forget_audio(&mut self) {
        self.noise.reset();
        self.dry_past.iter_mut().for_each(History::clear);
        self.running = false;
    }

    fn settle(&mut self) {
        self.filter.settle();
        self.noise.settle();
        self.late.finish();
        self.output.finish();
        self.running = true;
    }
}

/// Fills `block` from `samples`, with zero for any that are missing or would poison a filter.
#[inline(always)]
fn sanitise(samples: &[f32], block: &mut [f32]) {
    let (present, missing) = block.split_at_mut(samples.len().min(block.len()));
    for (out, &x) in present.iter_mut().zip(samples) {
        *out = if (x.abs() >= NEGLIGIBLE) & (x.abs() <= ABSURD) { x } else { 0.0 };
    }
    missing.fill(0.0);
}
