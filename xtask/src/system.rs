//! Other programs, and the system packages that bring them.

use std::process::Command;

use anyhow::{Context, Result, ensure};

/// An X server with no screen, software OpenGL, and the libraries that the editor's window loads.
pub const DISPLAY: [&str; 9] = [
    "xvfb",
    "xdotool",
    "libgl1",
    "libegl1",
    "libgl1-mesa-dri",
    "libglx-mesa0",
    "libx11-xcb1",
    "libxcursor1",
    "libxkbcommon-x11-0",
];

/// Cargo, with these space-separated arguments.
pub fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments.split(' '));
    // What `cargo run` says about xtask would make build scripts that watch it run again.
    for (name, _) in std::env::vars_os() {
        if name
            .to_str()
            .is_some_and(|n| n.starts_with("CARGO_PKG_") || n.starts_with("CARGO_MANIFEST_"))
        {
            command.env_remove(name);
        }
    }
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let status =
        command.status().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    let arguments: Vec<_> = command.get_args().map(|argument| argument.to_string_lossy()).collect();
    ensure!(
        status.success(),
        "`{} {}` failed",
        command.get_program().display(),
        arguments.join(" ")
    );
    Ok(())
}

/// Installs those of these Debian packages that are missing. Other systems bring their own.
pub fn require(packages: &[&str]) -> Result<()> {
    let is_missing = |package: &&str| {
        let query =
            Command::new("dpkg-query").args(["-W", "-f=${db:Status-Status}", package]).output();
        query.is_ok_and(|answer| !answer.stdout.starts_with(b"installed"))
    };
    let missing: Vec<&str> = packages.iter().copied().filter(is_missing).collect();
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("Installing {}", missing.join(", "));
    let is_root = Command::new("id").arg("-u").output()?.stdout == b"0\n";
    let apt = |arguments: &[&str]| {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        run(command
            .args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-y"])
            .args(arguments))
    };
    apt(&["update"])?;
    apt(&[&["install", "--no-install-recommends"], &missing[..]].concat())
}
