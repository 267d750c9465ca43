//! Verifies that a suite still has the coverage that it claims, for `run` and `export`.

use clap::ValueEnum;

use super::console::print_message;
use super::progress;
use super::status::Status;
use crate::base::source::format_count;
use crate::engine::strategy::{Parameters, Strategy};
use crate::lang::fault::FaultClasses;
use crate::lang::spec::{Arithmetic, Spec};
use crate::suite::file::{CoverageGap, FaultCount, GapKind, GenerateOptions, Provenance, Suite};
use crate::testgen::coverage::{Counts, Coverage, CoverageError, CoverageStatus, Criterion, Tests, measure_coverage};
use crate::testgen::generation::{GenerateError, Options};

const MAX_SHOWN_GOALS: usize = 5;
const UPDATE_HINT: &str = "update it with `borgen generate -o`";

#[derive(clap::Args)]
pub struct CompletenessOptions {
    /// Accept a suite that has undecided goals, or no longer detects the faults that it was generated for
    #[arg(long)]
    allow_incomplete: bool,
}

impl CompletenessOptions {
    /// Returns `None` if `suite` is complete or claims no coverage. The solver runs only if the fingerprint does not
    /// match.
    pub fn find_gap(&self, suite: &Suite, spec: Option<&Spec>) -> Option<CoverageGap> {
        let recorded_gap = get_recorded_gap(suite);
        if self.allow_incomplete {
            return recorded_gap.map(|gap| CoverageGap { is_allowed: true, ..gap });
        }
        match find_new_gap(suite, spec) {
            Some(gap) if gap.kind == GapKind::Missed => Some(gap),
            new_gap => recorded_gap.or(new_gap),
        }
    }
}

/// Returns the exit status for `gap`, combined with the command's other findings (`has_finding`).
pub fn compute_status(has_finding: bool, gap: Option<&CoverageGap>) -> Status {
    let kind = gap.filter(|gap| !gap.is_allowed).map(|gap| gap.kind);
    Status::from_flags(has_finding || kind == Some(GapKind::Missed), kind == Some(GapKind::Undecided))
}

pub fn report_gap(gap: &CoverageGap) {
    if gap.is_allowed {
        return print_message(format_args!("note: {}", gap.message));
    }
    print_message(format_args!("error: {} (--allow-incomplete accepts this)", gap.message));
    gap.goals.iter().take(MAX_SHOWN_GOALS).for_each(|goal| print_message(format_args!("  {goal}")));
    if gap.goals.len() > MAX_SHOWN_GOALS {
        print_message(format_args!("  and {} more", gap.goals.len() - MAX_SHOWN_GOALS));
    }
}

fn get_recorded_gap(suite: &Suite) -> Option<CoverageGap> {
    let goal_count = suite.undecided.len();
    let message = format!("{} stayed undecided when it was generated", format_count(goal_count, "goal"));
    let goals = suite.undecided.iter().map(|entry| entry.goal.clone()).collect();
    (goal_count > 0).then(|| CoverageGap { goals, ..CoverageGap::new(GapKind::Undecided, message) })
}

fn find_new_gap(suite: &Suite, spec: Option<&Spec>) -> Option<CoverageGap> {
    let report_unknown = |cause: String| {
        Some(CoverageGap::new(GapKind::Undecided, format!("its coverage cannot be measured, since {cause}")))
    };
    let provenance = suite.check_provenance(spec);
    if provenance == Provenance::Unchanged {
        return None;
    }
    let classes = match suite.get_claimed_classes() {
        Ok(classes) => classes,
        Err(cause) => return report_unknown(cause),
    };
    // A suite generated with `--faults none` claims only its strategy.
    let criterion = match Strategy::from_str(&suite.strategy, true) {
        _ if classes != FaultClasses::NONE => Criterion::Faults,
        Ok(strategy) if strategy != Strategy::None && !suite.fault_classes.is_empty() => Criterion::Strategy(strategy),
        _ => return None,
    };
    // A suite without a fingerprint does not record `--epsilon` or `--nodes` either.
    let takes_parameters = matches!(criterion, Criterion::Strategy(Strategy::Bre | Strategy::Partition));
    if provenance == Provenance::Unknown && (takes_parameters || spec.is_none()) {
        return None;
    }
    let Some(spec) = spec else { return report_unknown("its tests have changed and no spec is given".to_owned()) };
    let (GenerateOptions { epsilon, nodes, steps, budget }, defaults) =
        (suite.generate_options.clone(), Options::default());
    let step_limit = steps.map_or(defaults.steps, |steps| steps as usize);
    let options = Options {
        faults: classes,
        parameters: Parameters { epsilon, nodes },
        steps: suite.tests.iter().map(|test| test.steps.len()).fold(step_limit, usize::max),
        budget: budget.unwrap_or(defaults.budget),
        progress: progress::create_progress_bar(),
        ..defaults
    };
    // A suite without a fingerprint was generated with exact arithmetic.
    let is_exact_claim = provenance == Provenance::Unknown && spec.arithmetic == Arithmetic::default();
    let exact_spec = is_exact_claim.then(|| Spec { arithmetic: Arithmetic::Exact, ..spec.clone() });
    match measure_coverage(exact_spec.as_ref().unwrap_or(spec), Tests::Suite(suite), criterion, &options) {
        Ok(coverage) => compare_with_claim(suite, &coverage, provenance),
        Err(CoverageError::Generate(GenerateError::Spec(_))) => {
            Some(CoverageGap::new(GapKind::Missed, "its spec has a defect, which `borgen check` shows".to_owned()))
        }
        Err(error) => report_unknown(error.to_string()),
    }
}

/// The suite may have been generated with another `--budget` or `--steps`, so a goal that it records as undecided
/// may be decided here, and the reverse. Neither is a loss of coverage.
fn compare_with_claim(suite: &Suite, coverage: &Coverage<'_>, provenance: Provenance) -> Option<CoverageGap> {
    let counts = coverage.count_goals();
    let (has_loss, has_same_counts) = match coverage.criterion {
        Criterion::Faults => {
            let by_class = Counts::count_by_class(&coverage.goals);
            let mut pairs = by_class.iter().map(|(class, measured)| {
                let recorded = suite.faults.iter().find(|recorded| recorded.class == class.name());
                (measured, recorded.cloned().unwrap_or_default())
            });
            (
                pairs.clone().any(|(measured, recorded)| measured.missed > recorded.undecided),
                pairs.all(|(measured, recorded)| matches_recorded_count(measured, &recorded)),
            )
        }
        Criterion::Strategy(_) => (counts.missed > suite.undecided.len(), provenance == Provenance::Unknown),
    };
    let has_valid_proofs = has_same_counts && provenance != Provenance::SpecChanged;
    let kind = if has_loss {
        GapKind::Missed
    } else if counts.missed > 0 || counts.undecided > 0 && !has_valid_proofs {
        GapKind::Undecided
    } else {
        return None;
    };
    let goals = coverage.goals.iter().filter(|goal| match goal.status {
        CoverageStatus::Missed(_) => true,
        CoverageStatus::Undecided(_) => kind == GapKind::Undecided,
        _ => false,
    });
    let goals: Vec<String> = goals.map(|goal| goal.describe(coverage.spec)).collect();
    let noun =
        if coverage.criterion == Criterion::Faults { "fault".to_owned() } else { format!("{} goal", suite.strategy) };
    let verb = if has_loss { "misses" } else { "may miss" };
    let message = format!("it {verb} {} of the current spec; {UPDATE_HINT}", format_count(goals.len(), &noun));
    Some(CoverageGap { goals, ..CoverageGap::new(kind, message) })
}

/// Returns whether the fault totals are equal, `measured` detects at least as many faults, and `recorded` has no
/// undecided fault.
fn matches_recorded_count(measured: &Counts, recorded: &FaultCount) -> bool {
    let measured_total = measured.met
        + measured.missed
        + measured.impossible
        + measured.no_decimal
        + measured.no_float
        + measured.undecided;
    let recorded_total = recorded.detected
        + recorded.equivalent
        + recorded.no_decimal_test
        + recorded.no_float_test
        + recorded.undecided;
    measured_total == recorded_total && measured.met >= recorded.detected && recorded.undecided == 0
}

#[cfg(test)]
mod tests {
    use super::{
        CoverageStatus, Criterion, GapKind, Options, Provenance, Spec, Tests, compare_with_claim, measure_coverage,
    };

    #[test]
    fn a_proof_that_needs_a_larger_budget_holds_only_while_the_spec_and_the_counts_are_unchanged() {
        let spec = Spec::parse("spec.ceg", "input n: int in [0..100]  effect full = n >= 100").unwrap();
        let suite = crate::testgen::generation::generate(&spec, &Options::default()).unwrap().suite();
        let mut coverage =
            measure_coverage(&spec, Tests::Suite(&suite), Criterion::Faults, &Options::default()).unwrap();
        let mut make_undecided = |is_selected: fn(&CoverageStatus) -> bool| {
            let goal = coverage.goals.iter_mut().find(|goal| is_selected(&goal.status)).unwrap();
            goal.status = CoverageStatus::Undecided("resource limit exceeded".to_owned());
            [Provenance::Unknown, Provenance::TestsChanged, Provenance::SpecChanged]
                .map(|provenance| compare_with_claim(&suite, &coverage, provenance).map(|gap| gap.kind))
        };
        let undecided = Some(GapKind::Undecided);
        assert_eq!(make_undecided(|status| matches!(status, CoverageStatus::Impossible(_))), [None, None, undecided]);
        assert_eq!(make_undecided(|status| matches!(status, CoverageStatus::Met(_))), [undecided; 3]);
    }
}
