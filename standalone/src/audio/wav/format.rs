//! The `fmt ` chunk, and the sample encodings that it names.

use std::fmt;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use sordino_dsp::MAX_CHANNELS;

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xfffe;
/// What follows the tag in an extensible format's GUID.
const GUID_TAIL: [u8; 12] = [0, 0, 0x10, 0, 0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71];
/// The usual layouts of three to eight channels, which FLAC, Vorbis and Opus share.
const SPEAKERS: [u32; 6] = [0x7, 0x33, 0x37, 0x3f, 0x70f, 0x63f];
/// Of an integer sample that is left-aligned in 32 bits.
const FULL_SCALE: f32 = 2_147_483_648.0;

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    U8,
    I16,
    I24,
    I32,
    F32,
    F64,
}

#[derive(Clone)]
pub struct Format {
    pub rate: u32,
    pub channels: usize,
    encoding: Encoding,
    sample_bytes: usize,
    /// The chunk as it was read, so that a copy keeps the speaker layout too.
    pub(super) chunk: Vec<u8>,
}

impl Format {
    /// Integers that hold this many `bits`, or with none, 32-bit floats, which cannot clip.
    pub fn new(rate: u32, channels: usize, bits: Option<u32>) -> Result<Self> {
        let sample_bytes = bits.map_or(4, |bits| bits.div_ceil(8).clamp(1, 4) as usize);
        let tag = if bits.is_some() { PCM } else { FLOAT };
        let pair = |low: usize, high: usize| (low | high << 16) as u32;
        let frame_bytes = channels * sample_bytes;
        let fields = [
            pair(if channels > 2 { EXTENSIBLE } else { tag }.into(), channels),
            rate,
            rate.saturating_mul(frame_bytes as u32),
            pair(frame_bytes, 8 * sample_bytes),
        ];
        let mut chunk = fields.map(u32::to_le_bytes).concat();
        // Any format but plain PCM says how many more bytes follow.
        if channels > 2 {
            let speakers = SPEAKERS.get(channels - 3).copied().unwrap_or(0);
            chunk.extend(
                [pair(22, 8 * sample_bytes), speakers, tag.into()].map(u32::to_le_bytes).concat(),
            );
            chunk.extend(GUID_TAIL);
        } else if tag != PCM {
            chunk.extend([0, 0]);
        }
        Self::parse(chunk)?.context("its samples have an unknown width")
    }

    /// Gives nothing for an encoding that is not plain integers or floats.
    pub(super) fn parse(chunk: Vec<u8>) -> Result<Option<Self>> {
        ensure!(chunk.len() >= 16, "its format chunk is cut short");
        let word = |at: usize| u16::from_le_bytes([chunk[at], chunk[at + 1]]);
        let tag = if word(0) == EXTENSIBLE && chunk.len() >= 26 { word(24) } else { word(0) };
        let (channels, frame_bytes, bits) = (usize::from(word(2)), usize::from(word(12)), word(14));
        let rate = u32::from(word(4)) | u32::from(word(6)) << 16;
        ensure!(
            (1..=MAX_CHANNELS).contains(&channels),
            "it has {channels} channels, not 1 to {MAX_CHANNELS}"
        );

        let sample_bytes = (frame_bytes / channels).max(bits.div_ceil(8).into());
        let encoding = match (tag, sample_bytes) {
            (PCM, 1) => Encoding::U8,
            (PCM, 2) => Encoding::I16,
            (PCM, 3) => Encoding::I24,
            (PCM, 4) => Encoding::I32,
            (FLOAT, 4) => Encoding::F32,
            (FLOAT, 8) => Encoding::F64,
            _ => return Ok(None),
        };
        Ok(Some(Self { rate, channels, encoding, sample_bytes, chunk }))
    }

    pub(super) fn frame_bytes(&self) -> usize {
        self.channels * self.sample_bytes
    }

    /// Nothing, for floats.
    pub fn integer_bits(&self) -> Option<u32> {
        let is_float = matches!(self.encoding, Encoding::F32 | Encoding::F64);
        (!is_float).then_some(8 * self.sample_bytes as u32)
    }

    /// Fills the start of each channel from whole frames of `bytes`.
    pub(super) fn decode(&self, bytes: &[u8], channels: &mut [Vec<f32>]) {
        match self.encoding {
            Encoding::U8 => split(bytes, channels, |[b]| from_integer([b ^ 0x80])),
            Encoding::I16 => split(bytes, channels, from_integer::<2>),
            Encoding::I24 => split(bytes, channels, from_integer::<3>),
            Encoding::I32 => split(bytes, channels, from_integer::<4>),
            Encoding::F32 => split(bytes, channels, f32::from_le_bytes),
            Encoding::F64 => split(bytes, channels, |b| f64::from_le_bytes(b) as f32),
        }
    }

    /// Replaces `bytes` with this `range` of the channels. Integers saturate.
    pub(super) fn encode(&self, channels: &[Vec<f32>], range: Range<usize>, bytes: &mut Vec<u8>) {
        bytes.resize(range.len() * self.frame_bytes(), 0);
        match self.encoding {
            Encoding::U8 => join(channels, range, bytes, |x| [to_integer::<1>(x)[0] ^ 0x80]),
            Encoding::I16 => join(channels, range, bytes, to_integer::<2>),
            Encoding::I24 => join(channels, range, bytes, to_integer::<3>),
            Encoding::I32 => join(channels, range, bytes, to_integer::<4>),
            Encoding::F32 => join(channels, range, bytes, f32::to_le_bytes),
            Encoding::F64 => join(channels, range, bytes, |x| f64::from(x).to_le_bytes()),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.channels {
            1 => write!(f, "mono")?,
            2 => write!(f, "stereo")?,
            count => write!(f, "{count} channels")?,
        }
        let float = if self.integer_bits().is_none() { " float" } else { "" };
        write!(f, ", {} Hz, {}-bit{float}", self.rate, 8 * self.sample_bytes)
    }
}

fn from_integer<const N: usize>(bytes: [u8; N]) -> f32 {
    let mut aligned = [0; 4];
    aligned[4 - N..].copy_from_slice(&bytes);
    i32::from_le_bytes(aligned) as f32 / FULL_SCALE
}

fn to_integer<const N: usize>(x: f32) -> [u8; N] {
    // Adding this rounds to the nearest integer, and leaves that in the low bytes.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let steps = (1u64 << (8 * N - 1)) as f64;
    let bytes = ((f64::from(x) * steps).clamp(-steps, steps - 1.0) + ROUNDER).to_le_bytes();
    std::array::from_fn(|i| bytes[i])
}

fn split<const N: usize>(bytes: &[u8], channels: &mut [Vec<f32>], decode: impl Fn([u8; N]) -> f32) {
    let (samples, count) = (bytes.as_chunks::<N>().0, channels.len());
    if let [mono] = channels {
        return mono.iter_mut().zip(samples).for_each(|(x, &sample)| *x = decode(sample));
    }
    for (q, channel) in channels.iter_mut().enumerate() {
        channel
            .iter_mut()
            .zip(samples.chunks_exact(count))
            .for_each(|(x, frame)| *x = decode(frame[q]));
    }
}

fn join<const N: usize>(
    channels: &[Vec<f32>],
    range: Range<usize>,
    bytes: &mut [u8],
    encode: impl Fn(f32) -> [u8; N],
) {
    let samples = bytes.as_chunks_mut::<N>().0;
    if let [mono] = channels {
        return samples.iter_mut().zip(&mono[range]).for_each(|(sample, &x)| *sample = encode(x));
    }
    for (q, channel) in channels.iter().enumerate() {
        let frames = samples.chunks_exact_mut(channels.len());
        frames.zip(&channel[range.clone()]).for_each(|(frame, &x)| frame[q] = encode(x));
    }
}
