//! `sordino params`.

use sordino_plugin::parameters::{PARAMETERS, Parameter};
use sordino_plugin::presets::{PRESETS, Preset};
use sordino_plugin::saved::Shelf;

/// The rate that taps are shown as times at.
const RATE: f32 = 48_000.0;

pub fn parameters_and_presets() -> String {
    let parameters = PARAMETERS.iter().map(|parameter @ Parameter { id, help, kind, .. }| {
        let (values, default) = (kind.describe(), kind.show(parameter.default_value(), RATE));
        format!("  {id:<20}{help}\n  {:<20}{values}. Default: {default}\n", "")
    });
    let presets = PRESETS.iter().map(|Preset { name, help, .. }| format!("  {name:<20}{help}\n"));
    let saved = Shelf::of_user().names().into_iter();
    let presets = presets.chain(saved.map(|name| format!("  {name:<19} Yours.\n")));
    format!(
        "Parameters, for --set ID=VALUE:\n{}\nPresets, for --preset NAME:\n{}",
        parameters.collect::<String>(),
        presets.collect::<String>()
    )
}
