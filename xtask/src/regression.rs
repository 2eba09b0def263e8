//! Fixed scenes through the built program with each algorithm, held to the scores on record.

use std::f32::consts::TAU;

use anyhow::{Result, ensure};
use sordino_tests::measure::sdr_db;
use sordino_tests::signals::*;
use sordino_tests::{RATE, files};

const ALGORITHMS: [&str; 3] = ["lms", "wslms", "pws"];
/// Instruction sets round differently, but never by this much.
const TOLERANCE_DB: f32 = 0.15;

struct Scene {
    name: &'static str,
    preset: &'static str,
    wanted: Vec<f32>,
    unwanted: Vec<f32>,
    reference: Vec<Vec<f32>>,
    /// The SDR gained with each algorithm. Raise it when a change does better.
    record_db: [f32; 3],
}

fn scenes() -> Vec<Scene> {
    let (voice, music) = (speech(-24.0), chords(-24.0));
    let noise = fan(voice.len(), -32.0, 1);
    let swelling = |db: fn(f32) -> f32| shaped(&noise, |n| 10f32.powf(db(n as f32 / RATE) / 20.0));
    let scene = |name, preset, wanted: &[f32], unwanted, record_db| Scene {
        name,
        preset,
        wanted: wanted.to_vec(),
        unwanted,
        reference: vec![],
        record_db,
    };
    let machine = fan(voice.len(), -20.0, 2);
    let bleed = at_level(&through(&machine, &[room(400, 3), vec![0.02; 1_520]].concat()), -18.0);
    vec![
        scene("speech in hiss", "voice", &voice, hiss(voice.len(), -32.0, 1), [0.0; 3]),
        scene("speech in a fan", "voice", &voice, noise.clone(), [0.0; 3]),
        scene("speech in a fan", "default", &voice, noise.clone(), [0.0; 3]),
        scene(
            "speech in pulsing noise",
            "voice",
            &voice,
            swelling(|t| 5.0 * (TAU * 4.0 * t).sin()),
            [0.0; 3],
        ),
        scene("speech in rising noise", "voice", &voice, swelling(|t| 2.0 * t - 12.0), [0.0; 3]),
        scene("chords in hiss", "music", &music, hiss(music.len(), -44.0, 1), [0.0; 3]),
        scene("chords in hiss", "default", &music, hiss(music.len(), -44.0, 1), [0.0; 3]),
        Scene {
            reference: vec![machine],
            ..scene("speech with bleed", "reference", &voice, bleed, [0.0; 3])
        },
    ]
}

pub fn run() -> Result<()> {
    println!("{:<37}{:>8}{:>8}{:>8}", "SDR gained, dB", "lms", "wslms", "pws");
    let mut drops = vec![];
    for Scene { name, preset, wanted, unwanted, reference, record_db } in scenes() {
        let input = [add(&wanted, &unwanted)];
        let stage = if reference.is_empty() { "noise" } else { "filter" };
        print!("{name:<26}{preset:<11}");
        for (algorithm, record) in ALGORITHMS.into_iter().zip(record_db) {
            let output = files::render(
                &input,
                &reference,
                preset,
                &[&format!("{stage}.algorithm={algorithm}")],
            );
            let gain = sdr_db(&wanted, &output[0]) - sdr_db(&wanted, &input[0]);
            print!("{gain:>8.2}");
            if gain.is_nan() || gain < record - TOLERANCE_DB {
                drops.push(format!(
                    "{name} ({preset}, {algorithm}): {gain:.2} dB, down from {record}"
                ));
            }
        }
        println!();
    }
    ensure!(drops.is_empty(), "quality has dropped:\n{}", drops.join("\n"));
    Ok(())
}
