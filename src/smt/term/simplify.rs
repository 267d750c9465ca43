//! Contextual simplification of a query under its own unit literals and bounds.
//!
//! A query about one rule of a decision table contains the entire table, but its unit literals make most other rules
//! constant. Invariant: the simplified query has the same models as the original.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bounds::Bounds;
use super::linear::Linear;
use super::literal::{Lit, TermId};
use super::store::{Sort, Term, TermStore};
use crate::base::stack::ensure_stack;

/// Simplifies queries over one `TermStore`.
pub struct ContextSimplifier {
    /// The terms of the simplified queries, over the same variables as the original store.
    pub terms: TermStore,
    /// The unit literals of the query, each with the index of the query literal that implies it.
    units: FxHashMap<Lit, usize>,
    bounds: FxHashMap<TermId, Bounds>,
    /// The indexes of the query literals that some simplification used.
    used_sources: FxHashSet<usize>,
    /// For each original term: the `epoch` of its last simplification, and the result. A numeric term is stored as a
    /// positive literal.
    memo: Vec<(u32, Lit)>,
    epoch: u32,
}

/// A conjunct of the simplified query.
struct Conjunct {
    lit: Lit,
    /// The index of the query literal from which it is derived.
    source: usize,
    is_simplified: bool,
}

pub struct SimplifiedQuery {
    conjuncts: Vec<Conjunct>,
    /// The indexes of the query literals that some simplification used.
    used_sources: Vec<usize>,
}

impl SimplifiedQuery {
    pub fn list_lits(&self) -> Vec<Lit> {
        self.conjuncts.iter().map(|conjunct| conjunct.lit).collect()
    }

    /// Returns the sorted indexes of original query literals that together imply the simplified `lits`.
    pub fn list_sources(&self, lits: &[Lit]) -> Vec<usize> {
        let (mut remaining, mut sources, mut is_simplified) = (FxHashSet::from_iter(lits), Vec::new(), false);
        for conjunct in self.conjuncts.iter().filter(|conjunct| remaining.remove(&conjunct.lit)) {
            sources.push(conjunct.source);
            is_simplified |= conjunct.is_simplified;
        }
        sources.extend(self.used_sources.iter().filter(|_| is_simplified));
        sources.sort_unstable();
        sources.dedup();
        sources
    }
}

fn is_atom(terms: &TermStore, lit: Lit) -> bool {
    matches!(terms[lit.get_term()], Term::BoolVar(_) | Term::Compare(..))
}

impl ContextSimplifier {
    pub fn new(original: &TermStore) -> ContextSimplifier {
        let mut terms = TermStore::default();
        original.vars().iter().for_each(|&id| _ = terms.new_var(original.get_sort(id)));
        let (units, bounds, used_sources, memo) = Default::default();
        ContextSimplifier { terms, units, bounds, used_sources, memo, epoch: 0 }
    }

    /// Simplifies the conjunction of `lits`.
    pub fn simplify_query(&mut self, original: &TermStore, lits: &[Lit]) -> SimplifiedQuery {
        self.reset_context(original);
        let asserted = lits.iter().enumerate().flat_map(|(source, &lit)| {
            let conjuncts = if is_atom(original, lit) { vec![lit] } else { original.list_conjuncts(lit) };
            conjuncts.into_iter().map(move |conjunct| (conjunct, source))
        });
        let mut asserted: Vec<(Lit, usize)> = asserted.collect();
        let original_count = asserted.len();
        asserted
            .iter()
            .filter(|(lit, _)| is_atom(original, *lit))
            .for_each(|&(lit, source)| self.add_unit(original, lit, source));
        for index in 0..original_count {
            let (lit, source) = asserted[index];
            if let Some(unit) = self.find_implied_unit(original, lit) {
                self.add_unit(original, unit, source);
                self.used_sources.insert(source);
                asserted.push((unit, source));
            }
        }
        let mut results = Vec::new();
        for (index, (lit, source)) in asserted.into_iter().enumerate() {
            let (result, is_simplified) = match original[lit.get_term()] {
                Term::Compare(form, ..) if self.is_subsumed(original, form, lit) => continue,
                // A unit must not simplify itself to true. A form uses only earlier terms, so two units cannot simplify
                // each other.
                Term::Compare(form, ..) => (self.copy_term(original, lit), original[form].as_var().is_none()),
                Term::BoolVar(_) => (self.copy_term(original, lit), false),
                _ => (self.simplify_lit(original, lit), true),
            };
            let is_simplified = is_simplified || index >= original_count;
            results.extend((result != Lit::TRUE).then_some(Conjunct { lit: result, source, is_simplified }));
        }
        if let Some(false_index) = results.iter().position(|entry| entry.lit == Lit::FALSE) {
            results = vec![results.swap_remove(false_index)];
        }
        SimplifiedQuery { conjuncts: results, used_sources: self.used_sources.iter().copied().collect() }
    }

    fn reset_context(&mut self, original: &TermStore) {
        self.units.clear();
        self.bounds.clear();
        self.used_sources.clear();
        self.memo.resize(original.count_terms(), (0, Lit::TRUE));
        self.epoch = self.epoch.checked_add(1).unwrap_or_else(|| {
            self.memo.fill((0, Lit::TRUE));
            1
        });
    }

    fn add_unit(&mut self, original: &TermStore, unit: Lit, source: usize) {
        self.units.entry(unit).or_insert(source);
        if let Term::Compare(form, ..) = original[unit.get_term()] {
            self.bounds.entry(form).or_insert(Bounds::NONE).tighten_with(original, unit);
        }
    }

    /// Unit propagation: if `lit` is `not (a and b)` and one atom is known to hold, returns the negation of the other.
    /// This advances a bound past each excluded range of a table.
    fn find_implied_unit(&mut self, original: &TermStore, lit: Lit) -> Option<Lit> {
        let (&Term::And(a, b), false) = (&original[lit.get_term()], lit.is_positive()) else { return None };
        let mut holds =
            |operand: Lit| self.find_implied_value(original, operand.get_term()) == Some(operand.is_positive());
        [(a, b), (b, a)]
            .into_iter()
            .find(|&(operand, sibling)| is_atom(original, sibling) && holds(operand))
            .map(|(_, sibling)| !sibling)
    }

    /// Returns whether a tighter bound on `form` implies `lit`.
    fn is_subsumed(&self, original: &TermStore, form: TermId, lit: Lit) -> bool {
        let bounds = self.bounds[&form];
        !bounds.0.contains(&lit) && bounds.find_conflicting_bound(original, !lit).is_some()
    }

    /// Returns the truth value that a unit implies for the term `id`. That unit, or a tighter one, stays in the query.
    fn find_implied_value(&mut self, original: &TermStore, id: TermId) -> Option<bool> {
        let bounds = match original[id] {
            Term::Compare(form, ..) => self.bounds.get(&form).copied(),
            Term::BoolVar(_) => None,
            _ => return None,
        };
        let cases = [true, false].map(|truth| (truth, Lit::from_term(id).with_polarity(truth)));
        let by_bound =
            cases.iter().find_map(|&(truth, lit)| Some((truth, bounds?.find_conflicting_bound(original, !lit)?)));
        let (truth, unit) = by_bound.or_else(|| cases.into_iter().find(|(_, lit)| self.units.contains_key(lit)))?;
        self.used_sources.insert(self.units[&unit]);
        Some(truth)
    }

    fn simplify_lit(&mut self, original: &TermStore, lit: Lit) -> Lit {
        let id = lit.get_term();
        if self.memo[id.index()].0 != self.epoch {
            let result = ensure_stack(|| match original[id] {
                Term::True => Lit::TRUE,
                Term::And(a, b) => {
                    // Simplify an atom first: if it is false, the other operand need not be traversed.
                    let (first, second) = if is_atom(original, a) { (a, b) } else { (b, a) };
                    let first = self.simplify_lit(original, first);
                    let second = if first == Lit::FALSE { first } else { self.simplify_lit(original, second) };
                    self.terms.make_and(first, second)
                }
                Term::Xor(a, b) => {
                    let (a, b) = (self.simplify_lit(original, a), self.simplify_lit(original, b));
                    self.terms.make_xor(a, b)
                }
                _ => match self.find_implied_value(original, id) {
                    Some(truth) => Lit::TRUE.with_polarity(truth),
                    None => self.copy_term(original, Lit::from_term(id)),
                },
            });
            self.memo[id.index()] = (self.epoch, result);
        }
        self.memo[id.index()].1.with_polarity(lit.is_positive())
    }

    /// Copies the term of `lit` with simplified operands.
    fn copy_term(&mut self, original: &TermStore, lit: Lit) -> Lit {
        let (term, sort) = (&original[lit.get_term()], original.get_sort(lit.get_term()));
        let copy = match (term.as_var(), term) {
            (Some(var), _) => self.terms.vars()[var.index()],
            (None, &Term::Ite(condition, a, b)) => match self.simplify_lit(original, condition) {
                Lit::TRUE => self.simplify_branch(original, a, sort),
                Lit::FALSE => self.simplify_branch(original, b, sort),
                new_condition => {
                    let ite =
                        Term::Ite(new_condition, self.simplify_number(original, a), self.simplify_number(original, b));
                    self.terms.intern_term(ite, sort)
                }
            },
            _ => {
                let copy = term.map_numeric_operands(|number| self.simplify_number(original, number));
                self.terms.intern_term(copy, sort)
            }
        };
        Lit::from_term(copy).with_polarity(lit.is_positive())
    }

    fn simplify_number(&mut self, original: &TermStore, id: TermId) -> TermId {
        if self.memo[id.index()].0 != self.epoch {
            self.memo[id.index()] = (self.epoch, ensure_stack(|| self.copy_term(original, Lit::from_term(id))));
        }
        self.memo[id.index()].1.get_term()
    }

    /// Simplifies the `taken` branch of an `Ite` with a constant condition, and preserves `sort`: comparisons were
    /// normalized for that sort, so an integer branch of a real `Ite` must stay real.
    fn simplify_branch(&mut self, original: &TermStore, taken: TermId, sort: Sort) -> TermId {
        let number = self.simplify_number(original, taken);
        if self.terms.get_sort(number) == sort {
            return number;
        }
        self.terms.intern_term(Term::Sum(Box::new(Linear::from_term(number))), sort)
    }
}
