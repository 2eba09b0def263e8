//! The audio thread's side of the link.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ringbuf::traits::{Consumer, Producer};
use sordino_dsp::{Config, ConfigError, Engine, Scope, Settings, Stage};

use super::slate::Edition;
use super::{Ends, Link, SCOPE_S, STAGES};

/// An engine that an editor can watch, and whose frozen stages can be saved.
pub struct Processor {
    engine: Engine,
    link: Arc<Link>,
    ends: Ends,
    scope: Option<Box<Scope>>,
    scope_frames: usize,
    /// In the order of [`STAGES`].
    freezers: [Freezer; 2],
    memory: Vec<f32>,
}

#[derive(Clone, Copy)]
struct Freezer {
    /// The last edition of the stage's memory that this engine gave or took.
    seen: Option<Edition>,
    /// Whether the stage has been free to learn since, so that it knows better than that memory.
    has_learned: bool,
    holding: bool,
}

impl Processor {
    /// It has learned nothing, except in the stages that `settings` freeze. Only this allocates.
    pub fn new(config: Config, settings: &Settings, link: &Arc<Link>) -> Result<Self, ConfigError> {
        let engine = Engine::new(config, settings)?;
        link.rate.store(config.rate, Relaxed);
        link.latency.store(engine.latency(), Relaxed);
        let freezer = |stage| {
            let seen = (!settings.is_frozen(stage)).then(|| link.stage(stage).memory.edition());
            Freezer { seen, has_learned: false, holding: false }
        };
        let mut processor = Self {
            engine,
            link: Arc::clone(link),
            ends: link.connect(),
            scope: None,
            scope_frames: (SCOPE_S * config.rate) as usize,
            freezers: STAGES.map(freezer),
            memory: Vec::with_capacity(
                STAGES.map(Stage::max_memory).into_iter().fold(0, usize::max),
            ),
        };
        processor.set(settings);
        Ok(processor)
    }

    /// The engine, for its latency and telemetry.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// See [`Engine::reset`].
    pub fn reset(&mut self) {
        self.engine.reset();
    }

    /// Follows the settings and the editor's requests. It is called ahead of each block.
    pub fn set(&mut self, settings: &Settings) {
        self.engine.set(&self.as_held(settings));
        for stage in STAGES {
            let relearn = &self.link.stage(stage).relearn;
            // The editor also ends the freeze, and that may come a block later through the host.
            if !settings.is_frozen(stage) && relearn.load(Relaxed) {
                relearn.store(false, Relaxed);
                self.engine.relearn(stage);
            }
            self.freeze(stage, settings.is_frozen(stage));
        }
        self.engine.set(&self.as_held(settings));
    }

    /// See [`Engine::process`].
    pub fn process(&mut self, channels: &mut [&mut [f32]], references: &[&[f32]]) {
        if !self.link.watched.load(Relaxed) {
            return self.engine.process(channels, references);
        }
        self.scope = self.scope.take().or_else(|| self.ends.incoming.try_pop());
        self.engine.record(channels, references, self.scope.as_deref_mut());
        if let Some(mut scope) = self.scope.take_if(|scope| scope.frames() >= self.scope_frames) {
            self.engine.describe(&mut scope);
            // The ring has room for every scope, so none is refused and freed here.
            self.scope = self.ends.outgoing.try_push(scope).err();
        }
    }

    /// A stage with nothing to hold goes on learning, rather than do nothing for good.
    fn as_held(&self, settings: &Settings) -> Settings {
        let mut settings = *settings;
        [settings.filter.freeze, settings.noise.freeze] = self.freezers.map(|f| f.holding);
        settings
    }

    /// A memory that was loaded goes into the engine. Otherwise what the engine has learned comes out.
    fn freeze(&mut self, stage: Stage, frozen: bool) {
        let (freezer, link) = (&mut self.freezers[stage as usize], self.link.stage(stage));
        let edition = link.memory.edition();
        if !frozen {
            (freezer.has_learned, freezer.holding) = (true, false);
        } else if freezer.seen != Some(edition) {
            if let Some(edition) = link.memory.try_read(&mut self.memory) {
                let holding = self.engine.recall(stage, &self.memory);
                *freezer = Freezer { seen: Some(edition), has_learned: false, holding };
            }
        } else if freezer.has_learned {
            self.engine.memorise(stage, &mut self.memory);
            if let Some(edition) = link.memory.try_write(edition, &self.memory) {
                *freezer = Freezer { seen: Some(edition), has_learned: false, holding: true };
            }
        }
        link.thawed.store(frozen && !freezer.holding, Relaxed);
    }
}
