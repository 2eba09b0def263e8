//! cpal's streams, in whatever sample format and callback size the device has.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{
    BufferSize, ErrorKind, FromSample, InputCallbackInfo, OutputCallbackInfo, SampleFormat,
    SizedSample, StreamConfig, SupportedBufferSize, SupportedStreamConfig,
};

use crate::devices::stream::{Callback, Format, Health, MAX_FRAMES, Stream};

/// How long a driver may take to answer.
const PATIENCE: Option<Duration> = Some(Duration::from_secs(5));
/// The largest 24-bit sample. Beyond it, cpal's conversion wraps.
const CEILING: f32 = 1.0 - 1.0 / (1 << 23) as f32;

pub fn format(config: &SupportedStreamConfig) -> Format {
    Format { rate: config.sample_rate(), channels: config.channels().into() }
}

pub fn open(
    device: &cpal::Device,
    config: &SupportedStreamConfig,
    buffer_ms: u32,
    callback: Callback,
) -> Result<Stream> {
    let frames = format(config).frames_in(buffer_ms);
    let frames = match *config.buffer_size() {
        SupportedBufferSize::Range { min, max } => frames.max(min).min(max),
        SupportedBufferSize::Unknown => frames,
    };
    let build = match config.sample_format() {
        SampleFormat::F32 => build::<f32>,
        SampleFormat::F64 => build::<f64>,
        SampleFormat::I8 => build::<i8>,
        SampleFormat::I16 => build::<i16>,
        SampleFormat::I24 => build::<cpal::I24>,
        SampleFormat::I32 => build::<i32>,
        SampleFormat::I64 => build::<i64>,
        SampleFormat::U8 => build::<u8>,
        SampleFormat::U16 => build::<u16>,
        SampleFormat::U24 => build::<cpal::U24>,
        SampleFormat::U32 => build::<u32>,
        SampleFormat::U64 => build::<u64>,
        other => bail!("its samples are {other}, not PCM. Choose another device"),
    };
    let config = StreamConfig { buffer_size: BufferSize::Fixed(frames), ..config.config() };
    let health = Health::new();
    let stream = build(device, config, callback, Arc::clone(&health))?;
    stream.play()?;
    Ok(Stream { _running: Box::new(stream), health })
}

fn build<T>(
    device: &cpal::Device,
    config: StreamConfig,
    callback: Callback,
    health: Arc<Health>,
) -> Result<cpal::Stream, cpal::Error>
where
    T: SizedSample + FromSample<f32>,
    f32: FromSample<T>,
{
    let ailing = Arc::clone(&health);
    let on_error = move |error: cpal::Error| match error.kind() {
        ErrorKind::Xrun => ailing.note_xrun(),
        ErrorKind::RealtimeDenied => {}
        // That includes a stream that the system has moved to another device.
        _ => ailing.note_failure(),
    };
    let samples_a_second = f64::from(config.sample_rate) * f64::from(config.channels);
    let mut floats = vec![0.0; MAX_FRAMES * usize::from(config.channels)];

    match callback {
        Callback::Input(mut on_input) => {
            let on_data = move |samples: &[T], info: &InputCallbackInfo| {
                let age =
                    info.timestamp().callback.saturating_duration_since(info.timestamp().capture);
                let cue = health
                    .cue((age.as_secs_f64() - samples.len() as f64 / samples_a_second).max(0.0));
                for part in samples.chunks(floats.len()) {
                    floats.iter_mut().zip(part).for_each(|(x, sample)| *x = sample.to_sample());
                    on_input(&floats[..part.len()], cue);
                }
            };
            device.build_input_stream(config, on_data, on_error, PATIENCE)
        }
        Callback::Output(mut on_output) => {
            let on_data = move |samples: &mut [T], info: &OutputCallbackInfo| {
                let wait =
                    info.timestamp().playback.saturating_duration_since(info.timestamp().callback);
                let cue = health.cue(wait.as_secs_f64());
                for part in samples.chunks_mut(floats.len()) {
                    on_output(&mut floats[..part.len()], cue);
                    part.iter_mut().zip(&floats).for_each(|(sample, &x)| *sample = saturated(x));
                }
            };
            device.build_output_stream(config, on_data, on_error, PATIENCE)
        }
    }
}

fn saturated<T: FromSample<f32>>(x: f32) -> T {
    T::from_sample_(x.clamp(-1.0, CEILING))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integer_output_saturates_and_never_wraps() {
        assert_eq!([1.5, -1.5].map(|x| saturated::<cpal::I24>(x).inner()), [0x7f_ffff, -0x80_0000]);
        assert_eq!([1.5, 0.0, -1.5].map(saturated::<u8>), [255, 128, 0]);
    }
}
