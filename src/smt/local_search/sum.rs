//! Greedy repair of a comparison of a long sum: in one pass, each addend reduces the residual as far as it can.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::LocalSearchSolver;
use super::comparison::{Comparison, get_decimal_places, list_neighbors};
use super::config::{MAX_BRANCHES_PER_ADDEND, MAX_SHORT_SUM_LENGTH, TICKS_PER_ADDEND};
use crate::base::number::Number;
use crate::smt::term::{Linear, Lit, Term, TermId, TermStore, Var};

/// Returns the addends of `form`, with nested sums expanded; `None` if there are at most `MAX_SHORT_SUM_LENGTH`.
pub(super) fn flatten_long_sum(terms: &TermStore, form: TermId) -> Option<Vec<(TermId, Number)>> {
    let Term::Sum(sum) = &terms[form] else { return None };
    if sum.addends.len() <= MAX_SHORT_SUM_LENGTH
        && !sum.addends.iter().any(|(addend, _)| matches!(terms[*addend], Term::Sum(_)))
    {
        return None;
    }
    // Descending ID order visits each nested sum once, with its total coefficient.
    let (mut flat, mut pending) = (Linear::from_constant(Number::ZERO), BTreeMap::from([(form, (sum, Number::ONE))]));
    while let Some((_, (sum, factor))) = pending.pop_last() {
        for (addend, coefficient) in &sum.addends {
            match &terms[*addend] {
                Term::Sum(inner) => {
                    let (_, total) = pending.entry(*addend).or_insert((inner, Number::ZERO));
                    *total = &*total + &(coefficient * &factor);
                }
                _ => flat.addends.push((*addend, coefficient * &factor)),
            }
        }
    }
    Some(Linear::from_sum([&flat]).addends.into_vec()).filter(|addends| addends.len() > MAX_SHORT_SUM_LENGTH)
}

/// A leaf of an `Ite` tree, with its path condition.
struct IteLeaf {
    path: SmallVec<[Lit; 2]>,
    /// The change in the sum if this leaf is selected.
    delta: Number,
}

/// Lower is better. A satisfying value close to the bound leaves the most slack for an opposite bound on a similar sum.
fn score_residual(comparison: Comparison<'_>, residual: &Number) -> (bool, Number) {
    (!comparison.is_satisfied_at(residual), residual.abs())
}

impl LocalSearchSolver {
    /// Returns whether `comparison` holds afterwards, assuming independent addends. `is_even_split` distributes the
    /// residual over all variables, which keeps inputs away from their range limits, where their faults are
    /// unobservable.
    pub(super) fn adjust_addends(
        &mut self,
        terms: &TermStore,
        comparison: Comparison<'_>,
        addends: &[(TermId, Number)],
        is_even_split: bool,
    ) -> bool {
        self.model.ticks += TICKS_PER_ADDEND * addends.len() as u64;
        let first = self.random.as_mut().map_or(0, |random| random.usize(..addends.len()));
        let (mut residual, mut unused_leaves) = (self.compute_residual(terms, comparison), Vec::new());
        for ((id, coefficient), remaining_count) in
            addends[first..].iter().chain(&addends[..first]).zip((1..=addends.len()).rev())
        {
            if let Term::ArithVar(var) = terms[*id] {
                let share_count = if is_even_split { remaining_count as i64 } else { 1 };
                residual =
                    self.adjust_var(terms, comparison, (var, coefficient), &residual, share_count).unwrap_or(residual);
            } else {
                let leaves = self.list_leaves(terms, *id, coefficient);
                let best = leaves.iter().min_by_key(|leaf| score_residual(comparison, &(&residual + &leaf.delta)));
                match best.filter(|leaf| {
                    score_residual(comparison, &(&residual + &leaf.delta)) < score_residual(comparison, &residual)
                }) {
                    Some(leaf) if self.try_select_leaves(terms, &[leaf]) => residual = &residual + &leaf.delta,
                    _ => unused_leaves.extend(leaves.into_iter().map(|leaf| (*id, leaf))),
                }
            }
            if comparison.is_satisfied_at(&residual) && (comparison.is_disequality() || residual.abs() <= Number::ONE) {
                return true;
            }
        }
        comparison.is_satisfied_at(&residual)
            || comparison.is_satisfied_at(&Number::ZERO) && self.try_select_leaf_pair(terms, &unused_leaves, &residual)
    }

    /// Returns the new residual if the variable was changed.
    fn adjust_var(
        &mut self,
        terms: &TermStore,
        comparison: Comparison<'_>,
        (var, coefficient): (Var, &Number),
        residual: &Number,
        share_count: i64,
    ) -> Option<Number> {
        let current = self.model.get_value(var).clone();
        let share = residual.divide_by(&(coefficient * &share_count.into())).round(get_decimal_places(terms, var));
        let targets = list_neighbors(terms, var, &current - &share);
        let values = targets.iter().filter_map(|target| self.find_nearest_value(terms, var, target));
        let outcomes = values.map(|value| (residual + &(coefficient * &(&value - &current)), value));
        let (new_residual, value) =
            outcomes.min_by_key(|(new_residual, _)| score_residual(comparison, new_residual))?;
        (score_residual(comparison, &new_residual) < score_residual(comparison, residual)
            && self.try_pin_value(terms, var, &value))
        .then_some(new_residual)
    }

    /// Returns the leaves of `addend` that have a different value and whose conditions are not refuted.
    fn list_leaves(&mut self, terms: &TermStore, addend: TermId, coefficient: &Number) -> SmallVec<[IteLeaf; 2]> {
        let current = coefficient * &self.model.evaluate_number(terms, addend);
        let (mut leaves, mut pending) = (SmallVec::new(), SmallVec::<[_; 4]>::new());
        pending.push((addend, coefficient.clone(), SmallVec::<[Lit; 2]>::new()));
        for _ in 0..MAX_BRANCHES_PER_ADDEND {
            let Some((id, scale, path)) = pending.pop() else { break };
            self.model.ticks += 1;
            match &terms[id] {
                &Term::Ite(condition, a, b) => {
                    let branches = [(!condition, b), (condition, a)]
                        .into_iter()
                        .filter(|(lit, _)| !self.is_asserted[(!*lit).to_index()]);
                    pending.extend(
                        branches
                            .map(|(lit, branch)| (branch, scale.clone(), path.iter().copied().chain([lit]).collect())),
                    );
                }
                Term::Sum(sum) if sum.addends.len() == 1 && sum.constant.is_zero() => {
                    pending.push((sum.addends[0].0, &scale * &sum.addends[0].1, path));
                }
                _ => {
                    let delta = &(&scale * &self.model.evaluate_number(terms, id)) - &current;
                    leaves.extend((!delta.is_zero()).then_some(IteLeaf { path, delta }));
                }
            }
        }
        leaves
    }

    /// Asserts the path condition of each of `leaves`. On a conflict, restores the previous state and returns `false`.
    fn try_select_leaves(&mut self, terms: &TermStore, leaves: &[&IteLeaf]) -> bool {
        let (checkpoint, queue_length) = (self.get_checkpoint(), self.check_queue.len());
        let is_consistent = leaves.iter().flat_map(|leaf| &leaf.path).all(|&lit| self.assert_literal(terms, lit))
            && self.clamp_to_domains(terms);
        if !is_consistent {
            self.restore_state(checkpoint, queue_length);
        }
        is_consistent
    }

    /// Selects leaves of two different addends whose deltas sum to `-residual`.
    fn try_select_leaf_pair(
        &mut self,
        terms: &TermStore,
        unused_leaves: &[(TermId, IteLeaf)],
        residual: &Number,
    ) -> bool {
        let by_delta: FxHashMap<&Number, &(TermId, IteLeaf)> =
            unused_leaves.iter().map(|entry| (&entry.1.delta, entry)).collect();
        unused_leaves.iter().any(|(addend, leaf)| {
            let complement = by_delta.get(&-&(residual + &leaf.delta));
            complement.is_some_and(|(other_addend, complement)| {
                other_addend != addend && self.try_select_leaves(terms, &[leaf, complement])
            })
        })
    }
}
