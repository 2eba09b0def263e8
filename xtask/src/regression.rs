//! Fixed scenes through the built program with each algorithm, held to the scores on record.

use std::f32::consts::TAU;

use anyhow::{Result, ensure};
use sordino_tests::measure::sdr_db;
use sordino_tests::signals::*;
use sordino_tests::{RATE, files};

const ALGORITHMS: [&str; 3] = ["lms", "wslms", "pws"];
/// Instruction sets round differently, but never by this much.
const TOLERANCE_DB: f32 = 0.15;

/// A scene, a preset, the guide, L, and the SDR gained with each algorithm. Raise it when a change
/// does better.
const RECORDS_DB: [(&str, &str, &str, &str, [f32; 3]); 19] = [
    ("steady noise", "voice", "off", "0.1s", [5.96, 6.02, 5.96]),
    ("steady noise", "voice", "off", "auto", [6.00, 6.05, 6.13]),
    ("steady noise", "voice", "off", "2s", [6.08, 6.11, 6.08]),
    ("pulsing noise", "voice", "off", "0.1s", [5.13, 4.65, 5.13]),
    ("pulsing noise", "voice", "off", "auto", [6.53, 5.62, 6.12]),
    ("pulsing noise", "voice", "off", "2s", [6.47, 5.74, 6.41]),
    ("rising noise", "voice", "off", "0.1s", [7.46, 7.49, 7.46]),
    ("rising noise", "voice", "off", "auto", [7.61, 7.62, 7.61]),
    ("rising noise", "voice", "off", "2s", [6.57, 5.79, 5.67]),
    ("steady noise", "voice", "on", "auto", [6.89, 6.93, 6.96]),
    ("pulsing noise", "voice", "on", "auto", [7.34, 7.03, 7.11]),
    ("rising noise", "voice", "on", "auto", [8.01, 8.02, 8.05]),
    ("clatter", "voice", "on", "auto", [9.77, 9.76, 9.78]),
    ("steady noise", "default", "on", "auto", [6.15, 6.17, 6.20]),
    ("hiss", "voice", "on", "auto", [10.48, 10.50, 10.52]),
    ("chords in hiss", "music", "on", "auto", [7.08, 7.08, 7.08]),
    ("chords in hiss", "default", "on", "auto", [8.27, 8.27, 8.27]),
    ("hum", "hum", "on", "auto", [10.53, 10.53, 10.53]),
    ("bleed", "reference", "on", "40ms", [17.28, 6.66, 17.28]),
];

/// The wanted signal, the unwanted one, and any reference.
fn scene(name: &str) -> (Vec<f32>, Vec<f32>, Vec<Vec<f32>>) {
    let wanted = if name.starts_with("chords") { chords(-24.0) } else { speech(-24.0) };
    let (length, mut reference) = (wanted.len(), vec![]);
    let fan_at = |db: fn(f32) -> f32| {
        shaped(&fan(length, -32.0, 1), |n| 10f32.powf(db(n as f32 / RATE) / 20.0))
    };
    let unwanted = match name {
        "steady noise" => fan_at(|_| 0.0),
        "pulsing noise" => fan_at(|t| 5.0 * (TAU * 4.0 * t).sin()),
        "rising noise" => fan_at(|t| 2.0 * t - 12.0),
        "clatter" => clatter(length, -30.0, 1),
        "hum" => buzz(length, 50.0, 40, -34.0),
        "hiss" => hiss(length, -32.0, 1),
        "chords in hiss" => hiss(length, -44.0, 1),
        _ => {
            reference.push(fan(length, -20.0, 2));
            at_level(&through(&reference[0], &[room(400, 3), vec![0.02; 1_520]].concat()), -18.0)
        }
    };
    (wanted, unwanted, reference)
}

pub fn run() -> Result<()> {
    println!(
        "{:<16}{:<11}{:<7}{:<6}{:>8}{:>8}{:>8}",
        "SDR gained, dB", "preset", "guide", "L", "lms", "wslms", "pws"
    );
    let mut drops = vec![];
    for (name, preset, guide, length, records_db) in RECORDS_DB {
        let (wanted, unwanted, reference) = scene(name);
        let input = [add(&wanted, &unwanted)];
        let stage = if reference.is_empty() { "noise" } else { "filter" };
        print!("{name:<16}{preset:<11}{guide:<7}{length:<6}");
        for (algorithm, record) in ALGORITHMS.into_iter().zip(records_db) {
            let sets = format!(
                "{stage}.algorithm={algorithm} {stage}.length={length} noise.guide={guide}"
            );
            let output =
                files::render(&input, &reference, preset, &Vec::from_iter(sets.split(' ')));
            let gain = sdr_db(&wanted, &output[0]) - sdr_db(&wanted, &input[0]);
            print!("{gain:>8.2}");
            if gain.is_nan() || gain < record - TOLERANCE_DB {
                drops.push(format!("{name} ({preset}, {sets}): {gain:.2} dB, down from {record}"));
            }
        }
        println!();
    }
    ensure!(drops.is_empty(), "quality has dropped:\n{}", drops.join("\n"));
    Ok(())
}
