//! Interprets the records below a header: classifies data and non-data rows, parses numbers, and detects CSV quoting
//! errors.

use std::ops::ControlFlow;

use super::column::Column;
use super::decimal::{self, ParsedNumber, SeparatorEvidence};
use super::grid::Grid;
use super::header::{Header, split_unit};
use super::record::Record;
use super::unit::{Amount, are_units_equal, is_currency_sign};
use crate::base::number::Number;
use crate::base::source::truncate_text;
use crate::lang::spec::Type;
use crate::suite::codec::ValueError;

#[derive(Clone, Copy)]
pub(super) struct TableSchema<'s> {
    pub header: &'s Header,
    pub columns: &'s [Column],
    /// The CSV field separator; `None` for a sheet.
    pub separator: Option<u8>,
}

pub(super) fn is_blank_or_dash(text: &str) -> bool {
    text.trim_matches(['-', '–', '—']).is_empty()
}

impl<'s> TableSchema<'s> {
    /// Yields each requested column that the table has, with its field index and its trimmed text in `record`.
    pub(super) fn iter_fields(self, record: &'s Record) -> impl Iterator<Item = (&'s Column, usize, &'s str)> {
        let present = self.columns.iter().zip(&self.header.field_indexes);
        present.filter_map(|(column, &field_index)| Some((column, field_index?, record.get_text(field_index?))))
    }

    /// Scans the numeric columns of `grid` for the decimal separators that their values imply.
    pub(super) fn collect_separator_evidence(self, grid: &Grid<'_>) -> SeparatorEvidence {
        let mut evidence = SeparatorEvidence::new(self.separator);
        // The scan that reads the rows reports the same error.
        _ = grid.scan_records(&mut |record| {
            for (column, field_index, text) in self.iter_fields(record).filter(|_| record.row > self.header.row) {
                if column.ty.is_number() && !record.get_properties(field_index).is_number {
                    let amount = decimal::parse_number(text).err().and_then(|_| Amount::parse(text));
                    evidence.add_number(amount.as_ref().map_or(text, |amount| &amount.number), column.ty.is_int());
                }
            }
            ControlFlow::Continue(())
        });
        evidence
    }

    /// Whether `record`, which is below the header, is data: not empty, a repeated header, a comment, a section title
    /// or a units row.
    pub(super) fn is_data_row(self, record: &Record) -> Result<bool, String> {
        self.check_fields(record)?;
        let mut non_empty_fields = record.list_non_empty();
        let Some((field_index, first_text)) = non_empty_fields.next() else { return Ok(false) };
        let is_comment = field_index == 0
            && (first_text.starts_with("# ") || first_text == "```")
            && non_empty_fields.next().is_none();
        let is_header = record.list_headings().eq(&self.header.headings);
        let is_section_title = self.is_section_title(record, field_index, first_text);
        Ok(!(is_comment
            || is_header
            || is_section_title
            || record.row == self.header.row + 1 && self.is_units_row(record)?))
    }

    /// Whether `record` has only `text`, merged from `field_index` across a column that does not accept it.
    fn is_section_title(self, record: &Record, field_index: usize, text: &str) -> bool {
        record.get_properties(field_index + 1).is_merged_from_left
            && !record.get_properties(field_index).is_formula
            && record.list_non_empty().count() == 1
            && self.iter_fields(record).any(|(column, _, field)| !field.is_empty() && !column.accepts_text(text))
    }

    /// Parses the field at `field_index` as a number, or as an amount whose unit matches that of `column`.
    pub(super) fn read_number<'e>(
        self,
        column: &Column,
        field_index: usize,
        record: &Record,
        get_evidence: impl FnOnce() -> &'e SeparatorEvidence,
    ) -> Result<Number, String> {
        let (text, properties) = (record.get_text(field_index), record.get_properties(field_index));
        let disambiguate = |digits: &str, parsed| match parsed {
            ParsedNumber::Unambiguous(number, _) => Ok(number),
            ParsedNumber::Ambiguous { point, .. } if properties.is_number => Ok(point),
            ParsedNumber::Ambiguous { point, comma } => get_evidence().resolve_ambiguity(digits, point, comma),
        };
        let describe_error = |error: String| format!("`{}` {error}", truncate_text(text));
        let error = match decimal::parse_number(text) {
            Ok(parsed) => {
                properties
                    .currency
                    .map_or(Ok(()), |sign| column.check_unit(&sign.to_string()))
                    .map_err(describe_error)?;
                return disambiguate(text, parsed);
            }
            Err(error) => ValueError::from_number_error(text, error).to_string(),
        };
        let heading_unit = split_unit(&self.header.headings[field_index]).map(|(_, unit)| unit);
        let unit = column.unit.as_deref().or(heading_unit);
        let amount = Amount::parse(text).filter(|amount| amount.has_symbol() || unit.is_some());
        let Some((Ok(parsed), amount)) = amount.map(|amount| (decimal::parse_number(&amount.number), amount)) else {
            return Err(error);
        };
        let factor = match unit {
            _ if amount.unit == "%" => column.get_percent_factor(heading_unit),
            Some(unit) if column.unit.is_none() && !are_units_equal(amount.unit, unit) => {
                Err(format!("is in {}, but its heading's unit is {unit}", truncate_text(amount.unit)))
            }
            _ => column.check_unit(&truncate_text(amount.unit)).map(|()| Number::ONE),
        };
        Ok(&factor.map_err(describe_error)? * &disambiguate(&amount.number, parsed)?)
    }

    /// Fails on an unclosed quote, which would consume later rows, and on an unquoted separator, which would shift
    /// values to the wrong column.
    fn check_fields(self, record: &Record) -> Result<(), String> {
        let Some(separator) = self.separator.map(char::from) else { return Ok(()) };
        let (field_count, headings) = (record.fields.len(), &self.header.headings);
        let contains_rows = |(field_index, field): (usize, &str)| {
            let separator_counts: Vec<usize> = field.lines().map(|line| line.matches(separator).count()).collect();
            let [first, ref middle @ .., last] = separator_counts[..] else { return false };
            let is_row = |separator_counts: &usize| separator_counts + 1 == headings.len();
            // A closed quote may contain any text, so reject it only if each of its lines aligns with the columns.
            let matches_columns = is_row(&(field_index + first)) && middle.iter().all(is_row) && last == field_index;
            let is_suspicious =
                !middle.is_empty() || field.matches('"').count() % 2 == 1 || field.starts_with([separator, '\r', '\n']);
            if field_count == headings.len() {
                matches_columns && is_suspicious
            } else {
                separator_counts[1..].iter().any(is_row)
            }
        };
        let spans_lines = memchr::memchr2(b'\r', b'\n', record.fields.as_slice().as_bytes()).is_some();
        if record.has_unclosed_quote
            || spans_lines && headings.len() > 1 && record.fields.iter().enumerate().any(contains_rows)
        {
            return Err(
                "an unclosed double quote starts here and includes the following rows; close or remove it".to_owned()
            );
        }
        let count_named_columns =
            || headings.iter().rposition(|heading| !heading.trim().is_empty()).map_or(0, |last| last + 1);
        if field_count > headings.len()
            && record.fields.iter().skip(count_named_columns()).any(|field| !field.trim().is_empty())
        {
            let hint = format!("put a value that contains `{}` in double quotes", separator.escape_debug());
            return Err(format!("this row has {field_count} fields, but the header has {}; {hint}", headings.len()));
        }
        Ok(())
    }

    /// Whether `record` is a units row, in which no field can be a value. An unbracketed word may be an invalid value,
    /// so it counts as a unit only if a label column, such as the ID, is empty.
    fn is_units_row(self, record: &Record) -> Result<bool, String> {
        let is_label = |column: &Column, field_index| {
            !column.ty.is_number() && (column.is_required || field_index == 0 && column.ty.is_enum())
        };
        let has_empty_label = self
            .iter_fields(record)
            .any(|(column, field_index, text)| is_label(column, field_index) && is_blank_or_dash(text));
        if record.list_non_empty().any(|(_, text)| text.starts_with(char::is_numeric)) {
            return Ok(false);
        }
        // A single dash or bracketed word is more likely a failed measurement than a unit.
        let is_only_field = !has_empty_label && record.list_non_empty().count() == 1;
        let (mut units, mut has_dash) = (Vec::new(), false);
        for (column, field_index, text) in self.iter_fields(record) {
            let unbracketed = text.trim_matches(['(', ')', '[', ']']);
            let is_word = !unbracketed.starts_with(|first: char| first.is_numeric() || "+-−.,#".contains(first));
            let is_sign = (unbracketed.contains(is_currency_sign) || unbracketed.contains(['%', '°']))
                && !unbracketed.contains(|character: char| character.is_numeric() || character.is_whitespace());
            match &column.ty {
                _ if column.members.iter().any(|member| member == text) => return Ok(false),
                ty if is_blank_or_dash(unbracketed) => {
                    has_dash |= !text.is_empty() && !is_only_field && (!ty.is_enum() || has_empty_label)
                }
                _ if column.unit.as_deref() == Some(unbracketed) => units.push((column, field_index, unbracketed)),
                ty if is_sign && (ty.is_number() || has_empty_label) => units.push((column, field_index, unbracketed)),
                Type::Int(_) | Type::Real(_)
                    if is_word
                        && unbracketed.parse::<f64>().is_err()
                        && (unbracketed != text && !is_only_field || has_empty_label) =>
                {
                    units.push((column, field_index, unbracketed));
                }
                _ => return Ok(false),
            }
        }
        for &(column, field_index, unit) in &units {
            column
                .check_unit(unit)
                .map_err(|error| format!("column {} {error}", self.header.describe_field(field_index)))?;
        }
        Ok(has_dash || !units.is_empty())
    }
}
