//! Levels and distances, in dB.

/// The mean power, relative to full scale.
pub fn level_db(signal: &[f32]) -> f32 {
    let energy: f64 = signal.iter().map(|&x| f64::from(x).powi(2)).sum();
    10.0 * (energy / signal.len() as f64 + 1e-40).log10() as f32
}

/// How much louder `after` is than `before`.
pub fn gain_db(before: &[f32], after: &[f32]) -> f32 {
    level_db(after) - level_db(before)
}

/// The most that `after` is louder than `before` in any stretch of `length` samples.
pub fn worst_gain_db(before: &[f32], after: &[f32], length: usize) -> f32 {
    let stretches = before.windows(length).zip(after.windows(length)).step_by(length / 4);
    stretches.map(|(before, after)| gain_db(before, after)).fold(f32::MIN, f32::max)
}

/// The wanted signal over all error. Any change of level or timing counts as error.
pub fn sdr_db(wanted: &[f32], output: &[f32]) -> f32 {
    gain_db(&difference(wanted, output), wanted)
}

/// `a - b`. They are equally long.
pub fn difference(a: &[f32], b: &[f32]) -> Vec<f32> {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// The largest magnitude, or NaN if there is one.
pub fn peak(signal: &[f32]) -> f32 {
    signal.iter().map(|x| x.abs()).max_by(f32::total_cmp).unwrap_or(0.0)
}

/// The sharpest corner in a waveform. A low tone has hardly any, so a click stands out.
pub fn roughness(signal: &[f32]) -> f32 {
    peak(&signal.windows(3).map(|x| x[0] - 2.0 * x[1] + x[2]).collect::<Vec<_>>())
}
