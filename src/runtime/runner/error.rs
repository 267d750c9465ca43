//! Errors that prevent a run from producing results.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("{0}")]
    Usage(String),
    #[error("cannot start {program}: {cause}")]
    Start { program: String, cause: io::Error },
    /// The file of recorded results cannot be read or parsed.
    #[error("{0}")]
    Results(String),
}
