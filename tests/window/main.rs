//! The built CLAP bundle's editor in a real X11 window.

#[cfg(target_os = "linux")]
mod checks;

fn main() {
    #[cfg(target_os = "linux")]
    checks::run();
}
