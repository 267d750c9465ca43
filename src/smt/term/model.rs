//! A total assignment to the variables, with lazy, memoized evaluation of terms.

use super::config::MAX_UNMEMOIZED_ADDENDS;
use super::literal::{Lit, TermId, Var};
use super::store::{Term, TermStore};
use crate::base::number::Number;
use crate::base::stack::ensure_stack;

#[derive(Debug, Clone, Default)]
pub struct Model {
    values: Vec<Number>,
    /// Even, and increased by each assignment. A memo entry is valid if its stamp is `epoch`, or `epoch + 1` for a true
    /// Boolean term.
    epoch: u32,
    stamps: Vec<u32>,
    /// For each numeric term that has been evaluated, one more than its index in `numbers`.
    slots: Vec<u32>,
    numbers: Vec<Number>,
    /// The number of term evaluations: a deterministic cost measure.
    pub ticks: u64,
    /// The total bits beyond 64 of the evaluated numbers.
    pub bignum_bits: u64,
}

impl Model {
    /// Resizes the tables for the terms added since the last call. New variables have the value 0.
    pub fn resize_tables(&mut self, terms: &TermStore) {
        self.values.resize(terms.vars().len(), Number::ZERO);
        self.stamps.resize(terms.count_terms(), 0);
        self.slots.resize(terms.count_terms(), 0);
        self.epoch = self.epoch.max(2);
    }

    pub fn values(&self) -> &[Number] {
        &self.values
    }

    #[inline]
    pub fn get_value(&self, var: Var) -> &Number {
        &self.values[var.index()]
    }

    /// Assigns `value` to `var`, and returns the previous value.
    pub fn set_value(&mut self, var: Var, value: Number) -> Number {
        self.epoch = self.epoch.checked_add(2).unwrap_or_else(|| {
            self.stamps.fill(0);
            2
        });
        std::mem::replace(&mut self.values[var.index()], value)
    }

    #[inline]
    pub fn evaluate_lit(&mut self, terms: &TermStore, lit: Lit) -> bool {
        let stamp = self.stamps[lit.get_term().index()];
        let truth = if stamp & !1 == self.epoch { stamp & 1 == 1 } else { self.compute_truth(terms, lit.get_term()) };
        truth == lit.is_positive()
    }

    fn compute_truth(&mut self, terms: &TermStore, id: TermId) -> bool {
        self.ticks += 1;
        let truth = match &terms[id] {
            Term::BoolVar(var) => !self.get_value(*var).is_zero(),
            Term::And(a, b) => ensure_stack(|| self.evaluate_lit(terms, *a) && self.evaluate_lit(terms, *b)),
            Term::Xor(a, b) => ensure_stack(|| self.evaluate_lit(terms, *a) != self.evaluate_lit(terms, *b)),
            Term::Compare(form, op, bound) => op.is_satisfied_by(match terms[*form] {
                Term::ArithVar(var) => self.get_value(var).cmp(bound),
                _ => self.evaluate_number(terms, *form).cmp(bound),
            }),
            Term::True => true,
            Term::ArithVar(_)
            | Term::Sum(_)
            | Term::Ite(..)
            | Term::Product(..)
            | Term::Div(..)
            | Term::FloorDiv(..) => unreachable!("term {id:?} is not Boolean"),
        };
        self.stamps[id.index()] = self.epoch + u32::from(truth);
        truth
    }

    pub fn evaluate_number(&mut self, terms: &TermStore, id: TermId) -> Number {
        let term = &terms[id];
        match term {
            Term::ArithVar(var) => return self.get_value(*var).clone(),
            // Nested sums are rare, so short sums are not memoized.
            Term::Sum(linear) if linear.addends.len() <= MAX_UNMEMOIZED_ADDENDS => {
                return linear.evaluate_with(|addend| self.evaluate_number(terms, addend));
            }
            _ if self.stamps[id.index()] == self.epoch => {
                return self.numbers[self.slots[id.index()] as usize - 1].clone();
            }
            _ => self.ticks += 1,
        }
        let number = ensure_stack(|| match term {
            Term::Sum(linear) => linear.evaluate_with(|addend| self.evaluate_number(terms, addend)),
            Term::Ite(condition, a, b) => {
                let branch = if self.evaluate_lit(terms, *condition) { a } else { b };
                self.evaluate_number(terms, *branch)
            }
            Term::Product(a, b) | Term::Div(a, b) | Term::FloorDiv(a, b) => {
                term.apply_binary(&self.evaluate_number(terms, *a), &self.evaluate_number(terms, *b))
            }
            Term::True | Term::BoolVar(_) | Term::And(..) | Term::Xor(..) | Term::Compare(..) | Term::ArithVar(_) => {
                unreachable!("{term:?} is not a compound numeric term")
            }
        });
        self.stamps[id.index()] = self.epoch;
        self.bignum_bits += number.get_bit_length() - u64::from(i64::BITS).min(number.get_bit_length());
        match self.slots[id.index()] as usize {
            0 => {
                self.numbers.push(number.clone());
                self.slots[id.index()] = self.numbers.len() as u32;
            }
            slot => self.numbers[slot - 1] = number.clone(),
        }
        number
    }
}
