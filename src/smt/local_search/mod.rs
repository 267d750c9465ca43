//! An incremental, incomplete model finder: propagation on a trail, as in DPLL, with local search by iterative repair
//! (Minton et al., 1992).
//!
//! Asserting a goal propagates its conjuncts and bounds. The other literals (disjunctions, `Xor`, comparisons of
//! compound forms) become *watched constraints*: the model satisfies them, and they are repaired when a later goal
//! changes a value. Decisions are not kept, so earlier goals do not over-constrain later ones.
//!
//! A failure proves nothing. Only interval search and Z3 show that a goal is infeasible.

mod comparison;
mod config;
mod domain;
mod propagate;
mod repair;
mod round;
mod sum;
mod watches;

use config::{BASE_TICK_LIMIT, FULL_BACKTRACK_LIMIT, TICKS_PER_TERM};
use watches::Watches;

use crate::base::number::Number;
use crate::smt::term::{Bounds, CmpOp, Lit, Model, Term, TermId, TermStore, Var};

/// Invariant between calls: `model` satisfies every asserted literal, and each watched constraint is in the watch list
/// of every variable whose change could violate it.
#[derive(Debug, Clone, Default)]
pub struct LocalSearchSolver {
    model: Model,
    /// Indexed by `Lit::to_index`.
    is_asserted: Vec<bool>,
    /// For each numeric term, the tightest asserted comparisons.
    bounds: Vec<Bounds>,
    watches: Watches,
    var_states: Vec<VarState>,
    trail: Vec<Undo>,
    /// Each assignment, with the variable's previous value.
    value_trail: Vec<(Var, Number)>,
    /// Variables whose value may be outside their domain.
    tightened_vars: Vec<Var>,
    /// Watched constraints that may be violated.
    check_queue: Vec<Lit>,
    /// Watched constraints that were checked during the current assertion.
    checked: Vec<Lit>,
    stack: Vec<Lit>,
    /// The DFS path from a goal: each literal, with the number of its operands already visited.
    path: Vec<(Lit, u8)>,
    visit_stamps: Vec<u32>,
    visit_epoch: u32,
    /// The backtracks left for the current assertion.
    remaining_backtracks: u32,
    /// The tick count at which the current assertion stops repairing.
    tick_limit: u64,
    /// Whether the current assertion made a decision, which must be removed from the trail afterwards.
    has_decision: bool,
    /// If set, randomizes the order of decisions.
    random: Option<fastrand::Rng>,
}

#[derive(Debug, Clone, Default)]
struct VarState {
    /// The number of asserted `!=` constraints on the variable.
    disequality_count: u32,
    /// Whether the value is fixed, so that repair must not change it.
    is_pinned: bool,
}

#[derive(Debug, Clone, Copy)]
enum Undo {
    Assertion(Lit),
    Bounds(TermId, Bounds),
    Disequality(Var),
    Watch(Var),
    Pin(Var),
}

/// A position in both trails, to which the solver can backtrack.
#[derive(Debug, Clone, Copy, Default)]
pub struct Checkpoint {
    trail_length: usize,
    value_trail_length: usize,
}

/// A partial assignment.
pub type Assignment = Vec<(Var, Number)>;

impl LocalSearchSolver {
    /// Resizes the tables for the terms added since the last call.
    pub fn resize_tables(&mut self, terms: &TermStore) {
        self.model.resize_tables(terms);
        self.is_asserted.resize(2 * terms.count_terms(), false);
        self.is_asserted[Lit::TRUE.to_index()] = true;
        self.bounds.resize(terms.count_terms(), Bounds::NONE);
        self.visit_stamps.resize(terms.count_terms(), 0);
        self.var_states.resize(terms.vars().len(), VarState::default());
        self.watches.resize_lists(terms.vars().len());
    }

    pub fn get_values(&self) -> &[Number] {
        self.model.values()
    }

    #[inline]
    pub fn evaluate_lit(&mut self, terms: &TermStore, lit: Lit) -> bool {
        self.model.evaluate_lit(terms, lit)
    }

    /// Returns the ticks spent so far: a deterministic cost measure.
    pub fn get_ticks(&self) -> u64 {
        self.model.ticks
    }

    pub fn randomize_decisions(&mut self, seed: u64) {
        self.random = Some(fastrand::Rng::with_seed(seed));
    }

    pub fn get_checkpoint(&self) -> Checkpoint {
        Checkpoint { trail_length: self.trail.len(), value_trail_length: self.value_trail.len() }
    }

    /// Asserts `goal` and returns `true` if local search finds a model within `backtrack_limit` backtracks. Otherwise
    /// restores the previous state and returns `false`. With a limit of 0, only propagation changes values.
    #[inline]
    pub fn try_assert(&mut self, terms: &TermStore, goal: Lit, backtrack_limit: u32) -> bool {
        !self.is_asserted[(!goal).to_index()]
            && !self.has_direct_conflict(terms, goal)
            && self.try_assert_with_hint(terms, goal, &[], backtrack_limit)
    }

    /// As [`LocalSearchSolver::try_assert`], but first assigns `hint`. Later goals may change those values.
    pub fn try_assert_with_hint(
        &mut self,
        terms: &TermStore,
        goal: Lit,
        hint: &[(Var, Number)],
        backtrack_limit: u32,
    ) -> bool {
        let start = self.get_checkpoint();
        (self.remaining_backtracks, self.has_decision) = (backtrack_limit, false);
        let full_tick_limit = BASE_TICK_LIMIT + TICKS_PER_TERM * terms.count_terms() as u64;
        let share = u64::from(backtrack_limit).min(FULL_BACKTRACK_LIMIT);
        self.tick_limit = self.model.ticks + full_tick_limit * share / FULL_BACKTRACK_LIMIT;
        self.checked.clear();
        let mut is_satisfied = self.assert_literal(terms, goal) && self.propagate_bounds(terms);
        let propagated_length = self.trail.len();
        is_satisfied = is_satisfied
            && hint.iter().all(|(var, value)| self.try_pin_value(terms, *var, value))
            && self.restore_consistency(terms, 0);
        if is_satisfied && self.has_decision {
            self.undo_trail(propagated_length);
            is_satisfied = self.renew_watches(terms);
        }
        if !is_satisfied {
            self.restore_state(start, 0);
        }
        is_satisfied
    }

    /// Fixes `var` at its current value until the solver backtracks past this call.
    pub fn pin_current_value(&mut self, var: Var) {
        self.var_states[var.index()].is_pinned = true;
        self.trail.push(Undo::Pin(var));
    }

    /// Pins `var`, and asserts the literal of its value if there is one, so that propagation finds the conflicts with it.
    pub fn assert_current_value(&mut self, terms: &TermStore, var: Var) {
        let (id, value) = (terms.vars()[var.index()], self.model.get_value(var));
        let lit = match terms[id] {
            Term::BoolVar(_) => Some(Lit::from_term(id).with_polarity(!value.is_zero())),
            _ => terms.find_term(&Term::Compare(id, CmpOp::Eq, value.clone())).map(Lit::from_term),
        };
        self.try_assert(terms, lit.unwrap_or(Lit::TRUE), 0);
        self.pin_current_value(var);
    }

    /// Undoes the assertions and assignments made since `checkpoint`.
    pub fn backtrack_to(&mut self, checkpoint: Checkpoint) {
        self.restore_state(checkpoint, 0);
    }

    /// Retracts the assertions made since `checkpoint`, but keeps the model. Returns the checkpoint that replaces it.
    pub fn retract_goals(&mut self, terms: &TermStore, checkpoint: Checkpoint) -> Checkpoint {
        self.checked.clear();
        for (var, _) in &self.value_trail[checkpoint.value_trail_length..] {
            self.checked.extend(self.watches.get_list(*var));
        }
        self.undo_trail(checkpoint.trail_length);
        self.renew_watches(terms);
        self.value_trail.truncate(checkpoint.value_trail_length);
        self.get_checkpoint()
    }

    /// Renews the watches of the constraints in `checked`, and returns whether all of them hold.
    fn renew_watches(&mut self, terms: &TermStore) -> bool {
        let mut checked = std::mem::take(&mut self.checked);
        checked.retain(|constraint| self.is_asserted[constraint.to_index()]);
        checked.sort_unstable();
        checked.dedup();
        let all_hold = checked.iter().all(|&constraint| self.check_and_watch(terms, constraint));
        self.checked = checked;
        all_hold
    }

    fn restore_state(&mut self, checkpoint: Checkpoint, queue_length: usize) {
        self.undo_trail(checkpoint.trail_length);
        for (var, previous) in self.value_trail.drain(checkpoint.value_trail_length..).rev() {
            self.model.set_value(var, previous);
        }
        self.tightened_vars.clear();
        self.check_queue.truncate(queue_length);
    }

    fn undo_trail(&mut self, length: usize) {
        for undo in self.trail.drain(length..).rev() {
            match undo {
                Undo::Assertion(lit) => self.is_asserted[lit.to_index()] = false,
                Undo::Bounds(form, previous) => self.bounds[form.index()] = previous,
                Undo::Disequality(var) => self.var_states[var.index()].disequality_count -= 1,
                Undo::Watch(var) => self.watches.remove_last_watch(var),
                Undo::Pin(var) => self.var_states[var.index()].is_pinned = false,
            }
        }
    }

    fn assign_value(&mut self, var: Var, value: Number) {
        if *self.model.get_value(var) != value {
            self.value_trail.push((var, self.model.set_value(var, value)));
            self.check_queue.extend(self.watches.get_list(var));
        }
    }

    fn try_pin_value(&mut self, terms: &TermStore, var: Var, value: &Number) -> bool {
        if self.var_states[var.index()].is_pinned || !self.is_in_domain(terms, var, value) {
            return false;
        }
        self.assign_value(var, value.clone());
        self.pin_current_value(var);
        self.has_decision = true;
        true
    }
}
