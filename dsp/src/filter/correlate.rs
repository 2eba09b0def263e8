//! The one SIMD loop that long filters spend their time in. It gives both outputs and updates.

use fearless_simd::prelude::*;

/// Fused multiply-adds take four cycles on two ports, so this many must be independent.
const ACCUMULATORS: usize = 8;

/// Adds the sum over k of `taps[k] * signal[i + k]` to each `out[i]`.
///
/// `out` is `OUT` vectors long, and `OUT` divides 8. `taps` comes in groups of `TAPS` vectors.
/// Taps that are a whole vector apart read the same loads of the signal, so a group needs
/// `OUT + TAPS - 1` loads for `OUT * TAPS` products, and the multipliers are the limit.
#[inline(always)]
pub fn correlate<S: Simd, const OUT: usize, const TAPS: usize>(
    simd: S,
    taps: &[f32],
    signal: &[f32],
    out: &mut [f32],
) {
    let lanes = S::f32s::LEN;
    let mut sums = [S::f32s::splat(simd, 0.0); ACCUMULATORS];
    for (group, taps) in taps.chunks_exact(TAPS * lanes).enumerate() {
        let signal = &signal[group * TAPS * lanes..][..(OUT + TAPS) * lanes - 1];
        for lane in 0..lanes {
            let signal = &signal[lane..][..(OUT + TAPS - 1) * lanes];
            for t in 0..TAPS {
                let tap = S::f32s::splat(simd, taps[t * lanes + lane]);
                for o in 0..OUT {
                    let x = S::f32s::from_slice(simd, &signal[(o + t) * lanes..][..lanes]);
                    let sum = &mut sums[(o + t * OUT) % ACCUMULATORS];
                    *sum = tap.mul_add(x, *sum);
                }
            }
        }
    }
    for (o, out) in out[..OUT * lanes].chunks_exact_mut(lanes).enumerate() {
        let mut total = S::f32s::from_slice(simd, out);
        for part in 0..TAPS.min(ACCUMULATORS / OUT) {
            total += sums[o + part * OUT];
        }
        total.store_slice(out);
    }
}
