//! What the terminal and the system can do to the process.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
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
    Ok(stop)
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
