//! The result of a satisfiability or reachability query.

use super::witness::Witness;

#[derive(Debug, Clone)]
pub(super) enum QueryResult {
    /// Has a witness if one was requested and its values have a finite decimal form.
    Sat(Option<Witness>),
    Unsat(ProofKind),
    Undecided(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ProofKind {
    /// The goal is unsatisfiable in one step, from every state that satisfies the reachability invariant.
    SingleStep,
    /// The proof needed a reachability search, so it cannot be exported as a single-step proof obligation.
    Reachability,
}
