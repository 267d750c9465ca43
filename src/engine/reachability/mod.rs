//! Reachability for specs with state: whether a target is reachable from the initial state, and by which inputs.
//!
//! Explicit-state search uses a small input alphabet, and inputs solved for the target. It finds short traces quickly,
//! but is incomplete. Unreachability needs a Z3 proof: either the explored state set is closed under all inputs, or an
//! inductive invariant excludes the target.

mod config;
mod correspondence;
mod explore;
mod invariant;
mod miter;
mod model;
mod search;
mod state_set;
mod step;

pub use config::SHALLOW_BMC_DEPTH;
pub use explore::Explorer;
pub use miter::Miter;
pub use model::ReachabilityModel;
pub use search::{Reachability, ReachabilitySearch, format_undecided_reason};
pub use step::InputVector;
