//! Opens a table file, and lists the candidate ways to split it into rows and fields.

use std::path::Path;

use super::csv_reader;
use super::error::TableError;
use super::record::RecordVisitor;
use super::workbook::{Sheet, list_visible_sheets};
use crate::base::source::{self, ReadError};

/// A CSV file or an xlsx workbook.
pub struct Table {
    pub(super) name: String,
    pub(super) content: Content,
}

pub(super) enum Content {
    Text(String),
    Workbook(Vec<u8>),
}

/// One interpretation of a file: CSV with a given separator, or one sheet of a workbook.
pub(super) enum Grid<'t> {
    Text { text: &'t str, separator: u8 },
    Sheet(Sheet<'t>),
}

impl Table {
    /// Reads the file at `path`; `-` is standard input. A workbook is detected by its signature, not by its extension.
    pub fn open(path: &Path) -> Result<Table, TableError> {
        Table::from_bytes(&source::get_display_name(path), source::read_bytes(path)?)
    }

    /// `name` identifies the table in error messages.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Table, TableError> {
        let content = match bytes[..] {
            [b'P', b'K', 3, 4, ..] => Content::Workbook(bytes),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                return Err(TableError::new(
                    name,
                    "this is a legacy xls or an encrypted workbook; save it as xlsx or CSV",
                ));
            }
            _ => Content::Text(
                source::decode_text(&bytes).map_err(|cause| ReadError::Encoding { name: name.into(), cause })?.into(),
            ),
        };
        Ok(Table { name: name.to_owned(), content })
    }

    pub(super) fn list_grids(&self) -> Result<Vec<Grid<'_>>, TableError> {
        Ok(match &self.content {
            Content::Text(text) => b",;\t|".iter().map(|&separator| Grid::Text { text, separator }).collect(),
            Content::Workbook(bytes) => {
                let sheets = list_visible_sheets(bytes).map_err(|error| TableError::new(&self.name, error))?;
                sheets.into_iter().map(Grid::Sheet).collect()
            }
        })
    }
}

impl Grid<'_> {
    /// Calls `visit` on each record in order until it returns `Break`. Empty rows may be skipped.
    pub(super) fn scan_records(&self, visit: RecordVisitor<'_>) -> Result<(), String> {
        match self {
            Grid::Text { text, separator } => csv_reader::scan_csv(text, *separator, visit),
            Grid::Sheet(sheet) => sheet.scan_records(visit),
        }
    }

    pub(super) fn get_separator(&self) -> Option<u8> {
        match self {
            Grid::Text { separator, .. } => Some(*separator),
            Grid::Sheet(_) => None,
        }
    }

    /// Returns `file` followed by any sheet name, for error messages.
    pub(super) fn format_location(&self, file: &str) -> String {
        match self {
            Grid::Text { .. } => file.to_owned(),
            Grid::Sheet(sheet) => format!("{file}, sheet {}", sheet.name),
        }
    }
}
