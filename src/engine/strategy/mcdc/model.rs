//! The forms of MC/DC, and the result for one cause.

use std::fmt;

use crate::engine::feasibility::Verdict;
use crate::engine::strategy::decision::format_decision_name;
use crate::engine::strategy::rows::StepIndex;
use crate::lang::spec::{NodeId, Spec};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum McdcForm {
    /// No other cause of the decision differs between the two tests.
    UniqueCause,
    /// In each of the two tests, negating the cause alone would change the decision.
    Masking,
}

/// The independence pair of one cause in one decision, or the reason why there is none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IndependencePair {
    pub decision: NodeId,
    /// The first occurrence of the cause in the decision.
    pub cause: NodeId,
    /// The step in which the cause is true, and the one in which it is false.
    pub pair: Result<[StepIndex; 2], NoPairReason>,
}

impl IndependencePair {
    /// Returns the display names of the decision and the cause.
    pub fn format_names(&self, spec: &Spec) -> (String, String) {
        (format_decision_name(spec, self.decision), spec.format_truncated(&self.cause.into()))
    }

    pub fn describe_goal(&self, spec: &Spec) -> String {
        let (decision, cause) = self.format_names(spec);
        format!("`{cause}` alone changes {decision}")
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NoPairReason {
    /// The tests contain no pair, and none is proved impossible.
    Missing,
    /// No two valid inputs form a pair, for this reason.
    Impossible(String),
    /// Every pair needs a value with no finite decimal form, such as 1/3.
    NoDecimal,
    Undecided(String),
}

impl fmt::Display for NoPairReason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            NoPairReason::Missing => out.write_str("the tests hold no pair"),
            NoPairReason::Impossible(reason) => out.write_str(reason),
            NoPairReason::NoDecimal => out.write_str("only a value with no finite decimal form would do"),
            NoPairReason::Undecided(reason) => write!(out, "it stayed undecided: {reason}"),
        }
    }
}

/// Converts a `verdict` that gives neither a test nor a proof of infeasibility.
pub(super) fn to_no_pair_reason(verdict: Verdict) -> NoPairReason {
    match verdict {
        Verdict::NoDecimal => NoPairReason::NoDecimal,
        Verdict::Undecided(reason) => NoPairReason::Undecided(reason),
        _ => NoPairReason::Undecided("Z3 returned inconsistent results for one query".to_owned()),
    }
}
