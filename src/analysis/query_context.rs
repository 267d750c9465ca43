//! Satisfiability and reachability queries under one set of step constraints.

use super::config::MIN_PARALLEL_GOALS;
use super::query_result::{ProofKind, QueryResult};
use super::sequence_search::SequenceSearch;
use super::step_constraints::{StepConstraints, encode_assignment};
use super::witness::Witness;
use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::{FeasibilityChecker, InputConstraints, Verdict, decide_goals};
use crate::lang::spec::Role;
use crate::smt::term::{Cone, Lit};

/// Solves queries about the steps that satisfy one `StepConstraints`.
pub(super) struct QueryContext<'a, 's> {
    pub circuit: &'a mut SymbolicSpec<'s>,
    pub input_constraints: &'a InputConstraints,
    pub feasibility: FeasibilityChecker<'a>,
    /// `None` for a spec without state.
    sequence_search: Option<SequenceSearch<'a>>,
}

impl<'a, 's> QueryContext<'a, 's> {
    pub fn new(circuit: &'a mut SymbolicSpec<'s>, constraints: &'a StepConstraints<'_>) -> QueryContext<'a, 's> {
        let input_constraints = &constraints.input_constraints;
        let sequence_search = constraints.sequential.as_ref().map(|(reachability, final_constraints)| {
            SequenceSearch::new(reachability, final_constraints, &input_constraints.budget)
        });
        QueryContext {
            circuit,
            input_constraints,
            feasibility: FeasibilityChecker::new(input_constraints),
            sequence_search,
        }
    }

    /// Decides for each of `goals` whether some step satisfies it, with a witness if `needs_witness`. With state, the
    /// step must be reachable from the initial state through valid steps.
    pub fn solve_goals(&mut self, goals: &[Lit], needs_witness: bool) -> Vec<QueryResult> {
        let terms = &self.circuit.terms;
        let verdicts = match goals.len() {
            MIN_PARALLEL_GOALS.. => decide_goals(terms, self.input_constraints, goals, &|| {}),
            _ => goals.iter().map(|&goal| self.feasibility.decide_goal(terms, goal)).collect(),
        };
        // With an exact invariant, the single-step verdict is final, and only a witness needs a search.
        let is_exact = self.sequence_search.as_ref().map(|search| search.reachability.is_exact);
        let resolve_verdict = |(&goal, verdict): (&Lit, Verdict)| match (is_exact, &verdict) {
            (Some(false), Verdict::NoDecimal | Verdict::Undecided(_)) => self.search_sequence(goal, verdict),
            (Some(is_exact), Verdict::Feasible(_)) if needs_witness || !is_exact => self.search_sequence(goal, verdict),
            _ => self.resolve_in_one_step(goal, verdict, needs_witness),
        };
        goals.iter().zip(verdicts).map(resolve_verdict).collect()
    }

    fn resolve_in_one_step(&mut self, goal: Lit, verdict: Verdict, needs_witness: bool) -> QueryResult {
        let model = match verdict {
            Verdict::Feasible(_) if needs_witness => self.feasibility.find_witness(&self.circuit.terms, goal),
            other_verdict => Err(other_verdict),
        };
        match model {
            Ok(local_search) => QueryResult::Sat(Some(Witness::from_local_search(self.circuit, local_search, goal))),
            Err(Verdict::Feasible(_) | Verdict::NoDecimal) => QueryResult::Sat(None),
            Err(Verdict::Infeasible) => QueryResult::Unsat(ProofKind::SingleStep),
            Err(Verdict::Undecided(reason)) => QueryResult::Undecided(reason),
        }
    }

    /// Searches for a sequence that ends in `goal`. The search assigns only inputs, so if `goal` reads `observed`
    /// variables, its target is the inputs and state of one single-step model.
    fn search_sequence(&mut self, goal: Lit, verdict: Verdict) -> QueryResult {
        let spec = self.circuit.spec;
        let known_count = spec.variables.iter().filter(|variable| variable.role != Role::Observed).count();
        let reads_observed =
            Cone::default().list_support(&self.circuit.terms, goal).iter().any(|var| var.index() >= known_count);
        let (target, last_values) = match reads_observed.then(|| self.resolve_in_one_step(goal, verdict.clone(), true))
        {
            Some(QueryResult::Sat(Some(step))) => (
                encode_assignment(self.circuit, step.get_last_step()[..known_count].iter().enumerate()),
                step.get_last_step().to_vec(),
            ),
            Some(QueryResult::Undecided(reason)) => return QueryResult::Undecided(reason),
            Some(_) => return QueryResult::Undecided("every model has a value with no finite decimal form".to_owned()),
            None => (
                goal,
                self.circuit
                    .decode_values(self.input_constraints.create_local_search(&self.circuit.terms).get_values()),
            ),
        };
        let hint = if let (Verdict::Feasible(hint), false) = (&verdict, reads_observed) { hint.as_ref() } else { None };
        let search = self.sequence_search.as_mut().expect("a sequence search exists for every spec with state");
        match search.find_sequence(self.circuit, target, hint) {
            QueryResult::Sat(Some(mut witness)) => {
                witness.steps.iter_mut().for_each(|step| step.extend_from_slice(&last_values[known_count..]));
                witness.select_relevant_variables(self.circuit, goal);
                QueryResult::Sat(Some(witness))
            }
            QueryResult::Unsat(_) if reads_observed => search.make_undecided_result(),
            result => result,
        }
    }

    pub fn solve_goal(&mut self, goal: Lit, needs_witness: bool) -> QueryResult {
        self.solve_goals(&[goal], needs_witness).remove(0)
    }

    pub fn is_unsat_in_one_step(&mut self, goal: Lit) -> bool {
        self.feasibility.decide_goal(&self.circuit.terms, goal) == Verdict::Infeasible
    }

    pub fn is_unreachable(&mut self, goal: Lit) -> bool {
        matches!(self.solve_goal(goal, false), QueryResult::Unsat(_))
    }
}
