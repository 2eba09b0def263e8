//! The first paper's Figures 1 to 3. They are judged by what its text says of them.

use sordino_dsp::Shape;
use sordino_tests::measure::{difference, level_db, peak};
use sordino_tests::signals::{add, hiss, shaped, through};
use sordino_tests::trial::Trial;

use super::chaos::{self, centred};
use super::plot::{Curve, Figure, Panel};
use super::report::{Section, list};
use super::{decibels, lms, mean};

pub const NAMES: [&str; 3] = ["LMS", "WSLMS", "PWS"];
pub const SHAPES: [Shape; 3] =
    [lms(50), Shape { length: 50, free: 0 }, Shape { length: 50, free: 25 }];
/// Table III's steps for each simulation, and in it for each algorithm.
pub const STEPS: [[[f64; 2]; 3]; 3] = [
    [[5e-3, 0.0], [0.0, 0.2e-3], [6e-3, 0.3e-3]],
    [[1e-3, 0.0], [0.0, 0.04e-3], [2e-3, 0.08e-3]],
    [[1e-2, 0.0], [0.0, 0.02e-2], [1e-2, 0.04e-2]],
];
pub const SNRS_DB: [f32; 9] = [-20.0, -15.0, -10.0, -5.0, 0.0, 5.0, 10.0, 15.0, 20.0];
const TRIALS: u64 = 100;
/// The paper gives no length for Simulation 1. This is that of Simulation 2b.
const LENGTH: usize = 3_000;
/// Two errors are taken for alike within this.
const ALIKE_DB: f64 = 1.0;
/// A learning curve is drawn as the means of this many samples.
const SMOOTHING: usize = 20;

/// The x(n) and d(n) of one trial.
pub type Case = [Vec<f32>; 2];

/// Each case's errors, unless the filter diverges in any.
fn errors(shape: Shape, mus: [f64; 2], cases: &[Case]) -> Option<Vec<Vec<f32>>> {
    let mut trial = Trial::single(shape, mus);
    let run = |[x, d]: &Case| {
        trial.restart();
        trial.errors(&[x], &[d]).pop().filter(|_| !trial.has_diverged())
    };
    cases.iter().map(run).collect()
}

/// The mean squared error in dB, which is infinite for a filter that diverges.
pub fn mse_db(shape: Shape, mus: [f64; 2], cases: &[Case]) -> f64 {
    errors(shape, mus, cases).map_or(f64::INFINITY, |errors| level_db(&errors.concat()).into())
}

/// Each algorithm's mean squared error at each sample.
fn learning_curves(steps: [[f64; 2]; 3], cases: &[Case]) -> [Vec<f64>; 3] {
    [0, 1, 2].map(|i| {
        let mut curve = vec![0.0; cases[0][0].len()];
        for errors in errors(SHAPES[i], steps[i], cases).expect("the printed steps are stable") {
            (0..curve.len()).for_each(|n| curve[n] += f64::from(errors[n] * errors[n]));
        }
        curve.iter().map(|sum| sum / cases.len() as f64).collect()
    })
}

fn learning_panel(title: &str, curves: &[Vec<f64>; 3]) -> Panel {
    let point = |(i, run): (usize, &[f64])| ((i * SMOOTHING) as f64, decibels(mean(run.to_vec())));
    let smoothed = |i: usize| curves[i].chunks(SMOOTHING).enumerate().map(point).collect();
    Panel::new(title, ["sample", "squared error, dB"], each_algorithm(smoothed))
}

fn each_algorithm(points: impl Fn(usize) -> Vec<(f64, f64)>) -> Vec<Curve> {
    (0..3).map(|i| (NAMES[i].into(), points(i))).collect()
}

fn late(signal: &[f32]) -> Vec<f32> {
    [&[0.0], &signal[..signal.len() - 1]].concat()
}

fn in_db(values: impl IntoIterator<Item = f64>) -> String {
    list(values, |db| format!("{db:.2}")) + " dB"
}

/// Simulation 1's cases: predicting `signal` in noise, one step ahead.
pub fn in_noise(signal: &[f32], snr_db: f32, trials: u64) -> Vec<Case> {
    let noise_db = level_db(signal) - snr_db;
    let noisy = (0..trials).map(|seed| add(signal, &hiss(signal.len(), noise_db, seed)));
    noisy.map(|d| [late(&d), d]).collect()
}

/// Its signal.
pub fn mackey_glass() -> Vec<f32> {
    centred(&chaos::mackey_glass(LENGTH))
}

pub fn noise() -> Section {
    let setup = format!(
        "One-step prediction of {LENGTH} noisy samples, {TRIALS} trials. {} Its mean is taken out.",
        chaos::MACKEY_GLASS
    );
    let mut section = Section::new("Figure 1: prediction in noise", setup);
    let sweep = |signal: &[f32], trials| {
        let mses = |cases: Vec<Case>| [0, 1, 2].map(|i| mse_db(SHAPES[i], STEPS[0][i], &cases));
        SNRS_DB.map(|snr| mses(in_noise(signal, snr, trials)))
    };
    let mses = sweep(&mackey_glass(), TRIALS);
    let wherever = |mses: &[[f64; 3]], holds: fn([f64; 3]) -> bool| -> Vec<f32> {
        SNRS_DB.iter().zip(mses).filter(|(_, mses)| holds(**mses)).map(|(snr, _)| *snr).collect()
    };
    let at = |snrs: &[f32]| match snrs {
        [] => "nowhere".into(),
        _ => format!("at {} dB SNR", list(snrs, |snr| snr.to_string())),
    };

    let [lms, wslms, pws] = mses[0];
    let what = "LMS, WSLMS, PWS at -20 dB SNR";
    section.claim(what, "WSLMS, then PWS, then LMS", in_db(mses[0]), wslms < pws && pws < lms);
    let best = wherever(&mses, |[lms, wslms, pws]| wslms < lms.min(pws));
    section.claim("WSLMS has the least error", "at every SNR", at(&best), best == SNRS_DB);
    let ahead = wherever(&mses, |[lms, _, pws]| pws < lms - ALIKE_DB);
    let only_low = !ahead.is_empty() && ahead.iter().all(|&snr| snr <= -10.0);
    section.claim("PWS beats LMS by 1 dB", "only at very low SNR", at(&ahead), only_low);
    let behind = wherever(&mses, |[lms, _, pws]| pws > lms + ALIKE_DB);
    section.claim("LMS beats PWS by 1 dB", "nowhere", at(&behind), behind.is_empty());

    let cases = in_noise(&mackey_glass(), SNRS_DB[0], TRIALS);
    let gaps =
        [25, 12, 6, 1].map(|free| mse_db(Shape { free, ..SHAPES[2] }, STEPS[0][2], &cases) - wslms);
    let what = "PWS over WSLMS at -20 dB SNR, K = 25, 12, 6, 1";
    section.claim(
        what,
        "tends to 0",
        in_db(gaps),
        gaps.is_sorted_by(|a, b| a > b) && gaps[3] < ALIKE_DB,
    );
    let lost =
        wherever(&sweep(&chaos::mackey_glass(LENGTH), 10), |mses| mses.contains(&f64::INFINITY));
    section.claim(
        "With the mean left in, a filter diverges",
        "nowhere",
        at(&lost),
        lost.is_empty(),
    );

    let points = |i| SNRS_DB.iter().zip(mses).map(|(&snr, mses)| (snr.into(), mses[i])).collect();
    let axes = ["SNR, dB", "mean squared error, dB"];
    let panel = Panel::new("Predicting Mackey-Glass in noise", axes, each_algorithm(points));
    section.figure = Some(Figure { file: "figure-1.png", panels: vec![panel] });
    section
}

/// Simulation 2a's cases.
pub fn changing_system(trials: u64) -> Vec<Case> {
    let systems = [[0.9, 0.3, 0.5, -0.1], [0.4, 0.1, 0.2, -0.6], [0.7, 0.4, 0.3, 0.1]];
    let case = |seed| {
        let mut x = hiss(6_000, 0.0, seed);
        (1..x.len()).for_each(|n| x[n] += 0.8 * x[n - 1]);
        let part = |i: usize| through(&x, &systems[i])[2_000 * i..][..2_000].to_vec();
        let d = [0, 1, 2].map(part).concat();
        [x, d]
    };
    (0..trials).map(case).collect()
}

pub fn identification() -> Section {
    const PRINTED_DB: [f64; 3] = [-2.12, 3.61, -3.52];
    let setup = format!(
        "As the paper describes it, {TRIALS} trials. The second reading has the regressor one sample \
         late, and takes the mean of the learning curve in dB. Errors are those of LMS, WSLMS and PWS."
    );
    let mut section = Section::new("Figure 2: a system that changes", setup);
    let cases = changing_system(TRIALS);
    let delayed: Vec<Case> = cases.iter().map(|[x, d]| [late(x), d.clone()]).collect();
    let curves = [&cases, &delayed].map(|cases| learning_curves(STEPS[1], cases));
    let described = curves[0].clone().map(|curve| decibels(mean(curve)));
    let second = curves[1].clone().map(|curve| mean(curve.into_iter().map(decibels)));

    for (reading, mses) in [("As described", described), ("Second reading", second)] {
        let alike = mses.iter().zip(PRINTED_DB).all(|(a, b)| (a - b).abs() <= ALIKE_DB);
        section.claim(&format!("{reading}: within 1 dB"), in_db(PRINTED_DB), in_db(mses), alike);
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| mses[a].total_cmp(&mses[b]));
        let (what, names) = (format!("{reading}: best first"), list(order, |i| NAMES[i].into()));
        section.check(&what, "PWS, LMS, WSLMS", names, order == [2, 0, 1]);
    }
    let level = [mse_db(SHAPES[0], STEPS[1][2], &cases), described[2]];
    let what = "LMS and PWS, both at PWS's step";
    section.claim(what, "PWS leads by 1.4 dB", in_db(level), level[0] - level[1] > ALIKE_DB);

    let panels = vec![
        learning_panel("As described", &curves[0]),
        learning_panel("With the regressor one sample late", &curves[1]),
    ];
    section.figure = Some(Figure { file: "figure-2.png", panels });
    section
}

/// Simulation 2b's one case.
pub fn three_signals() -> Vec<Case> {
    let parts = [chaos::mackey_glass, chaos::saito, chaos::lorenz].map(|signal| {
        let signal = centred(&signal(1_000));
        let gain = peak(&signal).recip();
        shaped(&signal, |_| gain)
    });
    vec![[late(&parts.concat()), parts.concat()]]
}

pub fn prediction() -> Section {
    let setup = format!(
        "One-step prediction of 1000 samples of each, with zero mean and a peak of 1. {}",
        chaos::OTHERS
    );
    let mut section = Section::new("Figure 3: three chaotic signals", setup);
    let cases = three_signals();
    let curves = learning_curves(STEPS[2], &cases);
    let [lms, wslms, pws] = curves.clone().map(|curve| decibels(mean(curve)));
    section.claim("LMS and PWS", "alike", in_db([lms, pws]), (lms - pws).abs() <= ALIKE_DB);
    section.claim("WSLMS", "worse than both", in_db([wslms]), wslms > lms.max(pws) + ALIKE_DB);
    let worst = curves.clone().map(|mut curve| {
        curve.sort_by(f64::total_cmp);
        decibels(mean(curve.split_off(curve.len() * 99 / 100)))
    });
    let what = "Artefacts: the worst 1% of errors of LMS, WSLMS, PWS";
    section.claim(what, "largest under WSLMS", in_db(worst), worst[1] > worst[0].max(worst[2]));

    let signal = &cases[0][1];
    let points = |signal: &[f32]| (0..).zip(signal).map(|(n, &x)| (n.into(), x.into())).collect();
    let estimate = |i: usize| {
        let errors = errors(SHAPES[i], STEPS[2][i], &cases).expect("they were stable just now");
        let curves = vec![
            ("signal".into(), points(signal)),
            (NAMES[i].into(), points(&difference(signal, &errors[0]))),
        ];
        let title = format!("Mackey-Glass, Saito and Lorenz, as {} predicts them", NAMES[i]);
        Panel::new(&title, ["sample", "amplitude"], curves)
    };
    let panels = (0..3).map(estimate).chain([learning_panel("Learning curves", &curves)]).collect();
    section.figure = Some(Figure { file: "figure-3.png", panels });
    section
}
