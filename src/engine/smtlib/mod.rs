//! Export of proof obligations as SMT-LIB scripts, for another solver to check.
//!
//! A script is generated from the spec's nodes, with the user's names. It shares no code with the term encoding that Z3
//! solved, so `unsat` also validates that encoding.

mod config;
mod directory;
mod invariant;
mod obligation;
mod operator;
mod script;
mod slice;
mod syntax;

pub use directory::write_obligations;
pub use obligation::{Formula, Invariant, ProofObligation, Scope};
#[cfg(test)]
pub use script::Exporter;
