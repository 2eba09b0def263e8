//! The line at the foot of the terminal, and the messages above it.

use std::io::Write;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use crate::live::Session;

/// The bottom of the scale: under a quiet room, so that the reduction shows.
const FLOOR_DB: f32 = -80.0;
const CELLS: usize = 16;
/// For each drawing, which at ten a second is slow enough to read.
const FALL_DB: f32 = 3.0;

/// It draws nothing unless standard error is a terminal, so a log gets the messages alone.
#[derive(Clone)]
pub struct Meter {
    line: ProgressBar,
    levels_db: [f32; 2],
}

impl Meter {
    pub fn new() -> Result<Self> {
        let line = ProgressBar::no_length().with_style(ProgressStyle::with_template("{wide_msg}")?);
        Ok(Self { line, levels_db: [FLOOR_DB; 2] })
    }

    pub fn say(&self, message: &str) {
        // A log that has gone away is no reason to stop.
        let _ = self.line.suspend(|| writeln!(std::io::stderr(), "{message}"));
    }

    pub fn draw(&mut self, session: &Session) {
        for (level_db, peak) in self.levels_db.iter_mut().zip(session.take_peaks()) {
            *level_db = (20.0 * peak.log10()).max(*level_db - FALL_DB).max(FLOOR_DB);
        }
        let [input, output] = self.levels_db.map(bar);
        self.line.set_message(format!("in {input}  out {output}  {}", session.timing()));
    }

    pub fn clear(&self) {
        self.line.finish_and_clear();
    }
}

fn bar(level_db: f32) -> String {
    let lit = (((1.0 - level_db / FLOOR_DB) * CELLS as f32).round() as usize).min(CELLS);
    format!("{:·<CELLS$} {level_db:3.0}", "█".repeat(lit))
}
