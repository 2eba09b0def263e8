//! Streams one file through the engine, and takes the latency back out.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use sordino_dsp::{Config, Engine, Output, Rule, Settings, Source};

use super::levels::Levels;
use super::rehearsal::Rehearsal;
use super::report::{Change, Report};
use super::spectrogram::{self, Spectrogram};
use super::{Job, shown};
use crate::audio::{Container, Reader, Writer};
use crate::destination::{Destination, Inputs};
use crate::signals;

/// The frames read at a time: few system calls, and still within the cache.
const FRAMES: usize = 8192;

pub struct Task<'a> {
    pub job: &'a Job,
    pub inputs: &'a Inputs,
    pub output: &'a Path,
    pub plot: Option<&'a Path>,
    pub stop: &'a AtomicBool,
}

/// What is noted of a signal on its way.
struct Watcher {
    levels: Levels,
    spectrogram: Option<Spectrogram>,
}

impl Watcher {
    fn add(&mut self, channels: &[Vec<f32>], range: std::ops::Range<usize>) {
        self.levels.add(channels, range.clone());
        self.spectrogram.iter_mut().for_each(|picture| picture.add(channels, range.clone()));
    }
}

impl Task<'_> {
    pub fn run(
        &self,
        mut input: Reader,
        reference: Option<Reader>,
        progress: &ProgressBar,
    ) -> Result<Report> {
        let (started, job) = (Instant::now(), self.job);
        let (rate, channels) = (input.format().rate, input.format().channels);
        let mut settings = job.choices.settings(rate as f32)?;
        let mut warnings = Vec::from_iter(self.check(reference.as_ref(), &settings)?);
        if settings.bypass {
            (settings.filter.on, settings.hum.on, settings.noise.on) = (false, false, false);
        }
        let config = Config::new(rate as f32, channels);
        let mut engine = Engine::new(config, &settings)
            .with_context(|| format!("cannot clean {}", input.name()))?;
        let mut reference = reference.map(|reference| reference.at_rate(rate)).transpose()?;

        Container::of(self.output)?;
        let start = |path| Destination::binary(path, self.inputs, job.force);
        let (destination, plot) = (start(self.output)?, self.plot.map(start).transpose()?);
        let mut rehearsal =
            Rehearsal { input: &mut input, reference: reference.as_mut(), stop: self.stop };
        if let Some(late_s) = rehearsal.align(config, &settings)? {
            let ms = 1e3 * late_s;
            warnings.push(format!("the reference is {ms:.1} ms late, and was moved ahead"));
        }
        if job.prime {
            rehearsal.prime(&mut engine, &settings)?;
        }

        let mut output = Writer::new(destination.file(), self.output, &input)?;
        let mut watchers = [(); 2].map(|()| Watcher {
            levels: Levels::new(config.rate),
            spectrogram: plot.is_some().then(|| Spectrogram::new(config.rate)),
        });
        let mut pass = Pass { input: &mut input, reference, output: &mut output, progress };
        let frames = pass.run(&mut engine, settings.bypass, &mut watchers, self.stop)?;
        let (format, clipped_samples) = (output.format.to_string(), output.clipped);
        output.finish()?;
        let [before, after] = watchers;
        if let (Some(plot), Some(before), Some(after)) =
            (plot, before.spectrogram, after.spectrogram)
        {
            plot.publish_bytes(&spectrogram::draw([("Before", before), ("After", after)])?)?;
        }
        destination.publish()?;

        let troubles = [
            (input.damaged_stretches(), "damaged stretches of the input were read as silence"),
            (
                engine.telemetry().filter_restarts.into(),
                "times, the filter diverged and restarted. Lower filter.step or filter.shared_step",
            ),
            (clipped_samples, "samples were clipped. Lower the level, as with --set output=-3"),
        ];
        let troubles = troubles.into_iter().filter(|&(count, _)| count > 0);
        warnings.extend(troubles.map(|(count, what)| format!("{count} {what}")));
        let change = |level: fn(&Levels) -> Option<f64>| Change {
            before: level(&before.levels),
            after: level(&after.levels),
        };
        let seconds = frames as f64 / f64::from(rate);
        Ok(Report {
            input: input.name().into(),
            output: shown(self.output),
            frames,
            seconds,
            rate,
            channels,
            format,
            overall_dbfs: change(Levels::overall_db),
            pauses_dbfs: change(Levels::pauses_db),
            clipped_samples,
            times_real_time: seconds / started.elapsed().as_secs_f64(),
            warnings,
        })
    }

    /// Refuses settings that make no sense for a file, and returns a warning for doubtful ones.
    fn check(&self, reference: Option<&Reader>, settings: &Settings) -> Result<Option<String>> {
        let Settings { filter, hum, noise, .. } = settings;
        ensure!(
            self.job.prime || !(filter.freeze || noise.freeze),
            "a stage that is frozen from the start has learned nothing to remove. \
             Leave freeze off, or add --prime"
        );
        let listens = filter.on && filter.source == Source::Sidechain;
        Ok(Some(match reference.map(|reference| (reference.name(), reference.format().channels)) {
            Some((name, _)) if !listens => {
                format!(
                    "{name} is not cancelled. That needs filter.on=on and filter.source=sidechain"
                )
            }
            Some((name, 3..)) if filter.rule == Rule::Auto => {
                format!("only the first two channels of {name} are cancelled")
            }
            None if listens && filter.output == Output::Prediction => bail!(
                "there is nothing to predict from. Add --reference FILE, or --set filter.source=self"
            ),
            None if listens && !noise.on && !hum.on => {
                "with the Hum and Noise stages off, nothing is removed without --reference FILE"
                    .into()
            }
            _ => return Ok(None),
        }))
    }
}

struct Pass<'a, 'file> {
    input: &'a mut Reader,
    reference: Option<Reader>,
    output: &'a mut Writer<'file>,
    progress: &'a ProgressBar,
}

impl Pass<'_, '_> {
    /// Returns how many frames there were.
    fn run(
        &mut self,
        engine: &mut Engine,
        bypass: bool,
        [before, after]: &mut [Watcher; 2],
        stop: &AtomicBool,
    ) -> Result<u64> {
        let buffers = |reader: &Reader| vec![vec![0.0; FRAMES]; reader.format().channels];
        let mut signal = buffers(self.input);
        let mut sidechain = self.reference.as_ref().map(buffers).unwrap_or_default();

        // Readers give silence past their end, which flushes the last of the audio out.
        let (latency, mut read, mut played) = (engine.latency() as u64, 0, 0);
        loop {
            signals::check(stop)?;
            let heard = self.input.read(&mut signal)?;
            before.add(&signal, 0..heard);
            read += heard as u64;
            let frames = (read + latency - played).min(FRAMES as u64) as usize;
            if frames == 0 {
                return Ok(read);
            }
            if let Some(reference) = &mut self.reference {
                reference.read(&mut sidechain)?;
            }

            let mut channels: Vec<_> = signal.iter_mut().map(|x| &mut x[..frames]).collect();
            engine.process(&mut channels, &sidechain.iter().map(Vec::as_slice).collect::<Vec<_>>());

            let aligned = (latency.saturating_sub(played) as usize).min(frames)..frames;
            after.add(&signal, aligned.clone());
            // The engine's floats would round the widest samples.
            if !(bypass && self.output.copy(self.input)?) {
                self.output.write(&mut signal, aligned)?;
            }
            played += frames as u64;
            self.progress.inc(heard as u64);
        }
    }
}
