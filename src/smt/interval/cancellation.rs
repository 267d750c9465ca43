//! Symbolic cancellation, against the dependency problem of interval arithmetic.

use std::collections::BTreeMap;

use super::bounds::MAX_EXACT;
use super::config::MAX_EXPANDED_TERMS;
use super::constraint::{IntervalSum, factor_compared_form};
use super::propagation::{Conflict, Network};
use crate::base::number::Number;
use crate::smt::term::{Linear, Term, TermId, TermStore};

impl Network {
    /// Intervals cannot tell that `a - a` is zero. This expands `root` through its sums and decided branches, adds up
    /// equal terms, and narrows the rest. Returns the value of `root`, if nothing is left.
    pub fn cancel_addends(&mut self, terms: &TermStore, root: TermId) -> Result<Option<Number>, Conflict> {
        let (mut expanded, mut pending) = (Linear::from_constant(Number::ZERO), BTreeMap::from([(root, Number::ONE)]));
        let mut expansion_count = 0;
        while let Some((id, coefficient)) = pending.pop_last() {
            let mut add = |id: TermId, addend: Number| {
                let total = pending.entry(id).or_insert(Number::ZERO);
                *total = &*total + &addend;
            };
            let (domain, may_expand) = (self.get_domain(id), expansion_count < MAX_EXPANDED_TERMS);
            expansion_count += 1;
            match &terms[id] {
                _ if coefficient.is_zero() => {}
                Term::Sum(sum) if may_expand => {
                    expanded.constant = &expanded.constant + &(&sum.constant * &coefficient);
                    sum.addends.iter().for_each(|(part, factor)| add(*part, factor * &coefficient));
                }
                &Term::Ite(condition, a, b) if may_expand && self.get_truth(condition).is_some() => {
                    add(if self.get_truth(condition) == Some(true) { a } else { b }, coefficient);
                }
                _ if id != root && terms.is_integer(id) && domain.is_point() && domain.low.abs() < MAX_EXACT => {
                    expanded.constant = &expanded.constant + &(&coefficient * &(domain.low as i64).into());
                }
                _ => expanded.addends.push((id, coefficient)),
            }
        }
        self.ticks += 4 * expansion_count as u64;
        expanded.addends.reverse();
        let factored = factor_compared_form(terms, &expanded).filter(|factored| self.is_loaded(factored.addends[0].0));
        for sum in [Some(&expanded), factored.as_ref()].into_iter().flatten().map(IntervalSum::new) {
            self.narrow(terms, root, self.evaluate_sum(&sum))?;
            self.narrow_addends(terms, &sum, self.get_domain(root))?;
        }
        self.propagate(terms)?;
        Ok(expanded.as_constant().cloned())
    }
}
