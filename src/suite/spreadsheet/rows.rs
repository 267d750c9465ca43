//! Converts the records below the header to typed rows.

use std::cell::OnceCell;
use std::ops::ControlFlow;

use super::column::Column;
use super::decimal::SeparatorEvidence;
use super::error::{TableError, UNCOMPUTED_FORMULA};
use super::grid::{Grid, Table};
use super::header::{self, Header};
use super::misspelling::Misspellings;
use super::record::Record;
use super::schema::TableSchema;
use super::totals::{RowKind, Totals, UNLABELED_TOTALS};
use crate::base::source::truncate_text;
use crate::suite::codec::{Cell, parse_table_cell};

const UNCONFIRMED_TOTALS: &str = "this looks like a totals row; remove it or, if it is a test, rename it";

pub struct Row<'r> {
    /// The one-based row number.
    pub number: usize,
    /// One cell per requested column, of that column's type or missing. Enum members have their declared spelling.
    pub cells: Vec<Cell>,
    /// The first parse error in a lenient column, whose cell is then [`Cell::Missing`].
    pub parse_error: Option<String>,
    reader: &'r RowReader<'r>,
    record: &'r Record,
}

impl Row<'_> {
    /// Whether the table has the requested column with the index `column`.
    pub fn has_column(&self, column: usize) -> bool {
        self.reader.header.field_indexes[column].is_some()
    }

    /// Whether the value in `column` is copied from a merged range that starts in an earlier row.
    pub(super) fn is_merged_from_above(&self, column: usize) -> bool {
        let field_index = self.reader.header.field_indexes[column];
        field_index.is_some_and(|field_index| self.record.get_properties(field_index).is_merged_from_above)
    }

    /// Creates an error located at this row, and at the requested `column` if the table has it.
    pub fn make_error(&self, column: Option<usize>, message: impl ToString) -> TableError {
        self.reader.make_error(self.number, column, message)
    }
}

/// A summary of the columns and rows that were read and skipped.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TableSummary {
    /// For each requested column, whether the table has it.
    pub has_column: Vec<bool>,
    /// The headings of the ignored columns. Callers should report them, because one may be misspelled.
    pub ignored_headings: Vec<String>,
    /// The numbers of the rows that were skipped as totals.
    pub totals_rows: Vec<usize>,
}

impl TableSummary {
    /// Returns a remark that lists `totals_rows`, or `None` if it is empty.
    pub fn describe_totals(&self) -> Option<String> {
        let rows: Vec<String> = self.totals_rows.iter().map(usize::to_string).collect();
        (!rows.is_empty()).then(|| format!("These rows were skipped as totals: {}.", truncate_text(&rows.join(", "))))
    }
}

impl Table {
    /// Calls `visit` on each data row that has a value in one of `columns`. Stops at the first error.
    pub fn visit_rows<E: From<TableError>>(
        &self,
        columns: &[Column],
        mut visit: impl FnMut(Row<'_>) -> Result<(), E>,
    ) -> Result<TableSummary, E> {
        let (grid, header) = header::find_header(self, columns)?;
        let misspellings = Misspellings::from_header(&header, columns);
        let location = grid.format_location(&self.name);
        let reader = RowReader { location, grid, header, columns, misspellings, evidence: OnceCell::new() };
        let (mut result, mut filter) = (Ok(()), TotalsFilter::default());
        let scan_result = reader.grid.scan_records(&mut |record| {
            let row = reader.read_row(record, &mut filter);
            result = row.map_err(E::from).and_then(|row| row.map_or(Ok(()), &mut visit));
            if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        scan_result.map_err(|error| TableError::new(&reader.location, error))?;
        result?;
        if let Some(row) = filter.ambiguous_row {
            return Err(reader.make_error(row, None, UNLABELED_TOTALS).into());
        }
        Ok(TableSummary {
            has_column: reader.header.field_indexes.iter().map(Option::is_some).collect(),
            ignored_headings: reader.header.list_ignored().map(|(_, heading)| truncate_text(heading)).collect(),
            totals_rows: filter.skipped_rows,
        })
    }
}

#[derive(Default)]
struct TotalsFilter {
    totals: Totals,
    skipped_rows: Vec<usize>,
    /// The number of the previous row, if it is a complete test and also equals the column sums above it.
    ambiguous_row: Option<usize>,
}

impl TotalsFilter {
    fn should_skip(&mut self, schema: TableSchema<'_>, record: &Record) -> Result<bool, &'static str> {
        let kind = self.totals.classify_row(schema, record);
        let is_totals = match kind {
            RowKind::Data => false,
            RowKind::Totals | RowKind::Labeled { is_confirmed: true, .. } => true,
            _ if self.totals.has_missing_value(schema, record) => true,
            RowKind::Labeled { .. } => return Err(UNCONFIRMED_TOTALS),
            RowKind::Unlabeled => false,
        };
        self.ambiguous_row = (kind == RowKind::Unlabeled && !is_totals).then_some(record.row);
        if is_totals {
            self.skipped_rows.push(record.row);
            self.totals.start_group();
        } else {
            self.totals.add_row(record);
        }
        Ok(is_totals)
    }
}

struct RowReader<'r> {
    location: String,
    grid: Grid<'r>,
    header: Header,
    columns: &'r [Column],
    misspellings: Misspellings<'r>,
    /// Computed lazily from the whole table, at the first ambiguous number.
    evidence: OnceCell<SeparatorEvidence>,
}

impl RowReader<'_> {
    fn make_error(&self, row: usize, column: Option<usize>, message: impl ToString) -> TableError {
        let column = column
            .and_then(|column| self.header.field_indexes[column])
            .map(|field_index| self.header.describe_field(field_index));
        TableError { column, ..TableError::new(&self.location, message).with_row(row) }
    }

    fn get_schema(&self) -> TableSchema<'_> {
        TableSchema { header: &self.header, columns: self.columns, separator: self.grid.get_separator() }
    }

    fn read_row<'a>(&'a self, record: &'a Record, filter: &mut TotalsFilter) -> Result<Option<Row<'a>>, TableError> {
        let (schema, to_error) = (self.get_schema(), |error: &str| self.make_error(record.row, None, error));
        // Cells merged over several rows form one test, so values merged from above do not make a new row.
        let is_absent = |(_, field_index, text): (_, _, &str)| {
            text.is_empty() || record.get_properties(field_index).is_merged_from_above
        };
        if record.row <= self.header.row
            || !schema.is_data_row(record).map_err(|error| to_error(&error))?
            || schema.iter_fields(record).all(is_absent)
            || filter.should_skip(schema, record).map_err(to_error)?
        {
            return Ok(None);
        }
        self.misspellings
            .check_record(&self.header, record)
            .map_err(|error| self.make_error(self.header.row, None, error))?;
        let (mut cells, mut parse_error) = (Vec::with_capacity(self.columns.len()), None);
        for (index, (column, &field_index)) in self.columns.iter().zip(&self.header.field_indexes).enumerate() {
            if field_index.is_some_and(|field_index| record.get_properties(field_index).is_uncomputed) {
                return Err(self.make_error(record.row, Some(index), UNCOMPUTED_FORMULA));
            }
            cells.push(
                match field_index.map_or(Ok(Cell::Missing), |field_index| self.read_cell(column, field_index, record)) {
                    Ok(cell) => cell,
                    Err(error) if column.is_lenient => {
                        parse_error.get_or_insert(format!("{}: {error}", column.name));
                        Cell::Missing
                    }
                    Err(error) => return Err(self.make_error(record.row, Some(index), error)),
                },
            );
        }
        Ok(Some(Row { number: record.row, cells, parse_error, reader: self, record }))
    }

    #[inline]
    fn read_cell(&self, column: &Column, field_index: usize, record: &Record) -> Result<Cell, String> {
        let field = record.fields.get(field_index).unwrap_or_default();
        if field.trim().is_empty() {
            return match column.is_required {
                true => Err(format!(
                    "{} has no value; enter one, or remove the row if it is a total or a note",
                    column.name
                )),
                false => Ok(Cell::Missing),
            };
        }
        if column.ty.is_number() {
            let get_evidence =
                || self.evidence.get_or_init(|| self.get_schema().collect_separator_evidence(&self.grid));
            return self.get_schema().read_number(column, field_index, record, get_evidence).map(Cell::Number);
        }
        let is_csv = self.grid.get_separator().is_some();
        parse_table_cell(&column.ty, &column.members, field, is_csv).map_err(|error| error.to_string())
    }
}
