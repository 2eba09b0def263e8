//! Changes to parameters, as gestures. Each is one undo step in a host.

use sordino_dsp::Settings;

use super::meaning::parameter;
use crate::parameters::{Parameter, Value};

const STEPS: [&str; 2] = ["filter.step", "filter.shared_step"];

/// Whoever owns the parameters: a plugin host, or the app.
pub trait Host {
    /// The settings now.
    fn settings(&self) -> Settings;
    /// A gesture on `parameter` starts.
    fn begin(&self, _parameter: &Parameter) {}
    /// It is always called within a gesture.
    fn set(&self, parameter: &Parameter, value: Value);
    /// The steps in these settings have just been sent, and are meant for the rule in them.
    fn chose_steps(&self, _settings: Settings) {}
    /// The gesture is over.
    fn end(&self, _parameter: &Parameter) {}
}

/// A gesture that lasts for more than one frame: a drag, or a run of wheel notches or key presses.
pub struct Gesture {
    parameter: &'static Parameter,
    /// Where the hand is on its control. It moves more finely than the value, which is rounded.
    along: f32,
    /// The last value sent. A host may take a while to echo it.
    value: Value,
    ends_s: f64,
}

impl Gesture {
    pub fn end(self, host: &dyn Host) {
        host.end(self.parameter);
    }
}

/// One frame's view of the parameters.
pub struct Edits<'a> {
    host: &'a dyn Host,
    gesture: &'a mut Option<Gesture>,
    now_s: f64,
    pub settings: Settings,
    pub rate: f32,
}

impl<'a> Edits<'a> {
    pub fn new(
        host: &'a dyn Host,
        gesture: &'a mut Option<Gesture>,
        now_s: f64,
        rate: f32,
    ) -> Self {
        let mut settings = host.settings();
        if let Some(Gesture { parameter, value, .. }) = gesture {
            (parameter.set)(&mut settings, *value);
        }
        Self { host, gesture, now_s, settings, rate }
    }

    pub fn get(&self, parameter: &Parameter) -> Value {
        (parameter.get)(&self.settings)
    }

    pub fn is_moving(&self) -> bool {
        self.gesture.is_some()
    }

    /// A whole gesture.
    pub fn set(&mut self, parameter: &'static Parameter, value: Value) {
        self.set_all([(parameter, value)]);
    }

    /// Gestures that overlap, which hosts take as one step. Values that stay as they are, are left out.
    ///
    /// A step means something else under another rule, so a new rule comes with both steps: those
    /// given, or `auto`. They are always sent, as one that looks like `auto` may be lying dormant.
    pub fn set_all(&mut self, values: impl IntoIterator<Item = (&'static Parameter, Value)>) {
        let mut changes: Vec<_> = values.into_iter().collect();
        let given = |id| changes.iter().find(|(p, _)| p.id == id).map(|&(_, value)| value);
        let steps = STEPS.map(|id| (parameter(id), given(id).flatten()));
        changes.retain(|&(p, value)| self.get(p) != value);
        if changes.iter().any(|(p, _)| p.id == "filter.rule") {
            changes.retain(|(p, _)| !STEPS.contains(&p.id));
            changes.extend(steps);
        }

        self.end_gesture();
        changes.iter().for_each(|(parameter, _)| self.host.begin(parameter));
        changes.iter().for_each(|&(parameter, value)| self.send(parameter, value));
        changes.iter().for_each(|(parameter, _)| self.host.end(parameter));
    }

    /// Starts a gesture at `start` along a control, or goes on with it. `step` moves the hand and
    /// returns the value there. The gesture ends once it has been left alone for over `linger_s`.
    pub fn hold(
        &mut self,
        parameter: &'static Parameter,
        start: f32,
        linger_s: f64,
        step: impl FnOnce(&mut f32) -> f32,
    ) {
        let mut along = match &self.gesture {
            Some(gesture) if gesture.parameter.id == parameter.id => gesture.along,
            _ => {
                self.end_gesture();
                self.host.begin(parameter);
                start
            }
        };
        let before = along;
        let moved = Some(step(&mut along));
        if along != before && moved != self.get(parameter) {
            self.send(parameter, moved);
        }
        let (value, ends_s) = (self.get(parameter), self.now_s + linger_s);
        *self.gesture = Some(Gesture { parameter, along, value, ends_s });
    }

    /// Ends the frame.
    pub fn finish(mut self) {
        if self.gesture.as_ref().is_some_and(|gesture| gesture.ends_s < self.now_s) {
            self.end_gesture();
        }
    }

    fn send(&mut self, parameter: &Parameter, value: Value) {
        self.host.set(parameter, value);
        (parameter.set)(&mut self.settings, value);
        if STEPS.contains(&parameter.id) {
            self.host.chose_steps(self.settings);
        }
    }

    fn end_gesture(&mut self) {
        if let Some(gesture) = self.gesture.take() {
            gesture.end(self.host);
        }
    }
}
