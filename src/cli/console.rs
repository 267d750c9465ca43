//! Terminal output: messages, errors and logs go to standard error.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};

use tracing::Level;
use tracing_subscriber::fmt::format::FmtSpan;

use super::status::Status;
use crate::analysis::SpecError;
use crate::base::source::Diagnostics;
use crate::testgen::generation::GenerateError;

/// The output format of a command's report.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// Returns whether standard output accepts ANSI colours.
pub fn is_colour_enabled() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

pub fn start_logging(verbosity: u8) {
    if verbosity > 0 {
        let level = if verbosity == 1 { Level::INFO } else { Level::DEBUG };
        let logger = tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(level);
        // This fails only if a subscriber is installed already.
        let _ = logger
            .with_span_events(FmtSpan::CLOSE)
            .with_target(false)
            .with_timer(tracing_subscriber::fmt::time::uptime())
            .try_init();
    }
}

/// Writes `message` and a newline to standard error. ANSI colours are stripped unless the stream accepts them.
pub fn print_message(message: impl Display) {
    // A write error on standard error cannot be reported anywhere.
    let _ = writeln!(anstream::stderr(), "{message}");
}

pub fn report_failure(failure: &(dyn Error + 'static)) -> Status {
    let spec_diagnostics = match (failure.downcast_ref(), failure.downcast_ref()) {
        (Some(GenerateError::Spec(diagnostics)), _) | (_, Some(SpecError::Defective(diagnostics))) => Some(diagnostics),
        _ => None,
    };
    match spec_diagnostics.or(failure.downcast_ref::<Diagnostics>()) {
        Some(diagnostics) => print_message(diagnostics.render(true)),
        None => print_message(format_args!("error: {failure}")),
    }
    if matches!(failure.downcast_ref(), Some(GenerateError::Undecided(_)))
        || matches!(failure.downcast_ref(), Some(SpecError::Undecided(_)))
    {
        Status::Undecided
    } else {
        Status::BadInput
    }
}

/// Returns the terminal width in columns, or 120 if there is no terminal.
pub fn get_terminal_width() -> usize {
    terminal_size::terminal_size().map_or(120, |(columns, _)| columns.0.into())
}
