//! Z3's parameters, and one non-incremental satisfiability check.

use std::time::Instant;

use z3::ast::Bool;
use z3::{Model, Params, SatResult};

use super::limits::QueryLimit;
use super::query::{Query, UNKNOWN_REASON};
use super::translate::Translator;

pub(super) enum CheckResult {
    Sat(Model),
    Unsat,
    Unknown(String),
}

/// Checks `query` and `extra_assertions` in a non-incremental solver, where Z3 selects a tactic for the logic.
pub(super) fn check_with_new_solver(
    translator: &Translator,
    query: &Query,
    extra_assertions: &[Bool],
    deadline: Instant,
) -> CheckResult {
    let solver = z3::Solver::new();
    let time = deadline.saturating_duration_since(Instant::now());
    solver.set_params(&build_params(QueryLimit { rlimit: query.limit.rlimit.div_ceil(2), timeout: time }));
    query.lits.iter().for_each(|&lit| solver.assert(translator.get_lit(lit)));
    extra_assertions.iter().for_each(|condition| solver.assert(condition));
    read_result(&solver, solver.check())
}

pub(super) fn read_result(solver: &z3::Solver, result: SatResult) -> CheckResult {
    match result {
        SatResult::Sat => solver
            .get_model()
            .map_or(CheckResult::Unknown("Z3 returned sat without a model".to_owned()), CheckResult::Sat),
        SatResult::Unsat => CheckResult::Unsat,
        // Z3's reason depends on which limit expired first, and the suite must be deterministic.
        SatResult::Unknown => CheckResult::Unknown(UNKNOWN_REASON.to_owned()),
    }
}

/// Sets only parameters that Z3 4.8 supports: an unsupported one makes it return wrong answers.
pub(super) fn build_params(limit: QueryLimit) -> Params {
    let mut parameters = Params::new();
    parameters.set_u32("rlimit", limit.rlimit);
    parameters.set_u32("timeout", u32::try_from(limit.timeout.as_millis()).unwrap_or(u32::MAX).max(1));
    parameters.set_bool("ctrl_c", false);
    parameters
}
