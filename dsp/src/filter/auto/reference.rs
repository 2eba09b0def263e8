//! The reference's past, as samples and as the spectrum of each block.

use fearless_simd::dispatch;

use super::Grid;
use super::tilt::Tilt;
use super::window::Window;
use crate::BLOCK;
use crate::filter::channel::{REACH, chunks};
use crate::filter::sum::{SharedSum, sum};
use crate::history::History;
use crate::ramp::Ramp;
use crate::tiles::{Lanes, Spectrum};
use crate::transform::Transform;

/// The mid or the side of the sidechain. They have less in common than left and right, so they are
/// learned faster, and a mono sidechain has a silent side, which costs nothing.
pub struct Reference {
    grid: Grid,
    /// Fades it in after a break. A sudden start would click through every tap.
    pub entry: Ramp,
    tilt: Tilt,
    /// Tilted, like all that follows.
    pub past: History,
    /// For each tile, a ring of the spectra of the last blocks, each with the block before it.
    spectra: Spectrum,
    newest: usize,
    live: bool,
    sum: SharedSum,
    /// The sum of the shared taps for each sample of this block.
    pub sums: Vec<f32>,
}

impl Reference {
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            entry: Ramp::new(1.0, grid.rate),
            tilt: Tilt::new(grid.rate),
            past: History::new(grid.memory() + REACH),
            spectra: Spectrum::new(grid.tiles * grid.partitions),
            newest: 0,
            live: false,
            sum: SharedSum::default(),
            sums: vec![0.0; grid.block],
        }
    }

    pub fn forget_input(&mut self) {
        self.entry = Ramp::new(0.0, self.grid.rate);
        self.entry.aim(1.0);
        if self.live || !self.is_silent() {
            self.tilt.reset();
            self.past.clear();
            self.spectra.clear();
            self.sums.fill(0.0);
            (self.sum, self.live) = (SharedSum::default(), false);
        }
    }

    /// Whether every lag that a tap could have is digitally silent.
    pub fn is_silent(&self) -> bool {
        self.past.is_silent()
    }

    /// Whether it was awake at the end of the last block.
    pub fn is_live(&self) -> bool {
        self.live
    }

    /// Takes the samples from `position` in the block on.
    pub fn hear(&mut self, samples: &[f32], position: usize, window: &Window) {
        let tilted = &mut [0.0; BLOCK][..samples.len()];
        self.tilt.apply(samples, tilted);
        self.entry.apply(tilted);
        self.past.push(tilted);
        if window.shape.shared() > 0 && !self.is_silent() {
            dispatch!(self.grid.simd, simd => {
                for (start, x) in chunks(simd, &self.past, samples.len(), window.start) {
                    let sums = self.sum.next(x, window.shape);
                    self.sums[position + start..][..x.frames].copy_from_slice(&sums[..x.frames]);
                }
            });
        }
    }

    /// Must be called when the window has moved, at the end of a block.
    pub fn sum_afresh(&mut self, window: &Window) {
        self.sum = SharedSum::default();
        let taps = self.past.window(window.shape.shared(), window.free().end);
        self.sums.fill(sum(taps) as f32);
    }

    /// Takes the block's spectrum. It sleeps through silence, unless the weights must `keep_time`.
    pub fn end_block(&mut self, keep_time: bool, transform: &mut Transform) {
        self.live = !self.is_silent() || self.live && keep_time;
        if self.live {
            transform.frame.copy_from_slice(self.past.window(2 * self.grid.block, 0));
            transform.forward();
            self.newest = self.newest.checked_sub(1).unwrap_or(self.grid.partitions - 1);
            dispatch!(self.grid.simd, simd => {
                for (t, ring) in self.spectra.chunks_exact_mut(self.grid.partitions).enumerate() {
                    transform.get(simd, t).store(&mut ring[self.newest]);
                }
            });
        }
    }

    /// One tile's spectra, from `age` blocks ago back.
    #[inline(always)]
    pub fn spectra(&self, tile: usize, age: usize) -> Spectra<'_> {
        let ring = &self.spectra[tile * self.grid.partitions..][..self.grid.partitions];
        let slot = self.newest + age;
        Spectra { ring, slot: if slot < ring.len() { slot } else { slot - ring.len() } }
    }
}

pub struct Spectra<'a> {
    ring: &'a [[Lanes; 2]],
    slot: usize,
}

impl<'a> Spectra<'a> {
    /// The next older one.
    #[inline(always)]
    pub fn older(&mut self) -> &'a [Lanes; 2] {
        if self.slot >= self.ring.len() {
            self.slot = 0;
        }
        self.slot += 1;
        &self.ring[self.slot - 1]
    }
}
