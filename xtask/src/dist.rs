//! The release archive for this platform.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use sordino_tests::files::{self, target};

use crate::{bundle, system};

const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "sordino.bash"),
    ("zsh", "_sordino"),
    ("fish", "sordino.fish"),
    ("powershell", "sordino.ps1"),
];

pub fn run() -> Result<()> {
    let (folder, name) =
        (target().join("dist"), format!("sordino-{}-{OS}-{ARCH}", env!("CARGO_PKG_VERSION")));
    let contents = folder.join(&name);
    if contents.exists() {
        fs::remove_dir_all(&contents)?;
    }

    let program = files::program();
    bundle::copy_all(&program, &contents.join(program.file_name().unwrap_or_default()))?;
    bundle::copy_all(&bundle::folder(), &contents)?;
    let desktop = (OS == "linux").then_some("packaging");
    for part in
        ["README.md", "CHANGELOG.md", "LICENSE", "docs", "assets"].into_iter().chain(desktop)
    {
        bundle::copy_all(Path::new(part), &contents.join(part))?;
    }
    fs::create_dir(contents.join("completions"))?;
    for (shell, file) in COMPLETIONS {
        let script = Command::new(&program).args(["completions", shell]).output()?;
        ensure!(script.status.success(), "`sordino completions {shell}` failed");
        fs::write(contents.join("completions").join(file), script.stdout)?;
    }

    // The tar of macOS and Windows writes zip files too.
    let archive = format!("{name}.{}", if OS == "linux" { "tar.gz" } else { "zip" });
    system::run(Command::new("tar").current_dir(&folder).args(["-caf", &archive, &name]))?;
    println!("Wrote {}", folder.join(archive).display());
    Ok(())
}
