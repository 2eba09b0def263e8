//! The built-in presets.

use sordino_dsp::{Material, Output, Settings, Source};

/// A starting point for one kind of job.
pub struct Preset {
    /// As it is typed after `--preset`.
    pub name: &'static str,
    /// What it is for.
    pub help: &'static str,
    change: fn(&mut Settings),
}

/// Every preset, the default first.
pub static PRESETS: [Preset; 6] = [
    Preset { name: "default", help: "Safe on both speech and music.", change: |_| {} },
    Preset {
        name: "voice",
        help: "Speech. Anything that is held for long counts as noise.",
        change: |settings| {
            settings.noise.material = Material::Voice;
            settings.noise.reduction_db = 36.0;
        },
    },
    Preset {
        name: "music",
        help: "Music. Lowers the steady floor and leaves held notes alone.",
        change: |settings| {
            settings.noise.material = Material::Music;
            settings.noise.reduction_db = 12.0;
        },
    },
    Preset {
        name: "reference",
        help: "The Filter stage alone: cancels what the sidechain hears, with no latency.",
        change: |settings| (settings.hum.on, settings.noise.on) = (false, false),
    },
    Preset {
        name: "hum",
        help: "The Hum stage alone: cancels mains hum and buzz, with no latency.",
        change: |settings| (settings.filter.on, settings.noise.on) = (false, false),
    },
    Preset {
        name: "line-enhancer",
        help: "Keeps only what its own past predicts: steady tones out of hiss.",
        change: |settings| {
            (settings.hum.on, settings.noise.on) = (false, false);
            settings.filter.source = Source::Own;
            settings.filter.output = Output::Prediction;
            // Past the time for which hiss stays alike, and slow enough not to follow it.
            settings.filter.delay = 48;
            settings.filter.adaptation.step = Some(0.02);
        },
    },
];

impl Preset {
    /// The preset of this name, in any case.
    pub fn find(name: &str) -> Option<&'static Self> {
        PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name.trim()))
    }

    /// Its value for every parameter.
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        (self.change)(&mut settings);
        settings
    }
}
