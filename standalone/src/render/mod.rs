//! `sordino render`.

mod file;
mod folder;
mod levels;
mod rehearsal;
mod report;
mod spectrogram;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use self::file::Task;
use crate::audio::{Reader, STANDARD_STREAM};
use crate::choices::Choices;
use crate::destination::{Destination, Inputs};
use crate::signals;

#[derive(Args)]
pub struct Job {
    /// A WAV, AIFF, FLAC, MP3, Vorbis, Opus or M4A file, a folder of them, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The .wav or .flac file to write, a folder for a folder, or - for WAV on standard output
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
    /// Save a spectrogram of before and after as a PNG file. For a folder, name a folder
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Save a report as JSON. With no FILE, it is printed in place of the summary
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = STANDARD_STREAM)]
    json: Option<PathBuf>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

impl Job {
    pub fn run(&self) -> Result<()> {
        let is_standard = |path: &&PathBuf| *path == STANDARD_STREAM;
        let outputs = [Some(&self.output), self.plot.as_ref(), self.json.as_ref()];
        let outputs: Vec<_> = outputs.into_iter().flatten().collect();
        for (index, path) in outputs.iter().enumerate() {
            let is_same = |other: &&PathBuf| {
                std::path::absolute(other).ok() == std::path::absolute(path).ok()
            };
            ensure!(
                !outputs[..index].iter().any(is_same) || self.input.is_dir() && !is_standard(path),
                "two outputs would both go to {}. Give each a file of its own",
                path.display()
            );
        }
        let voice = if outputs.iter().any(is_standard) { Voice::Aside } else { Voice::Aloud };
        if self.input.is_dir() { folder::render(self, voice) } else { self.render_file(voice) }
    }

    fn render_file(&self, voice: Voice) -> Result<()> {
        let (input, reference) = (Reader::open(&self.input)?, self.open_reference()?);
        let stop = signals::stop_flag()?;
        let inputs = self.inputs([self.input.clone()]);
        let json = self.start_report(&inputs)?;
        let progress =
            progress_bar(input.expected_frames(), "{wide_bar} {percent:>3}%  {eta} left")?;
        let (output, plot) = (&self.output, self.plot.as_deref());
        let task = Task { job: self, inputs: &inputs, output, plot, stop: &stop };
        let report = task.run(input, reference, &progress)?;
        progress.finish_and_clear();
        voice.tell(&report.warnings, &report.summary());
        finish_report(json, &report)
    }

    fn open_reference(&self) -> Result<Option<Reader>> {
        self.reference.as_deref().map(Reader::open).transpose()
    }

    /// Every file that is read, and must not be written.
    fn inputs(&self, audio: impl IntoIterator<Item = PathBuf>) -> Inputs {
        let preset = PathBuf::from(&self.choices.preset);
        Inputs::new(audio.into_iter().chain(self.reference.clone()).chain([preset]))
    }

    fn start_report(&self, inputs: &Inputs) -> Result<Option<Destination>> {
        self.json.as_deref().map(|path| Destination::new(path, inputs, self.force)).transpose()
    }
}

/// Where words for people go: to standard output, unless that carries data.
#[derive(Clone, Copy)]
enum Voice {
    Aloud,
    Aside,
}

impl Voice {
    /// The work is done whether or not anybody reads this.
    fn tell(self, warnings: &[String], text: &str) {
        let mut aside = std::io::stderr();
        warnings.iter().for_each(|warning| drop(writeln!(aside, "warning: {warning}")));
        let _ = match self {
            Self::Aloud => writeln!(std::io::stdout(), "{text}"),
            Self::Aside => writeln!(aside, "{text}"),
        };
    }
}

fn progress_bar(total: Option<u64>, template: &str) -> Result<ProgressBar> {
    let bar = total.map_or_else(ProgressBar::hidden, ProgressBar::new);
    Ok(bar
        .with_style(ProgressStyle::with_template(template)?)
        .with_finish(ProgressFinish::AndClear))
}

fn finish_report(json: Option<Destination>, report: &impl Serialize) -> Result<()> {
    let Some(json) = json else { return Ok(()) };
    json.publish_bytes((serde_json::to_string_pretty(report)? + "\n").as_bytes())
}

fn shown(path: &Path) -> String {
    path.display().to_string()
}
