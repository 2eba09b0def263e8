//! Finds the audio in a WAV file, whatever its sizes claim, and reads it a block at a time.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use anyhow::{Context, Result, ensure};

use super::format::Format;
use super::{Notes, UNKNOWN_SIZE, chunk};

/// Real files have a handful of chunks, of a few megabytes if they hold a picture.
const MAX_CHUNKS: usize = 1000;
const MAX_NOTES_BYTES: u64 = 16 << 20;
/// The longest format chunk in use has 50 bytes.
const MAX_FORMAT_BYTES: u64 = 1024;
/// Recorders fill the last sector with zeros.
const MAX_PADDING_BYTES: u64 = 4096;
/// Filler, and what describes the old samples: their count, peaks and checksum.
const DROPPED: [&[u8; 4]; 10] =
    [b"JUNK", b"junk", b"PAD ", b"FLLR", b"fact", b"PEAK", b"levl", b"MD5 ", b"data", b"fmt "];

pub struct Reader {
    pub format: Format,
    pub frames: u64,
    pub notes: Notes,
    /// The last block.
    pub bytes: Vec<u8>,
    file: File,
    unread: u64,
}

impl Reader {
    /// Gives nothing for a file that is not WAV, or whose samples are compressed.
    pub fn new(mut file: File) -> Result<Option<Self>> {
        let mut chunks = Chunks { length: file.metadata()?.len(), file: &file };
        ensure!(chunks.length > 0, "it is empty");
        let riff = chunks.bytes(0, 12)?;
        if !matches!(riff.get(..4), Some(b"RIFF" | b"RF64" | b"BW64")) || !riff.ends_with(b"WAVE") {
            return Ok(None);
        }

        let (mut format, mut audio, mut notes) = (None, None, Notes::default());
        let (mut at, mut long_size, mut count) = (12, None, 0);
        while let Some((id, mut size)) = chunks.header(at) {
            if audio.is_some() && !chunks.has_name(at) {
                break;
            }
            let start = at + 8;
            match &id {
                b"ds64" => long_size = chunks.bytes(start + 8, 8)?.try_into().ok(),
                b"fmt " if format.is_none() => {
                    format = Format::parse(chunks.bytes(start, size.min(MAX_FORMAT_BYTES))?)?;
                    if format.is_none() {
                        return Ok(None);
                    }
                }
                b"data" if audio.is_none() => {
                    let unknown = long_size.map_or(u64::MAX, u64::from_le_bytes);
                    let stated = if size == u64::from(UNKNOWN_SIZE) { unknown } else { size };
                    size = chunks.audio_size(start, stated)?;
                    audio = Some((start, size));
                }
                id if DROPPED.contains(&id) || start + size > chunks.length => {}
                _ => {
                    let held = (notes.before_audio.len() + notes.after_audio.len()) as u64;
                    ensure!(
                        held + size <= MAX_NOTES_BYTES,
                        "it has over {} MB of tags and other chunks",
                        MAX_NOTES_BYTES >> 20
                    );
                    let side = match audio {
                        None => &mut notes.before_audio,
                        Some(_) => &mut notes.after_audio,
                    };
                    side.extend(chunk(&id, &chunks.bytes(start, size)?));
                }
            }
            (at, count) = (chunks.after(start, size), count + 1);
            ensure!(count <= MAX_CHUNKS, "it has over {MAX_CHUNKS} chunks");
        }

        let (start, size) = audio.context("it ends before its audio")?;
        let format = format.context("it does not say what format its audio has")?;
        let frames = size / format.frame_bytes() as u64;
        file.seek(SeekFrom::Start(start))?;
        Ok(Some(Self { format, frames, notes, bytes: Vec::new(), file, unread: frames }))
    }

    /// Fills the start of `channels`, and returns with how many frames.
    pub fn read(&mut self, channels: &mut [Vec<f32>]) -> Result<usize> {
        let frames = self.unread.min(channels[0].len() as u64) as usize;
        self.unread -= frames as u64;
        self.bytes.resize(frames * self.format.frame_bytes(), 0);
        self.file.read_exact(&mut self.bytes).context("check its drive, and try again")?;
        self.format.decode(&self.bytes, channels);
        Ok(frames)
    }
}

struct Chunks<'a> {
    file: &'a File,
    length: u64,
}

impl Chunks<'_> {
    /// As many of these as the file has.
    fn bytes(&mut self, at: u64, count: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.seek(SeekFrom::Start(at))?;
        self.file.take(count).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn header(&mut self, at: u64) -> Option<([u8; 4], u64)> {
        let bytes = self.bytes(at, 8).ok()?;
        let (id, size) = bytes.split_first_chunk()?;
        Some((*id, u32::from_le_bytes(size.try_into().ok()?).into()))
    }

    fn has_name(&mut self, at: u64) -> bool {
        let is_letter = |c: &u8| c.is_ascii_alphanumeric() || b" _-".contains(c);
        self.header(at).is_some_and(|(id, _)| id.iter().all(is_letter))
    }

    /// Where the next chunk starts. An odd one is followed by a pad byte, which some writers forget.
    fn after(&mut self, start: u64, size: u64) -> u64 {
        start + size + u64::from(size % 2 == 1 && !self.has_name(start + size))
    }

    /// A pipe states too large a size. A recorder that crashed leaves zero or an old one, and then
    /// what follows that much audio is more audio.
    fn audio_size(&mut self, start: u64, stated: u64) -> Result<u64> {
        let rest = self.length - start;
        if stated >= rest {
            return Ok(rest);
        }
        let next = self.after(start, stated);
        let (left, tail) = (self.length - next, self.bytes(next, MAX_PADDING_BYTES)?);
        let is_chunk = self.has_name(next)
            && self.header(next).is_some_and(|(id, size)| {
                size + 8 <= left || [b"LIST", b"id3 ", b"ID3 ", b"iXML", b"cue "].contains(&&id)
            });
        let is_tag = [&b"ID3"[..], b"TAG", b"APETAGEX"].iter().any(|tag| tail.starts_with(tag));
        let is_padding = left < 8 || left <= MAX_PADDING_BYTES && tail.iter().all(|&b| b == 0);
        Ok(if is_chunk || is_tag || is_padding && stated > 0 { stated } else { rest })
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::audio::wav::writer::header;

    #[test]
    fn whatever_the_damage_it_claims_no_more_than_is_there_in_little_memory() {
        let format = Format::new(48_000, 6, Some(24)).unwrap();
        let notes =
            Notes { before_audio: chunk(b"bext", b"odd"), after_audio: chunk(b"cue ", b"") };
        let (mut random, mut file) = (fastrand::Rng::with_seed(1), tempfile::tempfile().unwrap());
        let mut opened = 0;
        for round in 0..10_000 {
            // Half of them are RF64.
            let head = header(&format, &notes, Some(4 << (round % 2 * 30)), true);
            let mut bytes = [&head[..], &[1; 72], &notes.after_audio].concat();
            for _ in 0..3 {
                let (at, byte) = (random.usize(..bytes.len()), random.u8(..));
                let end = bytes.len().min(at + [1, 1, 4, 8][random.usize(..4)]);
                bytes[at..end].fill([0, 255, byte][random.usize(..3)]);
            }
            bytes.truncate(random.usize(..4 * bytes.len()));
            file.rewind().and_then(|()| file.write_all(&bytes)).unwrap();
            file.set_len(bytes.len() as u64).unwrap();

            let used = allocation_counter::measure(|| {
                if let Ok(Some(mut reader)) = Reader::new(file.try_clone().unwrap()) {
                    let mut block = vec![vec![0.0; bytes.len()]; reader.format.channels];
                    assert_eq!(reader.read(&mut block).unwrap() as u64, reader.frames);
                    opened += 1;
                }
            });
            assert!(used.bytes_max < 100_000, "round {round}");
        }
        assert!(opened > 1_000, "only {opened} were still audio");
    }
}
