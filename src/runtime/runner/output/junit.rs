//! Serializes a run as JUnit XML for CI servers.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, Property, Report, TestCase, TestCaseStatus, TestSuite};

use crate::runtime::runner::redaction::strip_control_characters;
use crate::runtime::runner::{Diagnosis, Run, TestResult, Verdict};
use crate::suite::file::{CoverageGap, GapKind, Test};

impl Run<'_> {
    /// `name` becomes the name of the `<testsuite>` element.
    pub fn write_junit(&self, name: &str, diagnosis: &Diagnosis, out: &mut dyn Write) -> io::Result<()> {
        let (name, diagnosis_text) = (strip_control_characters(name), self.format_diagnosis(diagnosis));
        let mut cases: Vec<TestCase> = self
            .iter_tests()
            .map(|(test, result)| self.build_case(test, &self.redact_result(result), &diagnosis_text))
            .collect();
        // A CI server reports success unless a test case fails, so each of these conditions gets its own case.
        let build_error =
            || build_status(TestCaseStatus::non_success(NonSuccessKind::Error), "error", &self.format_summary(), "");
        cases.extend(self.results.is_empty().then(|| TestCase::new("tests exist", build_error())));
        cases.extend(self.is_interrupted.then(|| TestCase::new("the run finishes", build_error())));
        cases.extend(self.coverage_gap.as_ref().map(build_gap_case));
        for case in &mut cases {
            case.set_classname(&name);
        }
        let mut suite = TestSuite::new(&name);
        suite.add_test_cases(cases).set_time(self.duration);
        let mut report = Report::new("borgen");
        report.set_time(self.duration).add_test_suite(suite);
        report.serialize(out).map_err(io::Error::other)
    }

    fn build_case(&self, test: &Test, result: &TestResult, diagnosis: &str) -> TestCase {
        let mut status = match result.verdict {
            Verdict::Passed => TestCaseStatus::success(),
            Verdict::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Verdict::Error | Verdict::Stale => TestCaseStatus::non_success(NonSuccessKind::Error),
            Verdict::Skipped => TestCaseStatus::skipped(),
        };
        if let Some(reason) = result.iter_reasons().next() {
            let diagnosis = if result.verdict == Verdict::Failed { diagnosis } else { "" };
            status = build_status(
                status,
                result.verdict.get_name(),
                &reason,
                &(self.format_details(test, result) + diagnosis),
            );
        }
        let mut case = TestCase::new(strip_control_characters(&test.id), status);
        for (name, values) in [("requirement", &test.requirements), ("purpose", &test.purpose)] {
            case.add_properties(values.iter().map(|value| Property::new(name, strip_control_characters(value))));
        }
        if !result.stderr.is_empty() {
            case.set_system_err(&result.stderr);
        }
        case.set_time(result.duration);
        case
    }
}

fn build_gap_case(gap: &CoverageGap) -> TestCase {
    let status = match gap.kind {
        _ if gap.is_allowed => TestCaseStatus::skipped(),
        GapKind::Missed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        GapKind::Undecided => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    TestCase::new(
        "the suite is complete",
        build_status(status, gap.kind.get_name(), &gap.message, &gap.goals.join("\n")),
    )
}

/// quick-junit escapes markup, but does not remove U+FFFE and U+FFFF, which XML forbids.
fn build_status(mut status: TestCaseStatus, kind: &str, message: &str, description: &str) -> TestCaseStatus {
    status.set_type(kind).set_message(strip_control_characters(message));
    status.set_description(strip_control_characters(description));
    status
}
