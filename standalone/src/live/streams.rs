//! cpal's streams, in whatever sample format and callback size the device has.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use atomic_float::AtomicF64;
use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{
    BufferSize, ErrorKind, FromSample, InputCallbackInfo, OutputCallbackInfo, SampleFormat,
    SizedSample, StreamConfig, SupportedBufferSize,
};

use super::Frame;
use super::bridge::Inlet;
use super::gauges::Gauges;
use super::pipeline::Pipeline;
use super::plan::Channel;
use crate::devices::Port;

/// A stream that is silent for this long is dead. A sleeping device may take two seconds to wake.
const STALL: Duration = Duration::from_secs(3);
/// The largest 24-bit sample. Beyond it, cpal's conversion wraps.
const CEILING: f32 = 1.0 - 1.0 / (1 << 23) as f32;

/// What all streams of a route share.
#[derive(Clone)]
pub struct Context {
    /// What their times count from.
    pub epoch: Instant,
    pub gauges: Arc<Gauges>,
    pub buffer_ms: u32,
}

/// A running stream, which stops when it is dropped.
pub struct Stream {
    _stream: cpal::Stream,
    health: Arc<Health>,
}

struct Health {
    epoch: Instant,
    last_callback_s: AtomicF64,
    failed: AtomicBool,
}

impl Health {
    /// Notes a callback, and returns its time.
    fn beat(&self) -> f64 {
        let now_s = self.epoch.elapsed().as_secs_f64();
        self.last_callback_s.store(now_s, Relaxed);
        now_s
    }
}

/// Calls a function that is generic over the sample type with the one that `$format` names.
macro_rules! with_sample_type {
    ($format:expr, $function:ident $arguments:tt) => {
        match $format {
            SampleFormat::F32 => $function::<f32> $arguments,
            SampleFormat::F64 => $function::<f64> $arguments,
            SampleFormat::I8 => $function::<i8> $arguments,
            SampleFormat::I16 => $function::<i16> $arguments,
            SampleFormat::I24 => $function::<cpal::I24> $arguments,
            SampleFormat::I32 => $function::<i32> $arguments,
            SampleFormat::I64 => $function::<i64> $arguments,
            SampleFormat::U8 => $function::<u8> $arguments,
            SampleFormat::U16 => $function::<u16> $arguments,
            SampleFormat::U24 => $function::<cpal::U24> $arguments,
            SampleFormat::U32 => $function::<u32> $arguments,
            SampleFormat::U64 => $function::<u64> $arguments,
            other => bail!("its samples are {other}, not PCM. Choose another device"),
        }
    };
}

impl Stream {
    /// Feeds a bridge. Only the main input's delay is `reported`.
    pub fn capture(
        port: &Port,
        channel: Channel,
        inlet: Inlet,
        reported: bool,
        context: &Context,
    ) -> Result<Self> {
        with_sample_type!(
            port.config.sample_format(),
            capture(port, channel, inlet, reported, context)
        )
    }

    pub fn play(port: &Port, pipeline: Pipeline, context: &Context) -> Result<Self> {
        with_sample_type!(port.config.sample_format(), play(port, pipeline, context))
    }

    pub fn has_failed(&self) -> bool {
        self.health.failed.load(Relaxed)
    }

    /// Whether it has neither failed nor stalled.
    pub fn is_alive(&self) -> bool {
        let now_s = self.health.epoch.elapsed().as_secs_f64();
        !self.has_failed()
            && now_s - self.health.last_callback_s.load(Relaxed) < STALL.as_secs_f64()
    }
}

fn capture<T>(
    port: &Port,
    channel: Channel,
    mut inlet: Inlet,
    reported: bool,
    context: &Context,
) -> Result<Stream>
where
    T: SizedSample,
    f32: FromSample<T>,
{
    let (channels, rate) =
        (usize::from(port.config.channels()), f64::from(port.config.sample_rate()));
    let gauges = Arc::clone(&context.gauges);
    start(port, context, |config, health, on_error| {
        let on_data = move |samples: &[T], info: &InputCallbackInfo| {
            let frames = samples.chunks_exact(channels);
            let block_s = frames.len() as f64 / rate;
            inlet
                .write(health.beat(), frames.map(|x| channel.pick(channels, |q| x[q].to_sample())));
            if reported {
                // The block's own length is counted by the pipeline.
                let age =
                    info.timestamp().callback.saturating_duration_since(info.timestamp().capture);
                gauges.input_delay.report((age.as_secs_f64() - block_s).max(0.0));
            }
        };
        port.device.build_input_stream(config, on_data, on_error, Some(STALL))
    })
}

fn play<T>(port: &Port, mut pipeline: Pipeline, context: &Context) -> Result<Stream>
where
    T: SizedSample + FromSample<f32>,
{
    let (channels, gauges) = (usize::from(port.config.channels()), Arc::clone(&context.gauges));
    start(port, context, |config, health, on_error| {
        let on_data = move |samples: &mut [T], info: &OutputCallbackInfo| {
            let mut frames = samples.chunks_exact_mut(channels);
            pipeline.render(health.beat(), frames.len(), |frame| {
                spread(frame, frames.next().unwrap_or_default());
            });
            let wait =
                info.timestamp().playback.saturating_duration_since(info.timestamp().callback);
            gauges.output_delay.report(wait.as_secs_f64());
        };
        port.device.build_output_stream(config, on_data, on_error, Some(STALL))
    })
}

/// Puts a frame on a device's first two channels, or on its only one.
fn spread<T: SizedSample + FromSample<f32>>([left, right]: Frame, channels: &mut [T]) {
    let sides = if channels.len() == 1 { [0.5 * (left + right); 2] } else { [left, right] };
    for (sample, x) in channels.iter_mut().zip(sides.into_iter().chain(std::iter::repeat(0.0))) {
        *sample = T::from_sample(x.clamp(-1.0, CEILING));
    }
}

type OnError = Box<dyn FnMut(cpal::Error) + Send>;

fn start(
    port: &Port,
    context: &Context,
    build: impl FnOnce(StreamConfig, Arc<Health>, OnError) -> Result<cpal::Stream, cpal::Error>,
) -> Result<Stream> {
    let frames = (port.config.sample_rate() * context.buffer_ms / 1000 * port.periods).div_ceil(2);
    let frames = match *port.config.buffer_size() {
        SupportedBufferSize::Range { min, max } => frames.max(min).min(max),
        SupportedBufferSize::Unknown => frames,
    };
    let config = StreamConfig { buffer_size: BufferSize::Fixed(frames), ..port.config.config() };

    let health = Health { epoch: context.epoch, last_callback_s: 0.0.into(), failed: false.into() };
    let health = Arc::new(health);
    let (ailing, gauges) = (Arc::clone(&health), Arc::clone(&context.gauges));
    let on_error = move |error: cpal::Error| match error.kind() {
        ErrorKind::Xrun => gauges.xrun.store(true, Relaxed),
        ErrorKind::RealtimeDenied => {}
        // That includes a stream that the system has moved to another device.
        _ => ailing.failed.store(true, Relaxed),
    };

    let stream = build(config, Arc::clone(&health), Box::new(on_error))?;
    health.beat();
    stream.play()?;
    Ok(Stream { _stream: stream, health })
}

#[cfg(test)]
mod tests {
    use cpal::I24;

    use super::*;

    #[test]
    fn integer_output_saturates_and_further_channels_are_silent() {
        let mut wide = [I24::from_sample_(0.5); 4];
        spread([1.5, -1.5], &mut wide);
        assert_eq!(wide.map(I24::inner), [0x7f_ffff, -0x80_0000, 0, 0]);

        let mut mono = [0u8];
        spread([1.0, 0.0], &mut mono);
        assert_eq!(mono, [192]);
    }
}
