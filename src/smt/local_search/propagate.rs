//! Unit and bound propagation, and the checking of watched constraints.

use super::config::MIN_BOUND_PROPAGATION_QUEUE;
use super::{LocalSearchSolver, Undo};
use crate::smt::term::{CmpOp, Lit, Term, TermId, TermStore, Var};

impl LocalSearchSolver {
    /// Returns whether a conjunct of `goal` contradicts an asserted literal or bound. Records each visited conjunction
    /// that is implied or refuted, because other goals share most of them.
    pub(super) fn has_direct_conflict(&mut self, terms: &TermStore, goal: Lit) -> bool {
        if matches!(terms[goal.get_term()], Term::And(a, b) if goal.is_positive() && (self.is_asserted[(!a).to_index()] | self.is_asserted[(!b).to_index()]))
        {
            return true;
        }
        self.begin_traversal();
        self.path.clear();
        self.path.push((goal, 0));
        while let Some((lit, visited_count)) = self.path.pop() {
            self.model.ticks += 1;
            let has_conflict = match terms[lit.get_term()] {
                Term::And(_, b) if visited_count == 1 => {
                    self.path.push((lit, 2));
                    self.path.push((b, 0));
                    false
                }
                Term::And(a, b)
                    if visited_count == 2 && self.is_asserted[a.to_index()] && self.is_asserted[b.to_index()] =>
                {
                    self.record_lit(lit);
                    false
                }
                _ if visited_count == 2 || self.is_asserted[lit.to_index()] => false,
                _ if self.is_asserted[(!lit).to_index()] => true,
                Term::And(a, _) if lit.is_positive() => {
                    if std::mem::replace(&mut self.visit_stamps[lit.get_term().index()], self.visit_epoch)
                        != self.visit_epoch
                    {
                        self.path.push((lit, 1));
                        self.path.push((a, 0));
                    }
                    false
                }
                Term::Compare(form, ..) if self.bounds[form.index()].find_conflicting_bound(terms, !lit).is_some() => {
                    self.record_lit(lit);
                    false
                }
                Term::Compare(form, ..) => self.bounds[form.index()].find_conflicting_bound(terms, lit).is_some(),
                _ => false,
            };
            if has_conflict {
                while let Some((ancestor, _)) = self.path.pop() {
                    self.record_lit(!ancestor);
                }
                return true;
            }
        }
        false
    }

    #[inline]
    fn record_lit(&mut self, lit: Lit) {
        self.is_asserted[lit.to_index()] = true;
        self.trail.push(Undo::Assertion(lit));
    }

    fn begin_traversal(&mut self) {
        self.visit_epoch = self.visit_epoch.checked_add(1).unwrap_or_else(|| {
            self.visit_stamps.fill(0);
            1
        });
    }

    /// Asserts `lit` and runs unit propagation. Returns `false` on a conflict.
    pub(super) fn assert_literal(&mut self, terms: &TermStore, lit: Lit) -> bool {
        self.stack.clear();
        self.stack.push(lit);
        while let Some(lit) = self.stack.pop() {
            self.model.ticks += 1;
            if self.is_asserted[lit.to_index()] {
                continue;
            }
            if self.is_asserted[(!lit).to_index()] {
                return false;
            }
            self.record_lit(lit);
            let is_asserted = |lit: Lit| self.is_asserted[lit.to_index()];
            match terms[lit.get_term()] {
                Term::And(a, b) if lit.is_positive() => {
                    if is_asserted(!a) || is_asserted(!b) {
                        return false;
                    }
                    self.stack.push(b);
                    self.stack.push(a);
                }
                Term::And(a, b) if is_asserted(!a) || is_asserted(!b) => {}
                Term::And(a, b) if is_asserted(a) => self.stack.push(!b),
                Term::And(a, b) if is_asserted(b) => self.stack.push(!a),
                Term::Xor(a, b) if is_asserted(a) || is_asserted(!a) => {
                    self.stack.push(b.with_polarity(is_asserted(a) != lit.is_positive()))
                }
                Term::Xor(a, b) if is_asserted(b) || is_asserted(!b) => {
                    self.stack.push(a.with_polarity(is_asserted(b) != lit.is_positive()))
                }
                Term::BoolVar(var) => self.tightened_vars.push(var),
                Term::Compare(form, op, _) => {
                    if !self.assert_comparison(terms, form, op, lit) {
                        return false;
                    }
                }
                _ => self.check_queue.push(lit),
            }
        }
        true
    }

    fn assert_comparison(&mut self, terms: &TermStore, form: TermId, op: CmpOp, lit: Lit) -> bool {
        let (previous, is_disequality) = (self.bounds[form.index()], op == CmpOp::Eq && !lit.is_positive());
        if previous.find_conflicting_bound(terms, lit).is_some() {
            return false;
        }
        let is_tighter = self.bounds[form.index()].tighten_with(terms, lit);
        self.trail.extend(is_tighter.then_some(Undo::Bounds(form, previous)));
        match terms[form].as_var() {
            _ if !is_tighter && !is_disequality => {}
            Some(var) => {
                if is_disequality {
                    self.var_states[var.index()].disequality_count += 1;
                    self.trail.push(Undo::Disequality(var));
                }
                self.tightened_vars.push(var);
            }
            None => self.check_queue.push(lit),
        }
        true
    }

    /// For each queued `not (a and b)` in which the bounds imply one operand, asserts the negation of the other. This
    /// advances a bound past each excluded range of a table, where repair would recheck all ranges at every step.
    pub(super) fn propagate_bounds(&mut self, terms: &TermStore) -> bool {
        let count = self.check_queue.len();
        count < MIN_BOUND_PROPAGATION_QUEUE
            || (0..count).rev().chain(0..count).all(|index| {
                let constraint = self.check_queue[index];
                let Term::And(a, b) = terms[constraint.get_term()] else { return true };
                let is_implied = |lit: Lit| match terms[lit.get_term()] {
                    Term::Compare(form, ..) => self.bounds[form.index()].find_conflicting_bound(terms, !lit).is_some(),
                    _ => false,
                };
                let sibling = [(a, b), (b, a)].into_iter().find(|&(operand, _)| is_implied(operand));
                sibling.is_none_or(|(_, sibling)| self.assert_literal(terms, !sibling))
            })
    }

    /// Clamps the variables to their domains, then repairs the queued constraints from index `queue_start`.
    pub(super) fn restore_consistency(&mut self, terms: &TermStore, queue_start: usize) -> bool {
        self.clamp_to_domains(terms) && self.repair_queue(terms, queue_start)
    }

    pub(super) fn clamp_to_domains(&mut self, terms: &TermStore) -> bool {
        while let Some(var) = self.tightened_vars.pop() {
            let value = self.model.get_value(var);
            if !self.is_in_domain(terms, var, value) {
                match self.find_nearest_value(terms, var, value) {
                    Some(nearest) if !self.var_states[var.index()].is_pinned => self.assign_value(var, nearest),
                    _ => return false,
                }
            }
        }
        true
    }

    pub(super) fn repair_queue(&mut self, terms: &TermStore, queue_start: usize) -> bool {
        let mut cursor = queue_start;
        while let Some(&constraint) = self.check_queue.get(cursor) {
            self.checked.push(constraint);
            if !self.check_and_watch(terms, constraint) && !self.repair_constraint(terms, constraint) {
                return false;
            }
            cursor += 1;
        }
        self.check_queue.truncate(queue_start);
        true
    }

    /// Returns whether `constraint` holds. If so, adds it to the watch list of each variable that justifies its value.
    pub(super) fn check_and_watch(&mut self, terms: &TermStore, constraint: Lit) -> bool {
        let holds = self.model.evaluate_lit(terms, constraint);
        if holds {
            self.visit_reasons(terms, constraint.get_term(), true, |local_search, reason| {
                if let Reason::Var(var) = reason
                    && local_search.watches.add_watch(var, constraint)
                {
                    local_search.trail.push(Undo::Watch(var));
                }
            });
        }
        holds
    }

    /// Visits the justification of the value of `root`: one false operand of a false `And`, the taken branch of an
    /// `Ite` and, if `includes_conditions`, the justification of its condition.
    pub(super) fn visit_reasons(
        &mut self,
        terms: &TermStore,
        root: TermId,
        includes_conditions: bool,
        mut visit: impl FnMut(&mut LocalSearchSolver, Reason),
    ) {
        self.begin_traversal();
        self.stack.clear();
        self.stack.push(Lit::from_term(root));
        while let Some(lit) = self.stack.pop() {
            let id = lit.get_term();
            if std::mem::replace(&mut self.visit_stamps[id.index()], self.visit_epoch) == self.visit_epoch {
                continue;
            }
            self.model.ticks += 1;
            match terms[id] {
                Term::BoolVar(var) | Term::ArithVar(var) => visit(self, Reason::Var(var)),
                Term::And(a, _) if !self.model.evaluate_lit(terms, a) => self.stack.push(a),
                Term::And(_, b) if !self.model.evaluate_lit(terms, b) => self.stack.push(b),
                Term::Ite(condition, a, b) => {
                    let taken = self.model.evaluate_lit(terms, condition);
                    visit(self, Reason::Branch(condition.with_polarity(taken)));
                    self.stack.extend(includes_conditions.then_some(condition));
                    self.stack.push(Lit::from_term(if taken { a } else { b }));
                }
                ref term => term.for_each_operand(|operand| self.stack.push(Lit::from_term(operand))),
            }
        }
    }
}

pub(super) enum Reason {
    Var(Var),
    /// The condition of an `Ite`, in the polarity that the model satisfies.
    Branch(Lit),
}
