//! Explicit-state ACTL model checking by state labelling (Clarke, Emerson and Sistla, 1986).
//!
//! Invariant: the operands of a formula are labelled before the formula. Each formula takes time linear in the size of
//! the transition system.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::trigger::{FormulaLiteral, add_trigger_formulas};
use crate::lang::automaton::{Transition, TransitionSystem};
use crate::lang::spec::safety::{Formula, FormulaId, Safety, Until};

/// The model checking result for one requirement.
#[derive(Debug, Clone)]
pub struct SystemCheck {
    /// Whether some path triggers the requirement.
    pub is_triggered: bool,
    /// `None` if the requirement holds.
    pub counterexample: Option<Counterexample>,
}

/// A linear counterexample from the initial state. It ends where the violation would need more than one path.
#[derive(Debug, Clone)]
pub struct Counterexample {
    pub path: Vec<Transition>,
    /// For a lasso, the index in `path` of the first transition of the loop.
    pub loop_start: Option<usize>,
    /// The innermost source-level subformula with the wrong value, that value, and the state in which it has it.
    pub failing_subformula: (FormulaId, bool, usize),
}

/// Returns one result for each requirement of `safety`.
pub fn check_system(safety: &Safety, system: &TransitionSystem) -> Vec<SystemCheck> {
    let (safety, triggers) = add_trigger_formulas(safety);
    let mut incoming = system.transitions.clone();
    incoming.sort_by_key(|transition| transition.to);
    let mut checker = ModelChecker { safety: &safety, system, incoming, labels: Vec::new() };
    for (formula, _) in &safety.formulas {
        let labels = checker.label_states(formula);
        checker.labels.push(labels);
    }
    let is_true_initially = |formula| checker.is_true(formula, system.initial);
    let checks = safety.requirements.iter().zip(triggers).map(|(requirement, trigger)| SystemCheck {
        is_triggered: is_true_initially(trigger),
        counterexample: (!is_true_initially(requirement.formula))
            .then(|| checker.build_counterexample(requirement.formula)),
    });
    checks.collect()
}

struct ModelChecker<'c> {
    safety: &'c Safety,
    system: &'c TransitionSystem,
    /// The transitions, sorted by target.
    incoming: Vec<Transition>,
    /// Indexed by formula, then by state.
    labels: Vec<Vec<bool>>,
}

impl ModelChecker<'_> {
    fn is_true(&self, formula: FormulaId, state: usize) -> bool {
        self.labels[formula.index()][state]
    }

    fn label_states(&self, formula: &Formula) -> Vec<bool> {
        let map_states = |predicate: &dyn Fn(usize) -> bool| (0..self.system.count_states()).map(predicate).collect();
        match formula {
            Formula::Bool(value) => map_states(&|_| *value),
            Formula::Not(operand) => map_states(&|state| !self.is_true(*operand, state)),
            Formula::And(operands) => map_states(&|state| operands.iter().all(|&operand| self.is_true(operand, state))),
            Formula::Or(operands) => map_states(&|state| operands.iter().any(|&operand| self.is_true(operand, state))),
            Formula::Implies(left, right) => {
                map_states(&|state| !self.is_true(*left, state) || self.is_true(*right, state))
            }
            Formula::Until(until) => self.label_until(until),
        }
    }

    fn is_hold_satisfied(&self, until: &Until, state: usize) -> bool {
        until.hold.is_none_or(|hold| self.is_true(hold, state))
    }

    /// Whether `until` is satisfied in `state` by the empty path.
    fn is_satisfied_immediately(&self, until: &Until, state: usize) -> bool {
        until.last.is_none() && self.is_true(until.goal, state)
    }

    /// Whether `transition` is a valid last transition of `until` and leads to a goal state.
    fn is_completed_by(&self, until: &Until, transition: &Transition) -> bool {
        let last = until.last.as_ref().unwrap_or(&until.via);
        last.contains(transition.action) && self.is_true(until.goal, transition.to)
    }

    /// Computes the least fixed point with a worklist. A state is added when one of its transitions (all of them, if
    /// `until.every_path`) is known to lead to the goal.
    fn label_until(&self, until: &Until) -> Vec<bool> {
        let state_count = self.system.count_states();
        let mut labels: Vec<bool> = (0..state_count).map(|state| self.is_satisfied_immediately(until, state)).collect();
        let mut remaining_counts = vec![u32::from(!until.is_universal); state_count];
        self.incoming.iter().for_each(|transition| remaining_counts[transition.from] += u32::from(until.is_universal));
        let mut worklist: Vec<&Transition> =
            self.incoming.iter().filter(|transition| self.is_completed_by(until, transition)).collect();
        while let Some(&Transition { from, .. }) = worklist.pop() {
            if labels[from] || !self.is_hold_satisfied(until, from) {
                continue;
            }
            remaining_counts[from] -= 1;
            if remaining_counts[from] == 0 {
                labels[from] = true;
                let incoming = self.incoming[self.incoming.partition_point(|transition| transition.to < from)..].iter();
                let is_new = |transition: &&Transition| {
                    until.via.contains(transition.action) && !self.is_completed_by(until, transition)
                };
                worklist.extend(incoming.take_while(|transition| transition.to == from).filter(is_new));
            }
        }
        labels
    }

    /// Descends into the false `formula` while a single path witnesses the value of the current subformula.
    fn build_counterexample(&self, formula: FormulaId) -> Counterexample {
        let mut state = self.system.initial;
        let mut counterexample =
            Counterexample { path: Vec::new(), loop_start: None, failing_subformula: (formula, false, state) };
        let mut literal: Option<FormulaLiteral> = Some((formula, false));
        while let Some((id, value)) = literal {
            let (formula, span) = &self.safety.formulas[id.index()];
            if !span.to_range().is_empty() && !matches!(formula, Formula::Bool(_)) {
                counterexample.failing_subformula = (id, value, state);
            }
            literal = match (formula, value) {
                (Formula::Not(operand), _) => Some((*operand, !value)),
                (Formula::And(operands), false) | (Formula::Or(operands), true) => operands
                    .iter()
                    .find(|&&operand| self.is_true(operand, state) == value)
                    .map(|&operand| (operand, value)),
                (Formula::Implies(_, conclusion), false) => Some((*conclusion, false)),
                (Formula::Until(until), true) if !until.is_universal => {
                    counterexample.path.extend(self.find_shortest_witness(until, state));
                    Some((until.goal, true))
                }
                (Formula::Until(until), false) if until.is_universal => {
                    self.append_violating_path(id, until, state, &mut counterexample)
                }
                _ => None,
            };
            state = counterexample.path.last().map_or(state, |transition| transition.to);
        }
        counterexample
    }

    fn find_shortest_witness(&self, until: &Until, start: usize) -> Vec<Transition> {
        let mut predecessors: FxHashMap<usize, Option<Transition>> = FxHashMap::from_iter([(start, None)]);
        let mut queue = VecDeque::from_iter((!self.is_satisfied_immediately(until, start)).then_some(start));
        while let Some(state) = queue.pop_front() {
            for transition in
                self.system.get_outgoing_transitions(state).iter().filter(|_| self.is_hold_satisfied(until, state))
            {
                if self.is_completed_by(until, transition) {
                    let mut path: Vec<_> =
                        std::iter::successors(Some(*transition), |transition| predecessors[&transition.from]).collect();
                    path.reverse();
                    return path;
                }
                if until.via.contains(transition.action) && !predecessors.contains_key(&transition.to) {
                    predecessors.insert(transition.to, Some(*transition));
                    queue.push_back(transition.to);
                }
            }
        }
        Vec::new()
    }

    /// Extends `counterexample` from `state` by a path that never satisfies `until`. Returns the subformula that is
    /// false at its end, if there is one.
    fn append_violating_path(
        &self,
        id: FormulaId,
        until: &Until,
        mut state: usize,
        counterexample: &mut Counterexample,
    ) -> Option<FormulaLiteral> {
        let mut path_indexes = FxHashMap::default();
        loop {
            if !self.is_hold_satisfied(until, state) {
                return until.hold.map(|hold| (hold, false));
            }
            if let Some(start) = path_indexes.insert(state, counterexample.path.len()) {
                counterexample.loop_start = Some(start);
                return None;
            }
            let is_via = |transition: &Transition| until.via.contains(transition.action);
            let leads_to_goal = |transition: &Transition| {
                self.is_completed_by(until, transition) || is_via(transition) && self.is_true(id, transition.to)
            };
            let transition = self
                .system
                .get_outgoing_transitions(state)
                .iter()
                .filter(|transition| !leads_to_goal(transition))
                .min_by_key(|transition| is_via(transition))?;
            counterexample.path.push(*transition);
            if !is_via(transition) {
                return until
                    .last
                    .as_ref()
                    .filter(|last| last.contains(transition.action))
                    .map(|_| (until.goal, false));
            }
            state = transition.to;
        }
    }
}
