//! The bands that noise is tracked in. They lie at the same frequencies at every sample rate.

use std::ops::Range;

pub const BANDS: usize = 256;

/// One value for each band, lowest first.
pub type Bands = [f32; BANDS];

/// The power of an empty band, 200 dB under full scale. It keeps ratios finite and squares normal.
pub const NO_POWER: f32 = 1e-18;

/// The width of a bin, and so of each band up to 4 kHz.
pub const BIN_HZ: f32 = 31.25;

/// Runs `$body` for each zone of equally wide bands, with `$width` a constant so that it unrolls.
/// The zones end at 4, 8, 16, 24 and 96 kHz.
macro_rules! each_zone {
    (|$bands:ident, $first_bin:ident, $width:ident| $body:expr) => {
        each_zone!($bands, $first_bin, $width, $body;
            (0..128, 0, 1), (128..192, 128, 2), (192..224, 256, 8), (224..240, 512, 16),
            (240..256, 768, 160))
    };
    ($bands:ident, $first_bin:ident, $width:ident, $body:expr;
     $(($range:expr, $first:expr, $bins:expr)),*) => {$({
        const $width: usize = $bins;
        let ($bands, $first_bin): (Range<usize>, usize) = ($range, $first);
        $body
    })*};
}

/// How many of the bands up to 8 kHz, where nearly all of a voice is, `bins` bins fill, in 16s.
pub fn voice_bands(bins: usize) -> usize {
    count(bins).min(192) / 16 * 16
}

/// The middle of one of the Noise stage's bands, in Hz.
pub fn band_hz(band: usize) -> f32 {
    let mut bin = 0.0;
    each_zone!(|bands, first, WIDTH| if bands.contains(&band) {
        bin = (first + (band - bands.start) * WIDTH) as f32 + (WIDTH as f32 - 1.0) / 2.0;
    });
    bin * BIN_HZ
}

/// How many bands `bins` bins fill.
#[inline(always)]
pub fn count(bins: usize) -> usize {
    let mut count = 0;
    each_zone!(|bands, first, WIDTH| count += bands.len().min(bins.saturating_sub(first) / WIDTH));
    count
}

/// The mean of each band's bins. Bands that the bins do not fill repeat the last one that they do.
#[inline(always)]
pub fn pool(bins: &[f32]) -> Bands {
    let mut pooled = [0.0; BANDS];
    each_zone!(|bands, first, WIDTH| {
        let (groups, _) = bins[first.min(bins.len())..].as_chunks::<WIDTH>();
        for (band, group) in pooled[bands].iter_mut().zip(groups) {
            *band = group.iter().sum::<f32>() * (1.0 / WIDTH as f32);
        }
    });
    let (filled, empty) = pooled.split_at_mut(count(bins.len()));
    empty.fill(filled[filled.len() - 1]);
    pooled
}

/// Gives each bin the value of its band.
#[inline(always)]
pub fn spread(values: &Bands, bins: &mut [f32]) {
    each_zone!(|bands, first, WIDTH| {
        let first = first.min(bins.len());
        let (groups, rest) = bins[first..].as_chunks_mut::<WIDTH>();
        let values = &values[bands];
        groups.iter_mut().zip(values).for_each(|(group, &value)| *group = [value; WIDTH]);
        if let Some(&value) = values.get(groups.len()) {
            rest.fill(value);
        }
    });
}

/// A value for each band. It is a macro because a large closure is not inlined, and then misses
/// the instruction set that was dispatched to.
macro_rules! each {
    (|$band:ident| $value:expr) => {{
        let mut values = [0.0; $crate::noise::bands::BANDS];
        for ($band, slot) in values.iter_mut().enumerate() {
            *slot = $value;
        }
        values
    }};
}
pub(super) use each;

/// The mean of each band and the two that are `STRIDE` away. At the edges it stands in for them.
/// Strides of 1, 3 and 9 in turn give the mean of 3, 9 and 27 bands.
#[inline(always)]
pub fn blur<const STRIDE: usize>(x: &Bands) -> Bands {
    let (mut below, mut above) = (*x, *x);
    below[STRIDE..].copy_from_slice(&x[..BANDS - STRIDE]);
    above[..BANDS - STRIDE].copy_from_slice(&x[STRIDE..]);
    each!(|b| (below[b] + x[b] + above[b]) * (1.0 / 3.0))
}

/// Moves `average` toward `values` by `pace` of the way.
#[inline(always)]
pub fn follow(average: &mut Bands, values: &Bands, pace: f32) {
    average.iter_mut().zip(values).for_each(|(mean, value)| *mean += pace * (value - *mean));
}

/// The sum of `term` over the first `bands` bands, in lanes of 16 so that it vectorises.
#[inline(always)]
pub fn sum(bands: usize, term: impl Fn(usize) -> f32) -> f32 {
    let mut lanes = [0.0; 16];
    for group in 0..bands.min(BANDS) / 16 {
        for (lane, total) in lanes.iter_mut().enumerate() {
            *total += term(16 * group + lane);
        }
    }
    total(lanes)
}

/// The sum of 16 lanes, in few steps.
#[inline(always)]
pub fn total(lanes: [f32; 16]) -> f32 {
    let quarters: [f32; 4] =
        std::array::from_fn(|i| (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]));
    (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])
}
