//! One set of open devices, with the engine between them.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use sordino_dsp::Config;

use super::Frame;
use super::bridge::{Outlet, bridge};
use super::gauges::Gauges;
use super::looper::Looper;
use super::pipeline::{Parts, Pipeline};
use super::plan::{Channel, Input, Plan};
use super::processor::{Controls, Processor};
use super::recorder::Tap;
use crate::audio::Reader;
use crate::devices::{Callback, Cue, Device, Format, Stream, System};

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
    reference: Option<Stream>,
    /// How many channels the input has to choose from.
    pub input_channels: usize,
    /// Why the reference could not be opened. The microphone matters more, so it runs without.
    pub reference_fault: Option<String>,
}

enum Feed {
    Device(Stream),
    File(Looper),
}

impl Route {
    pub fn open(plan: &Plan, output: &Device, rig: &Rig) -> Result<Self> {
        let format = rig.system.format(output)?;
        let wiring = Wiring { rig, plan, format, epoch: Instant::now() };
        let (input, outlet, input_channels) = match &plan.input {
            Input::Unchosen => bail!("there is no input. Choose a microphone, or a file to loop"),
            Input::Device(device) => {
                let (stream, outlet, channels) = wiring.capture(device, true)?;
                (Feed::Device(stream), outlet, channels)
            }
            Input::File(path) => wiring
                .play_file(Reader::open(path)?)
                .with_context(|| format!("cannot play {}", path.display()))?,
        };
        let reference =
            plan.reference.as_ref().map(|device| wiring.capture(device, false)).transpose();
        let reference_fault = reference.as_ref().err().map(|why| format!("{why:#}"));
        let (reference, sidechain) =
            reference.ok().flatten().map(|(stream, outlet, _)| (stream, outlet)).unzip();
        let output = wiring.play(output, outlet, sidechain)?;
        Ok(Self { output, input, reference, input_channels, reference_fault })
    }

    pub fn is_alive(&self) -> bool {
        let input_flows = match &self.input {
            Feed::Device(stream) => stream.is_alive(),
            Feed::File(looper) => looper.is_alive(),
        };
        // A reference may pause for as long as it likes.
        self.output.is_alive()
            && input_flows
            && !self.reference.as_ref().is_some_and(Stream::has_failed)
    }
}

/// What a route's streams have in common.
struct Wiring<'a> {
    rig: &'a Rig,
    plan: &'a Plan,
    /// The output's.
    format: Format,
    /// What their times count from.
    epoch: Instant,
}

impl Wiring<'_> {
    /// Returns the stream, the bridge that it fills, and how many channels the device has.
    fn capture(&self, device: &Device, is_main: bool) -> Result<(Stream, Outlet, usize)> {
        let Format { rate, channels } = self.rig.system.format(device)?;
        // Each of two speakers has its own path to even one microphone.
        let whole = if channels > 1 { Channel::Stereo } else { Channel::Mono };
        let channel = if is_main { self.plan.channel } else { whole };
        let opened =
            channel.check(channels).and_then(|()| bridge(rate, self.format.rate, channel.width()));
        let (mut inlet, outlet) = opened.with_context(|| device.failure())?;

        let (epoch, gauges) = (self.epoch, Arc::clone(&self.rig.gauges));
        let on_input = move |samples: &[f32], cue: Cue| {
            let frames = samples.chunks_exact(channels).map(|x| channel.pick(channels, |q| x[q]));
            inlet.write((cue.at - epoch).as_secs_f64(), frames);
            if is_main {
                gauges.note(&gauges.input_delay, cue);
            }
        };
        let stream = self.rig.system.open(
            device,
            self.plan.buffer_ms,
            Callback::Input(Box::new(on_input)),
        )?;
        Ok((stream, outlet, channels))
    }

    fn play_file(&self, file: Reader) -> Result<(Feed, Outlet, usize)> {
        let (channel, channels) = (self.plan.channel, file.format().channels);
        channel.check(channels)?;
        let (inlet, outlet) = bridge(file.format().rate, self.format.rate, channel.width())?;
        self.rig.gauges.input_delay.clear();
        Ok((Feed::File(Looper::start(file, channel, inlet, self.epoch)?), outlet, channels))
    }

    fn play(&self, device: &Device, input: Outlet, reference: Option<Outlet>) -> Result<Stream> {
        let Rig { system, controls, gauges, tap } = self.rig;
        let (Format { rate, channels }, width) = (self.format, self.plan.channel.width());
        let processor = Processor::new(Config::new(rate as f32, width), controls);
        let mut pipeline = Pipeline::new(Parts {
            input,
            reference,
            processor: processor.with_context(|| device.failure())?,
            recording: tap.as_ref().and_then(|tap| tap.connect(rate)),
            gauges: Arc::clone(gauges),
            rate,
            channels: width,
        });

        let (epoch, gauges) = (self.epoch, Arc::clone(gauges));
        let on_output = move |samples: &mut [f32], cue: Cue| {
            gauges.note(&gauges.output_delay, cue);
            let mut frames = samples.chunks_exact_mut(channels);
            pipeline.render((cue.at - epoch).as_secs_f64(), frames.len(), |frame| {
                spread(frame, frames.next().unwrap_or_default());
            });
        };
        system.open(device, self.plan.buffer_ms, Callback::Output(Box::new(on_output)))
    }
}

/// Puts a frame on a device's first two channels, or on its only one.
fn spread([left, right]: Frame, channels: &mut [f32]) {
    match channels {
        [] => {}
        [only] => *only = 0.5 * (left + right),
        [first, second, rest @ ..] => {
            (*first, *second) = (left, right);
            rest.fill(0.0);
        }
    }
}
