//! The result of coverage measurement. A test index counts the suite's tests in order, and then the supplied ones.

use super::criterion::Criterion;
use crate::engine::strategy::{IndependencePair, StepIndex};
use crate::lang::fault::{Fault, FaultClass};
use crate::lang::spec::{NodeId, Spec};
use crate::suite::file::{Problem, Suite};
use crate::testgen::generation::GoalStatus;

/// Tests are known by their positions: first the suite's own, in its order, and then the supplied ones.
#[derive(Debug, Clone)]
pub struct Coverage<'s> {
    pub spec: &'s Spec,
    pub criterion: Criterion,
    /// The ID of each test of the suite.
    pub ids: Vec<String>,
    /// In suite order. After the first 1,000, each keeps only its first problem.
    pub wrong: Vec<WrongTest>,
    /// The number of credited tests: those with valid inputs and no expectation that contradicts the spec.
    pub counted: usize,
    /// Credited tests that can all be removed without loss of coverage.
    pub redundant: Vec<usize>,
    /// Whether no test has an expected value, so that every result was taken as asserted.
    pub is_measured_on_inputs: bool,
    pub goals: Vec<Goal>,
    /// New tests that together meet every missed goal.
    pub supplied: Suite,
    /// For MC/DC: each cause's independence pair among the suite's tests, or the reason why there is none.
    pub pairs: Vec<IndependencePair>,
    /// Notes for the user, such as columns that were not read.
    pub remarks: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct WrongTest {
    pub test: usize,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone)]
pub struct Goal {
    pub kind: GoalKind,
    /// The mutated node, the decision of a constraint, or the cause of an independence pair.
    pub node: NodeId,
    pub status: CoverageStatus,
}

#[derive(Debug, Clone)]
pub enum GoalKind {
    Fault(Fault),
    /// `conditions` is empty for a constraint that is met.
    Constraint {
        purpose: String,
        conditions: Vec<(String, bool)>,
    },
    /// The description of an independence pair.
    Pair(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CoverageStatus {
    /// The steps that meet the goal: one, the two of a pair, or one for each decision that shares the constraint. A
    /// fault or a constraint has step 0.
    Met(Vec<StepIndex>),
    /// The steps that would meet the goal. At least one belongs to a supplied test.
    Missed(Vec<StepIndex>),
    /// An equivalent fault; or, with the reason, an infeasible constraint or a cause without a pair.
    Impossible(Option<String>),
    /// Only an input without a finite decimal form, such as 1/3, meets the goal.
    NoDecimal,
    /// Only inputs on which the declared floating-point arithmetic differs from exact arithmetic meet the goal.
    NoFloat,
    Undecided(String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub met: usize,
    pub missed: usize,
    pub impossible: usize,
    pub no_decimal: usize,
    pub no_float: usize,
    pub undecided: usize,
}

impl CoverageStatus {
    /// Converts the `status` from a generation whose first `suite_test_count` tests are the suite's.
    pub fn from_goal_status(status: &GoalStatus, suite_test_count: usize) -> CoverageStatus {
        match *status {
            GoalStatus::Met { test, .. } if test < suite_test_count => {
                CoverageStatus::Met(vec![StepIndex { test, step: 0 }])
            }
            GoalStatus::Met { test, .. } => CoverageStatus::Missed(vec![StepIndex { test, step: 0 }]),
            GoalStatus::Impossible => CoverageStatus::Impossible(None),
            GoalStatus::NoDecimal => CoverageStatus::NoDecimal,
            GoalStatus::NoFloat => CoverageStatus::NoFloat,
            GoalStatus::Undecided(ref reason) => CoverageStatus::Undecided(reason.to_string()),
            GoalStatus::Waived => CoverageStatus::Undecided("no test was sought".to_owned()),
        }
    }

    /// `suite_tests` meet the goal through asserted results. If it is empty, the test of `status` would meet the goal.
    pub fn from_credit(status: &GoalStatus, suite_tests: &[usize]) -> CoverageStatus {
        match suite_tests {
            [_, ..] if matches!(status, GoalStatus::Met { .. }) => {
                CoverageStatus::Met(suite_tests.iter().map(|&test| StepIndex { test, step: 0 }).collect())
            }
            _ => CoverageStatus::from_goal_status(status, 0),
        }
    }

    /// Returns the steps that meet the goal, or would meet it.
    pub fn get_step_indexes(&self) -> &[StepIndex] {
        if let CoverageStatus::Met(step_indexes) | CoverageStatus::Missed(step_indexes) = self {
            step_indexes
        } else {
            &[]
        }
    }
}

impl Counts {
    pub fn from_goals<'a>(goals: impl IntoIterator<Item = &'a Goal>) -> Counts {
        let mut counts = Counts::default();
        for goal in goals {
            *match goal.status {
                CoverageStatus::Met(_) => &mut counts.met,
                CoverageStatus::Missed(_) => &mut counts.missed,
                CoverageStatus::Impossible(_) => &mut counts.impossible,
                CoverageStatus::NoDecimal => &mut counts.no_decimal,
                CoverageStatus::NoFloat => &mut counts.no_float,
                CoverageStatus::Undecided(_) => &mut counts.undecided,
            } += 1;
        }
        counts
    }

    /// Counts the goals of each fault class that has any.
    pub fn count_by_class(goals: &[Goal]) -> Vec<(FaultClass, Counts)> {
        let count_class = |class| {
            Counts::from_goals(goals.iter().filter(|goal| goal.get_fault().is_some_and(|fault| fault.class == class)))
        };
        let classes = FaultClass::ALL.into_iter().map(|class| (class, count_class(class)));
        classes.filter(|(_, counts)| *counts != Counts::default()).collect()
    }
}

impl Goal {
    pub fn get_fault(&self) -> Option<&Fault> {
        if let GoalKind::Fault(fault) = &self.kind { Some(fault) } else { None }
    }

    pub fn describe(&self, spec: &Spec) -> String {
        match &self.kind {
            GoalKind::Fault(fault) => format!("fails if {}", fault.describe(spec)),
            GoalKind::Constraint { purpose: text, .. } | GoalKind::Pair(text) => text.clone(),
        }
    }
}

impl Coverage<'_> {
    pub fn get_test_id(&self, test: usize) -> &str {
        self.ids.get(test).unwrap_or_else(|| &self.supplied.tests[test - self.ids.len()].id)
    }

    pub fn count_goals(&self) -> Counts {
        Counts::from_goals(&self.goals)
    }

    /// Whether the coverage is BOR_cov, which counts tests where the other criteria count goals.
    pub fn is_bor_cov(&self) -> bool {
        matches!(self.criterion, Criterion::Strategy(strategy) if strategy.is_bor_family())
    }

    /// Returns the numerator and the denominator of the coverage. Neither includes impossible or undecided goals.
    pub fn get_fraction(&self) -> (usize, usize) {
        let (counts, needed) = (self.count_goals(), self.counted - self.redundant.len());
        if self.is_bor_cov() {
            (needed, needed + self.supplied.tests.len())
        } else {
            (counts.met, counts.met + counts.missed)
        }
    }

    /// With a denominator of 0, returns 100 if any test is credited; BOR without a feasible constraint gives 0.
    pub fn get_percent(&self) -> f64 {
        match self.get_fraction() {
            (_, 0) if self.counted == 0 || self.is_bor_cov() => 0.0,
            (_, 0) => 100.0,
            (numerator, denominator) => (100 * numerator) as f64 / denominator as f64,
        }
    }

    /// Whether some test is credited, none is wrong, and the coverage is at least `min_percent`.
    pub fn meets_threshold(&self, min_percent: f64) -> bool {
        self.counted > 0 && self.wrong.is_empty() && self.get_percent() >= min_percent
    }
}
