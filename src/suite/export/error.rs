//! The error of every export.

use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ExportError(String);

impl ExportError {
    pub(super) fn new(message: impl fmt::Display) -> ExportError {
        ExportError(message.to_string())
    }
}
