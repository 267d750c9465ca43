//! Groups the rows of a table into the tests of a spec.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::column::Column;
use super::error::TableError;
use super::grid::{Content, Table};
use super::rows::{Row, TableSummary};
use crate::base::source::Source;
use crate::lang::spec::Spec;
use crate::suite::file::{Cell, Step, Suite, SuiteError, Test};

/// A file of tests in either supported representation.
pub enum TestFile {
    Suite(Box<Suite>),
    Table(Table),
}

impl TestFile {
    /// Opens `path` as a suite or a table, by its extension or else by its content; `-` is standard input.
    pub fn open(path: &Path) -> Result<TestFile, TableError> {
        let table = Table::open(path)?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let text = match &table.content {
            Content::Text(text) if !["csv", "tsv"].contains(&extension.as_str()) => text,
            _ => return Ok(TestFile::Table(table)),
        };
        match Suite::read(&Source::new(&table.name, text)) {
            Ok(suite) => Ok(TestFile::Suite(Box::new(suite))),
            Err(SuiteError::NotASuite { .. }) if !["yaml", "yml", "json"].contains(&extension.as_str()) => {
                Ok(TestFile::Table(table))
            }
            Err(error) => Err(TableError::new("", error)),
        }
    }

    pub fn into_suite(self, spec: &Spec) -> Result<Suite, TableError> {
        match self {
            TestFile::Suite(suite) => Ok(*suite),
            TestFile::Table(table) => table.read_suite(spec),
        }
    }
}

/// The offsets of the metadata columns, which follow the inputs and the results.
const ID_OFFSET: usize = 0;
const PURPOSE_OFFSET: usize = 1;
const REQUIREMENTS_OFFSET: usize = 2;
const STEP_OFFSET: usize = 3;

impl Table {
    /// Reads all tests into a suite, whose `remarks` list the ignored columns and the skipped rows.
    pub fn read_suite(&self, spec: &Spec) -> Result<Suite, TableError> {
        let mut suite = Suite::for_spec(spec);
        let summary = self.visit_tests(spec, |test| {
            suite.tests.push(test);
            Ok::<(), TableError>(())
        })?;
        if !summary.ignored_headings.is_empty() {
            suite.remarks.push(format!(
                "These columns of {} were not read: {}.",
                self.name,
                summary.ignored_headings.join(", ")
            ));
        }
        suite.remarks.extend(summary.describe_totals());
        suite.assign_ids();
        Ok(suite)
    }

    /// Calls `visit` on each test. Its cells and [`TableSummary::has_column`] have the column order of
    /// [`Suite::for_spec`]. A test without an ID is named after its row, as in `row 7`.
    pub fn visit_tests<E: From<TableError>>(
        &self,
        spec: &Spec,
        mut visit: impl FnMut(Test) -> Result<(), E>,
    ) -> Result<TableSummary, E> {
        let inputs = spec.get_inputs().iter().map(|input| Column::from_declaration(&input.name, spec, &input.ty));
        let results = spec
            .results
            .iter()
            .map(|&result| Column::from_declaration(&spec[result].name, spec, &spec.get_result_type(result)));
        let mut columns: Vec<Column> = inputs.map(|input| input.with_qualifiers(&["input"]).into_required()).collect();
        columns.extend(results.map(Column::with_expected_headings));
        let mut grouper = TestGrouper {
            input_count: spec.get_inputs().len(),
            variable_count: columns.len(),
            has_state: spec.has_state(),
            ..TestGrouper::default()
        };
        columns.extend([Column::new_id(), Column::new_purpose(), Column::new_requirements()]);
        columns.extend(grouper.has_state.then(Column::new_step));
        let mut summary = self.visit_rows(&columns, |row| grouper.add_row(row)?.map_or(Ok(()), &mut visit))?;
        grouper.current_test.map_or(Ok(()), visit)?;
        summary.has_column.truncate(grouper.variable_count);
        Ok(summary)
    }
}

/// Groups consecutive rows into tests.
#[derive(Default)]
struct TestGrouper {
    input_count: usize,
    /// The number of input and result columns.
    variable_count: usize,
    has_state: bool,
    current_test: Option<Test>,
    /// The number of the first step of `current_test`: 0 or 1.
    first_step: i64,
    /// Maps each ID to the number of its first row.
    first_rows: FxHashMap<String, usize>,
}

impl TestGrouper {
    /// Appends `row` to a test. Returns the previous test if `row` starts a new one.
    fn add_row(&mut self, mut row: Row<'_>) -> Result<Option<Test>, TableError> {
        let metadata = row.cells.split_off(self.variable_count);
        let expect = row.cells.split_off(self.input_count);
        let step = Step { inputs: std::mem::take(&mut row.cells), expect };
        let id = if row.is_merged_from_above(self.variable_count + ID_OFFSET) {
            String::new()
        } else {
            metadata[ID_OFFSET].to_string()
        };
        let is_continuation = self.has_state && self.is_continuation(&row, &id, &metadata[STEP_OFFSET])?;
        let finished_test = if is_continuation { None } else { self.current_test.take() };
        if !is_continuation
            && !id.is_empty()
            && let Some(first_row) = self.first_rows.insert(id.clone(), row.number)
        {
            return Err(row.make_error(
                Some(self.variable_count + ID_OFFSET),
                format!("duplicate test ID {id}, first used in row {first_row}"),
            ));
        }
        let id = if id.is_empty() { format!("row {}", row.number) } else { id };
        let test = self.current_test.get_or_insert_with(|| Test { id, ..Test::default() });
        test.steps.push(step);
        extend_distinct(&mut test.purpose, &metadata[PURPOSE_OFFSET], &['\n']);
        extend_distinct(&mut test.requirements, &metadata[REQUIREMENTS_OFFSET], &[',', '\n']);
        Ok(finished_test)
    }

    /// Whether `row` continues `current_test`: `id` is empty or repeated, and any `step` is the next number.
    fn is_continuation(&mut self, row: &Row<'_>, id: &str, step: &Cell) -> Result<bool, TableError> {
        let matching_test = self.current_test.as_ref().filter(|test| id.is_empty() || id == test.id);
        if !row.has_column(self.variable_count + STEP_OFFSET) {
            let message = "the spec has state, so the table needs a column `id` or `step` to delimit the tests";
            return if row.has_column(self.variable_count + ID_OFFSET) {
                Ok(matching_test.is_some())
            } else {
                Err(row.make_error(None, message))
            };
        }
        let expected_step = matching_test.map(|test| self.first_step + test.steps.len() as i64);
        let number = step.as_number().and_then(|number| number.to_i64());
        match number {
            Some(_) if number == expected_step => Ok(true),
            Some(first @ (0 | 1)) if id.is_empty() || matching_test.is_none() => {
                self.first_step = first;
                Ok(false)
            }
            _ => Err(row.make_error(
                Some(self.variable_count + STEP_OFFSET),
                format!("expected step {}", expected_step.unwrap_or(1)),
            )),
        }
    }
}

fn extend_distinct(list: &mut Vec<String>, cell: &Cell, separators: &[char]) {
    let Cell::Text(text) = cell else { return };
    for part in text.split(separators).map(str::trim).filter(|part| !part.is_empty()) {
        if !list.iter().any(|existing| existing == part) {
            list.push(part.to_owned());
        }
    }
}
