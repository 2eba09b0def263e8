//! `ID=VALUE`, as on the command line and in a preset.

use anyhow::{Context, Result, anyhow};
use sordino_dsp::Settings;

use super::{PARAMETERS, Parameter};

/// An ID that is at least this much like the typed one is offered in its place.
const LIKENESS: f64 = 0.6;

/// Carries out one `ID=VALUE`, and returns the parameter that it named.
pub fn assign(settings: &mut Settings, assignment: &str, rate: f32) -> Result<&'static Parameter> {
    let (id, text) = assignment.split_once('=').with_context(|| {
        format!("'{assignment}' has no value. Write ID=VALUE, as in noise.reduction=12")
    })?;
    let (id, text) = (id.trim(), text.trim());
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
