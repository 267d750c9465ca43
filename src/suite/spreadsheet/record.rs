//! One row of a CSV file or a sheet, as unparsed fields.

use std::borrow::Cow;
use std::ops::ControlFlow;

use csv::StringRecord;

use crate::base::source;

#[derive(Default)]
pub(super) struct Record {
    /// The one-based row number.
    pub row: usize,
    pub fields: StringRecord,
    /// The properties of each field of a sheet. Empty for CSV.
    pub properties: Vec<CellProperties>,
    /// Whether the input ended inside a quoted field of this record.
    pub has_unclosed_quote: bool,
}

/// The metadata of an xlsx cell.
#[derive(Clone, Copy, Default)]
pub(super) struct CellProperties {
    /// Whether the cell is numeric, so that its text is not localized.
    pub is_number: bool,
    /// The currency sign in the cell's number format.
    pub currency: Option<char>,
    pub is_formula: bool,
    /// Whether the formula aggregates the cells above it, as `SUM` does.
    pub is_column_aggregate: bool,
    /// Whether the formula has no cached result. The cell's text is then the formula.
    pub is_uncomputed: bool,
    /// Whether the value is copied from a merged range that starts in an earlier row, or in an earlier column.
    pub is_merged_from_above: bool,
    pub is_merged_from_left: bool,
}

pub(super) type RecordVisitor<'v> = &'v mut dyn FnMut(&Record) -> ControlFlow<()>;

impl Record {
    pub(super) fn normalize_fields(&mut self) {
        if let Cow::Owned(_) = source::normalize_unicode(self.fields.as_slice()) {
            self.fields = self.fields.iter().map(source::normalize_unicode).collect();
        }
    }

    pub(super) fn get_properties(&self, field_index: usize) -> CellProperties {
        self.properties.get(field_index).copied().unwrap_or_default()
    }

    /// Returns the trimmed field at `field_index`, or the empty string if the index is out of range.
    pub(super) fn get_text(&self, field_index: usize) -> &str {
        self.fields.get(field_index).unwrap_or_default().trim()
    }

    /// Yields the fields, with the value of a merged range only in its first column.
    pub(super) fn list_headings(&self) -> impl Iterator<Item = &str> {
        let fields = self.fields.iter().enumerate();
        fields.map(|(field_index, text)| if self.get_properties(field_index).is_merged_from_left { "" } else { text })
    }

    /// Yields the index and trimmed text of each non-empty field of [`Record::list_headings`].
    pub(super) fn list_non_empty(&self) -> impl Iterator<Item = (usize, &str)> {
        self.list_headings().map(str::trim).enumerate().filter(|(_, text)| !text.is_empty())
    }
}
