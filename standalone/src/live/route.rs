//! One set of open devices, with the engine between them.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context as _, Result};
use sordino_dsp::Config;

use super::bridge::{Outlet, bridge};
use super::gauges::Gauges;
use super::looper::Looper;
use super::pipeline::{Parts, Pipeline};
use super::plan::{Channel, Input, Plan};
use super::processor::{Controls, Processor};
use super::recorder::Tap;
use super::streams::{Context, Stream};
use crate::devices::{Device, System};
use crate::wav::Reader;

/// What outlasts any one route.
pub struct Rig {
    pub system: System,
    pub controls: Arc<Controls>,
    pub gauges: Arc<Gauges>,
    pub tap: Option<Tap>,
}

/// The sound stops when it is dropped.
pub struct Route {
    /// First, so that it stops before its inputs do.
    output: Stream,
    input: Feed,
    reference: Option<Feed>,
    /// How many channels the input has to choose from.
    pub input_channels: usize,
    /// Why the reference could not be opened. The microphone matters more, so it runs without.
    pub reference_fault: Option<String>,
}

enum Feed {
    Device(Stream),
    File(Looper),
}

/// An input that is running, and the bridge that it fills.
struct Opened {
    feed: Feed,
    outlet: Outlet,
    channels: usize,
}

impl Route {
    pub fn open(plan: &Plan, output: &Device, rig: &mut Rig) -> Result<Self> {
        let Rig { system, controls, gauges, tap } = rig;
        let context = Context {
            epoch: Instant::now(),
            gauges: Arc::clone(gauges),
            buffer_ms: plan.buffer_ms,
        };
        let cannot_play = || format!("cannot play to {}", output.name);
        let rate = system.port(output).with_context(cannot_play)?.config.sample_rate();
        let channels = plan.channel.width();
        let processor = Processor::new(Config::new(rate as f32, channels), controls)
            .with_context(cannot_play)?;

        let mut opener = Opener { system, context: &context, rate };
        let input = match &plan.input {
            Input::Device(device) => opener.device(device, plan.channel, true)?,
            Input::File(path) => opener
                .file(Reader::open(path)?, plan.channel)
                .with_context(|| format!("cannot play {}", path.display()))?,
        };
        let reference = plan
            .reference
            .as_ref()
            .map(|device| opener.device(device, plan.channel.for_reference(), false));
        let (reference, reference_fault) = match reference.transpose() {
            Ok(reference) => (reference, None),
            Err(error) => (None, Some(format!("{error:#}"))),
        };
        let (reference_feed, reference) =
            reference.map(|opened| (opened.feed, opened.outlet)).unzip();

        let pipeline = Pipeline::new(Parts {
            input: input.outlet,
            reference,
            processor,
            recording: tap.as_ref().and_then(|tap| tap.connect(rate)),
            gauges: Arc::clone(gauges),
            rate,
            channels,
        });
        let output = system.port(output).and_then(|port| Stream::play(&port, pipeline, &context));
        Ok(Self {
            output: output.with_context(cannot_play)?,
            input: input.feed,
            reference: reference_feed,
            input_channels: input.channels,
            reference_fault,
        })
    }

    pub fn is_alive(&self) -> bool {
        let input_flows = match &self.input {
            Feed::Device(stream) => stream.is_alive(),
            Feed::File(looper) => looper.is_alive(),
        };
        // A reference may pause for as long as it likes.
        let reference_failed = matches!(&self.reference, Some(Feed::Device(s)) if s.has_failed());
        self.output.is_alive() && input_flows && !reference_failed
    }
}

/// Opens inputs for an engine that runs at `rate`.
struct Opener<'a> {
    system: &'a mut System,
    context: &'a Context,
    rate: u32,
}

impl Opener<'_> {
    fn device(&mut self, device: &Device, channel: Channel, is_main: bool) -> Result<Opened> {
        let opened = self.system.port(device).and_then(|port| {
            let channels = port.config.channels().into();
            channel.check(channels)?;
            let (inlet, outlet) = bridge(port.config.sample_rate(), self.rate, channel.width())?;
            let stream = Stream::capture(&port, channel, inlet, is_main, self.context)?;
            Ok(Opened { feed: Feed::Device(stream), outlet, channels })
        });
        opened.with_context(|| format!("cannot listen to {}", device.name))
    }

    fn file(&self, file: Reader, channel: Channel) -> Result<Opened> {
        let channels = file.format().channels;
        channel.check(channels)?;
        let (inlet, outlet) = bridge(file.format().rate, self.rate, channel.width())?;
        let looper = Looper::start(file, channel, inlet, self.context.epoch)?;
        Ok(Opened { feed: Feed::File(looper), outlet, channels })
    }
}
