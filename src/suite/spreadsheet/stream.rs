//! Streams the rows of a CSV file in bounded memory. The separator, header and decimal separator are detected from the
//! first `SAMPLE_BYTES`.

use std::io::{BufRead, BufReader, Read};

use super::column::Column;
use super::csv_reader::RecordReader;
use super::decimal::{self, ParsedNumber, SeparatorEvidence};
use super::error::TableError;
use super::grid::{Content, Table};
use super::header;
use super::record::Record;
use super::schema::TableSchema;
use super::totals::{RowKind, Totals, UNLABELED_TOTALS};
use super::unit::Amount;
use crate::base::number::Number;

const SAMPLE_BYTES: u64 = 1 << 16;
const MAX_ROW_BYTES: u64 = 16 << 20;

pub(crate) struct StreamedRow<'r> {
    pub line: u64,
    schema: TableSchema<'r>,
    record: &'r Record,
    evidence: &'r SeparatorEvidence,
    kind: RowKind,
}

impl StreamedRow<'_> {
    fn find_field_index(&self, name: &str) -> Option<usize> {
        self.schema.header.field_indexes[self.schema.columns.iter().position(|column| column.name == name)?]
    }

    /// Returns the raw field of column `name`, or `None` if the table lacks that column.
    pub(crate) fn get_field(&self, name: &str) -> Option<&str> {
        Some(self.record.fields.get(self.find_field_index(name)?).unwrap_or_default())
    }

    /// Whether the row has a totals label in a column that is not one of `names`.
    pub(crate) fn is_totals_row<'n>(&self, mut names: impl Iterator<Item = &'n str>) -> bool {
        matches!(self.kind, RowKind::Labeled { field_index, .. } if names.all(|name| self.find_field_index(name) != Some(field_index)))
    }

    /// Whether the row has a label such as `Total`, and its numbers equal the aggregates of the rows above.
    pub(crate) fn matches_column_sums(&self) -> bool {
        matches!(self.kind, RowKind::Labeled { is_confirmed: true, .. })
    }

    pub(crate) fn read_number(&self, text: &str) -> Result<Number, String> {
        match decimal::parse_number(text).map_err(|error| error.to_string())? {
            ParsedNumber::Unambiguous(number, _) => Ok(number),
            ParsedNumber::Ambiguous { point, comma } => self.evidence.resolve_ambiguity(text, point, comma),
        }
    }
}

/// Calls `visit_row` on each data row below the header. `text` must be UTF-8; `name` identifies it in errors.
pub(crate) fn stream_rows<E: From<TableError>>(
    name: &str,
    text: &mut dyn Read,
    columns: &[Column],
    mut visit_row: impl FnMut(&StreamedRow<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let mut sample = Vec::new();
    text.take(SAMPLE_BYTES).read_to_end(&mut sample).map_err(|error| TableError::new(name, error))?;
    // Drop the incomplete last line, because a truncated number can imply the wrong decimal separator.
    let last_break = memchr::memrchr2(b'\r', b'\n', &sample).filter(|_| sample.len() as u64 == SAMPLE_BYTES);
    let complete_lines = &sample[..last_break.unwrap_or(sample.len())];
    let table = Table { name: name.to_owned(), content: Content::Text(String::from_utf8_lossy(complete_lines).into()) };
    let (grid, header) = header::find_header(&table, columns)?;
    let separator = grid.get_separator().unwrap_or(b',');

    let schema = TableSchema { header: &header, columns, separator: Some(separator) };
    let evidence = schema.collect_separator_evidence(&grid);

    let input = BufReader::with_capacity(SAMPLE_BYTES as usize, sample.as_slice().chain(text));
    let mut reader = RecordReader::new(input.take(0), separator);
    let make_error = |line: u64, message: &str| E::from(TableError::new(name, message).with_row(line as usize));
    let (mut record, mut totals, mut unlabeled_totals_line) = (Record::default(), Totals::default(), None);
    while read_bounded_record(&mut reader, &mut record).map_err(|error| make_error(reader.line, &error))? {
        let line = reader.line;
        if record.row <= header.row || !schema.is_data_row(&record).map_err(|error| make_error(line, &error))? {
            continue;
        }
        let kind = totals.classify_row(schema, &record);
        unlabeled_totals_line = (kind == RowKind::Unlabeled).then_some(line);
        match kind {
            RowKind::Totals | RowKind::Labeled { is_confirmed: true, .. } => totals.start_group(),
            _ => totals.add_row(&record),
        }
        if kind != RowKind::Totals {
            convert_amounts(schema, &mut record, &evidence).map_err(|error| make_error(line, &error))?;
            visit_row(&StreamedRow { line, schema, record: &record, evidence: &evidence, kind })?;
        }
    }
    // Skipping a record could hide a violation, so an ambiguous totals row is an error.
    unlabeled_totals_line.map_or(Ok(()), |line| Err(make_error(line, UNLABELED_TOTALS)))
}

fn read_bounded_record(
    reader: &mut RecordReader<std::io::Take<impl BufRead>>,
    record: &mut Record,
) -> Result<bool, String> {
    reader.input.set_limit(MAX_ROW_BYTES + 1);
    let result = reader.read_record(record);
    if reader.input.limit() == 0 {
        return Err(format!("a row may have at most {} MiB; a quote may be unclosed", MAX_ROW_BYTES >> 20));
    }
    result.map_err(|error| error.to_string())
}

/// Replaces each amount in a numeric column, such as `$9.95`, with its numeric value.
fn convert_amounts(schema: TableSchema<'_>, record: &mut Record, evidence: &SeparatorEvidence) -> Result<(), String> {
    let is_amount = |column: &Column, text: &str| {
        let has_unit = || Amount::parse(text).is_some_and(|amount| amount.has_symbol() || column.unit.is_some());
        column.ty.is_number() && !text.bytes().all(|byte| b"0123456789.,-".contains(&byte)) && has_unit()
    };
    let mut numbers = Vec::new();
    for (column, field_index, _) in schema.iter_fields(record).filter(|(column, _, text)| is_amount(column, text)) {
        let number = schema.read_number(column, field_index, record, || evidence);
        let number =
            number.map_err(|error| format!("column {}: {error}", schema.header.describe_field(field_index)))?;
        // The exponent prevents `1.234` from being parsed again as a number with a thousands separator.
        numbers.push((field_index, format!("{number}e0")));
    }
    if !numbers.is_empty() {
        let mut fields: Vec<&str> = record.fields.iter().collect();
        numbers.iter().for_each(|(field_index, number)| fields[*field_index] = number);
        record.fields = fields.into();
    }
    Ok(())
}
