//! Spectra in tiles of 16 bins, with the real parts in one vector and the imaginary in another.

use std::ops::{Add, Deref, DerefMut, Mul, Sub};

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

pub const LANES: usize = 16;

/// A value for each bin of a tile.
pub type Lanes = [f32; LANES];

/// Tiles of `N` values a bin, zero at first. Each vector lies in one cache line.
pub struct Tiles<const N: usize> {
    floats: Vec<f32>,
    start: usize,
}

/// The real and the imaginary parts.
pub type Spectrum = Tiles<2>;

impl<const N: usize> Tiles<N> {
    pub fn new(count: usize) -> Self {
        let floats = vec![0.0; (count * N + 1) * LANES - 1];
        let start = floats.as_ptr().align_offset(size_of::<Lanes>()) % LANES;
        Self { floats, start }
    }

    pub fn clear(&mut self) {
        self.floats.fill(0.0);
    }
}

impl<const N: usize> Deref for Tiles<N> {
    type Target = [[Lanes; N]];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        self.floats[self.start..].as_chunks().0.as_chunks().0
    }
}

impl<const N: usize> DerefMut for Tiles<N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.floats[self.start..].as_chunks_mut().0.as_chunks_mut().0
    }
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x16<S> {
    f32x16::load_array_ref(simd, lanes)
}

/// The number of each bin in a tile.
#[inline(always)]
pub fn bin_numbers<S: Simd>(simd: S, tile: usize) -> f32x16<S> {
    load(simd, &std::array::from_fn(|lane| lane as f32)) + (tile * LANES) as f32
}

/// One tile of complex numbers, in registers.
#[derive(Clone, Copy)]
pub struct Bins<S: Simd> {
    pub re: f32x16<S>,
    pub im: f32x16<S>,
}

impl<S: Simd> Bins<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::load(simd, &[[0.0; LANES]; 2])
    }

    /// From the first two values of a tile.
    #[inline(always)]
    pub fn load(simd: S, tile: &[Lanes]) -> Self {
        Self { re: load(simd, &tile[0]), im: load(simd, &tile[1]) }
    }

    #[inline(always)]
    pub fn store(self, tile: &mut [Lanes]) {
        (tile[0], tile[1]) = (self.re.into(), self.im.into());
    }

    /// What delays by `angle`. Its size is exactly 1, and its angle within 1% up to one radian.
    #[inline(always)]
    pub fn delay(angle: f32x16<S>) -> Self {
        let tangent = angle * (angle * angle * (1.0 / 24.0) + 0.5);
        let scale = 2.0 / (tangent * tangent + 1.0);
        Self { re: scale - 1.0, im: -tangent * scale }
    }

    #[inline(always)]
    pub fn conj(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    #[inline(always)]
    pub fn power(self) -> f32x16<S> {
        self.re.mul_add(self.re, self.im * self.im)
    }

    /// `self + a * b`.
    #[inline(always)]
    pub fn add_product(self, a: Self, b: Self) -> Self {
        Self {
            re: a.re.mul_add(b.re, (-a.im).mul_add(b.im, self.re)),
            im: a.re.mul_add(b.im, a.im.mul_add(b.re, self.im)),
        }
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, |$a:ident, $b:ident: $type:ty| $re:expr, $im:expr) => {
        impl<S: Simd> $trait<$type> for Bins<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $b: $type) -> Self {
                let $a = self;
                Self { re: $re, im: $im }
            }
        }
    };
}

operator!(Add, add, |a, b: Self| a.re + b.re, a.im + b.im);
operator!(Sub, sub, |a, b: Self| a.re - b.re, a.im - b.im);
operator!(Mul, mul, |a, b: Self| a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
operator!(Mul, mul, |a, b: f32x16<S>| a.re * b, a.im * b);
operator!(Mul, mul, |a, b: f32| a.re * b, a.im * b);
