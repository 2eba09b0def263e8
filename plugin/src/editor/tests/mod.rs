//! The editor under egui_kittest, between a running engine and a host that notes what it is told.

mod gestures;
mod views;

use std::sync::{Arc, Mutex};

use egui::{Event, Modifiers, PointerButton, Pos2, Vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use nice_plug::context::gui::{GuiContext, GuiContextInner};
use nice_plug::prelude::{ParamPtr, PluginApi, PluginState};
use sordino_dsp::{Config, Stage};
use sordino_tests::{RATE, samples};

use super::meaning::parameter;
use super::{Editor, Host, MIN_SIZE, Page, theme};
use crate::host_params::{HostParams, InHost};
use crate::link::{Processor, SCOPE_S};
use crate::parameters::Value;

/// What a host has been told, as in "begin Mix". A run of the same is noted once.
#[derive(Default)]
struct Notes(Mutex<Vec<String>>);

impl Notes {
    fn note(&self, what: &str, parameter: ParamPtr) {
        // SAFETY: the rig keeps the parameters alive.
        let (note, mut notes) =
            (format!("{what} {}", unsafe { parameter.name() }), self.0.lock().unwrap());
        if what != "set" || notes.last() != Some(&note) {
            notes.push(note);
        }
    }
}

impl GuiContextInner for Notes {
    unsafe fn raw_begin_set_parameter(&self, parameter: ParamPtr) {
        self.note("begin", parameter);
    }
    unsafe fn raw_set_parameter_normalized(&self, parameter: ParamPtr, normalized: f32) {
        // SAFETY: as in `note`.
        unsafe { parameter._internal_set_normalized_value(normalized) };
        self.note("set", parameter);
    }
    unsafe fn raw_end_set_parameter(&self, parameter: ParamPtr) {
        self.note("end", parameter);
    }
    fn plugin_api(&self) -> PluginApi {
        PluginApi::Clap
    }
    fn get_state(&self) -> PluginState {
        unreachable!("the editor works through parameters alone")
    }
    fn set_state(&self, _: PluginState) {
        unreachable!("the editor works through parameters alone")
    }
    fn request_restart(&self) {
        unreachable!("the audio thread asks for restarts")
    }
}

struct Rig {
    harness: Harness<'static, Editor>,
    host: Arc<InHost>,
    notes: Arc<Notes>,
    processor: Processor,
}

impl Rig {
    /// On this page, after these `ID=VALUE`s.
    fn new(page: Page, sets: &[&str]) -> Self {
        let (params, notes) = (Arc::new(HostParams::new()), Arc::new(Notes::default()));
        let host = Arc::new(InHost { params, context: GuiContext::new(notes.clone()) });
        for (id, text) in sets.iter().map(|set| set.split_once('=').unwrap()) {
            host.set(parameter(id), parameter(id).kind.parse(text, RATE).unwrap());
        }
        notes.0.lock().unwrap().clear();

        let link = &host.params.link;
        let processor = Processor::new(Config::new(RATE, 1), &host.settings(), link).unwrap();
        let mut editor = Editor::new(host.clone(), link);
        (editor.page, editor.presets) = (page, super::Presets::new(super::Shelf("nowhere".into())));
        let builder =
            Harness::builder().with_size(MIN_SIZE).with_step_dt(SCOPE_S).with_max_steps(100);
        let show =
            |ui: &mut egui::Ui, editor: &mut Editor| editor.show(ui, ui.ctx().content_rect());
        let harness = builder.with_context_setup(theme::install).build_ui_state(show, editor);
        Self { harness, host, notes, processor }
    }

    fn get(&self, id: &str) -> Value {
        (parameter(id).get)(&self.host.settings())
    }

    /// Lets a second pass, and returns what the host has been told since the last call.
    fn told(&mut self) -> Vec<String> {
        self.harness.input_mut().time = Some(self.harness.ctx.time() + 1.0);
        self.harness.run_steps(4);
        std::mem::take(&mut self.notes.0.lock().unwrap())
    }

    #[track_caller]
    fn assert_one_gesture(&mut self, id: &str) {
        let name = parameter(id).name;
        assert_eq!(self.told(), ["begin", "set", "end"].map(|what| format!("{what} {name}")));
    }

    fn shows(&self, label: &str) -> bool {
        self.harness.query_by_label(label).is_some()
    }

    fn send(&mut self, event: Event) {
        self.harness.event(event);
        self.harness.step();
    }

    fn point_at(&mut self, label: &str) -> Pos2 {
        let centre = self.harness.get_by_label(label).rect().center();
        self.send(Event::PointerMoved(centre));
        centre
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.send(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
    }

    fn click_with(&mut self, label: &str, button: PointerButton) {
        let centre = self.point_at(label);
        [true, false].into_iter().for_each(|pressed| self.button(centre, button, pressed));
        self.harness.step();
    }

    fn click(&mut self, label: &str) {
        self.click_with(label, PointerButton::Primary);
    }

    /// Presses on a control and moves, without letting go.
    fn pull(&mut self, label: &str, by: Vec2) -> Pos2 {
        let start = self.point_at(label);
        self.button(start, PointerButton::Primary, true);
        (1..=3).for_each(|step| self.send(Event::PointerMoved(start + by * step as f32 / 3.0)));
        start + by
    }

    fn drag(&mut self, label: &str, by: Vec2) {
        let end = self.pull(label, by);
        self.button(end, PointerButton::Primary, false);
    }

    fn press(&mut self, key: egui::Key) {
        self.harness.key_press(key);
        self.harness.run_steps(2);
    }

    /// Runs audio through the engine, with a frame of the editor for each scope.
    fn play(&mut self, input: &[f32], reference: &[f32]) -> Vec<f32> {
        let mut output = input.to_vec();
        for (start, block) in
            (0..).step_by(samples(SCOPE_S)).zip(output.chunks_mut(samples(SCOPE_S)))
        {
            self.processor.set(&self.host.settings());
            self.processor.process(&mut [block], &[reference.get(start..).unwrap_or_default()]);
            self.harness.step();
        }
        output
    }
}
