//! Table errors with their location.

use std::fmt;

use crate::base::source::ReadError;

pub(super) const UNCOMPUTED_FORMULA: &str =
    "the result of this formula was not saved; open the workbook in a spreadsheet program and save it again";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TableError {
    /// The file name and any sheet name. Empty if `message` already includes it.
    pub file: String,
    /// The one-based row number.
    pub row: Option<usize>,
    /// The column's letters and heading.
    pub column: Option<String>,
    pub message: String,
}

impl TableError {
    pub(super) fn new(file: &str, message: impl ToString) -> TableError {
        TableError { file: file.to_owned(), row: None, column: None, message: message.to_string() }
    }

    pub(super) fn with_row(self, row: usize) -> TableError {
        TableError { row: Some(row), ..self }
    }
}

/// Formats the zero-based column `index` in spreadsheet notation: A for 0, AA for 26.
pub(super) fn format_column_letters(index: usize) -> String {
    let last_letter = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last_letter.to_string() } else { format!("{}{last_letter}", format_column_letters(index / 26 - 1)) }
}

impl From<ReadError> for TableError {
    fn from(error: ReadError) -> TableError {
        TableError::new("", error)
    }
}

impl fmt::Display for TableError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.file)?;
        if let Some(row) = self.row {
            write!(out, ", row {row}")?;
        }
        if let Some(column) = &self.column {
            write!(out, ", column {column}")?;
        }
        write!(out, "{}{}", if self.file.is_empty() { "" } else { ": " }, self.message)
    }
}

impl std::error::Error for TableError {}
