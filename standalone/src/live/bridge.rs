//! Carries sound from one device's clock to another's: a ring, and a resampler behind it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, ensure};
use atomic_float::AtomicF64;
use ringbuf::traits::{Consumer, Observer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};
use rubato::audioadapter_buffers::direct::{SequentialSlice, SequentialSliceOfVecs};
use rubato::{
    Adjustable, Async, FixedAsync, Resampler, Resizable, SincInterpolationParameters,
    SincInterpolationType, WindowFunction,
};
use sordino_dsp::RATES;

use super::clock::{Clock, MAX_DEVIATION, Origin};
use super::{BLOCK, Frame};

/// Room for the longest callbacks and the largest cushion, and for the wait until the clock locks.
const RING_S: f64 = 2.0;
/// The resampler's filter: 64 taps at 48 kHz, which is flat to 20 kHz. Half of it is delay.
const SINC_S: f64 = 64.0 / 48_000.0;
/// At telephone rates, a shorter one would dull the voice.
const SHORTEST_SINC: usize = 32;

/// The writer's [`Origin`]. It is NaN until the first callback.
struct Timing {
    earliest_s: AtomicF64,
    latest_s: AtomicF64,
}

/// The writer's end.
pub struct Inlet {
    ring: HeapProd<Frame>,
    timing: Arc<Timing>,
    rate: f64,
    written: u64,
}

/// The reader's end.
pub struct Outlet {
    ring: HeapCons<Frame>,
    timing: Arc<Timing>,
    rate: f64,
    clock: Clock,
    resampler: Async<f32>,
    sinc_s: f64,
    /// The resampler's input, a channel each.
    fetched: Vec<Vec<f32>>,
    /// How far the next frame to read lies beyond the ring's oldest. After a dropout that is not
    /// zero, and keeping count leaves the input and the reference aligned as before.
    offset: i64,
    /// What the last block left over.
    spare_s: f64,
}

/// How a block went.
#[derive(Clone, Copy)]
pub struct Supply {
    /// Whether some of its sound has yet to arrive.
    pub starved: bool,
    /// By how much sound that has now arrived missed its block.
    pub late_s: Option<f64>,
    /// Whether the clock had to be found again.
    pub slipped: bool,
}

pub fn bridge(from_rate: u32, to_rate: u32, channels: usize) -> Result<(Inlet, Outlet)> {
    let (low, high) = RATES.into_inner();
    ensure!(
        RATES.contains(&(from_rate as f32)),
        "it runs at {from_rate} Hz. Choose a rate from {low} to {high} Hz"
    );
    let rate = f64::from(from_rate);
    let taps = ((SINC_S * rate).round() as usize).next_multiple_of(8).max(SHORTEST_SINC);
    let sinc = SincInterpolationParameters::new(taps, WindowFunction::Blackman)
        .oversampling_factor(256)
        .interpolation(SincInterpolationType::Linear);
    let (ratio, leeway) = (f64::from(to_rate) / rate, 1.0 + 2.0 * MAX_DEVIATION);
    let resampler = Async::new_sinc(ratio, leeway, &sinc, BLOCK, channels, FixedAsync::Output)?;

    let (producer, consumer) = HeapRb::new((RING_S * rate) as usize).split();
    let timing = Arc::new(Timing { earliest_s: f64::NAN.into(), latest_s: f64::NAN.into() });
    let outlet = Outlet {
        ring: consumer,
        timing: Arc::clone(&timing),
        rate,
        clock: Clock::new(),
        fetched: vec![vec![0.0; resampler.input_frames_max()]; channels],
        resampler,
        sinc_s: taps as f64 / rate,
        offset: 0,
        spare_s: 0.0,
    };
    Ok((Inlet { ring: producer, timing, rate, written: 0 }, outlet))
}

impl Inlet {
    /// Takes in a block whose last frame was captured at `now_s`.
    pub fn write(&mut self, now_s: f64, frames: impl Iterator<Item = Frame>) {
        self.timing.latest_s.fetch_max(now_s - self.written as f64 / self.rate, Relaxed);
        self.written += self.ring.push_iter(frames) as u64;
        self.timing.earliest_s.store(now_s - self.written as f64 / self.rate, Relaxed);
    }
}

impl Outlet {
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    pub fn channels(&self) -> usize {
        self.fetched.len()
    }

    /// Sets the course for a callback of `block_s` at `now_s`, so that its last frame is `delay_s`
    /// old, the resampler's filter aside. Returns nothing while the bridge is still silent.
    pub fn prepare(&mut self, now_s: f64, block_s: f64, delay_s: f64) -> Option<Supply> {
        let earliest_s = Some(self.timing.earliest_s.load(Relaxed)).filter(|s| !s.is_nan())?;
        let writer = Origin { earliest_s, latest_s: self.timing.latest_s.swap(f64::NAN, Relaxed) };
        let course = self.clock.steer(now_s, block_s, writer, delay_s)?;
        self.offset += (course.jump_s * self.rate).round() as i64;
        // The clock keeps within the leeway that the resampler was built with.
        let _ = self.resampler.set_resample_ratio_relative(course.speed.recip(), false);

        let arrived = self.ring.occupied_len();
        let late_s = (self.spare_s < 0.0 && arrived > 0).then_some(-self.spare_s);
        self.spare_s = (arrived as i64 - self.offset) as f64 / self.rate - block_s * course.speed;
        Some(Supply { starved: self.spare_s < 0.0, late_s, slipped: course.slipped })
    }

    /// What the resampler's filter adds to the delay.
    pub fn filter_delay_s(&self) -> f64 {
        self.sinc_s / 2.0
    }

    /// Fills the first `frames` of each of its channels.
    pub fn read(&mut self, block: &mut [[f32; BLOCK]; 2], frames: usize) {
        if !self.clock.is_locked() || self.resample(block, frames).is_none() {
            block.as_flattened_mut().fill(0.0);
        }
    }

    fn resample(&mut self, block: &mut [[f32; BLOCK]; 2], frames: usize) -> Option<()> {
        self.resampler.set_chunk_size(frames).ok()?;
        let (channels, needed) = (self.fetched.len(), self.resampler.input_frames_next());
        self.fetch(needed);
        let input = SequentialSliceOfVecs::new(&self.fetched, channels, needed).ok()?;
        let mut output =
            SequentialSlice::new_mut(block.as_flattened_mut(), channels, BLOCK).ok()?;
        self.resampler.process_into_buffer(&input, &mut output, None).ok().map(drop)
    }

    /// Takes the next `count` frames, with silence for any that are gone or have not arrived.
    fn fetch(&mut self, count: usize) {
        self.fetched.iter_mut().for_each(|channel| channel.fill(0.0));
        self.offset -= self.ring.skip(self.offset.max(0) as usize) as i64;
        let gone = ((-self.offset).max(0) as usize).min(count);
        let present = if self.offset > 0 { 0 } else { self.ring.occupied_len().min(count - gone) };
        for (n, frame) in (gone..).zip(self.ring.pop_iter().take(present)) {
            self.fetched.iter_mut().zip(frame).for_each(|(channel, x)| channel[n] = x);
        }
        self.offset += (count - present) as i64;
    }
}
