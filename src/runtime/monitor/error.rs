//! Errors that prevent the monitor from checking runs.

use crate::base::source::ReadError;
use crate::lang::automaton::AutomatonLimitError;
use crate::suite::spreadsheet::TableError;

#[derive(Debug, thiserror::Error)]
pub enum MonitorError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Table(#[from] TableError),
    /// A syntax or value error in a log or a transition system file.
    #[error("{file}, line {line}: {message}")]
    Invalid { file: String, line: u64, message: String },
    #[error("the `--run` pattern is not a valid regular expression: {0}")]
    Pattern(regex::Error),
    #[error(
        "`--run`, `--each` and `--message` are for records, but {0} is read as text, one run a line; see `--log-format`"
    )]
    NotRecords(String),
    /// No record of the log has a field that a rule reads.
    #[error("{file} {message}")]
    MissingField { file: String, message: String },
    #[error("{0} contains no runs")]
    Empty(String),
    #[error(transparent)]
    TooComplex(#[from] AutomatonLimitError),
    #[error("cannot write the output: {0}")]
    Output(std::io::Error),
}

impl MonitorError {
    pub(super) fn at_line(file: &str, line: u64, message: impl ToString) -> MonitorError {
        MonitorError::Invalid { file: file.to_owned(), line, message: message.to_string() }
    }
}
