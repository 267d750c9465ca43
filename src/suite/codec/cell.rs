//! The untyped value that a suite stores.

use std::fmt;

use crate::base::number::Number;

/// An input or expected value of a test, independent of any spec's types.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Cell {
    /// The test has no value in this column.
    Missing,
    /// A Boolean.
    Bool(bool),
    /// An integer or a real.
    Number(Number),
    /// An enum member's name, or other text.
    Text(String),
}

impl Cell {
    pub(crate) fn as_number(&self) -> Option<&Number> {
        match self {
            Cell::Number(number) => Some(number),
            Cell::Missing | Cell::Bool(_) | Cell::Text(_) => None,
        }
    }
}

/// The plain-text form: text is unquoted, and [`Cell::Missing`] is the empty string.
impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cell::Missing => out.pad(""),
            Cell::Bool(boolean) => boolean.fmt(out),
            Cell::Number(number) => number.fmt(out),
            Cell::Text(text) => text.fmt(out),
        }
    }
}
