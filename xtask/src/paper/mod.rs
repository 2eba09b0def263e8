//! Reruns both papers' experiments on the engine, and sets each printed figure beside the measured one.

mod chaos;
mod networks;
mod operations;
mod plot;
mod report;
mod simulations;
mod single;
mod stability;
mod steps;

use std::fs;
use std::time::Instant;

use anyhow::{Result, ensure};
use sordino_dsp::Shape;
use sordino_tests::files::target;

use self::report::Section;

const EXPERIMENTS: [fn() -> Section; 13] = [
    simulations::noise,
    simulations::identification,
    simulations::prediction,
    operations::counts,
    steps::ratios,
    steps::best,
    single::hovering,
    stability::limits,
    single::steady_state,
    networks::time_scales,
    networks::steady_state,
    networks::white_formula,
    networks::links,
];

pub fn run() -> Result<()> {
    let (started, folder) = (Instant::now(), target().join("paper"));
    fs::create_dir_all(&folder)?;
    let drawn = |experiment: fn() -> Section| {
        let section = experiment();
        section.figure.iter().try_for_each(|figure| figure.draw(&folder)).map(|()| section)
    };
    let sections: Result<Vec<Section>> = std::thread::scope(|threads| {
        let running = EXPERIMENTS.map(|experiment| threads.spawn(move || drawn(experiment)));
        running.into_iter().map(|thread| thread.join().expect("an experiment panicked")).collect()
    });

    let sections = sections?;
    let text: String = sections.iter().map(|section| format!("{section}\n")).collect();
    fs::write(folder.join("results.md"), &text)?;
    let seconds = started.elapsed().as_secs_f32();
    println!("{text}The tables and plots are in {}. It took {seconds:.1} s.", folder.display());
    let failures: usize = sections.iter().map(Section::failures).sum();
    ensure!(failures == 0, "{failures} of the checks failed");
    Ok(())
}

const fn lms(length: usize) -> Shape {
    Shape { length, free: length }
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) =
        values.into_iter().fold((0.0, 0.0), |(count, sum), x| (count + 1.0, sum + x));
    sum / count
}

fn decibels(power: f64) -> f64 {
    10.0 * power.log10()
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
