//! The `sordino` program.

mod choices;
mod destination;
mod devices;
mod levels;
mod listing;
mod live;
mod rehearsal;
mod render;
mod signals;
mod terminal;
mod wav;
mod window;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Adaptive noise reduction for speech and music. With no command, it opens the window.
#[derive(Parser)]
#[command(name = "sordino", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Clean a WAV file. The output has the input's length, format and timing.
    Render(render::Job),
    /// Clean a microphone for other apps, with no window.
    ///
    /// A DEVICE is `default`, a number from `sordino devices`, or part of a name. Lines of
    /// ID=VALUE on standard input change parameters while it runs.
    Live(terminal::Job),
    /// List the audio devices.
    Devices,
    /// List the parameters and presets.
    Params,
}

fn main() -> ExitCode {
    let report = match Cli::parse().command {
        None => window::run(),
        Some(Command::Render(job)) => job.run(),
        Some(Command::Live(job)) => job.run(),
        Some(Command::Devices) => Ok(devices::System::default().survey().listing()),
        Some(Command::Params) => Ok(listing::parameters_and_presets()),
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
