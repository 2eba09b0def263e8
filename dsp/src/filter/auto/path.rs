//! The free weights from one reference to one channel, as a spectrum for each partition of the taps.

use std::ops::Range;

use fearless_simd::dispatch;

use super::Grid;
use super::window::Window;
use crate::tiles::{Bins, LANES, Lanes, Tiles};
use crate::transform::Transform;

/// The most partitions that are constrained at once.
pub const RUN: usize = 4;

/// The real and the imaginary part of W, and its variance P.
pub type Weight = [Lanes; 3];

/// Room to work in.
pub struct Bench {
    pub transform: Transform,
    /// A run of partitions, and one on either side.
    taps: Vec<f32>,
}

impl Bench {
    pub fn new(Grid { simd, block, .. }: Grid) -> Self {
        Self { transform: Transform::new(simd, 2 * block), taps: vec![0.0; (RUN + 2) * block] }
    }
}

pub struct Path {
    grid: Grid,
    /// Tile by tile, from the first partition that is held.
    weights: Tiles<3>,
    /// The weight at each lag, as it was when it was last constrained.
    pub taps: Vec<f32>,
    /// The partitions in use. All others are zero.
    held: Range<usize>,
    /// Those whose variance has been set.
    opened: Range<usize>,
}

impl Path {
    pub fn new(grid: Grid) -> Self {
        let (weights, taps) = (Tiles::new(grid.tiles * grid.span), vec![0.0; grid.memory()]);
        Self { grid, weights, taps, held: 0..0, opened: 0..0 }
    }

    /// Whether its reference has ever sounded.
    pub fn is_used(&self) -> bool {
        !self.held.is_empty()
    }

    /// One tile's weights for these partitions of the window, or none if it is not used.
    #[inline(always)]
    pub fn tile(&mut self, tile: usize, partitions: &Range<usize>) -> &mut [Weight] {
        let held = &mut self.weights[tile * self.grid.span..][..self.held.len()];
        held.get_mut(places(partitions, &self.held)).unwrap_or_default()
    }

    /// Forgets all but these partitions.
    pub fn crop(&mut self, partitions: Range<usize>) {
        let Grid { block, span, .. } = self.grid;
        let held = std::mem::replace(&mut self.held, partitions.clone());
        if held == partitions {
            return;
        }
        let kept = held.start.max(partitions.start)..held.end.min(partitions.end);
        let (from, to) = (places(&kept, &held), places(&kept, &partitions));
        for weights in self.weights.chunks_exact_mut(span) {
            weights.copy_within(from.clone(), to.start);
            weights[..to.start].fill([[0.0; LANES]; 3]);
            weights[to.end..partitions.len()].fill([[0.0; LANES]; 3]);
        }
        for p in held.filter(|p| !partitions.contains(p)) {
            self.taps[p * block..][..block].fill(0.0);
        }
        self.opened = self.opened.start.max(partitions.start)..self.opened.end.min(partitions.end);
    }

    /// Keeps the weights, but no longer believes them.
    pub fn doubt(&mut self) {
        self.opened = 0..0;
    }

    /// Gives the partitions that have no variance yet their share of the `prior`.
    pub fn open(&mut self, window: &Window, prior: &[Lanes]) {
        let opened = std::mem::replace(&mut self.opened, self.held.clone());
        for p in self.held.clone().filter(|p| !opened.contains(p)) {
            for (weights, prior) in self.weights.chunks_exact_mut(self.grid.span).zip(prior) {
                weights[p - self.held.start][2] = prior.map(|power| power * window.profile[p]);
            }
        }
    }

    /// Replaces the taps with these, from lag `start` on. [`Path::load`] must follow.
    pub fn set_taps(&mut self, start: usize, taps: &[f32]) {
        let (block, start) = (self.grid.block, start.min(self.taps.len()));
        let end = self.taps.len().min(start + taps.len());
        self.taps.fill(0.0);
        self.taps[start..end].copy_from_slice(&taps[..end - start]);
        if start < end {
            self.crop(start / block..end.div_ceil(block));
        }
    }

    /// Makes the weights those of the taps in the `window`.
    pub fn load(&mut self, window: &Window, transform: &mut Transform) {
        let (block, free) = (self.grid.block, window.free());
        self.crop(window.partitions());
        self.taps[..free.start].fill(0.0);
        self.taps[free.end..].fill(0.0);
        for p in self.held.clone() {
            transform.frame[..block].copy_from_slice(&self.taps[p * block..][..block]);
            self.take_first_half(p, transform, 0.0);
        }
    }

    /// A partition's spectrum has room for twice its taps, and both learning and delaying spill into
    /// the second half. There a weight acts as a tap of the next partition for part of each block,
    /// and as one of the last for the rest. This hands it to those two in that proportion, so that
    /// nothing is lost and the constraint need not run often.
    pub fn constrain(
        &mut self,
        run: Range<usize>,
        window: &Window,
        Bench { transform, taps }: &mut Bench,
    ) {
        if !self.is_used() {
            return;
        }
        let block = self.grid.block;
        let taps = &mut taps[..(run.len() + 2) * block];
        taps.fill(0.0);
        for p in run.clone() {
            self.unpack(p, transform);
            let around = &mut taps[(p - run.start) * block..][..3 * block];
            dispatch!(self.grid.simd, _ => hand_over(&transform.frame, around));
        }

        let free = window.free();
        for p in run.start.saturating_sub(1).max(self.held.start)..(run.end + 1).min(self.held.end)
        {
            let new = &mut transform.frame[..block];
            new.copy_from_slice(&taps[(p + 1 - run.start) * block..][..block]);
            new[..free.start.saturating_sub(p * block)].fill(0.0);
            new[(free.end - p * block).min(block)..].fill(0.0);

            let kept = if run.contains(&p) { 0.0 } else { 1.0 };
            for (tap, new) in self.taps[p * block..].iter_mut().zip(new) {
                *tap = kept * *tap + *new;
            }
            self.take_first_half(p, transform, kept);
        }
    }

    /// Adds the taps in the first half of the frame to the `kept` share of partition `p`.
    fn take_first_half(&mut self, p: usize, transform: &mut Transform, kept: f32) {
        transform.frame[self.grid.block..].fill(0.0);
        transform.forward();
        dispatch!(self.grid.simd, simd => {
            for (t, weights) in self.weights.chunks_exact_mut(self.grid.span).enumerate() {
                let weight = &mut weights[p - self.held.start];
                (Bins::load(simd, weight) * kept + transform.get(simd, t)).store(weight);
            }
        });
    }

    /// Puts partition `p` in the frame.
    fn unpack(&self, p: usize, transform: &mut Transform) {
        dispatch!(self.grid.simd, simd => {
            for (t, weights) in self.weights.chunks_exact(self.grid.span).enumerate() {
                transform.set(t, Bins::load(simd, &weights[p - self.held.start]));
            }
        });
        transform.inverse();
    }
}

/// Where these `partitions` lie among those that are `held`.
#[inline(always)]
fn places(partitions: &Range<usize>, held: &Range<usize>) -> Range<usize> {
    if partitions.is_empty() {
        return 0..0;
    }
    partitions.start - held.start..partitions.end - held.start
}

/// Adds a partition's `frame` to its own taps, in the middle of `taps`, and to its neighbours'.
#[inline(always)]
fn hand_over(frame: &[f32], taps: &mut [f32]) {
    let block = frame.len() / 2;
    let (own, spill) = frame.split_at(block);
    let (before, rest) = taps.split_at_mut(block);
    let (middle, after) = rest.split_at_mut(block);
    middle.iter_mut().zip(own).for_each(|(tap, w)| *tap += w);
    for (i, ((before, after), w)) in (0..).zip(before.iter_mut().zip(after).zip(spill)) {
        let early = w * (i as f32 * (1.0 / block as f32));
        *before += early;
        *after += w - early;
    }
}
