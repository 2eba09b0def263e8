//! The devices that cpal lists itself: WASAPI's, Core Audio's, or ALSA's without a sound server.

mod stream;

use anyhow::{Context, Result};
use cpal::traits::{DeviceTrait, HostTrait};

use super::{Backend, Callback, Device, Format, Inventory, Kind, Stream};

/// Virtual cables: how the names of the end that is played into and of the end that apps record
/// from begin.
const CABLES: [(&str, &str); 2] = [("CABLE Input", "CABLE Output"), ("BlackHole", "BlackHole")];
/// Where cpal records what an output plays when it is opened as an input.
const HAS_LOOPBACK: bool = cfg!(any(windows, target_os = "macos"));

#[derive(Default)]
pub struct Native;

impl Backend for Native {
    fn survey(&mut self) -> Result<Inventory> {
        let host = cpal::default_host();
        let id = |device: &cpal::Device| device.id().ok().map(|id| id.to_string());
        let mut devices = Vec::new();
        for device in host.devices()?.filter(is_worth_listing) {
            let (Some(id), Ok(description)) = (id(&device), device.description()) else { continue };
            let name = description.name();
            let listed = |kind| Device { id: id.clone(), name: name.into(), kind, hears: None };
            let (records, plays) = (device.supports_input(), device.supports_output());
            devices.extend(records.then(|| listed(Kind::Microphone)));
            devices.extend(plays.then(|| listed(Kind::Output)));
            // A device that also records would give its microphone instead.
            if HAS_LOOPBACK && plays && !records {
                let (name, hears) = (format!("Monitor of {name}"), Some(id.clone()));
                devices.push(Device { name, hears, ..listed(Kind::Playback) });
            }
        }
        devices.sort_by_key(|device| device.kind);
        Ok(Inventory {
            virtual_microphone: join_cables(&mut devices),
            devices,
            default_input: host.default_input_device().as_ref().and_then(id),
            default_output: host.default_output_device().as_ref().and_then(id),
            ..Inventory::default()
        })
    }

    fn format(&self, device: &Device) -> Result<Format> {
        Ok(stream::format(&find(device)?.1))
    }

    fn open(&self, device: &Device, buffer_ms: u32, callback: Callback) -> Result<Stream> {
        let (device, config) = find(device)?;
        stream::open(&device, &config, buffer_ms, callback)
    }
}

/// By its ID, since cpal's default device would follow the system's.
fn find(listed: &Device) -> Result<(cpal::Device, cpal::SupportedStreamConfig)> {
    let device = cpal::default_host().device_by_id(&listed.id.parse()?);
    let device = device.context("it is not plugged in")?;
    let config = match listed.kind {
        Kind::Microphone => device.default_input_config(),
        Kind::Playback | Kind::Output => device.default_output_config(),
    };
    Ok((device, config?))
}

/// ALSA lists each card a dozen times over, and its converters as if they were devices.
fn is_worth_listing(device: &cpal::Device) -> bool {
    let Ok(id) = device.id() else { return false };
    let card = id.id().strip_prefix("plughw:CARD=");
    // A card's name outlasts a replug, and its number does not.
    let is_named_card = card.is_some_and(|card| !card.starts_with(|c: char| c.is_ascii_digit()));
    !cfg!(target_os = "linux") || is_named_card || id.id() == "default"
}

/// Notes which output each cable's far end hears, and returns the first cable.
fn join_cables(devices: &mut [Device]) -> Option<(Device, String)> {
    let mut cables = Vec::new();
    let outputs: Vec<_> = devices.iter().filter(|d| d.kind == Kind::Output).cloned().collect();
    for output in outputs {
        let far_name = CABLES.iter().find_map(|(near, far)| {
            output.name.strip_prefix(near).map(|rest| format!("{far}{rest}"))
        });
        let is_far_end =
            |d: &&mut Device| d.kind == Kind::Microphone && Some(&d.name) == far_name.as_ref();
        if let Some(far_end) = devices.iter_mut().find(is_far_end) {
            far_end.hears = Some(output.id.clone());
            cables.push((output, far_end.name.clone()));
        }
    }
    cables.into_iter().next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_virtual_cable_is_offered_and_its_far_end_is_known_to_hear_it() {
        let device =
            |name: &str, kind| Device { id: name.into(), name: name.into(), kind, hears: None };
        for (near, far) in [
            ("CABLE Input (VB-Audio Virtual Cable)", "CABLE Output (VB-Audio Virtual Cable)"),
            ("BlackHole 2ch", "BlackHole 2ch"),
        ] {
            let mut devices = [
                device("Microphone", Kind::Microphone),
                device("Speakers", Kind::Output),
                device(far, Kind::Microphone),
                device(near, Kind::Output),
            ];
            assert_eq!(join_cables(&mut devices[..2]), None);
            assert_eq!(join_cables(&mut devices), Some((device(near, Kind::Output), far.into())));
            assert_eq!(devices.map(|device| device.hears), [None, None, Some(near.into()), None]);
        }
    }
}
