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
    ("steady noise", "voice", "off", "0.1s", [5.94, 5.99, 5.94]),
    ("steady noise", "voice", "off", "auto", [5.98, 6.02, 6.10]),
    ("steady noise", "voice", "off", "2s", [6.06, 6.08, 6.05]),
    ("pulsing noise", "voice", "off", "0.1s", [5.12, 4.64, 5.12]),
    ("pulsing noise", "voice", "off", "auto", [6.51, 5.62, 6.11]),
    ("pulsing noise", "voice", "off", "2s", [6.44, 5.73, 6.39]),
    ("rising noise", "voice", "off", "0.1s", [7.43, 7.46, 7.43]),
    ("rising noise", "voice", "off", "auto", [7.57, 7.59, 7.58]),
    ("rising noise", "voice", "off", "2s", [6.56, 5.78, 5.67]),
    ("steady noise", "voice", "on", "auto", [6.97, 6.99, 7.04]),
    ("pulsing noise", "voice", "on", "auto", [7.34, 6.98, 7.09]),
    ("rising noise", "voice", "on", "auto", [8.11, 8.12, 8.14]),
    ("clatter", "voice", "on", "auto", [9.76, 9.77, 9.78]),
    ("steady noise", "default", "on", "auto", [6.20, 6.22, 6.24]),
    ("hiss", "voice", "on", "auto", [10.59, 10.60, 10.61]),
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
