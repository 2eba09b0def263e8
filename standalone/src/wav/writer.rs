//! Writes a WAV file of a known length a block at a time.

use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::format::Format;

pub struct Writer<'a> {
    file: &'a File,
    path: &'a Path,
    format: &'a Format,
    /// Chunks start at even offsets, so an odd one is followed by a byte.
    needs_pad: bool,
    clipped: u64,
    bytes: Vec<u8>,
}

impl<'a> Writer<'a> {
    /// Starts `file`, which messages call `path`. Exactly `frames` must follow.
    pub fn new(file: &'a File, path: &'a Path, format: &'a Format, frames: u64) -> Result<Self> {
        let (bytes, needs_pad) =
            (header(format, frames)?, frames * format.frame_bytes() as u64 % 2 == 1);
        let mut writer = Self { file, path, format, needs_pad, clipped: 0, bytes };
        writer.flush()?;
        Ok(writer)
    }

    /// Writes this `range` of each channel.
    pub fn write(&mut self, channels: &[Vec<f32>], range: Range<usize>) -> Result<()> {
        if !self.format.is_float() {
            let over = |channel: &Vec<f32>| {
                channel[range.clone()].iter().filter(|x| x.abs() > 1.0).count()
            };
            self.clipped += channels.iter().map(over).sum::<usize>() as u64;
        }
        self.format.encode(channels, range, &mut self.bytes);
        self.flush()
    }

    /// Returns how many samples were over full scale and had to be clipped.
    pub fn finish(mut self) -> Result<u64> {
        self.bytes = vec![0; self.needs_pad.into()];
        self.flush()?;
        Ok(self.clipped)
    }

    fn flush(&mut self) -> Result<()> {
        self.file.write_all(&self.bytes).map_err(|why| cannot_write(self.path, why))
    }
}

/// All that comes before `frames` of audio. Its length does not depend on their number.
pub(super) fn header(format: &Format, frames: u64) -> Result<Vec<u8>> {
    let audio_bytes = frames * format.frame_bytes() as u64;
    let mut chunks = chunk(b"fmt ", &format.chunk);
    if format.is_float() {
        chunks.extend(chunk(b"fact", &(frames as u32).to_le_bytes()));
    }
    let riff_bytes = u32::try_from(12 + chunks.len() as u64 + audio_bytes.next_multiple_of(2))
        .ok()
        .context("the audio is over the 4 GB that a WAV file holds. Split it first")?;
    let (riff_size, audio_size) = (riff_bytes.to_le_bytes(), (audio_bytes as u32).to_le_bytes());
    Ok([b"RIFF", &riff_size, b"WAVE", &chunks[..], b"data", &audio_size].concat())
}

pub(super) fn cannot_write(path: &Path, why: std::io::Error) -> anyhow::Error {
    anyhow!("cannot write {}: {why}. Free some space, or choose another drive", path.display())
}

fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}
