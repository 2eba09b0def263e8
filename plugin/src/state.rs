//! What a host saves: each parameter's position by its ID, and fields for the format's version, what
//! frozen stages have learned, and the editor's view.

use std::collections::BTreeMap;
use std::fmt::Debug;

use base64::prelude::{BASE64_STANDARD, Engine};
use nice_plug::plugin::{ParamValue, PluginState};
use sordino_dsp::{Settings, Stage};

use crate::editor::{MAX_SIZE, MIN_SIZE, Page};
use crate::link::{Link, STAGES};
use crate::parameters::{Kind, PARAMETERS, Value};
use crate::window::View;

type Fields = BTreeMap<String, String>;

/// The field that holds the format's version, and that version.
pub(crate) const FORMAT: (&str, &str) = ("format", "1");
/// In points, as in `1000x620`.
const EDITOR_SIZE: &str = "editor_size";
/// As in `noise`.
const EDITOR_PAGE: &str = "editor_page";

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

/// What a stage or a page is saved as.
fn name(thing: impl Debug) -> String {
    format!("{thing:?}").to_lowercase()
}

/// Each frozen stage, and the field for its memory: little-endian floats in Base64.
fn frozen(settings: &Settings) -> impl Iterator<Item = (Stage, String)> {
    let stages = STAGES.into_iter().filter(|&stage| settings.is_frozen(stage));
    stages.map(|stage| (stage, format!("frozen_{}", name(stage))))
}

pub(crate) fn save_frozen(link: &Link, settings: &Settings, fields: &mut Fields) {
    for (stage, field) in frozen(settings) {
        let bytes: Vec<u8> = link.memory(stage).into_iter().flat_map(f32::to_le_bytes).collect();
        fields.insert(field, BASE64_STANDARD.encode(bytes));
    }
}

/// A memory that is missing or damaged loads as an empty one, and its stage goes on learning.
pub(crate) fn load_frozen(link: &Link, settings: &Settings, fields: &Fields) {
    for (stage, field) in frozen(settings) {
        let bytes = fields.get(&field).and_then(|text| BASE64_STANDARD.decode(text).ok());
        let numbers = bytes.as_deref().unwrap_or_default().as_chunks().0.iter();
        link.set_memory(
            stage,
            &numbers.map(|&bytes| f32::from_le_bytes(bytes)).collect::<Vec<_>>(),
        );
    }
}

pub(crate) fn save_view(view: &View, fields: &mut Fields) {
    fields.insert(EDITOR_SIZE.into(), format!("{:.0}x{:.0}", view.size.x, view.size.y));
    fields.insert(EDITOR_PAGE.into(), name(view.page));
}

/// A preset has no view, and leaves the window as it is.
pub(crate) fn load_view(view: &mut View, fields: &Fields) {
    let size = fields.get(EDITOR_SIZE).and_then(|size| size.split_once('x'));
    if let Some((Ok(width), Ok(height))) = size.map(|(x, y)| (x.parse::<u16>(), y.parse::<u16>())) {
        view.size = egui::vec2(width.into(), height.into()).clamp(MIN_SIZE, MAX_SIZE);
    }
    if let Some(page) = fields.get(EDITOR_PAGE) {
        view.page = Page::ALL.into_iter().find(|known| name(known) == *page).unwrap_or_default();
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
