//! The `sordino` program.

mod audio;
mod choices;
mod destination;
mod devices;
mod listing;
mod live;
mod render;
mod signals;
mod terminal;
mod window;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// As a shell reports a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// Adaptive noise reduction for speech and music. With no command, it opens the window.
#[derive(Parser)]
#[command(name = "sordino", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Clean a file, or a folder of them. The output has the input's length and timing.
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
    /// Print the script that lets a shell complete these commands.
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let report = match Cli::parse().command {
        None => window::run(),
        Some(Command::Render(job)) => job.run().map(|()| String::new()),
        Some(Command::Live(job)) => job.run(),
        Some(Command::Devices) => Ok(devices::System::default().survey().listing()),
        Some(Command::Params) => Ok(listing::parameters_and_presets()),
        Some(Command::Completions { shell }) => {
            let mut script = vec![];
            clap_complete::generate(shell, &mut Cli::command(), "sordino", &mut script);
            String::from_utf8(script).map_err(Into::into)
        }
    };
    let printed = report.and_then(|text| match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    });
    match printed {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            if error.is::<signals::Interrupted>() { INTERRUPTED.into() } else { ExitCode::FAILURE }
        }
    }
}
