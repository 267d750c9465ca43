//! The request to a worker thread, and its response.

use super::limits::QueryLimit;
use crate::base::number::Number;
use crate::smt::term::{Lit, Sort, Term, TermId, Var};

pub(super) const UNKNOWN_REASON: &str = "Z3 found neither a test nor a proof within its budget";

pub(super) struct Query {
    /// The terms not yet sent to the worker, in topological order, each with its sort.
    pub terms: Vec<(TermId, Term, Sort)>,
    pub lits: Vec<Lit>,
    pub vars: Vec<(Var, TermId)>,
    /// The real-sorted terms that have a finite decimal form in every test.
    pub decimal_terms: Vec<TermId>,
    /// Whether to remove the assertions of earlier queries first.
    pub needs_reset: bool,
    pub limit: QueryLimit,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    /// A finite decimal value for each variable of the query. The caller must validate the model.
    Sat(Vec<(Var, Number)>),
    /// An unsat core: a subset of the query's literals, not necessarily minimal.
    Unsat(Vec<Lit>),
    /// Satisfiable, but every model has a value with no finite decimal form.
    NoDecimal,
    Unknown(String),
}

impl Answer {
    pub fn into_core(self) -> Option<Vec<Lit>> {
        if let Answer::Unsat(core) = self { Some(core) } else { None }
    }
}
