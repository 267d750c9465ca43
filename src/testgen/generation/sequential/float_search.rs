//! Breadth-first search of the product of the exact and the float programs, original and mutant, for a goal whose
//! shortest exact run is invalid in floating point. It starts from every prefix of that run, the longest first.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashSet;

use super::simulation::Sequence;
use super::targeted_search::TargetedSearch;
use crate::base::number::Number;
use crate::engine::reachability::{InputVector, ReachabilitySearch};
use crate::lang::fault::{FaultSimulator, Mutant, ProgramState};
use crate::smt::solver::Solver;
use crate::testgen::generation::GoalStatus;
use crate::testgen::generation::config::{MAX_FLOAT_STATES, PERTURBATION_COUNT};

struct SearchNode {
    /// The registers of the exact miter.
    registers: Vec<Number>,
    states: Vec<ProgramState>,
    mutant: Option<Mutant>,
    parent: Option<(usize, InputVector)>,
    depth: usize,
}

impl TargetedSearch<'_> {
    /// Returns a sequence that meets `goal` in every translation, or the reason why there is none.
    pub fn search_floats(
        &self,
        simulator: &FaultSimulator<'_>,
        goal: usize,
        run: &[InputVector],
    ) -> Result<Sequence, GoalStatus> {
        let (spec, fault, activation) = (self.circuit.spec, self.goals[goal].fault, self.goals[goal].lit);
        if fault.is_some_and(|fault| simulator.is_lost_in_rounding(fault)) {
            return Err(GoalStatus::NoFloat);
        }
        let mutant_start = fault.map_or_else(Vec::new, |fault| fault.get_initial_state(spec));
        let (mut circuit, mut explorer) = self.create_explorer(goal, [&spec.initial_state(), &mutant_start]);
        let (alphabet, stepper) = (explorer.list_alphabet(), &mut explorer.simulator);
        let (registers, states) = (stepper.get_initial_state(), simulator.get_initial_states());
        let mutant = fault.map(|fault| simulator.create_mutant(fault));
        let mut nodes = vec![SearchNode { registers, states, mutant, parent: None, depth: 0 }];
        let (mut visited, mut queue, mut prefix) = (FxHashSet::default(), VecDeque::from([0]), run.iter());
        let (mut is_truncated, mut prefix_end) = (false, Some(0));
        // The states of the miter in which the exact goal was met.
        let mut target_states = BTreeSet::new();
        let max_states = run.len() + (MAX_FLOAT_STATES * self.input_constraints.budget.factor()) as usize;
        loop {
            let next_prefix_step = prefix_end.take().zip(prefix.next());
            let (index, inputs) = match next_prefix_step {
                Some((index, input)) => (index, vec![input.clone()]),
                None => {
                    let Some(index) = queue.pop_front() else { break };
                    let mut inputs = Vec::new();
                    for lit in [stepper.system.target, activation] {
                        if let Some(input) = stepper.solve_input(&circuit, &nodes[index].registers, [lit], &[]) {
                            inputs.push(input);
                            inputs.extend(
                                (0..PERTURBATION_COUNT).map_while(|seed| stepper.perturb_last_input(&circuit, seed)),
                            );
                        }
                    }
                    (index, [inputs, alphabet.clone()].concat())
                }
            };
            for input in inputs {
                let node = &nodes[index];
                stepper.load_step(&node.registers, &input);
                let Some(registers) = stepper.compute_next_state(&circuit.terms) else { continue };
                if stepper.evaluate_lit(&circuit.terms, stepper.system.target) {
                    target_states.insert(node.registers.clone());
                }
                let (step, mut mutant) =
                    (simulator.simulate_step(&circuit.decode_values(&input), &node.states), node.mutant.clone());
                mutant.iter_mut().for_each(|mutant| simulator.advance_mutant(mutant, &step, true));
                let is_met = mutant.as_ref().map_or_else(
                    || stepper.evaluate_lit(&circuit.terms, activation) && step.observes(spec, self.goals[goal].node),
                    Mutant::is_detected,
                );
                if is_met {
                    let path = std::iter::successors(Some((index, &input)), |(index, _)| {
                        nodes[*index].parent.as_ref().map(|(parent, input)| (*parent, input))
                    });
                    return Ok(path
                        .map(|(_, input)| circuit.decode_values(input))
                        .collect::<Vec<_>>()
                        .into_iter()
                        .rev()
                        .collect());
                }
                let (states, depth) = (step.get_next_states(), node.depth + 1);
                let key = (states.clone(), mutant.as_ref().map(Mutant::get_states));
                let is_new = step.is_defined && visited.insert(key);
                let is_beyond_limits = depth >= self.max_steps
                    || nodes.len() >= max_states
                    || registers.iter().any(Number::exceeds_state_bit_limit);
                is_truncated |= is_new && is_beyond_limits;
                if is_new && !is_beyond_limits {
                    if next_prefix_step.is_some() {
                        prefix_end = Some(nodes.len());
                        queue.push_front(nodes.len());
                    } else {
                        queue.push_back(nodes.len());
                    }
                    nodes.push(SearchNode { registers, states, mutant, parent: Some((index, input)), depth });
                }
            }
        }
        // With unbounded state the search never ends, but an invariant may prove that only the states tried meet the
        // goal.
        let (budget, target_states) = (&self.input_constraints.budget, Vec::from_iter(target_states));
        let is_exhausted = !is_truncated
            || nodes.len() < max_states
                && ReachabilitySearch::new(&mut Solver::new(budget), budget, false).prove_target_within(
                    &mut circuit,
                    &stepper.system,
                    &target_states,
                );
        let reason = || format!("{} rounding invalidates each sequence that was tried", spec.arithmetic);
        Err(if is_exhausted { GoalStatus::NoFloat } else { GoalStatus::Undecided(reason().into()) })
    }
}
