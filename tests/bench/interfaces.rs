//! The library, the plugin and the command line.

use std::path::Path;
use std::process::Command;

use sordino_dsp::Settings;
use sordino_plugin::parameters::{PARAMETERS, Parameter};
use sordino_plugin::presets::PRESETS;
use sordino_tests::clap_host::{Host, bundle};
use sordino_tests::signals::{add, fan, hiss, speech};
use sordino_tests::{RATE, files, run, samples};

use crate::{Report, race};

const SECONDS: f32 = 30.0;

/// Noisy speech, and a reference.
pub fn scene(seconds: f32) -> [Vec<f32>; 2] {
    let voice: Vec<f32> = speech(-24.0).into_iter().cycle().take(samples(seconds)).collect();
    [add(&voice, &fan(voice.len(), -36.0, 1)), hiss(voice.len(), -26.0, 2)]
}

fn scene_on_disk() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, signal) in ["in.wav", "reference.wav"].into_iter().zip(scene(SECONDS)) {
        files::write(&folder.path().join(name), &[signal]);
    }
    folder
}

fn command(program: impl AsRef<Path>, folder: impl AsRef<Path>, arguments: &str) -> impl FnMut() {
    let mut command = Command::new(program.as_ref());
    command.current_dir(&folder).args(arguments.split(' '));
    let output = folder.as_ref().join("out.wav");
    move || {
        assert!(command.output().unwrap().status.success(), "{command:?}");
        std::fs::remove_file(&output).unwrap();
    }
}

pub fn against_ffmpeg(report: &mut Report) {
    println!("`sordino render` over ffmpeg's anlms, {SECONDS} s of mono");
    let folder = scene_on_disk();
    for length in [512, 2048] {
        let ours = format!(
            "render in.wav out.wav --reference reference.wav --preset reference --set filter.rule=normalised --set filter.length={length}"
        );
        let theirs = format!(
            "-nostdin -i reference.wav -i in.wav -filter_complex anlms=order={length}:mu=0.1 -c:a pcm_f32le out.wav"
        );
        let [ours, theirs] = race([
            &mut command(files::program(), &folder, &ours),
            &mut command("ffmpeg", &folder, &theirs),
        ]);
        let label = format!("L = {length}: {:.0} against {:.0} ms", ours * 1e3, theirs * 1e3);
        report.check(&label, theirs / ours, "×", 4.0..=f64::INFINITY);
    }
}

pub fn idle_stages(report: &mut Report) {
    println!("What the Filter and Hum stages add with nothing to cancel");
    let [input, _] = scene(10.0);
    for guide in [true, false] {
        let mut all = Settings::default();
        all.noise.guide = guide;
        let mut alone = all;
        (alone.filter.on, alone.hum.on) = (false, false);
        let [mut all, mut alone] = [all, alone].map(|settings| run::engine(1, &settings));
        let [all, alone] = race([&mut || drop(run::play(&mut all, &input, &[])), &mut || {
            drop(run::play(&mut alone, &input, &[]))
        }]);
        let label = format!("to the default, with the guide {}", if guide { "on" } else { "off" });
        report.check(&label, 100.0 * (all / alone - 1.0), "%", -100.0..=15.0);
    }
}

pub fn costs() {
    println!("Milliseconds for a second of mono at {RATE} Hz");
    println!(
        "  {:<16}{:>14}{:>14}{:>14}{:>14}",
        "preset", "library, 16", "library, 512", "CLAP, 512", "render"
    );
    let (folder, [input, reference]) = (scene_on_disk(), scene(SECONDS));
    for preset in &PRESETS {
        let (settings, referenced) = (preset.settings(), preset.name == "reference");
        let reference = if referenced { reference.clone() } else { vec![0.0; input.len()] };
        let library = |frames: usize| {
            let (mut engine, mut block) = (run::engine(1, &settings), vec![0.0; frames]);
            for (input, reference) in input.chunks_exact(frames).zip(reference.chunks(frames)) {
                block.copy_from_slice(input);
                engine.process(&mut [&mut block], &[reference]);
            }
        };

        let mut host = Host::new(&bundle(), "Mono, mono sidechain");
        for Parameter { name, kind, get, .. } in &PARAMETERS {
            host.set(name, &kind.show(get(&settings), RATE));
        }
        let (mut ports, mut output) =
            ([vec![input.clone()], vec![reference.clone()]], [input.clone()]);
        let mut plugin = || {
            host.activate();
            (0..input.len() / 512)
                .for_each(|i| host.process(&mut ports, &mut output, 512 * i..512 * (i + 1)));
        };

        let option = if referenced { " --reference reference.wav" } else { "" };
        let arguments = format!("render in.wav out.wav --preset {}{option}", preset.name);
        let mut render = command(files::program(), &folder, &arguments);
        let times = race([&mut || library(16), &mut || library(512), &mut plugin, &mut render]);
        let cells = times.map(|seconds| format!("{:>14.2}", seconds * 1e3 / f64::from(SECONDS)));
        println!("  {:<16}{}", preset.name, cells.concat());
    }
}
