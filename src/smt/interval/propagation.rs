//! Hull consistency by forward and backward narrowing of each constraint (HC4: Benhamou and others, 1999).
//!
//! Invariant: each model of the asserted literals gives every term a value in its domain. Terms are total, so each
//! constraint holds whether or not its term is evaluated.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::bounds::{Interval, MAX_EXACT};
use super::config::{MAX_NARROWINGS, MAX_REMAINING_WIDTH, MAX_SLIGHT_NARROWINGS};
use super::constraint::{Constraint, IntervalSum, Selection};
use crate::base::stack::ensure_stack;
use crate::smt::term::{CmpOp, Lit, Sort, Term, TermId, TermStore};

/// Some domain became empty.
pub(super) struct Conflict;

pub(super) type Narrowing = Result<(), Conflict>;

const NO_EDGE: u32 = u32::MAX;

#[derive(Clone)]
struct Slot {
    domain: Interval,
    /// The query for which the other fields hold.
    query: u32,
    /// The head of the list of the constraints that use the term.
    first_edge: u32,
    /// An index into `constraints`; 0 until the term is first used.
    constraint: u32,
    /// The propagation round of `narrowing_count`.
    round: u32,
    narrowing_count: u8,
    is_queued: bool,
    /// Whether the initial bounds decide the term, so that its operands may not be loaded.
    is_settled: bool,
}

/// The domains of the terms of one query. It keeps its memory, so that a query costs only its own cone.
#[derive(Default)]
pub(super) struct Network {
    slots: Vec<Slot>,
    constraints: Vec<Constraint>,
    /// A user, and the index of the next edge of the same operand.
    edges: Vec<(TermId, u32)>,
    queue: VecDeque<TermId>,
    /// Each narrowed term, with its domain before.
    pub trail: Vec<(TermId, Interval)>,
    pub variables: Vec<TermId>,
    query: u32,
    round: u32,
    pub ticks: u64,
}

impl Network {
    /// Starts a query, and propagates `lits`.
    pub fn assert_lits(&mut self, terms: &TermStore, lits: &[Lit]) -> Narrowing {
        let unused = Slot {
            domain: Interval::ALL,
            query: 0,
            first_edge: NO_EDGE,
            constraint: 0,
            round: 0,
            narrowing_count: 0,
            is_queued: false,
            is_settled: false,
        };
        self.slots.resize(terms.count_terms(), unused);
        self.constraints.resize(self.constraints.len().max(1), Constraint::Leaf);
        self.backtrack(0);
        self.edges.clear();
        self.variables.clear();
        self.query += 1;
        // The bounds of variables come first, since they decide most conditions of a large table.
        let is_bound = |lit: &&Lit| match terms[lit.get_term()] {
            Term::Compare(form, ..) => terms[form].as_var().is_some(),
            ref term => term.as_var().is_some(),
        };
        for &lit in lits.iter().filter(is_bound) {
            self.load_term(terms, lit.get_term());
            self.assert_lit(terms, lit)?;
            self.revise(terms, lit.get_term())?;
        }
        lits.iter().for_each(|lit| _ = self.load_term(terms, lit.get_term()));
        lits.iter().try_for_each(|&lit| self.assert_lit(terms, lit))?;
        self.propagate(terms)
    }

    /// Adds `id` and the operands that can affect it, and returns its domain.
    fn load_term(&mut self, terms: &TermStore, id: TermId) -> Interval {
        let slot = &mut self.slots[id.index()];
        if slot.query == self.query {
            return slot.domain;
        }
        self.ticks += 1;
        if slot.constraint == 0 {
            slot.constraint = self.constraints.len() as u32;
            self.constraints.push(Constraint::new(terms, id));
        }
        let domain = if terms.get_sort(id) == Sort::Bool {
            Interval::from_truth((id == Lit::TRUE.get_term()).then_some(true))
        } else {
            Interval::ALL
        };
        (slot.query, slot.first_edge, slot.is_settled, slot.domain) = (self.query, NO_EDGE, false, domain);
        let mut operands = SmallVec::<[TermId; 4]>::new();
        let is_false = |network: &mut Network, lit: Lit| {
            ensure_stack(|| network.load_term(terms, lit.get_term()));
            network.get_truth(lit) == Some(false)
        };
        match *self.get_constraint(id) {
            Constraint::Leaf => self.variables.extend(terms[id].as_var().map(|_| id)),
            Constraint::And(a, b) => {
                // An atom first, since it may spare a long chain.
                let (a, b) = if matches!(terms[a.get_term()], Term::And(..)) { (b, a) } else { (a, b) };
                if is_false(self, a) || is_false(self, b) {
                    let slot = &mut self.slots[id.index()];
                    (slot.domain, slot.is_settled) = (Interval::ZERO, true);
                    return slot.domain;
                }
                operands.extend([a.get_term(), b.get_term()]);
            }
            Constraint::Ite(condition, a, b, _) => {
                operands.extend((!is_false(self, condition)).then_some(a));
                operands.extend((!is_false(self, !condition)).then_some(b));
                operands.push(condition.get_term());
            }
            Constraint::Sum(ref sum, _) => operands.extend(sum.addends.iter().map(|(addend, _)| *addend)),
            _ => terms[id].for_each_operand(|operand| operands.push(operand)),
        }
        for operand in operands {
            if !ensure_stack(|| self.load_term(terms, operand)).is_point() {
                let first_edge =
                    std::mem::replace(&mut self.slots[operand.index()].first_edge, self.edges.len() as u32);
                self.edges.push((id, first_edge));
            }
        }
        self.slots[id.index()].domain = self.evaluate_term(terms, id);
        self.get_domain(id)
    }

    pub fn is_loaded(&self, id: TermId) -> bool {
        self.slots.get(id.index()).is_some_and(|slot| slot.query == self.query)
    }

    #[inline]
    pub fn get_constraint(&self, id: TermId) -> &Constraint {
        let slot = &self.slots[id.index()];
        &self.constraints[if slot.is_settled { 0 } else { slot.constraint as usize }]
    }

    #[inline]
    pub fn get_domain(&self, id: TermId) -> Interval {
        self.slots[id.index()].domain
    }

    #[inline]
    pub fn get_truth(&self, lit: Lit) -> Option<bool> {
        self.get_domain(lit.get_term()).get_truth().map(|truth| truth == lit.is_positive())
    }

    /// Returns an interval that holds the values of `id` for all values in the domains of its operands.
    pub fn evaluate_term(&self, terms: &TermStore, id: TermId) -> Interval {
        let get = |id: &TermId| self.get_domain(*id);
        let value = match self.get_constraint(id) {
            Constraint::Leaf => self.get_domain(id),
            Constraint::And(a, b) => Interval::from_truth(match (self.get_truth(*a), self.get_truth(*b)) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (a, b) => a.and(b),
            }),
            Constraint::Xor(a, b) => {
                Interval::from_truth(self.get_truth(*a).zip(self.get_truth(*b)).map(|(a, b)| a != b))
            }
            Constraint::Compare(form, test, bound) => Interval::from_truth(match (test, get(form)) {
                (CmpOp::Le, value) if value.high <= bound.low => Some(true),
                (CmpOp::Lt, value) if value.high < bound.low => Some(true),
                (CmpOp::Eq, value) if value.is_point() && value == *bound => Some(true),
                (CmpOp::Le, value) if value.low > bound.high => Some(false),
                (CmpOp::Lt, value) if value.low >= bound.high => Some(false),
                (CmpOp::Eq, value) if value.intersect(*bound).is_empty() => Some(false),
                _ => None,
            }),
            Constraint::Sum(sum, range) => self.evaluate_sum(sum).intersect(*range),
            Constraint::Ite(condition, a, b, selection) => match (self.get_truth(*condition), selection) {
                (Some(truth), _) => get(if truth { a } else { b }),
                (None, Selection::Unrelated) => get(a).join(get(b)),
                (None, Selection::Minimum) => Interval { high: get(a).high.min(get(b).high), ..get(a).join(get(b)) },
                (None, Selection::Maximum) => Interval { low: get(a).low.max(get(b).low), ..get(a).join(get(b)) },
            },
            Constraint::Product(a, b) if a == b => get(a).multiply(get(a)).intersect(Interval::at_least(0.0)),
            Constraint::Product(a, b) => get(a).multiply(get(b)),
            Constraint::Ratio(_, b) | Constraint::FloorRatio(_, b) if get(b) == Interval::ZERO => Interval::ZERO,
            Constraint::Ratio(a, b) => get(a).divide(get(b)),
            Constraint::FloorRatio(a, b) if terms.is_integer(*a) && terms.is_integer(*b) => {
                get(a).divide_integers(get(b))
            }
            Constraint::FloorRatio(a, b) => get(a).divide(get(b)).floor(),
        };
        if terms.is_integer(id) { value.shrink_to_integers() } else { value }
    }

    pub fn evaluate_sum(&self, sum: &IntervalSum) -> Interval {
        sum.addends
            .iter()
            .fold(sum.constant, |total, (id, coefficient)| total.add(self.get_domain(*id).multiply(*coefficient)))
    }

    pub fn assert_lit(&mut self, terms: &TermStore, lit: Lit) -> Narrowing {
        self.narrow(terms, lit.get_term(), Interval::from_truth(Some(lit.is_positive())))
    }

    /// Intersects the domain of `id` with `bounds`, and schedules the constraints on it.
    pub fn narrow(&mut self, terms: &TermStore, id: TermId, bounds: Interval) -> Narrowing {
        let slot = &mut self.slots[id.index()];
        let domain = slot.domain.intersect(if terms.is_integer(id) { bounds.shrink_to_integers() } else { bounds });
        if domain.is_empty() {
            return Err(Conflict);
        }
        if slot.round != self.round {
            (slot.round, slot.narrowing_count) = (self.round, 0);
        }
        // A cycle of inequalities would otherwise move a bound one unit at a time.
        let is_slight = domain.high - domain.low > (slot.domain.high - slot.domain.low) * MAX_REMAINING_WIDTH;
        let limit = if is_slight { MAX_SLIGHT_NARROWINGS } else { MAX_NARROWINGS };
        if domain == slot.domain || slot.narrowing_count >= limit && !domain.is_point() {
            return Ok(());
        }
        slot.narrowing_count = slot.narrowing_count.saturating_add(1);
        self.trail.push((id, std::mem::replace(&mut slot.domain, domain)));
        let mut edge = (id, slot.first_edge);
        loop {
            if !std::mem::replace(&mut self.slots[edge.0.index()].is_queued, true) {
                self.queue.push_back(edge.0);
            }
            let Some(&next) = self.edges.get(edge.1 as usize) else { return Ok(()) };
            edge = next;
        }
    }

    pub fn propagate(&mut self, terms: &TermStore) -> Narrowing {
        while let Some(id) = self.queue.pop_front() {
            let narrowing = self.revise(terms, id);
            self.slots[id.index()].is_queued = false;
            narrowing?;
        }
        self.round += 1;
        Ok(())
    }

    pub fn backtrack(&mut self, trail_length: usize) {
        self.queue.drain(..).for_each(|id| self.slots[id.index()].is_queued = false);
        self.trail.drain(trail_length..).rev().for_each(|(id, domain)| self.slots[id.index()].domain = domain);
        self.round += 1;
    }

    /// Narrows `id` from its operands, and then its operands from `id`.
    fn revise(&mut self, terms: &TermStore, id: TermId) -> Narrowing {
        self.ticks += 1;
        let implied = self.evaluate_term(terms, id);
        self.narrow(terms, id, implied)?;
        let domain = self.get_domain(id);
        if domain.contains(implied) {
            return Ok(());
        }
        let truth = domain.low == 1.0;
        match self.get_constraint(id).clone() {
            Constraint::Leaf => Ok(()),
            Constraint::And(a, b) if truth => self.assert_lit(terms, a).and_then(|()| self.assert_lit(terms, b)),
            Constraint::And(a, b) | Constraint::Xor(a, b) => {
                let is_xor = matches!(terms[id], Term::Xor(..));
                [(a, b), (b, a)].into_iter().try_for_each(|(known, other)| match self.get_truth(known) {
                    Some(known) if is_xor || known => {
                        self.assert_lit(terms, other.with_polarity(known != truth && is_xor))
                    }
                    _ => Ok(()),
                })
            }
            Constraint::Compare(form, test, bound) => self.narrow_compared_form(terms, form, test, bound, truth),
            Constraint::Sum(sum, _) => self.narrow_addends(terms, &sum, domain),
            Constraint::Ite(condition, a, b, selection) => {
                self.narrow_branches(terms, condition, [a, b], selection, domain)
            }
            Constraint::Product(a, b) => {
                self.narrow(terms, a, domain.divide(self.get_domain(b)))?;
                self.narrow(terms, b, domain.divide(self.get_domain(a)))?;
                let is_nonzero = !domain.contains(Interval::ZERO);
                [a, b]
                    .into_iter()
                    .filter(|_| is_nonzero)
                    .try_for_each(|factor| self.exclude_value(terms, factor, Interval::ZERO))
            }
            Constraint::Ratio(a, b) => self.narrow_quotient(terms, a, b, domain),
            Constraint::FloorRatio(a, b) => {
                let quotient = domain.add(Interval::UNDECIDED);
                self.narrow_quotient(terms, a, b, quotient)?;
                // The quotient stays below the next integer.
                let (next, divisor) = (domain.high + 1.0, self.get_domain(b));
                let excluded = next * divisor.low;
                let is_exact =
                    terms.is_integer(b) && divisor.is_point() && divisor.low != 0.0 && excluded.abs() < MAX_EXACT;
                if is_exact { self.exclude_value(terms, a, Interval::from_point(excluded)) } else { Ok(()) }
            }
        }
    }

    fn narrow_compared_form(
        &mut self,
        terms: &TermStore,
        form: TermId,
        test: CmpOp,
        bound: Interval,
        truth: bool,
    ) -> Narrowing {
        let bounds = match (test, truth) {
            (CmpOp::Eq, true) => bound,
            (CmpOp::Eq, false) => Interval::ALL,
            (_, true) => Interval::at_most(bound.high),
            (_, false) => Interval::at_least(bound.low),
        };
        self.narrow(terms, form, bounds)?;
        if (test == CmpOp::Lt) == truth { self.exclude_value(terms, form, bound) } else { Ok(()) }
    }

    /// Removes `value` from the domain of `id`, if it is a point and an end.
    fn exclude_value(&mut self, terms: &TermStore, id: TermId, value: Interval) -> Narrowing {
        let (domain, has_neighbours) = (self.get_domain(id), terms.is_integer(id) && value.low.abs() < MAX_EXACT);
        match value.is_point() {
            true if domain == value => Err(Conflict),
            true if has_neighbours && domain.low == value.low => {
                self.narrow(terms, id, Interval::at_least(value.low + 1.0))
            }
            true if has_neighbours && domain.high == value.low => {
                self.narrow(terms, id, Interval::at_most(value.low - 1.0))
            }
            _ => Ok(()),
        }
    }

    pub fn narrow_addends(&mut self, terms: &TermStore, sum: &IntervalSum, total: Interval) -> Narrowing {
        self.ticks += sum.addends.len() as u64;
        let get_value =
            |network: &Network, (id, coefficient): &(TermId, Interval)| network.get_domain(*id).multiply(*coefficient);
        let mut suffix_sums = SmallVec::<[Interval; 8]>::from_elem(sum.constant, 1);
        for addend in sum.addends.iter().skip(1).rev() {
            suffix_sums.push(suffix_sums[suffix_sums.len() - 1].add(get_value(self, addend)));
        }
        let mut remainder = total;
        for (addend, suffix_sum) in sum.addends.iter().zip(suffix_sums.into_iter().rev()) {
            self.narrow(terms, addend.0, remainder.subtract(suffix_sum).divide(addend.1))?;
            remainder = remainder.subtract(get_value(self, addend));
        }
        Ok(())
    }

    fn narrow_branches(
        &mut self,
        terms: &TermStore,
        condition: Lit,
        branches: [TermId; 2],
        selection: Selection,
        value: Interval,
    ) -> Narrowing {
        for (branch, is_taken) in branches.into_iter().zip([condition, !condition]) {
            match (self.get_truth(is_taken), selection) {
                (Some(false), _) => continue,
                (Some(true), _) => return self.narrow(terms, branch, value),
                (None, Selection::Unrelated) => {}
                (None, Selection::Minimum) => self.narrow(terms, branch, Interval::at_least(value.low))?,
                (None, Selection::Maximum) => self.narrow(terms, branch, Interval::at_most(value.high))?,
            }
            if self.get_domain(branch).intersect(value).is_empty() {
                self.assert_lit(terms, !is_taken)?;
                return self.narrow_branches(terms, condition, branches, selection, value);
            }
        }
        Ok(())
    }

    /// A quotient by zero is zero, and says nothing about the dividend.
    fn narrow_quotient(
        &mut self,
        terms: &TermStore,
        dividend: TermId,
        divisor: TermId,
        quotient: Interval,
    ) -> Narrowing {
        if self.get_domain(divisor).contains(Interval::ZERO) && quotient.contains(Interval::ZERO) {
            return Ok(());
        }
        self.narrow(terms, dividend, quotient.multiply(self.get_domain(divisor)))?;
        self.narrow(terms, divisor, self.get_domain(dividend).divide(quotient))
    }
}
