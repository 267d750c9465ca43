//! Detects ignored columns whose heading is probably a misspelled variable name. Ignoring such a column would silently
//! drop its expectations.

use super::column::{Column, normalize_heading};
use super::header::{Header, split_unit};
use super::record::Record;
use crate::base::source::{find_closest_match, truncate_text};

/// The maximum number of candidate variables for one heading, such as `expected result`.
const MAX_CANDIDATES: usize = 8;

/// Pairs of an ignored field's index and a requested column whose name is similar to its heading.
pub(super) struct Misspellings<'c>(Vec<(usize, &'c Column)>);

fn is_similar(text: &str, expected: &str) -> bool {
    text == expected || find_closest_match(text, [expected]).is_some()
}

/// Removes the first or last word of `heading` if it is similar to one of `column.qualifiers`, such as `expected`.
fn strip_qualifier<'h>(heading: &'h str, column: &Column) -> Option<&'h str> {
    let is_qualifier = |word: &str| {
        column
            .qualifiers
            .iter()
            .any(|qualifier| is_similar(word, qualifier) || word.len() >= 3 && qualifier.starts_with(word))
    };
    let (first, after_first) = heading.split_once(' ').unwrap_or((heading, ""));
    let before_last = heading.rsplit_once(' ').filter(|(_, last)| is_qualifier(last)).map(|(rest, _)| rest);
    is_qualifier(first).then_some(after_first).or(before_last)
}

impl<'c> Misspellings<'c> {
    pub(super) fn from_header(header: &Header, columns: &'c [Column]) -> Misspellings<'c> {
        let variables = columns.iter().zip(&header.field_indexes).filter(|(column, _)| column.is_variable);
        // A column that matched only its bare name stays a candidate: `alarm` may have the actual values, next to a
        // misspelled `expected alarm`.
        let candidates: Vec<(&Column, String, bool)> = (variables.filter(|(column, _)| !column.is_required))
            .map(|(column, field_index)| (column, normalize_heading(&column.name), *field_index))
            .filter(|(_, name, field_index)| {
                field_index.is_none_or(|index| normalize_heading(&header.headings[index]) == *name)
            })
            .map(|(column, name, field_index)| (column, name, field_index.is_none()))
            .collect();
        let mut misspellings = Vec::new();
        for (field_index, heading) in header.list_ignored() {
            let heading = normalize_heading(split_unit(heading).map_or(heading, |(name, _)| name));
            let by_name = candidates.iter().filter(|(column, name, is_absent)| {
                *is_absent && is_similar(&heading, name)
                    || strip_qualifier(&heading, column).is_some_and(|rest| is_similar(rest, name))
            });
            let by_qualifier = candidates
                .iter()
                .filter(|(column, _, is_absent)| *is_absent && strip_qualifier(&heading, column).is_some());
            misspellings
                .extend(by_name.chain(by_qualifier).take(MAX_CANDIDATES).map(|(column, ..)| (field_index, *column)));
        }
        Misspellings(misspellings)
    }

    /// Fails if a candidate field of `record` is a valid value of its column. Free text under `Expected result` is not.
    pub(super) fn check_record(&self, header: &Header, record: &Record) -> Result<(), String> {
        let has_value = |(field_index, column): &&(usize, &Column)| {
            let text = record.get_text(*field_index);
            !text.is_empty() && (column.accepts_text(text) || record.get_properties(*field_index).is_uncomputed)
        };
        let Some(&(field_index, column)) = self.0.iter().find(has_value) else { return Ok(()) };
        let (actual, expected) = (header.describe_field(field_index), truncate_text(&column.headings[0]));
        Err(format!(
            "column {actual} matches no name in the spec; rename it to `{expected}`, or to an unrelated heading to ignore it"
        ))
    }
}
