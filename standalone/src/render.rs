//! `sordino render`: streams a file through the engine, and takes the latency back out.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sordino_dsp::{Config, Engine, Output, Rule, Settings, Source};

use crate::choices::Choices;
use crate::destination::Destination;
use crate::levels::Levels;
use crate::rehearsal::Rehearsal;
use crate::signals;
use crate::wav::{Reader, Writer};

/// The frames read at a time: few system calls, and still within the cache.
const FRAMES: usize = 8192;

#[derive(Args)]
pub struct Job {
    /// The noisy WAV file
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The WAV file to write
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// A recording of the unwanted sound alone, for the Filter stage to cancel
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    #[command(flatten)]
    choices: Choices,
    /// Learn from the file first, so that its first second is as clean as its last
    #[arg(long)]
    prime: bool,
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
}

impl Job {
    /// Renders, and returns a summary.
    pub fn run(&self) -> Result<String> {
        let started = Instant::now();
        let mut input = Reader::open(&self.input)?;
        let mut reference = self.reference.as_deref().map(Reader::open).transpose()?;
        let format = input.format().clone();
        let rate = format.rate as f32;
        let settings = self.choices.settings(rate)?;
        self.check_reference(reference.as_ref(), format.rate, &settings)?;
        ensure!(
            self.prime || !(settings.filter.freeze || settings.noise.freeze),
            "a stage that is frozen from the start has learned nothing to remove. \
             Leave freeze off, or add --prime"
        );
        let config = Config::new(rate, format.channels);
        let mut engine = Engine::new(config, &settings)
            .with_context(|| format!("cannot clean {}", self.input.display()))?;

        let stop = signals::stop_flag()?;
        let inputs = [Some(&*self.input), self.reference.as_deref()].into_iter().flatten();
        let destination = Destination::new(&self.output, inputs, self.force)?;
        let mut rehearsal =
            Rehearsal { input: &mut input, reference: reference.as_mut(), stop: &stop };
        if let Some(late_s) = rehearsal.align(config, &settings)? {
            eprintln!("note: the reference is {:.1} ms late, and was moved ahead", late_s * 1e3);
        }
        if self.prime {
            rehearsal.prime(&mut engine, &settings)?;
        }
        let mut output = Writer::new(destination.file(), &self.output, &format, input.frames())?;
        let levels = stream(&mut engine, &mut input, reference.as_mut(), &mut output, &stop)?;
        let clipped = output.finish()?;
        destination.publish()?;

        let restarts = engine.telemetry().filter_restarts;
        if restarts > 0 {
            eprintln!(
                "warning: the filter diverged and restarted ({restarts}×). \
                 Lower filter.step or filter.shared_step"
            );
        }
        if clipped > 0 {
            eprintln!(
                "warning: {clipped} samples were clipped. Lower the level, as with --set output=-3"
            );
        }
        let seconds = input.frames() as f64 / f64::from(format.rate);
        let speed = seconds / started.elapsed().as_secs_f64();
        Ok(format!(
            "Wrote {}: {seconds:.1} s, {format}, at {speed:.0}× real time\n{}{}",
            self.output.display(),
            change("Overall", levels.each_ref().map(Levels::overall_db)),
            change("Pauses", levels.each_ref().map(Levels::pauses_db)),
        ))
    }

    fn check_reference(
        &self,
        reference: Option<&Reader>,
        rate: u32,
        settings: &Settings,
    ) -> Result<()> {
        let filter = settings.filter;
        let listens = filter.on && filter.source == Source::Sidechain;
        let name = self.reference.as_deref().unwrap_or(Path::new("")).display();
        if listens
            && filter.rule == Rule::Auto
            && reference.is_some_and(|r| r.format().channels > 2)
        {
            eprintln!("warning: only the first two channels of {name} are cancelled");
        }
        match reference.map(|reference| reference.format().rate) {
            Some(other) if other != rate => {
                bail!(
                    "{name} is at {other} Hz, but the input is at {rate} Hz. Resample it to {rate} Hz"
                )
            }
            Some(_) if !listens => {
                eprintln!(
                    "warning: {name} is unused. It needs filter.on=on and filter.source=sidechain"
                );
            }
            None if listens && filter.output == Output::Prediction => {
                bail!(
                    "there is nothing to predict from. Add --reference FILE, or --set filter.source=self"
                )
            }
            None if listens && !settings.noise.on && !settings.hum.on => {
                eprintln!(
                    "warning: with the Hum and Noise stages off, nothing is removed without --reference FILE"
                );
            }
            _ => {}
        }
        Ok(())
    }
}

/// Returns the levels before and after.
fn stream(
    engine: &mut Engine,
    input: &mut Reader,
    mut reference: Option<&mut Reader>,
    output: &mut Writer,
    stop: &AtomicBool,
) -> Result<[Levels; 2]> {
    let buffers = |reader: &Reader| vec![vec![0.0; FRAMES]; reader.format().channels];
    let mut signal = buffers(input);
    let mut sidechain = reference.as_deref().map(buffers).unwrap_or_default();
    let [mut before, mut after] = [(); 2].map(|()| Levels::new(input.format().rate as f32));

    // Readers give silence past their end, which flushes the last of the audio out.
    let (latency, total) = (engine.latency() as u64, input.frames() + engine.latency() as u64);
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left")?;
    let progress = ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear);
    for start in (0..total).step_by(FRAMES) {
        ensure!(!stop.load(Ordering::Relaxed), "interrupted. Nothing was written");
        let frames = (total - start).min(FRAMES as u64) as usize;
        let heard = input.read(&mut signal)?;
        before.add(&signal, 0..heard);
        if let Some(reference) = &mut reference {
            reference.read(&mut sidechain)?;
        }

        let mut channels: Vec<_> =
            signal.iter_mut().map(|channel| &mut channel[..frames]).collect();
        engine.process(&mut channels, &sidechain.iter().map(Vec::as_slice).collect::<Vec<_>>());

        let aligned = (latency.saturating_sub(start) as usize).min(frames)..frames;
        after.add(&signal, aligned.clone());
        output.write(&signal, aligned)?;
        progress.inc(frames as u64);
    }
    Ok([before, after])
}

fn change(label: &str, levels: [Option<f64>; 2]) -> String {
    let [Some(before), Some(after)] = levels else { return String::new() };
    format!("  {label:<8}{before:>6.1} to {after:>6.1} dBFS ({:+.1} dB)\n", after - before)
}
