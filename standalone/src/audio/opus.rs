//! Opus, which Symphonia unpacks and does not decode. The header is that of RFC 7845.

use anyhow::{Context, Result, anyhow, ensure};
use rusty_opus::OpusDecoder;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::packet::Packet;

const RATE: u32 = 48_000;
/// 120 ms, the longest packet.
const MAX_FRAMES: usize = 5760;

pub struct Opus {
    decoder: OpusDecoder,
    channels: usize,
    gain: f32,
    /// What is still to be left out, of the encoder's delay.
    delay: usize,
    samples: Vec<f32>,
}

impl Opus {
    pub fn new(params: &AudioCodecParameters) -> Result<Self> {
        let header = params.extra_data.as_deref().and_then(<[u8]>::first_chunk::<19>);
        let header = header.context("its Opus header is cut short")?;
        // MP4 stores the same fields big-endian, under version 0.
        let (is_mp4, channels, family) = (header[8] == 0, usize::from(header[9]), header[18]);
        let field = |at: usize| {
            let bytes = [header[at], header[at + 1]];
            if is_mp4 { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) }
        };
        // The library's decoder for several streams gives noise.
        ensure!(family == 0, "it is multichannel Opus, and only mono and stereo can be read");
        Ok(Self {
            decoder: OpusDecoder::new(RATE as i32, channels)
                .map_err(|_| anyhow!("its Opus header claims {channels} channels"))?,
            channels,
            gain: 10f32.powf(f32::from(field(16).cast_signed()) / 256.0 / 20.0),
            // There, the edit list says the same.
            delay: if is_mp4 { 0 } else { field(10).into() },
            samples: vec![0.0; MAX_FRAMES * channels],
        })
    }

    /// Returns the rate, unless the packet is damaged.
    pub fn decode(&mut self, packet: &Packet, block: &mut Vec<Vec<f32>>) -> Option<u32> {
        let frames = self.decoder.decode(&packet.data, MAX_FRAMES, &mut self.samples).ok()?;
        let (skipped, end) =
            (self.delay.min(frames), frames.saturating_sub(packet.trim_end.get() as usize));
        self.delay -= skipped;
        let kept = self.samples.chunks_exact(self.channels).take(end).skip(skipped);
        let channel = |q: usize| kept.clone().map(|frame| self.gain * frame[q]).collect();
        *block = (0..self.channels).map(channel).collect();
        Some(RATE)
    }
}
