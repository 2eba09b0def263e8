//! What a host saves: each parameter's position by its ID, and the format's version.

use nice_plug::plugin::{ParamValue, PluginState};
use sordino_dsp::Settings;

use crate::parameters::{Kind, PARAMETERS, Value};

/// The field that holds the format's version, and that version.
pub(crate) const FORMAT: (&str, &str) = ("format", "1");

/// The state that a host would save for these settings.
pub fn from_settings(settings: &Settings) -> PluginState {
    let params = PARAMETERS.iter().map(|p| (p.id.into(), stored(p.kind, (p.get)(settings))));
    PluginState {
        version: env!("CARGO_PKG_VERSION").into(),
        params: params.collect(),
        fields: [(FORMAT.0.into(), FORMAT.1.into())].into(),
    }
}

/// Gives every parameter a valid value. One that the state lacks gets its default, and not what
/// the plugin happened to hold before.
pub(crate) fn complete(state: &mut PluginState) {
    for parameter in &PARAMETERS {
        let value = match state.params.get(parameter.id) {
            Some(&ParamValue::F32(position)) => parameter.kind.value(position),
            Some(&ParamValue::I32(index)) => parameter.kind.value(index as f32),
            Some(&ParamValue::Bool(on)) => parameter.kind.value(on.into()),
            Some(ParamValue::String(_)) | None => parameter.default_value(),
        };
        state.params.insert(parameter.id.into(), stored(parameter.kind, value));
    }
}

fn stored(kind: Kind, value: Value) -> ParamValue {
    let position = kind.position(value);
    match kind {
        Kind::Switch => ParamValue::Bool(position != 0.0),
        Kind::Choice(_) => ParamValue::I32(position as i32),
        _ => ParamValue::F32(position),
    }
}
