//! The two kinds of layer, each of which runs on one vector or on sixteen side by side.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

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
        self.0.as_flattened_mut().iter_mut().zip(other.as_flattened()).for_each(|(a, b)| *a += b);
    }

    #[inline(always)]
    pub fn rectify(&mut self) {
        self.0.as_flattened_mut().iter_mut().for_each(|x| *x = greater(*x, 0.0));
    }
}

/// The weights that are still to be read.
pub struct Reader<'a>(pub &'a [[u8; 4]]);

impl Reader<'_> {
    pub fn take(&mut self, count: usize) -> Tiles<1> {
        let mut tiles = Tiles::new(count.div_ceil(LANES));
        let bytes = self.0.split_off(..count).expect("the weights are those of this network");
        let values = tiles.as_flattened_mut().as_flattened_mut();
        values.iter_mut().zip(bytes).for_each(|(x, &bytes)| *x = f32::from_le_bytes(bytes));
        tiles
    }
}

/// An affine map to `OUT` values.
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

    /// Maps every lane alike.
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

    /// Maps one vector. `OUT` is 16 `N`.
    #[inline(always)]
    pub fn once<S: Simd, const N: usize>(&self, simd: S, input: &[f32]) -> Rows<N> {
        const { assert!(OUT == LANES * N) };
        let mut out = Rows::ZERO;
        out.add(self.bias.as_flattened());
        for (&x, row) in input.iter().zip(self.weights.as_flattened().as_chunks::<N>().0) {
            let x = f32x16::splat(simd, x);
            for (sum, weights) in out.0.iter_mut().zip(row) {
                *sum = load(simd, weights).mul_add(x, load(simd, sum)).into();
            }
        }
        out
    }
}

/// A gated recurrent unit (Cho et al., 2014) with a state of a third of `GATES` values.
pub struct Gru<const GATES: usize> {
    from_input: Dense<GATES>,
    from_state: Dense<GATES>,
}

impl<const GATES: usize> Gru<GATES> {
    pub fn read(reader: &mut Reader, inputs: usize) -> Self {
        Self { from_input: Dense::read(reader, inputs), from_state: Dense::read(reader, GATES / 3) }
    }

    /// Moves each lane's state on.
    #[inline(always)]
    pub fn each<S: Simd>(&self, simd: S, input: &[Lanes], state: &mut [Lanes]) {
        let (mut new, mut old) = (Rows::ZERO, Rows::ZERO);
        self.from_input.each(simd, input, &mut new);
        self.from_state.each(simd, state, &mut old);
        gate(new.flat(), old.flat(), state.as_flattened_mut());
    }

    /// Moves one state on. `GATES` is 16 `N`.
    #[inline(always)]
    pub fn once<S: Simd, const N: usize>(&self, simd: S, input: &[f32], state: &mut [f32]) {
        let new: Rows<N> = self.from_input.once(simd, input);
        let old: Rows<N> = self.from_state.once(simd, state);
        gate(new.flat(), old.flat(), state);
    }
}

/// `new` and `old` are the input's and the state's say in the reset gate, the update gate and the
/// candidate.
#[inline(always)]
fn gate(new: &[f32], old: &[f32], state: &mut [f32]) {
    let n = state.len();
    let (new, old) = (&new[..3 * n], &old[..3 * n]);
    for (i, state) in state.iter_mut().enumerate() {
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
