//! Cleans the demo clips, and measures each result against the speech that went into it.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use sordino_tests::files::{self, read};
use sordino_tests::measure::{level_db, sdr_db};
use sordino_tests::signals::{add, at_level, buzz, delayed, hiss, room, through};

use crate::system;

const NOISY: &str = "assets/noisy.wav";
const SPEECH: &str = "assets/speech.wav";

pub fn run() -> Result<()> {
    let folder = files::target().join("demo");
    let folder = folder.strip_prefix(files::root()).unwrap_or(&folder);
    std::fs::create_dir_all(folder)?;
    let speech = read(Path::new(SPEECH)).remove(0);
    let (length, level) = (speech.len(), level_db(&speech));
    let save = |name: &str, signal: Vec<f32>| {
        files::write(&folder.join(name), &[signal]);
        folder.join(name).display().to_string()
    };

    // Another talker, who is ours played backward, comes through a room 40 ms late.
    let other: Vec<f32> = speech.iter().rev().copied().collect();
    let bleed = at_level(&delayed(&through(&other, &room(4_000, 1)), 0.04), level - 3.0);
    let quiet_room = add(&speech, &hiss(length, level - 50.0, 1));
    let (bleeding, other) = (save("bleed.wav", add(&quiet_room, &bleed)), save("other.wav", other));
    let humming = save("hum.wav", add(&quiet_room, &buzz(length, 50.0, 40, level - 10.0)));

    for (name, input, options) in [
        ("clean", NOISY, &["--preset", "voice"][..]),
        ("no-bleed", &bleeding, &["--preset", "reference", "--reference", &other, "--prime"]),
        ("no-hum", &humming, &["--preset", "hum", "--prime"]),
    ] {
        let [output, picture] = ["wav", "png"].map(|kind| folder.join(name).with_extension(kind));
        println!("\nsordino render {input} {} {}", output.display(), options.join(" "));
        let mut render = Command::new(files::program());
        render.args(["render", input]).arg(&output).args(options);
        system::run(render.args(["--force", "--plot"]).arg(picture))?;
        let [before, after] = [Path::new(input), &output].map(|p| sdr_db(&speech, &read(p)[0]));
        println!(
            "  Speech over all error: {before:.1} to {after:.1} dB ({:+.1} dB)",
            after - before
        );
    }

    println!(
        "\nThe clips, and a spectrogram of each before and after, are in {}.",
        folder.display()
    );
    println!("`cargo xtask install` puts the plugins where your DAW finds them.");
    Ok(())
}
