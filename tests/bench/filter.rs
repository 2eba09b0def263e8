//! The Filter stage, timed through the whole engine in blocks of 512.

use std::hint::black_box;

use fearless_simd::{Level, dispatch};
use sordino_dsp::{Adaptation, Algorithm, Config, Engine, Rule};
use sordino_tests::RATE;
use sordino_tests::run::{filter_only, simd_levels};
use sordino_tests::signals::hiss;

use crate::{Report, race};

const SAMPLES: usize = 1 << 17;
const MU: f32 = 1e-3;

/// LMS as it is usually written, with the sum split so that the compiler can vectorise it.
#[inline(always)]
fn textbook(weights: &mut [f32], x: &[f32], signal: &mut [f32]) {
    const LANES: usize = 32;
    for (taps, d) in x.windows(weights.len()).zip(signal) {
        let mut sums = [0.0f32; LANES];
        for (w, x) in weights.as_chunks::<LANES>().0.iter().zip(taps.as_chunks::<LANES>().0) {
            (0..LANES).for_each(|i| sums[i] = w[i].mul_add(x[i], sums[i]));
        }
        for half in [16, 8, 4, 2, 1] {
            (0..half).for_each(|i| sums[i] += sums[i + half]);
        }
        *d -= sums[0];
        let mu_e = MU * *d;
        weights.iter_mut().zip(taps).for_each(|(w, x)| *w = mu_e.mul_add(*x, *w));
    }
}

fn job(simd: Level, algorithm: Algorithm, length: usize, free: usize) -> impl FnMut() {
    let mut settings = filter_only(algorithm, Rule::Fixed);
    let (length, free) = (Some(length), Some(free));
    settings.filter.adaptation =
        Adaptation { algorithm, length, free, step: Some(MU), shared_step: Some(1e-6) };
    let mut engine = Engine::new(Config { rate: RATE, channels: 1, simd }, &settings).unwrap();
    let (x, d, mut block) = (hiss(SAMPLES, -20.0, 1), hiss(SAMPLES, -20.0, 2), [0.0; 512]);
    move || {
        for (x, d) in x.chunks(512).zip(d.chunks(512)) {
            block.copy_from_slice(d);
            engine.process(&mut [black_box(&mut block)], &[x]);
        }
        assert_eq!(engine.telemetry().filter_restarts, 0);
    }
}

fn nanoseconds(seconds: f64) -> f64 {
    seconds * 1e9 / SAMPLES as f64
}

pub fn against_the_textbook(report: &mut Report) {
    // The textbook loop needs fused multiply-adds.
    for (name, simd) in simd_levels().into_iter().filter(|(name, _)| !name.starts_with(['s', 'S']))
    {
        println!("Exact LMS over the textbook loop, {name}");
        for (length, least) in [(128, 1.4), (512, 2.0), (2048, 2.5), (8192, 2.5)] {
            let (x, d) = (hiss(SAMPLES + length, -20.0, 1), hiss(SAMPLES, -20.0, 2));
            let (mut weights, mut signal) = (vec![0.0; black_box(length)], d.clone());
            let mut plain = || {
                signal.copy_from_slice(&d);
                dispatch!(simd, _ => textbook(&mut weights, &x, black_box(&mut signal)));
            };
            let [theirs, ours] =
                race([&mut plain, &mut job(simd, Algorithm::Lms, length, 0)]).map(nanoseconds);
            let label = format!("L = {length}: {ours:.1} against {theirs:.1} ns a sample");
            report.check(&label, theirs / ours, "×", least..=f64::INFINITY);
        }
    }
}

pub fn sharing(report: &mut Report) {
    use Algorithm::{Lms, Pws, Wslms};
    println!("What shared taps cost");
    let job = |algorithm, length, free| job(Level::new(), algorithm, length, free);
    let [long, short] = race([&mut job(Wslms, 65_536, 0), &mut job(Wslms, 64, 0)]).map(nanoseconds);
    let label = format!("WSLMS, L = 65536 over 64: {long:.1} against {short:.1} ns");
    report.check(&label, long / short, "×", 0.0..=1.3);
    for k in [32, 128, 512, 2048] {
        let [pws, lms] = race([&mut job(Pws, 65_536, k), &mut job(Lms, k, k)]).map(nanoseconds);
        let label = format!("PWS, L = 65536, over LMS, K = {k}: {pws:.1} against {lms:.1} ns");
        report.check(&label, pws / lms, "×", 0.0..=1.3);
    }
}
