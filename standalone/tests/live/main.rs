//! The live host as a user runs it, against a private PulseAudio server.

#![cfg(target_os = "linux")]

mod program;
mod recovery;
mod refusals;
mod server;
mod sound;
mod window;

use sordino_tests::measure::{level_db, peak};
use sordino_tests::samples;
use sordino_tests::signals::note;

use crate::server::Ear;

const TONE_DBFS: f32 = -20.0;

/// A second of 1 kHz, which loops without a seam.
fn tone() -> Vec<f32> {
    note(samples(1.0), 1000.0, 1, TONE_DBFS)
}

/// Waits for the tone, on both sides and changed by `gain_db`.
#[track_caller]
fn hears_tone(ear: &Ear, gain_db: f32) {
    let is_tone = |side: &[f32]| {
        let cycles = side.windows(2).filter(|x| x[0] < 0.0 && x[1] >= 0.0).count();
        (level_db(side) - TONE_DBFS - gain_db).abs() < 0.2 && cycles.abs_diff(200) <= 2
    };
    ear.hears("the tone", samples(0.2), |left, right| is_tone(left) && is_tone(right));
}

#[track_caller]
fn hears_silence(ear: &Ear) {
    ear.hears("silence", samples(0.5), |left, right| peak(left) + peak(right) == 0.0);
}
