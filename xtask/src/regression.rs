//! Fixed scenes through the built program with each algorithm, held to the scores on record.

use std::f32::consts::TAU;

use anyhow::{Result, ensure};
use sordino_tests::measure::sdr_db;
use sordino_tests::signals::*;
use sordino_tests::{RATE, files};

const ALGORITHMS: [&str; 3] = ["lms", "wslms", "pws"];
/// Instruction sets round differently, but never by this much.
const TOLERANCE_DB: f32 = 0.15;

/// For speech, with the guide off, where the filter alone decides.
const UNGUIDED: &str = "unguided";

/// A scene, a preset, L, and the SDR gained with each algorithm. Raise it when a change does better.
const RECORDS_DB: [(&str, &str, &str, [f32; 3]); 19] = [
    ("steady noise", UNGUIDED, "0.1s", [5.92, 5.97, 5.92]),
    ("steady noise", UNGUIDED, "auto", [5.95, 5.98, 5.94]),
    ("steady noise", UNGUIDED, "2s", [5.97, 5.99, 5.97]),
    ("pulsing noise", UNGUIDED, "0.1s", [4.98, 4.49, 4.98]),
    ("pulsing noise", UNGUIDED, "auto", [6.42, 5.53, 6.06]),
    ("pulsing noise", UNGUIDED, "2s", [6.41, 5.81, 6.38]),
    ("rising noise", UNGUIDED, "0.1s", [7.49, 7.53, 7.49]),
    ("rising noise", UNGUIDED, "auto", [7.60, 7.62, 7.59]),
    ("rising noise", UNGUIDED, "2s", [6.93, 6.10, 5.95]),
    ("steady noise", "voice", "auto", [0.0; 3]),
    ("pulsing noise", "voice", "auto", [0.0; 3]),
    ("rising noise", "voice", "auto", [0.0; 3]),
    ("clatter", "voice", "auto", [0.0; 3]),
    ("steady noise", "default", "auto", [5.63, 5.66, 5.63]),
    ("hiss", "voice", "auto", [9.21, 9.25, 9.25]),
    ("chords in hiss", "music", "auto", [7.11, 7.11, 7.11]),
    ("chords in hiss", "default", "auto", [8.32, 8.33, 8.32]),
    ("hum", "hum", "auto", [0.0; 3]),
    ("bleed", "reference", "40ms", [12.15, 7.00, 12.10]),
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
        "{:<16}{:<11}{:<6}{:>8}{:>8}{:>8}",
        "SDR gained, dB", "preset", "L", "lms", "wslms", "pws"
    );
    let mut drops = vec![];
    for (name, preset, length, records_db) in RECORDS_DB {
        let (wanted, unwanted, reference) = scene(name);
        let input = [add(&wanted, &unwanted)];
        let stage = if reference.is_empty() { "noise" } else { "filter" };
        print!("{name:<16}{preset:<11}{length:<6}");
        for (algorithm, record) in ALGORITHMS.into_iter().zip(records_db) {
            let sets =
                [format!("{stage}.algorithm={algorithm}"), format!("{stage}.length={length}")];
            let output = match preset {
                UNGUIDED => files::render(
                    &input,
                    &[],
                    "default",
                    &[&sets[0], &sets[1], "material=voice", "noise.guide=off"],
                ),
                _ => files::render(&input, &reference, preset, &[&sets[0], &sets[1]]),
            };
            let gain = sdr_db(&wanted, &output[0]) - sdr_db(&wanted, &input[0]);
            print!("{gain:>8.2}");
            if gain.is_nan() || gain < record - TOLERANCE_DB {
                drops.push(format!(
                    "{name} ({preset}, {}): {gain:.2} dB, down from {record}",
                    sets.join(", ")
                ));
            }
        }
        println!();
    }
    ensure!(drops.is_empty(), "quality has dropped:\n{}", drops.join("\n"));
    Ok(())
}
