//! Writes WAV or FLAC a block at a time, with dither where samples are integers.

use std::fs::File;
use std::io::BufWriter;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use flac_codec::encode::{FlacChannelWriter, Options};

use super::reader::Reader;
use super::wav::{self, Format, cannot_write};

/// The extensions of what can be read and not written.
const READ_ONLY: [&str; 10] =
    ["aac", "aif", "aifc", "aiff", "caf", "m4a", "mp3", "oga", "ogg", "opus"];
const MAX_FLAC_CHANNELS: usize = 8;
/// Many players stop there, and so does the engine's precision.
const MAX_BITS: u32 = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Wav,
    Flac,
}

impl Container {
    /// The one that a name promises.
    pub fn of(path: &Path) -> Result<Self> {
        ensure!(
            !has_extension(path, &READ_ONLY),
            "{} names a format that Sordino does not write. End it with .wav or .flac",
            path.display()
        );
        Ok(if has_extension(path, &["flac"]) { Self::Flac } else { Self::Wav })
    }
}

pub fn has_audio_extension(path: &Path) -> bool {
    has_extension(path, &READ_ONLY) || has_extension(path, &["wav", "bwf", "rf64", "flac"])
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    known.iter().any(|known| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known)))
}

enum Sink<'a> {
    Wav(wav::Writer<'a>),
    Flac(Box<FlacChannelWriter<BufWriter<&'a File>>>),
}

pub struct Writer<'a> {
    pub format: Format,
    /// How many samples were over full scale, and had to be clipped.
    pub clipped: u64,
    sink: Sink<'a>,
    path: &'a Path,
    dither: fastrand::Rng,
}

impl<'a> Writer<'a> {
    /// Starts a file like `input`, which `path` names. With no `file`, it goes to standard output.
    pub fn new(file: Option<&'a File>, path: &'a Path, input: &Reader) -> Result<Self> {
        let mut format = input.format().clone();
        let sink = match (file, Container::of(path)?) {
            (Some(file), Container::Flac) => {
                let Format { rate, channels, .. } = format;
                ensure!(
                    channels <= MAX_FLAC_CHANNELS,
                    "FLAC holds up to {MAX_FLAC_CHANNELS} channels, not {channels}. Write a .wav"
                );
                let bits = format.integer_bits().unwrap_or(MAX_BITS).min(MAX_BITS);
                format = Format::new(rate, channels, Some(bits))?;
                let (file, options) = (BufWriter::new(file), Options::default());
                let flac = FlacChannelWriter::new(file, options, rate, bits, channels as u8, None);
                Sink::Flac(Box::new(flac.map_err(|why| cannot_write(path, why))?))
            }
            _ => Sink::Wav(
                wav::Writer::new(file, &format, input.as_wav())
                    .map_err(|why| cannot_write(path, why))?,
            ),
        };
        Ok(Self { format, clipped: 0, sink, path, dither: fastrand::Rng::with_seed(1) })
    }

    /// Writes this `range` of each channel, which it may change.
    pub fn write(&mut self, channels: &mut [Vec<f32>], range: Range<usize>) -> Result<()> {
        let steps = self.format.integer_bits().map(|bits| 2f32.powi(bits as i32 - 1));
        if let Some(steps) = steps {
            for channel in &mut *channels {
                let samples = &mut channel[range.clone()];
                self.clipped += samples.iter().filter(|x| x.abs() > 1.0).count() as u64;
                dither(samples, steps, &mut self.dither);
            }
        }
        match &mut self.sink {
            Sink::Wav(wav) => {
                wav.write(channels, range).map_err(|why| cannot_write(self.path, why))
            }
            Sink::Flac(flac) => {
                let steps = steps.unwrap_or(1.0);
                let integer =
                    |x: &f32| (x * steps).clamp(-steps, steps - 1.0).round_ties_even() as i32;
                let integers = |x: &Vec<f32>| x[range.clone()].iter().map(integer).collect();
                let block: Vec<Vec<i32>> = channels.iter().map(integers).collect();
                flac.write(block).map_err(|why| cannot_write(self.path, why))
            }
        }
    }

    /// Writes `input`'s last block byte for byte, if both are WAV. Returns whether it did.
    pub fn copy(&mut self, input: &Reader) -> Result<bool> {
        let (Sink::Wav(wav), Some(bytes)) = (&mut self.sink, input.stored()) else {
            return Ok(false);
        };
        wav.copy(bytes).map(|()| true).map_err(|why| cannot_write(self.path, why))
    }

    pub fn finish(self) -> Result<()> {
        match self.sink {
            Sink::Wav(wav) => wav.finish().map_err(|why| cannot_write(self.path, why)),
            Sink::Flac(flac) => flac.finalize().map_err(|why| match why {
                flac_codec::Error::Io(why) => cannot_write(self.path, why),
                why => anyhow!("cannot write {} as FLAC: {why}. Write a .wav", self.path.display()),
            }),
        }
    }
}

/// Adds triangular noise of one step either way, so that rounding leaves hiss and no distortion.
/// A sample that needs no rounding gets none, so silence stays silent and a bypass exact.
fn dither(samples: &mut [f32], steps: f32, random: &mut fastrand::Rng) {
    let scale = 1.0 / (65_536.0 * steps);
    for x in samples {
        let (bits, level) = (random.u32(..), *x * steps);
        let noise = f32::from(bits as u16) - f32::from((bits >> 16) as u16);
        *x += if level == level as i32 as f32 { 0.0 } else { noise * scale };
    }
}
