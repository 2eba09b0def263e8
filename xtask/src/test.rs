//! Every check that a change must pass.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use sordino_tests::files::target;

use crate::regression;
use crate::system::{self, cargo};

const REQUIREMENTS: &str = "tests/vst3/requirements.txt";
/// Python, the libraries that the two VST3 hosts link to, and a window manager.
const PACKAGES: [&str; 4] = ["python3-venv", "libatomic1", "libglib2.0-0", "openbox"];
/// A sound server for the live host's tests, its tools, and ALSA's way to it.
const SOUND: [&str; 3] = ["pulseaudio", "pulseaudio-utils", "libasound2-plugins"];

pub fn run() -> Result<()> {
    system::require(&[&PACKAGES[..], &SOUND, &system::DISPLAY].concat())?;
    let python = python()?;
    let module =
        |arguments: &str| system::run(Command::new(&python).arg("-m").args(arguments.split(' ')));

    system::run(&mut cargo("fmt --all --check"))?;
    system::run(&mut cargo(
        "clippy --locked --workspace --all-targets --all-features -- -D warnings",
    ))?;
    module("ruff format --check eval tests")?;
    module("ruff check eval tests")?;
    module("mypy eval")?;

    system::run(&mut cargo("test --locked --workspace --all-features"))?;
    regression::run()?;
    module("pytest -q tests/vst3")
}

/// The interpreter of an environment that has the requirements.
fn python() -> Result<PathBuf> {
    let environment = target().join("python");
    let (system_python, inner) =
        if cfg!(windows) { ("python", "Scripts/python") } else { ("python3", "bin/python") };
    let (python, stamp) = (environment.join(inner), environment.join("installed.txt"));
    if fs::read(&stamp).ok() != Some(fs::read(REQUIREMENTS)?) {
        system::run(Command::new(system_python).args(["-m", "venv"]).arg(&environment))?;
        system::run(Command::new(&python).args([
            "-m",
            "pip",
            "install",
            "-q",
            "-r",
            REQUIREMENTS,
        ]))?;
        fs::copy(REQUIREMENTS, stamp)?;
    }
    Ok(python)
}
