//! The result of synthesizing or model-checking the transition system.

use super::model_checking::SystemCheck;
use crate::lang::automaton::{IntegrityViolation, SynthesizedSystem, TransitionSystem};

/// The analysis of the transition system, computed before any run is read.
pub enum SystemAnalysis {
    Synthesized(SynthesizedSystem),
    /// Synthesis of the minimal system exceeded this state limit.
    StateLimitExceeded(usize),
    /// A user-supplied system, with the model checking result for each requirement.
    UserSupplied {
        system: TransitionSystem,
        checks: Vec<SystemCheck>,
        flaws: Vec<IntegrityViolation>,
    },
}

impl SystemAnalysis {
    pub fn get_system(&self) -> Option<&TransitionSystem> {
        match self {
            SystemAnalysis::Synthesized(SynthesizedSystem { system, .. })
            | SystemAnalysis::UserSupplied { system, .. } => Some(system),
            SystemAnalysis::StateLimitExceeded(_) => None,
        }
    }

    /// Whether the requirements are contradictory, or the user-supplied system fails a check.
    pub fn has_finding(&self) -> bool {
        match self {
            SystemAnalysis::Synthesized(synthesis) => synthesis.contradiction.is_some(),
            SystemAnalysis::StateLimitExceeded(_) => false,
            SystemAnalysis::UserSupplied { checks, flaws, .. } => {
                !flaws.is_empty() || checks.iter().any(|check| check.counterexample.is_some())
            }
        }
    }
}
