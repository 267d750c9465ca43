//! Detects the header: the separator or sheet, the header row, and the field of each requested column.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::column::{Column, normalize_heading};
use super::error::{TableError, UNCOMPUTED_FORMULA, format_column_letters};
use super::grid::{Grid, Table};
use super::workbook::Sheet;
use crate::base::source::truncate_text;

/// The maximum number of rows above the header.
const MAX_ROWS_ABOVE: usize = 100;

#[derive(Default)]
pub(super) struct Header {
    pub row: usize,
    pub headings: Vec<String>,
    /// For each requested column, the index of its field.
    pub field_indexes: Vec<Option<usize>>,
    /// A column index, and the indexes of two fields that match the column with equal priority.
    ambiguous_match: Option<(usize, usize, usize)>,
    /// The index of a heading that is a formula without a cached result.
    uncomputed_index: Option<usize>,
}

/// Maps each heading, both verbatim and normalized, to its column index and its rank among that column's headings.
struct HeadingMatcher<'c> {
    columns: &'c [Column],
    exact: FxHashMap<&'c str, (usize, usize)>,
    normalized: FxHashMap<String, Option<(usize, usize)>>,
}

/// Splits `level (lb)` or `level [lb]` into the name and the unit.
pub(super) fn split_unit(heading: &str) -> Option<(&str, &str)> {
    let (name, unit) = heading.trim().strip_suffix([')', ']'])?.split_once(['(', '['])?;
    Some((name.trim(), unit.trim()))
}

impl<'c> HeadingMatcher<'c> {
    fn new(columns: &'c [Column]) -> HeadingMatcher<'c> {
        let mut matcher = HeadingMatcher { columns, exact: FxHashMap::default(), normalized: FxHashMap::default() };
        // A column's name has priority over any alias, and an earlier column over a later one.
        for is_name in [true, false] {
            for (index, column) in columns.iter().enumerate() {
                let headings =
                    column.headings.iter().zip(0..).filter(|(heading, _)| (**heading == column.name) == is_name);
                for (heading, rank) in headings {
                    let is_new = *matcher.exact.entry(heading).or_insert((index, rank)) == (index, rank);
                    let normalized_match =
                        matcher.normalized.entry(normalize_heading(heading)).or_insert(Some((index, rank)));
                    // Names that differ only in case require an exact match.
                    if is_name && is_new && *normalized_match != Some((index, rank)) {
                        *normalized_match = None;
                    }
                }
            }
        }
        matcher
    }

    /// Returns the column index for `heading`, and the rank of the match. A lower rank has priority.
    fn find_column(&self, heading: &str) -> Option<(usize, usize)> {
        let find_exact = || self.exact.get(heading.trim()).map(|&(column, rank)| (column, 2 * rank));
        let find_normalized =
            || self.normalized.get(&normalize_heading(heading))?.map(|(column, rank)| (column, 2 * rank + 1));
        find_exact().or_else(find_normalized)
    }

    fn build_header(&self, row: usize, headings: Vec<String>) -> Header {
        let mut matches: Vec<Vec<(usize, usize)>> = vec![Vec::new(); self.columns.len()];
        for (field_index, heading) in headings.iter().enumerate() {
            if let Some((column, rank)) = self.find_column(heading).or_else(|| self.find_column(split_unit(heading)?.0))
            {
                matches[column].push((rank, field_index));
            }
        }
        matches.iter_mut().for_each(|matches| matches.sort_unstable());
        let ambiguous_match = matches.iter().enumerate().find_map(|(column, matches)| match matches[..] {
            [(best_rank, first), (next_rank, second), ..] if best_rank / 2 == next_rank / 2 => {
                Some((column, first, second))
            }
            _ => None,
        });
        let field_indexes = matches.iter().map(|matches| Some(matches.first()?.1)).collect();
        Header { row, headings, field_indexes, ambiguous_match, uncomputed_index: None }
    }
}

impl Header {
    /// Returns the number of required columns found, and the number of all columns found.
    fn count_matches(&self, columns: &[Column]) -> (usize, usize) {
        let iter_present = || columns.iter().zip(&self.field_indexes).filter(|(_, field_index)| field_index.is_some());
        (iter_present().filter(|(column, _)| column.is_required).count(), iter_present().count())
    }

    /// Yields the index and heading of each field that matches no requested column.
    pub(super) fn list_ignored(&self) -> impl Iterator<Item = (usize, &str)> {
        let mut headings: Vec<&str> = self.headings.iter().map(|heading| heading.trim()).collect();
        self.field_indexes.iter().flatten().for_each(|&field_index| headings[field_index] = "");
        headings.into_iter().enumerate().filter(|(_, heading)| !heading.is_empty())
    }

    pub(super) fn describe_field(&self, field_index: usize) -> String {
        format!("{} ({})", format_column_letters(field_index), truncate_text(self.headings[field_index].trim()))
    }

    fn check_columns(&self, columns: &[Column], matcher: &HeadingMatcher<'_>) -> Result<(), String> {
        if let Some(field_index) = self.uncomputed_index {
            return Err(format!("column {}: {UNCOMPUTED_FORMULA}", self.describe_field(field_index)));
        }
        if let Some((column, first, second)) = self.ambiguous_match {
            let (first, second, name) =
                (self.describe_field(first), self.describe_field(second), &columns[column].name);
            return Err(format!("columns {first} and {second} both match {name}; rename one"));
        }
        let missing = columns
            .iter()
            .zip(&self.field_indexes)
            .filter(|(column, field_index)| column.is_required && field_index.is_none());
        let missing: Vec<&str> = missing.map(|(column, _)| column.name.as_str()).collect();
        if let Some(name) = missing.first() {
            let unmatched = self.headings.iter().filter(|heading| matcher.find_column(heading).is_none());
            let mut similar = unmatched
                .filter(|heading| strsim::jaro_winkler(&normalize_heading(heading), &normalize_heading(name)) > 0.85);
            let hint = similar
                .next()
                .map_or(String::new(), |similar| format!("; is `{}` meant for {name}?", truncate_text(similar)));
            return Err(format!("the header has no column for {}{hint}", truncate_text(&missing.join(", "))));
        }
        for (column, &field_index) in columns.iter().zip(&self.field_indexes) {
            if let Some(field_index) = field_index
                && matcher.find_column(&self.headings[field_index]).is_none()
                && let Some((_, unit)) = split_unit(&self.headings[field_index])
            {
                column
                    .check_unit(unit)
                    .map_err(|error| format!("column {} {error}", self.describe_field(field_index)))?;
            }
        }
        Ok(())
    }
}

/// Returns the grid and the header row that match the most `columns`, with priority to the required ones.
pub(super) fn find_header<'t>(table: &'t Table, columns: &[Column]) -> Result<(Grid<'t>, Header), TableError> {
    let matcher = HeadingMatcher::new(columns);
    let mut candidates = Vec::new();
    for grid in table.list_grids()? {
        let (mut best_header, mut row_count) = (Header::default(), 0);
        let scan_result = grid.scan_records(&mut |record| {
            let header = matcher.build_header(record.row, record.list_headings().map(str::to_owned).collect());
            let uncomputed_position = record.properties.iter().position(|cell| cell.is_uncomputed);
            let header = Header { uncomputed_index: uncomputed_position, ..header };
            if header.count_matches(columns) > best_header.count_matches(columns) {
                best_header = header;
            }
            row_count += 1;
            if row_count > MAX_ROWS_ABOVE { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        scan_result.map_err(|error| TableError::new(&grid.format_location(&table.name), error))?;
        candidates.push((best_header.count_matches(columns), grid, best_header));
    }
    candidates.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
    let mut candidates = candidates.into_iter().filter(|(score, ..)| score.1 > 0);
    let Some((score, mut grid, header)) = candidates.next() else {
        let names = truncate_text(&columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", "));
        return Err(TableError::new(
            &table.name,
            format!("found no header: no row contains any of the columns {names}"),
        ));
    };
    header
        .check_columns(columns, &matcher)
        .map_err(|error| TableError::new(&grid.format_location(&table.name), error).with_row(header.row))?;
    if let (Grid::Sheet(Sheet { name, .. }), Some((second_score, Grid::Sheet(Sheet { name: second_name, .. }), _))) =
        (&grid, candidates.next())
        && (second_score == score || second_score.0 == score.0 && score.0 > 0)
    {
        let message =
            format!("sheets {name} and {second_name} both have the columns; hide one, or put all rows on one");
        return Err(TableError::new(&table.name, message));
    }
    if let Grid::Sheet(sheet) = &mut grid {
        sheet.drop_header_ranges(header.row);
    }
    Ok((grid, header))
}
