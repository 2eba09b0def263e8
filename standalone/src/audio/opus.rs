//! Opus, which Symphonia unpacks and does not decode. The header is that of RFC 7845.

use anyhow::{Context, Result, anyhow};
use rusty_opus::multistream::{ChannelLayout, OpusMSDecoder};
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::packet::Packet;

const RATE: u32 = 48_000;
/// 120 ms, the longest packet.
const MAX_FRAMES: usize = 5760;
/// For one to eight speakers: where Opus has each of WAV's channels.
const SPEAKERS: [&[usize]; 8] = [
    &[0],
    &[0, 1],
    &[0, 2, 1],
    &[0, 1, 2, 3],
    &[0, 2, 1, 3, 4],
    &[0, 2, 1, 5, 3, 4],
    &[0, 2, 1, 6, 5, 3, 4],
    &[0, 2, 1, 7, 5, 6, 3, 4],
];

pub struct Opus {
    decoder: OpusMSDecoder,
    speakers: &'static [usize],
    gain: f32,
    /// What is still to be left out, of the encoder's delay.
    delay: usize,
    samples: Vec<f32>,
}

impl Opus {
    pub fn new(params: &AudioCodecParameters) -> Result<Self> {
        let header = params.extra_data.as_deref().and_then(<[u8]>::first_chunk::<19>);
        let header = header.context("its Opus header is cut short")?;
        let (channels, family) = (usize::from(header[9]), header[18]);
        let unusual = || anyhow!("its {channels} Opus channels are not a layout of speakers");
        // After the family come the counts of streams, and each channel's place in them.
        let places = params.extra_data.as_deref().and_then(|header| header.get(21..21 + channels));
        let usual = ChannelLayout::surround(channels, 1).map_err(|_| unusual())?;
        let is_usual = family == 0 || family == 1 && places == Some(&usual.mapping[..channels]);
        let speakers = SPEAKERS.get(channels.wrapping_sub(1)).filter(|_| is_usual);
        // MP4 stores the same fields big-endian, under version 0.
        let field = |at: usize| {
            let bytes = [header[at], header[at + 1]];
            if header[8] == 0 { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) }
        };
        Ok(Self {
            speakers: speakers.ok_or_else(unusual)?,
            decoder: OpusMSDecoder::new(RATE as i32, channels, family.into())
                .map_err(|_| unusual())?,
            gain: 10f32.powf(f32::from(field(16).cast_signed()) / 256.0 / 20.0),
            // In MP4 the edit list says the same.
            delay: if header[8] == 0 { 0 } else { field(10).into() },
            samples: vec![0.0; MAX_FRAMES * channels],
        })
    }

    /// Returns the rate, unless the packet is damaged.
    pub fn decode(&mut self, packet: &Packet, block: &mut Vec<Vec<f32>>) -> Option<u32> {
        let frames = self.decoder.decode(&packet.data, MAX_FRAMES, &mut self.samples).ok()?;
        let (skipped, end) =
            (self.delay.min(frames), frames.saturating_sub(packet.trim_end.get() as usize));
        self.delay -= skipped;
        let kept = self.samples.chunks_exact(self.speakers.len()).take(end).skip(skipped);
        let channel = |&q: &usize| kept.clone().map(|frame| self.gain * frame[q]).collect();
        *block = self.speakers.iter().map(channel).collect();
        Some(RATE)
    }
}
