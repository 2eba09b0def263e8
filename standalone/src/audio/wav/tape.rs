//! A WAV file that grows, and is whole after every write.

use std::fs::File;
use std::io::{ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::format::Format;
use super::writer::header;
use super::{Notes, cannot_write};

pub struct Tape {
    file: File,
    path: PathBuf,
    format: Format,
    frames: u64,
    bytes: Vec<u8>,
}

impl Tape {
    /// An empty recording, never in place of another file.
    pub fn create(path: &Path, format: Format) -> Result<Self> {
        let shown = path.display();
        let file = File::create_new(path).map_err(|why| match why.kind() {
            ErrorKind::AlreadyExists => anyhow!("{shown} already exists. Choose another name"),
            _ => {
                anyhow!("cannot create {shown}: {why}. Choose a folder that exists and is writable")
            }
        })?;
        let mut tape = Self { file, path: path.into(), format, frames: 0, bytes: Vec::new() };
        tape.append(&[Vec::new()])?;
        Ok(tape)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn format(&self) -> &Format {
        &self.format
    }

    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.format.rate)
    }

    /// Whether plain WAV could count this many more frames.
    pub fn has_room_for(&self, frames: usize) -> bool {
        self.header_with(frames).starts_with(b"RIFF")
    }

    fn header_with(&self, frames: usize) -> Vec<u8> {
        header(&self.format, &Notes::default(), Some(self.frames + frames as u64), false)
    }

    /// The audio goes first and the header second, so the header never claims what is not there.
    pub fn append(&mut self, channels: &[Vec<f32>]) -> Result<()> {
        let frames = channels[0].len();
        let header = self.header_with(frames);
        let end = header.len() as u64 + self.frames * self.format.frame_bytes() as u64;
        self.format.encode(channels, 0..frames, &mut self.bytes);
        for (offset, bytes) in [(end, &self.bytes), (0, &header)] {
            let placed = self.file.seek(SeekFrom::Start(offset));
            let written = placed.and_then(|_| self.file.write_all(bytes));
            written.map_err(|why| cannot_write(&self.path, why))?;
        }
        self.frames += frames as u64;
        Ok(())
    }
}
