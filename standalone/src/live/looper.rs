//! A file in place of the microphone: a thread that feeds a bridge as a device would.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::bridge::Inlet;
use super::plan::Channel;
use crate::audio::Reader;

const BLOCK_S: f64 = 0.01;
/// A file can be read before its time, which hides a slow disk and costs no delay.
const AHEAD: Duration = Duration::from_millis(200);

/// Stops when it is dropped.
pub struct Looper {
    _running: Sender<()>,
    thread: JoinHandle<Result<()>>,
}

impl Looper {
    pub fn start(
        mut file: Reader,
        channel: Channel,
        mut inlet: Inlet,
        epoch: Instant,
    ) -> Result<Self> {
        let (rate, channels) = (f64::from(file.format().rate), file.format().channels);
        let mut block = vec![vec![0.0; (BLOCK_S * rate) as usize]; channels];
        ensure!(file.read(&mut block)? > 0, "it holds no sound. Choose another file");
        file.rewind()?;
        let (running, stopped) = mpsc::channel();
        let thread = thread::spawn(move || {
            let (start, mut played) = (epoch.elapsed(), 0);
            loop {
                let frames = file.read(&mut block)?;
                if frames < block[0].len() {
                    file.rewind()?;
                }
                played += frames as u64;
                let due = start + Duration::from_secs_f64(played as f64 / rate);
                let picked = (0..frames).map(|n| channel.pick(channels, |q| block[q][n]));
                inlet.write(due.as_secs_f64(), picked);

                let wait = due.saturating_sub(epoch.elapsed() + AHEAD);
                if stopped.recv_timeout(wait) != Err(RecvTimeoutError::Timeout) {
                    return Ok(());
                }
            }
        });
        Ok(Self { _running: running, thread })
    }

    pub fn is_alive(&self) -> bool {
        !self.thread.is_finished()
    }
}
