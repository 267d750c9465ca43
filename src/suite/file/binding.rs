//! Binds a suite's columns to a spec's inputs and results by name, and validates its tests against the spec.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::model::{Step, Suite, Test};
use super::problem::{Problem, ProblemKind};
use crate::base::number::Number;
use crate::lang::fault::FaultSimulator;
use crate::lang::spec::{DeclaredType, DefinitionId, Evaluation, Op, Spec, Value, VariableId};
use crate::suite::codec::Cell;

pub struct Binding<'s> {
    pub spec: &'s Spec,
    input_map: ColumnMap,
    result_map: ColumnMap,
    result_types: Vec<DeclaredType>,
    /// Whether a correct expectation can differ from the exact result.
    has_inexact_expectations: bool,
    simulator: OnceLock<FaultSimulator<'s>>,
}

struct ColumnMap {
    /// For each name in the spec, the index of its column in the suite.
    indexes: Vec<Option<usize>>,
    /// The index and name of each suite column that the spec does not declare.
    unknown: Vec<(usize, String)>,
}

impl ColumnMap {
    fn new<'a>(spec_names: impl Iterator<Item = &'a str>, suite_names: &[String]) -> ColumnMap {
        let mut unmatched: FxHashMap<&str, usize> = suite_names.iter().map(String::as_str).zip(0..).collect();
        let indexes = spec_names.map(|name| unmatched.remove(name)).collect();
        let mut unknown: Vec<_> = unmatched.into_iter().map(|(name, column)| (column, name.to_owned())).collect();
        unknown.sort_unstable();
        ColumnMap { indexes, unknown }
    }

    fn iter_cells<'a>(&'a self, cells: &'a [Cell]) -> impl Iterator<Item = &'a Cell> {
        self.indexes.iter().map(|index| index.and_then(|index| cells.get(index)).unwrap_or(&Cell::Missing))
    }

    /// Yields the names in `unknown` that have a value in at least one of `rows`.
    fn iter_unknown_names<'a>(
        &'a self,
        rows: impl Iterator<Item = &'a Vec<Cell>> + Clone,
    ) -> impl Iterator<Item = &'a String> {
        let has_value =
            move |column: usize| rows.clone().any(|row| row.get(column).is_some_and(|cell| *cell != Cell::Missing));
        self.unknown.iter().filter(move |(column, _)| has_value(*column)).map(|(_, name)| name)
    }
}

/// The result of validating a test against a spec.
#[derive(Debug, Clone, Default)]
pub struct CheckedTest {
    /// Each step's inputs in spec order, for [`Spec::run`]; `None` if any input is missing or invalid.
    pub inputs: Option<Vec<Vec<Value>>>,
    pub problems: Vec<Problem>,
    /// Whether some step omits an expected result. This is not an error: a table may have only inputs.
    pub lacks_expectations: bool,
}

impl<'s> Binding<'s> {
    /// Reads only `suite.inputs` and `suite.results`, not the tests.
    pub fn new(spec: &'s Spec, suite: &Suite) -> Binding<'s> {
        Binding {
            spec,
            input_map: ColumnMap::new(spec.get_inputs().iter().map(|input| input.name.as_str()), &suite.inputs),
            result_map: ColumnMap::new(spec.results.iter().map(|&result| spec[result].name.as_str()), &suite.results),
            has_inexact_expectations: spec.results.iter().any(|&result| spec[result].tolerance.is_some())
                || spec.nodes.iter().any(|node| node.op == Op::Divide),
            simulator: OnceLock::new(),
            result_types: spec.results.iter().map(|&result| spec.get_result_type(result)).collect(),
        }
    }

    /// Returns the suite's column index for each input of the spec.
    pub fn get_input_columns(&self) -> &[Option<usize>] {
        &self.input_map.indexes
    }

    /// Returns the suite's column index for each result of the spec.
    pub fn get_result_columns(&self) -> &[Option<usize>] {
        &self.result_map.indexes
    }

    /// Returns the type of each result of the spec.
    pub fn result_types(&self) -> &[DeclaredType] {
        &self.result_types
    }

    /// Converts each step's inputs to values in spec order, or returns the problems of the first step that fails.
    /// Ranges and assumptions are not checked.
    pub fn convert_inputs(&self, test: &Test) -> Result<Vec<Vec<Value>>, Vec<Problem>> {
        let mut steps = Vec::with_capacity(test.steps.len());
        for (index, step) in test.steps.iter().enumerate() {
            let (values, problems) = self.convert_step_inputs(step);
            if !problems.is_empty() {
                return Err(problems.into_iter().map(|problem| self.locate_problem(test, index, problem)).collect());
            }
            steps.push(values);
        }
        Ok(steps)
    }

    /// Converts the inputs of `step` to values in spec order. A missing or ill-typed input yields [`Value::Undefined`]
    /// and a problem.
    pub fn convert_step_inputs(&self, step: &Step) -> (Vec<Value>, Vec<Problem>) {
        let mut problems = Vec::new();
        let convert_cell = |(index, cell): (usize, &Cell)| {
            let input = VariableId::new(index);
            problems.push(match cell.to_value(self.spec, &self.spec[input].ty) {
                Ok(Value::Undefined) => Problem::from_missing_input(self.spec, input),
                Ok(convert_cell) => return convert_cell,
                Err(error) => {
                    Problem::new(ProblemKind::InputTypeMismatch, format!("{}: {error}", self.spec[input].name))
                }
            });
            Value::Undefined
        };
        (self.input_map.iter_cells(&step.inputs).enumerate().map(convert_cell).collect(), problems)
    }

    /// Yields the expected cell of `step` for each result of the spec.
    pub fn iter_expectations<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Cell> {
        self.result_map.iter_cells(&step.expect)
    }

    /// Validates the names, inputs and expectations of `test`, up to its first step with invalid inputs.
    pub fn check_test(&self, test: &Test) -> CheckedTest {
        let inputs = self.input_map.iter_unknown_names(test.steps.iter().map(|step| &step.inputs));
        let results = self.result_map.iter_unknown_names(test.steps.iter().map(|step| &step.expect));
        let unknown_names = (inputs.map(|name| format!("sets {name}, which is not an input of the spec")))
            .chain(results.map(|name| format!("expects {name}, which is not an effect or output of the spec")));
        let problems = unknown_names.map(|message| Problem::new(ProblemKind::UnknownName, message)).collect();
        let mut checked = CheckedTest { problems, ..CheckedTest::default() };
        let inputs = match self.convert_inputs(test) {
            Ok(inputs) => inputs,
            Err(problems) => {
                checked.problems.extend(problems);
                return checked;
            }
        };
        for (index, (evaluation, step)) in self.spec.run(inputs.iter().cloned()).zip(&test.steps).enumerate() {
            if let Some(violation) = evaluation.illegal() {
                checked.problems.push(self.locate_problem(
                    test,
                    index,
                    Problem::from_violation(&evaluation, violation),
                ));
                return checked;
            }
            checked.lacks_expectations |= self.iter_expectations(step).any(|cell| *cell == Cell::Missing);
            let mismatches = self.check_expectations(step, &evaluation);
            checked.problems.extend(mismatches.into_iter().map(|problem| self.locate_problem(test, index, problem)));
        }
        CheckedTest { inputs: Some(inputs), ..checked }
    }

    /// Like [`Binding::check_test`], but a generated test must also expect every asserted result; otherwise it would
    /// ignore a result that was added to the spec later. A user-written test may omit expectations.
    pub fn check_test_for_run(&self, test: &Test) -> CheckedTest {
        let mut checked = self.check_test(test);
        if test.fingerprint.is_some() {
            checked.problems.extend(self.find_missing_expectation(test, &checked));
        }
        checked
    }

    /// Returns a problem for the first result that `test` omits although a generated test would assert it.
    pub fn find_missing_expectation(&self, test: &Test, checked: &CheckedTest) -> Option<Problem> {
        let inputs = checked.inputs.as_ref().filter(|_| checked.lacks_expectations)?;
        let (result, _) = test.steps.iter().zip(self.list_asserted_results(inputs)).find_map(|(step, asserted)| {
            let mut cells = self.spec.results.iter().zip(self.iter_expectations(step).zip(asserted));
            cells.find(|(_, (cell, is_asserted))| *is_asserted && **cell == Cell::Missing)
        })?;
        Some(Problem::new(ProblemKind::ExpectationMismatch, format!("expects nothing of {}", self.spec[*result].name)))
    }

    /// For each step of `inputs`, which must be valid, and each result: whether a correct program in the spec's
    /// arithmetic passes an assertion on it.
    pub fn list_asserted_results(&self, inputs: &[Vec<Value>]) -> Vec<Vec<bool>> {
        self.simulator.get_or_init(|| FaultSimulator::new(self.spec)).list_asserted_results(inputs)
    }

    /// Replaces the numeric expectations of the valid `test` by the exact, unrounded results for `inputs`. A user may
    /// expect any value within the tolerance; measuring from that value would accept twice the tolerance.
    pub fn set_exact_expectations(&self, test: &mut Test, inputs: &[Vec<Value>]) {
        let spec = self.spec;
        if !self.has_inexact_expectations {
            return;
        }
        for (evaluation, step) in spec.run(inputs.iter().cloned()).zip(&mut test.steps) {
            for (exact, column) in evaluation.results().zip(self.get_result_columns()) {
                if let (Some(Cell::Number(expected)), Some(exact)) =
                    (column.and_then(|index| step.expect.get_mut(index)), exact.number())
                {
                    expected.clone_from(exact);
                }
            }
        }
    }

    /// Whether `expected` is absent, is within the tolerance of `result` from `exact`, or equals a non-terminating
    /// `exact` to 15 significant digits.
    pub fn is_valid_expectation(&self, result: DefinitionId, expected: &Value, exact: &Value) -> bool {
        *expected == Value::Undefined
            || !expected.differs_from(exact, self.spec[result].tolerance.as_ref())
            || exact.number().is_some_and(|number| {
                let rounding_error = &number.abs() * &Number::from_power_of_ten(-14);
                number.decimal_places().is_none() && !expected.differs_from(exact, Some(&rounding_error))
            })
    }

    fn check_expectations(&self, step: &Step, evaluation: &Evaluation<'_>) -> Vec<Problem> {
        let spec = self.spec;
        let results = spec.results.iter().zip(&self.result_types).zip(evaluation.results());
        let problems = results.zip(self.iter_expectations(step)).map(|(((&result, ty), exact), cell)| {
            match cell.to_value(spec, ty) {
                Ok(expected) if self.is_valid_expectation(result, &expected, exact) => None,
                Ok(expected) => Some(Problem::from_mismatch(spec, result, &expected, exact)),
                Err(error) => {
                    Some(Problem::new(ProblemKind::ExpectationMismatch, format!("{}: {error}", spec[result].name)))
                }
            }
        });
        problems.flatten().collect()
    }

    fn locate_problem(&self, test: &Test, step_index: usize, problem: Problem) -> Problem {
        Problem { step: (test.steps.len() > 1).then_some(step_index + 1), ..problem }
    }
}
