//! Reads any audio file a block at a time. Its content says what it is, and its name does not.

use std::fmt;
use std::fs::File;
use std::io::{self, IsTerminal, Seek};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use sordino_dsp::RATES;

use super::decoder::Decoder;
use super::resampler::Resampler;
use super::wav::{self, Format, Notes};

/// The name that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

const REMEDY: &str = "Export it again as a WAV or FLAC file";

/// The error for content that is no kind of audio.
#[derive(Debug)]
pub struct NotAudio;

impl fmt::Display for NotAudio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "it is not WAV, AIFF, FLAC, MP3, Vorbis, Opus or M4A audio. {REMEDY}")
    }
}

impl std::error::Error for NotAudio {}

enum Source {
    Wav(wav::Reader),
    Coded(Box<Decoder>),
}

impl Source {
    fn open(mut file: &File) -> Result<Self> {
        file.rewind()?;
        if let Some(wav) = wav::Reader::new(file.try_clone()?)? {
            return Ok(Self::Wav(wav));
        }
        Ok(Self::Coded(Box::new(Decoder::new(file)?)))
    }

    fn read(&mut self, channels: &mut [Vec<f32>]) -> Result<usize> {
        match self {
            Self::Wav(wav) => wav.read(channels),
            Self::Coded(decoder) => decoder.read(channels),
        }
    }
}

pub struct Reader {
    file: File,
    name: String,
    source: Source,
    /// The rate that it is read at, and the way there.
    resampler: Option<(u32, Resampler)>,
    /// The frames that are left out at the start.
    trimmed: usize,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let is_piped = path == STANDARD_STREAM;
        let name = if is_piped { "standard input".into() } else { path.display().to_string() };
        ensure!(is_piped || !path.is_dir(), "{name} is a folder. Name an audio file");
        ensure!(
            !(is_piped && io::stdin().is_terminal()),
            "{name} is the terminal. Pipe a file in, or name one"
        );
        let file = if is_piped {
            spool(io::stdin())
        } else if path.is_file() {
            File::open(path)
        } else {
            File::open(path).and_then(spool)
        };
        let file = file
            .map_err(|why| anyhow!("cannot open {name}: {why}. Check its name and permissions"))?;
        let source = Source::open(&file).map_err(|why| {
            let why = if why.is::<NotAudio>() { why } else { anyhow!("{why}. {REMEDY}") };
            why.context(format!("cannot read {name}"))
        })?;
        Ok(Self { file, name, source, resampler: None, trimmed: 0 })
    }

    /// From now on, it is read at `rate`.
    pub fn at_rate(mut self, rate: u32) -> Result<Self> {
        let Format { rate: own, channels, .. } = *self.format();
        ensure!(
            (RATES.start() / 8.0..=2.0 * RATES.end()).contains(&(own as f32)),
            "{} claims a rate of {own} Hz. Export it again at {rate} Hz",
            self.name
        );
        if own != rate {
            self.resampler = Some((rate, Resampler::new(own, rate, channels)?));
        }
        Ok(self)
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file's own format, or for a lossy one, floating point.
    pub fn format(&self) -> &Format {
        match &self.source {
            Source::Wav(wav) => &wav.format,
            Source::Coded(decoder) => &decoder.format,
        }
    }

    /// A WAV file's exact length, and the chunks that go with its audio.
    pub(super) fn as_wav(&self) -> Option<(u64, &Notes)> {
        let Source::Wav(wav) = &self.source else { return None };
        Some((wav.frames, &wav.notes))
    }

    /// The last block as a WAV file stores it.
    pub fn stored(&self) -> Option<&[u8]> {
        let Source::Wav(wav) = &self.source else { return None };
        Some(&wav.bytes)
    }

    /// About how long it is, if it says.
    pub fn expected_frames(&self) -> Option<u64> {
        match &self.source {
            Source::Wav(wav) => Some(wav.frames),
            Source::Coded(decoder) => decoder.expected_frames,
        }
    }

    /// How many stretches could not be decoded so far, and were read as silence.
    pub fn damaged_stretches(&self) -> u64 {
        if let Source::Coded(decoder) = &self.source { decoder.damaged } else { 0 }
    }

    /// Goes back to the first frame.
    pub fn rewind(&mut self) -> Result<()> {
        self.source = Source::open(&self.file)?;
        let Format { rate: own, channels, .. } = *self.format();
        if let Some((rate, resampler)) = &mut self.resampler {
            *resampler = Resampler::new(own, *rate, channels)?;
        }
        self.read(&mut vec![vec![0.0; self.trimmed]; channels]).map(drop)
    }

    /// Leaves out the first `frames` for good, and rewinds.
    pub fn trim(&mut self, frames: usize) -> Result<()> {
        self.trimmed += frames;
        self.rewind()
    }

    /// Fills `channels`, with silence past the file's end. Returns how many frames were audio.
    pub fn read(&mut self, channels: &mut [Vec<f32>]) -> Result<usize> {
        let frames = match &mut self.resampler {
            Some((_, resampler)) => resampler.read(channels, |input| self.source.read(input)),
            None => self.source.read(channels),
        };
        let frames = frames.with_context(|| format!("cannot read all of {}", self.name))?;
        channels.iter_mut().for_each(|channel| channel[frames..].fill(0.0));
        Ok(frames)
    }
}

/// A pipe's content as a nameless temporary file, which can be read twice, and from its end.
fn spool(mut pipe: impl io::Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut pipe, &mut file)?;
    Ok(file)
}
