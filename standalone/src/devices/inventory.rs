//! The list of devices, and how a person names one of them.

use std::fmt::Write;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Microphone,
    /// What an output is playing, as an input.
    Playback,
    Output,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Device {
    /// The same after a replug or a restart.
    pub id: String,
    pub name: String,
    pub kind: Kind,
    /// The output whose sound this input carries.
    pub hears: Option<String>,
}

impl Device {
    /// How a message begins when it cannot be used.
    pub fn failure(&self) -> String {
        let verb = if self.kind == Kind::Output { "play" } else { "listen" };
        format!("cannot {verb} to {}", self.name)
    }
}

/// What a device is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Reference,
    Output,
}

impl Role {
    fn noun(self) -> &'static str {
        if self == Self::Output { "output" } else { "input" }
    }
}

/// What a survey found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inventory {
    /// In order of kind. The parts of Sordino's own virtual microphone are not among them.
    pub devices: Vec<Device>,
    pub default_input: Option<String>,
    pub default_output: Option<String>,
    /// The output that reaches other apps, and the name under which they find it.
    pub virtual_microphone: Option<(Device, String)>,
    /// The apps that are recording from that. Only a sound server tells.
    pub listeners: Vec<String>,
}

impl Inventory {
    pub fn suited_to(&self, role: Role) -> impl Iterator<Item = &Device> {
        self.devices.iter().filter(move |d| (d.kind == Kind::Output) == (role == Role::Output))
    }

    /// This very device, if it is plugged in.
    pub fn get(&self, role: Role, id: &str) -> Option<&Device> {
        self.suited_to(role).find(|device| device.id == id)
    }

    /// The default reference is whatever the default output plays.
    pub fn default_for(&self, role: Role) -> Option<&Device> {
        match role {
            Role::Output => self.get(role, self.default_output.as_ref()?),
            Role::Reference => self
                .suited_to(role)
                .find(|d| d.kind == Kind::Playback && d.hears == self.default_output),
            // People make Sordino the default. Then a lone microphone is still beyond doubt.
            Role::Input => {
                self.default_input.as_ref().and_then(|id| self.get(role, id)).or_else(|| {
                    let mut microphones =
                        self.devices.iter().filter(|d| d.kind == Kind::Microphone);
                    microphones.next().filter(|_| microphones.next().is_none())
                })
            }
        }
    }

    /// The device that `query` names: `default`, a number, an ID, or a name or part of one.
    pub fn find(&self, role: Role, query: &str) -> Result<&Device> {
        let (noun, wanted) = (role.noun(), query.trim().to_lowercase());
        let matching = |test: &dyn Fn(&Device, &str) -> bool| -> Vec<_> {
            self.suited_to(role).filter(|d| test(d, &d.name.to_lowercase())).collect()
        };
        let number = wanted.parse().ok().filter(|n| (1..=self.devices.len()).contains(n));
        let readings = match number {
            Some(number) => vec![matching(&|device, _| self.number(device) == number)],
            None if wanted == "default" => vec![self.default_for(role).into_iter().collect()],
            // A headset's microphone and its playback share a name, and an input means the former.
            None => vec![
                matching(&|device, name| device.id == query || name == wanted),
                matching(&|device, name| {
                    role == Role::Input && device.kind == Kind::Microphone && name.contains(&wanted)
                }),
                matching(&|_, name| name.contains(&wanted)),
            ],
        };
        let found = readings.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
        let all = self.table(self.suited_to(role));
        match found[..] {
            [device] => Ok(device),
            [] if all.is_empty() => {
                bail!("there is no {noun} device at all. Plug one in, or start the sound server")
            }
            [] => bail!("no {noun} device is '{query}'. Choose one of these:\n{}", all.trim_end()),
            _ => bail!(
                "'{query}' fits several {noun} devices. Choose one of these:\n{}",
                self.table(found.into_iter()).trim_end()
            ),
        }
    }

    /// What `sordino devices` prints.
    pub fn listing(&self) -> String {
        if self.devices.is_empty() {
            return "There is no audio device. Plug one in, or start the sound server.\n".into();
        }
        self.table(self.devices.iter())
    }

    fn number(&self, device: &Device) -> usize {
        1 + self.devices.iter().take_while(|&other| other != device).count()
    }

    fn table<'a>(&self, devices: impl Iterator<Item = &'a Device>) -> String {
        let (mut text, mut kind) = (String::new(), None);
        for device in devices {
            if kind.replace(device.kind) != Some(device.kind) {
                text += match device.kind {
                    Kind::Microphone => "Microphones, for --input or --reference:\n",
                    Kind::Playback => "What the computer plays, for --reference or --input:\n",
                    Kind::Output => "Outputs, for --output:\n",
                };
            }
            let _ = write!(text, "{:>4}  {}", self.number(device), device.name);
            for (role, mark) in [
                (Role::Input, "  (default input)"),
                (Role::Reference, "  (default reference)"),
                (Role::Output, "  (default output)"),
            ] {
                if self.default_for(role) == Some(device) {
                    text += mark;
                }
            }
            text.push('\n');
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn desk() -> Inventory {
        let devices = [
            ("laptop", "Built-in Audio", Kind::Microphone, None),
            ("headset", "Jabra Evolve 65", Kind::Microphone, None),
            ("dock", "Built-in Audio (dock)", Kind::Microphone, None),
            ("ears.monitor", "Monitor of Jabra Evolve 65", Kind::Playback, Some("ears")),
            ("ears", "Jabra Evolve 65", Kind::Output, None),
        ];
        let devices = devices.map(|(id, name, kind, hears)| Device {
            id: id.into(),
            name: name.into(),
            kind,
            hears: hears.map(Into::into),
        });
        Inventory {
            devices: devices.into(),
            default_input: Some("laptop".into()),
            default_output: Some("ears".into()),
            ..Inventory::default()
        }
    }

    #[test]
    fn a_device_is_found_by_its_number_its_id_or_part_of_its_name() {
        for (role, query, id) in [
            (Role::Input, "default", "laptop"),
            (Role::Reference, "Default", "ears.monitor"),
            (Role::Output, "default", "ears"),
            (Role::Input, "2", "headset"),
            (Role::Input, "65", "headset"),
            (Role::Input, "JABRA", "headset"),
            (Role::Output, "jabra", "ears"),
            (Role::Input, "built-in audio", "laptop"),
            (Role::Input, "monitor", "ears.monitor"),
            (Role::Reference, "headset", "headset"),
        ] {
            assert_eq!(desk().find(role, query).unwrap().id, id, "{query}");
        }
    }

    #[test]
    fn an_unknown_or_ambiguous_device_gets_the_list() {
        for (role, query, cause, offer) in [
            (Role::Input, "yeti", "no input device is 'yeti'", "2  Jabra"),
            (Role::Output, "1", "no output device is '1'", "5  Jabra"),
            (Role::Input, "built", "fits several", "3  Built-in Audio (dock)"),
            (Role::Reference, "jabra", "fits several", "4  Monitor of Jabra"),
        ] {
            let message = desk().find(role, query).unwrap_err().to_string();
            assert!(message.contains(cause) && message.contains(offer), "{message}");
        }
    }

    #[test]
    fn with_sordino_as_the_default_only_a_lone_microphone_stands_in() {
        let mut desk = Inventory { default_input: Some("sordino".into()), ..desk() };
        assert_eq!(desk.default_for(Role::Input), None);
        desk.devices.drain(..2);
        assert_eq!(desk.default_for(Role::Input).unwrap().id, "dock");
    }
}
