//! Reachability queries: searches for a sequence from the initial state whose last step satisfies a goal.

use super::query_result::{ProofKind, QueryResult};
use super::witness::Witness;
use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::InputConstraints;
use crate::engine::reachability::{
    InputVector, Reachability, ReachabilityModel, ReachabilitySearch, format_undecided_reason,
};
use crate::smt::local_search::Assignment;
use crate::smt::solver::{ResourceLimits, Solver};
use crate::smt::term::Lit;

/// Searches the sequences of valid steps that end in a step which satisfies `final_constraints`.
pub(super) struct SequenceSearch<'a> {
    pub reachability: &'a ReachabilityModel,
    final_constraints: &'a InputConstraints,
    budget: &'a ResourceLimits,
    solver: Solver,
}

impl<'a> SequenceSearch<'a> {
    pub fn new(
        reachability: &'a ReachabilityModel,
        final_constraints: &'a InputConstraints,
        budget: &'a ResourceLimits,
    ) -> SequenceSearch<'a> {
        SequenceSearch { reachability, final_constraints, budget, solver: Solver::new(budget) }
    }

    /// Searches for a sequence that ends in `goal`. `hint` is a model of `goal` at any state. The witness has values
    /// for inputs and state, but none for `observed` variables.
    pub fn find_sequence(
        &mut self,
        circuit: &mut SymbolicSpec<'_>,
        goal: Lit,
        hint: Option<&Assignment>,
    ) -> QueryResult {
        let spec = circuit.spec;
        let mut explorer =
            self.reachability.create_explorer(circuit, self.final_constraints, &spec.initial_state(), goal);
        if let Some(input_vector) = hint.and_then(|values| explorer.simulator.concretize_model(circuit, goal, values)) {
            explorer.add_input_vector(input_vector);
        }
        let mut search = ReachabilitySearch::new(&mut self.solver, self.budget, self.reachability.has_state_explosion);
        let input_vectors = match search.decide_reachability(circuit, &mut explorer) {
            Reachability::Reachable(input_vectors) => input_vectors,
            Reachability::Unreachable => return QueryResult::Unsat(ProofKind::Reachability),
            Reachability::Undecided(_) => return self.make_undecided_result(),
        };
        let target = explorer.simulator.system.target;
        match replay_sequence(circuit, &input_vectors)
            .filter(|witness| witness.to_model(circuit).evaluate_lit(&circuit.terms, target))
        {
            None => {
                QueryResult::Undecided("internal error: the reference evaluator rejected a witness sequence".into())
            }
            witness => QueryResult::Sat(witness),
        }
    }

    pub fn make_undecided_result(&self) -> QueryResult {
        QueryResult::Undecided(format_undecided_reason(self.budget.max_steps()))
    }
}

/// Replays `input_vectors` in the reference evaluator. Returns `None` if a step before the last is invalid.
pub(super) fn replay_sequence(circuit: &SymbolicSpec<'_>, input_vectors: &[InputVector]) -> Option<Witness> {
    let steps: Vec<_> =
        circuit.spec.run(input_vectors.iter().map(|input_vector| circuit.decode_values(input_vector))).collect();
    let has_valid_prefix = steps.iter().rev().skip(1).all(|step| step.illegal().is_none());
    let steps = steps.into_iter().map(|step| step.variables).collect();
    has_valid_prefix.then_some(Witness { steps, relevant_variables: Vec::new(), region: None })
}
