//! The parameter table as a host sees it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use nice_plug::context::gui::GuiContext;
use nice_plug::prelude::*;
use sordino_dsp::{Rule, Settings};

use crate::editor::Host;
use crate::link::Link;
use crate::parameters::{Kind, PARAMETERS, Parameter, Value, ValueError};
use crate::state::{self, FORMAT};
use crate::window::SharedView;

/// The field that lists the steps which were chosen under the other rule.
const DORMANT_STEPS: &str = "dormant_steps";

pub struct HostParams {
    /// In the order of [`PARAMETERS`].
    controls: Vec<Control>,
    pub link: Arc<Link>,
    pub view: SharedView,
    /// For `filter.step` and `filter.shared_step`.
    chosen_steps: [ChosenStep; 2],
}

enum Control {
    Switch(BoolParam),
    Choice(IntParam),
    Slider(FloatParam),
}

/// A step, and whether the rule was `fixed` when it was set. A relative step would be a ruinous raw
/// mu, so under the other rule it lies dormant, and `auto` stands in until it is moved.
#[derive(Default)]
struct ChosenStep(AtomicU64);

impl ChosenStep {
    fn choose(&self, step: Option<f32>, fixed: bool) {
        self.0.store(Self::key(step) | u64::from(fixed), Relaxed);
    }

    fn is_dormant(&self, step: Option<f32>, fixed: bool) -> bool {
        step.is_some() && self.0.load(Relaxed) == Self::key(step) | u64::from(!fixed)
    }

    fn key(step: Option<f32>) -> u64 {
        u64::from(step.map_or(0, f32::to_bits)) << 1
    }
}

impl HostParams {
    pub fn new() -> Self {
        let link = Arc::default();
        let controls = PARAMETERS.iter().map(|parameter| Control::new(parameter, &link)).collect();
        Self { controls, link, view: SharedView::default(), chosen_steps: Default::default() }
    }

    /// What the engine should do now. It suits the audio thread.
    pub fn settings(&self) -> Settings {
        let mut settings = self.as_shown();
        let (fixed, steps) = filter_steps(&mut settings);
        for (step, chosen) in steps.into_iter().zip(&self.chosen_steps) {
            if chosen.is_dormant(*step, fixed) {
                *step = None;
            } else {
                chosen.choose(*step, fixed);
            }
        }
        settings
    }

    fn as_shown(&self) -> Settings {
        let mut settings = Settings::default();
        for (parameter, control) in PARAMETERS.iter().zip(&self.controls) {
            (parameter.set)(&mut settings, parameter.kind.value(control.position()));
        }
        settings
    }
}

/// Whether the rule is `fixed`, and the two steps that it governs.
fn filter_steps(settings: &mut Settings) -> (bool, [&mut Option<f32>; 2]) {
    let adaptation = &mut settings.filter.adaptation;
    (settings.filter.rule == Rule::Fixed, [&mut adaptation.step, &mut adaptation.shared_step])
}

// SAFETY: the pointers are into `controls`, which is never changed after `new`, so they are valid
// for as long as `self` is.
unsafe impl Params for HostParams {
    fn param_map(&self) -> Vec<(String, ParamPtr, String)> {
        let entry = |(parameter, control): (&Parameter, &Control)| {
            let group = match parameter.name.split_once(' ') {
                Some((stage @ ("Filter" | "Hum" | "Noise"), _)) => stage,
                _ => "",
            };
            (parameter.id.into(), control.as_ptr(), group.into())
        };
        PARAMETERS.iter().zip(&self.controls).map(entry).collect()
    }

    fn serialize_fields(&self) -> BTreeMap<String, String> {
        let mut settings = self.as_shown();
        let (fixed, steps) = filter_steps(&mut settings);
        let dormant = [0, 1].map(|i| self.chosen_steps[i].is_dormant(*steps[i], fixed));
        let bits = u8::from(dormant[0]) | u8::from(dormant[1]) << 1;
        let mut fields: BTreeMap<_, _> =
            [(FORMAT.0.into(), FORMAT.1.into()), (DORMANT_STEPS.into(), bits.to_string())].into();
        state::save_frozen(&self.link, &settings, &mut fields);
        state::save_view(&self.view.lock(), &mut fields);
        fields
    }

    fn deserialize_fields(&self, fields: &BTreeMap<String, String>) {
        let bits: u8 = fields.get(DORMANT_STEPS).and_then(|bits| bits.parse().ok()).unwrap_or(0);
        let mut settings = self.as_shown();
        state::load_frozen(&self.link, &settings, fields);
        state::load_view(&mut self.view.lock(), fields);
        let (fixed, steps) = filter_steps(&mut settings);
        for (i, (step, chosen)) in steps.into_iter().zip(&self.chosen_steps).enumerate() {
            chosen.choose(*step, fixed ^ (bits >> i & 1 == 1));
        }
    }
}

/// The parameters, for an editor that is open in a host.
pub struct InHost {
    pub params: Arc<HostParams>,
    pub context: GuiContext,
}

impl InHost {
    fn pointer(&self, parameter: &Parameter) -> ParamPtr {
        let index = PARAMETERS.iter().position(|other| other.id == parameter.id);
        self.params.controls[index.expect("every parameter is in the table")].as_ptr()
    }
}

// SAFETY, for each call: the pointer is into `params`, which this keeps alive.
impl Host for InHost {
    fn settings(&self) -> Settings {
        self.params.settings()
    }

    fn begin(&self, parameter: &Parameter) {
        unsafe { self.context.raw_begin_set_parameter(self.pointer(parameter)) }
    }

    fn set(&self, parameter: &Parameter, value: Value) {
        let (pointer, position) = (self.pointer(parameter), parameter.kind.position(value));
        unsafe {
            self.context.raw_set_parameter_normalized(pointer, pointer.preview_normalized(position))
        }
    }

    fn chose_steps(&self, mut settings: Settings) {
        let (fixed, steps) = filter_steps(&mut settings);
        for (step, chosen) in steps.into_iter().zip(&self.params.chosen_steps) {
            if step.is_some() {
                chosen.choose(*step, fixed);
            }
        }
    }

    fn end(&self, parameter: &Parameter) {
        unsafe { self.context.raw_end_set_parameter(self.pointer(parameter)) }
    }
}

impl Control {
    fn new(parameter: &Parameter, link: &Arc<Link>) -> Self {
        let Parameter { id, name, kind, .. } = *parameter;
        let default = kind.position(parameter.default_value());
        let (min, max) = kind.positions().into_inner();

        let shared = Arc::clone(link);
        let show = move |position| kind.show(kind.value(position), shared.rate());
        let shared = Arc::clone(link);
        // A host cannot show a reason, so a number out of range goes to the nearer end.
        let read = move |text: &str| match kind.parse(text, shared.rate()) {
            Ok(value) => Some(kind.position(value)),
            Err(ValueError::OutOfRange(number)) => Some(kind.position(Some(number))),
            Err(_) => None,
        };

        match kind {
            Kind::Switch => {
                let switch = BoolParam::new(name, default != 0.0)
                    .with_value_to_string(Arc::new(move |on| show(f32::from(on))))
                    .with_string_to_value(Arc::new(move |text| read(text).map(|on| on != 0.0)));
                Self::Switch(match id {
                    "bypass" => switch.make_bypass(),
                    // It changes the latency.
                    "noise.on" => switch.non_automatable(),
                    _ => switch,
                })
            }
            Kind::Choice(_) => Self::Choice(
                IntParam::new(name, default as i32, IntRange::Linear { min: 0, max: max as i32 })
                    .with_value_to_string(Arc::new(move |index| show(index as f32)))
                    .with_string_to_value(Arc::new(move |text| read(text).map(|i| i as i32))),
            ),
            _ => {
                let range = match kind.skew() {
                    1.0 => FloatRange::Linear { min, max },
                    factor => FloatRange::Skewed { min, max, factor },
                };
                Self::Slider(
                    FloatParam::new(name, default, range)
                        .with_value_to_string(Arc::new(show))
                        .with_string_to_value(Arc::new(read)),
                )
            }
        }
    }

    fn position(&self) -> f32 {
        match self {
            Self::Switch(switch) => switch.value().into(),
            Self::Choice(choice) => choice.value() as f32,
            Self::Slider(slider) => slider.value(),
        }
    }

    fn as_ptr(&self) -> ParamPtr {
        match self {
            Self::Switch(switch) => switch.as_ptr(),
            Self::Choice(choice) => choice.as_ptr(),
            Self::Slider(slider) => slider.as_ptr(),
        }
    }
}
