//! Simulates a run on a transition system: by table lookup if it is deterministic, and otherwise by NFA simulation on
//! sets of states (Thompson, 1968).

use super::obligation::RunChunk;
use super::verdict::ViolationCause;
use crate::lang::automaton::TransitionSystem;
use crate::lang::spec::safety::ActionId;

/// The dense transition table of a deterministic system.
pub struct TransitionTable {
    row_length: usize,
    /// A state is represented by the offset of its row. The last row is the dead state.
    targets: Vec<u32>,
    finals: Vec<bool>,
    pub initial: u32,
}

impl TransitionTable {
    pub fn new(system: &TransitionSystem) -> TransitionTable {
        let (row_length, state_count) = (system.actions.len(), system.count_states());
        let get_row_offset = |state: usize| (state * row_length) as u32;
        let mut targets = vec![get_row_offset(state_count); (state_count + 1) * row_length];
        for state in (0..state_count).filter(|_| !system.observes_silent_steps) {
            targets[state * row_length + ActionId::SILENT.index()] = get_row_offset(state);
        }
        system.transitions.iter().for_each(|transition| {
            targets[transition.from * row_length + transition.action.index()] = get_row_offset(transition.to)
        });
        TransitionTable {
            row_length,
            targets,
            finals: [&system.is_final[..], &[false]].concat(),
            initial: get_row_offset(system.initial),
        }
    }

    #[inline]
    pub fn get_next_state(&self, state: u32, action: ActionId) -> u32 {
        self.targets[state as usize + action.index()]
    }

    pub fn is_final(&self, state: u32) -> bool {
        self.finals[state as usize / self.row_length]
    }
}

/// Simulates a possibly nondeterministic system. Invariant: a run's state set is closed under silent transitions,
/// unless the system counts them as steps.
pub struct NfaSimulator<'s> {
    system: &'s TransitionSystem,
    /// Indexed by state: the last round in which it was visited.
    visit_rounds: Vec<u64>,
    round: u64,
    next_states: Vec<usize>,
}

impl<'s> NfaSimulator<'s> {
    pub fn new(system: &'s TransitionSystem) -> NfaSimulator<'s> {
        NfaSimulator { system, visit_rounds: vec![0; system.count_states()], round: 0, next_states: Vec::new() }
    }

    /// Advances `states` over `chunk`. If the run has no path, clears `states` and returns the cause.
    pub fn process_chunk(&mut self, states: &mut Vec<usize>, chunk: RunChunk<'_>) -> Option<ViolationCause> {
        if chunk.start_index == 0 {
            self.compute_closure([self.system.initial].into_iter());
            std::mem::swap(states, &mut self.next_states);
        }
        states.first()?;
        let event = chunk.iter_events(0).find(|event| !self.try_step(states, event.action));
        let ends_in_non_final = chunk.is_last && !states.iter().any(|&state| self.system.is_final[state]);
        (event.is_some() || ends_in_non_final).then(|| ViolationCause::NoPath {
            event,
            enabled_actions: self.list_enabled_actions(&std::mem::take(states)),
        })
    }

    /// Advances `states` by `action`. Returns `false`, and leaves `states` unchanged, if no state has that transition.
    fn try_step(&mut self, states: &mut Vec<usize>, action: ActionId) -> bool {
        if action == ActionId::SILENT && !self.system.observes_silent_steps {
            return true;
        }
        let system = self.system;
        let transitions = states.iter().flat_map(|&state| system.get_outgoing_transitions(state));
        self.compute_closure(
            transitions.filter(|transition| transition.action == action).map(|transition| transition.to),
        );
        let has_successor = !self.next_states.is_empty();
        if has_successor {
            std::mem::swap(states, &mut self.next_states);
        }
        has_successor
    }

    /// Sets `next_states` to the epsilon closure of `states`.
    fn compute_closure(&mut self, states: impl Iterator<Item = usize>) {
        self.round += 1;
        self.next_states.clear();
        let mut is_new = |state: &usize| std::mem::replace(&mut self.visit_rounds[*state], self.round) != self.round;
        self.next_states.extend(states.filter(&mut is_new));
        let mut processed_count = 0;
        while let Some(&state) = self.next_states.get(processed_count).filter(|_| !self.system.observes_silent_steps) {
            let silent = self
                .system
                .get_outgoing_transitions(state)
                .iter()
                .take_while(|transition| transition.action == ActionId::SILENT);
            self.next_states.extend(silent.map(|transition| transition.to).filter(&mut is_new));
            processed_count += 1;
        }
    }

    /// Returns the visible actions that are enabled in any of `states`.
    fn list_enabled_actions(&self, states: &[usize]) -> Vec<ActionId> {
        let transitions = states.iter().flat_map(|&state| self.system.get_outgoing_transitions(state));
        let actions = transitions.map(|transition| transition.action).filter(|&action| action != ActionId::SILENT);
        std::collections::BTreeSet::from_iter(actions).into_iter().collect()
    }
}
