//! Reads a WAV file a block at a time.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::format::Format;

/// Real files have a handful of chunks ahead of the audio.
const MAX_CHUNKS: usize = 1000;
/// The longest format chunk in use has 40 bytes.
const MAX_FORMAT_BYTES: u64 = 1024;

pub struct Reader {
    file: File,
    path: PathBuf,
    format: Format,
    frames: u64,
    unread: u64,
    bytes: Vec<u8>,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let shown = path.display();
        ensure!(
            path.is_file() || !path.exists(),
            "{shown} is a folder or a device. Name a WAV file"
        );
        let mut file = File::open(path)
            .map_err(|why| anyhow!("cannot open {shown}: {why}. Check its name and permissions"))?;
        let (format, bytes) = find_audio(&mut file).map_err(|why| {
            anyhow!(
                "cannot read {shown}: {why}. Export it again as a PCM or floating-point WAV file"
            )
        })?;
        let frames = bytes / format.frame_bytes() as u64;
        Ok(Self { file, path: path.into(), format, frames, unread: frames, bytes: Vec::new() })
    }

    pub fn format(&self) -> &Format {
        &self.format
    }

    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Goes back to the first frame.
    pub fn rewind(&mut self) -> Result<()> {
        let read = (self.frames - self.unread) * self.format.frame_bytes() as u64;
        self.file.seek_relative(-(read as i64))?;
        self.unread = self.frames;
        Ok(())
    }

    /// Leaves out the next `frames` for good.
    pub fn trim(&mut self, frames: u64) -> Result<()> {
        let frames = frames.min(self.unread);
        self.file.seek_relative((frames * self.format.frame_bytes() as u64) as i64)?;
        (self.frames, self.unread) = (self.frames - frames, self.unread - frames);
        Ok(())
    }

    /// Fills `channels`, with silence past the file's end. Returns how many frames were audio.
    pub fn read(&mut self, channels: &mut [Vec<f32>]) -> Result<usize> {
        let frames = self.unread.min(channels[0].len() as u64) as usize;
        self.unread -= frames as u64;
        self.bytes.resize(frames * self.format.frame_bytes(), 0);
        self.file.read_exact(&mut self.bytes).with_context(|| {
            format!("cannot read all of {}. Check its drive, and try again", self.path.display())
        })?;
        self.format.decode(&self.bytes, channels);
        channels.iter_mut().for_each(|channel| channel[frames..].fill(0.0));
        Ok(frames)
    }
}

/// Leaves `file` at the first sample, and returns the format and how many bytes of audio follow.
fn find_audio(file: &mut File) -> Result<(Format, u64)> {
    let length = file.metadata()?.len();
    ensure!(length > 0, "it is empty");
    let mut riff = [0; 12];
    let is_wav = file.read_exact(&mut riff).is_ok() && &riff[8..] == b"WAVE";
    ensure!(is_wav, "it is not a WAV file");
    ensure!(&riff[..4] == b"RIFF", "it is {}, not plain WAV", riff[..4].escape_ascii());

    let mut format = None;
    for _ in 0..MAX_CHUNKS {
        let (id, size) = chunk_header(file).context("it ends before its audio")?;
        let start = file.stream_position()?;
        match &id {
            b"fmt " => {
                let mut chunk = Vec::new();
                file.take(size.min(MAX_FORMAT_BYTES)).read_to_end(&mut chunk)?;
                format = Some(Format::parse(chunk)?);
            }
            b"data" => {
                // A recorder that crashed leaves a size of zero, and a pipe one that is too large.
                let rest = length - start;
                let unknown =
                    size == u64::from(u32::MAX) || size == 0 && !starts_a_chunk(file, rest);
                file.seek(SeekFrom::Start(start))?;
                let format = format.context("its audio comes before any format")?;
                return Ok((format, if unknown { rest } else { size.min(rest) }));
            }
            _ => {}
        }
        file.seek(SeekFrom::Start(start + size.next_multiple_of(2)))?;
    }
    bail!("it has no audio in its first {MAX_CHUNKS} chunks")
}

fn chunk_header(file: &mut File) -> Option<([u8; 4], u64)> {
    let (mut id, mut size) = ([0; 4], [0; 4]);
    file.read_exact(&mut id).and_then(|()| file.read_exact(&mut size)).ok()?;
    Some((id, u32::from_le_bytes(size).into()))
}

/// Whether the `rest` of the file is more chunks, as after audio that really is empty.
fn starts_a_chunk(file: &mut File, rest: u64) -> bool {
    let is_name = |id: [u8; 4]| id.iter().all(|&c| c.is_ascii_alphanumeric() || c == b' ');
    chunk_header(file).is_some_and(|(id, size)| is_name(id) && size < rest)
}
