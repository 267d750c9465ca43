//! A test plan: the constraints that a strategy requires of a suite.

use rustc_hash::FxHashMap;

use super::assertions::TestSteps;
use super::condition::{ConditionId, ConditionStore};
use super::config::MAX_SUITE_VALUES;
use super::decision::format_decision_name;
use super::mcdc::NoPairReason;
use super::options::LimitError;
use super::shape::NodeLiteral;
use crate::lang::spec::{NodeId, Spec};

/// Returns an error if `test_count` tests would contain more than `MAX_SUITE_VALUES` input values.
pub fn check_suite_size(spec: &Spec, test_count: usize) -> Result<(), LimitError> {
    let input_count = spec.get_inputs().len();
    if test_count.saturating_mul(input_count) <= MAX_SUITE_VALUES {
        return Ok(());
    }
    Err(LimitError(format!(
        "the spec needs more than {} tests of {input_count} inputs each, past the limit of {MAX_SUITE_VALUES} values; split \
         the spec, or reduce a long list of similar causes to a few",
        MAX_SUITE_VALUES / input_count
    )))
}

#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub conditions: ConditionStore,
    /// No two have the same literal, unless it is `Lit::FALSE`.
    pub constraints: Vec<Constraint>,
    /// Constraints of other decisions with the same literal as the constraint at the given index. A test that omits
    /// results can cover one and not the other.
    pub(super) duplicates: Vec<(usize, Constraint)>,
    /// The deviations from the published strategy, with their reasons.
    pub remarks: Vec<String>,
    /// A lower bound on the test count for unique-cause MC/DC; 0 for other strategies.
    pub min_test_count: usize,
    /// For MC/DC: the reason why no pair was planned, keyed by decision and cause.
    pub(super) unpaired: FxHashMap<(NodeId, NodeId), NoPairReason>,
}

impl Plan {
    /// An *obligation* is a constraint, or one of `duplicates`, in that order. Returns the index of its constraint,
    /// and the obligation itself.
    pub fn get_obligation(&self, index: usize) -> (usize, &Constraint) {
        match index.checked_sub(self.constraints.len()) {
            None => (index, &self.constraints[index]),
            Some(index) => (self.duplicates[index].0, &self.duplicates[index].1),
        }
    }

    pub fn count_obligations(&self) -> usize {
        self.constraints.len() + self.duplicates.len()
    }

    /// Returns the sorted indexes of the obligations that `test` satisfies in the evaluator; none if it is invalid.
    /// MC/DC coverage uses pairs instead.
    pub fn list_met_obligations(&self, spec: &Spec, test: TestSteps<'_>) -> Vec<usize> {
        let mut is_met = vec![false; self.count_obligations()];
        for step in test.evaluate_steps(spec) {
            if step.evaluation.illegal().is_some() {
                return Vec::new();
            }
            let holds = self.conditions.evaluate_conditions(&step.evaluation);
            for (index, is_met) in is_met.iter_mut().enumerate() {
                let (constraint_index, obligation) = self.get_obligation(index);
                *is_met |= holds[self.constraints[constraint_index].condition.index()]
                    && step.is_credited_to(obligation.decision);
            }
        }
        (0..is_met.len()).filter(|&index| is_met[index]).collect()
    }

    /// Given each test's met obligations, returns for each constraint the first tests that meet its obligations, or
    /// an obligation that no test meets.
    pub fn credit_tests(&self, met_by_test: &[Vec<usize>]) -> Vec<Result<Vec<usize>, Constraint>> {
        let mut first_tests = vec![None; self.count_obligations()];
        for (test, met) in met_by_test.iter().enumerate().rev() {
            met.iter().for_each(|&index| first_tests[index] = Some(test));
        }
        let mut credits = vec![Ok(Vec::new()); self.constraints.len()];
        for (index, first_test) in first_tests.into_iter().enumerate() {
            let (constraint_index, &obligation) = self.get_obligation(index);
            match (&mut credits[constraint_index], first_test) {
                (Ok(tests), Some(test)) if !tests.contains(&test) => tests.push(test),
                (credit @ Ok(_), None) => *credit = Err(obligation),
                _ => {}
            }
        }
        credits
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Constraint {
    /// The decision under test, or a result's root if the spec has no decision.
    pub decision: NodeId,
    /// The decision's value, if the constraint determines it. For `min`, `max` and `abs`, it identifies the piece.
    pub outcome: Option<bool>,
    /// The cause under test, with its value.
    pub subject: Option<NodeLiteral>,
    /// Whether `subject` must be observable at the decision.
    pub requires_observability: bool,
    pub condition: ConditionId,
}

impl Constraint {
    pub fn describe_purpose(&self, spec: &Spec) -> String {
        let decision = format_decision_name(spec, self.decision);
        if let Some(is_less) = self.outcome.filter(|_| spec[self.decision].ty.is_number()) {
            let piece = spec[self.decision].build_piece_condition(is_less);
            return format!("{decision} is computed when `{}`", spec.format_truncated(&piece));
        }
        if let Some(subject) = self.subject.filter(|_| !self.requires_observability) {
            return format!("`{}` is {} in {decision}", spec.format_truncated(&subject.node.into()), subject.truth);
        }
        let subject = self
            .subject
            .filter(|subject| spec.resolve_references(subject.node) != spec.resolve_references(self.decision));
        let subject =
            subject.map(|subject| format!("`{}` is {}", spec.format_truncated(&subject.node.into()), subject.truth));
        match (self.outcome, subject) {
            (Some(outcome), Some(subject)) => format!("{decision} is {outcome} when {subject}"),
            (Some(outcome), None) => format!("{decision} is {outcome}"),
            (None, Some(subject)) => format!("{subject} and decides {decision}"),
            (None, None) => format!("{decision} is computed"),
        }
    }
}
