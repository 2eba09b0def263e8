//! One track's packets, and the codec that decodes them.

use std::fs::File;
use std::io::Seek;

use anyhow::{Context, Result, anyhow, bail};
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

use super::opus::Opus;
use super::reader::NotAudio;

/// A jump of more than this many frames in the timestamps is a new stream, and no loss.
const MAX_GAP: i64 = 1 << 19;

pub enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(Box<Opus>),
}

impl Codec {
    fn new(track: &Track) -> Result<Self> {
        let params = track.codec_params.as_ref().and_then(|params| params.audio());
        let params = params.context("its codec is unknown")?;
        if params.codec == CODEC_ID_OPUS {
            return Ok(Self::Opus(Box::new(Opus::new(params)?)));
        }
        let codecs = symphonia::default::get_codecs();
        let decoder = codecs.make_audio_decoder(params, &AudioDecoderOptions::default());
        decoder.map(Self::Symphonia).map_err(|why| anyhow!("its codec cannot be decoded ({why})"))
    }

    /// Returns the rate, unless the packet is damaged.
    pub fn decode(&mut self, packet: &Packet, block: &mut Vec<Vec<f32>>) -> Option<u32> {
        match self {
            Self::Opus(opus) => opus.decode(packet, block),
            Self::Symphonia(decoder) => {
                let audio = decoder.decode(packet).ok()?;
                audio.copy_to_vecs_planar(block);
                Some(audio.spec().rate())
            }
        }
    }
}

pub struct Packets {
    pub container: Box<dyn FormatReader>,
    pub track: Track,
    pub codec: Codec,
    /// It shares its position with the container's.
    file: File,
    /// When the next packet should start.
    due: Option<i64>,
}

impl Packets {
    pub fn new(file: File, container: Box<dyn FormatReader>) -> Result<Self> {
        let track = container.default_track(TrackType::Audio).ok_or(NotAudio)?.clone();
        Ok(Self { codec: Codec::new(&track)?, track, container, file, due: None })
    }

    /// The next one, and how many frames were lost before it.
    pub fn next(&mut self) -> Result<Option<(Packet, usize)>> {
        loop {
            match self.container.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => {}
                Ok(packet) => return Ok(packet.map(|packet| self.mended(packet))),
                // Ogg files can be joined end to end.
                Err(Error::ResetRequired) => {
                    let track = self.container.default_track(TrackType::Audio).ok_or(NotAudio)?;
                    (self.track, self.codec, self.due) = (track.clone(), Codec::new(track)?, None);
                }
                // A recording that was cut off ends with its last whole packet.
                Err(_) if self.file.stream_position()? >= self.file.metadata()?.len() => {
                    return Ok(None);
                }
                Err(why) => bail!("it is damaged ({why}). Export it again"),
            }
        }
    }

    fn mended(&mut self, mut packet: Packet) -> (Packet, usize) {
        let start = packet.pts.get();
        let due = self.due.replace(start.saturating_add_unsigned(packet.block_dur().get()));
        match self.container.format_info().short_name {
            // These drop whatever fails its checksum, without a word.
            "ogg" | "flac" => {
                let gap = due.map(|due| start.saturating_sub(due)).filter(|gap| *gap <= MAX_GAP);
                return (packet, gap.unwrap_or(0).max(0) as usize);
            }
            // Its length may be a guess, or only that of the first of several joined files.
            "mp1" | "mp2" | "mp3"
                if packet.trim_end.get() > self.track.padding.unwrap_or(0).into() =>
            {
                packet.trim_end = Duration::ZERO;
            }
            _ => {}
        }
        (packet, 0)
    }
}
