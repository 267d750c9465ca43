//! The report's summary: the verdict, the list of issues and the headline metrics.
//!
//! The field names of the serialized types are keys of `report --format json`.

use std::fmt;

use serde::Serialize;

use super::evidence::Evidence;
use super::traceability::Traceability;
use crate::analysis::Level;
use crate::base::source::format_count;
use crate::engine::strategy::{IndependencePair, NoPairReason};
use crate::report::text::join_truncated;
use crate::testgen::coverage::{Counts, CoverageStatus};

/// Maximum number of IDs in one summary item.
const MAX_LISTED_IDS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Plain,
    Good,
    Warning,
    Bad,
}

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub mood: Severity,
    pub headline: String,
    /// Whether a test is stale or unsuccessful, the suite is empty or incomplete, or the spec has a defect.
    pub finding: bool,
    pub undecided: bool,
    /// In descending order of severity.
    pub points: Vec<SummaryItem>,
    pub tiles: Vec<Tile>,
}

#[derive(Debug, Clone, Serialize)]
pub struct SummaryItem {
    pub mood: Severity,
    pub text: String,
    /// The ID of the page section with the details.
    pub section: &'static str,
}

#[derive(Debug, Clone, Serialize)]
pub struct Tile {
    pub name: &'static str,
    pub mood: Severity,
    pub figure: String,
    pub detail: String,
    pub section: &'static str,
}

/// The counts and IDs from which the summary is derived.
struct IssueCounts<'e> {
    faults: Counts,
    stale: Vec<&'e str>,
    unsuccessful: Vec<&'e str>,
    untested: Vec<&'e str>,
    /// Number of creditable tests that omit an expected value.
    partial_count: usize,
    /// Number of uncovered constraints or pairs of the strategy that the suite claims.
    unmet_count: usize,
    undecided_goal_count: usize,
    defect_count: usize,
    undecided_check_count: usize,
}

impl<'e> IssueCounts<'e> {
    fn new(evidence: &'e Evidence<'_>, traceability: &Traceability<'e>) -> IssueCounts<'e> {
        let list_test_ids = |predicate: &dyn Fn(usize) -> bool| {
            let tests = evidence.suite.tests.iter().enumerate();
            tests.filter(|(index, _)| predicate(*index)).map(|(_, test)| test.id.as_str()).collect()
        };
        let count_constraints = |predicate: fn(&CoverageStatus) -> bool| {
            evidence.constraints.iter().filter(|entry| predicate(&entry.status)).count()
        };
        let count_pairs = |predicate: fn(&NoPairReason) -> bool| {
            evidence.get_claimed_pairs().iter().filter(|entry| entry.pair.as_ref().is_err_and(predicate)).count()
        };
        let count_findings = |level: Level| evidence.findings.iter().filter(|finding| finding.level() == level).count();
        let faults = Counts::from_goals(&evidence.faults);
        IssueCounts {
            faults,
            stale: list_test_ids(&|test| !evidence.tests[test].problems.is_empty()),
            unsuccessful: list_test_ids(&|test| evidence.is_unsuccessful(test)),
            untested: traceability
                .requirements
                .iter()
                .filter(|entry| entry.tests.is_empty())
                .map(|entry| entry.id)
                .collect(),
            partial_count: evidence.tests.iter().filter(|test| test.is_creditable() && test.lacks_expectations).count(),
            unmet_count: count_pairs(|reason| *reason == NoPairReason::Missing)
                + if evidence.claims_strategy {
                    count_constraints(|status| matches!(status, CoverageStatus::Missed(_)))
                } else {
                    0
                },
            undecided_goal_count: faults.undecided
                + count_constraints(|status| matches!(status, CoverageStatus::Undecided(_)))
                + count_pairs(|reason| matches!(reason, NoPairReason::Undecided(_))),
            defect_count: count_findings(Level::Defect),
            undecided_check_count: count_findings(Level::Undecided),
        }
    }

    fn list_items(&self, evidence: &Evidence<'_>, is_embedded: &[bool]) -> Vec<SummaryItem> {
        let IssueCounts { faults, stale, unsuccessful, untested, .. } = self;
        let edited_count =
            evidence.tests.iter().filter(|test| test.is_edited && !evidence.suite.strategy.is_empty()).count();
        let omitted_count = is_embedded.iter().filter(|&&is_embedded| !is_embedded).count();
        let strategy = format!("of the {} strategy that no test meets", evidence.strategy);
        let goal = if evidence.strategy.get_mcdc_form().is_some() { "pair" } else { "constraint" };
        let section = if evidence.strategy.get_mcdc_form().is_some() { "pairs" } else { "infeasible" };
        let undecided_section = if faults.undecided > 0 { "faults" } else { section };
        let partial_severity = if evidence.is_measured_on_inputs { Severity::Warning } else { Severity::Plain };
        let candidates = [
            (
                Severity::Bad,
                stale.len(),
                "test",
                format!("at odds with the spec: {}", join_truncated(stale, MAX_LISTED_IDS)),
                "tests",
            ),
            (
                Severity::Bad,
                unsuccessful.len(),
                "test",
                format!("that did not pass: {}", join_truncated(unsuccessful, MAX_LISTED_IDS)),
                "tests",
            ),
            (Severity::Bad, faults.missed, "detectable fault", "that no test detects".to_owned(), "faults"),
            (Severity::Bad, self.unmet_count, goal, strategy, section),
            (Severity::Bad, self.defect_count, "defect", "in the spec".to_owned(), "findings"),
            (
                Severity::Warning,
                self.undecided_goal_count,
                "goal",
                "left undecided, with no test and no proof".to_owned(),
                undecided_section,
            ),
            (
                Severity::Warning,
                self.undecided_check_count,
                "question",
                "about the spec left undecided".to_owned(),
                "findings",
            ),
            (
                Severity::Warning,
                faults.no_decimal,
                "fault",
                "that only a value like 1/3 would detect".to_owned(),
                "faults",
            ),
            (
                Severity::Warning,
                faults.no_float,
                "fault",
                "that only values with floating-point errors would detect".to_owned(),
                "faults",
            ),
            (
                partial_severity,
                self.partial_count,
                "test",
                "with no expected value for some result".to_owned(),
                "tests",
            ),
            (
                Severity::Plain,
                untested.len(),
                "requirement",
                format!("with no test: {}", join_truncated(untested, MAX_LISTED_IDS)),
                "requirements",
            ),
            (Severity::Plain, edited_count, "test", "added or edited by a person".to_owned(), "tests"),
            (
                Severity::Plain,
                omitted_count,
                "test",
                "counted and listed, but with no room in the table".to_owned(),
                "table",
            ),
        ];
        let nonzero = candidates.into_iter().filter(|(_, count, ..)| *count > 0);
        let build_item = |(severity, count, noun, suffix, section)| SummaryItem {
            mood: severity,
            text: format!("{} {suffix}", format_count(count, noun)),
            section,
        };
        nonzero.map(build_item).collect()
    }

    fn get_verdict(&self, evidence: &Evidence<'_>) -> (Severity, &'static str) {
        let faults = self.faults;
        let verdicts = [
            (evidence.tests.is_empty(), Severity::Bad, "The suite is empty"),
            (!self.stale.is_empty(), Severity::Bad, "The suite is stale: it does not fit this spec"),
            (!self.unsuccessful.is_empty(), Severity::Bad, "Not every test passed"),
            (faults.missed + self.unmet_count > 0, Severity::Bad, "The suite is incomplete"),
            (self.defect_count > 0, Severity::Bad, "The spec has a defect"),
            (
                self.undecided_goal_count + self.undecided_check_count > 0,
                Severity::Warning,
                "Not everything could be decided",
            ),
            (faults.no_decimal > 0, Severity::Warning, "Some faults have no test with decimal inputs"),
            (faults.no_float > 0, Severity::Warning, "Some faults have no test that floating point passes"),
            (
                evidence.is_measured_on_inputs,
                Severity::Warning,
                "The tests detect every detectable fault only if every result is checked",
            ),
            (
                evidence.faults.is_empty(),
                Severity::Warning,
                "No fault was modelled, so nothing is claimed about faults",
            ),
            (
                evidence.results.is_some(),
                Severity::Good,
                "All tests passed, and every modelled fault is detected or proved equivalent",
            ),
        ];
        let first = verdicts.into_iter().find(|(applies, ..)| *applies);
        first
            .map_or((Severity::Good, "Every modelled fault is detected or proved equivalent"), |(_, severity, text)| {
                (severity, text)
            })
    }

    fn build_tiles(&self, evidence: &Evidence<'_>, traceability: &Traceability<'_>) -> Vec<Tile> {
        let build_tile =
            |name, section, mood, figure: String, detail: String| Tile { name, mood, figure, detail, section };
        let get_severity = |error_count: usize, warning_count: usize| match (error_count, warning_count) {
            (0, 0) => Severity::Plain,
            (0, _) => Severity::Warning,
            _ => Severity::Bad,
        };
        let format_ratio = |numerator: usize, denominator: usize| {
            if denominator == 0 { "None".to_owned() } else { format!("{numerator} of {denominator}") }
        };
        let (faults, test_count, requirement_count) =
            (self.faults, evidence.tests.len(), traceability.requirements.len());
        let step_count: usize = evidence.suite.tests.iter().map(|test| test.steps.len()).sum();
        let origin = match evidence.spec.has_state() {
            _ if !self.stale.is_empty() => format!("of {test_count} in all"),
            true => format!("{} in all", format_count(step_count, "step")),
            false => if evidence.is_generated { "newly generated" } else { "checked by the spec" }.to_owned(),
        };
        let count = if self.stale.is_empty() { test_count.to_string() } else { format!("{} stale", self.stale.len()) };
        let (passed, run) = match evidence.results {
            Some(_) => (format_ratio(test_count - self.unsuccessful.len(), test_count), "recorded results"),
            None => ("Not run".to_owned(), "no results given"),
        };
        let (unresolved_count, detectable) =
            (faults.undecided + faults.no_decimal + faults.no_float, evidence.faults.len() - faults.impossible);
        let count_paired = |pairs: &[IndependencePair]| pairs.iter().filter(|entry| entry.pair.is_ok()).count();
        let (unique, masking) = match &evidence.pairs {
            Some([unique, masking]) => (
                format_ratio(count_paired(unique), unique.len()),
                format!("causes; {} by masking", count_paired(masking)),
            ),
            None => ("Not sought".to_owned(), "too many causes".to_owned()),
        };
        let infeasible =
            evidence.constraints.iter().filter(|entry| matches!(entry.status, CoverageStatus::Impossible(_))).count();
        let remarks = format_count(evidence.findings.len() - self.defect_count - self.undecided_check_count, "remark");
        vec![
            build_tile("Tests", "tests", get_severity(self.stale.len(), 0), count, origin),
            build_tile("Passed", "tests", get_severity(self.unsuccessful.len(), 0), passed, run.to_owned()),
            build_tile(
                "Faults detected",
                "faults",
                get_severity(faults.missed, unresolved_count),
                format_ratio(faults.met, detectable),
                format!("besides {} equivalent", faults.impossible),
            ),
            build_tile(
                "Requirements",
                "requirements",
                get_severity(0, self.untested.len()),
                format_ratio(requirement_count - self.untested.len(), requirement_count),
                if requirement_count == 0 { "the spec has no IDs".to_owned() } else { "have tests".to_owned() },
            ),
            build_tile("Unique-cause MC/DC", "pairs", Severity::Plain, unique, masking),
            build_tile(
                "Defects in the spec",
                "findings",
                get_severity(self.defect_count, self.undecided_check_count),
                self.defect_count.to_string(),
                format!("{remarks}, {infeasible} infeasible"),
            ),
        ]
    }
}

impl Summary {
    pub(super) fn new(evidence: &Evidence<'_>, traceability: &Traceability<'_>, is_embedded: &[bool]) -> Summary {
        let counts = IssueCounts::new(evidence, traceability);
        let (severity, headline) = counts.get_verdict(evidence);
        Summary {
            mood: severity,
            headline: headline.to_owned(),
            finding: severity == Severity::Bad,
            undecided: counts.undecided_goal_count + counts.undecided_check_count > 0,
            points: counts.list_items(evidence, is_embedded),
            tiles: counts.build_tiles(evidence, traceability),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.", self.headline)?;
        self.points.iter().try_for_each(|point| write!(out, "\n  {}", point.text))
    }
}
