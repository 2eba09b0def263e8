//! `cargo xtask bench`. Whatever is compared is timed in turns within one run.

mod editor;
mod files;
mod filter;
mod interfaces;
mod realtime;

use std::ops::RangeInclusive;
use std::process::ExitCode;
use std::time::Instant;

const ROUNDS: usize = 9;

/// Prints figures, and remembers whether any missed its limit.
#[derive(Default)]
struct Report {
    misses: usize,
}

impl Report {
    fn check(&mut self, label: &str, value: f64, unit: &str, limits: RangeInclusive<f64>) {
        let (low, high) = limits.clone().into_inner();
        let limit =
            if high.is_finite() { format!("at most {high}") } else { format!("at least {low}") };
        let verdict = if limits.contains(&value) { "" } else { "  MISSED" };
        self.misses += usize::from(!verdict.is_empty());
        println!("  {label:<58}{value:>8.2}{unit:<4}({limit}){verdict}");
    }
}

/// The shortest time of each of `N` jobs, in seconds. Whatever else the machine does only adds.
fn race<const N: usize>(mut jobs: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [f64::MAX; N];
    for _ in 0..ROUNDS {
        for (job, best) in jobs.iter_mut().zip(&mut best) {
            *best = best.min(time(job));
        }
    }
    best
}

fn time(job: impl FnOnce()) -> f64 {
    let start = Instant::now();
    job();
    start.elapsed().as_secs_f64()
}

fn main() -> ExitCode {
    let mut report = Report::default();
    filter::against_the_textbook(&mut report);
    filter::sharing(&mut report);
    interfaces::against_ffmpeg(&mut report);
    interfaces::costs();
    interfaces::idle_stages(&mut report);
    files::start(&mut report);
    files::length(&mut report);
    files::folder(&mut report);
    realtime::callbacks(&mut report);
    realtime::muting(&mut report);
    realtime::memory(&mut report);
    editor::frames(&mut report);
    editor::audio_thread(&mut report);
    if report.misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
