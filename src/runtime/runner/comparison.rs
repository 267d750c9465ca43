//! Compares actual results, from a program or a recording, with the expected results of a test.

use super::outcome::{Mismatch, TestResult, Verdict};
use super::plan::Plan;
use crate::lang::spec::{Evaluation, Value};
use crate::runtime::monitor::{CheckedStep, PlausibilityChecker, PlausibilityViolation};
use crate::suite::file::{Cell, Step};

/// The responses to a prefix of a test's steps.
#[derive(Debug, Default)]
pub(super) struct Responses {
    pub steps: Vec<Vec<Cell>>,
    /// The error that ended the responses.
    pub error: Option<String>,
}

impl Plan<'_> {
    /// Returns the result of `test` if it cannot be run, because it is stale or has no expectations.
    pub(super) fn reject_unrunnable(&self, test: usize) -> Option<TestResult> {
        if let Err(reason) = &self.validated_inputs[test] {
            return Some(TestResult::new(Verdict::Stale, Some(reason.clone())));
        }
        let has_expectation = |step: &Step| step.expect.iter().any(|cell| *cell != Cell::Missing);
        let steps = &self.suite.tests[test].steps;
        let has_checks = steps.iter().any(has_expectation)
            || !steps.is_empty() && self.columns.iter().any(|column| column.is_required);
        (!has_checks).then(|| TestResult::new(Verdict::Error, Some("the test expects nothing".to_owned())))
    }

    pub(super) fn check_responses(&self, test: usize, responses: Responses) -> TestResult {
        let steps = &self.suite.tests[test].steps;
        let mut result = TestResult::new(Verdict::Passed, None);
        let mut plausibility = self
            .plausibility
            .as_ref()
            .zip(self.spec)
            .zip(self.validated_inputs[test].as_ref().ok())
            .map(|((checker, spec), inputs)| (checker, spec.run(inputs.iter().cloned()), spec.initial_state()));
        for (index, (step, actual)) in steps.iter().zip(&responses.steps).enumerate() {
            result.step = index;
            result.mismatches = self.find_mismatches(step, actual);
            let missing = self.describe_missing_values(step, actual);
            if let (Some((checker, evaluations, state)), None) = (&mut plausibility, &missing) {
                let exact = evaluations.next().expect("each step has inputs");
                result.problems = self.find_violations(checker, &exact, state, actual);
            }
            if result.iter_reasons().next().is_some() {
                result.verdict = Verdict::Failed;
            } else if missing.is_some() {
                result.verdict = Verdict::Error;
            }
            result.problems.extend(missing);
            if result.verdict != Verdict::Passed {
                break;
            }
        }
        let truncation_error = (responses.steps.len() < steps.len()).then(|| "no result was given".to_owned());
        if let Some(error) = responses.error.or(truncation_error) {
            result.add_error(responses.steps.len().min(steps.len() - 1), error);
        }
        TestResult { actual: responses.steps, ..result }
    }

    fn find_mismatches(&self, step: &Step, actual: &[Cell]) -> Vec<Mismatch> {
        let pairs = self.columns.iter().zip(step.expect.iter().zip(actual));
        let present = pairs.filter(|(_, (expected, actual))| **expected != Cell::Missing && **actual != Cell::Missing);
        let mismatched = present.filter(|(column, (expected, actual))| !column.is_match(expected, actual));
        let mismatches = mismatched.map(|(column, (expected, actual))| Mismatch {
            name: column.name.clone(),
            expected: expected.clone(),
            actual: actual.clone(),
            tolerance: column.tolerance.within.as_ref().map(ToString::to_string),
        });
        mismatches.collect()
    }

    fn describe_missing_values(&self, step: &Step, actual: &[Cell]) -> Option<String> {
        let is_expected = |index: usize| step.expect.get(index).is_some_and(|cell| *cell != Cell::Missing);
        let is_needed = |index: usize| self.columns[index].is_required || is_expected(index);
        let absent = (0..self.columns.len()).filter(|&index| actual[index] == Cell::Missing && is_needed(index));
        let names: Vec<&str> = absent.map(|index| self.columns[index].name.as_str()).collect();
        (!names.is_empty()).then(|| format!("no value was given for {}", names.join(", ")))
    }

    /// Returns the types and `plausible` conditions that `actual` violates, and advances `state` with those results.
    fn find_violations(
        &self,
        checker: &PlausibilityChecker<'_>,
        exact: &Evaluation<'_>,
        state: &mut Vec<Value>,
        actual: &[Cell],
    ) -> Vec<String> {
        let spec = exact.spec;
        let (mut variables, mut problems) = ([&exact.variables[..spec.get_inputs().len()], state].concat(), Vec::new());
        let observed = &spec.variables[variables.len()..];
        for (variable, cell) in observed.iter().zip(&actual[actual.len() - observed.len()..]) {
            variables.push(cell.to_value(spec, &variable.ty).unwrap_or_else(|_| {
                let (name, declared) = (&variable.name, spec.sources.get_slice(variable.ty.span));
                problems.push(format!("{name}: got {cell}, which is outside `{declared}`"));
                Value::Undefined
            }));
        }
        let CheckedStep { evaluation, outcomes } = checker.check_step(variables, &self.convert_results(exact, actual));
        *state = evaluation.next_state();
        let describe = |PlausibilityViolation { name, label, reason, .. }| {
            let ids = if label.requirements.is_empty() {
                String::new()
            } else {
                format!(" [{}]", label.requirements.join(", "))
            };
            let description = label.description.as_ref().map(|text| format!(" ({text})")).unwrap_or_default();
            format!("plausible {name}{ids}{description}: {reason}")
        };
        problems.extend(outcomes.into_iter().filter_map(Result::err).map(describe));
        problems
    }

    /// Returns the program's value for each result of the spec. A real that differs from its `exact` value only by
    /// rounding is replaced with that value.
    fn convert_results(&self, exact: &Evaluation<'_>, actual: &[Cell]) -> Vec<Value> {
        let convert = |(exact_value, index): (&Value, &Option<usize>)| {
            let (column, cell) = index.map(|index| (&self.columns[index], &actual[index]))?;
            let (spec, ty) = column.declaration.as_ref()?;
            let is_exact = matches!((exact_value, cell), (Value::Number(exact), Cell::Number(actual))
 if column.tolerance.is_rounding_of(exact, actual));
            if is_exact { Some(exact_value.clone()) } else { cell.to_value(spec, ty).ok() }
        };
        exact.results().zip(&self.result_columns).map(|pair| convert(pair).unwrap_or(Value::Undefined)).collect()
    }
}
