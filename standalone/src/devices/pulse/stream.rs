//! A stream on the server: a connection of its own, and a thread that sleeps on it.
//!
//! cpal has two ways to the server, and neither can forbid it to move a stream to another device.
//! Besides, ALSA's plugin spins while it holds part of a fragment, and cpal's own client locks and
//! clears a megabyte on every read.

use std::ffi::CString;
use std::io::{BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, bail};
use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{
    self, ChannelMap, Command, CommandTag, CreatePlaybackStreamReply, CreateRecordStreamReply,
    DESCRIPTOR_SIZE, Descriptor, DescriptorFlags, LatencyParams, PlaybackLatency,
    PlaybackStreamParams, RecordLatency, RecordStreamParams, SampleFormat, SampleSpec,
    TagStructReader,
};

use super::connection::{Connection, VERSION, encode, named};
use crate::devices::stream::{Callback, Format, Health, MAX_FRAMES, Stream};

/// The server holds this many buffers of output: the one that is playing and two in reserve, which
/// is the fewest that it accepts.
const OUTPUT_BUFFERS: u32 = 3;
/// How often the server is asked for its latency. That is only shown, and steers nothing.
const LATENCY_INTERVAL: Duration = Duration::from_millis(250);
/// What a packet has for a channel when it holds a command, and what leaves a size to the server.
const NONE: u32 = u32::MAX;
const SAMPLE_BYTES: usize = size_of::<f32>();

/// `layout` is the device's own, so that the server mixes no channels.
pub fn open(
    device: &str,
    format: Format,
    layout: ChannelMap,
    buffer_ms: u32,
    callback: Callback,
) -> Result<Stream> {
    let frame_bytes = format.channels * SAMPLE_BYTES;
    let buffer_bytes = format.frames_in(buffer_ms) * frame_bytes as u32;
    let (channels, sample_rate) = (format.channels as u8, format.rate);
    let sample_spec = SampleSpec { format: SampleFormat::Float32Le, channels, sample_rate };
    let buffer_attr = BufferAttr {
        max_length: NONE,
        target_length: OUTPUT_BUFFERS * buffer_bytes,
        pre_buffering: NONE,
        minimum_request_length: buffer_bytes,
        fragment_size: buffer_bytes,
    };
    // When its device goes, the stream is ended. Otherwise the speakers would take it over.
    let flags = StreamFlags { no_move: true, early_requests: true, ..StreamFlags::default() };
    let (name, props, channel_map) = (Some(CString::new(device)?), named()?, layout);

    let mut server = Connection::open()?;
    let timing = |channel| LatencyParams { channel, now: SystemTime::now() };
    let (channel, wanted_bytes, latency_query) = if let Callback::Input(_) = callback {
        let params = RecordStreamParams {
            source_name: name,
            sample_spec,
            channel_map,
            buffer_attr,
            flags,
            props,
            ..Default::default()
        };
        let reply: CreateRecordStreamReply = server.ask(Command::CreateRecordStream(params))?;
        (reply.channel, 0, Command::GetRecordLatency(timing(reply.channel)))
    } else {
        let params = PlaybackStreamParams {
            sink_name: name,
            sample_spec,
            channel_map,
            buffer_attr,
            flags,
            props,
            ..Default::default()
        };
        let reply: CreatePlaybackStreamReply = server.ask(Command::CreatePlaybackStream(params))?;
        (reply.channel, reply.requested_bytes, Command::GetPlaybackLatency(timing(reply.channel)))
    };

    let (socket, health) = (server.into_socket()?, Health::new());
    let hang_up = socket.get_ref().try_clone()?;
    let mut pump = Pump {
        socket,
        channel,
        callback,
        health: Arc::clone(&health),
        frame_bytes,
        bytes_a_second: f64::from(format.rate) * frame_bytes as f64,
        bytes: vec![0; DESCRIPTOR_SIZE + MAX_FRAMES * frame_bytes],
        floats: vec![0.0; MAX_FRAMES * format.channels],
        odd_bytes: 0,
        last_block_bytes: 0,
        latency_query: encode(&latency_query)?,
        latency_asked: Instant::now(),
        latency_s: 0.0,
    };
    let thread = thread::Builder::new().name("stream".into()).spawn(move || {
        let _ended = pump.run(wanted_bytes as usize);
        pump.health.note_failure();
    })?;
    Ok(Stream { _running: Box::new(Running { hang_up, thread: Some(thread) }), health })
}

struct Running {
    hang_up: UnixStream,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.hang_up.shutdown(Shutdown::Both);
        self.thread.take().map(JoinHandle::join);
    }
}

/// The audio thread. It allocates nothing until the error that ends it.
struct Pump {
    socket: BufReader<UnixStream>,
    channel: u32,
    callback: Callback,
    health: Arc<Health>,
    frame_bytes: usize,
    bytes_a_second: f64,
    bytes: Vec<u8>,
    floats: Vec<f32>,
    /// The part of a frame that the last packet or request ended on.
    odd_bytes: usize,
    last_block_bytes: usize,
    latency_query: Vec<u8>,
    latency_asked: Instant,
    latency_s: f64,
}

impl Pump {
    fn run(&mut self, wanted_bytes: usize) -> Result<()> {
        self.play(wanted_bytes)?;
        loop {
            let packet = protocol::read_descriptor(&mut self.socket)?;
            if packet.channel == NONE {
                self.obey(packet.length.into())?;
            } else {
                self.capture(packet.length as usize)?;
            }
            if self.latency_asked.elapsed() > LATENCY_INTERVAL {
                self.latency_asked = Instant::now();
                self.socket.get_mut().write_all(&self.latency_query)?;
            }
        }
    }

    fn obey(&mut self, length: u64) -> Result<()> {
        let mut packet = (&mut self.socket).take(length);
        let mut fields = TagStructReader::new(&mut packet, VERSION);
        let (tag, _sequence): (CommandTag, _) = (fields.read_enum()?, fields.read_u32()?);
        let seconds = |microseconds: i64, bytes: i64| {
            microseconds as f64 * 1e-6 + bytes as f64 / self.bytes_a_second
        };
        let mut wanted_bytes = 0;
        match (tag, &self.callback) {
            (CommandTag::Request, _) => {
                (_, wanted_bytes) = (fields.read_u32()?, fields.read_u32()?)
            }
            (CommandTag::Underflow | CommandTag::Overflow, _) => self.health.note_xrun(),
            (CommandTag::Reply, Callback::Input(_)) => {
                let RecordLatency { source_usec, write_offset, read_offset, .. } = fields.read()?;
                self.latency_s = seconds(source_usec as i64, write_offset - read_offset);
            }
            (CommandTag::Reply, Callback::Output(_)) => {
                let PlaybackLatency { sink_usec, write_offset, read_offset, .. } = fields.read()?;
                let ahead = write_offset - read_offset - self.last_block_bytes as i64;
                self.latency_s = seconds(sink_usec as i64, ahead);
            }
            (
                CommandTag::PlaybackStreamKilled
                | CommandTag::RecordStreamKilled
                | CommandTag::PlaybackStreamMoved
                | CommandTag::RecordStreamMoved,
                _,
            ) => bail!("the device is gone"),
            _ => {}
        }
        std::io::copy(&mut packet, &mut std::io::sink())?;
        self.play(wanted_bytes as usize)
    }

    fn capture(&mut self, mut unread: usize) -> Result<()> {
        let Callback::Input(on_input) = &mut self.callback else {
            bail!("an output was sent sound")
        };
        let cue = self.health.cue(self.latency_s);
        while unread > 0 {
            let filled = (self.odd_bytes + unread).min(MAX_FRAMES * self.frame_bytes);
            self.socket.read_exact(&mut self.bytes[self.odd_bytes..filled])?;
            unread -= filled - self.odd_bytes;
            self.odd_bytes = filled % self.frame_bytes;

            let samples = self.bytes[..filled - self.odd_bytes].as_chunks().0;
            self.floats
                .iter_mut()
                .zip(samples)
                .for_each(|(x, &bytes)| *x = f32::from_le_bytes(bytes));
            on_input(&self.floats[..samples.len()], cue);
            self.bytes.copy_within(filled - self.odd_bytes..filled, 0);
        }
        Ok(())
    }

    fn play(&mut self, wanted_bytes: usize) -> Result<()> {
        let Callback::Output(on_output) = &mut self.callback else { return Ok(()) };
        self.odd_bytes += wanted_bytes;
        while self.odd_bytes >= self.frame_bytes {
            let length = (self.odd_bytes / self.frame_bytes).min(MAX_FRAMES) * self.frame_bytes;
            let floats = &mut self.floats[..length / SAMPLE_BYTES];
            on_output(floats, self.health.cue(self.latency_s));

            let (mut header, flags) = ([0; DESCRIPTOR_SIZE], DescriptorFlags::empty());
            let descriptor =
                Descriptor { length: length as u32, channel: self.channel, offset: 0, flags };
            protocol::encode_descriptor(&mut header, &descriptor);
            let (head, body) = self.bytes.split_at_mut(DESCRIPTOR_SIZE);
            head.copy_from_slice(&header);
            body.as_chunks_mut()
                .0
                .iter_mut()
                .zip(floats)
                .for_each(|(bytes, x)| *bytes = x.to_le_bytes());
            self.socket.get_mut().write_all(&self.bytes[..DESCRIPTOR_SIZE + length])?;
            (self.odd_bytes, self.last_block_bytes) = (self.odd_bytes - length, length);
        }
        Ok(())
    }
}
