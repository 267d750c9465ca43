//! The result of each test, and of the whole run.

use std::time::Duration;

use super::plan::Plan;
use super::redaction::Redactor;
use crate::suite::file::{Cell, CoverageGap, Test};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    /// A result differed from its expected value, or violated a `plausible` condition.
    Failed,
    /// A crash, a timeout, or a missing or unparsable result.
    Error,
    /// The test is inconsistent with its spec, and was not run.
    Stale,
    /// The run stopped before this test.
    Skipped,
}

impl Verdict {
    pub const ALL: [Verdict; 5] = [Verdict::Passed, Verdict::Failed, Verdict::Error, Verdict::Stale, Verdict::Skipped];

    pub fn get_name(self) -> &'static str {
        match self {
            Verdict::Passed => "passed",
            Verdict::Failed => "failed",
            Verdict::Error => "error",
            Verdict::Stale => "stale",
            Verdict::Skipped => "skipped",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mismatch {
    pub name: String,
    pub expected: Cell,
    pub actual: Cell,
    /// The output's `within`, as written in a suite.
    pub tolerance: Option<String>,
}

#[derive(Debug, Clone)]
pub struct TestResult {
    pub verdict: Verdict,
    /// For each step with a response, one cell for each of the plan's columns.
    pub actual: Vec<Vec<Cell>>,
    /// The 0-based index of the first step that failed.
    pub step: usize,
    /// The mismatches at `step`.
    pub mismatches: Vec<Mismatch>,
    /// The messages of all other failures.
    pub problems: Vec<String>,
    /// The tail of the program's standard error. Empty if the test passed.
    pub stderr: String,
    /// A POSIX shell command that reproduces the test, if it did not pass.
    pub repro_command: Option<String>,
    /// `repro_command`, with each literal argument masked.
    pub(super) redacted_repro_command: Option<String>,
    pub duration: Duration,
}

impl TestResult {
    pub(super) fn new(verdict: Verdict, problem: Option<String>) -> TestResult {
        TestResult {
            verdict,
            actual: Vec::new(),
            step: 0,
            mismatches: Vec::new(),
            problems: problem.into_iter().collect(),
            stderr: String::new(),
            repro_command: None,
            redacted_repro_command: None,
            duration: Duration::ZERO,
        }
    }

    /// Adds `error`. Only the first failure sets `verdict` and `step`.
    pub(super) fn add_error(&mut self, step: usize, error: String) {
        if self.verdict == Verdict::Passed {
            (self.verdict, self.step) = (Verdict::Error, step);
            self.problems.push(error);
        } else {
            self.problems.push(format!("later, {error}"));
        }
    }

    /// Yields one message for each failure; none if the test passed.
    pub fn iter_reasons(&self) -> impl Iterator<Item = String> {
        let mismatches = self.mismatches.iter().map(|Mismatch { name, expected, actual, tolerance }| {
            let within = tolerance.as_ref().map_or(String::new(), |tolerance| format!(" within {tolerance}"));
            format!("{name}: expected {expected}{within}, got {actual}")
        });
        mismatches.chain(self.problems.iter().cloned())
    }
}

pub struct Run<'p> {
    pub plan: &'p Plan<'p>,
    /// Parallel to `plan.suite.tests`.
    pub results: Vec<TestResult>,
    /// Warnings that do not affect any verdict.
    pub remarks: Vec<String>,
    pub duration: Duration,
    /// Whether a signal stopped the run.
    pub is_interrupted: bool,
    /// Set by the caller, since the runner does not measure coverage.
    pub coverage_gap: Option<CoverageGap>,
    pub(super) redactor: Redactor,
}

impl<'p> Run<'p> {
    pub(super) fn new(plan: &'p Plan<'p>, results: Vec<TestResult>, remarks: Vec<String>) -> Run<'p> {
        let (duration, redactor) = Default::default();
        Run { plan, results, remarks, duration, is_interrupted: false, coverage_gap: None, redactor }
    }

    /// Returns `result` redacted for a report file. Its other fields were redacted when the output was parsed.
    pub(super) fn redact_result(&self, result: &TestResult) -> TestResult {
        let (stderr, repro_command) =
            (self.redactor.redact_text(&result.stderr), result.redacted_repro_command.clone());
        TestResult { stderr, repro_command, ..result.clone() }
    }

    pub fn iter_tests(&self) -> impl Iterator<Item = (&Test, &TestResult)> {
        self.plan.suite.tests.iter().zip(&self.results)
    }

    pub fn count_verdict(&self, verdict: Verdict) -> usize {
        self.results.iter().filter(|result| result.verdict == verdict).count()
    }

    /// Whether there is at least one test, and all tests passed.
    pub fn has_only_passes(&self) -> bool {
        !self.results.is_empty() && self.count_verdict(Verdict::Passed) == self.results.len()
    }

    /// Whether all tests passed, the run was not interrupted, and any coverage gap is allowed.
    pub fn is_successful(&self) -> bool {
        self.has_only_passes() && !self.is_interrupted && self.coverage_gap.as_ref().is_none_or(|gap| gap.is_allowed)
    }
}
