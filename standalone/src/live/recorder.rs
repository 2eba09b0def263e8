//! Keeps the cleaned sound, on a thread of its own so that a slow disk holds nothing up.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Result, anyhow};
use ringbuf::traits::{Consumer, Observer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};

use super::Frame;
use crate::audio::{Container, Format, Tape};

/// How long the disk may stall.
const RING_S: usize = 10;
/// How often the file grows, and so the most that a kill loses.
const INTERVAL: Duration = Duration::from_millis(100);

pub struct Recorder {
    path: PathBuf,
    thread: JoinHandle<Result<String>>,
}

/// Where each route gets its connection to the recorder. The recording ends when this is dropped.
pub struct Tap(Sender<(HeapCons<Frame>, u32)>);

impl Recorder {
    pub fn start(path: &Path, rate: u32, channels: usize) -> Result<(Self, Tap)> {
        anyhow::ensure!(
            Container::of(path).is_ok_and(|container| container == Container::Wav),
            "{} would hold WAV, the only format that survives a crash. End its name with .wav",
            path.display()
        );
        let tape = Tape::create(path, Format::new(rate, channels, None)?)?;
        let reel = Reel { first: path.into(), tape, part: 1, summary: String::new() };
        let (tap, takes) = mpsc::channel();
        Ok((
            Self { path: path.into(), thread: thread::spawn(move || reel.record(&takes)) },
            Tap(tap),
        ))
    }

    /// Before the tap is dropped, that can only be a failure.
    pub fn has_stopped(&self) -> bool {
        self.thread.is_finished()
    }

    /// Removes the file of a session that never began.
    pub fn discard(self) {
        let _ = self.thread.join();
        let _ = std::fs::remove_file(self.path);
    }

    /// Waits for the end, and says what was written.
    pub fn finish(self) -> Result<String> {
        self.thread.join().map_err(|_| anyhow!("the recorder failed"))?
    }
}

impl Tap {
    pub fn connect(&self, rate: u32) -> Option<HeapProd<Frame>> {
        let (producer, consumer) = HeapRb::new(RING_S * rate as usize).split();
        self.0.send((consumer, rate)).ok().map(|()| producer)
    }
}

/// A recording, which goes on in a further file when one is full or the rate changes.
struct Reel {
    first: PathBuf,
    tape: Tape,
    part: u32,
    summary: String,
}

impl Reel {
    fn record(mut self, takes: &Receiver<(HeapCons<Frame>, u32)>) -> Result<String> {
        let mut channels = vec![Vec::new(); self.tape.format().channels];
        for (mut ring, rate) in takes {
            let mut open = true;
            while open {
                thread::sleep(INTERVAL);
                open = ring.write_is_held();
                channels.iter_mut().for_each(Vec::clear);
                for frame in ring.pop_iter() {
                    channels.iter_mut().zip(frame).for_each(|(channel, x)| channel.push(x));
                }
                if rate != self.tape.format().rate || !self.tape.has_room_for(channels[0].len()) {
                    self.change_tape(rate)?;
                }
                self.tape.append(&channels)?;
            }
        }
        self.summarise();
        Ok(self.summary)
    }

    fn change_tape(&mut self, rate: u32) -> Result<()> {
        self.summarise();
        let path = loop {
            self.part += 1;
            let mut name = self.first.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{}.wav", self.part));
            let path = self.first.with_file_name(name);
            if !path.exists() {
                break path;
            }
        };
        self.tape = Tape::create(&path, Format::new(rate, self.tape.format().channels, None)?)?;
        Ok(())
    }

    fn summarise(&mut self) {
        let (path, seconds) = (self.tape.path().display(), self.tape.seconds());
        let _ = writeln!(self.summary, "Wrote {path}: {seconds:.1} s, {}", self.tape.format());
    }
}

#[cfg(test)]
mod tests {
    use ringbuf::traits::Producer;
    use sordino_tests::files;

    use super::*;

    #[test]
    fn a_change_of_rate_goes_on_in_a_new_file_and_replaces_none() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        std::fs::write(path("talk-2.wav"), "precious").unwrap();

        let (recorder, tap) = Recorder::start(&path("talk.wav"), 48_000, 2).unwrap();
        for (rate, frame) in [(48_000, [0.1, 0.2]), (48_000, [0.3, 0.4]), (44_100, [0.5, 2.0])] {
            tap.connect(rate).unwrap().push_slice(&[frame]);
        }
        drop(tap);

        assert!(recorder.finish().unwrap().contains("talk-3.wav: 0.0 s, stereo, 44100 Hz"));
        assert_eq!(files::read(&path("talk.wav")), [[0.1, 0.3], [0.2, 0.4]]);
        assert_eq!(files::read(&path("talk-3.wav")), [[0.5], [2.0]]);
        assert_eq!(std::fs::read(path("talk-2.wav")).unwrap(), b"precious");
    }
}
