//! What a host sees when controls are worked.

use egui::{Key, MouseWheelSource, MouseWheelUnit, TouchPhase, vec2};
use nice_plug_egui::KeyCapture;

use super::*;
use crate::editor::key_capture;
use crate::editor::meaning::{in_force, title};
use crate::editor::presets::Presets;
use crate::parameters::{Kind, PARAMETERS, Parameter};
use crate::presets::PRESETS;
use crate::saved::Shelf;

fn rig_for(parameter: &Parameter) -> Rig {
    let mut rig = Rig::new(Page::Spectrum, &[]);
    let is_there = |rig: &Rig| {
        rig.harness.query_all_by_label_contains(parameter.name).any(|node| {
            use egui_kittest::kittest::NodeT;
            let label = node.accesskit_node().label().unwrap_or_default();
            label.split(':').next() == Some(parameter.name)
        })
    };
    for tab in ["Filter", "Hum", "Noise"] {
        if !is_there(&rig) {
            rig.click(tab);
        }
    }
    assert_eq!(rig.told(), [""; 0], "a tab is no parameter");
    rig
}

fn numbers() -> impl Iterator<Item = &'static Parameter> {
    PARAMETERS.iter().filter(|p| !matches!(p.kind, Kind::Switch | Kind::Choice(_)))
}

fn number(rig: &Rig, parameter: &Parameter) -> f32 {
    in_force(parameter, &rig.host.settings(), RATE)
}

/// 1 or -1, whichever way a control has room to go.
fn way(rig: &Rig, parameter: &Parameter) -> f32 {
    if parameter.kind.along(number(rig, parameter)) > 0.5 { -1.0 } else { 1.0 }
}

fn notch(rig: &mut Rig, notches: f32) {
    let (unit, phase, source) = (MouseWheelUnit::Line, TouchPhase::Move, MouseWheelSource::Unknown);
    rig.send(Event::MouseWheel {
        unit,
        delta: vec2(0.0, notches),
        phase,
        source,
        modifiers: Modifiers::NONE,
    });
}

#[test]
fn every_switch_and_choice_is_one_click_and_one_gesture() {
    for parameter @ &Parameter { id, name, kind, .. } in &PARAMETERS {
        let kind = if id == "noise.guide" { Kind::Choice(&["off", "on"]) } else { kind };
        let clicks: Vec<(String, f32)> = match (kind, parameter.default_value().unwrap_or(0.0)) {
            (Kind::Switch, on) => vec![(name.into(), 1.0 - on), (name.into(), on)],
            (Kind::Choice(names), default) => (1..=names.len())
                .map(|step| (default as usize + step) % names.len())
                .map(|index| (format!("{name}: {}", title(names[index])), index as f32))
                .collect(),
            _ => continue,
        };
        let mut rig = rig_for(parameter);
        for (label, value) in clicks {
            rig.click(&label);
            if id == "filter.rule" {
                assert_eq!(rig.told().len(), 9, "both steps go with it");
            } else {
                rig.assert_one_gesture(id);
            }
            assert_eq!(rig.get(id), Some(value), "{label}");
        }
    }
}

#[test]
fn every_number_is_dragged_from_where_it_stands_and_reset_by_a_double_click() {
    for parameter @ &Parameter { id, name, kind, .. } in numbers() {
        let mut rig = rig_for(parameter);
        let (start, way) = (kind.along(number(&rig, parameter)), way(&rig, parameter));
        rig.drag(name, vec2(0.0, -60.0 * way));
        rig.assert_one_gesture(id);
        let moved = kind.along(rig.get(id).expect("it is taken over")) - start;
        assert!((moved - 0.25 * way).abs() < 0.01, "{id} moved by {moved}");

        (0..2).for_each(|_| rig.click(name));
        rig.assert_one_gesture(id);
        assert_eq!(rig.get(id), parameter.default_value(), "{id}");
    }
}

#[test]
fn shift_makes_a_drag_ten_times_finer() {
    let mut rig = Rig::new(Page::Spectrum, &[]);
    rig.send(Event::ModifiersChanged(Modifiers::SHIFT));
    rig.drag("Reduction", vec2(60.0, 0.0));
    rig.assert_one_gesture("noise.reduction");
    assert!((rig.get("noise.reduction").unwrap() - 25.5).abs() < 1e-4);
}

#[test]
fn a_run_of_notches_or_arrow_keys_is_one_gesture_on_every_number() {
    for parameter @ &Parameter { id, name, .. } in numbers() {
        let mut rig = rig_for(parameter);
        let (way, mut values) = (way(&rig, parameter), vec![number(&rig, parameter)]);
        rig.point_at(name);
        for _ in 0..3 {
            notch(&mut rig, way);
            values.push(number(&rig, parameter));
        }
        rig.assert_one_gesture(id);

        rig.click(name);
        for _ in 0..3 {
            rig.press(if way > 0.0 { Key::ArrowUp } else { Key::ArrowLeft });
            values.push(number(&rig, parameter));
        }
        rig.assert_one_gesture(id);
        assert!(values.is_sorted_by(|a, b| way * a < way * b), "{id}: {values:?}");
    }
}

#[test]
fn values_are_typed_with_their_units() {
    for (id, text, value) in [
        ("filter.length", "20ms", 960.0),
        ("filter.length", "1024", 1024.0),
        ("noise.length", "0,5 s", 100.0),
        ("noise.reduction", "-12 dB", 12.0),
        ("filter.step", "0,5", 0.5),
        ("mix", "25", 0.25),
    ] {
        for right_click in [false, true] {
            let (mut rig, name) = (rig_for(parameter(id)), parameter(id).name);
            rig.click_with(
                name,
                if right_click { PointerButton::Secondary } else { PointerButton::Primary },
            );
            text.chars().for_each(|key| rig.send(Event::Text(key.into())));
            rig.press(Key::Enter);
            rig.assert_one_gesture(id);
            assert!((rig.get(id).unwrap() - value).abs() < 1e-5, "{id}={text}: {:?}", rig.get(id));
            assert!(!rig.shows(&format!("{name}: Value")), "the field has closed");
        }
    }
}

#[test]
fn a_value_that_is_refused_says_why_and_changes_nothing() {
    let mut rig = Rig::new(Page::Spectrum, &[]);
    rig.click("Reduction");
    rig.press(Key::Enter);
    rig.send(Event::Text("99".into()));
    rig.press(Key::Enter);
    assert_eq!(rig.told(), [""; 0]);
    assert!(rig.shows("'99' is out of range. This takes: 0 to 60 dB"));
    rig.press(Key::Escape);
    assert_eq!(rig.told(), [""; 0]);
    assert!(!rig.shows("Reduction: Value"));
}

#[test]
fn auto_hands_over_the_value_that_it_stood_for_and_takes_it_back() {
    for parameter @ &Parameter { id, name, .. } in numbers().filter(|p| p.kind.has_auto()) {
        let mut rig = rig_for(parameter);
        let auto = number(&rig, parameter);
        rig.click(&format!("{name}: Auto"));
        rig.assert_one_gesture(id);
        assert!((rig.get(id).unwrap() / auto - 1.0).abs() < 0.01, "{id}");
        rig.click(&format!("{name}: Auto"));
        rig.assert_one_gesture(id);
        assert_eq!(rig.get(id), None, "{id}");
    }
}

#[test]
fn the_handles_of_l_and_k_follow_the_pointer_and_k_stops_at_l() {
    for (page, stage) in [(Page::Filter, Stage::Filter), (Page::Noise, Stage::Noise)] {
        let mut rig = Rig::new(page, &["filter.algorithm=pws", "noise.algorithm=pws"]);
        let [length, free] =
            ["length", "free"].map(|field| crate::editor::meaning::of_stage(stage, field));
        for (parameter, by) in [(length, 24.0), (free, -45.0)] {
            let (handle, before) = (format!("{}: Handle", parameter.name), number(&rig, parameter));
            let end = rig.pull(&handle, vec2(by, 0.0));
            rig.harness.step();
            assert!(
                (rig.harness.get_by_label(&handle).rect().center().x - end.x).abs() < 2.0,
                "{handle}"
            );
            rig.button(end, PointerButton::Primary, false);
            rig.assert_one_gesture(parameter.id);
            assert!((number(&rig, parameter) - before) * by > 0.0, "{handle}");
        }
        rig.drag(&format!("{}: Handle", free.name), vec2(300.0, 0.0));
        assert_eq!(rig.get(free.id), rig.get(length.id));
    }
}

#[test]
fn a_preset_sets_everything_in_overlapping_gestures_and_leaves_bypass_alone() {
    let mut rig = Rig::new(Page::Spectrum, &["bypass=on", "mix=50"]);
    for preset in PRESETS.iter().rev() {
        rig.click("Preset");
        rig.harness.run_steps(3);
        rig.harness
            .get_by_role_and_label(egui::accesskit::Role::MenuItem, &title(preset.name))
            .click();
        let told = rig.told();
        let verbs: Vec<_> = told.iter().filter_map(|note| note.split(' ').next()).collect();
        assert_eq!(verbs, ["begin", "set", "end"].map(|verb| vec![verb; told.len() / 3]).concat());
        assert_eq!(
            rig.host.settings(),
            sordino_dsp::Settings { bypass: true, ..preset.settings() }
        );
    }
}

#[test]
fn a_preset_that_one_editor_saves_is_in_anothers_menu() {
    let folder = tempfile::tempdir().unwrap();
    let [mut first, mut second] = [&["mix=50", "filter.length=20ms"][..], &[]].map(|sets| {
        let mut rig = Box::new(Rig::new(Page::Spectrum, sets));
        rig.harness.state_mut().presets = Presets::new(Shelf(folder.path().into()));
        rig
    });
    first.click("Save…");
    first.harness.run_steps(3);
    first.send(Event::Text("My booth".into()));
    first.press(Key::Enter);

    second.click("Preset");
    second.harness.run_steps(3);
    second.click("My booth");
    assert_eq!(second.host.settings(), first.host.settings());
}

#[test]
fn a_preset_does_not_wake_a_step_that_was_set_under_its_rule() {
    let mut rig = Rig::new(Page::Spectrum, &["filter.step=0.5"]);
    rig.host.set(parameter("filter.rule"), Some(1.0));
    assert_eq!(rig.get("filter.step"), None);
    rig.click("Preset");
    rig.harness.run_steps(3);
    rig.click("Voice");
    assert_eq!(rig.get("filter.step"), None);
}

#[test]
fn a_presets_step_holds_though_the_same_was_set_under_another_rule() {
    let (folder, sets) = (tempfile::tempdir().unwrap(), ["filter.rule=fixed", "filter.step=0.01"]);
    let preset = Rig::new(Page::Spectrum, &sets).host.settings();
    Shelf(folder.path().into()).save("Lab", &preset).unwrap();

    let mut rig = Rig::new(Page::Spectrum, &sets[1..]);
    rig.harness.state_mut().presets = Presets::new(Shelf(folder.path().into()));
    rig.click("Preset");
    rig.harness.run_steps(3);
    rig.click("Lab");
    assert_eq!(rig.host.settings(), preset);
}

#[test]
fn a_new_rule_puts_both_steps_back_on_auto() {
    let mut rig = Rig::new(Page::Filter, &["filter.step=0.5", "filter.shared_step=0.5"]);
    rig.click("Filter Rule: Fixed");
    assert_eq!(rig.told().len(), 9);
    assert_eq!([rig.get("filter.step"), rig.get("filter.shared_step")], [None; 2]);
}

#[test]
fn tab_and_enter_reach_a_button_and_the_space_bar_stays_with_the_host() {
    let captures_space = |rig: &Rig| match key_capture(&rig.harness.ctx) {
        KeyCapture::CaptureKeys(keys) => keys.contains(&" ".parse().unwrap()),
        other => other == KeyCapture::CaptureAll,
    };
    let mut rig = Rig::new(Page::Spectrum, &[]);
    (0..3).for_each(|_| rig.press(Key::Tab));
    assert!(rig.harness.get_by_label("Bypass").is_focused());
    rig.press(Key::Space);
    assert_eq!(rig.told(), [""; 0]);
    assert!(!captures_space(&rig));
    rig.press(Key::Enter);
    rig.assert_one_gesture("bypass");

    rig.click_with("Mix", PointerButton::Secondary);
    assert!(captures_space(&rig), "while a value is typed");
}

#[test]
fn closing_the_editor_in_mid_drag_ends_the_gesture() {
    let mut rig = Rig::new(Page::Spectrum, &[]);
    rig.pull("Mix", vec2(-60.0, 0.0));
    drop(rig.harness);
    assert_eq!(*rig.notes.0.lock().unwrap(), ["begin Mix", "set Mix", "end Mix"]);
}
