//! Rows: the evaluated cases of a decision's causes at each test step, deduplicated.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::assertions::{AssertedStep, TestSteps};
use super::condition::ConditionStore;
use super::config::{BATCH_CAUSES, DECISION_OVERHEAD_CAUSES, MAX_BATCH_TESTS, MIN_BATCH_TESTS};
use super::decision::Decision;
use crate::lang::spec::{Evaluation, Expression, Spec};

/// The row value of a cause that is undefined, and therefore not evaluated.
pub(super) const UNDEFINED: u8 = u8::MAX;

/// A test index and a step index, both zero-based.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StepIndex {
    pub test: usize,
    pub step: usize,
}

impl StepIndex {
    /// Returns the test's `id`, followed by the step number if `spec` has state, as in `T3.2`.
    pub fn format_label(self, spec: &Spec, id: &str) -> String {
        if spec.has_state() { format!("{id}.{}", self.step + 1) } else { id.to_owned() }
    }
}

/// Computes the row of one decision at a step.
pub(super) struct RowReader {
    pub decision: Decision,
    /// For each cause, its cases as an expression and a truth value. One case holds whenever the cause is defined.
    pub causes: Vec<Vec<(Expression, bool)>>,
}

/// The case index of each cause, followed by the decision's value; and the first step that has this row.
#[derive(Debug, Clone)]
pub(super) struct Row {
    pub cases: Vec<u8>,
    pub step_index: StepIndex,
}

/// The distinct rows of each decision in the tests read so far.
pub(super) struct RowCollector {
    readers: Vec<RowReader>,
    rows: Vec<FxHashMap<Vec<u8>, StepIndex>>,
    test_count: usize,
}

impl RowReader {
    fn read_row(&self, step: &Evaluation<'_>, outcome: bool, row: &mut Vec<u8>) {
        let holds = |(expression, truth): &(Expression, bool)| match expression {
            Expression::Node(node) => step[*node].truth() == Some(*truth),
            _ => step.evaluate_expression(expression).truth() == Some(*truth),
        };
        row.clear();
        row.extend(self.causes.iter().map(|cases| cases.iter().position(holds).map_or(UNDEFINED, |index| index as u8)));
        row.push(u8::from(outcome));
    }
}

impl RowCollector {
    pub fn new(readers: Vec<RowReader>) -> RowCollector {
        RowCollector { rows: vec![FxHashMap::default(); readers.len()], readers, test_count: 0 }
    }

    /// Returns, for each of `tests`, whether it adds a row. A test with a step that fails `is_valid` adds none.
    /// `conditions` must contain the guards of the decisions.
    pub fn read_tests(
        &mut self,
        spec: &Spec,
        conditions: &ConditionStore,
        tests: &[TestSteps<'_>],
        is_valid: impl Fn(&Evaluation<'_>) -> bool + Sync,
    ) -> Vec<bool> {
        let cause_count: usize = self.readers.iter().map(|reader| reader.causes.len() + DECISION_OVERHEAD_CAUSES).sum();
        let mut adds_row = Vec::with_capacity(tests.len());
        for batch in tests.chunks((BATCH_CAUSES / cause_count.max(1)).clamp(MIN_BATCH_TESTS, MAX_BATCH_TESTS)) {
            let new_rows = batch.par_iter().map(|test| {
                let step_rows = test
                    .evaluate_steps(spec)
                    .map(|step| is_valid(&step.evaluation).then(|| self.list_new_rows(conditions, &step)));
                step_rows.collect::<Option<Vec<_>>>().unwrap_or_default()
            });
            for steps in new_rows.collect::<Vec<_>>() {
                let (test, mut has_new_row) = (self.test_count, false);
                for (step, rows) in steps.into_iter().enumerate() {
                    for (reader, cases) in rows {
                        has_new_row |= self.rows[reader].entry(cases).or_insert(StepIndex { test, step }).test == test;
                    }
                }
                adds_row.push(has_new_row);
                self.test_count += 1;
            }
        }
        adds_row
    }

    /// Clears the rows read so far. The indexes of later tests are unaffected.
    pub fn clear_rows(&mut self) {
        self.rows.iter_mut().for_each(FxHashMap::clear);
    }

    /// Returns the rows of `asserted` that are not yet stored, each with the index of its reader.
    fn list_new_rows(&self, conditions: &ConditionStore, asserted: &AssertedStep<'_>) -> Vec<(usize, Vec<u8>)> {
        let step = &asserted.evaluation;
        // Guards share conjuncts, as in an `else if` chain, so all are evaluated in one pass.
        let (is_satisfied, mut row) = (conditions.evaluate_conditions(step), Vec::new());
        let new_rows = self.readers.iter().enumerate().filter_map(|(index, reader)| {
            let Decision { node, guard } = reader.decision;
            let outcome =
                step[node].truth().filter(|_| is_satisfied[guard.index()] && asserted.is_credited_to(node))?;
            reader.read_row(step, outcome, &mut row);
            (!self.rows[index].contains_key(&row)).then(|| (index, row.clone()))
        });
        new_rows.collect()
    }

    /// Returns each reader's rows in order of first occurrence.
    pub fn into_rows(self) -> impl Iterator<Item = Vec<Row>> {
        self.rows.into_iter().map(|rows| {
            let mut rows: Vec<Row> = rows.into_iter().map(|(cases, step_index)| Row { cases, step_index }).collect();
            rows.sort_unstable_by_key(|row| row.step_index);
            rows
        })
    }
}

/// Returns each reader's distinct rows in the valid `tests`.
pub(super) fn collect_distinct_rows(
    spec: &Spec,
    conditions: &ConditionStore,
    readers: Vec<RowReader>,
    tests: &[TestSteps<'_>],
) -> impl Iterator<Item = Vec<Row>> + use<> {
    let mut collector = RowCollector::new(readers);
    collector.read_tests(spec, conditions, tests, |step| step.illegal().is_none());
    collector.into_rows()
}
