//! Layers, for one vector or for sixteen side by side.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use crate::noise::decibels::{greater, share};
use crate::tiles::{LANES, Lanes, Tiles, load};

/// Sixteen vectors of `N` values, one in each lane. Or one vector of 16 `N` values.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Rows<const N: usize>(pub [Lanes; N]);

impl<const N: usize> Rows<N> {
    pub const ZERO: Self = Self([[0.0; LANES]; N]);

    #[inline(always)]
    pub fn flat(&self) -> &[f32] {
        self.0.as_flattened()
    }

    #[inline(always)]
    pub fn add(&mut self, other: &[Lanes]) {
        self.0
            .as_flattened_mut()
            .iter_mut()
            .zip(other[..N].as_flattened())
            .for_each(|(a, b)| *a += b);
    }

    /// Adds `bias`, and then takes what is negative for zero.
    #[inline(always)]
    pub fn rectify(&mut self, bias: &[Lanes]) {
        let pairs = self.0.as_flattened_mut().iter_mut().zip(bias[..N].as_flattened());
        pairs.for_each(|(x, bias)| *x = greater(*x + bias, 0.0));
    }
}

/// The weights that are still to be read. Each is the upper half of a float: a bfloat16.
pub struct Reader<'a>(pub &'a [[u8; 2]]);

impl Reader<'_> {
    fn halves(&mut self, count: usize) -> impl Iterator<Item = u32> {
        let bytes = self.0.split_off(..count).expect("the weights are those of this network");
        bytes.iter().map(|&bytes| u16::from_le_bytes(bytes).into())
    }

    pub fn take(&mut self, count: usize) -> Tiles<1> {
        let mut tiles = Tiles::new(count.div_ceil(LANES));
        let values = tiles.as_flattened_mut().as_flattened_mut();
        values
            .iter_mut()
            .zip(self.halves(count))
            .for_each(|(x, half)| *x = f32::from_bits(half << 16));
        tiles
    }
}

/// An affine map to `OUT` values, for every lane alike.
pub struct Dense<const OUT: usize> {
    /// Input by input.
    weights: Tiles<1>,
    bias: Tiles<1>,
}

impl<const OUT: usize> Dense<OUT> {
    pub fn read(reader: &mut Reader, inputs: usize) -> Self {
        Self { weights: reader.take(inputs * OUT), bias: reader.take(OUT) }
    }

    pub fn read_unbiased(reader: &mut Reader, inputs: usize) -> Self {
        Self { weights: reader.take(inputs * OUT), bias: Tiles::new(OUT.div_ceil(LANES)) }
    }

    #[inline(always)]
    pub fn each<S: Simd>(&self, simd: S, input: &[Lanes], out: &mut Rows<OUT>) {
        // As many sums at once as the registers hold.
        if size_of::<S::f32s>() == size_of::<Lanes>() {
            self.in_groups::<S, 8>(simd, input, out);
        } else {
            self.in_groups::<S, 4>(simd, input, out);
        }
    }

    #[inline(always)]
    fn in_groups<S: Simd, const N: usize>(&self, simd: S, input: &[Lanes], out: &mut Rows<OUT>) {
        let rows = self.weights.as_flattened().as_flattened().as_chunks::<OUT>().0;
        let biases = self.bias.as_flattened().as_flattened().as_chunks::<N>().0;
        for (group, (out, bias)) in out.0.as_chunks_mut::<N>().0.iter_mut().zip(biases).enumerate()
        {
            let mut sums = [f32x16::splat(simd, 0.0); N];
            sums.iter_mut().zip(bias).for_each(|(sum, &bias)| *sum = f32x16::splat(simd, bias));
            for (x, row) in input.iter().zip(rows) {
                let x = load(simd, x);
                for (sum, &weight) in sums.iter_mut().zip(&row.as_chunks::<N>().0[group]) {
                    *sum = x.mul_add(f32x16::splat(simd, weight), *sum);
                }
            }
            out.iter_mut().zip(sums).for_each(|(out, sum)| *out = sum.into());
        }
    }
}

/// An affine map of one vector to 16 `N` values. Each weight is used only once, so fetching them is
/// all the cost, and they stay at half their size.
pub struct Wide<const N: usize> {
    /// For each group of four rows and each input: two rows in the upper halves, two in the lower.
    weights: Vec<[[u32; LANES]; 2]>,
    bias: Tiles<1>,
}

impl<const N: usize> Wide<N> {
    pub fn read(reader: &mut Reader, inputs: usize) -> Self {
        let mut weights = vec![[[0; LANES]; 2]; N.div_ceil(4) * inputs];
        for (index, half) in reader.halves(inputs * N * LANES).enumerate() {
            let (input, row, lane) = (index / (N * LANES), index / LANES % N, index % LANES);
            weights[row / 4 * inputs + input][row % 4 / 2][lane] |= half << (16 * (row % 2));
        }
        Self { weights, bias: reader.take(N * LANES) }
    }

    #[inline(always)]
    pub fn once<S: Simd>(&self, simd: S, input: &[f32]) -> Rows<N> {
        let mut out = Rows::ZERO;
        for (out, weights) in out.0.chunks_mut(4).zip(self.weights.chunks_exact(input.len())) {
            let mut sums = [f32x16::splat(simd, 0.0); 4];
            for (&x, pairs) in input.iter().zip(weights) {
                let x = f32x16::splat(simd, x);
                for ([low, high], pair) in sums.as_chunks_mut().0.iter_mut().zip(pairs) {
                    let pair = u32x16::load_array_ref(simd, pair);
                    *low = x.mul_add((pair << 16).bitcast::<f32x16<S>>(), *low);
                    *high = x.mul_add((pair & 0xffff_0000).bitcast::<f32x16<S>>(), *high);
                }
            }
            out.iter_mut().zip(sums).for_each(|(out, sum)| *out = sum.into());
        }
        out.add(self.bias.as_flattened());
        out
    }
}

/// A gated recurrent unit (Cho et al., 2014): a layer for its input, and one for its state.
pub struct Gru<L>(pub L, pub L);

impl<const GATES: usize> Gru<Dense<GATES>> {
    /// Moves each lane's state on.
    #[inline(always)]
    pub fn each<S: Simd>(&self, simd: S, input: &[Lanes], state: &mut [Lanes]) {
        let (mut new, mut old) = (Rows::ZERO, Rows::ZERO);
        self.0.each(simd, input, &mut new);
        self.1.each(simd, state, &mut old);
        gate(&new, &old, state);
    }
}

impl<const GATES: usize> Gru<Wide<GATES>> {
    #[inline(always)]
    pub fn once<S: Simd>(&self, simd: S, input: &[Lanes], state: &mut [Lanes]) {
        let new = self.0.once(simd, input.as_flattened());
        gate(&new, &self.1.once(simd, state.as_flattened()), state);
    }
}

/// `new` and `old` are the input's and the state's say in the reset gate, the update gate and the
/// candidate.
#[inline(always)]
fn gate<const GATES: usize>(new: &Rows<GATES>, old: &Rows<GATES>, state: &mut [Lanes]) {
    let (new, old, n) = (new.flat(), old.flat(), GATES / 3 * LANES);
    for (i, state) in state.as_flattened_mut()[..n].iter_mut().enumerate() {
        let (reset, update) = (sigmoid(new[i] + old[i]), sigmoid(new[n + i] + old[n + i]));
        let candidate = 2.0 * sigmoid(2.0 * (new[2 * n + i] + reset * old[2 * n + i])) - 1.0;
        *state = candidate + update * (*state - candidate);
    }
}

pub const DB_PER_NAT: f32 = 10.0 / std::f32::consts::LN_10;

#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    share(DB_PER_NAT * x)
}
