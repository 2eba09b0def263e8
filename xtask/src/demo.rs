//! Cleans the demo clip, and measures the result against the speech that went into it.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use sordino_tests::files::{self, read};
use sordino_tests::measure::{level_db, sdr_db};

use crate::{spectrogram, system};

const NOISY: &str = "assets/noisy.wav";
const SPEECH: &str = "assets/speech.wav";

pub fn run() -> Result<()> {
    let folder = files::target().join("demo");
    let folder = folder.strip_prefix(files::root()).unwrap_or(&folder);
    let (cleaned, picture) = (folder.join("clean.wav"), folder.join("spectrogram.png"));
    std::fs::create_dir_all(folder)?;

    println!("\nsordino render {NOISY} {} --preset voice", cleaned.display());
    let mut render = Command::new(files::program());
    system::run(
        render.args(["render", NOISY]).arg(&cleaned).args(["--preset", "voice", "--force"]),
    )?;

    let [speech, before, after] =
        [Path::new(SPEECH), Path::new(NOISY), &cleaned].map(|p| read(p).remove(0));
    let in_pauses = |signal: &[f32]| {
        let windows = speech.chunks(2_400).zip(signal.chunks(2_400));
        let pauses = windows.filter(|(speech, _)| speech.iter().all(|&x| x == 0.0));
        level_db(&pauses.flat_map(|(_, noise)| noise).copied().collect::<Vec<_>>())
    };
    println!("\nAgainst the clean speech:      before    after   change");
    for (label, before, after) in [
        ("Speech over all error, dB", sdr_db(&speech, &before), sdr_db(&speech, &after)),
        ("Noise in the pauses, dBFS", in_pauses(&before), in_pauses(&after)),
    ] {
        println!("  {label:<27}{before:>8.1} {after:>8.1} {:>+8.1}", after - before);
    }

    spectrogram::draw(&picture, [("Before", &before), ("After", &after)])?;
    println!("\nListen to {NOISY} and {}, and look at {}.", cleaned.display(), picture.display());
    println!("`cargo xtask install` puts the plugins where your DAW finds them.");
    Ok(())
}
