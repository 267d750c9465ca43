//! Checks externally recorded results, such as those from a test rig.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::column::Column;
use super::comparison::Responses;
use super::error::RunError;
use super::outcome::{Run, TestResult, Verdict};
use super::plan::Plan;
use super::records::{Record, Records};
use crate::base::source::truncate_text;
use crate::suite::file::Cell;

impl Plan<'_> {
    /// Reads a CSV, xlsx or JSON Lines file with one row for each test or step, and matches rows by test ID. A test
    /// that was recorded several times must pass every time.
    pub fn check_recorded(&self, path: &Path) -> Result<Run<'_>, RunError> {
        let inputs = self.build_input_columns();
        let Records { entries: all_records, ignored_columns } = Records::read_file(path, self, &inputs)?;
        let test_indexes: FxHashMap<&str, usize> = self.suite.tests.iter().map(|test| &*test.id).zip(0..).collect();
        let excluded_ids: FxHashSet<&str> = self.excluded_ids.iter().map(String::as_str).collect();
        let (mut records_by_test, mut unknown_ids) = (vec![Vec::new(); test_indexes.len()], Vec::new());
        for record in &all_records {
            match test_indexes.get(&*record.id) {
                Some(&test) => records_by_test[test].push(record),
                None if excluded_ids.contains(&*record.id) => {}
                None => unknown_ids.push(record.id.as_str()),
            }
        }
        let results = records_by_test.iter().enumerate().map(|(test, records)| {
            self.reject_unrunnable(test).unwrap_or_else(|| self.check_records(test, records, &inputs))
        });
        unknown_ids.dedup();
        let format_remark =
            |prefix: &str, names: String| (!names.is_empty()).then(|| format!("{prefix} {}", truncate_text(&names)));
        let remarks = [
            format_remark("results were recorded for tests that the suite lacks:", unknown_ids.join(", ")),
            format_remark("these columns were not read:", ignored_columns.join(", ")),
        ];
        let remarks = remarks.into_iter().flatten().collect();
        Ok(Run::new(self, results.collect(), remarks))
    }

    fn check_records(&self, test: usize, records: &[&Record], inputs: &[Column<'_>]) -> TestResult {
        let attempts = records.chunks(self.suite.tests[test].steps.len());
        let results = attempts.map(|attempt| self.check_responses(test, self.collect_responses(test, attempt, inputs)));
        let worst = results.reduce(|worst, next| if worst.verdict == Verdict::Passed { next } else { worst });
        worst.unwrap_or_else(|| TestResult::new(Verdict::Error, Some("no result was recorded".to_owned())))
    }

    fn collect_responses(&self, test: usize, records: &[&Record], inputs: &[Column<'_>]) -> Responses {
        let first_number = if records[0].step == Some(0) { 0 } else { 1 };
        let mut responses = Responses::default();
        for ((record, step), expected_number) in records.iter().zip(&self.suite.tests[test].steps).zip(first_number..) {
            let mut compared = inputs.iter().zip(step.inputs.iter().zip(&record.inputs));
            let input_mismatch = compared.find(|(input, (expected, recorded))| {
                **recorded != Cell::Missing && !input.is_match(expected, recorded)
            });
            responses.error = match (record.step.filter(|&number| number != expected_number), input_mismatch) {
                (Some(number), _) => {
                    Some(format!("{} has step {number}, expected step {expected_number}", record.location))
                }
                (None, Some((input, (expected, recorded)))) => {
                    Some(format!("{} was recorded with {} = {recorded}, not {expected}", record.location, input.name))
                }
                (None, None) => record.parse_error.as_ref().map(|reason| format!("{}: {reason}", record.location)),
            };
            if responses.error.is_some() {
                break;
            }
            responses.steps.push(record.results.clone());
        }
        responses
    }

    fn build_input_columns(&self) -> Vec<Column<'_>> {
        let declared = self.spec.into_iter().flat_map(|spec| spec.get_inputs().iter().map(move |input| (spec, input)));
        let mut types: FxHashMap<&str, _> =
            declared.map(|(spec, input)| (&*input.name, (spec, input.ty.clone()))).collect();
        let build_column = |(index, name): (usize, &String)| {
            Column::new(
                name,
                self.suite.arithmetic,
                types.remove(name.as_str()),
                self.suite.iter_column(|step| &step.inputs, index),
            )
        };
        self.suite.inputs.iter().enumerate().map(build_column).collect()
    }
}
