//! Serializes the monitor's results as JUnit XML, with one test case for each listed run and for each requirement.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::text;
use crate::base::source::replace_invalid_xml;
use crate::lang::spec::Spec;
use crate::runtime::monitor::checker::{Run, RunChecker};
use crate::runtime::monitor::system_analysis::SystemAnalysis;
use crate::runtime::monitor::verdict::{Statistics, Verdict};

/// CI servers do not fail on a skipped case, so an inconclusive verdict is reported as an error.
fn build_case(name: &str, verdict: Verdict, reasons: &[String]) -> TestCase {
    let mut status = match verdict {
        Verdict::Accepted => TestCaseStatus::success(),
        Verdict::Inconclusive => TestCaseStatus::non_success(NonSuccessKind::Error),
        Verdict::Rejected => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    if let Some(first) = reasons.first() {
        status.set_message(first).set_type(verdict.get_name()).set_description(reasons.join("\n"));
    }
    TestCase::new(name, status)
}

fn build_check_case(name: &str, failures: Vec<String>) -> TestCase {
    build_case(name, if failures.is_empty() { Verdict::Accepted } else { Verdict::Rejected }, &failures)
}

pub fn build_run_case(checker: &RunChecker<'_>, file: &str, run: &Run) -> TestCase {
    let reasons: Vec<String> =
        run.violations.iter().map(|violation| text::describe_violation(checker, run, violation)).collect();
    let mut case = build_case(&run.name.clone().unwrap_or_else(|| format!("line {}", run.line)), run.verdict, &reasons);
    case.set_classname(file);
    case
}

pub fn write_report(
    out: &mut dyn Write,
    spec: &Spec,
    analysis: &SystemAnalysis,
    statistics: &Statistics,
    runs: Vec<TestCase>,
) -> io::Result<()> {
    let mut cases = Vec::new();
    match analysis {
        // If there are runs, a contradiction is only a warning, as it is for the exit status.
        SystemAnalysis::Synthesized(_) | SystemAnalysis::StateLimitExceeded(_) if statistics.count_runs() > 0 => {}
        SystemAnalysis::StateLimitExceeded(_) => {
            cases.push(build_case("no contradiction", Verdict::Inconclusive, &[analysis.to_text(spec)]))
        }
        SystemAnalysis::Synthesized(synthesis) => {
            cases.push(build_check_case(
                "no contradiction",
                synthesis.contradiction.iter().map(|finding| finding.format_message(spec)).collect(),
            ));
        }
        SystemAnalysis::UserSupplied { system, checks, flaws } => {
            for (requirement, result) in spec.safety.requirements.iter().zip(checks) {
                cases.push(build_check_case(
                    &requirement.name,
                    result.counterexample.iter().map(|finding| finding.describe_path(spec, system)).collect(),
                ));
            }
            cases.push(build_check_case("integrity", flaws.iter().map(|flaw| system.format_violation(flaw)).collect()));
        }
    }
    for requirement in statistics.requirements.iter().filter(|_| statistics.count_runs() > 0) {
        let format_count =
            |count: u64, outcome: &str| [format!("{outcome} in {count} of {} runs", statistics.count_runs())];
        cases.push(match (requirement.triggered, requirement.rejected, requirement.inconclusive) {
            (0, ..) => {
                let mut skipped = TestCaseStatus::skipped();
                skipped.set_message("not exercised");
                TestCase::new(&requirement.name, skipped)
            }
            (_, 0, 0) => build_check_case(&requirement.name, Vec::new()),
            (_, 0, inconclusive_count) => {
                build_case(&requirement.name, Verdict::Inconclusive, &format_count(inconclusive_count, "inconclusive"))
            }
            (_, rejected_count, _) => {
                build_check_case(&requirement.name, format_count(rejected_count, "broken").into())
            }
        });
    }
    cases.iter_mut().for_each(|case| _ = case.set_classname(spec.sources.get_main_name()));
    write_suites(out, [("runs", runs), ("requirements", cases)])
}

/// Writes the `runs` that were checked before `error` occurred, and a test case for `error`.
pub fn write_error(out: &mut dyn Write, error: &str, runs: Vec<TestCase>) -> io::Result<()> {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(error).set_type("bad input");
    write_suites(out, [("runs", runs), ("errors", vec![TestCase::new("input", status)])])
}

fn write_suites(out: &mut dyn Write, suites: [(&str, Vec<TestCase>); 2]) -> io::Result<()> {
    let mut report = Report::new("borgen");
    for (name, cases) in suites {
        let mut suite = TestSuite::new(name);
        suite.add_test_cases(cases);
        report.add_test_suite(suite);
    }
    // XML 1.0 forbids U+FFFE and U+FFFF, and quick-junit removes only control characters.
    let xml = report.to_string().map_err(io::Error::other)?;
    out.write_all(replace_invalid_xml(&xml).as_bytes())
}
