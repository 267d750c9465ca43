//! The verdict and violations of a run, and statistics over all runs.

use crate::lang::spec::Label;
use crate::lang::spec::safety::ActionId;

/// Ordered from best to worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    #[default]
    Accepted,
    Inconclusive,
    Rejected,
}

impl Verdict {
    pub fn get_name(self) -> &'static str {
        match self {
            Verdict::Accepted => "accepted",
            Verdict::Inconclusive => "inconclusive",
            Verdict::Rejected => "rejected",
        }
    }
}

/// One step of a run, with its location in the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Event {
    /// 1-based, including silent steps.
    pub step: u64,
    /// The line number in the log.
    pub line: u64,
    pub action: ActionId,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    /// Index into [`Statistics::requirements`]; `None` if the run is not a path of a user-supplied system.
    pub requirement: Option<usize>,
    pub cause: ViolationCause,
}

/// A `trigger` of `None` denotes the start of the run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ViolationCause {
    /// `event` is the violating step. If it is `None`, the requirement is false on every run.
    Violated {
        trigger: Option<Event>,
        event: Option<Event>,
    },
    /// The run ended with an open obligation.
    Unfulfilled {
        trigger: Option<Event>,
    },
    Implausible {
        line: u64,
        is_certain: bool,
        reason: String,
    },
    /// The system has no transition for `event`. If that is `None`, the run ended in a non-final state.
    NoPath {
        event: Option<Event>,
        enabled_actions: Vec<ActionId>,
    },
}

impl ViolationCause {
    /// If `is_partial`, an open obligation is inconclusive, because it may be fulfilled after the log ends.
    pub fn get_verdict(&self, is_partial: bool) -> Verdict {
        match self {
            ViolationCause::Unfulfilled { .. } | ViolationCause::NoPath { event: None, .. } if is_partial => {
                Verdict::Inconclusive
            }
            ViolationCause::Implausible { is_certain: false, .. } => Verdict::Inconclusive,
            _ => Verdict::Rejected,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Statistics {
    pub accepted: u64,
    pub inconclusive: u64,
    pub rejected: u64,
    pub action_count: u64,
    /// The safety requirements, then the `plausible` conditions, then the types of observed numbers.
    pub requirements: Vec<RequirementStatistics>,
}

impl Statistics {
    pub fn count_runs(&self) -> u64 {
        self.accepted + self.inconclusive + self.rejected
    }
}

/// The numbers of runs that triggered or violated one requirement.
#[derive(Debug, Clone, Default)]
pub struct RequirementStatistics {
    pub name: String,
    pub label: Label,
    /// The line number in the spec.
    pub line: usize,
    pub triggered: u64,
    pub rejected: u64,
    pub inconclusive: u64,
}
