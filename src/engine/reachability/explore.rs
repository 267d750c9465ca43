//! Explicit-state breadth-first search. Invariant: each edge is a valid step, labelled with its input vector.

use rustc_hash::FxHashMap;

use super::config::{
    MAX_STATES_PER_STEP, MIN_STATE_LIMIT, QUICK_SEARCH_TICKS, STATE_EXPLOSION_TICK_DIVISOR, THOROUGH_TICKS_PER_STEP,
};
use super::step::{InputVector, State, StepSimulator};
use crate::base::number::Number;
use crate::engine::encode::SymbolicSpec;
use crate::lang::spec::Value;
use crate::smt::term::Lit;

struct StateNode {
    state: State,
    /// The predecessor node and the input vector by which this node was first reached.
    parent: Option<(usize, usize)>,
    depth: usize,
    /// Each successor node, with one input vector that leads to it.
    edges: Vec<(usize, usize)>,
    /// The length of the alphabet prefix applied at this node; `None` before its first expansion.
    expanded_count: Option<usize>,
}

/// The explored state graph. Node 0 is the initial state.
pub struct Explorer {
    pub simulator: StepSimulator,
    nodes: Vec<StateNode>,
    node_indexes: FxHashMap<State, usize>,
    input_vectors: Vec<InputVector>,
    /// The indexes of the input vectors that are applied at every state.
    alphabet: Vec<usize>,
    /// Goals for which an input vector is solved at every state.
    steering_goals: Vec<Lit>,
    /// Every node with a lower index has been expanded.
    cursor: usize,
    /// A node and an input vector that satisfy the target.
    target_edge: Option<(usize, usize)>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum SearchOutcome {
    /// A trace that satisfies the target at its last step.
    Found(Vec<InputVector>),
    /// The explored states are closed under the alphabet.
    Closed,
    LimitReached,
}

impl Explorer {
    pub fn new(simulator: StepSimulator, alphabet: &[InputVector], steering_goals: Vec<Lit>) -> Explorer {
        let (start, input_vectors, node_indexes) =
            (simulator.get_initial_state(), alphabet.to_vec(), FxHashMap::default());
        let alphabet = (0..input_vectors.len()).collect();
        let mut explorer = Explorer {
            simulator,
            nodes: Vec::new(),
            node_indexes,
            input_vectors,
            alphabet,
            steering_goals,
            cursor: 0,
            target_edge: None,
        };
        explorer.intern_state(start);
        explorer
    }

    pub fn get_quick_tick_limit(factor: f64) -> u64 {
        (QUICK_SEARCH_TICKS * factor) as u64
    }

    /// With state explosion, a search succeeds early or not at all, so the limit is lower.
    pub fn get_initial_tick_limit(factor: f64, has_state_explosion: bool) -> u64 {
        Explorer::get_quick_tick_limit(factor) / if has_state_explosion { STATE_EXPLOSION_TICK_DIVISOR } else { 1 }
    }

    pub fn get_thorough_tick_limit(max_steps: usize, factor: f64) -> u64 {
        Explorer::get_quick_tick_limit(factor).max((THOROUGH_TICKS_PER_STEP * max_steps as f64 * factor) as u64)
    }

    pub fn get_state_limit(max_steps: usize) -> usize {
        MIN_STATE_LIMIT.max(MAX_STATES_PER_STEP * max_steps)
    }

    /// Returns a trace of at most `max_steps` steps to the target, if one is found within `tick_limit`.
    pub fn find_trace(
        &mut self,
        circuit: &SymbolicSpec<'_>,
        max_steps: usize,
        tick_limit: u64,
    ) -> Option<Vec<InputVector>> {
        match self.search_target(circuit, max_steps, tick_limit) {
            SearchOutcome::Found(trace) => Some(trace),
            SearchOutcome::Closed | SearchOutcome::LimitReached => None,
        }
    }

    pub fn iter_states(&self) -> impl ExactSizeIterator<Item = &State> {
        self.nodes.iter().map(|node| &node.state)
    }

    /// Returns an input vector that satisfies as many of `goals` as possible at `node`. It prefers the successor of
    /// greatest depth, which would be the most expensive to reach again.
    pub fn solve_toward_deepest(
        &mut self,
        circuit: &SymbolicSpec<'_>,
        node: usize,
        goals: impl IntoIterator<Item = Lit>,
        soft_goals: &[Lit],
    ) -> Option<InputVector> {
        let (edges, state) = (self.expand_node(circuit, node).to_vec(), self.nodes[node].state.clone());
        let solved = self.simulator.solve_input(circuit, &state, goals, soft_goals)?;
        let deepest = edges.iter().rev().max_by_key(|(next, _)| self.nodes[*next].depth);
        let biased = deepest
            .map(|&(_, input_vector)| self.simulator.bias_input(&circuit.terms, &self.input_vectors[input_vector]));
        biased.into_iter().chain([solved]).max_by_key(|input_vector| {
            self.simulator.load_step(&state, input_vector);
            self.simulator
                .compute_next_state(&circuit.terms)
                .and_then(|next| self.node_indexes.get(&next))
                .map(|&next| self.nodes[next].depth)
        })
    }

    pub fn get_input_vector(&self, input_vector: usize) -> &InputVector {
        &self.input_vectors[input_vector]
    }

    pub fn list_alphabet(&self) -> Vec<InputVector> {
        self.alphabet.iter().map(|&input_vector| self.input_vectors[input_vector].clone()).collect()
    }

    /// Adds `input_vector` to the alphabet, and returns `false` if it was already present.
    pub fn add_input_vector(&mut self, input_vector: InputVector) -> bool {
        let is_new = self.alphabet.iter().all(|&existing| self.input_vectors[existing] != input_vector);
        if is_new {
            self.alphabet.push(self.input_vectors.len());
            self.input_vectors.push(input_vector);
            self.cursor = 0;
        }
        is_new
    }

    pub fn intern_state(&mut self, state: State) -> usize {
        self.insert_node(state, None)
    }

    fn insert_node(&mut self, state: State, parent: Option<(usize, usize)>) -> usize {
        *self.node_indexes.entry(state).or_insert_with_key(|state| {
            let depth = parent.map_or(0, |(node, _)| self.nodes[node].depth + 1);
            self.nodes.push(StateNode { state: state.clone(), parent, depth, edges: Vec::new(), expanded_count: None });
            self.nodes.len() - 1
        })
    }

    /// Returns a trace that repeats one input vector from the initial state and then satisfies the target. This reaches
    /// depths that breadth-first search cannot under unbounded branching. All vectors advance in lockstep, so the trace
    /// is the shortest of this form.
    pub(super) fn find_constant_input_trace(
        &mut self,
        circuit: &SymbolicSpec<'_>,
        max_steps: usize,
        tick_limit: u64,
    ) -> Option<Vec<InputVector>> {
        let (mut input_vectors, simulator) = (self.list_alphabet(), &mut self.simulator);
        if simulator.system.has_continuous_state(&circuit.terms) {
            input_vectors = add_boundary_vectors(circuit, input_vectors);
        }
        let mut candidates: Vec<(InputVector, State)> =
            input_vectors.into_iter().map(|input_vector| (input_vector, simulator.get_initial_state())).collect();
        let final_tick = simulator.get_ticks() + tick_limit;
        for repeat_count in 0..max_steps {
            for (input_vector, state) in &candidates {
                if let Some(last) = simulator.solve_input(circuit, state, [simulator.system.target], &[]) {
                    return Some(std::iter::repeat_n(input_vector.clone(), repeat_count).chain([last]).collect());
                }
            }
            candidates.retain_mut(|(input_vector, state)| {
                simulator.load_step(state, input_vector);
                let next = simulator
                    .compute_next_state(&circuit.terms)
                    .filter(|next| next != state && !next.iter().any(Number::exceeds_state_bit_limit));
                next.map(|next| *state = next).is_some()
            });
            if candidates.is_empty() || simulator.get_ticks() > final_tick {
                break;
            }
        }
        None
    }

    pub fn is_limit_exceeded(&self, max_steps: usize, tick_limit: u64) -> bool {
        self.simulator.get_ticks() > tick_limit || self.nodes.len() > Explorer::get_state_limit(max_steps)
    }

    /// Continues the search until the target is reached within `max_steps`, or the total ticks exceed `tick_limit`.
    pub(super) fn search_target(
        &mut self,
        circuit: &SymbolicSpec<'_>,
        max_steps: usize,
        tick_limit: u64,
    ) -> SearchOutcome {
        while self.target_edge.is_none()
            && self.cursor < self.nodes.len()
            && !self.is_limit_exceeded(max_steps, tick_limit)
        {
            if self.nodes[self.cursor].depth < max_steps {
                self.expand_node(circuit, self.cursor);
            }
            self.cursor += 1;
        }
        match self.target_edge {
            Some(last) => {
                let path = std::iter::successors(Some(last), |&(node, _)| self.nodes[node].parent);
                let mut input_vectors: Vec<InputVector> =
                    path.map(|(_, input_vector)| self.input_vectors[input_vector].clone()).collect();
                input_vectors.reverse();
                SearchOutcome::Found(input_vectors)
            }
            None if self.nodes.iter().all(|node| node.expanded_count == Some(self.alphabet.len())) => {
                SearchOutcome::Closed
            }
            None => SearchOutcome::LimitReached,
        }
    }

    /// Returns the successors of `node`, each with the index of an input vector that leads to it.
    pub fn expand_node(&mut self, circuit: &SymbolicSpec<'_>, node: usize) -> &[(usize, usize)] {
        if self.nodes[node].state.iter().any(Number::exceeds_state_bit_limit) {
            return &[];
        }
        let (state, expanded_count) =
            (self.nodes[node].state.clone(), self.nodes[node].expanded_count.replace(self.alphabet.len()));
        let (target, first_solved) = (self.simulator.system.target, self.input_vectors.len());
        if expanded_count.is_none() {
            let goals =
                [target].into_iter().chain(self.steering_goals.iter().copied()).filter(|&goal| goal != Lit::FALSE);
            self.input_vectors
                .extend(goals.filter_map(|goal| self.simulator.solve_input(circuit, &state, [goal], &[])));
        }
        let input_vectors: Vec<usize> = (first_solved..self.input_vectors.len())
            .chain(self.alphabet[expanded_count.unwrap_or(0)..].iter().copied())
            .collect();
        for input_vector in input_vectors {
            self.simulator.load_step(&state, &self.input_vectors[input_vector]);
            if self.target_edge.is_none() && self.simulator.evaluate_lit(&circuit.terms, target) {
                self.target_edge = Some((node, input_vector));
            }
            if let Some(next) = self
                .simulator
                .compute_next_state(&circuit.terms)
                .map(|next| self.insert_node(next, Some((node, input_vector))))
                && self.nodes[node].edges.iter().all(|&(existing, _)| existing != next)
            {
                self.nodes[node].edges.push((next, input_vector));
            }
        }
        &self.nodes[node].edges
    }
}

/// Adds to `input_vectors` a copy of each with its numbers at their upper bounds, and one at their lower bounds. These
/// saturate an accumulator fastest.
fn add_boundary_vectors(circuit: &SymbolicSpec<'_>, mut input_vectors: Vec<InputVector>) -> Vec<InputVector> {
    for (index, is_high) in (0..input_vectors.len()).flat_map(|index| [(index, true), (index, false)]) {
        let mut input_vector = input_vectors[index].clone();
        for ((value, input), encoding) in input_vector.iter_mut().zip(circuit.spec.get_inputs()).zip(&circuit.encodings)
        {
            let bound = if is_high { &input.ty.get_domain().high } else { &input.ty.get_domain().low };
            let bound = bound
                .as_ref()
                .map(|bound| Value::Number(bound.value.clone()))
                .filter(|bound| input.ty.contains_value(bound));
            *value = bound.map_or_else(|| value.clone(), |bound| encoding.encode(&bound));
        }
        if !input_vectors.contains(&input_vector) {
            input_vectors.push(input_vector);
        }
    }
    input_vectors
}
