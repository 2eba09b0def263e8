//! PulseAudio, and PipeWire through its PulseAudio interface.
//!
//! Streams go through ALSA's `pulse` plugin. cpal's own client for the protocol drops out.

mod connection;
mod microphone;

use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::time::Duration;

use anyhow::{Context, Result};
use cpal::traits::HostTrait;
use cpal::{DeviceId, HostId, SampleFormat, SupportedBufferSize, SupportedStreamConfig};
use pulseaudio::protocol::{
    Command, Props, SampleSpec, ServerInfo, SinkInfoList, SinkInputInfoList, SourceInfoList,
    SourceOutputInfoList, SubscriptionMask,
};

use self::connection::Connection;
use super::{Backend, Device, Inventory, Kind, Port};

/// What mixers and lists of microphones show.
const NAME: &str = "Sordino";
/// What the next stream connects to, and with which properties. cpal cannot pass the plugin a
/// device, so these are the only way to reach one without first touching the default.
const STEERING: [&str; 3] = ["PULSE_SOURCE", "PULSE_SINK", "PULSE_PROP_OVERRIDE"];
/// The property that holds the process that opened a stream, and the device that it asked for.
const PIN: &CStr = c"sordino.pin";

/// The fewest callbacks that the plugin cuts a buffer into.
const PERIODS: u32 = 3;

/// Call it before any thread starts.
pub fn prepare_environment() {
    steer(["@DEFAULT_SOURCE@", "@DEFAULT_SINK@", ""]);
}

fn steer(values: [&str; 3]) {
    for (variable, value) in STEERING.into_iter().zip(values) {
        // SAFETY: other threads may read the environment, which is unsound if it grows or a value
        // is freed. It grows only in `prepare_environment`, while there is one thread. After that
        // glibc swaps one pointer, and keeps the old value.
        unsafe { std::env::set_var(variable, value) };
    }
}

pub struct Server {
    control: Connection,
    /// A connection of its own, so that announcements never come between a question and its answer.
    news: Connection,
    /// Each device's index and format at the last survey, by its kind and ID.
    known: HashMap<(Kind, String), (u32, SampleSpec)>,
}

impl Server {
    pub fn connect() -> Result<Self> {
        let (control, mut news) = (Connection::open()?, Connection::open()?);
        let devices = SubscriptionMask::SINK | SubscriptionMask::SOURCE;
        let streams = SubscriptionMask::SINK_INPUT | SubscriptionMask::SOURCE_OUTPUT;
        news.order(Command::Subscribe(devices | streams))?;
        Ok(Self { control, news, known: HashMap::new() })
    }

    /// Every source and sink.
    fn devices(&mut self) -> Result<Vec<Device>> {
        let sources: SourceInfoList = self.control.ask(Command::GetSourceInfoList)?;
        let sinks: SinkInfoList = self.control.ask(Command::GetSinkInfoList)?;
        let sources = sources.into_iter().map(|source| {
            let hears =
                source.monitor_of_sink_name.filter(|_| source.monitor_of_sink_index.is_some());
            let kind = if hears.is_some() { Kind::Playback } else { Kind::Microphone };
            let device = device(&source.name, source.description, kind, hears);
            (device, source.index, source.sample_spec)
        });
        let sinks = sinks.into_iter().map(|sink| {
            (device(&sink.name, sink.description, Kind::Output, None), sink.index, sink.sample_spec)
        });

        self.known.clear();
        let mut devices = Vec::new();
        for (device, index, format) in sources.chain(sinks) {
            self.known.insert((device.kind, device.id.clone()), (index, format));
            devices.push(device);
        }
        // By ID, so that numbers do not depend on the order in which things were plugged in.
        devices.sort_by_key(|device| (device.kind, device.id.clone()));
        Ok(devices)
    }
}

impl Backend for Server {
    fn survey(&mut self) -> Result<Inventory> {
        let info: ServerInfo = self.control.ask(Command::GetServerInfo)?;
        let recorders: SourceOutputInfoList = self.control.ask(Command::GetSourceOutputInfoList)?;
        let players: SinkInputInfoList = self.control.ask(Command::GetSinkInputInfoList)?;
        let (own, devices): (Vec<_>, _) = self.devices()?.into_iter().partition(|device| {
            [microphone::SINK, microphone::SOURCE]
                .contains(&&**device.hears.as_ref().unwrap_or(&device.id))
        });

        let source = self.known.get(&(Kind::Microphone, microphone::SOURCE.into()));
        let listeners = recorders
            .iter()
            .filter(|recorder| source.is_some_and(|&(index, _)| recorder.source_index == index))
            .filter(|recorder| !is_level_meter(&recorder.sample_spec))
            .map(|recorder| {
                property(&recorder.props, c"application.name").unwrap_or(text(&recorder.name))
            });
        let mut streams = (recorders.iter().map(|stream| (&stream.props, stream.source_index)))
            .chain(players.iter().map(|stream| (&stream.props, stream.sink_index)));

        let feed = own.into_iter().find(|device| device.kind == Kind::Output);
        Ok(Inventory {
            devices,
            default_input: info.default_source_name.as_deref().map(text),
            default_output: info.default_sink_name.as_deref().map(text),
            virtual_microphone: feed.map(|feed| (feed, NAME.into())),
            listeners: listeners.collect(),
            misrouted: streams.any(|(props, device)| has_strayed(props, device)),
        })
    }

    fn port(&self, listed: &Device) -> Result<Port> {
        let known = self.known.get(&(listed.kind, listed.id.clone()));
        let &(index, SampleSpec { channels, sample_rate, .. }) =
            known.context("it is not plugged in")?;
        let pin = format!("{}={}{index}", text(PIN), pin_prefix());
        steer([&listed.id, &listed.id, &format!("application.name={NAME} {pin}")]);

        let device =
            cpal::default_host().device_by_id(&DeviceId::new(HostId::Alsa, "pulse")).context(
                "ALSA's PulseAudio plugin is missing. \
             Install libasound2-plugins, or your system's alsa-plugins-pulseaudio",
            )?;
        // The server knows best where two channels go among more.
        let channels = if listed.kind == Kind::Output { channels.min(2) } else { channels };
        let (buffer, format) = (SupportedBufferSize::Unknown, SampleFormat::F32);
        Ok(Port {
            device,
            periods: PERIODS,
            config: SupportedStreamConfig::new(channels.into(), sample_rate, buffer, format),
        })
    }

    fn offer_microphone(&mut self, wanted: bool) -> Result<()> {
        microphone::offer(&mut self.control, wanted)
    }

    fn wait(&mut self, timeout: Duration) -> bool {
        self.news.hears_news(timeout)
    }
}

fn device(id: &CStr, name: Option<CString>, kind: Kind, hears: Option<CString>) -> Device {
    Device {
        id: text(id),
        name: text(name.as_deref().unwrap_or(id)),
        kind,
        hears: hears.as_deref().map(text),
    }
}

fn pin_prefix() -> String {
    format!("{}:", std::process::id())
}

/// Whether this is one of our streams, and on another device than its own.
fn has_strayed(props: &Props, device: u32) -> bool {
    // A stream that is still being connected has none.
    const NO_DEVICE: u32 = u32::MAX;
    let pinned = property(props, PIN).and_then(|pin| pin.strip_prefix(&pin_prefix())?.parse().ok());
    pinned.is_some_and(|pinned: u32| device != pinned && device != NO_DEVICE)
}

/// Mixers record peaks from every source, at a rate far below any that carries sound.
fn is_level_meter(format: &SampleSpec) -> bool {
    (format.sample_rate as f32) < *sordino_dsp::RATES.start()
}

fn property(props: &Props, key: &CStr) -> Option<String> {
    CStr::from_bytes_until_nul(props.get_bytes(key)?).ok().map(text)
}

fn text(string: &CStr) -> String {
    string.to_string_lossy().into()
}
