//! What the terminal and the system can do to the process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use signal_hook::consts;

/// A flag that Ctrl-C, a closing terminal or a service manager raises, so that there is time to
/// tidy up.
pub fn stop_flag() -> Result<Arc<AtomicBool>> {
    #[cfg(unix)]
    let signals = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
    #[cfg(not(unix))]
    let signals = [consts::SIGINT, consts::SIGTERM];
    let stop = Arc::new(AtomicBool::new(false));
    for signal in signals {
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    // Past a limit on a file's size, the write then fails as on a full disk.
    #[cfg(unix)]
    signal_hook::flag::register(consts::SIGXFSZ, Arc::default())?;
    Ok(stop)
}

/// The error for work that was stopped.
#[derive(Debug)]
pub struct Interrupted;

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "interrupted. No unfinished file was kept")
    }
}

pub fn check(stop: &AtomicBool) -> Result<()> {
    ensure!(!stop.load(Ordering::Relaxed), Interrupted);
    Ok(())
}

/// A shell's background job is suspended when it reads the terminal, and its sound with it. After
/// this the read fails instead.
pub fn keep_running_in_the_background() {
    // SAFETY: ignoring a signal installs no handler.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGTTIN, libc::SIG_IGN);
    }
}
