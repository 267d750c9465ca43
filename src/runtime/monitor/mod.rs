//! Runtime verification: a partial test oracle that checks recorded runs against a spec's safety requirements and
//! `plausible` conditions.
//!
//! The method is from Asirelli, Bertolino and Gnesi, "Automated testing of safety requirements with the support of a
//! deductive database". [`synthesize_system`] builds the transition system that they constructed manually,
//! [`check_system`] model-checks a user-supplied system, and a [`RunChecker`] consumes runs one action or record at a time.

mod aut;
mod checker;
mod dependencies;
mod dfa;
mod error;
mod log;
mod mapping;
mod model_checking;
mod obligation;
mod output;
mod plausible;
mod record;
mod required_fields;
mod rounding;
mod rule_evaluation;
mod simulation;
mod system_analysis;
mod trigger;
mod values;
mod verdict;

pub use crate::lang::automaton::{MAX_STATES, TransitionSystem, synthesize_system};
pub use checker::{CheckMode, RunChecker};
pub use error::MonitorError;
pub use log::{Grouping, LogFormat, LogOptions};
pub use model_checking::check_system;
pub use output::{ReportFormat, ReportWriter, RunFilter};
pub use plausible::{CheckedStep, PlausibilityChecker, PlausibilityViolation};
pub use system_analysis::SystemAnalysis;
#[cfg(test)]
pub use {
    crate::lang::automaton::{IntegrityViolation, Transition},
    checker::Run,
    verdict::{Verdict, ViolationCause},
};
