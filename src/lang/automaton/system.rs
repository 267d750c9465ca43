//! Labelled transition systems and their integrity checks.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};

use crate::lang::spec::safety::{ActionId, Safety};

/// The states are the indexes `0..is_final.len()`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TransitionSystem {
    /// The action names, indexed by `ActionId`.
    pub actions: Vec<String>,
    pub initial: usize,
    /// Whether each state is final (accepting).
    pub is_final: Vec<bool>,
    /// Sorted and deduplicated.
    pub transitions: Vec<Transition>,
    /// Whether a run's silent steps must match transitions, which is required if a requirement can observe them.
    /// Otherwise they are skipped, and the system's silent transitions are epsilon transitions.
    pub observes_silent_steps: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Transition {
    pub from: usize,
    pub action: ActionId,
    pub to: usize,
}

/// A failed integrity check.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum IntegrityViolation {
    EntersInitial(Transition),
    LeavesFinal(Transition),
    Unreachable(usize),
    /// A non-final state without outgoing transitions.
    Deadlock(usize),
}

impl TransitionSystem {
    pub fn new(safety: &Safety, initial: usize, is_final: Vec<bool>, mut transitions: Vec<Transition>) -> Self {
        transitions.sort_unstable();
        transitions.dedup();
        let actions = safety.actions.iter().map(|action| action.name.clone()).collect();
        TransitionSystem { actions, initial, is_final, transitions, observes_silent_steps: false }
    }

    pub fn count_states(&self) -> usize {
        self.is_final.len()
    }

    pub fn get_outgoing_transitions(&self, state: usize) -> &[Transition] {
        let suffix = &self.transitions[self.transitions.partition_point(|transition| transition.from < state)..];
        &suffix[..suffix.partition_point(|transition| transition.from == state)]
    }

    /// Returns whether some state lacks a self-loop on `action`. The system must be deterministic.
    pub fn depends_on_action(&self, action: ActionId) -> bool {
        let has_loop = |state| self.transitions.binary_search(&Transition { from: state, action, to: state }).is_ok();
        (self.observes_silent_steps || action != ActionId::SILENT) && !(0..self.count_states()).all(has_loop)
    }

    /// Returns the action names of the transitions, grouped by (source state, target state).
    pub fn group_transitions(&self) -> BTreeMap<(usize, usize), Vec<&str>> {
        let mut edges: BTreeMap<(usize, usize), Vec<&str>> = BTreeMap::new();
        for transition in &self.transitions {
            edges.entry((transition.from, transition.to)).or_default().push(&self.actions[transition.action.index()]);
        }
        edges
    }

    /// Returns the failed integrity checks. If `is_cyclic` is true, transitions may enter the initial state and leave a
    /// final state.
    pub fn check_integrity(&self, is_cyclic: bool) -> Vec<IntegrityViolation> {
        let mut is_reachable = vec![false; self.count_states()];
        let mut worklist = vec![self.initial];
        while let Some(state) = worklist.pop() {
            if !std::mem::replace(&mut is_reachable[state], true) {
                worklist.extend(self.get_outgoing_transitions(state).iter().map(|transition| transition.to));
            }
        }
        let (checked_transitions, states) =
            (|| self.transitions.iter().copied().filter(|_| !is_cyclic), || 0..self.count_states());
        let is_deadlock = |&state: &usize| {
            is_reachable[state] && !self.is_final[state] && self.get_outgoing_transitions(state).is_empty()
        };
        (checked_transitions()
            .filter(|transition| transition.to == self.initial)
            .map(IntegrityViolation::EntersInitial))
        .chain(
            checked_transitions()
                .filter(|transition| self.is_final[transition.from])
                .map(IntegrityViolation::LeavesFinal),
        )
        .chain(states().filter(|&state| !is_reachable[state]).map(IntegrityViolation::Unreachable))
        .chain(states().filter(is_deadlock).map(IntegrityViolation::Deadlock))
        .collect()
    }

    pub fn format_transition(&self, transition: Transition) -> impl fmt::Display {
        format!("{} -{}-> {}", transition.from, self.actions[transition.action.index()], transition.to)
    }

    pub fn format_violation(&self, violation: &IntegrityViolation) -> String {
        match *violation {
            IntegrityViolation::EntersInitial(transition) => {
                format!("{} enters the initial state", self.format_transition(transition))
            }
            IntegrityViolation::LeavesFinal(transition) => {
                format!("{} leaves a final state", self.format_transition(transition))
            }
            IntegrityViolation::Unreachable(state) => format!("state {state} is unreachable"),
            IntegrityViolation::Deadlock(state) => format!("state {state} is not final and has no outgoing transition"),
        }
    }

    /// Writes Graphviz DOT, with double circles for final states. Action names are identifiers, so need no escaping.
    pub fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "digraph oracle {{\n  rankdir=LR;\n  node [shape=circle];")?;
        writeln!(out, "  start [shape=point];\n  start -> {};", self.initial)?;
        for state in (0..self.count_states()).filter(|&state| self.is_final[state]) {
            writeln!(out, "  {state} [shape=doublecircle];")?;
        }
        for ((from, to), actions) in self.group_transitions() {
            writeln!(out, "  {from} -> {to} [label=\"{}\"];", actions.join("\\n"))?;
        }
        writeln!(out, "}}")
    }
}
