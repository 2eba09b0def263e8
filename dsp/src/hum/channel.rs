//! One channel's hum: a weight for each harmonic, and the cycle of waveform that they add up to.
//!
//! Time is measured in cells, a fixed number to each cycle of the mains. So all the oscillators are
//! one table, and all their errors are one Fourier transform.

use std::f32::consts::PI;

use fearless_simd::Level;
use rustfft::num_complex::Complex32;

use super::harmonic::{Harmonic, Measurement};
use crate::BLOCK;
use crate::history::{History, trailing_zeros};
use crate::restraint::{Limit, Restraint};
use crate::transform::Transform;

/// The cells in a cycle.
pub const CELLS: usize = 512;
/// Up to 6.4 or 7.7 kHz.
pub const HARMONICS: usize = CELLS / 4;
/// The cycles in a measurement. Under a Hann window, no harmonic then reaches halfway to the next.
pub const CYCLES: usize = 4;
/// A measured cycle starts this many cells before a played one, so that all its samples have come.
const EARLY: usize = 8;
/// Hum is not played into a signal that has been gated or muted.
const GATE: Limit = Limit { seconds: 0.004, rise_db: 30.0 };

/// Where the samples of one cycle lie.
#[derive(Clone, Copy)]
pub struct Cycle {
    /// The first one's place, in cells.
    pub first: f32,
    /// The cells from one to the next.
    pub stride: f32,
}

impl Cycle {
    pub fn samples(self) -> usize {
        ((CELLS as f32 - self.first) / self.stride).ceil() as usize
    }
}

/// Room to work in.
pub struct Bench {
    pub cycle: Transform,
    window: Transform,
    hann: Vec<f32>,
}

impl Bench {
    pub fn new(simd: Level) -> Self {
        let size = CYCLES * CELLS;
        // Scaled so that a measurement is the spectrum of one cycle.
        let hann = |i| (PI * i as f32 / size as f32).sin().powi(2) * 2.0 / CYCLES as f32;
        let hann = (0..size).map(hann).collect();
        Self { cycle: Transform::new(simd, CELLS), window: Transform::new(simd, size), hann }
    }
}

pub struct Channel {
    pub harmonics: Vec<Harmonic>,
    /// The waveform that the weights last gave.
    target: [f32; CELLS],
    /// What is played in this cycle, from cell `-EARLY` on. It glides to the target.
    table: [f32; EARLY + CELLS + 2],
    /// The input less the table.
    residual: History,
    /// The input in the last cycles.
    cells: Vec<[f32; CELLS]>,
    restraint: Restraint<1>,
    /// How many of the newest samples are digital silence.
    pub silence: usize,
}

impl Channel {
    pub fn new(rate: f32, longest_cycle: usize) -> Self {
        Self {
            harmonics: Vec::with_capacity(HARMONICS),
            target: [0.0; CELLS],
            table: [0.0; EARLY + CELLS + 2],
            residual: History::new(2 * longest_cycle + BLOCK),
            cells: vec![[0.0; CELLS]; CYCLES],
            restraint: Restraint::new([GATE], rate),
            silence: 0,
        }
    }

    pub fn forget_input(&mut self) {
        self.residual.clear();
        self.restraint.reset();
        self.target.fill(0.0);
        self.table.fill(0.0);
    }

    /// Takes the hum from `signal`, which starts at sample `position` of the cycle.
    #[inline(always)]
    pub fn cancel(&mut self, signal: &mut [f32], cycle: Cycle, position: usize) {
        let zeros = trailing_zeros(signal);
        self.silence = zeros + if zeros == signal.len() { self.silence.min(1 << 30) } else { 0 };

        let (mut hum, mut residual) = ([0.0; BLOCK], [0.0; BLOCK]);
        for (n, ((y, e), d)) in
            (position as i32..).zip(hum.iter_mut().zip(&mut residual).zip(&*signal))
        {
            *y = read(&self.table, EARLY as f32 + cycle.first + n as f32 * cycle.stride);
            *e = d - *y;
        }
        self.residual.push(&residual[..signal.len()]);
        self.restraint.subtract(signal, &hum);
    }

    /// Measures each harmonic, at the end of a `cycle`. The table is added back in cells, so that
    /// whatever interpolation loses, the weights make up for.
    #[inline(always)]
    pub fn measure(&mut self, cycle: Cycle, Bench { window, hann, .. }: &mut Bench) {
        let before = (2.0 * EARLY as f32 / cycle.stride).ceil();
        let samples = self.residual.window(before as usize + cycle.samples(), 0);
        let (first, stride) =
            (before - (EARLY as f32 + cycle.first) / cycle.stride, 1.0 / cycle.stride);
        self.cells.rotate_left(1);
        for (c, (cell, played)) in (0..).zip(self.cells[CYCLES - 1].iter_mut().zip(&self.table)) {
            *cell = read(samples, first + c as f32 * stride) + played;
        }

        let windowed = self.cells.as_flattened().iter().zip(&*hann);
        window.frame.iter_mut().zip(windowed).for_each(|(out, (x, w))| *out = x * w);
        window.forward();
        for (k, harmonic) in (1..).zip(&mut self.harmonics) {
            let [below, above] = [2 * k - 1, 2 * k + 1].map(|half| window.bin(half * CYCLES / 2));
            let between = 0.5 * (below.norm_sqr() + above.norm_sqr());
            harmonic.seen = Measurement { amplitude: window.bin(CYCLES * k), between };
        }
    }

    /// Makes the next cycle's table, which ends at the weights' waveform if it is `wanted`.
    #[inline(always)]
    pub fn synthesise(&mut self, wanted: bool, transform: &mut Transform) {
        let played = self.harmonics.iter().map(Harmonic::played).filter(|_| wanted);
        transform.synthesise([Complex32::ZERO].into_iter().chain(played));
        let (old, new) = (&self.target, &transform.frame);

        self.table.copy_within(CELLS..CELLS + EARLY, 0);
        for (c, played) in self.table[EARLY..].iter_mut().enumerate() {
            let cell = (c + EARLY) % CELLS;
            *played = old[cell] + (c as f32 / CELLS as f32) * (new[cell] - old[cell]);
        }
        self.target.copy_from_slice(new);
    }
}

/// Linear interpolation.
#[inline(always)]
fn read(values: &[f32], place: f32) -> f32 {
    let index = (place as u32 as usize).min(values.len() - 2);
    values[index] + (place - index as f32) * (values[index + 1] - values[index])
}
