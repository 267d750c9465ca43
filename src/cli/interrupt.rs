//! Signal handling for `run`: kills the programs under test, and lets the completed results be reported.

use std::sync::Arc;
use std::time::Duration;

use super::status::{Failure, Status};
use crate::runtime::runner::Interrupt;

/// The time from a signal to a forced exit, in case the report blocks, as on a full pipe.
const REPORT_TIMEOUT: Duration = Duration::from_secs(30);

/// Handles Ctrl-C, and on Unix `SIGTERM`, `SIGQUIT` and `SIGHUP`. Signals after the first have no effect, since
/// `timeout` and shells send theirs twice.
pub fn install_handler() -> Result<Arc<Interrupt>, Failure> {
    let interrupt = Arc::new(Interrupt::default());
    let shared = Arc::clone(&interrupt);
    set_handler(move || {
        shared.request_stop();
        std::thread::sleep(REPORT_TIMEOUT);
        std::process::exit(Status::Interrupted as i32)
    })?;
    Ok(interrupt)
}

#[cfg(unix)]
fn set_handler(handler: impl Fn() + Send + 'static) -> Result<(), Failure> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    // SAFETY: `SIG_IGN` installs no handler function.
    let is_under_nohup = unsafe { libc::signal(SIGHUP, libc::SIG_IGN) == libc::SIG_IGN };
    let signal_numbers = [SIGINT, SIGTERM, SIGQUIT].into_iter().chain((!is_under_nohup).then_some(SIGHUP));
    let mut signals = signal_hook::iterator::Signals::new(signal_numbers)?;
    std::thread::spawn(move || signals.forever().for_each(|_| handler()));
    Ok(())
}

#[cfg(not(unix))]
fn set_handler(handler: impl Fn() + Send + 'static) -> Result<(), Failure> {
    Ok(ctrlc::set_handler(handler)?)
}
