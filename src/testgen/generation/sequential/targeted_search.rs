//! Targeted search: one reachability query on the sequential miter of each goal that the transition tour did not meet.

use std::cmp::Reverse;

use super::simulation::SequentialFaultSimulator;
use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::{InputConstraints, map_chunks};
use crate::engine::reachability::{Explorer, InputVector, Miter, Reachability, ReachabilityModel, ReachabilitySearch};
use crate::lang::spec::Value;
use crate::smt::solver::Solver;
use crate::testgen::generation::Progress;
use crate::testgen::generation::config::{RESET_COST, SEARCH_BATCH_SIZE};
use crate::testgen::generation::problem::Goal;

pub(super) struct TargetedSearch<'a> {
    pub circuit: &'a SymbolicSpec<'a>,
    pub input_constraints: &'a InputConstraints,
    pub reachability: &'a ReachabilityModel,
    pub goals: &'a [Goal<'a>],
    /// For each goal, an input vector from Z3 that activates it in some state.
    pub hints: Vec<Option<InputVector>>,
    pub max_steps: usize,
}

impl<'a> TargetedSearch<'a> {
    /// Appends steps for each reachable goal of `goals`, and returns the outcome of each search.
    pub fn search_goals(
        &self,
        simulation: &mut SequentialFaultSimulator<'_>,
        goals: &[usize],
        progress: &dyn Progress,
    ) -> Vec<(usize, Reachability)> {
        progress.begin("searching for sequences", goals.len());
        let (mut outcomes, mut remaining) = (Vec::new(), goals.to_vec());
        // The run for one goal meets many adjacent goals, so each batch samples goals from the whole spec.
        while !remaining.is_empty() {
            let (previous_count, stride) = (remaining.len(), remaining.len().div_ceil(SEARCH_BATCH_SIZE));
            let batch: Vec<usize> = remaining.iter().copied().step_by(stride).collect();
            outcomes.extend(self.search_batch(simulation, &batch));
            remaining.retain(|goal| simulation.is_open(*goal) && !batch.contains(goal));
            progress.advance(previous_count - remaining.len());
        }
        outcomes
    }

    fn search_batch(
        &self,
        simulation: &mut SequentialFaultSimulator<'_>,
        goals: &[usize],
    ) -> Vec<(usize, Reachability)> {
        let (spec, budget) = (self.circuit.spec, &self.input_constraints.budget);
        let mut outcomes = map_chunks(goals, 2, |chunk| {
            let mut solver = Solver::new(budget);
            let reach = |&goal: &usize| {
                let _span =
                    tracing::debug_span!("pursue", fault = self.goals[goal].fault.map(|fault| fault.describe(spec)))
                        .entered();
                let mutant_state = self.goals[goal].fault.map_or_else(Vec::new, |fault| fault.get_initial_state(spec));
                let (mut circuit, mut explorer) = self.create_explorer(goal, [&spec.initial_state(), &mutant_state]);
                let explicit_run = explorer
                    .find_trace(
                        &circuit,
                        self.max_steps,
                        Explorer::get_initial_tick_limit(budget.factor(), self.reachability.has_state_explosion),
                    )
                    .or_else(|| self.extend_current_sequence(simulation, goal));
                let outcome = match (explicit_run, self.goals[goal].fault) {
                    (Some(run), _) => Reachability::Reachable(run),
                    (None, Some(fault))
                        if Miter::new(self.circuit, fault).prove_equivalence(
                            self.reachability,
                            &mutant_state,
                            &mut solver,
                        ) =>
                    {
                        Reachability::Unreachable
                    }
                    (None, _) => ReachabilitySearch::new(&mut solver, budget, self.reachability.has_state_explosion)
                        .decide_reachability(&mut circuit, &mut explorer),
                };
                (goal, outcome)
            };
            chunk.iter().map(reach).collect()
        });
        // Long runs come first, because they meet the most other goals.
        outcomes.sort_by_key(|(_, reached)| {
            Reverse(if let Reachability::Reachable(run) = reached { run.len() } else { 0 })
        });
        for (goal, reached) in &outcomes {
            if let (Reachability::Reachable(initial_run), true) = (reached, simulation.is_open(*goal)) {
                let run = self
                    .search_from_current_state(simulation, *goal, initial_run.len() + RESET_COST)
                    .unwrap_or_else(|| {
                        simulation.start_sequence();
                        initial_run.clone()
                    });
                for input in &run {
                    simulation.simulate_step(self.circuit.decode_values(input));
                }
            }
        }
        outcomes
    }

    /// Returns the current sequence, extended to meet `goal`. After a long delay the miter has too many states for a
    /// search from the initial state, and the current sequence is often near the goal.
    fn extend_current_sequence(
        &self,
        simulation: &SequentialFaultSimulator<'_>,
        goal: usize,
    ) -> Option<Vec<InputVector>> {
        let current = simulation.sequences.last().filter(|steps| !steps.is_empty())?;
        let extension = self.search_from_current_state(simulation, goal, self.max_steps)?;
        let inputs = current.iter().map(|inputs| self.circuit.encode_values(inputs)[..inputs.len()].to_vec());
        Some(inputs.chain(extension).collect())
    }

    /// Returns at most `max_steps` steps that meet `goal` from the end of the current sequence.
    fn search_from_current_state(
        &self,
        simulation: &SequentialFaultSimulator<'_>,
        goal: usize,
        max_steps: usize,
    ) -> Option<Vec<InputVector>> {
        let (circuit, mut explorer) =
            self.create_explorer(goal, [&simulation.state, &simulation.get_mutant_state(goal)]);
        explorer.find_trace(
            &circuit,
            max_steps.min(self.max_steps.saturating_sub(simulation.count_current_steps())),
            Explorer::get_initial_tick_limit(
                self.input_constraints.budget.factor(),
                self.reachability.has_state_explosion,
            ),
        )
    }

    pub fn create_explorer(&self, goal: usize, start_states: [&[Value]; 2]) -> (SymbolicSpec<'a>, Explorer) {
        let (Goal { fault, lit: activation, .. }, hint) = (self.goals[goal], self.hints[goal].as_ref());
        let (circuit, mut explorer) = match fault {
            Some(fault) => {
                let mut miter = Miter::new(self.circuit, fault);
                let explorer =
                    miter.create_explorer(self.reachability, self.input_constraints, start_states, activation);
                (miter.circuit, explorer)
            }
            None => {
                let mut circuit = self.circuit.clone();
                let explorer = self.reachability.create_explorer(
                    &mut circuit,
                    self.input_constraints,
                    start_states[0],
                    activation,
                );
                (circuit, explorer)
            }
        };
        if let Some(hint) = hint {
            explorer.add_input_vector(hint.clone());
        }
        (circuit, explorer)
    }
}
