//! Feasibility: whether a valid input satisfies a goal. Local search only finds models; interval search and Z3
//! also prove infeasibility.

mod batch;
mod config;
mod conflict;
mod input_constraints;
mod intervals;
mod smt_query;
mod verdict;

pub use batch::{decide_goals, map_chunks};
use config::{BACKTRACK_LIMIT, GROUPING_BACKTRACK_LIMIT, MAX_FEASIBILITY_BIAS, QUICK_BACKTRACK_LIMIT};
pub use conflict::Conflict;
use conflict::minimize_core;
pub use input_constraints::{InputConstraints, NoValidInput};
use intervals::SearchEffort;
pub use smt_query::SmtQueryEngine;
pub use verdict::Verdict;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::smt::local_search::{Assignment, Checkpoint, LocalSearchSolver};
use crate::smt::term::{Lit, TermStore, Var};

/// Decides goals sequentially. Terms may be added between queries.
pub struct FeasibilityChecker<'a> {
    input_constraints: &'a InputConstraints,
    /// A solver with a valid input, and its base checkpoint. Created lazily, because its size is linear in the terms.
    local_search: Option<(LocalSearchSolver, Checkpoint)>,
    smt: SmtQueryEngine<'a>,
    refuted_goals: FxHashSet<Lit>,
    undecided: FxHashMap<Lit, Verdict>,
    /// Positive if most recent goals that the short local search missed were feasible.
    feasibility_bias: i32,
}

impl<'a> FeasibilityChecker<'a> {
    pub fn new(input_constraints: &'a InputConstraints) -> FeasibilityChecker<'a> {
        FeasibilityChecker {
            input_constraints,
            local_search: None,
            smt: SmtQueryEngine::new(input_constraints),
            refuted_goals: FxHashSet::default(),
            undecided: FxHashMap::default(),
            feasibility_bias: 1,
        }
    }

    pub fn decide_goal(&mut self, terms: &TermStore, goal: Lit) -> Verdict {
        self.decide_without_smt(terms, goal).unwrap_or_else(|| self.solve_hard_goal(terms, goal))
    }

    /// Tries a short local search, and then interval search and a long local search. Each of those two costs most where
    /// the other succeeds, so recent verdicts choose their order.
    fn decide_without_smt(&mut self, terms: &TermStore, goal: Lit) -> Option<Verdict> {
        if self.has_refuted_operand(terms, goal) {
            return Some(Verdict::Infeasible);
        }
        if self.try_satisfy_all(terms, &[goal], QUICK_BACKTRACK_LIMIT) {
            return Some(Verdict::Feasible(self.get_nonlinear_hint(terms, goal)));
        }
        let verdict = match self.feasibility_bias > 0 && !terms.has_nonlinear_term() {
            true => self.decide_by_local_search(terms, goal).or_else(|| self.decide_by_intervals(terms, goal)),
            false => self.decide_by_intervals(terms, goal).or_else(|| self.decide_by_local_search(terms, goal)),
        };
        let change = if verdict == Some(Verdict::Infeasible) { -2 } else { 1 };
        self.feasibility_bias = (self.feasibility_bias + change).clamp(-MAX_FEASIBILITY_BIAS, MAX_FEASIBILITY_BIAS);
        verdict
    }

    fn decide_by_local_search(&mut self, terms: &TermStore, goal: Lit) -> Option<Verdict> {
        self.try_satisfy(terms, goal).then(|| Verdict::Feasible(self.get_nonlinear_hint(terms, goal)))
    }

    fn decide_by_intervals(&mut self, terms: &TermStore, goal: Lit) -> Option<Verdict> {
        let (local_search, base) = prepare_local_search(&mut self.local_search, self.input_constraints, terms);
        let result = self.smt.intervals.solve_goal(terms, local_search, goal, SearchEffort::Quick)?;
        *base = local_search.retract_goals(terms, *base);
        Some(result.map_or_else(|verdict| self.record_verdict(goal, verdict), |hint| Verdict::Feasible(Some(hint))))
    }

    /// Returns the current model of a nonlinear `goal`, which local search may not find again from other values.
    fn get_nonlinear_hint(&mut self, terms: &TermStore, goal: Lit) -> Option<Assignment> {
        let (local_search, _) = self.local_search.as_ref().filter(|_| terms.has_nonlinear_term())?;
        let support = self.smt.cone.list_support(terms, goal);
        let get_value = |var: Var| (var, local_search.get_values()[var.index()].clone());
        let is_nonlinear = self.smt.cone.members().iter().any(|&id| terms[id].is_nonlinear());
        is_nonlinear.then(|| support.into_iter().map(get_value).collect())
    }

    fn solve_hard_goal(&mut self, terms: &TermStore, goal: Lit) -> Verdict {
        if self.has_refuted_operand(terms, goal) {
            return Verdict::Infeasible;
        }
        // A restriction of an undecided goal is rarely easier, and one fault has dozens of them.
        if let Some(verdict) = terms.list_and_operands(goal).find_map(|operand| self.undecided.get(&operand)) {
            return verdict.clone();
        }
        let (local_search, base) = prepare_local_search(&mut self.local_search, self.input_constraints, terms);
        let result = self.smt.solve_hard_goal(terms, local_search, goal);
        *base = local_search.retract_goals(terms, *base);
        result.map_or_else(|verdict| self.record_verdict(goal, verdict), |hint| Verdict::Feasible(Some(hint)))
    }

    /// Returns whether `goal` is a conjunction with an operand that is known to be infeasible.
    fn has_refuted_operand(&self, terms: &TermStore, goal: Lit) -> bool {
        terms.list_and_operands(goal).any(|operand| self.refuted_goals.contains(&operand))
    }

    fn record_verdict(&mut self, goal: Lit, verdict: Verdict) -> Verdict {
        match verdict {
            Verdict::Infeasible => _ = self.refuted_goals.insert(goal),
            Verdict::Undecided(_) => _ = self.undecided.insert(goal, verdict.clone()),
            Verdict::Feasible(_) | Verdict::NoDecimal => {}
        }
        verdict
    }

    /// Returns whether local search finds a model of `goal`. `false` does not imply infeasibility.
    pub fn try_satisfy(&mut self, terms: &TermStore, goal: Lit) -> bool {
        self.try_satisfy_all(terms, &[goal], BACKTRACK_LIMIT)
    }

    fn try_satisfy_all(&mut self, terms: &TermStore, goals: &[Lit], backtrack_limit: u32) -> bool {
        // The previous model is a good initial assignment, because consecutive goals are usually similar.
        let (local_search, base) = prepare_local_search(&mut self.local_search, self.input_constraints, terms);
        if goals.iter().all(|&goal| local_search.evaluate_lit(terms, goal)) {
            return true;
        }
        let is_satisfied = goals.iter().all(|&goal| local_search.try_assert(terms, goal, backtrack_limit));
        *base = local_search.retract_goals(terms, *base);
        is_satisfied
    }

    /// Greedily partitions the indexes of `goals` into groups that one valid input satisfies together with `context`. A
    /// goal that local search cannot satisfy forms a singleton group.
    pub fn group_compatible_goals(&mut self, terms: &TermStore, context: Lit, goals: &[Lit]) -> Vec<Vec<usize>> {
        let (local_search, base) = prepare_local_search(&mut self.local_search, self.input_constraints, terms);
        let (mut groups, mut remaining) = (Vec::new(), (0..goals.len()).collect::<Vec<_>>());
        while let Some(&first) = remaining.first() {
            let is_first_satisfied = local_search.try_assert(terms, context, BACKTRACK_LIMIT)
                && local_search.try_assert(terms, goals[first], BACKTRACK_LIMIT);
            let is_compatible = |index: &mut usize| {
                *index == first
                    || is_first_satisfied && local_search.try_assert(terms, goals[*index], GROUPING_BACKTRACK_LIMIT)
            };
            groups.push(remaining.extract_if(.., is_compatible).collect());
            *base = local_search.retract_goals(terms, *base);
        }
        groups
    }

    /// Returns a minimal conflict among `parts`, whose conjunction must be infeasible.
    pub fn find_conflict(&mut self, terms: &TermStore, parts: &[Lit]) -> Conflict {
        let assumptions = self.input_constraints.slice_assumptions(terms, &mut self.smt.cone, parts);
        let find_core = |lits: &[Lit]| {
            if self.try_satisfy_all(terms, lits, BACKTRACK_LIMIT) {
                None
            } else {
                self.smt.check_sat(terms, lits).into_core()
            }
        };
        minimize_core(find_core, parts, &assumptions)
    }

    /// Returns a solver whose model is a valid input and in which `goal` is asserted, or the verdict if there is none.
    /// The caller may round its values or assert further goals.
    pub fn find_witness(&mut self, terms: &TermStore, goal: Lit) -> Result<LocalSearchSolver, Verdict> {
        let mut local_search = self.input_constraints.create_local_search(terms);
        self.smt.assert_primary_goal(terms, &mut local_search, goal, None).map(|()| local_search)
    }
}

fn prepare_local_search<'d>(
    local_search: &'d mut Option<(LocalSearchSolver, Checkpoint)>,
    input_constraints: &InputConstraints,
    terms: &TermStore,
) -> &'d mut (LocalSearchSolver, Checkpoint) {
    let entry = local_search.get_or_insert_with(|| {
        let local_search = input_constraints.create_local_search(terms);
        let base = local_search.get_checkpoint();
        (local_search, base)
    });
    entry.0.resize_tables(terms);
    entry
}
