//! Python environments under `target/`, and the scoreboard that runs in one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use sordino_tests::files::{self, target};

use crate::system;

/// The interpreter of an environment that has these requirements.
pub fn with(name: &str, requirements: &str) -> Result<PathBuf> {
    environment(name, &[(requirements, &[])])
}

pub fn score(arguments: &[String], started_in: &Path) -> Result<()> {
    system::require(&["ffmpeg", "libspeexdsp1"])?;
    let lists =
        [("eval/score/requirements.txt", &[][..]), ("eval/score/peers.txt", &["--no-deps"])];
    let mut python = Command::new(environment("scoreboard", &lists)?);
    python.current_dir(started_in).args(["-B", "-m", "eval.score"]).args(arguments);
    python.env("PYTHONPATH", files::root()).env("SORDINO", files::program());
    // CPU time is compared, so no peer may spin on other cores.
    system::run(python.env("OMP_NUM_THREADS", "1").env("OPENBLAS_NUM_THREADS", "1"))
}

/// Installs each list of requirements, with its options for pip, unless that has been done.
fn environment(name: &str, lists: &[(&str, &[&str])]) -> Result<PathBuf> {
    let folder = target().join(name);
    let (system_python, inner) =
        if cfg!(windows) { ("python", "Scripts/python") } else { ("python3", "bin/python") };
    let (python, stamp) = (folder.join(inner), folder.join("installed.txt"));
    let wanted: String =
        lists.iter().map(|list| fs::read_to_string(list.0)).collect::<Result<_, _>>()?;
    if fs::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
        system::require(&["python3-venv"])?;
        system::run(Command::new(system_python).args(["-m", "venv"]).arg(&folder))?;
        for (list, options) in lists {
            let install = ["-m", "pip", "install", "-q", "-r", list];
            system::run(Command::new(&python).args(install).args(*options))?;
        }
        fs::write(stamp, wanted)?;
    }
    Ok(python)
}
