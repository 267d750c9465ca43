//! Parses a file of recorded results: a table or JSON Lines.

use std::borrow::Cow;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::column::Column;
use super::error::RunError;
use super::plan::Plan;
use crate::base::source::json::{self, RawObject, unquote_string};
use crate::base::source::{decode_text, get_display_name, normalize_unicode, read_bytes};
use crate::suite::file::Cell;
use crate::suite::spreadsheet::{self, Table};

/// The recorded values of one step of one test.
pub(super) struct Record {
    /// The location for error messages, such as `row 7`.
    pub location: String,
    pub id: String,
    pub step: Option<i64>,
    /// Indexed like the plan's inputs and columns. A value that was not recorded is `Cell::Missing`.
    pub inputs: Vec<Cell>,
    pub results: Vec<Cell>,
    /// The error for an unparsable value. It affects only this test.
    pub parse_error: Option<String>,
}

pub(super) struct Records {
    pub entries: Vec<Record>,
    /// The headings of the table's columns that were not read.
    pub ignored_columns: Vec<String>,
}

impl Records {
    pub fn read_file(path: &Path, plan: &Plan<'_>, inputs: &[Column<'_>]) -> Result<Records, RunError> {
        let (name, bytes) =
            (get_display_name(path), read_bytes(path).map_err(|error| RunError::Results(error.to_string()))?);
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_json =
            |text: &Cow<'_, str>| ["json", "jsonl", "ndjson"].contains(&&*extension) || json::starts_with_object(text);
        let result = match decode_text(&bytes).ok().filter(is_json) {
            Some(text) => Records::from_json(&text, plan, inputs).map_err(|message| format!("{name}, {message}")),
            None => Table::from_bytes(&name, bytes)
                .and_then(|table| Records::from_table(&table, plan, inputs))
                .map_err(|error| error.to_string()),
        };
        result.map_err(RunError::Results)
    }

    fn from_table(table: &Table, plan: &Plan<'_>, inputs: &[Column<'_>]) -> Result<Records, spreadsheet::TableError> {
        let convert_column = |column: &Column<'_>| match &column.declaration {
            Some((spec, ty)) => spreadsheet::Column::from_declaration(&column.name, spec, ty),
            None => spreadsheet::Column::new(&column.name, column.ty.clone()),
        };
        let results = plan.columns.iter().map(|column| convert_column(column).with_actual_headings());
        let mut columns: Vec<spreadsheet::Column> =
            inputs.iter().map(convert_column).chain(results).map(spreadsheet::Column::into_lenient).collect();
        let (id_column, step_column) = (columns.len(), columns.len() + 1);
        columns.extend([spreadsheet::Column::new_id(), spreadsheet::Column::new_step()]);
        let mut records: Vec<Record> = Vec::new();
        let layout = table.visit_rows(&columns, |mut row| {
            // The ID may be omitted in the rows after the first of a sequence.
            let id = match (&row.cells[id_column], records.last()) {
                (Cell::Missing, Some(previous)) if plan.suite.sequences => previous.id.clone(),
                (Cell::Missing, _) => {
                    return Err(row.make_error(Some(id_column), "missing test ID: expected a value in the column `id`"));
                }
                (id, _) => id.to_string(),
            };
            let step = if let Cell::Number(number) = &row.cells[step_column] { number.to_i64() } else { None };
            row.cells.truncate(id_column);
            let results = row.cells.split_off(inputs.len());
            let step = step.filter(|_| plan.suite.sequences);
            let location = format!("row {}", row.number);
            records.push(Record { location, id, step, inputs: row.cells, results, parse_error: row.parse_error });
            Ok(())
        })?;
        Ok(Records { entries: records, ignored_columns: layout.ignored_headings })
    }

    /// Parses consecutive objects, as in JSON Lines, or one array of objects.
    fn from_json(text: &str, plan: &Plan<'_>, inputs: &[Column<'_>]) -> Result<Records, String> {
        let columns: Vec<&Column<'_>> = inputs.iter().chain(&plan.columns).collect();
        let column_indexes: FxHashMap<&str, usize> = columns.iter().map(|column| &*column.name).zip(0..).collect();
        let (id_key, step_key) = (plan.get_metadata_key("id"), plan.get_metadata_key("step"));
        let parse_record = |object: &str, location: String| {
            let RawObject(entries) = serde_json::from_str(object).map_err(|_| "expected a JSON object")?;
            let (mut cells, mut id, mut step, mut parse_error) = (vec![Cell::Missing; columns.len()], None, None, None);
            for (key, value) in entries.iter().filter(|(_, value)| value.get() != "null") {
                let value = unquote_string(value.get());
                match column_indexes.get(key.as_str()) {
                    Some(&index) => {
                        parse_error = parse_error.or(columns[index].fill_cell(&mut cells[index], &value).err())
                    }
                    None if *key == id_key => id = Some(normalize_unicode(&value).into()),
                    None if *key == step_key && plan.suite.sequences => {
                        step = Some(value.parse().map_err(|_| format!("`{step_key}` must be an integer"))?);
                    }
                    None => {}
                }
            }
            let id = id.ok_or_else(|| format!("missing test ID: expected the key `{id_key}`"))?;
            let results = cells.split_off(inputs.len());
            Ok::<Record, String>(Record { location, id, step, inputs: cells, results, parse_error })
        };
        let (mut records, format_error) = (Vec::new(), |line, message| format!("line {line}: {message}"));
        json::for_each_entry(text, format_error, |object, line| {
            parse_record(object, format!("line {line}"))
                .map(|record| records.push(record))
                .map_err(|message| format_error(line, message))
        })?;
        Ok(Records { entries: records, ignored_columns: Vec::new() })
    }
}
