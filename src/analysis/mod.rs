//! Static analysis of a spec: `check`, `solve` and `eval`.
//!
//! Every check is a satisfiability query about one step, solved by [`query_context::QueryContext`]. Queries range over
//! the steps at which no assumption is false, even if results are undefined there. So a gap is reported once, and not
//! again for each goal that it makes infeasible. With state, a step must be reachable through valid steps.

mod arithmetic;
mod assumptions;
mod cases;
mod causes;
mod check;
mod checker;
mod config;
mod counterexample;
mod dead_code;
mod dead_end;
mod defaults;
mod explain;
mod finding;
mod modes;
mod monitor;
mod outcome;
mod plausible;
mod query;
mod query_context;
mod query_result;
mod redundancy;
mod region;
mod safety;
mod sequence_search;
mod solve;
mod spec_error;
mod step_constraints;
#[cfg(test)]
mod tests;
mod trace;
mod unused;
mod validation;
mod witness;

pub use check::{Options, check};
pub use defaults::complete_assignment;
pub use finding::{Finding, Kind, Level, get_undecided_hint};
pub use outcome::Analysis;
pub use solve::{RemainingSolutions, find_solutions};
pub(crate) use spec_error::SpecError;
pub use trace::Trace;
pub use validation::validate_spec;
pub use witness::Witness;
