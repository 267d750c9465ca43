//! The queue of pending tests and the results so far, shared by the workers on one thread.

use std::cell::{Cell, RefCell};

use super::outcome::{TestResult, Verdict};
use super::plan::Plan;

pub(super) struct Queue<'a> {
    /// Indexed by test. A test that cannot be run has a result from the start.
    results: RefCell<Vec<Option<TestResult>>>,
    /// No test with a lower index is pending.
    next_index: Cell<usize>,
    has_started_program: Cell<bool>,
    fail_fast: bool,
    progress: &'a dyn Fn(),
}

impl<'a> Queue<'a> {
    pub fn new(plan: &Plan<'_>, fail_fast: bool, progress: &'a dyn Fn()) -> Queue<'a> {
        let results = (0..plan.suite.tests.len()).map(|test| plan.reject_unrunnable(test)).collect();
        Queue {
            results: RefCell::new(results),
            next_index: Cell::new(0),
            has_started_program: Cell::new(false),
            fail_fast,
            progress,
        }
    }

    pub fn list_pending(&self) -> Vec<usize> {
        let results = self.results.borrow();
        (self.next_index.get()..results.len()).filter(|&test| results[test].is_none()).collect()
    }

    pub fn pop_test(&self) -> Option<usize> {
        let results = self.results.borrow();
        let test = (self.next_index.get()..results.len()).find(|&test| results[test].is_none())?;
        self.next_index.set(test + 1);
        Some(test)
    }

    pub fn should_stop_after(&self, result: &TestResult) -> bool {
        self.fail_fast && result.verdict != Verdict::Passed
    }

    pub fn record_result(&self, test: usize, result: TestResult) {
        if self.should_stop_after(&result) {
            self.next_index.set(usize::MAX);
        }
        self.results.borrow_mut()[test] = Some(result);
        (self.progress)();
    }

    pub fn record_program_start(&self) {
        self.has_started_program.set(true);
    }

    pub fn has_started_program(&self) -> bool {
        self.has_started_program.get()
    }

    /// Marks each test without a result as skipped, with the message `skip_reason`.
    pub fn into_results(self, skip_reason: &str) -> Vec<TestResult> {
        let make_skipped = || TestResult::new(Verdict::Skipped, Some(skip_reason.to_owned()));
        self.results.into_inner().into_iter().map(|result| result.unwrap_or_else(make_skipped)).collect()
    }
}
