//! Parses record-oriented logs: plain lines, CSV, JSON and YAML.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read};

use regex::Regex;
use serde_json::{Map, Value as Json};

use super::context::{LogContext, MAX_RECORD_BYTES};
use super::options::{Grouping, LogFormat, LogOptions};
use super::runs::RunGrouper;
use crate::base::number::Number;
use crate::base::source::json::{self, RawObject};
use crate::base::source::{Source, normalize_unicode, truncate_text};
use crate::lang::spec::DeclaredType;
use crate::lang::spec::safety::{MapRule, RecordPredicate, RecordTerm};
use crate::lang::spec::{Spec, Type};
use crate::runtime::monitor::error::MonitorError;
use crate::runtime::monitor::record::{ACTIONS_FIELD, FieldValue, Fields, MESSAGE_FIELD};
use crate::suite::file::read_records;
use crate::suite::spreadsheet::{Column, StreamedRow, stream_rows};

const NESTED_RECORDS_ERROR: &str =
    "this array may contain only actions; for a file that is one array of records, pass `--log-format json`";
const TOTALS_ROW_ERROR: &str = "this looks like a row of totals; remove it or, if it is a record, rename it";

pub fn read_log(context: LogContext<'_, '_>, log: &mut dyn Read, options: &LogOptions) -> Result<(), MonitorError> {
    let (file, mut runs) = (context.file, RunGrouper::new(context, options));
    match options.format {
        LogFormat::Text | LogFormat::Lines => read_messages(&mut runs, log)?,
        LogFormat::Csv => read_csv(&mut runs, log)?,
        LogFormat::Jsonl => for_each_line(&mut runs, log, |runs, text, line| match &*json::normalize_json(text) {
            "" => Ok(()),
            text => add_json_entry(runs, text, line),
        })?,
        LogFormat::Json => {
            let make_error = |line, message| MonitorError::at_line(file, line, message);
            json::for_each_entry(Source::from_reader(file, log)?.text(), make_error, |text, line| {
                add_json_entry(&mut runs, text, line)
            })?;
        }
        LogFormat::Yaml => read_yaml(&mut runs, &Source::from_reader(file, log)?)?,
    }
    if runs.has_records {
        runs.context.check_fields("field")?;
    }
    runs.finish_open_runs()
}

/// Calls `handle_line` with each non-blank line and its line number.
fn for_each_line(
    runs: &mut RunGrouper<'_, '_>,
    log: &mut dyn Read,
    mut handle_line: impl FnMut(&mut RunGrouper<'_, '_>, &str, u64) -> Result<(), MonitorError>,
) -> Result<(), MonitorError> {
    let (mut log, mut bytes) = (BufReader::with_capacity(1 << 16, log), Vec::new());
    let mut line = 1;
    loop {
        bytes.clear();
        let read_result = log.by_ref().take(MAX_RECORD_BYTES as u64 + 1).read_until(b'\n', &mut bytes);
        match read_result.map_err(|cause| runs.context.make_read_error(cause))? {
            0 => return Ok(()),
            length if length > MAX_RECORD_BYTES => return Err(runs.context.make_size_error(line)),
            _ => {}
        }
        // A lone carriage return also terminates a line.
        for text in runs.context.decode_text(&bytes, line)?.trim_end().split('\r').map(str::trim) {
            if !text.is_empty() {
                handle_line(runs, text, line)?;
            }
            line += 1;
        }
    }
}

fn read_messages(runs: &mut RunGrouper<'_, '_>, log: &mut dyn Read) -> Result<(), MonitorError> {
    let pattern = match &runs.grouping {
        Grouping::Field(pattern) => Some((pattern.clone(), Regex::new(pattern).map_err(MonitorError::Pattern)?)),
        Grouping::Auto => {
            runs.grouping = Grouping::File;
            None
        }
        _ => None,
    };
    for_each_line(runs, log, |runs, raw_text, line| {
        let stripped = anstream::adapter::strip_str(raw_text).to_string();
        let text = &*normalize_unicode(stripped.trim());
        if text.is_empty() {
            return Ok(());
        }
        let Some((field, pattern)) = &pattern else { return runs.add_record(&&[(MESSAGE_FIELD, text)][..], line) };
        match pattern.captures(text).and_then(|captures| captures.get(1).or(captures.get(0))) {
            Some(name) => runs.add_record(&&[(MESSAGE_FIELD, text), (field, name.as_str())][..], line),
            None if runs.context.checker.mapper.is_silent(text) => Ok(()),
            None => Err(runs.context.make_invalid_error(
                line,
                format!("this line is not silent, and does not match the `--run` pattern `{field}`"),
            )),
        }
    })
}

fn read_csv(runs: &mut RunGrouper<'_, '_>, log: &mut dyn Read) -> Result<(), MonitorError> {
    let (checker, file) = (&runs.context.checker, runs.context.file);
    let types: BTreeMap<&str, &DeclaredType> = checker.value_parser.list_fields().collect();
    let data_names: Vec<String> =
        checker.mapper.list_fields().chain(types.keys().copied()).map(str::to_owned).collect();
    let names = BTreeSet::from_iter(data_names.iter().map(String::as_str).chain([runs.get_run_field()]));
    let compared = list_compared_fields(checker.spec);
    let is_number =
        |name: &str| compared.iter().any(|(field, operand)| *field == name && matches!(operand, RecordTerm::Number(_)));
    let build_column = |name: &str| match types.get(name) {
        Some(ty) => Column::from_declaration(name, checker.spec, ty),
        None => Column::new(name, if is_number(name) { Type::REAL } else { Type::ENUM }),
    };
    let columns: Vec<Column> = names.into_iter().map(build_column).collect();
    runs.context.has_named_fields = true;
    stream_rows(file, log, &columns, |row| {
        // Every row has the columns of the header, so a missing column is reported before any verdict.
        if !runs.has_records {
            let checker = &mut *runs.context.checker;
            checker.field_tracker.track_record(row, &checker.mapper.message_fields);
            runs.context.check_fields("column")?;
        }
        match row.is_totals_row(data_names.iter().map(String::as_str)) {
            true if row.matches_column_sums() => Ok(()),
            true => Err(runs.context.make_invalid_error(row.line, TOTALS_ROW_ERROR)),
            false => runs.add_record(row, row.line),
        }
    })
}

impl Fields for StreamedRow<'_> {
    fn get(&self, name: &str) -> Option<FieldValue<'_>> {
        self.get_field(name).map(|text| FieldValue::Text(text.into()))
    }

    fn parse_number(&self, text: &str) -> Result<Number, String> {
        self.read_number(text)
    }
}

/// Parses `text` as a record, or as the array of a run's actions. Top-level numbers keep their source text.
fn add_json_entry(runs: &mut RunGrouper<'_, '_>, text: &str, line: u64) -> Result<(), MonitorError> {
    let make_error = |error: serde_json::Error| runs.context.make_invalid_error(line, json::format_json_error(&error));
    if text == "[" {
        return Err(runs.context.make_invalid_error(line, NESTED_RECORDS_ERROR));
    } else if text.starts_with(['[', '"']) {
        let actions = serde_json::from_str(text).map_err(make_error)?;
        return add_entry(runs, actions, line);
    }
    let mut record = Map::new();
    for (name, raw) in serde_json::from_str::<RawObject<'_>>(text).map_err(make_error)?.0 {
        if record.contains_key(&name) {
            return Err(runs.context.make_invalid_error(line, format!("duplicate field `{}`", truncate_text(&name))));
        }
        let value = match raw.get().as_bytes() {
            [b'-' | b'0'..=b'9', ..] => raw.get().into(),
            _ => serde_json::from_str(raw.get()).map_err(make_error)?,
        };
        record.insert(name, value);
    }
    add_entry(runs, record.into(), line)
}

/// An `entry` that is not an object is treated as the `actions` field of a record.
fn add_entry(runs: &mut RunGrouper<'_, '_>, entry: Json, line: u64) -> Result<(), MonitorError> {
    let record = match entry {
        Json::Object(record) => record,
        actions => Map::from_iter([(ACTIONS_FIELD.to_owned(), actions)]),
    };
    // Nested records would be treated as messages, which could all map to `tau` and be accepted.
    if Map::get(&record, ACTIONS_FIELD).and_then(Json::as_array).is_some_and(|list| list.iter().any(Json::is_object)) {
        return Err(runs.context.make_invalid_error(line, NESTED_RECORDS_ERROR));
    }
    runs.context.has_named_fields |= record.keys().any(|name| name != ACTIONS_FIELD);
    runs.add_record(&record, line)
}

fn read_yaml(runs: &mut RunGrouper<'_, '_>, source: &Source) -> Result<(), MonitorError> {
    let (spec, file) = (runs.context.checker.spec, runs.context.file);
    let typed_fields = runs.context.checker.value_parser.list_fields().map(|(name, _)| name);
    let names: Vec<String> = typed_fields.chain([runs.get_run_field()]).map(str::to_owned).collect();
    let mut verbatim_fields: Vec<&str> = names.iter().map(String::as_str).collect();
    verbatim_fields.extend(list_compared_fields(spec).into_iter().map(|(field, _)| field));
    let make_error = |line, message| MonitorError::at_line(file, line as u64, message);
    read_records(source, &verbatim_fields, make_error, |line, entry| add_entry(runs, entry, line as u64))
}

/// Returns each field that a `map` rule compares, with the other operand of the comparison.
fn list_compared_fields(spec: &Spec) -> Vec<(&str, &RecordTerm)> {
    let mut comparisons = Vec::new();
    for atom in spec.safety.rules.iter().flat_map(MapRule::list_atoms) {
        let RecordPredicate::Compare(_, left, right) = atom else { continue };
        for (term, operand) in [(left, right), (right, left)] {
            if let RecordTerm::Field(name) = term {
                comparisons.push((name.as_str(), operand));
            }
        }
    }
    comparisons
}
