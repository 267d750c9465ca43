//! A portfolio of reachability procedures, cheapest first: explicit-state search with counterexample-guided alphabet
//! refinement, bounded model checking, and Horn-clause solving.

use super::config::{MAX_CONTINUOUS_REFINEMENTS, MAX_REFINEMENTS, SHALLOW_BMC_DEPTH};
use super::explore::{Explorer, SearchOutcome};
use super::state_set::encode_state_set;
use super::step::{InputVector, State};
use crate::base::number::Number;
use crate::engine::encode::SymbolicSpec;
use crate::smt::solver::{Answer, ResourceLimits, Solver};
use crate::smt::term::TransitionSystem;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reachability {
    /// A trace from the initial state that satisfies the target at its last step.
    Reachable(Vec<InputVector>),
    /// Proved by Z3.
    Unreachable,
    /// Neither a trace within this number of steps nor a proof was found.
    Undecided(usize),
}

/// Returns the reason that suites and findings give for `Reachability::Undecided`.
pub fn format_undecided_reason(max_steps: usize) -> String {
    format!("not reached within {max_steps} steps and the budget")
}

/// The solver and the limits of a reachability search.
pub struct ReachabilitySearch<'a> {
    solver: &'a mut Solver,
    /// The maximum length of a trace.
    max_steps: usize,
    /// The multiplier of the default tick limits.
    factor: f64,
    /// Whether explicit-state search is practical for only a few steps.
    has_state_explosion: bool,
}

impl<'a> ReachabilitySearch<'a> {
    pub fn new(solver: &'a mut Solver, budget: &ResourceLimits, has_state_explosion: bool) -> ReachabilitySearch<'a> {
        ReachabilitySearch { solver, max_steps: budget.max_steps(), factor: budget.factor(), has_state_explosion }
    }

    /// Resets the solver first, because it may have been used with another `TermStore`.
    pub fn decide_reachability(&mut self, circuit: &mut SymbolicSpec<'_>, explorer: &mut Explorer) -> Reachability {
        self.solver.reset_terms();
        let thorough_ticks = Explorer::get_thorough_tick_limit(self.max_steps, self.factor);
        self.explore_with_refinement(
            circuit,
            explorer,
            Explorer::get_initial_tick_limit(self.factor, self.has_state_explosion),
        )
        .or_else(|| {
            self.has_state_explosion.then(|| self.run_bmc(circuit, explorer, self.max_steps.min(SHALLOW_BMC_DEPTH)))?
        })
        .or_else(|| {
            explorer.find_constant_input_trace(circuit, self.max_steps, thorough_ticks).map(Reachability::Reachable)
        })
        .or_else(|| {
            self.solver
                .prove_unreachable(&circuit.terms, &explorer.simulator.system)
                .then_some(Reachability::Unreachable)
        })
        .or_else(|| self.explore_with_refinement(circuit, explorer, thorough_ticks))
        .or_else(|| self.run_bmc(circuit, explorer, self.max_steps))
        .unwrap_or(Reachability::Undecided(self.max_steps))
    }

    /// Returns whether Z3 proves that no reachable state outside `states` satisfies the target of `system`.
    pub fn prove_target_within(
        &mut self,
        circuit: &mut SymbolicSpec<'_>,
        system: &TransitionSystem,
        states: &[State],
    ) -> bool {
        let [is_listed, _] = encode_state_set(&mut circuit.terms, system, states.iter());
        let target = circuit.terms.make_and(system.target, !is_listed);
        self.solver.prove_unreachable(&circuit.terms, &TransitionSystem { target, ..system.clone() })
    }

    fn run_bmc(
        &mut self,
        circuit: &SymbolicSpec<'_>,
        explorer: &mut Explorer,
        max_steps: usize,
    ) -> Option<Reachability> {
        let trace = self.solver.find_trace(&circuit.terms, &explorer.simulator.system, max_steps)?;
        is_valid_trace(circuit, explorer, &trace).then_some(Reachability::Reachable(trace))
    }

    /// Searches until the target is reached, or Z3 proves that no input satisfies it or leaves the explored states.
    /// Each counterexample input is added to the alphabet.
    pub fn explore_with_refinement(
        &mut self,
        circuit: &mut SymbolicSpec<'_>,
        explorer: &mut Explorer,
        tick_limit: u64,
    ) -> Option<Reachability> {
        let max_refinements = if explorer.simulator.system.has_continuous_input(&circuit.terms) {
            MAX_CONTINUOUS_REFINEMENTS
        } else {
            MAX_REFINEMENTS
        };
        for _ in 0..max_refinements {
            match explorer.search_target(circuit, self.max_steps, tick_limit) {
                SearchOutcome::Found(input_vectors) => return Some(Reachability::Reachable(input_vectors)),
                SearchOutcome::LimitReached => return None,
                SearchOutcome::Closed => {}
            }
            let (terms, system) = (&mut circuit.terms, &explorer.simulator.system);
            let [is_explored, is_next_explored] = encode_state_set(terms, system, explorer.iter_states());
            let reaches_new_state = terms.make_and(system.valid, !is_next_explored);
            let counterexample = terms.make_or(system.target, reaches_new_state);
            let goal = terms.make_and(is_explored, counterexample);
            explorer.simulator.resize_tables(terms);
            match self.solver.check_sat(terms, &[is_explored, counterexample]) {
                Answer::Unsat(_) => return Some(Reachability::Unreachable),
                Answer::Sat(values) => {
                    let input_vector = explorer.simulator.concretize_model(circuit, goal, &values)?;
                    explorer.add_input_vector(input_vector).then_some(())?;
                }
                Answer::NoDecimal | Answer::Unknown(_) => return None,
            }
        }
        None
    }
}

fn is_valid_trace(circuit: &SymbolicSpec<'_>, explorer: &mut Explorer, trace: &[InputVector]) -> bool {
    let (simulator, terms) = (&mut explorer.simulator, &circuit.terms);
    let mut state = Some(simulator.get_initial_state());
    trace.iter().all(|input_vector| {
        let loaded = state
            .take()
            .filter(|state| !state.iter().any(Number::exceeds_state_bit_limit))
            .map(|state| simulator.load_step(&state, input_vector));
        state = simulator.compute_next_state(terms);
        loaded.is_some()
    }) && simulator.evaluate_lit(terms, simulator.system.target)
}
