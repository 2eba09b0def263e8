//! The `sordino` program.

mod choices;
mod destination;
mod levels;
mod listing;
mod rehearsal;
mod render;
mod wav;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Adaptive noise reduction for speech and music.
#[derive(Parser)]
#[command(name = "sordino", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Clean a WAV file. The output has the input's length, format and timing.
    Render(render::Job),
    /// List the parameters and presets.
    Params,
}

fn main() -> ExitCode {
    let report = match Cli::parse().command {
        Command::Render(job) => job.run(),
        Command::Params => Ok(listing::parameters_and_presets()),
    };
    let printed = report.and_then(|text| match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    });
    match printed {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
