//! Everything but plain WAV, through Symphonia.

use std::fs::File;
use std::io::Seek;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, Track};
use symphonia::core::io::{
    MediaSource, MediaSourceStream, MediaSourceStreamOptions, ReadOnlySource,
};
use symphonia::core::meta::MetadataOptions;

use super::edit_list;
use super::packets::Packets;
use super::queue::Queue;
use super::reader::NotAudio;
use super::wav::Format;

/// No codec's packet is longer, so a damaged one cannot ask for more silence than this.
const MAX_PACKET_FRAMES: u64 = 1 << 16;

pub struct Decoder {
    pub format: Format,
    pub expected_frames: Option<u64>,
    pub damaged: u64,
    packets: Packets,
    /// The packet that showed the format, which containers do not always state.
    first: Option<Vec<Vec<f32>>>,
    /// The frames that are the recording and not the encoder's padding, and how many have come.
    kept: Range<u64>,
    decoded: u64,
    queue: Queue,
}

impl Decoder {
    pub fn new(file: &File) -> Result<Self> {
        // If it can seek, Symphonia looks to the end of an AIFF or M4A file, and refuses one that
        // was cut off.
        Self::through(Box::new(file.try_clone()?), file.try_clone()?).or_else(|why| {
            let stream = ReadOnlySource::new(file.try_clone()?);
            Self::through(Box::new(stream), file.try_clone()?).or(Err(why))
        })
    }

    fn through(source: Box<dyn MediaSource>, mut file: File) -> Result<Self> {
        let edit_s = edit_list::of_mp4(&file);
        file.rewind()?;
        let stream = MediaSourceStream::new(source, MediaSourceStreamOptions::default());
        let (formats, tags) = (FormatOptions::default(), MetadataOptions::default());
        let container =
            match symphonia::default::get_probe().probe(&Hint::new(), stream, formats, tags) {
                Ok(container) => container,
                Err(Error::Unsupported(why)) if why.contains("probe") => bail!(NotAudio),
                Err(why) => bail!("it is damaged or of an unusual kind ({why})"),
            };
        let mut packets = Packets::new(file, container)?;
        let track = packets.track.clone();

        let (mut first, mut lost) = (vec![], 0);
        let rate = loop {
            let (packet, _) = packets.next()?.context("it has no audio that can be decoded")?;
            match packets.codec.decode(&packet, &mut first) {
                Some(rate) => break rate,
                None => lost += 1,
            }
        };
        let bits = track.codec_params.as_ref().and_then(|p| p.audio()?.bits_per_sample);
        let format = Format::new(rate, first.len(), bits.filter(|_| is_lossless(&track)))?;
        let kept = edit_list::of_itunes(&mut *packets.container)
            .or_else(|| edit_s.map(|edit_s| edit_list::in_frames(edit_s, rate, &track)))
            .unwrap_or(0..u64::MAX);
        Ok(Self {
            format,
            expected_frames: track.num_frames,
            damaged: lost,
            packets,
            first: Some(first),
            kept,
            decoded: 0,
            queue: Queue::default(),
        })
    }

    pub fn read(&mut self, channels: &mut [Vec<f32>]) -> Result<usize> {
        let Format { rate, channels: width, .. } = self.format;
        self.queue.read(channels, |block| {
            if let Some(first) = self.first.take() {
                *block = first;
            } else {
                let Some((packet, gap)) = self.packets.next()? else { return Ok(None) };
                let found = self.packets.codec.decode(&packet, block).unwrap_or_else(|| {
                    // Silence keeps what follows in time.
                    self.damaged += 1;
                    *block =
                        vec![vec![0.0; packet.dur.get().min(MAX_PACKET_FRAMES) as usize]; width];
                    rate
                });
                ensure!(
                    (found, block.len()) == (rate, width),
                    "its rate or channels change part way. Export it again as a WAV or FLAC file"
                );
                if gap > 0 {
                    self.damaged += 1;
                    block
                        .iter_mut()
                        .for_each(|channel| *channel = [&vec![0.0; gap], &channel[..]].concat());
                }
            }
            let (start, frames) = (self.decoded, block[0].len() as u64);
            self.decoded += frames;
            let within = |frame: u64| frame.saturating_sub(start).min(frames) as usize;
            block.iter_mut().for_each(|channel| channel.truncate(within(self.kept.end)));
            Ok(Some(within(self.kept.start)))
        })
    }
}

/// Whether its samples are integers of the width that it states.
fn is_lossless(track: &Track) -> bool {
    use symphonia::core::codecs::audio::well_known::*;
    let codec = track.codec_params.as_ref().and_then(|params| Some(params.audio()?.codec));
    let floats = [CODEC_ID_PCM_F32BE, CODEC_ID_PCM_F32LE, CODEC_ID_PCM_F64BE, CODEC_ID_PCM_F64LE];
    let companded = [CODEC_ID_PCM_ALAW, CODEC_ID_PCM_MULAW, CODEC_ID_ADPCM_MS];
    let lossy = [CODEC_ID_AAC, CODEC_ID_OPUS, CODEC_ID_MP3, CODEC_ID_ADPCM_IMA_WAV];
    codec.is_some_and(|codec| !floats.iter().chain(&companded).chain(&lossy).any(|&c| c == codec))
}
