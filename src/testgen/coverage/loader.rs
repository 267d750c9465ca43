//! Validates tests in batches as they are read, and keeps those that increase coverage.

use std::sync::mpsc::sync_channel;

use rayon::prelude::*;

use super::config::{BATCH_CELLS, MAX_DETAILED_TESTS};
use super::filter::CoverageFilter;
use super::model::WrongTest;
use crate::engine::strategy::{Omissions, TestSteps};
use crate::lang::spec::{Spec, Value};
use crate::suite::file::{Binding, Cell, CheckedTest, Problem, ProblemKind, Suite, Test};
use crate::suite::spreadsheet::{Table, TableError};

const INPUTS_ONLY: &str =
    "Expected values are lacking in all tests, so the inputs were measured. That holds if every result is checked.";

#[derive(Clone)]
pub(super) struct ValidTest {
    pub suite_index: usize,
    pub steps: Vec<Vec<Value>>,
    pub omissions: Omissions,
}

impl ValidTest {
    pub fn get_steps(&self) -> TestSteps<'_> {
        TestSteps { inputs: &self.steps, omissions: &self.omissions }
    }
}

pub(super) struct TestLoader<'s> {
    spec: &'s Spec,
    pub filter: CoverageFilter<'s>,
    pub ids: Vec<String>,
    pub wrong: Vec<WrongTest>,
    /// The indexes of the tests that are credited.
    pub counted: Vec<usize>,
    /// The tests that the coverage filter kept, in order.
    pub kept_tests: Vec<ValidTest>,
    pub remarks: Vec<String>,
    /// Whether any test so far has an expected value. Until then, tests are measured on their inputs.
    pub has_expectations: bool,
    /// The number of credited tests that leave some result unasserted.
    partial_count: usize,
}

impl<'s> TestLoader<'s> {
    pub fn new(spec: &'s Spec, filter: CoverageFilter<'s>) -> TestLoader<'s> {
        let (ids, wrong, counted, kept_tests, remarks) = Default::default();
        TestLoader { spec, filter, ids, wrong, counted, kept_tests, remarks, has_expectations: false, partial_count: 0 }
    }

    fn get_batch_size(&self) -> usize {
        (BATCH_CELLS / (1 + self.spec.get_inputs().len() + self.spec.results.len())).clamp(128, 4096)
    }

    pub fn read_suite(&mut self, suite: &Suite) {
        let binding = Binding::new(self.spec, suite);
        // A generated suite has a column for every result that its spec had. Single steps may still omit some.
        let is_generated = !suite.strategy.is_empty();
        let new_result = binding.get_result_columns().iter().position(Option::is_none).filter(|_| is_generated);
        self.has_expectations = is_generated;
        suite.tests.chunks(self.get_batch_size()).for_each(|tests| self.load_batch(&binding, tests, new_result));
        self.add_expectation_remark();
    }

    /// One thread parses `table` while the others validate its batches.
    pub fn read_table(&mut self, table: &Table) -> Result<(), TableError> {
        let (spec, batch_size, (sender, receiver)) = (self.spec, self.get_batch_size(), sync_channel::<Vec<Test>>(1));
        let binding = Binding::new(spec, &Suite::for_spec(spec));
        let layout = std::thread::scope(|scope| {
            let reader = scope.spawn(move || {
                let mut batch = Vec::new();
                // `send` fails only if the receiving thread has panicked, which the scope reports.
                let layout = table.visit_tests(spec, |test| {
                    batch.push(test);
                    if batch.len() == batch_size {
                        _ = sender.send(std::mem::take(&mut batch));
                    }
                    Ok::<(), TableError>(())
                });
                _ = sender.send(batch);
                layout
            });
            receiver.into_iter().for_each(|tests| self.load_batch(&binding, &tests, None));
            reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        self.remarks.extend(layout.describe_totals());
        if !layout.ignored_headings.is_empty() {
            self.remarks.push(format!("These columns were not read: {}.", layout.ignored_headings.join(", ")));
        }
        self.add_expectation_remark();
        Ok(())
    }

    fn add_expectation_remark(&mut self) {
        let remark = match self.partial_count {
            0 => return,
            _ if !self.has_expectations => INPUTS_ONLY.to_owned(),
            count => format!("Expected values are lacking in {count} of the tests. Only asserted results count."),
        };
        self.remarks.push(remark);
    }

    /// `new_result` is the index of a result that the spec has gained since the tests were generated.
    fn load_batch(&mut self, binding: &Binding<'_>, tests: &[Test], new_result: Option<usize>) {
        let mut cells = tests.iter().flat_map(|test| &test.steps).flat_map(|step| binding.iter_expectations(step));
        if !self.has_expectations && cells.any(|cell| *cell != Cell::Missing) {
            // The earlier tests assert nothing, so the coverage of their inputs is discarded.
            self.has_expectations = true;
            self.kept_tests.clear();
            self.filter.reset_goals();
        }
        let checked: Vec<CheckedTest> = tests.par_iter().map(|test| binding.check_test(test)).collect();
        let mut valid_tests = Vec::new();
        for (test, CheckedTest { inputs, mut problems, lacks_expectations }) in tests.iter().zip(checked) {
            if test.steps.is_empty() {
                problems.push(Problem::new(ProblemKind::MissingInput, "has no steps".to_owned()));
            }
            if let Some(index) = new_result.filter(|_| lacks_expectations) {
                let message = format!("expects no value for {}", self.spec[self.spec.results[index]].name);
                problems.push(Problem::new(ProblemKind::ExpectationMismatch, message));
            }
            if let Some(steps) = inputs.filter(|_| is_creditable(&problems)) {
                self.partial_count += usize::from(lacks_expectations);
                let is_partial = lacks_expectations && self.has_expectations;
                let omissions = if is_partial { find_omissions(binding, test) } else { Omissions::default() };
                self.counted.push(self.ids.len());
                valid_tests.push(ValidTest { suite_index: self.ids.len(), steps, omissions });
            }
            if self.wrong.len() >= MAX_DETAILED_TESTS {
                problems.truncate(1);
                problems.shrink_to_fit();
            }
            if !problems.is_empty() {
                self.wrong.push(WrongTest { test: self.ids.len(), problems });
            }
            self.ids.push(test.id.clone());
        }
        let mut adds_coverage =
            self.filter.filter_tests(self.spec, &valid_tests.iter().map(ValidTest::get_steps).collect::<Vec<_>>());
        // A spec without decisions still needs one test.
        adds_coverage
            .iter_mut()
            .take(usize::from(self.kept_tests.is_empty()))
            .for_each(|adds_coverage| *adds_coverage = true);
        self.kept_tests.extend(
            valid_tests
                .into_iter()
                .zip(adds_coverage)
                .filter_map(|(test, adds_coverage)| adds_coverage.then_some(test)),
        );
    }
}

/// Whether a valid test with `problems` is credited. An unknown name does not affect the results that it asserts.
pub fn is_creditable(problems: &[Problem]) -> bool {
    problems.iter().all(|problem| problem.kind == ProblemKind::UnknownName)
}

/// Returns the results for which the test's steps have no expected value.
pub fn find_omissions(binding: &Binding<'_>, test: &Test) -> Omissions {
    let list_omitted = |step| {
        binding
            .iter_expectations(step)
            .enumerate()
            .filter(|(_, cell)| **cell == Cell::Missing)
            .map(|(index, _)| index)
            .collect()
    };
    Omissions::new(test.steps.iter().map(list_omitted).collect())
}
