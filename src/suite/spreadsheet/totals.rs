//! Detects totals rows by their formulas, their label, and the running sums of the rows above them.

use super::decimal::{self, ParsedNumber};
use super::record::Record;
use super::schema::{TableSchema, is_blank_or_dash};
use super::unit::Amount;

const SUM_LABELS: [&str; 12] = [
    "total",
    "totals",
    "subtotal",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "somme",
    "suma",
    "totaal",
    "totale",
];
const MEAN_LABELS: [&str; 3] = ["average", "avg", "mean"];
/// The minimum number of rows above an unlabeled totals row. With fewer, equality by chance is too likely, as in 1, 2,
/// 3.
const MIN_ROWS_ABOVE_UNLABELED: usize = 3;

pub(super) const UNLABELED_TOTALS: &str = "this last row equals the sums of the rows above it; \
    if it is a totals row, remove it, and otherwise add a column that names each row";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowKind {
    Data,
    /// A definite totals row: its formulas aggregate the columns, or its label is in a column that cannot accept it.
    Totals,
    /// A label at `field_index`, and otherwise only numbers. `is_confirmed` is whether they equal the column
    /// aggregates.
    Labeled {
        field_index: usize,
        is_confirmed: bool,
    },
    /// Only numbers, each equal to the sum of its column.
    Unlabeled,
}

#[derive(Clone, Copy, Default)]
struct ColumnSum {
    /// Indexed by scope (all rows; rows since the last totals row), then by decimal separator (point; comma).
    sums: [[f64; 2]; 2],
    nonzero_count: usize,
    filled_count: usize,
    has_text: bool,
}

/// The running column sums of the data rows.
#[derive(Default)]
pub(super) struct Totals {
    columns: Vec<ColumnSum>,
    row_count: usize,
}

/// Parses `text` approximately, once with a decimal point and once with a decimal comma.
fn parse_approximate_number(text: &str) -> Option<[f64; 2]> {
    if let Ok(integer) = text.parse::<i64>() {
        return Some([integer as f64; 2]);
    } else if !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    } else if let Some(number) = text.parse().ok().filter(|_| !decimal::may_group_with_point(text)) {
        return Some([number; 2]);
    }
    let read_amount = || decimal::parse_number(&Amount::parse(text).filter(Amount::has_symbol)?.number).ok();
    Some(match decimal::parse_number(text).ok().or_else(read_amount)? {
        ParsedNumber::Unambiguous(number, _) => [number.to_f64(); 2],
        ParsedNumber::Ambiguous { point, comma } => [point.to_f64(), comma.to_f64()],
    })
}

fn is_label(text: &str, labels: &[&str]) -> bool {
    labels.iter().any(|label| label.eq_ignore_ascii_case(text.trim_end_matches(':').trim_end()))
}

/// Whether any word of `text` is a sum label, as in `EU total` or `Total (5 rows)`.
fn contains_label(text: &str) -> bool {
    text.split_whitespace().any(|word| is_label(word, &SUM_LABELS))
}

impl Totals {
    pub(super) fn classify_row(&self, schema: TableSchema<'_>, record: &Record) -> RowKind {
        let Some((field_index, first_text)) = record.list_non_empty().next() else { return RowKind::Data };
        if record.properties.iter().any(|cell| cell.is_column_aggregate) && !has_constant_value(schema, record) {
            return RowKind::Totals;
        }
        let is_mean = is_label(first_text, &MEAN_LABELS);
        let is_exact_label = is_mean || is_label(first_text, &SUM_LABELS);
        if self.row_count == 0 || !is_exact_label && !contains_label(first_text) {
            let is_unlabeled = self.row_count >= MIN_ROWS_ABOVE_UNLABELED
                && self.equals_aggregates(record.list_non_empty(), false)
                && self.has_several_addends(record);
            return if is_unlabeled { RowKind::Unlabeled } else { RowKind::Data };
        }
        let column = schema.iter_fields(record).find(|(_, index, _)| *index == field_index).map(|(column, ..)| column);
        let iter_remaining = || record.list_non_empty().skip(1).filter(|(_, text)| !is_blank_or_dash(text));
        let is_number = |(field_index, text)| {
            parse_approximate_number(text).is_some() || record.get_properties(field_index).is_formula
        };
        if !iter_remaining().all(is_number) {
            return RowKind::Data;
        }
        match column.filter(|column| !column.ty.is_enum() || !column.members.is_empty()) {
            Some(column) if column.accepts_text(first_text) => RowKind::Data,
            Some(_) => RowKind::Totals,
            None if iter_remaining().next().is_none() => RowKind::Data,
            None => {
                // Ignore text columns, where a number may be a count.
                let mut numeric_fields =
                    iter_remaining().filter(|&(field_index, _)| !self.get_column(field_index).has_text).peekable();
                let is_aggregate = numeric_fields.peek().is_some() && self.equals_aggregates(numeric_fields, is_mean);
                let is_candidate = match (is_exact_label, is_mean) {
                    (true, true) => is_aggregate || self.has_missing_value(schema, record),
                    (true, false) => true,
                    // `total failure` may be the ID of a data row, so equal sums do not confirm it.
                    (false, _) => is_aggregate && self.has_several_addends(record),
                };
                let is_confirmed = is_aggregate && is_exact_label;
                if is_candidate { RowKind::Labeled { field_index, is_confirmed } } else { RowKind::Data }
            }
        }
    }

    /// Whether `record` has no value in a column that is required or that has a value in every row above.
    pub(super) fn has_missing_value(&self, schema: TableSchema<'_>, record: &Record) -> bool {
        schema.iter_fields(record).any(|(column, field_index, text)| {
            is_blank_or_dash(text)
                && (column.is_required || self.get_column(field_index).filled_count == self.row_count)
        })
    }

    pub(super) fn add_row(&mut self, record: &Record) {
        self.row_count += 1;
        self.columns.resize(self.columns.len().max(record.fields.len()), ColumnSum::default());
        for (column, text) in self.columns.iter_mut().zip(&record.fields).filter(|(_, text)| !text.is_empty()) {
            column.filled_count += 1;
            if column.has_text {
                continue;
            }
            match parse_approximate_number(text.trim()) {
                Some([point, comma]) => {
                    column.sums = column.sums.map(|sums| [sums[0] + point, sums[1] + comma]);
                    column.nonzero_count += usize::from(point != 0.0);
                }
                None => column.has_text = !is_blank_or_dash(text.trim()),
            }
        }
    }

    /// Resets the subtotals. Call it at each totals row.
    pub(super) fn start_group(&mut self) {
        self.columns.iter_mut().for_each(|column| column.sums[1] = [0.0; 2]);
    }

    fn has_several_addends(&self, record: &Record) -> bool {
        record.list_non_empty().any(|(field_index, _)| self.get_column(field_index).nonzero_count >= 2)
    }

    fn get_column(&self, field_index: usize) -> ColumnSum {
        self.columns.get(field_index).copied().unwrap_or_default()
    }

    fn equals_aggregates<'t>(&self, mut fields: impl Iterator<Item = (usize, &'t str)>, is_mean: bool) -> bool {
        fields.all(|(field_index, text)| {
            let column = self.get_column(field_index);
            let Some(values) = (!column.has_text).then(|| parse_approximate_number(text)).flatten() else {
                return is_blank_or_dash(text);
            };
            // A mean is rounded to the displayed number of decimals.
            let decimal_count = text.rsplit_once(['.', ',']).map_or(0, |(_, decimals)| decimals.len() as i32);
            let (divisor, tolerance) =
                if is_mean { (column.filled_count as f64, 0.5 * 0.1_f64.powi(decimal_count)) } else { (1.0, 0.0) };
            let is_within_tolerance =
                |(sum, value): (&f64, f64)| (sum / divisor - value).abs() <= tolerance + value.abs() * 1e-9;
            column.sums.iter().any(|sums| sums.iter().zip(values).any(is_within_tolerance))
        })
    }
}

/// Whether some input or result field of `record` is a valid value that is not a formula.
fn has_constant_value(schema: TableSchema<'_>, record: &Record) -> bool {
    schema.iter_fields(record).any(|(column, field_index, text)| {
        column.is_variable
            && !record.get_properties(field_index).is_formula
            && !text.is_empty()
            && column.accepts_text(text)
    })
}
