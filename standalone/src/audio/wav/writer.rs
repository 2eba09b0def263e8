//! Writes a WAV file a block at a time, as RF64 (EBU Tech 3306) if it is over 4 GB.

use std::fs::File;
use std::io::{Result, Seek, Write, stdout};
use std::ops::Range;

use super::format::Format;
use super::{Notes, UNKNOWN_SIZE, chunk};

const DS64_BYTES: usize = 28;

pub struct Writer<'a> {
    /// Or else standard output.
    file: Option<&'a File>,
    format: Format,
    notes: Notes,
    is_length_known: bool,
    audio_bytes: u64,
    bytes: Vec<u8>,
}

impl<'a> Writer<'a> {
    /// A copy of a WAV file is given that one's frames, which must all follow, and its notes.
    pub fn new(file: Option<&'a File>, format: &Format, of: Option<(u64, &Notes)>) -> Result<Self> {
        let (frames, notes) = of.unzip();
        let (format, notes) = (format.clone(), notes.cloned().unwrap_or_default());
        let bytes = header(&format, &notes, frames, frames.is_none());
        let writer =
            Self { file, format, notes, is_length_known: of.is_some(), audio_bytes: 0, bytes };
        writer.put(&writer.bytes).map(|()| writer)
    }

    /// Writes this `range` of each channel.
    pub fn write(&mut self, channels: &[Vec<f32>], range: Range<usize>) -> Result<()> {
        self.format.encode(channels, range, &mut self.bytes);
        self.audio_bytes += self.bytes.len() as u64;
        self.put(&self.bytes)
    }

    /// Writes frames that are in its format already.
    pub fn copy(&mut self, bytes: &[u8]) -> Result<()> {
        self.audio_bytes += bytes.len() as u64;
        self.put(bytes)
    }

    pub fn finish(self) -> Result<()> {
        if !self.is_length_known && self.file.is_none() {
            // The header says that the audio runs to the end.
            return stdout().flush();
        }
        self.put(&[&[0][..self.audio_bytes as usize % 2], &self.notes.after_audio].concat())?;
        match self.file {
            None => stdout().flush(),
            Some(_) if self.is_length_known => Ok(()),
            Some(mut file) => {
                let frames = self.audio_bytes / self.format.frame_bytes() as u64;
                file.rewind()?;
                self.put(&header(&self.format, &self.notes, Some(frames), true))
            }
        }
    }

    fn put(&self, bytes: &[u8]) -> Result<()> {
        match self.file {
            Some(mut file) => file.write_all(bytes),
            None => stdout().write_all(bytes),
        }
    }
}

/// All that comes before the audio. If it `keeps_room` for RF64's sizes, its length does not depend
/// on the number of `frames`.
pub(super) fn header(
    format: &Format,
    notes: &Notes,
    frames: Option<u64>,
    keeps_room: bool,
) -> Vec<u8> {
    let short = |size: u64| u32::try_from(size).ok().filter(|_| frames.is_some());
    let field = |size: u64| short(size).unwrap_or(UNKNOWN_SIZE).to_le_bytes();
    let count = frames.unwrap_or(0);
    let audio = count * format.frame_bytes() as u64;
    let fact = if format.integer_bits().is_none() { chunk(b"fact", &field(count)) } else { vec![] };
    let chunks = [&chunk(b"fmt ", &format.chunk), &fact, &notes.before_audio[..]].concat();
    let plain = (12 + chunks.len() + notes.after_audio.len()) as u64 + audio.next_multiple_of(2);
    let roomy = plain + 8 + DS64_BYTES as u64;

    let (id, riff, room, data) = if frames.is_some() && short(roomy).is_none() {
        let sizes = [[roomy, audio, count].map(u64::to_le_bytes).concat(), vec![0; 4]].concat();
        (b"RF64", field(u64::MAX), chunk(b"ds64", &sizes), field(u64::MAX))
    } else if keeps_room {
        (b"RIFF", field(roomy), chunk(b"JUNK", &[0; DS64_BYTES]), field(audio))
    } else {
        (b"RIFF", field(plain), vec![], field(audio))
    };
    [id, &riff, b"WAVE", &room[..], &chunks, b"data", &data].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::wav::Reader;

    #[test]
    fn past_4_gb_the_header_is_rf64_of_the_same_length_and_reads_back() {
        let (format, frames) = (Format::new(48_000, 2, Some(24)).unwrap(), 1 << 30);
        let [short, long] = [9, frames].map(|n| header(&format, &Notes::default(), Some(n), true));
        assert!(short.starts_with(b"RIFF") && long.starts_with(b"RF64"));
        assert_eq!(short.len(), long.len());

        // The audio is a hole, which takes no room.
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&long).unwrap();
        file.seek_relative(6 * frames as i64).unwrap();
        file.write_all(&chunk(b"iXML", b"<x/>")).unwrap();
        let reader = Reader::new(file).unwrap().unwrap();
        assert_eq!((reader.frames, reader.notes.after_audio), (frames, chunk(b"iXML", b"<x/>")));
    }
}
