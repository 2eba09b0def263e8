//! Finds the mains: sharp lines that stay at multiples of one frequency near 50 or 60 Hz.

use std::f32::consts::PI;

use fearless_simd::Level;

use crate::noise::to_db;
use crate::scope::energy;
use crate::settings::Mains;
use crate::transform::Transform;
use crate::{Block, NEGLIGIBLE};

const NOMINAL_HZ: [f32; 2] = [50.0, 60.0];
/// Grids stay well within this share of that. The nearest notes, G1 and B1, are 2 and 3% away.
const TOLERANCE: f32 = 0.007;
/// The frequencies that are tried within it.
const CANDIDATES: usize = 71;
const HARMONICS: usize = 20;

/// Samples are summed into cells at about this rate, which leaves room for those harmonics.
const CELL_HZ: f32 = 3_000.0;
/// The cells that are brought to one level together. Pauses, where hum is plain, thus count fully.
const HOP: usize = 64;
/// The level is held until it changes by this factor. A gain that rippled with a steady note would
/// give it sidebands, which could pass for hum.
const LEVEL_CHANGE: f32 = 1.5;
/// The hops in a look, about a second, and from one look to the next.
const HOPS: usize = 48;
const HOPS_PER_LOOK: usize = 8;

/// A line is measured against the bins this far to either side, which its own window spares.
const AROUND: std::ops::Range<usize> = 3..9;
/// It gets no vote up to this far over them, and a whole one from this much further.
const FAINT_DB: f32 = 6.0;
const PLAIN_DB: f32 = 8.0;
/// How far it may lie from a candidate's harmonic.
const NEAR_HZ: f32 = 0.4;
/// The lowest harmonics are far from any note, and may be all there is. Their votes count more.
const LOW_HARMONICS: usize = 3;
const LOW_VOTES: f32 = 2.5;
/// Votes are averaged over this long, and this many of them are hum.
const VOTING_S: f32 = 1.0;
const QUORUM: f32 = 2.0;

pub struct Finder {
    /// The sum of the channels, for the hop that is under way.
    hop: Vec<f32>,
    position: usize,
    hop_s: f32,
    level: f32,
    /// A ring of hops.
    cells: Vec<[f32; HOP]>,
    hops: usize,
    hann: Vec<f32>,
    transform: Transform,
    votes: [[f32; CANDIDATES]; 2],
}

impl Finder {
    pub fn new(simd: Level, rate: f32) -> Self {
        let (hop, size) = ((rate / CELL_HZ).round() as usize * HOP, HOPS * HOP);
        Self {
            hop: vec![0.0; hop],
            position: 0,
            hop_s: hop as f32 / rate,
            level: 0.0,
            cells: vec![[0.0; HOP]; HOPS],
            hops: 0,
            hann: (0..size).map(|i| (PI * (i as f32 + 0.5) / size as f32).sin().powi(2)).collect(),
            transform: Transform::new(simd, size),
            votes: [[0.0; CANDIDATES]; 2],
        }
    }

    pub fn clear(&mut self) {
        self.hop.fill(0.0);
        self.cells.fill([0.0; HOP]);
        (self.position, self.hops, self.level) = (0, 0, 0.0);
        self.votes = [[0.0; CANDIDATES]; 2];
    }

    /// How many samples it takes at once.
    pub fn room(&self) -> usize {
        self.hop.len() - self.position
    }

    /// Takes this `part` of each block. Returns whether it has taken a new look.
    #[inline(always)]
    pub fn hear(&mut self, blocks: &[Block], part: std::ops::Range<usize>) -> bool {
        for block in blocks {
            let sums = self.hop[self.position..].iter_mut();
            sums.zip(&block[part.clone()]).for_each(|(sum, x)| *sum += x);
        }
        self.position += part.len();
        if self.room() > 0 {
            return false;
        }
        self.end_hop();
        let looks = self.hops.is_multiple_of(HOPS_PER_LOOK);
        if looks {
            self.look();
        }
        looks
    }

    /// The frequency of any hum that it is sure of.
    pub fn found(&self, mains: Mains) -> Option<f32> {
        // The two mains share every 300 Hz, so those votes alone do not make the other one's case.
        let most = self.votes.as_flattened().iter().copied().fold(0.0, f32::max);
        let mut best = (QUORUM.max(most / 2.0), None);
        for (votes, nominal) in self.votes.iter().zip(NOMINAL_HZ) {
            for (c, &votes) in votes.iter().enumerate() {
                if votes > best.0 && mains.admits(nominal) {
                    best = (votes, Some(candidate_hz(nominal, c)));
                }
            }
        }
        best.1
    }

    #[inline(always)]
    fn end_hop(&mut self) {
        let (width, mut cells) = (self.hop.len() / HOP, [0.0; HOP]);
        for i in 0..width {
            cells.iter_mut().zip(self.hop.chunks_exact(width)).for_each(|(cell, x)| *cell += x[i]);
        }
        let mean = cells.iter().sum::<f32>() / HOP as f32;
        let level = energy(&cells.map(|cell| cell - mean)).sqrt() + 1e-3 * mean.abs();
        if level.max(self.level) > LEVEL_CHANGE * level.min(self.level) {
            self.level = level;
        }
        self.cells[self.hops % HOPS] = cells.map(|cell| cell / (self.level + NEGLIGIBLE));
        self.hop.fill(0.0);
        (self.position, self.hops) = (0, self.hops + 1);
    }

    #[inline(always)]
    fn look(&mut self) {
        let frame = self.transform.frame.as_chunks_mut::<HOP>().0;
        for (h, (out, hann)) in frame.iter_mut().zip(self.hann.as_chunks::<HOP>().0).enumerate() {
            let cells = &self.cells[(self.hops + h) % HOPS];
            *out = std::array::from_fn(|i| cells[i] * hann[i]);
        }
        self.transform.forward();

        let look_s = HOPS_PER_LOOK as f32 * self.hop_s;
        let (pace, bin_hz) = (look_s / (look_s + VOTING_S), 1.0 / (HOPS as f32 * self.hop_s));
        for (votes, nominal) in self.votes.iter_mut().zip(NOMINAL_HZ) {
            // The trace keeps the votes from sinking into denormals.
            votes.iter_mut().for_each(|votes| *votes += pace * (1e-9 - *votes));
            for k in 1..=HARMONICS {
                let weight = pace * if k <= LOW_HARMONICS { LOW_VOTES } else { 1.0 };
                let bin = |c| (k as f32 * candidate_hz(nominal, c) / bin_hz).round() as usize;
                for (bin, vote) in
                    (bin(0)..=bin(CANDIDATES - 1)).filter_map(|b| line(&self.transform, b))
                {
                    for (c, votes) in votes.iter_mut().enumerate() {
                        let miss = (k as f32 * candidate_hz(nominal, c) - bin * bin_hz) / NEAR_HZ;
                        *votes += weight * vote * (1.0 - miss * miss).max(0.0);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn candidate_hz(nominal: f32, candidate: usize) -> f32 {
    nominal * (1.0 + TOLERANCE * (candidate as f32 / (CANDIDATES / 2) as f32 - 1.0))
}

/// If a line peaks in this bin: exactly where, and its vote.
#[inline(always)]
fn line(spectrum: &Transform, bin: usize) -> Option<(f32, f32)> {
    let power = |bin: usize| spectrum.bin(bin).norm_sqr() + NEGLIGIBLE;
    let [below, own, above] = [bin - 1, bin, bin + 1].map(power);
    if own <= below || own < above {
        return None;
    }
    let around = AROUND.map(|far| power(bin - far) + power(bin + far)).sum::<f32>();
    let over_db = to_db(own / around * (2 * AROUND.len()) as f32);
    // Under a Hann window, three magnitudes give a line's place exactly.
    let [below, own, above] = [below, own, above].map(f32::sqrt);
    let place = bin as f32 + 2.0 * (above - below) / (below + 2.0 * own + above);
    (over_db > FAINT_DB).then_some((place, ((over_db - FAINT_DB) / PLAIN_DB).min(1.0)))
}
