//! What a stage is doing, in plain words.

use sordino_dsp::{Alignment, Material, Rule, Settings, Source, Stage, Telemetry};

use super::page::Page;
use super::readings::Readings;
use crate::link::Link;

/// How long a restart is spoken of.
const RESTART_S: f32 = 8.0;
/// Two devices on one clock read less than this.
const LEAST_DRIFT_PPM: f32 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Mood {
    Resting,
    Working,
    Troubled,
}

pub struct Status {
    pub mood: Mood,
    /// A few words.
    pub words: String,
    /// A sentence more.
    pub detail: String,
}

impl Mood {
    fn says(self, words: impl Into<String>, detail: impl Into<String>) -> Status {
        Status { mood: self, words: words.into(), detail: detail.into() }
    }
}

impl Status {
    pub fn of(page: Page, settings: &Settings, readings: &Readings, link: &Link) -> Self {
        let (on, purpose) = match page {
            Page::Spectrum => return Mood::Resting.says("In and out", ""),
            Page::Filter => (settings.filter.on, "Cancels what the sidechain also hears."),
            Page::Hum => (settings.hum.on, "Cancels mains hum and buzz, when there is any."),
            Page::Noise => (settings.noise.on, "Lowers hiss, fans and room tone."),
        };
        let Some(telemetry) = readings.telemetry.filter(|_| on && readings.is_running()) else {
            return Mood::Resting.says(if on { "Waiting for audio" } else { "Off" }, purpose);
        };
        let facts = Facts { settings, readings, telemetry, purpose };
        match page {
            Page::Filter if !link.is_thawed(Stage::Filter) => facts.filter(),
            Page::Noise if !link.is_thawed(Stage::Noise) => facts.noise(),
            Page::Hum => facts.hum(),
            _ => Mood::Troubled.says(
                "Cannot stay frozen: learning",
                "What was frozen is missing, or for another rate or source.",
            ),
        }
    }
}

/// What is known of a stage that is on and has audio.
struct Facts<'a> {
    settings: &'a Settings,
    readings: &'a Readings,
    telemetry: Telemetry,
    purpose: &'a str,
}

impl Facts<'_> {
    fn filter(&self) -> Status {
        if self.readings.since_restart_s < RESTART_S {
            let remedy = "Lower the steps, or put them on auto.";
            return Mood::Troubled.says("Step too large: filter restarted", remedy);
        }
        match (self.settings.filter.source, self.telemetry.filter_hears) {
            (Source::Own, false) => Mood::Resting.says("The input is silent", ""),
            (Source::Own, true) => {
                self.removing(Stage::Filter, "Predicting the input from its own past.")
            }
            (_, false) if self.readings.filter_has_heard => {
                Mood::Resting.says("The sidechain is silent", self.purpose)
            }
            (_, false) => Mood::Resting
                .says("No sidechain connected", "Send it the sound that should be cancelled."),
            _ if self.settings.filter.rule == Rule::Auto => self.alignment(),
            _ => self.removing(Stage::Filter, "Predicting the input from the sidechain."),
        }
    }

    fn alignment(&self) -> Status {
        let Alignment { delay_s, late_s, drift_ppm, cancels, .. } = self.telemetry.alignment;
        if let Some(ms) = late_s.map(|seconds| 1e3 * seconds) {
            let remedy = format!("Send it at least {} ms earlier, or delay the input.", ms.ceil());
            return Mood::Troubled.says(format!("Sidechain is {ms:.1} ms late"), remedy);
        }
        if !cancels {
            let why = "Nothing of the sidechain is heard in the input so far.";
            return Mood::Resting.says("Listening for the sidechain", why);
        }
        let delay = delay_s.map_or("not yet known".into(), |s| format!("{:.1} ms", 1e3 * s));
        let drifts = drift_ppm.abs() >= LEAST_DRIFT_PPM;
        let drift = if drifts { format!("{drift_ppm:+.0} ppm") } else { "none".into() };
        self.removing(Stage::Filter, format!("Delay: {delay}. Clock drift: {drift}."))
    }

    fn hum(&self) -> Status {
        let Some(hz) = self.telemetry.mains_hz else {
            return Mood::Resting.says("No hum found", self.purpose);
        };
        if !self.telemetry.hum_cancels {
            return Mood::Resting.says("Hum has paused", format!("It was at {hz:.2} Hz."));
        }
        let words = format!("Removing {:.0} dB", self.readings.hum.reduction.held_db);
        Mood::Working.says(words, format!("The mains is at {hz:.2} Hz."))
    }

    fn noise(&self) -> Status {
        if self.settings.noise.reduction_db == 0.0 {
            return Mood::Resting.says("Reduction is at 0 dB", self.purpose);
        }
        let detail = match (self.settings.noise.material, self.telemetry.voice) {
            (Material::Auto, 0.8..) => "It hears speech.",
            (Material::Auto, 0.2..) => "It hears speech and music, and treads lightly.",
            (Material::Auto, _) => "It hears music or no speech, so it spares held notes.",
            _ => self.purpose,
        };
        self.removing(Stage::Noise, detail)
    }

    fn removing(&self, stage: Stage, detail: impl Into<String>) -> Status {
        let removed_db = self.readings.stage(stage).reduction.held_db;
        let words = match (self.settings.is_frozen(stage), removed_db) {
            (false, ..0.5) => "Nothing to remove".into(),
            (true, ..0.5) => "Frozen, nothing to remove".into(),
            (false, db) => format!("Removing {db:.0} dB"),
            (true, db) => format!("Frozen, removing {db:.0} dB"),
        };
        Mood::Working.says(words, detail)
    }
}
