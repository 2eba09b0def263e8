//! The one definition of every parameter.

use sordino_dsp::{
    Algorithm, Link, MAX_FILTER_DELAY, MAX_FILTER_LENGTH, MAX_NOISE_LENGTH, Mains, Material,
    Output, Rule, Source,
};

use super::{Kind, Parameter, Tap, Value};

const ALGORITHM: Kind = Kind::Choice(&["lms", "wslms", "pws"]);
const NOISE_STEP: Kind = Kind::Step { min: 1e-4, max: 1.0 };
/// Wide, because a raw mu goes with the inverse of the reference's power.
const FILTER_STEP: Kind = Kind::Step { min: 1e-9, max: 100.0 };

const fn taps(min: usize, max: usize, tap: Tap) -> Kind {
    Kind::Taps { min, max, tap, auto: true }
}

macro_rules! parameters {
    ($($id:literal, $name:literal, $($field:ident).+, $kind:expr, $help:literal;)*) => {
        /// Every parameter, in the order in which front ends list them.
        pub static PARAMETERS: [Parameter; [$($id),*].len()] = [$(Parameter {
            id: $id,
            name: $name,
            help: $help,
            kind: $kind,
            get: |settings| settings.$($field).+.to_value(),
            set: |settings, value| settings.$($field).+ = Field::from_value(value),
        }),*];
    };
}

parameters! {
    "noise.reduction", "Reduction", noise.reduction_db, Kind::Attenuation { max: 60.0 },
        "The most that the Noise stage takes off.";
    "material", "Material", noise.material, Kind::Choice(&["auto", "voice", "music"]),
        "What must come through: speech, held notes, or whichever is heard.";
    "mix", "Mix", mix, Kind::Share,
        "How much of the cleaned signal replaces the input.";
    "output", "Output", output_db, Kind::Gain { max: 24.0 },
        "The output level.";
    "listen", "Listen to Removed", listen, Kind::Switch,
        "Plays what is taken away instead of what is left.";
    "bypass", "Bypass", bypass, Kind::Switch,
        "Plays the input, with the same latency.";

    "noise.on", "Noise On", noise.on, Kind::Switch,
        "The Noise stage, which needs no reference. Off, there is no latency.";
    "noise.algorithm", "Noise Algorithm", noise.adaptation.algorithm, ALGORITHM,
        "The filter that predicts each band's noise.";
    "noise.length", "Noise Length", noise.adaptation.length, taps(1, MAX_NOISE_LENGTH, Tap::Frame),
        "L, how far back that filter looks, in frames of 5 ms.";
    "noise.free", "Noise Free Taps", noise.adaptation.free, taps(0, MAX_NOISE_LENGTH, Tap::Frame),
        "K, the taps that have a weight of their own under PWS.";
    "noise.step", "Noise Step", noise.adaptation.step, NOISE_STEP,
        "How fast the free weights learn, relative to the optimal step.";
    "noise.shared_step", "Noise Shared Step", noise.adaptation.shared_step, NOISE_STEP,
        "How fast the shared weight learns, likewise.";

    "filter.on", "Filter On", filter.on, Kind::Switch,
        "The Filter stage, which cancels what the sidechain also hears.";
    "filter.algorithm", "Filter Algorithm", filter.adaptation.algorithm, ALGORITHM,
        "The filter that predicts the input.";
    "filter.length", "Filter Length", filter.adaptation.length,
        taps(1, MAX_FILTER_LENGTH, Tap::Sample),
        "L, the longest echo that it can cancel.";
    "filter.free", "Filter Free Taps", filter.adaptation.free,
        taps(0, MAX_FILTER_LENGTH, Tap::Sample),
        "K, the taps that have a weight of their own under PWS.";
    "filter.rule", "Filter Rule", filter.rule, Kind::Choice(&["normalised", "fixed", "auto"]),
        "What the steps are relative to: the current error, nothing, or each band's optimal step.";
    "filter.step", "Filter Step", filter.adaptation.step, FILTER_STEP,
        "How fast the free weights learn.";
    "filter.shared_step", "Filter Shared Step", filter.adaptation.shared_step, FILTER_STEP,
        "How fast the shared weight learns.";
    "filter.source", "Filter Source", filter.source, Kind::Choice(&["sidechain", "self"]),
        "What it predicts from: the sidechain, or the input's own past.";
    "filter.delay", "Filter Delay", filter.delay,
        Kind::Taps { min: 1, max: MAX_FILTER_DELAY, tap: Tap::Sample, auto: false },
        "How late it hears its own past. 1 is one-step prediction.";
    "filter.output", "Filter Output", filter.output, Kind::Choice(&["residual", "prediction"]),
        "What it passes on: the input less the prediction, or the prediction.";

    "noise.freeze", "Noise Freeze", noise.freeze, Kind::Switch,
        "Holds the estimate of the noise, like a noise print, and saves it with the project.";
    "filter.freeze", "Filter Freeze", filter.freeze, Kind::Switch,
        "Holds the weights, and saves them with the project.";

    "hum.on", "Hum On", hum.on, Kind::Switch,
        "The Hum stage, which cancels mains hum and buzz when it finds any.";
    "hum.mains", "Hum Mains", hum.mains, Kind::Choice(&["auto", "50", "60"]),
        "The mains frequency that it looks for, in Hz.";

    "link", "Filter Link", filter.link, Kind::Choice(&["independent", "shared", "diffusion"]),
        "Whether the channels learn alone, as one, or with their neighbours on a ring.";

    "noise.guide", "Noise Guide", noise.guide, Kind::Switch,
        "A small neural network that tells a voice from typing, dishes and babble, and from music.";
}

/// A field of the settings, as a parameter's value.
trait Field {
    fn to_value(self) -> Value;
    fn from_value(value: Value) -> Self;
}

macro_rules! field {
    ($type:ty, |$field:ident| $to:expr, |$value:ident| $from:expr) => {
        impl Field for $type {
            fn to_value(self) -> Value {
                let $field = self;
                $to
            }
            fn from_value($value: Value) -> Self {
                $from
            }
        }
    };
    ($type:ty: $($choice:expr),*) => {
        field!($type, |x| [$($choice),*].iter().position(|&c| c == x).map(|i| i as f32),
            |value| [$($choice),*][usize::from_value(value)]);
    };
}

field!(f32, |x| Some(x), |value| value.unwrap_or_default());
field!(usize, |x| Some(x as f32), |value| f32::from_value(value) as usize);
field!(Option<f32>, |x| x, |value| value);
field!(Option<usize>, |x| x.map(|x| x as f32), |value| value.map(|x| x as usize));
field!(bool: false, true);
field!(Algorithm: Algorithm::Lms, Algorithm::Wslms, Algorithm::Pws);
field!(Link: Link::Independent, Link::Shared, Link::Diffusion);
field!(Mains: Mains::Auto, Mains::Hz50, Mains::Hz60);
field!(Material: Material::Auto, Material::Voice, Material::Music);
field!(Output: Output::Residual, Output::Prediction);
field!(Rule: Rule::Normalised, Rule::Fixed, Rule::Auto);
field!(Source: Source::Sidechain, Source::Own);

#[cfg(test)]
mod tests {
    use sordino_dsp::Settings;

    use super::*;

    #[test]
    fn each_parameter_has_a_field_of_its_own_that_holds_both_ends_of_its_range() {
        for parameter in &PARAMETERS {
            for position in <[f32; 2]>::from(parameter.kind.positions().into_inner()) {
                let (mut settings, value) = (Settings::default(), parameter.kind.value(position));
                (parameter.set)(&mut settings, value);
                for other in &PARAMETERS {
                    let expected =
                        if other.id == parameter.id { value } else { other.default_value() };
                    assert_eq!(
                        (other.get)(&settings),
                        expected,
                        "{} after {}",
                        other.id,
                        parameter.id
                    );
                }
            }
        }
    }
}
