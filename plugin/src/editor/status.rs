//! What a stage is doing, in plain words.

use sordino_dsp::{Material, Settings, Source, Stage};

use super::readings::Readings;
use crate::link::Link;

/// How long a restart is spoken of.
const RESTART_S: f32 = 8.0;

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
    pub detail: &'static str,
}

impl Status {
    fn new(mood: Mood, words: impl Into<String>, detail: &'static str) -> Self {
        Self { mood, words: words.into(), detail }
    }

    pub fn of(stage: Stage, settings: &Settings, readings: &Readings, link: &Link) -> Self {
        let (on, purpose) = match stage {
            Stage::Filter => (settings.filter.on, "Cancels what the sidechain also hears."),
            Stage::Noise => (settings.noise.on, "Lowers hiss, fans and room tone."),
        };
        let Some(telemetry) = readings.telemetry.filter(|_| on && readings.is_running()) else {
            return Self::new(Mood::Resting, if on { "Waiting for audio" } else { "Off" }, purpose);
        };
        let resting = |words, detail| Self::new(Mood::Resting, words, detail);
        let detail = match stage {
            _ if link.is_thawed(stage) => {
                let detail = "What was frozen is missing, or for another rate or source.";
                return Self::new(Mood::Troubled, "Cannot stay frozen: learning", detail);
            }
            Stage::Filter if readings.since_restart_s < RESTART_S => {
                let detail = "Lower the steps, or put them on auto.";
                return Self::new(Mood::Troubled, "Step too large: filter restarted", detail);
            }
            Stage::Filter => match (settings.filter.source, telemetry.filter_hears) {
                (Source::Own, false) => return resting("The input is silent", ""),
                (_, false) if readings.filter_has_heard => {
                    return resting("The sidechain is silent", purpose);
                }
                (_, false) => {
                    return resting(
                        "No sidechain connected",
                        "Send it the sound that should be cancelled.",
                    );
                }
                (Source::Own, true) => "Predicting the input from its own past.",
                (Source::Sidechain, true) => "Predicting the input from the sidechain.",
            },
            Stage::Noise if settings.noise.reduction_db == 0.0 => {
                return resting("Reduction is at 0 dB", purpose);
            }
            Stage::Noise => match (settings.noise.material, telemetry.voice > 0.5) {
                (Material::Auto, true) => "It hears speech.",
                (Material::Auto, false) => "It hears no plain speech, so it spares held notes.",
                _ => purpose,
            },
        };
        let words = match (settings.is_frozen(stage), readings.stage(stage).reduction.held_db) {
            (false, ..0.5) => "Nothing to remove".into(),
            (true, ..0.5) => "Frozen, nothing to remove".into(),
            (false, db) => format!("Removing {db:.0} dB"),
            (true, db) => format!("Frozen, removing {db:.0} dB"),
        };
        Self::new(Mood::Working, words, detail)
    }
}
