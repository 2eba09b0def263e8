//! Finds the echo's onset, up to half a second to either side of the reference.
//!
//! It is the peak of the two signals' cross-correlation. Both are whitened first, so that the peak is
//! sharp and a loud voice counts for no more than a pause.

use std::f32::consts::PI;

use fearless_simd::prelude::*;

use super::kalman::NO_POWER;
use super::{Grid, MAX_ALIGNMENT_S};
use crate::scope::energy;
use crate::tiles::{Bins, LANES, Lanes, Spectrum, load};
use crate::transform::Transform;

/// A block is summed into this many cells, which keeps about 6 kHz.
pub const CELLS: usize = 256;
const TILES: usize = CELLS / LANES;

/// Long enough to hear through a voice, and short enough that drift does not smear the peak.
const MEMORY_S: f32 = 0.25;
/// The reference is whitened by its mean over this long too, so that its pauses count for little.
const LEVEL_S: f32 = 2.0;
/// The time from one search to the next.
const SEARCH_S: f32 = 0.12;
/// A peak this many times the RMS of all lags does not come about by chance.
const SIGNIFICANT: f32 = 6.5;
/// A peak this high, relative to the highest, is as good. A loop or a click track has several.
const RIVAL: f32 = 0.55;
/// The strongest reflection comes within this time of the direct sound.
const EARLY_S: f32 = 0.03;

/// The input or the reference.
struct Signal {
    /// The last two blocks.
    cells: [[f32; CELLS]; 2],
    /// A ring of whitened spectra.
    spectra: Spectrum,
    /// The mean power of each.
    powers: Vec<f32>,
}

pub struct Survey {
    grid: Grid,
    /// How many blocks it looks to either side.
    reach: usize,
    transform: Transform,
    hann: Vec<f32>,
    signals: [Signal; 2],
    reference_level: [Lanes; TILES],
    blocks: usize,
    /// The cross-spectrum for each lag of whole blocks, from `-reach` to `reach`.
    cross: Spectrum,
    /// How much has been added to each. The power that chance gives it is in proportion.
    exposures: Vec<f32>,
    /// Its magnitude for each lag in cells.
    correlation: Vec<f32>,
}

impl Survey {
    pub fn new(grid: Grid) -> Self {
        let reach = (MAX_ALIGNMENT_S / grid.block_s()).ceil() as usize;
        let signal = || Signal {
            cells: [[0.0; CELLS]; 2],
            spectra: Spectrum::new((reach + 1) * TILES),
            powers: vec![0.0; reach + 1],
        };
        Self {
            grid,
            reach,
            transform: Transform::new(grid.simd, 2 * CELLS),
            hann: (0..2 * CELLS)
                .map(|i| (PI * i as f32 / (2 * CELLS) as f32).sin().powi(2))
                .collect(),
            signals: [signal(), signal()],
            reference_level: [[0.0; LANES]; TILES],
            blocks: 0,
            cross: Spectrum::new((2 * reach + 1) * TILES),
            exposures: vec![0.0; 2 * reach + 1],
            correlation: vec![0.0; (2 * reach + 1) * CELLS],
        }
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.blocks) > 0 {
            for signal in &mut self.signals {
                signal.cells = [[0.0; CELLS]; 2];
                signal.spectra.clear();
                signal.powers.fill(0.0);
            }
            self.cross.clear();
            self.exposures.fill(0.0);
        }
    }

    /// Takes a block of each channel of the input, and one of the reference.
    #[inline(always)]
    pub fn hear<'a>(&mut self, inputs: impl Iterator<Item = &'a [f32]>, reference: &[f32]) {
        for signal in &mut self.signals {
            signal.cells = [signal.cells[1], [0.0; CELLS]];
        }
        inputs.for_each(|input| add_cells(input, &mut self.signals[0].cells[1]));
        add_cells(reference, &mut self.signals[1].cells[1]);
    }

    /// Correlates what it has heard. Now and then it returns the onset, in samples, if there is a
    /// clear one. It stays with the `known` one while that is as good as any.
    #[inline(always)]
    pub fn study<S: Simd>(&mut self, simd: S, known: f32) -> Option<f32> {
        self.blocks += 1;
        self.whiten(simd);
        self.correlate(simd);
        if !self.blocks.is_multiple_of((SEARCH_S / self.grid.block_s()).ceil() as usize) {
            return None;
        }
        for (cross, lags) in self.cross.chunks(TILES).zip(self.correlation.chunks_mut(CELLS)) {
            for (t, tile) in cross.iter().enumerate() {
                self.transform.set(t, Bins::load(simd, tile));
            }
            self.transform.set(TILES, Bins::zero(simd));
            self.transform.inverse();
            self.transform.frame.rotate_right(CELLS / 2);
            lags.iter_mut().zip(&self.transform.frame).for_each(|(lag, x)| *lag = x.abs());
        }
        self.onset(known)
    }

    #[inline(always)]
    fn whiten<S: Simd>(&mut self, simd: S) {
        let (slot, pace) = (self.blocks % (self.reach + 1), self.grid.pace(LEVEL_S));
        for (signal, is_reference) in self.signals.iter_mut().zip([false, true]) {
            let windowed = signal.cells.as_flattened().iter().zip(&self.hann);
            self.transform.frame.iter_mut().zip(windowed).for_each(|(out, (x, w))| *out = x * w);
            self.transform.forward();
            signal.powers[slot] = 0.0;
            for (t, level) in self.reference_level.iter_mut().enumerate() {
                let bins = self.transform.get(simd, t);
                let mut power = bins.power() + NO_POWER;
                if is_reference {
                    *level = (load(simd, level) * (1.0 - pace) + power * pace).into();
                    power += load(simd, level);
                }
                let white = bins * (1.0 / power.sqrt());
                white.store(&mut signal.spectra[slot * TILES + t]);
                signal.powers[slot] += white.power().reduce_sum() / CELLS as f32;
            }
        }
    }

    #[inline(always)]
    fn correlate<S: Simd>(&mut self, simd: S) {
        let reach = self.reach;
        for (lag, (cross, exposure)) in
            self.cross.chunks_mut(TILES).zip(&mut self.exposures).enumerate()
        {
            let ages = [reach.saturating_sub(lag), lag.saturating_sub(reach)];
            let [(input, input_power), (reference, reference_power)] = [0, 1].map(|i| {
                let (signal, slot) =
                    (&self.signals[i], (self.blocks + reach + 1 - ages[i]) % (reach + 1));
                (&signal.spectra[slot * TILES..][..TILES], signal.powers[slot])
            });
            // The old fades only as the new comes in, so a pause loses nothing.
            let news = input_power * reference_power;
            let kept = 1.0 - news * self.grid.pace(MEMORY_S);
            *exposure = kept * kept * *exposure + news;
            for ((sum, d), x) in cross.iter_mut().zip(input).zip(reference) {
                let (d, x) = (Bins::load(simd, d), Bins::load(simd, x));
                (Bins::load(simd, sum) * kept).add_product(d, x.conj()).store(sum);
            }
        }
    }

    #[inline(always)]
    fn onset(&self, known: f32) -> Option<f32> {
        let lags = &self.correlation[..];
        // Magnitudes order as their bits do.
        let highest = f32::from_bits(lags.iter().fold(0, |most, x| most.max(x.to_bits())));
        let exposure = self.exposures.iter().copied().fold(0.0, f32::max);
        let exposed = CELLS as f32 * self.exposures.iter().sum::<f32>();
        if highest * highest * exposed <= SIGNIFICANT * SIGNIFICANT * energy(lags) * exposure {
            return None;
        }
        let (cell, zero) = ((self.grid.block / CELLS) as f32, self.reach * CELLS + CELLS / 2);
        let early = (EARLY_S * self.grid.rate / cell) as usize;
        let first_in = |from: usize, count: usize| {
            let found = lags[from..].iter().take(count).position(|&x| x >= RIVAL * highest);
            found.map(|index| from + index)
        };

        let known = zero + (known / cell) as usize;
        let rival = first_in(known - early, 2 * early)
            .or_else(|| first_in(zero, lags.len()))
            .or_else(|| first_in(0, zero))?;
        let rising = first_in(rival.saturating_sub(early), early + 1)?;
        let peak = rising + lags[rising..].windows(2).take_while(|pair| pair[1] > pair[0]).count();
        Some((peak as f32 - zero as f32) * cell)
    }
}

#[inline(always)]
fn add_cells(block: &[f32], cells: &mut [f32; CELLS]) {
    for (cell, samples) in cells.iter_mut().zip(block.chunks_exact(block.len() / CELLS)) {
        *cell += samples.iter().sum::<f32>();
    }
}
