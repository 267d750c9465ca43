//! Synchronous product of the requirements' automata, constructed on the fly by breadth-first search.
//!
//! Invariant: no product state contains a violated residual.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::residual::{Residual, ResidualAutomaton};
use crate::lang::spec::safety::{ActionId, Safety};

/// Limits the product's table to `max_states` times this many cells; a state has one per action and per requirement.
const MAX_CELLS_PER_STATE: usize = 1_000;

pub(super) struct ProductBuilder<'s> {
    safety: &'s Safety,
    residuals: ResidualAutomaton,
    action_count: usize,
    max_states: usize,
}

/// Each state is a tuple with one residual per requirement. States are in breadth-first order.
pub(super) struct Product {
    pub states: Vec<Rc<[Residual]>>,
    pub is_accepting: Vec<bool>,
    /// The successor for each state and action; `None` if the action violates a requirement.
    successors: Vec<Vec<Option<u32>>>,
}

impl<'s> ProductBuilder<'s> {
    /// Returns `None` if the formulae exceed the size limit of their decision diagrams.
    pub fn new(safety: &'s Safety, max_states: usize) -> Option<ProductBuilder<'s>> {
        Some(ProductBuilder {
            safety,
            residuals: ResidualAutomaton::new(safety).ok()?,
            action_count: safety.actions.len(),
            max_states,
        })
    }

    /// Returns the product of the requirements at `indexes`, unless it has more than `max_states` states.
    pub fn build_for_requirements(&mut self, indexes: &[usize]) -> Option<Product> {
        let start = indexes
            .iter()
            .map(|&index| self.residuals.get_initial_residual(self.safety.requirements[index].formula, true));
        let start: Vec<Residual> = start.collect::<Result<_, _>>().ok()?;
        self.build_product(&start, false)
    }

    /// Builds the product from `start`, or returns `None` if a size limit is exceeded. If `stops_at_accepting` is true,
    /// stops at the first accepting state.
    pub fn build_product(&mut self, start: &[Residual], stops_at_accepting: bool) -> Option<Product> {
        let mut product = Product { states: vec![start.into()], is_accepting: Vec::new(), successors: Vec::new() };
        let mut state_ids = FxHashMap::from_iter([(product.states[0].clone(), 0)]);
        let mut successor = Vec::new();
        while let Some(state) = product.states.get(product.successors.len()).cloned() {
            let cell_count = product.states.len() * (self.action_count + start.len());
            if product.states.len() > self.max_states
                || cell_count > self.max_states.saturating_mul(MAX_CELLS_PER_STATE)
            {
                return None;
            }
            product.is_accepting.push(state.iter().all(|&residual| self.residuals.is_accepting(residual)));
            if stops_at_accepting && product.is_accepting.last() == Some(&true) {
                break;
            }
            let mut row = Vec::with_capacity(self.action_count);
            for action in (0..self.action_count).map(ActionId::new) {
                successor.clear();
                for &residual in state.iter() {
                    successor.push(self.residuals.get_successor(residual, action).ok()?);
                }
                row.push((!successor.contains(&Residual::VIOLATED)).then(|| {
                    state_ids.get(&successor[..]).copied().unwrap_or_else(|| {
                        let (id, state) = (product.states.len() as u32, Rc::<[Residual]>::from(&successor[..]));
                        product.states.push(state.clone());
                        state_ids.insert(state, id);
                        id
                    })
                }));
            }
            product.successors.push(row);
        }
        Some(product)
    }
}

impl Product {
    pub fn list_successors(&self, state: usize) -> impl Iterator<Item = (ActionId, usize)> {
        let row = self.successors[state].iter().enumerate();
        row.filter_map(|(action, next)| Some((ActionId::new(action), (*next)? as usize)))
    }

    /// Returns, for each state, whether an accepting state is reachable from it.
    pub fn find_live_states(&self) -> Vec<bool> {
        let mut predecessors = vec![Vec::new(); self.states.len()];
        for state in 0..self.states.len() {
            self.list_successors(state).for_each(|(_, next)| predecessors[next].push(state as u32));
        }
        let mut live = self.is_accepting.clone();
        let mut worklist: Vec<usize> = (0..live.len()).filter(|&state| live[state]).collect();
        while let Some(state) = worklist.pop() {
            let predecessors = predecessors[state].iter().map(|&predecessor| predecessor as usize);
            worklist.extend(predecessors.filter(|&predecessor| !std::mem::replace(&mut live[predecessor], true)));
        }
        live
    }

    /// Returns a shortest action sequence from the initial state to `state`.
    pub fn find_shortest_run(&self, mut state: usize) -> Vec<ActionId> {
        let mut parent_edges = vec![None; self.states.len()];
        for from in 0..state {
            self.list_successors(from).for_each(|(action, next)| _ = parent_edges[next].get_or_insert((from, action)));
        }
        let mut run = Vec::new();
        while let Some((from, action)) = parent_edges[state].filter(|_| state > 0) {
            run.push(action);
            state = from;
        }
        run.reverse();
        run
    }
}
