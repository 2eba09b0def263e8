//! What a parameter means under the current settings.

use sordino_dsp::{Algorithm, Material, Rule, Settings, Source, Stage};

use crate::parameters::Parameter;

/// The parameter with an ID that the editor names.
pub fn parameter(id: &str) -> &'static Parameter {
    Parameter::find(id).expect("the editor names only parameters of the table")
}

/// A parameter that both stages have, such as `length`.
pub fn of_stage(stage: Stage, field: &str) -> &'static Parameter {
    parameter(&format!("{stage:?}.{field}"))
}

fn stage_and_field(parameter: &Parameter) -> Option<(Stage, &str)> {
    match parameter.id.split_once('.') {
        Some(("filter", field)) => Some((Stage::Filter, field)),
        Some(("noise", field)) => Some((Stage::Noise, field)),
        None if parameter.id == "material" => Some((Stage::Noise, "material")),
        None if parameter.id == "link" => Some((Stage::Filter, "link")),
        _ => None,
    }
}

/// Why it does nothing now, if that is so.
pub fn why_idle(parameter: &Parameter, settings: &Settings) -> Option<&'static str> {
    if settings.bypass && matches!(parameter.id, "noise.reduction" | "mix" | "output" | "listen") {
        return Some("Bypass is on, so the input is heard as it is.");
    }
    if parameter.id == "hum.mains" && !settings.hum.on {
        return Some("The Hum stage is off.");
    }
    let (stage, field) = stage_and_field(parameter)?;
    let (algorithm, frozen) = (settings.adaptation(stage).algorithm, settings.is_frozen(stage));
    Some(match (stage, field, algorithm) {
        (_, "on", _) => return None,
        (Stage::Filter, ..) if !settings.filter.on => "The Filter stage is off.",
        (Stage::Noise, ..) if !settings.noise.on => "The Noise stage is off.",
        (_, "guide", _) if settings.noise.material == Material::Music => {
            "The guide is for speech, and the material is music."
        }
        (_, "free", Algorithm::Lms) => "Under LMS every tap is free: K = L. Choose PWS to set K.",
        (_, "free", Algorithm::Wslms) => "Under WSLMS no tap is free: K = 0. Choose PWS to set K.",
        (_, "step", Algorithm::Wslms) => "WSLMS has no free weights. Its step is the shared step.",
        (_, "shared_step", Algorithm::Lms) => "LMS has no shared weight. Choose WSLMS or PWS.",
        (_, "link", _) if !settings.filter.is_on_samples() => {
            "This works under the rules Normalised and Fixed."
        }
        (_, "step" | "shared_step" | "rule" | "link", _) if frozen => {
            "Nothing is learned while Freeze is on."
        }
        (Stage::Noise, "algorithm" | "length" | "free", _) if frozen => {
            "Freeze holds the estimate of the noise, so the filter is at rest."
        }
        (_, "delay", _) if settings.filter.source == Source::Sidechain => {
            "Only the input's own past is delayed, and the source is the sidechain."
        }
        _ => return None,
    })
}

/// The theory is for the same filters as the link: those that are learning, on samples.
pub fn why_no_theory(settings: &Settings) -> Option<&'static str> {
    why_idle(parameter("link"), settings)
}

/// Its value as a number, with `auto` worked out.
pub fn in_force(parameter: &Parameter, settings: &Settings, rate: f32) -> f32 {
    let auto = || {
        let (stage, field) = stage_and_field(parameter)?;
        let mut settings = *settings;
        if why_idle(parameter, &settings).is_some() {
            // It would count under PWS, which has both kinds of weight.
            (settings.filter.adaptation.algorithm, settings.noise.adaptation.algorithm) =
                (Algorithm::Pws, Algorithm::Pws);
        }
        let (shape, steps) = match stage {
            Stage::Filter => (settings.filter.shape(rate), settings.filter.auto_steps(rate)),
            Stage::Noise => (settings.noise.shape(), settings.noise.auto_steps()),
        };
        match field {
            "length" => Some(shape.length as f32),
            "free" => Some(shape.free as f32),
            "step" => Some(steps[0]),
            _ => Some(steps[1]),
        }
    };
    let (min, max) = parameter.kind.range().into_inner();
    (parameter.get)(settings).or_else(auto).unwrap_or(min).clamp(min, max)
}

/// Its value as the editor shows it.
pub fn text(parameter: &Parameter, settings: &Settings, rate: f32) -> String {
    let is_mu = settings.filter.rule == Rule::Fixed
        && matches!(parameter.id, "filter.step" | "filter.shared_step");
    match (parameter.get)(settings) {
        None if is_mu => "follows the level".into(),
        _ => parameter.kind.show(Some(in_force(parameter, settings, rate)), rate),
    }
}

/// A choice's or a preset's name as a label.
pub fn title(name: &str) -> String {
    match name {
        "lms" | "wslms" | "pws" => name.to_uppercase(),
        "self" => "Own past".into(),
        "independent" => "Alone".into(),
        _ => name[..1].to_uppercase() + &name[1..].replace('-', " "),
    }
}
