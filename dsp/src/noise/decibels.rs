//! Decibels of power, in plain arithmetic that vectorises. Both ways are good to 0.01 dB.

const DB_PER_DOUBLING: f32 = 3.010_3;
const MANTISSA_BITS: u32 = 23;

/// 10 log10 of a positive, normal number.
#[inline(always)]
pub fn to_db(power: f32) -> f32 {
    let bits = power.to_bits();
    let exponent = (bits >> MANTISSA_BITS) as i32 - 127;
    let m = f32::from_bits(bits & ((1 << MANTISSA_BITS) - 1) | 1f32.to_bits()) - 1.0;
    // A cubic through log2(1 + m), exact at both ends so that octaves join.
    DB_PER_DOUBLING * (exponent as f32 + m * (1.422_9 + m * (-0.582_1 + m * 0.159_2)))
}

/// The inverse of [`to_db`], limited to ±300 dB.
#[inline(always)]
pub fn from_db(db: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f32 = (3 << (MANTISSA_BITS - 1)) as f32;
    let doublings = lesser(greater(db, -300.0), 300.0) * (1.0 / DB_PER_DOUBLING);
    let rounded = doublings + ROUNDER;
    let f = doublings - (rounded - ROUNDER);
    let fraction = 1.0 + f * (0.693_28 + f * (0.242_21 + f * 0.055_01));
    f32::from_bits(fraction.to_bits().wrapping_add(rounded.to_bits() << MANTISSA_BITS))
}

/// The share r / (1 + r) of a ratio r given in dB: a Wiener gain from an SNR, or a probability
/// from odds.
#[inline(always)]
pub fn share(ratio_db: f32) -> f32 {
    1.0 / (1.0 + from_db(-ratio_db))
}

/// `f32::min` in one instruction, for numbers that are never NaN.
#[inline(always)]
pub fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// `f32::max`, likewise.
#[inline(always)]
pub fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_conversions_are_within_a_hundredth_of_a_decibel() {
        for db in (-29_000..29_000).map(|i| i as f32 * 0.0103) {
            assert!((to_db(10f32.powf(db / 10.0)) - db).abs() < 0.01, "{db}");
            assert!((10.0 * from_db(db).log10() - db).abs() < 0.01, "{db}");
        }
    }
}
