//! A symbolic transition system: input variables, registers with next-state functions, and a target.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::cone::Cone;
use super::literal::{Lit, TermId, Var};
use super::store::{Term, TermStore};
use crate::base::number::Number;

#[derive(Debug, Clone, Copy)]
pub enum NextState {
    Bool(Lit),
    Arith(TermId),
}

#[derive(Debug, Clone)]
pub struct Register {
    pub var: Var,
    pub initial_value: Number,
    pub next: NextState,
}

#[derive(Debug, Clone)]
pub struct TransitionSystem {
    /// The inputs are the variables with an index below this count.
    pub input_count: usize,
    pub registers: Vec<Register>,
    /// The validity constraint of every step before the last.
    pub valid: Lit,
    /// The condition to reach at the last step, including the validity of that step.
    pub target: Lit,
}

impl NextState {
    pub fn get_term(self) -> TermId {
        match self {
            NextState::Bool(lit) => lit.get_term(),
            NextState::Arith(term) => term,
        }
    }
}

impl TransitionSystem {
    /// Cone-of-influence reduction: removes the registers that cannot affect `target` or `valid`.
    pub fn slice_to_target(self, terms: &TermStore) -> TransitionSystem {
        let target = self.target.get_term();
        self.slice_to_roots(terms, vec![target])
    }

    /// Returns whether some register is real-sorted, so that a bounded range can hold infinitely many states.
    pub fn has_continuous_state(&self, terms: &TermStore) -> bool {
        self.registers.iter().any(|register| is_continuous(terms, register.var))
    }

    /// Returns whether the value of a real-sorted input flows into a real-sorted register.
    pub fn has_continuous_input(&self, terms: &TermStore) -> bool {
        let continuous = self.registers.iter().filter(|register| is_continuous(terms, register.var));
        let (mut pending, mut visited) =
            (Vec::from_iter(continuous.map(|register| register.next.get_term())), FxHashSet::default());
        while let Some(id) = pending.pop() {
            match terms[id] {
                _ if terms.is_integer(id) || !visited.insert(id) => {}
                Term::ArithVar(var) if var.index() < self.input_count => return true,
                Term::Ite(_, a, b) => pending.extend([a, b]),
                ref term => term.for_each_operand(|operand| pending.push(operand)),
            }
        }
        false
    }

    /// Returns subsystems that together contain every register. Each is closed under the cone of influence.
    pub fn list_slices(&self, terms: &TermStore) -> Vec<TransitionSystem> {
        let build_slice =
            |register: &Register| self.clone().slice_to_roots(terms, vec![terms.vars()[register.var.index()]]);
        let mut slices: Vec<TransitionSystem> = self.registers.iter().map(build_slice).collect();
        slices.sort_by_key(|slice| Reverse(slice.registers.len()));
        let mut covered = FxHashSet::default();
        slices.retain(|slice| slice.registers.iter().filter(|register| covered.insert(register.var)).count() > 0);
        slices
    }

    fn slice_to_roots(mut self, terms: &TermStore, mut roots: Vec<TermId>) -> TransitionSystem {
        let (mut cone, mut is_needed) = (Cone::default(), vec![false; terms.vars().len()]);
        roots.push(self.valid.get_term());
        while !roots.is_empty() {
            let support: Vec<Var> = cone.extend(terms, roots).iter().filter_map(|&id| terms[id].as_var()).collect();
            support.iter().for_each(|var| is_needed[var.index()] = true);
            let reached = self.registers.iter().filter(|register| support.contains(&register.var));
            roots = reached.map(|register| register.next.get_term()).collect();
        }
        self.registers.retain(|register| is_needed[register.var.index()]);
        self
    }
}

fn is_continuous(terms: &TermStore, var: Var) -> bool {
    let id = terms.vars()[var.index()];
    matches!(terms[id], Term::ArithVar(_)) && !terms.is_integer(id)
}
