//! The stages of generation, as `tracing` spans.

use tracing::info_span;

use crate::smt::solver::ResourceLimits;

/// Runs one stage in a `tracing` span that records its use of the solver.
pub fn run_stage<T>(name: &'static str, budget: &ResourceLimits, work: impl FnOnce() -> T) -> T {
    let empty = tracing::field::Empty;
    let (span, before) =
        (info_span!("stage", name, solver_calls = empty, solver_ms = empty).entered(), budget.get_usage());
    let result = work();
    span.record("solver_calls", budget.get_usage().calls - before.calls);
    span.record("solver_ms", (budget.get_usage().time - before.time).as_millis());
    result
}
