//! Depth-first search with justification, as in the D-algorithm: only a term whose operands do not yet imply its domain
//! needs a decision. Boolean decisions come first, or a conflict among them would be found again for each number.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::bounds::Interval;
use super::config::{MAX_DEPTH, TICKS_PER_EVALUATED_BIT};
use super::constraint::Constraint;
use super::propagation::{Conflict, Network};
use super::values::ValueOrder;
use crate::base::number::Number;
use crate::base::stack::ensure_stack;
use crate::smt::local_search::Assignment;
use crate::smt::term::{Cone, Lit, Model, Sort, Term, TermId, TermStore};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum IntervalAnswer {
    /// It may omit don't-care variables.
    Sat(Assignment),
    Unsat,
    Unknown,
}

/// The intervals to try for one term, in order.
struct Decision {
    term: TermId,
    branches: SmallVec<[Interval; 3]>,
    /// The exact value that the first branch stands for, where the term is a continuous variable.
    trial: Option<Number>,
}

/// The progress of justification on one path of the search.
#[derive(Clone, Default)]
struct Frontier {
    /// The entries of the trail whose terms need no further Boolean decision.
    scanned_count: usize,
    /// Those of their terms that may still be unjustified.
    open: Vec<TermId>,
    has_sampled: bool,
}

pub(super) struct Search<'a> {
    terms: &'a TermStore,
    lits: &'a [Lit],
    network: &'a mut Network,
    model: &'a mut Model,
    order: ValueOrder<'a>,
    /// The continuous variables that a decision has fixed.
    trials: Vec<(TermId, Number)>,
    /// The terms that were cancelled since the last decision. A repeat could move a bound one unit at a time.
    cancelled: FxHashSet<TermId>,
    tick_limit: u64,
}

impl<'a> Search<'a> {
    pub fn new(
        terms: &'a TermStore,
        lits: &'a [Lit],
        network: &'a mut Network,
        model: &'a mut Model,
        order: ValueOrder<'a>,
        tick_count: u64,
    ) -> Search<'a> {
        let (tick_limit, (trials, cancelled)) = (network.ticks + tick_count, Default::default());
        Search { terms, lits, network, model, order, trials, cancelled, tick_limit }
    }

    pub fn search_from_root(&mut self) -> IntervalAnswer {
        self.search_box(Frontier::default(), 0)
    }

    fn search_box(&mut self, mut frontier: Frontier, depth: usize) -> IntervalAnswer {
        if self.network.ticks >= self.tick_limit || depth > MAX_DEPTH {
            return IntervalAnswer::Unknown;
        }
        let mut decision = match self.find_boolean_decision(&mut frontier) {
            Err(Conflict) => return IntervalAnswer::Unsat,
            Ok(Some(decision)) => decision,
            Ok(None) => match self.find_numeric_decision(&mut frontier) {
                Ok(decision) => decision,
                Err(answer) => return answer,
            },
        };
        if let ValueOrder::Random(random) = &mut self.order {
            // The first branch of a number is its trial value.
            let first = usize::from(decision.branches.len() > 2 || decision.trial.is_some());
            random.shuffle(&mut decision.branches[first..]);
        }
        let (trail_length, trial_count) = (self.network.trail.len(), self.trials.len());
        // The branches of a continuous variable omit the values near its trial value, so they prove nothing.
        let mut answer = if decision.trial.is_some() { IntervalAnswer::Unknown } else { IntervalAnswer::Unsat };
        self.trials.extend(decision.trial.map(|value| (decision.term, value)));
        for branch in decision.branches {
            let network = &mut *self.network;
            if network.narrow(self.terms, decision.term, branch).and_then(|()| network.propagate(self.terms)).is_ok() {
                match ensure_stack(|| self.search_box(frontier.clone(), depth + 1)) {
                    IntervalAnswer::Unsat => {}
                    IntervalAnswer::Unknown => answer = IntervalAnswer::Unknown,
                    model => return model,
                }
            }
            self.network.backtrack(trail_length);
            self.trials.truncate(trial_count);
            if answer == IntervalAnswer::Unknown && self.network.ticks >= self.tick_limit {
                break;
            }
        }
        answer
    }

    fn is_justified(&mut self, id: TermId) -> bool {
        self.network.ticks += 1;
        self.network.get_domain(id).contains(self.network.evaluate_term(self.terms, id))
    }

    fn find_boolean_decision(&mut self, frontier: &mut Frontier) -> Result<Option<Decision>, Conflict> {
        self.cancelled.clear();
        frontier.open.retain(|&id| !self.is_justified(id));
        frontier.open.iter().try_for_each(|&id| self.cancel_term(id))?;
        while let Some(&(id, _)) = self.network.trail.get(frontier.scanned_count) {
            if !frontier.open.contains(&id) && !self.is_justified(id) {
                self.cancel_term(id)?;
                let lit = match *self.network.get_constraint(id) {
                    Constraint::And(a, b) | Constraint::Xor(a, b) => {
                        [!a, !b].into_iter().find(|&lit| self.network.get_truth(lit).is_none())
                    }
                    _ => self.list_split_terms([id]).err(),
                };
                if let Some(lit) = lit {
                    let branches = [lit, !lit].map(|lit| Interval::from_truth(Some(lit.is_positive())));
                    return Ok(Some(Decision {
                        term: lit.get_term(),
                        branches: branches.into_iter().collect(),
                        trial: None,
                    }));
                }
                frontier.open.push(id);
            }
            frontier.scanned_count += 1;
        }
        Ok(None)
    }

    fn cancel_term(&mut self, id: TermId) -> Result<(), Conflict> {
        match &self.terms[id] {
            Term::Compare(form, op, bound) if self.cancelled.insert(id) => {
                let truth =
                    self.network.cancel_addends(self.terms, *form)?.map(|value| op.is_satisfied_by(value.cmp(bound)));
                let expected = self.network.get_truth(Lit::from_term(id));
                if truth.zip(expected).is_some_and(|(a, b)| a != b) { Err(Conflict) } else { Ok(()) }
            }
            Term::Sum(_) if self.cancelled.insert(id) => self.network.cancel_addends(self.terms, id).map(drop),
            _ => Ok(()),
        }
    }

    /// Returns the variables and the quotients on which the values of `roots` depend, or else the outermost undecided
    /// condition. A quotient often has far fewer values than its variables.
    fn list_split_terms(&mut self, roots: impl IntoIterator<Item = TermId>) -> Result<Vec<TermId>, Lit> {
        let (roots, mut split_terms) = (BTreeSet::from_iter(roots), Vec::new());
        let mut pending = roots.clone();
        while let Some(id) = pending.pop_last() {
            self.network.ticks += 1;
            match &self.terms[id] {
                _ if self.network.get_domain(id).is_point() && !roots.contains(&id) => {}
                &Term::Ite(condition, a, b) => {
                    pending.insert(if self.network.get_truth(condition).ok_or(condition)? { a } else { b });
                }
                Term::And(..) | Term::Xor(..) => {}
                term => {
                    split_terms.extend(matches!(term, Term::ArithVar(_) | Term::FloorDiv(..)).then_some(id));
                    term.for_each_operand(|operand| _ = pending.insert(operand));
                }
            }
        }
        Ok(split_terms)
    }

    /// Returns the answer instead, if the box needs no further decision.
    fn find_numeric_decision(&mut self, frontier: &mut Frontier) -> Result<Decision, IntervalAnswer> {
        if matches!(self.order, ValueOrder::Random(_)) && !std::mem::replace(&mut frontier.has_sampled, true) {
            // Evaluation is much cheaper than propagation, so random points get half of the remaining ticks.
            let final_tick = self.network.ticks.midpoint(self.tick_limit);
            while self.network.ticks < final_tick && !frontier.open.is_empty() {
                self.evaluate_point()?;
            }
        }
        let exclusion = frontier.open.iter().find_map(|&id| self.split_around_bound(id));
        let split_terms = self.list_split_terms(frontier.open.iter().copied()).unwrap_or_default();
        if let Some(decision) = exclusion.or_else(|| self.split_narrowest(split_terms)) {
            return Ok(decision);
        }
        let violated = self.evaluate_point()?;
        let mut cone = Cone::default();
        let support = cone.list_support(self.terms, violated).into_iter().map(|var| self.terms.vars()[var.index()]);
        let open: Vec<TermId> =
            support.filter(|&id| self.network.is_loaded(id) && !self.network.get_domain(id).is_point()).collect();
        self.network.ticks += cone.members().len() as u64;
        if open.is_empty() {
            Err(IntervalAnswer::Unsat)
        } else {
            self.split_narrowest(open).ok_or(IntervalAnswer::Unknown)
        }
    }

    /// Returns the two sides of a value that the integer form of the comparison `id` must not have.
    fn split_around_bound(&self, id: TermId) -> Option<Decision> {
        let Constraint::Compare(form, _, value) = *self.network.get_constraint(id) else { return None };
        let domain = self.network.get_domain(form);
        let is_excluded = self.network.get_truth(Lit::from_term(id)) == Some(false) && self.terms.is_integer(form);
        let is_inside = value.is_point() && domain.low < value.low && value.low < domain.high;
        let branches = smallvec![Interval::at_least(value.low + 1.0), Interval::at_most(value.low - 1.0)];
        (is_excluded && is_inside).then_some(Decision { term: form, branches, trial: None })
    }

    /// Splits the term with the narrowest domain into a trial value and the two sides of it.
    fn split_narrowest(&mut self, candidates: Vec<TermId>) -> Option<Decision> {
        let get_width = |id: &TermId| self.network.get_domain(*id).high - self.network.get_domain(*id).low;
        let is_open = |id: &TermId| get_width(id) > 0.0 && self.trials.iter().all(|(fixed, _)| fixed != id);
        let term = candidates.into_iter().filter(is_open).min_by(|a, b| get_width(a).total_cmp(&get_width(b)))?;
        let (width, is_continuous) = (get_width(&term), self.terms.get_sort(term) == Sort::Real);
        let value = self.order.choose_value(self.terms, term, self.network.get_domain(term))?;
        let point = Interval::from_number(&value);
        let gap = if is_continuous { (width / 64.0).min(1.0) } else { point.is_point().then_some(1.0)? };
        let mut branches = smallvec![point];
        if gap > 0.1 {
            branches.extend([Interval::at_least(point.high + gap), Interval::at_most(point.low - gap)]);
        }
        Some(Decision { term, branches, trial: is_continuous.then_some(value) })
    }

    /// Evaluates one point of the box exactly, and returns a literal that it violates, or else the answer.
    fn evaluate_point(&mut self) -> Result<Lit, IntervalAnswer> {
        let (terms, mut values) = (self.terms, Assignment::new());
        for &id in &self.network.variables {
            let trial = self.trials.iter().find(|(fixed, _)| *fixed == id).map(|(_, value)| value.clone());
            let value = trial.or_else(|| self.order.choose_value(terms, id, self.network.get_domain(id)));
            values.push(terms[id].as_var().zip(value).ok_or(IntervalAnswer::Unknown)?);
        }
        values.iter().for_each(|(var, value)| _ = self.model.set_value(*var, value.clone()));
        let (start_ticks, start_bits) = (self.model.ticks, self.model.bignum_bits);
        let violated = self.lits.iter().copied().find(|&lit| !self.model.evaluate_lit(terms, lit));
        self.network.ticks += 1 + self.model.ticks - start_ticks + values.len() as u64;
        self.network.ticks += TICKS_PER_EVALUATED_BIT * (self.model.bignum_bits - start_bits);
        violated.ok_or(IntervalAnswer::Sat(values))
    }
}
