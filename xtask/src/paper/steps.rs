//! The first paper's optimal steps: equations (16) and (21) to (23), and Tables II and III.

use sordino_dsp::Shape;
use sordino_dsp::theory::{optimal_steps, sizes};
use sordino_tests::signals::hiss;
use sordino_tests::trial::Trial;

use super::mean;
use super::report::{Section, figure, list};
use super::simulations::{self, Case, NAMES, SHAPES, SNRS_DB, STEPS, mse_db};

/// The four steps: each one's name and equation, its algorithm, and its place in a pair of mus.
const FOUR: [(&str, usize, usize); 4] =
    [("LMS (16)", 0, 0), ("WSLMS (21)", 1, 1), ("PWS free (22)", 2, 0), ("PWS shared (23)", 2, 1)];
/// The sets of taps that Table II's means are taken over.
const WINDOWS: usize = 20_000;
/// The search for the best step doubles and halves the printed one up to this often.
const OCTAVES: i32 = 6;
const SEARCH_TRIALS: u64 = 3;

/// Table II: each of the four steps over that of LMS.
fn table_two() -> [f64; 4] {
    let [l, k] = [SHAPES[2].length, SHAPES[2].free].map(|taps| taps as f64);
    [1.0, 1.0 / l, l / k, l / (l - k).powi(2)]
}

/// The share of an error that one update at `mus` leaves, on these `taps`.
fn left_by_one_update(shape: Shape, mus: [f64; 2], taps: &[f32]) -> f64 {
    let (x, mut d) = (taps.iter().rev().copied().collect::<Vec<_>>(), vec![0.0; taps.len()]);
    d[taps.len() - 1] = 1.0;
    let mut trial = Trial::single(shape, mus);
    trial.errors(&[x], &[d]);
    let weights = &trial.weights()[0];
    1.0 - (0..taps.len()).map(|l| weights[l.min(shape.free)] * f64::from(taps[l])).sum::<f64>()
}

pub fn ratios() -> Section {
    let setup = format!(
        "White Gaussian input, L = 50 and K = 25. The ratios are of mean divisors over {WINDOWS} sets \
         of taps."
    );
    let mut section = Section::new("Table II: optimal steps", setup);
    let x = hiss(WINDOWS * SHAPES[0].length, 0.0, 1);
    let mut steps = vec![];
    for (name, algorithm, i) in FOUR {
        let (shape, mut mus) = (SHAPES[algorithm], [0.0; 2]);
        let sizes: Vec<_> = x.chunks(shape.length).map(|taps| sizes(taps, shape.free)).collect();
        steps.push(optimal_steps(shape, [0, 1].map(|i| mean(sizes.iter().map(|s| s[i]))))[i]);

        let left = |mus| left_by_one_update(shape, mus, &x[..shape.length]).abs();
        mus[i] = optimal_steps(shape, sizes[0])[i];
        let (what, share) = (format!("{name}: error left by one update"), left(mus));
        section.claim(&what, 0, format!("{share:.3}"), share < 1e-3);
        if i == 1 {
            let share = left([0.0, 1.0 / sizes[0][1]]);
            section.check("The same at 1 / (sum of x)²", 0, format!("{share:.3}"), share < 1e-3);
        }
    }
    for (((name, ..), step), printed) in FOUR.iter().zip(&steps).zip(table_two()).skip(1) {
        section.check_near(&format!("{name} over LMS"), printed, step / steps[0]);
    }
    section
}

/// Goes downhill from `start` by doubling or halving one step at a time. Returns by how many
/// octaves each has moved.
fn search(start: [f64; 2], cost: impl Fn([f64; 2]) -> f64) -> [i32; 2] {
    let (mut best, mut least) = ([0; 2], cost(start));
    loop {
        let moves = [(0, -1), (0, 1), (1, -1), (1, 1)].into_iter().filter(|&(i, _)| start[i] > 0.0);
        let near = moves.map(|(i, by)| [0, 1].map(|j| best[j] + by * i32::from(i == j)));
        let tried = near
            .filter(|octaves| octaves.iter().all(|octave| octave.abs() <= OCTAVES))
            .map(|octaves| (cost(raised(start, octaves)), octaves));
        match tried.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some(better) if better.0 < least => (least, best) = better,
            _ => return best,
        }
    }
}

fn raised(mus: [f64; 2], octaves: [i32; 2]) -> [f64; 2] {
    [0, 1].map(|i| mus[i] * 2f64.powi(octaves[i]))
}

pub fn best() -> Section {
    const BRACKETED: [[f64; 3]; 3] = [[0.1, 10.0, 0.4], [0.02, 2.0, 0.08], [0.2, 20.0, 0.8]];
    let setup = format!(
        "Steps are in thousandths. The best is found by doubling and halving the printed one, up to \
         {OCTAVES} times, and agrees if it is within a factor of 2. Simulation 1 is scored by the mean \
         in dB over its SNRs."
    );
    let mut section = Section::new("Table III: the best steps", setup);
    let signal = simulations::mackey_glass();
    let scenes: [(&str, Vec<Vec<Case>>); 3] = [
        ("1", SNRS_DB.map(|snr| simulations::in_noise(&signal, snr, SEARCH_TRIALS)).into()),
        ("2a", vec![simulations::changing_system(SEARCH_TRIALS)]),
        ("2b", vec![simulations::three_signals()]),
    ];
    let show = |mus: &[f64]| list(mus.iter().filter(|&&mu| mu > 0.0), |mu| figure(1e3 * mu));
    for (((simulation, scenes), steps), bracketed) in scenes.iter().zip(STEPS).zip(BRACKETED) {
        for ((name, shape), printed) in NAMES.iter().zip(SHAPES).zip(steps) {
            let cost = |mus| mean(scenes.iter().map(|cases| mse_db(shape, mus, cases)));
            let octaves = search(printed, cost);
            let best = raised(printed, octaves);
            let found = format!("{} ({:.1} dB better)", show(&best), cost(printed) - cost(best));
            let near = octaves.iter().all(|octave| octave.abs() <= 1);
            section.claim(&format!("Simulation {simulation}: {name}"), show(&printed), found, near);
        }
        let derived = show(&table_two().map(|ratio| ratio * steps[0][0])[1..]);
        let (what, said) =
            (format!("Simulation {simulation}: from Table II"), list(bracketed, figure));
        section.claim(&what, &said, &derived, said == derived);
    }
    section
}
