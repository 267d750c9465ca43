//! Parses the results from the standard output of a program.

use std::borrow::Cow;

use super::column::Column;
use super::plan::Plan;
use super::redaction::Redactor;
use crate::base::source::json::{self, RawObject, unquote_string};
use crate::base::source::{normalize_unicode, truncate_text};
use crate::suite::file::Cell;

impl Plan<'_> {
    /// Returns one cell for each column. `skipped_column` is not read from `output`. Errors quote only redacted output.
    pub(super) fn parse_response(
        &self,
        output: &[u8],
        skipped_column: Option<usize>,
        redactor: &Redactor,
    ) -> Result<Vec<Cell>, String> {
        let mut cells = vec![Cell::Missing; self.columns.len()];
        let mut indices = (0..cells.len()).filter(|&index| Some(index) != skipped_column);
        let Some(first) = indices.next() else { return Ok(cells) };
        // Lossy, since a log line may be in any encoding.
        let (text, ..) = encoding_rs::UTF_8.decode(output);
        let text = text.trim();
        if text.is_empty() {
            return Err("the program printed nothing".to_owned());
        }
        let (NamedValues { pairs, json_error }, mut has_result) = (NamedValues::parse(text), false);
        for (name, value) in pairs {
            if let Some(&index) = self.column_indexes.get(&*name).filter(|&&index| Some(index) != skipped_column) {
                fill_cell_redacted(&self.columns[index], &mut cells[index], &unquote_string(&value), redactor)?;
                has_result = true;
            }
        }
        if !has_result {
            let (name, quote_output) = (&self.columns[first].name, || truncate_text(&redactor.redact_text(text)));
            if let Some(error) = json_error {
                return Err(format!("the output is not JSON ({error}): {}", quote_output()));
            }
            if indices.next().is_some() || text.contains('\n') || text.starts_with('{') {
                return Err(format!("the output has no `{name}=…` line and no JSON key `{name}`: {}", quote_output()));
            }
            fill_cell_redacted(&self.columns[first], &mut cells[first], &unquote_string(text), redactor)?;
        }
        Ok(cells)
    }
}

/// Like [`Column::fill_cell`], but `text` that is not a known value is redacted before it is stored or quoted.
fn fill_cell_redacted(column: &Column<'_>, cell: &mut Cell, text: &str, redactor: &Redactor) -> Result<(), String> {
    if column.is_known_value(text) {
        return column.fill_cell(cell, text);
    }
    let redacted = redactor.redact_text(text);
    // Redaction strips control characters, which must not turn a wrong value into an expected one.
    if column.is_known_value(&redacted) {
        return Err(format!("{}: `{}` is printed with control characters", column.name, truncate_text(&redacted)));
    }
    column.fill_cell(cell, &redacted)
}

/// The `name=value` lines and the entries of the JSON objects that occupy whole lines. Other lines are ignored.
#[derive(Default)]
struct NamedValues<'t> {
    pairs: Vec<(Cow<'t, str>, Cow<'t, str>)>,
    /// The error for the first line that starts with `{` and is not valid JSON.
    json_error: Option<serde_json::Error>,
}

impl<'t> NamedValues<'t> {
    fn parse(text: &'t str) -> NamedValues<'t> {
        // `json_text` has the same lines as `text`.
        let (json_text, mut values) = (json::normalize_json(text), NamedValues::default());
        let (mut offset, mut resume_index) = (0, 0);
        for (index, (line, json_line)) in text.lines().zip(json_text.split_inclusive('\n')).enumerate() {
            if index >= resume_index {
                if line.trim_start().starts_with('{') {
                    resume_index = index.saturating_add(values.parse_object(&json_text[offset..]));
                } else if let Some((name, value)) = line.split_once('=') {
                    values.pairs.push((normalize_unicode(name.trim()), value.into()));
                }
            }
            offset += json_line.len();
        }
        values
    }

    /// Returns the number of lines consumed. This includes the lines before a syntax error, so that a nested object is
    /// not parsed as a response.
    fn parse_object(&mut self, text: &str) -> usize {
        let mut objects = serde_json::Deserializer::from_str(text).into_iter::<RawObject<'_>>();
        match objects.next().expect("the text starts with a brace") {
            Ok(RawObject(entries)) => {
                let (object, rest) = text.split_at(objects.byte_offset());
                if rest.lines().next().is_none_or(|line_end| line_end.trim().is_empty()) {
                    let pairs = entries.into_iter().map(|(name, value)| (name.into(), value.get().to_owned().into()));
                    self.pairs.extend(pairs);
                }
                object.lines().count()
            }
            Err(error) => {
                let line_count = if error.is_eof() { usize::MAX } else { error.line() - 1 };
                self.json_error.get_or_insert(error);
                line_count
            }
        }
    }
}
