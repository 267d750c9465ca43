//! The result of a feasibility check.

use crate::smt::local_search::Assignment;

pub(super) const INVALID_MODEL_REASON: &str = "the model that Z3 returned does not satisfy the query";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// Contains a model hint if local search alone did not find a model.
    Feasible(Option<Assignment>),
    Infeasible,
    /// Every model has a value with no finite decimal form.
    NoDecimal,
    Undecided(String),
}
