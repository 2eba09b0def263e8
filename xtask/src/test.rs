//! Every check that a change must pass.

use std::process::Command;

use anyhow::Result;

use crate::system::{self, cargo};
use crate::{python, regression};

const REQUIREMENTS: &str = "tests/vst3/requirements.txt";
/// An encoder for the files that users bring, what the two VST3 hosts link to, and a window manager
/// with its remote control.
const PACKAGES: [&str; 5] = ["ffmpeg", "libatomic1", "libglib2.0-0", "openbox", "wmctrl"];
/// A sound server for the live host's tests, its tools, and ALSA's way to it.
const SOUND: [&str; 3] = ["pulseaudio", "pulseaudio-utils", "libasound2-plugins"];

pub fn run() -> Result<()> {
    system::require(&[&PACKAGES[..], &SOUND, &system::DISPLAY].concat())?;
    let python = python::with("python", REQUIREMENTS)?;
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
