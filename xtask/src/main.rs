//! `cargo xtask`.

mod bundle;
mod demo;
mod dist;
mod install;
mod paper;
mod patches;
mod python;
mod regression;
#[cfg(target_os = "linux")]
mod screenshots;
mod system;
mod test;

use anyhow::Result;
use clap::Parser;

/// Builds, tests, measures and installs Sordino.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build everything, clean the demo clip and draw it before and after.
    Demo,
    /// Run the formatters, the linters and every test.
    Test,
    /// Build the VST3 and CLAP bundles, their presets and the `sordino` program.
    Bundle,
    /// Build the bundles and copy them to your plugin folders. On Linux, install the app too.
    Install,
    /// Pack the bundles, the program and the manual into a release archive.
    Dist,
    /// Score Sordino and its peers on a folder of recordings. `score --help` says how.
    #[command(disable_help_flag = true)]
    Score {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Render fixed scenes with each algorithm, and fail if quality has dropped.
    Render,
    /// Measure speed and memory, and fail if a figure misses its limit.
    Bench,
    /// Rerun both papers' experiments, and set each printed figure beside the measured one.
    Paper,
    /// Picture the editor at work, for the README and at its smallest and largest size.
    #[cfg(target_os = "linux")]
    Screenshots,
}

fn main() -> Result<()> {
    let (task, started_in) = (Task::parse(), std::env::current_dir()?);
    std::env::set_current_dir(sordino_tests::files::root())?;
    if !matches!(task, Task::Paper) {
        bundle::build()?;
    }
    match task {
        Task::Demo => demo::run(),
        Task::Test => test::run(),
        Task::Bundle => Ok(()),
        Task::Install => install::run(),
        Task::Dist => dist::run(),
        Task::Score { arguments } => python::score(&arguments, &started_in),
        Task::Paper => paper::run(),
        Task::Render => regression::run(),
        #[cfg(target_os = "linux")]
        Task::Screenshots => system::require(&system::DISPLAY).and_then(|()| screenshots::run()),
        Task::Bench => {
            system::require(&["ffmpeg"])?;
            // Apart, or it would replace the patched plugin's build with an unpatched one.
            let mut cargo = system::cargo("bench --locked --bench speed --features bundles");
            system::run(cargo.arg("--target-dir").arg(sordino_tests::files::target().join("bench")))
        }
    }
}
