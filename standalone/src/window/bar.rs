//! The foot of the window: the devices, and how the sound is doing.

use std::num::NonZeroUsize;

use egui::{Align2, Rect, Sense, Ui, WidgetInfo};
use sordino_plugin::editor::theme::*;
use sordino_plugin::editor::widgets::{line, menu};

use crate::devices::{Device, Kind, Role};
use crate::live::{Channel, Input, Plan, State, Status};

const CAPTION: f32 = 16.0;
const STATUS: f32 = 16.0;
const SPACE: f32 = 8.0;
pub const HEIGHT: f32 = GAP + CAPTION + ROW + SPACE + STATUS + GAP;

const BUFFERS_MS: [u32; 5] = [3, 5, 10, 20, 40];

pub struct Bar<'a> {
    pub plan: &'a mut Plan,
    pub status: &'a Status,
    /// The delay and the dropouts, in words.
    pub timing: &'a str,
}

/// One line of a menu: what it stands for, its label and its help.
type Item<T> = (T, String, &'static str);

impl Bar<'_> {
    /// Returns whether the user wants to choose a file.
    pub fn show(mut self, ui: &Ui, rect: Rect) -> bool {
        let mut room = panel(ui.painter(), rect);
        self.state(ui, room.cut_bottom(STATUS, SPACE));

        let [channel_width, buffer_width] = [110.0, 88.0];
        let wide = (room.width() - channel_width - buffer_width - 4.0 * GAP) / 3.0;
        let wants_file = self.input(ui, room.cut_left(wide, GAP));
        self.channel(ui, room.cut_left(channel_width, GAP));
        self.reference(ui, room.cut_left(wide, GAP));
        self.output(ui, room.cut_left(wide, GAP));
        self.buffer(ui, room);
        wants_file
    }

    fn input(&mut self, ui: &Ui, rect: Rect) -> bool {
        let mut items = self.devices(Role::Input, "");
        items.push((None, "Loop a file…".into(), "To try Sordino on a recording"));
        match pick(ui, rect, "Input", &self.plan.input.to_string(), items) {
            Some(Some(device)) => {
                // Speakers that were chosen for a file would howl with a microphone.
                if self.plan.input.device().is_none_or(|old| old.kind != Kind::Microphone) {
                    self.plan.output = None;
                }
                self.plan.input = Input::Device(device);
                self.forget_channel();
                false
            }
            Some(None) => {
                self.forget_channel();
                true
            }
            None => false,
        }
    }

    /// The next input may not have as many.
    fn forget_channel(&mut self) {
        if let Channel::Only(_) = self.plan.channel {
            self.plan.channel = Channel::Mono;
        }
    }

    fn channel(&mut self, ui: &Ui, rect: Rect) {
        let numbers = (1..=self.status.input_channels.unwrap_or(0)).filter_map(NonZeroUsize::new);
        let items = [(Channel::Mono, "The first two, mixed"), (Channel::Stereo, "The first two")]
            .into_iter()
            .chain(numbers.map(|number| (Channel::Only(number), "")))
            .map(|(channel, help)| (channel, channel.to_string(), help));
        let chosen = pick(ui, rect, "Channel", &self.plan.channel.to_string(), items.collect());
        self.plan.channel = chosen.unwrap_or(self.plan.channel);
    }

    fn reference(&mut self, ui: &Ui, rect: Rect) {
        let none = (None, "None".into(), "A reference hears the unwanted sound alone");
        let items = [vec![none], self.devices(Role::Reference, "")].concat();
        pick_device(ui, rect, "Reference", &mut self.plan.reference, items);
    }

    fn output(&mut self, ui: &Ui, rect: Rect) {
        let is_live = self.plan.input.device().is_some_and(|input| input.kind == Kind::Microphone);
        let help = if is_live { "Wear headphones: speakers would howl" } else { "" };
        let none = (None, "Virtual microphone".into(), "For calls and other apps");
        let items = [vec![none], self.devices(Role::Output, help)].concat();
        pick_device(ui, rect, "Output", &mut self.plan.output, items);
    }

    fn buffer(&mut self, ui: &Ui, rect: Rect) {
        let items = BUFFERS_MS.map(|ms| (ms, format!("{ms} ms"), "")).into();
        let chosen = pick(ui, rect, "Buffer", &format!("{} ms", self.plan.buffer_ms), items);
        self.plan.buffer_ms = chosen.unwrap_or(self.plan.buffer_ms);
    }

    fn devices(&self, role: Role, help: &'static str) -> Vec<Item<Option<Device>>> {
        let devices = self.status.inventory.suited_to(role);
        devices.map(|device| (Some(device.clone()), device.name.clone(), help)).collect()
    }

    fn state(&self, ui: &Ui, mut rect: Rect) {
        let Status { state, inventory, .. } = self.status;
        let mut words = state.to_string();
        if let State::Running { output, warning } = state {
            let timing = ui.painter().text(
                rect.right_center(),
                Align2::RIGHT_CENTER,
                self.timing,
                BODY,
                QUIET,
            );
            rect.cut_right(timing.width(), GAP);
            words += &match (&inventory.listeners[..], &self.plan.input) {
                _ if warning.is_some() || self.plan.output.is_some() => String::new(),
                ([], Input::File(_)) => ". To hear it yourself, choose an output".into(),
                ([], _) => format!(". Choose “{output}” as the microphone in your app"),
                (apps, _) => format!(", in use by {}", apps.join(", ")),
            };
        }
        let is_well = matches!(state, State::Running { warning: None, .. });
        line(ui.painter(), rect, &words, BODY, if is_well { KEPT } else { REMOVED });

        let label = ui.interact(rect, ui.make_persistent_id("state"), Sense::hover());
        label.widget_info(|| WidgetInfo::labeled(egui::Role::Label, true, &words));
        if !is_well {
            label.on_hover_text(&words);
        }
    }
}

/// A menu under its name. Returns what was chosen.
fn pick<T>(
    ui: &Ui,
    mut rect: Rect,
    name: &str,
    current: &str,
    mut items: Vec<Item<T>>,
) -> Option<T> {
    line(ui.painter(), rect.cut_top(CAPTION - 4.0, 4.0), name, SMALL, QUIET);
    let lines: Vec<_> = items.iter().map(|(_, label, help)| (label.clone(), *help)).collect();
    // The editor has an Output too, and a control's name is its identity.
    menu(ui, rect, &format!("Choose {name}"), current, &lines)
        .map(|index| items.swap_remove(index).0)
}

/// The first of the `items` stands for no device.
fn pick_device(
    ui: &Ui,
    rect: Rect,
    name: &str,
    device: &mut Option<Device>,
    items: Vec<Item<Option<Device>>>,
) {
    let current = device.as_ref().map_or(&items[0].1, |device| &device.name).clone();
    if let Some(chosen) = pick(ui, rect, name, &current, items) {
        *device = chosen;
    }
}

#[cfg(test)]
mod tests {
    use egui::vec2;
    use egui_kittest::Harness;
    use egui_kittest::kittest::Queryable;

    use super::*;
    use crate::devices::Inventory;

    fn device(name: &str, kind: Kind) -> Device {
        Device { id: name.into(), name: name.into(), kind, hears: None }
    }

    /// The plan after these controls were clicked in turn.
    fn after(plan: Plan, clicks: &[&str]) -> Plan {
        let devices = vec![
            device("Headset", Kind::Microphone),
            device("Monitor of Speakers", Kind::Playback),
            device("Speakers", Kind::Output),
        ];
        let status = Status {
            state: State::Running { output: "Sordino".into(), warning: None },
            inventory: Inventory { devices, ..Inventory::default() },
            input_channels: Some(4),
        };
        let show = |ui: &mut Ui, plan: &mut Plan| {
            let rect = ui.ctx().content_rect().cut_bottom(HEIGHT, 0.0);
            Bar { plan, status: &status, timing: "" }.show(ui, rect);
        };
        let builder = Harness::builder().with_size(vec2(900.0, 640.0)).with_context_setup(install);
        let mut harness = builder.build_ui_state(show, plan);
        for label in clicks {
            harness.get_by_label(label).click();
            harness.run();
        }
        harness.state().clone()
    }

    #[test]
    fn each_picker_changes_its_part_of_the_plan() {
        let clicks = [
            ["Choose Input", "Headset"],
            ["Choose Channel", "Channel 3"],
            ["Choose Reference", "Monitor of Speakers"],
            ["Choose Output", "Speakers"],
            ["Choose Buffer", "20 ms"],
        ];
        let expected = Plan {
            input: Input::Device(device("Headset", Kind::Microphone)),
            channel: "3".parse().unwrap(),
            reference: Some(device("Monitor of Speakers", Kind::Playback)),
            output: Some(device("Speakers", Kind::Output)),
            buffer_ms: 20,
        };
        assert_eq!(after(Plan::default(), clicks.as_flattened()), expected);
    }

    #[test]
    fn going_from_a_file_to_a_microphone_leaves_the_speakers() {
        let (input, output) =
            (Input::File("talk.wav".into()), Some(device("Speakers", Kind::Output)));
        assert_eq!(
            after(Plan { input, output, ..Plan::default() }, &["Choose Input", "Headset"]).output,
            None
        );
    }
}
