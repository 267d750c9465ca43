//! A greedy transition tour: takes the shortest known path to the next open goal, and resets only where that saves more
//! than the cost of a reset.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::simulation::SequentialFaultSimulator;
use crate::engine::encode::SymbolicSpec;
use crate::engine::reachability::{Explorer, InputVector};
use crate::smt::term::Lit;
use crate::testgen::generation::Progress;
use crate::testgen::generation::config::{RESET_COST, TOUR_TICKS_PER_GOAL};

/// The first goal of a state in which no step meets any.
const EXHAUSTED: usize = usize::MAX;

pub(super) struct TransitionTour<'a> {
    pub circuit: &'a SymbolicSpec<'a>,
    /// For each goal, the condition under which one step meets it at a result, with the mutant uninfected.
    pub direct_lits: &'a [Lit],
    pub explorer: Explorer,
    pub max_steps: usize,
    /// The explorer's tick count at which the tour ends.
    pub tick_limit: u64,
    /// Boundary conditions that no step has satisfied. A step satisfies them where its goals leave a choice.
    pub soft_goals: Vec<Lit>,
    /// For each state, the goal below which no single step meets an open one. The set of open goals only shrinks, so
    /// this stays true.
    pub first_goals: FxHashMap<usize, usize>,
}

impl TransitionTour<'_> {
    pub fn run_tour(&mut self, simulation: &mut SequentialFaultSimulator<'_>, progress: &dyn Progress) {
        loop {
            let current = self.get_current_node(simulation);
            let from_current = self.find_nearest_goal(
                simulation,
                current,
                self.max_steps.saturating_sub(simulation.count_current_steps()),
            );
            let bound =
                from_current.as_ref().map_or(self.max_steps, |(_, path)| path.len().saturating_sub(RESET_COST + 1));
            let from_initial = self.find_nearest_goal(simulation, 0, bound).inspect(|_| simulation.start_sequence());
            let Some((goal_node, path)) = from_initial.or(from_current) else { return };
            let open_count = simulation.open.len();
            let (mut has_met_goal, mut last_met) = (false, None);
            for input in &path {
                last_met = simulation.simulate_step(self.circuit.decode_values(input));
                has_met_goal |= last_met.is_some();
                self.soft_goals.retain(|&soft_goal| !simulation.is_satisfied(soft_goal));
            }
            let first_goal = self.first_goals.entry(goal_node).or_default();
            *first_goal = if has_met_goal { last_met.unwrap_or(0).max(*first_goal) } else { EXHAUSTED };
            self.tick_limit += TOUR_TICKS_PER_GOAL * (open_count - simulation.open.len()) as u64;
            progress.advance(open_count - simulation.open.len());
        }
    }

    fn get_current_node(&mut self, simulation: &SequentialFaultSimulator<'_>) -> usize {
        let encodings = &self.circuit.encodings[self.circuit.spec.get_inputs().len()..];
        self.explorer.intern_state(
            encodings.iter().zip(&simulation.state).map(|(encoding, value)| encoding.encode(value)).collect(),
        )
    }

    /// Breadth-first search from `start`: returns the nearest node in which an open goal is met, and at most
    /// `max_steps` input vectors that reach it and meet the goal.
    fn find_nearest_goal(
        &mut self,
        simulation: &SequentialFaultSimulator<'_>,
        start: usize,
        max_steps: usize,
    ) -> Option<(usize, Vec<InputVector>)> {
        let (mut queue, mut predecessors) = (VecDeque::from([(start, 1)]), FxHashMap::from_iter([(start, None)]));
        while let Some((node, length)) = queue.pop_front() {
            if length > max_steps || self.explorer.is_limit_exceeded(2 * self.max_steps, self.tick_limit) {
                return None;
            }
            let first_goal = self.first_goals.get(&node).copied().unwrap_or(0);
            if first_goal != EXHAUSTED {
                if let Some(last) = self.explorer.solve_toward_deepest(
                    self.circuit,
                    node,
                    simulation.list_direct_lits(self.direct_lits, first_goal),
                    &self.soft_goals,
                ) {
                    let edges = std::iter::successors(predecessors[&node], |&(previous, _): &(usize, usize)| {
                        predecessors[&previous]
                    });
                    let mut path: Vec<InputVector> = [last]
                        .into_iter()
                        .chain(edges.map(|(_, input)| self.explorer.get_input_vector(input).clone()))
                        .collect();
                    path.reverse();
                    return Some((node, path));
                }
                self.first_goals.insert(node, EXHAUSTED);
            }
            for &(next, input) in self.explorer.expand_node(self.circuit, node) {
                predecessors.entry(next).or_insert_with(|| {
                    queue.push_back((next, length + 1));
                    Some((node, input))
                });
            }
        }
        None
    }
}
