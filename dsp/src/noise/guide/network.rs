//! The network, a frame at a time. `eval/guide/network.py` trains the same one.
//!
//! The spectrum is cut into 16 lanes of 12 bands, which share their weights and so fill a vector
//! register. Every frame, each four bands make a token. Every second frame, a recurrent core reads
//! the tokens lane by lane, then as a whole, then lane by lane again, and gives each its context.

use std::sync::LazyLock;

use fearless_simd::prelude::*;

use super::features::{FEATURES, Frame, GUIDE_BANDS, Hints};
use super::layers::{Dense, Gru, Reader, Rows, Wide};
use crate::tiles::{LANES, Lanes, Tiles};

const LANE_BANDS: usize = GUIDE_BANDS / LANES;
const TOKEN_BANDS: usize = 4;
const TOKENS: usize = LANE_BANDS / TOKEN_BANDS;
/// A token also sees this many bands on either side.
const EDGE: usize = 2;
const TOKEN_INPUTS: usize = (TOKEN_BANDS + 2 * EDGE) * FEATURES;

/// The widths of a token, a lane, what a lane tells the whole, the whole, and what it tells a lane.
const TOKEN: usize = 32;
const LANE: usize = 48;
const SUMMARY: usize = 8;
const WHOLE: usize = 128;
const ADVICE: usize = 16;

static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| Weights::read(include_bytes!("weights.bin")));

struct Weights {
    embed: Dense<TOKEN>,
    /// Shared weights cannot tell frequencies apart, so these biases differ from lane to lane.
    token_place: Tiles<1>,
    gather: Dense<LANE>,
    lane_place: Tiles<1>,
    first: Gru<Dense<{ 3 * LANE }>>,
    summarise: Dense<SUMMARY>,
    whole: Gru<Wide<{ 3 * WHOLE / LANES }>>,
    advise: Wide<ADVICE>,
    material: Wide<1>,
    second: Gru<Dense<{ 3 * LANE }>>,
    scatter: Dense<{ TOKENS * TOKEN }>,
    mix: Dense<TOKEN>,
    out: Dense<{ 2 * TOKEN_BANDS }>,
}

impl Weights {
    fn read(bytes: &[u8]) -> Self {
        let reader = &mut Reader(bytes.as_chunks().0);
        Self {
            embed: Dense::read_unbiased(reader, TOKEN_INPUTS),
            token_place: reader.take(TOKENS * TOKEN * LANES),
            gather: Dense::read_unbiased(reader, (TOKENS + 2) * TOKEN),
            lane_place: reader.take(LANE * LANES),
            first: Gru(Dense::read(reader, LANE), Dense::read(reader, LANE)),
            summarise: Dense::read(reader, LANE),
            whole: Gru(Wide::read(reader, SUMMARY * LANES), Wide::read(reader, WHOLE)),
            advise: Wide::read(reader, WHOLE),
            material: Wide::read(reader, WHOLE),
            second: Gru(Dense::read(reader, LANE + ADVICE), Dense::read(reader, LANE)),
            scatter: Dense::read(reader, LANE),
            mix: Dense::read_unbiased(reader, TOKEN + TOKEN_BANDS),
            out: Dense::read(reader, TOKEN + TOKEN_BANDS),
        }
    }
}

pub struct Network {
    weights: &'static Weights,
    core_is_due: bool,
    /// Each lane's tokens, between the nearest of each neighbour.
    tokens: Rows<{ (TOKENS + 2) * TOKEN }>,
    first: Rows<LANE>,
    whole: Rows<{ WHOLE / LANES }>,
    second: Rows<LANE>,
    context: Rows<{ TOKENS * TOKEN }>,
    /// The logits of nothing, speech and music, if the core ran in the last frame.
    pub material: Option<[f32; 3]>,
}

impl Network {
    pub fn new() -> Self {
        Self {
            weights: &WEIGHTS,
            core_is_due: true,
            tokens: Rows::ZERO,
            first: Rows::ZERO,
            whole: Rows::ZERO,
            second: Rows::ZERO,
            context: Rows::ZERO,
            material: None,
        }
    }

    pub fn clear(&mut self) {
        (self.first, self.whole, self.second) = (Rows::ZERO, Rows::ZERO, Rows::ZERO);
        self.core_is_due = true;
    }

    /// For each band, the logit of its gain and the tangent of that gain's phase. The `hints`
    /// follow the verdict on the material, so the core, which gives that verdict, never sees them.
    #[inline(always)]
    pub fn next<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        hints: &Hints,
    ) -> [[f32; GUIDE_BANDS]; 2] {
        self.embed(simd, frame);
        self.material = None;
        if self.core_is_due {
            self.core(simd);
        }
        self.core_is_due = !self.core_is_due;

        let mut bands = [[0.0; GUIDE_BANDS]; 2];
        let (mut hidden, mut out) = (Rows::ZERO, Rows::ZERO);
        let mut hinted = Rows::<{ TOKEN + TOKEN_BANDS }>::ZERO;
        for t in 0..TOKENS {
            for (band, row) in hinted.0[TOKEN..].iter_mut().enumerate() {
                for (lane, hint) in row.iter_mut().enumerate() {
                    *hint = hints[lane * LANE_BANDS + t * TOKEN_BANDS + band];
                }
            }
            hinted.0[..TOKEN].copy_from_slice(&self.tokens.0[(t + 1) * TOKEN..][..TOKEN]);
            self.weights.mix.each(simd, &hinted.0, &mut hidden);
            hidden.rectify(&self.context.0[t * TOKEN..]);
            hinted.0[..TOKEN].copy_from_slice(&hidden.0);
            self.weights.out.each(simd, &hinted.0, &mut out);
            for (row, lanes) in out.0.iter().enumerate() {
                for (lane, &value) in lanes.iter().enumerate() {
                    bands[row % 2][lane * LANE_BANDS + t * TOKEN_BANDS + row / 2] = value;
                }
            }
        }
        bands
    }

    #[inline(always)]
    fn embed<S: Simd>(&mut self, simd: S, frame: &Frame) {
        let mut input = Rows::<{ (LANE_BANDS + 2 * EDGE) * FEATURES }>::ZERO;
        for (f, feature) in frame.iter().enumerate() {
            for (lane, bands) in feature.as_chunks::<LANE_BANDS>().0.iter().enumerate() {
                for (band, &value) in bands.iter().enumerate() {
                    input.0[(EDGE + band) * FEATURES + f][lane] = value;
                }
            }
        }
        borrow_edges(&mut input.0, EDGE * FEATURES);

        let mut token = Rows::ZERO;
        for t in 0..TOKENS {
            let seen = &input.0[t * TOKEN_BANDS * FEATURES..][..TOKEN_INPUTS];
            self.weights.embed.each(simd, seen, &mut token);
            token.rectify(&self.weights.token_place.as_flattened()[t * TOKEN..]);
            self.tokens.0[(t + 1) * TOKEN..][..TOKEN].copy_from_slice(&token.0);
        }
    }

    #[inline(always)]
    fn core<S: Simd>(&mut self, simd: S) {
        let weights = self.weights;
        let (mut lanes, mut summary) = (Rows::ZERO, Rows::ZERO);
        borrow_edges(&mut self.tokens.0, TOKEN);
        weights.gather.each(simd, &self.tokens.0, &mut lanes);
        lanes.rectify(weights.lane_place.as_flattened());
        weights.first.each(simd, &lanes.0, &mut self.first.0);
        lanes.add(&self.first.0);

        weights.summarise.each(simd, &lanes.0, &mut summary);
        weights.whole.once(simd, &summary.0, &mut self.whole.0);
        let advice = weights.advise.once(simd, self.whole.flat());
        self.material =
            weights.material.once(simd, self.whole.flat()).flat().first_chunk().copied();

        let mut advised = Rows::<{ LANE + ADVICE }>::ZERO;
        advised.0[..LANE].copy_from_slice(&lanes.0);
        advised.0[LANE..].copy_from_slice(&advice.0);
        weights.second.each(simd, &advised.0, &mut self.second.0);
        lanes.add(&self.second.0);
        weights.scatter.each(simd, &lanes.0, &mut self.context);
    }
}

/// Fills the first and last `edge` rows of each lane with the nearest rows of its neighbours.
#[inline(always)]
fn borrow_edges(rows: &mut [Lanes], edge: usize) {
    let own = rows.len() - 2 * edge;
    for row in 0..edge {
        let (highest, lowest) = (rows[own + row], rows[edge + row]);
        rows[row][1..].copy_from_slice(&highest[..LANES - 1]);
        rows[own + edge + row][..LANES - 1].copy_from_slice(&lowest[1..]);
    }
}
