//! `--preset` and `--set`.

use anyhow::{Context, Result, anyhow};
use clap::Args;
use sordino_dsp::Settings;
use sordino_plugin::parameters::{PARAMETERS, Parameter};
use sordino_plugin::presets::{PRESETS, Preset};

/// An ID that is at least this much like the typed one is offered in its place.
const LIKENESS: f64 = 0.6;

#[derive(Args)]
pub struct Choices {
    /// Where to start: default, voice, music, reference, hum or line-enhancer
    #[arg(long, value_name = "NAME", default_value = "default")]
    pub preset: String,
    /// Change a parameter, as in noise.reduction=12dB. `sordino params` lists them
    #[arg(long = "set", value_name = "ID=VALUE")]
    assignments: Vec<String>,
}

impl Choices {
    /// The settings for audio at `rate`, which times are turned into taps with.
    pub fn settings(&self, rate: f32) -> Result<Settings> {
        let preset = Preset::find(&self.preset).with_context(|| {
            let names = PRESETS.each_ref().map(|preset| preset.name).join(", ");
            format!("there is no preset '{}'. Choose one of: {names}", self.preset)
        })?;
        let mut settings = preset.settings();
        self.assignments.iter().try_for_each(|text| assign(&mut settings, text, rate).map(drop))?;
        Ok(settings)
    }
}

/// Carries out one `ID=VALUE`, and returns the parameter that it named.
pub fn assign(settings: &mut Settings, assignment: &str, rate: f32) -> Result<&'static Parameter> {
    let (id, text) = assignment.split_once('=').with_context(|| {
        format!("'{assignment}' has no value. Write ID=VALUE, as in noise.reduction=12")
    })?;
    let parameter = Parameter::find(id).with_context(|| {
        let hint = nearest_id(id).map(|id| format!(" Did you mean {id}?")).unwrap_or_default();
        format!("there is no parameter '{id}'.{hint} `sordino params` lists them all")
    })?;
    let Parameter { id, kind, set, .. } = parameter;
    let value = kind.parse(text, rate);
    set(settings, value.map_err(|why| anyhow!("'{text}' {why}. {id} takes: {}", kind.describe()))?);
    Ok(parameter)
}

fn nearest_id(typed: &str) -> Option<&'static str> {
    let likeness = |id| strsim::normalized_damerau_levenshtein(typed, id);
    let scored = PARAMETERS.iter().map(|parameter| (parameter.id, likeness(parameter.id)));
    scored
        .filter(|&(_, score)| score >= LIKENESS)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(id, _)| id)
}
