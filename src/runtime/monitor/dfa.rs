//! A DFA for one requirement, whose states are formula residuals (derivatives; Brzozowski, 1964).
//!
//! It cannot identify triggers, but quickly decides whether a run satisfies the requirement. It also finds the last
//! step that ends in the initial state: no earlier step can have triggered an open obligation.

use rustc_hash::FxHashMap;

use super::error::MonitorError;
use crate::lang::automaton::{Residual, ResidualAutomaton};
use crate::lang::spec::safety::{ActionId, FormulaId, Safety};

const MAX_STATES: usize = 256;

/// A state is represented by the offset of its row. The initial state is 0.
pub struct MonitorDfa {
    /// Each row has the target state for each action, followed by 1 if the state is accepting and 0 otherwise.
    table: Vec<u32>,
    action_count: usize,
}

/// Builds a DFA for each requirement; `None` if it exceeds `MAX_STATES` or is trivially false.
pub fn build_dfas(safety: &Safety) -> Result<Vec<Option<MonitorDfa>>, MonitorError> {
    // A separate store, so that oversized DFAs do not count towards the monitor's residual limit.
    let mut residuals = ResidualAutomaton::new(safety)?;
    Ok(safety
        .requirements
        .iter()
        .map(|requirement| MonitorDfa::new(safety, &mut residuals, requirement.formula))
        .collect())
}

impl MonitorDfa {
    fn new(safety: &Safety, residuals: &mut ResidualAutomaton, formula: FormulaId) -> Option<MonitorDfa> {
        let start = residuals.get_initial_residual(formula, true).ok().filter(|&start| start != Residual::VIOLATED)?;
        let (action_count, mut states, mut table) = (safety.actions.len(), vec![start], Vec::new());
        let mut row_offsets = FxHashMap::from_iter([(start, 0)]);
        for state_index in 0..=MAX_STATES {
            let Some(&state) = states.get(state_index) else {
                return Some(MonitorDfa { table, action_count });
            };
            for action in safety.list_action_ids() {
                let successor = residuals.get_successor(state, action).ok()?;
                table.push(*row_offsets.entry(successor).or_insert_with(|| {
                    states.push(successor);
                    ((states.len() - 1) * (action_count + 1)) as u32
                }));
            }
            table.push(residuals.is_accepting(state).into());
        }
        None
    }

    /// Advances `state` over `steps`. Returns the length of the longest non-empty prefix that ends in the initial
    /// state.
    pub fn process_steps(&self, state: &mut u32, steps: &[(ActionId, u64)]) -> Option<usize> {
        let mut prefix_length = 0;
        *state = steps.iter().zip(1..).fold(*state, |state, (&(action, _), count)| {
            let next = self.table[state as usize + action.index()];
            prefix_length = if next == 0 { count } else { prefix_length };
            next
        });
        (prefix_length > 0).then_some(prefix_length)
    }

    pub fn is_accepting(&self, state: u32) -> bool {
        self.table[state as usize + self.action_count] == 1
    }
}
