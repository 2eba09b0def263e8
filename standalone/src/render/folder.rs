//! Renders every audio file under a folder, on all cores.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use super::file::Task;
use super::report::Report;
use super::{Job, Voice, finish_report, progress_bar, shown};
use crate::audio::{Container, NotAudio, Reader, STANDARD_STREAM, has_audio_extension};
use crate::destination::Inputs;
use crate::signals;

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome {
    Cleaned(Report),
    Failed { input: String, error: String },
}

struct Entry {
    path: PathBuf,
    bytes: u64,
    /// Its output, relative to OUT.
    name: PathBuf,
}

pub fn render(job: &Job, voice: Voice) -> Result<()> {
    let (from, to) = (job.input.display(), job.output.display());
    for path in [Some(&job.output), job.plot.as_ref()].into_iter().flatten() {
        ensure!(
            path != STANDARD_STREAM && !path.is_file(),
            "{from} is a folder, and {} is not. Name a folder for the output",
            path.display()
        );
    }
    ensure!(
        !same_file::is_same_file(&job.input, &job.output).unwrap_or(false),
        "{to} is the input, and is never overwritten. Choose another folder"
    );
    ensure!(
        job.reference.as_ref().is_none_or(|path| path.is_file()),
        "the reference for a folder must be one file, which serves them all. Check its name"
    );
    job.choices.settings(48_000.0)?;

    let (mut entries, mut outcomes) = list(job);
    // The longest go first, so that the cores finish together.
    entries.sort_by_key(|entry| Reverse(entry.bytes));
    let (stop, inputs) =
        (signals::stop_flag()?, job.inputs(entries.iter().map(|e| e.path.clone())));
    let json = job.start_report(&inputs)?;
    let progress = progress_bar(Some(entries.len() as u64), "{wide_bar} {pos} of {len} files")?;
    outcomes.iter().for_each(|outcome| tell(outcome, voice));
    outcomes.par_extend(entries.iter().par_bridge().filter_map(|entry| {
        // A decoder that gives up on one file must not take the rest with it.
        let result = catch_unwind(AssertUnwindSafe(|| clean(job, entry, &inputs, &stop)))
            .unwrap_or_else(|_| Err(anyhow!("it is damaged. Export it again")));
        signals::check(&stop).ok()?;
        progress.inc(1);
        let failed = |why| Outcome::Failed { input: shown(&entry.path), error: format!("{why:#}") };
        let outcome = result.transpose()?.map_or_else(failed, Outcome::Cleaned);
        progress.suspend(|| tell(&outcome, voice));
        Some(outcome)
    }));
    progress.finish_and_clear();
    signals::check(&stop)?;

    ensure!(!outcomes.is_empty(), "{from} has no audio files. Check its name");
    outcomes.sort_by_cached_key(|outcome| {
        let (Outcome::Cleaned(Report { input, .. }) | Outcome::Failed { input, .. }) = outcome;
        input.clone()
    });
    finish_report(json, &outcomes)?;
    let (count, cleaned) =
        (outcomes.len(), outcomes.iter().filter(|o| matches!(o, Outcome::Cleaned(_))).count());
    voice.tell(&[], &format!("Cleaned {cleaned} of {count} files into {to}"));
    ensure!(cleaned == count, "{} of {count} files failed, as listed above", count - cleaned);
    Ok(())
}

fn tell(outcome: &Outcome, voice: Voice) {
    match outcome {
        Outcome::Cleaned(report) => {
            let named = |warning| format!("{}: {warning}", report.input);
            voice.tell(&report.warnings.iter().map(named).collect::<Vec<_>>(), &report.summary());
        }
        Outcome::Failed { input, error } if error.contains(input) => eprintln!("error: {error}"),
        Outcome::Failed { input, error } => eprintln!("error: {input}: {error}"),
    }
}

/// Gives no report for a file that is not audio, and whose name does not say that it is.
fn clean(job: &Job, entry: &Entry, inputs: &Inputs, stop: &AtomicBool) -> Result<Option<Report>> {
    signals::check(stop)?;
    let input = match Reader::open(&entry.path) {
        Err(why)
            if (why.is::<NotAudio>() || entry.bytes == 0) && !has_audio_extension(&entry.path) =>
        {
            return Ok(None);
        }
        input => input?,
    };
    let output = job.output.join(&entry.name);
    let plot = job.plot.as_ref().map(|to| to.join(&entry.name).with_added_extension("png"));
    for folder in [&output].into_iter().chain(&plot).filter_map(|path| path.parent()) {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}. Choose another place", folder.display()))?;
    }
    let task = Task { job, inputs, output: &output, plot: plot.as_deref(), stop };
    task.run(input, job.open_reference()?, &ProgressBar::hidden()).map(Some)
}

/// The files, but for hidden ones and earlier output, and what could not be looked into.
fn list(job: &Job) -> (Vec<Entry>, Vec<Outcome>) {
    let is_ours = |entry: &DirEntry| {
        let mut ours = [Some(&job.output), job.reference.as_ref()].into_iter().flatten();
        ours.any(|ours| same_file::is_same_file(entry.path(), ours).unwrap_or(false))
    };
    let is_listed = |entry: &DirEntry| {
        let (kind, is_hidden) =
            (entry.file_type(), entry.file_name().as_encoded_bytes()[0] == b'.');
        entry.depth() == 0 || !is_hidden && (kind.is_dir() || kind.is_file()) && !is_ours(entry)
    };
    let (mut entries, mut failures) = (vec![], vec![]);
    for found in WalkDir::new(&job.input).follow_links(true).into_iter().filter_entry(is_listed) {
        match found.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
            Ok((facts, path)) if facts.is_file() => {
                let name = path.strip_prefix(&job.input).unwrap_or(&path).into();
                entries.push(Entry { path, bytes: facts.len(), name });
            }
            Ok(_) => {}
            Err(why) => failures.push(Outcome::Failed {
                input: shown(why.path().unwrap_or(&job.input)),
                error: format!("{why}. Check its permissions"),
            }),
        }
    }
    name_outputs(&mut entries);
    (entries, failures)
}

/// WAV and FLAC keep their names. Others get `.wav`: in place of their extension, or after it if
/// that name is another file's too.
fn name_outputs(entries: &mut [Entry]) {
    let keeps_name = |name: &Path| has_audio_extension(name) && Container::of(name).is_ok();
    let plain =
        |name: &Path| if keeps_name(name) { name.into() } else { name.with_extension("wav") };
    // Some file systems do not tell the cases apart.
    let key = |name: &Path| shown(name).to_lowercase();
    let mut claims: HashMap<String, usize> = HashMap::new();
    for entry in entries.iter().filter(|entry| has_audio_extension(&entry.name)) {
        *claims.entry(key(&plain(&entry.name))).or_default() += 1;
    }
    for Entry { name, .. } in entries.iter_mut().filter(|entry| !keeps_name(&entry.name)) {
        let is_own = has_audio_extension(name) && claims[&key(&plain(name))] == 1;
        *name = if is_own { plain(name) } else { name.with_added_extension("wav") };
        while !is_own && claims.insert(key(name), 2).is_some() {
            name.add_extension("wav");
        }
    }
}
