//! Decides goals by interval search, within tick limits.

use super::config::{
    BACKTRACK_LIMIT, FINAL_INTERVAL_TICKS, INTERVAL_TICKS, MAX_FINAL_FAILURES, MAX_TICK_HALVINGS,
    NONLINEAR_INTERVAL_TICKS,
};
use super::input_constraints::InputConstraints;
use super::verdict::Verdict;
use crate::smt::interval::{IntervalAnswer, IntervalSolver};
use crate::smt::local_search::{Assignment, LocalSearchSolver};
use crate::smt::term::{Cone, Lit, TermStore};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SearchEffort {
    Quick,
    /// Only for a goal with a product or a quotient.
    Nonlinear,
    /// For such a goal that Z3 left undecided.
    Final,
}

pub(super) struct IntervalProver<'a> {
    input_constraints: &'a InputConstraints,
    solver: IntervalSolver,
    cone: Cone,
    final_failure_count: u32,
    halving_count: u32,
}

impl<'a> IntervalProver<'a> {
    pub fn new(input_constraints: &'a InputConstraints) -> IntervalProver<'a> {
        let (solver, cone) = Default::default();
        IntervalProver { input_constraints, solver, cone, final_failure_count: 0, halving_count: 0 }
    }

    /// Asserts `goal` in a `local_search` that has no other goal, and returns the model hint that succeeded. Returns
    /// `None` if the search is inconclusive.
    pub fn solve_goal(
        &mut self,
        terms: &TermStore,
        local_search: &mut LocalSearchSolver,
        goal: Lit,
        effort: SearchEffort,
    ) -> Option<Result<Assignment, Verdict>> {
        let mut lits = terms.list_conjuncts(goal);
        let assumptions = self.input_constraints.slice_assumptions(terms, &mut self.cone, &lits);
        lits.extend(assumptions.iter().map(|assumption| assumption.lit));
        let scale = |ticks: u64| (ticks as f64 * self.input_constraints.budget.factor()).min(u32::MAX.into()) as u64;
        let answer = match effort {
            SearchEffort::Quick => self.solver.solve(terms, &lits, local_search.get_values(), scale(INTERVAL_TICKS)),
            _ if !self.cone.members().iter().any(|&id| terms[id].is_nonlinear()) => return None,
            _ if self.final_failure_count >= MAX_FINAL_FAILURES => {
                self.solver.solve_with_restarts(terms, &lits, scale(INTERVAL_TICKS))
            }
            SearchEffort::Nonlinear => {
                self.solver.solve_with_restarts(terms, &lits, scale(NONLINEAR_INTERVAL_TICKS) >> self.halving_count)
            }
            SearchEffort::Final => self.solver.solve_with_restarts(terms, &lits, scale(FINAL_INTERVAL_TICKS)),
        };
        self.halving_count = match (effort, &answer) {
            (SearchEffort::Nonlinear, IntervalAnswer::Unknown) => (self.halving_count + 1).min(MAX_TICK_HALVINGS),
            // Z3 has failed on this goal, so the longer searches are worth their cost.
            (SearchEffort::Final, _) => 0,
            (SearchEffort::Nonlinear | SearchEffort::Quick, _) => self.halving_count,
        };
        match answer {
            IntervalAnswer::Sat(values) => {
                local_search.try_assert_with_hint(terms, goal, &values, BACKTRACK_LIMIT).then_some(Ok(values))
            }
            IntervalAnswer::Unsat => Some(Err(Verdict::Infeasible)),
            IntervalAnswer::Unknown => {
                self.final_failure_count += u32::from(effort == SearchEffort::Final);
                None
            }
        }
    }
}
