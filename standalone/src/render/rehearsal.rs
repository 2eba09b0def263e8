//! What a file allows and a live stream does not: listening to it before it is cleaned.

use std::sync::atomic::AtomicBool;

use anyhow::Result;
use sordino_dsp::{Adaptation, Algorithm, Config, Engine, Rule, Settings, Source};

use crate::audio::Reader;
use crate::signals;

/// How often the engine is asked what it has found.
const STEP_S: f32 = 0.1;
/// The search for the echo ends with an answer that has stood for this long, or after this long.
const STEADY_S: f32 = 2.0;
const SEARCH_S: f32 = 120.0;
/// A late reference is moved this much further, so that it is safely ahead of its echo.
const HEADROOM_S: f32 = 0.01;
/// Priming learns from this much of the opening, and then from less, so that it ends up knowing the
/// room, the noise and the mains' phase as they are at the very start.
const PRIMING_S: [f32; 3] = [60.0, 10.0, 2.0];

/// The files of one render. Each method leaves them at their start.
pub struct Rehearsal<'a> {
    pub input: &'a mut Reader,
    pub reference: Option<&'a mut Reader>,
    pub stop: &'a AtomicBool,
}

impl Rehearsal<'_> {
    /// Moves a reference that comes after its echo ahead of it. Returns how late it was, in seconds.
    pub fn align(&mut self, config: Config, settings: &Settings) -> Result<Option<f32>> {
        let mut scout = *settings;
        let filter = &mut scout.filter;
        let aligns = filter.on && (filter.rule, filter.source) == (Rule::Auto, Source::Sidechain);
        if !aligns || self.reference.is_none() {
            return Ok(None);
        }
        // Only the search is needed, and it needs no taps.
        filter.adaptation = Adaptation { length: Some(1), ..Adaptation::new(Algorithm::Wslms) };
        (filter.freeze, scout.hum.on, scout.noise.on) = (false, false, false);

        let (mut late_s, mut steady_s) = (None, 0.0);
        self.play(&mut Engine::new(config, &scout)?, SEARCH_S, |engine| {
            let found = engine.telemetry().alignment;
            let stands = found.late_s.is_some() == late_s.is_some();
            let known = found.late_s.or(found.delay_s).is_some();
            (late_s, steady_s) =
                (found.late_s, if known && stands { steady_s + STEP_S } else { 0.0 });
            steady_s < STEADY_S
        })?;
        if let (Some(late_s), Some(reference)) = (late_s, &mut self.reference) {
            reference.trim(((late_s + HEADROOM_S) * config.rate) as usize)?;
        }
        Ok(late_s)
    }

    /// Teaches `engine`, so that it cleans the first second as well as any other. A stage that is
    /// frozen learns too, and is then held.
    pub fn prime(&mut self, engine: &mut Engine, settings: &Settings) -> Result<()> {
        let mut learning = *settings;
        (learning.filter.freeze, learning.noise.freeze) = (false, false);
        engine.set(&learning);
        for seconds in PRIMING_S {
            self.play(engine, seconds, |_| true)?;
            engine.rewind();
        }
        engine.set(settings);
        Ok(())
    }

    /// Plays up to `seconds` to `engine`, for as long as `goes_on` says.
    fn play(
        &mut self,
        engine: &mut Engine,
        seconds: f32,
        mut goes_on: impl FnMut(&Engine) -> bool,
    ) -> Result<()> {
        let step = (STEP_S * self.input.format().rate as f32) as usize;
        let buffers = |reader: &Reader| vec![vec![0.0; step]; reader.format().channels];
        let mut signal = buffers(self.input);
        let mut sidechain = self.reference.as_deref().map(buffers).unwrap_or_default();

        for _ in 0..(seconds / STEP_S).round() as usize {
            signals::check(self.stop)?;
            let frames = self.input.read(&mut signal)?;
            if let Some(reference) = &mut self.reference {
                reference.read(&mut sidechain)?;
            }
            let mut channels: Vec<_> = signal.iter_mut().map(|x| &mut x[..frames]).collect();
            engine.process(&mut channels, &sidechain.iter().map(Vec::as_slice).collect::<Vec<_>>());
            if frames < step || !goes_on(engine) {
                break;
            }
        }
        self.reference.iter_mut().try_for_each(|reference| reference.rewind())?;
        self.input.rewind()
    }
}
