//! What a render did, for people and as JSON.

use serde::Serialize;

#[derive(Serialize)]
pub struct Report {
    pub input: String,
    pub output: String,
    pub frames: u64,
    pub seconds: f64,
    pub rate: u32,
    pub channels: usize,
    pub format: String,
    pub overall_dbfs: Change,
    pub pauses_dbfs: Change,
    pub clipped_samples: u64,
    pub times_real_time: f64,
    pub warnings: Vec<String>,
}

/// Silence has no level.
#[derive(Serialize)]
pub struct Change {
    pub before: Option<f64>,
    pub after: Option<f64>,
}

impl Report {
    pub fn summary(&self) -> String {
        let Self { output, seconds, format, times_real_time, .. } = self;
        format!(
            "Wrote {output}: {seconds:.1} s, {format}, at {times_real_time:.0}× real time{}{}",
            self.overall_dbfs.line("Overall"),
            self.pauses_dbfs.line("Pauses"),
        )
    }
}

impl Change {
    fn line(&self, label: &str) -> String {
        let Self { before: Some(before), after: Some(after) } = self else { return String::new() };
        format!("\n  {label:<8}{before:>6.1} to {after:>6.1} dBFS ({:+.1} dB)", after - before)
    }
}
