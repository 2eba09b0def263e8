//! One channel under `auto`: what it learns from each block, and what it plays for each sample.
//!
//! The first partition's taps need samples of the block that is under way, so they run on samples.
//! All later ones need only past blocks, and are summed as spectra ahead of time. So nothing is late.

use fearless_simd::dispatch;

use super::learner::Learner;
use super::path::Bench;
use super::reference::Reference;
use super::shared::Shared;
use super::tilt::Tilt;
use super::{Grid, Heard};
use crate::clock::Timing;
use crate::filter::channel::{CLIPPED, chunks};
use crate::filter::weights::convolve;
use crate::ramp::Ramp;
use crate::restraint::{Limit, Restraint};
use crate::{BLOCK, Block};

/// A gate's work shows within a few milliseconds, and any lesser harm within a syllable.
const LIMITS: [Limit; 3] = [
    Limit { seconds: 0.002, rise_db: 22.0 },
    Limit { seconds: 0.01, rise_db: 6.0 },
    Limit { seconds: 0.03, rise_db: 1.5 },
];

pub struct Channel {
    grid: Grid,
    pub learner: Learner,
    /// For the mid and the side.
    pub shared: [Shared; 2],
    /// The block that is under way, tilted.
    pub input: Vec<f32>,
    /// The same, less what the shared weights predict.
    rest: Vec<f32>,
    /// The first partition's taps for the mid and the side, in the order of the samples.
    heads: [Vec<f32>; 2],
    /// What the later partitions predict for this block.
    tail: Vec<f32>,
    has_head: bool,
    /// For the input, and back for the prediction.
    tilts: [Tilt; 2],
    /// Whether a sample of this block is clipped.
    clips: bool,
    /// The share of the prediction in use: none until it is proven.
    pub share: Ramp,
    restraint: Restraint<3>,
}

impl Channel {
    pub fn new(grid: Grid) -> Self {
        let block = || vec![0.0; grid.block];
        Self {
            grid,
            learner: Learner::new(grid),
            shared: Default::default(),
            input: block(),
            rest: block(),
            heads: [block(), block()],
            tail: block(),
            has_head: false,
            tilts: [(); 2].map(|()| Tilt::new(grid.rate)),
            clips: false,
            share: Ramp::new(0.0, grid.rate),
            restraint: Restraint::new(LIMITS, grid.rate),
        }
    }

    pub fn forget_input(&mut self) {
        self.learner.steady.expected.clear();
        self.learner.agile.expected.clear();
        self.tail.fill(0.0);
        self.restraint.reset();
        self.tilts.iter_mut().for_each(Tilt::reset);
    }

    pub fn forget_weights(&mut self) {
        self.learner.clear();
        self.shared = Default::default();
    }

    /// Cancels the samples from `position` in the block on, which the references have just heard.
    pub fn cancel(&mut self, signal: &mut [f32], position: usize, references: &[Reference; 2]) {
        let frames = signal.len();
        self.tilts[0].apply(signal, &mut self.input[position..][..frames]);
        let clipped = self.clips && position > 0;
        self.clips = signal.iter().fold(clipped, |any, d| any | CLIPPED.contains(&d.abs()));
        if self.share.rests_at(0.0) {
            return;
        }
        let mut y: Block = [0.0; BLOCK];
        let y = &mut y[..frames];
        y.copy_from_slice(&self.tail[position..][..frames]);
        self.add_present(y, position, references);
        self.tilts[1].undo(y);
        self.share.apply(y);
        dispatch!(self.grid.simd, _ => self.restraint.subtract(signal, y));
    }

    /// Adds what the head and the shared weight make of the newest samples.
    fn add_present(&self, y: &mut [f32], position: usize, references: &[Reference; 2]) {
        dispatch!(self.grid.simd, simd => {
        for (r, reference) in references.iter().enumerate().filter(|(_, x)| !x.is_silent()) {
            let w = self.shared[r].weight;
            y.iter_mut().zip(&reference.sums[position..]).for_each(|(y, sum)| *y += w * sum);
            if self.has_head {
                for (start, x) in chunks(simd, &reference.past, y.len(), 0) {
                    let head = convolve(simd, &self.heads[r], x);
                    y[start..start + x.frames].iter_mut().zip(head).for_each(|(y, head)| *y += head);
                }
            }
        }
        });
    }

    /// Finds the errors in the block that has ended. Neither a mute nor clipping says anything of
    /// the echo path.
    pub fn measure(
        &mut self,
        heard: &Heard,
        [step, shared_step]: [f32; 2],
        bench: &mut Bench,
    ) -> Timing {
        let sounds = self.input.iter().fold(false, |any, &d| any | (d != 0.0));
        if self.clips || !sounds {
            self.learner.skip();
            return Timing::default();
        }

        self.rest.copy_from_slice(&self.input);
        let shares = heard.window.shape.shared() > 0;
        for (shared, x) in self.shared.iter().zip(&heard.references).filter(|_| shares) {
            self.rest.iter_mut().zip(&x.sums).for_each(|(d, sum)| *d -= shared.weight * sum);
        }
        let signals = [&self.input[..], &self.rest];
        let timing = dispatch!(self.grid.simd, simd => {
            self.learner.measure(simd, signals, heard, step, &mut bench.transform)
        });
        for (shared, x) in self.shared.iter_mut().zip(&heard.references).filter(|_| shares) {
            shared.learn(&x.sums, &self.learner.steady.errors, shared_step, self.grid);
        }
        timing
    }

    /// Gets ready to play the steady filter's weights for a block.
    pub fn prepare(&mut self, heard: &Heard, learns: bool, bench: &mut Bench) {
        if learns {
            self.learner.prepare(heard);
        }
        let (block, steady) = (self.grid.block, &mut self.learner.steady);
        self.has_head = heard.window.partitions().contains(&0);
        for (head, path) in self.heads.iter_mut().zip(&steady.paths) {
            head.iter_mut().zip(path.taps[..block].iter().rev()).for_each(|(to, from)| *to = *from);
        }
        steady.expect(heard);
        if self.share.rests_at(0.0) && !self.learner.judge.proven {
            return;
        }
        steady.synthesise(&mut bench.transform);
        self.tail.copy_from_slice(&bench.transform.frame[block..]);
        self.share.aim(f32::from(self.learner.judge.proven));
    }
}
