//! Finite automata for the `safety` requirements, used by `check` for analysis and by the monitor for logs.

mod bdd;
mod contradiction;
mod minimization;
mod product;
mod residual;
mod system;

pub use contradiction::{find_contradictions, format_title};
pub use minimization::{MAX_STATES, SynthesizedSystem, synthesize_requirement, synthesize_system};
pub use residual::{AutomatonLimitError, Residual, ResidualAutomaton};
pub use system::{IntegrityViolation, Transition, TransitionSystem};
