//! Copies the bundles to the folders where hosts look for one user's plugins, and on Linux the app
//! to where the desktop looks.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sordino_tests::files::target;

use crate::bundle;

pub fn run() -> Result<()> {
    let home = env::home_dir().context("there is no home folder; set HOME")?;
    let [vst3, clap, presets] = match env::consts::OS {
        "macos" => ["Plug-Ins/VST3", "Plug-Ins/CLAP", "Presets"]
            .map(|f| home.join("Library/Audio").join(f)),
        "windows" => {
            let local = env::var_os("LOCALAPPDATA").context("LOCALAPPDATA is not set")?;
            let common = PathBuf::from(local).join("Programs/Common");
            [common.join("VST3"), common.join("CLAP"), home.join("Documents/VST3 Presets")]
        }
        _ => [".vst3", ".clap", ".vst3/presets"].map(|folder| home.join(folder)),
    };
    for (name, destination) in [
        ("Sordino.vst3", vst3.join("Sordino.vst3")),
        ("Sordino.clap", clap.join("Sordino.clap")),
        // Presets go by vendor, and then by plugin.
        ("presets", presets.join("Sordino/Sordino")),
    ] {
        bundle::copy_all(&bundle::folder().join(name), &destination)?;
        println!("Installed {}", destination.display());
    }
    println!("Rescan plugins in your host to find Sordino.");
    if cfg!(target_os = "linux") { install_app(&home) } else { Ok(()) }
}

fn install_app(home: &Path) -> Result<()> {
    let [program, entry, unit] = [
        ".local/bin/sordino",
        ".local/share/applications/sordino.desktop",
        ".local/share/systemd/user/sordino.service",
    ]
    .map(|path| home.join(path));
    for (source, destination) in [
        (target().join("release/sordino"), &program),
        ("packaging/sordino.desktop".into(), &entry),
        ("packaging/sordino.service".into(), &unit),
    ] {
        bundle::copy_all(&source, destination)?;
        println!("Installed {}", destination.display());
    }
    Ok(())
}
