//! A progress bar on standard error, shown at a terminal after `DISPLAY_DELAY`.

use std::io::IsTerminal;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::testgen::generation::Progress;

const DISPLAY_DELAY: Duration = Duration::from_secs(1);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// A progress bar that clears its line when dropped.
pub struct TerminalProgress(ProgressBar);

/// Returns `None` if standard error is not a terminal.
pub fn create_progress_bar() -> Option<Arc<dyn Progress>> {
    if !std::io::stderr().is_terminal() {
        return None;
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {elapsed}").ok()?;
    let bar = ProgressBar::hidden().with_style(style).with_message("reading the graph");
    bar.set_length(1);
    let (weak_bar, start_time) = (bar.downgrade(), Instant::now());
    // A separate thread shows the bar even while the caller is blocked in a long solver query.
    std::thread::spawn(move || {
        std::thread::sleep(DISPLAY_DELAY.saturating_sub(start_time.elapsed()));
        if let Some(bar) = weak_bar.upgrade().filter(|bar| !bar.is_finished()) {
            bar.set_draw_target(ProgressDrawTarget::stderr());
            bar.enable_steady_tick(REDRAW_INTERVAL);
        }
    });
    Some(Arc::new(TerminalProgress(bar)))
}

impl Progress for TerminalProgress {
    fn begin(&self, stage: &'static str, total: usize) {
        self.0.set_message(stage);
        self.0.set_length(total as u64);
        self.0.set_position(0);
    }

    fn advance(&self, completed_count: usize) {
        self.0.inc(completed_count as u64);
    }
}

impl Drop for TerminalProgress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
