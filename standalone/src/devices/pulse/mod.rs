//! PulseAudio, and PipeWire through its PulseAudio interface.

mod connection;
mod microphone;
mod stream;

use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::time::Duration;

use anyhow::{Context, Result};
use pulseaudio::protocol::{
    ChannelMap, Command, Prop, SampleSpec, ServerInfo, SinkInfoList, SourceInfoList,
    SourceOutputInfo, SourceOutputInfoList, SubscriptionMask,
};

use self::connection::Connection;
use super::{Backend, Callback, Device, Format, Inventory, Kind, Stream};

/// What mixers and lists of microphones show.
const NAME: &str = "Sordino";

/// What the server knows of a device, and people need not.
#[derive(Clone, Copy)]
struct Details {
    index: u32,
    format: Format,
    layout: ChannelMap,
}

pub struct Server {
    control: Connection,
    /// A connection of its own, so that announcements never come between a question and its answer.
    news: Connection,
    /// As of the last survey, by kind and ID.
    known: HashMap<(Kind, String), Details>,
}

impl Server {
    pub fn connect() -> Result<Self> {
        let (control, mut news) = (Connection::open()?, Connection::open()?);
        let devices = SubscriptionMask::SINK | SubscriptionMask::SOURCE;

        news.order(Command::Subscribe(devices | SubscriptionMask::SOURCE_OUTPUT))?;
        Ok(Self { control, news, known: HashMap::new() })
    }

    fn details(&self, device: &Device) -> Result<&Details> {
        self.known.get(&(device.kind, device.id.clone())).context("it is not plugged in")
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
            (device, details(source.index, source.sample_spec, source.channel_map))
        });
        let sinks = sinks.into_iter().map(|sink| {
            (
                device(&sink.name, sink.description, Kind::Output, None),
                details(sink.index, sink.sample_spec, sink.channel_map),
            )
        });

        self.known.clear();
        let mut devices = Vec::new();
        for (device, details) in sources.chain(sinks) {
            self.known.insert((device.kind, device.id.clone()), details);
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

        let (own, devices): (Vec<_>, _) = self.devices()?.into_iter().partition(|device| {
            [microphone::SINK, microphone::SOURCE]
                .contains(&&**device.hears.as_ref().unwrap_or(&device.id))
        });

        let source = self.known.get(&(Kind::Microphone, microphone::SOURCE.into()));
        let is_listener = |recorder: &&SourceOutputInfo| {
            source.is_some_and(|source| recorder.source_index == source.index)
                && !is_level_meter(recorder)
        };
        let feed = own.into_iter().find(|device| device.kind == Kind::Output);
        Ok(Inventory {
            devices,
            default_input: info.default_source_name.as_deref().map(text),
            default_output: info.default_sink_name.as_deref().map(text),
            virtual_microphone: feed.map(|feed| (feed, NAME.into())),
            listeners: recorders.iter().filter(is_listener).map(app_name).collect(),
        })
    }

    fn format(&self, device: &Device) -> Result<Format> {
        Ok(self.details(device)?.format)
    }

    fn open(&self, device: &Device, buffer_ms: u32, callback: Callback) -> Result<Stream> {
        let Details { format, layout, .. } = *self.details(device)?;
        stream::open(&device.id, format, layout, buffer_ms, callback)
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

fn details(index: u32, spec: SampleSpec, layout: ChannelMap) -> Details {
    Details {
        index,
        format: Format { rate: spec.sample_rate, channels: spec.channels.into() },
        layout,
    }
}

/// Mixers record peaks from every source, at a rate far below any that carries sound.
fn is_level_meter(recorder: &SourceOutputInfo) -> bool {
    (recorder.sample_spec.sample_rate as f32) < *sordino_dsp::RATES.start()
}

fn app_name(recorder: &SourceOutputInfo) -> String {
    let name = recorder.props.get(Prop::ApplicationName).map(CStr::from_bytes_until_nul);
    text(name.and_then(Result::ok).unwrap_or(&recorder.name))
}

fn text(string: &CStr) -> String {
    string.to_string_lossy().into()
}
