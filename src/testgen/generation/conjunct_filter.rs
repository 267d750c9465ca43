//! Skips, during dynamic compaction, the goals that share a conjunct which the current test cannot take. The contexts
//! of one fault share its detection condition, and the faults of one node share its observability.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::config::{BACKTRACK_LIMIT, MIN_CONJUNCT_SHARING};
use crate::smt::local_search::LocalSearchSolver;
use crate::smt::term::{Lit, TermStore};

struct SharedConjunct {
    lit: Lit,
    /// The last test in which it was probed, and the last in which that failed.
    probed_test: u32,
    blocked_test: u32,
}

pub(super) struct ConjunctFilter {
    conjuncts: Vec<SharedConjunct>,
    /// For each goal, the indexes of its shared conjuncts, the largest first.
    indexes: Vec<SmallVec<[u32; 4]>>,
    test: u32,
}

/// Returns the operands of `goal` and theirs, as far as it is a conjunction.
fn list_top_conjuncts(terms: &TermStore, goal: Lit) -> impl Iterator<Item = Lit> {
    terms.list_and_operands(goal).chain(terms.list_and_operands(goal).flat_map(|lit| terms.list_and_operands(lit)))
}

impl ConjunctFilter {
    pub fn new(terms: &TermStore, goals: &[Lit]) -> ConjunctFilter {
        let mut counts: FxHashMap<Lit, (usize, Option<u32>)> = FxHashMap::default();
        for lit in goals.iter().flat_map(|&goal| list_top_conjuncts(terms, goal)) {
            counts.entry(lit).or_default().0 += 1;
        }
        let mut conjuncts = Vec::new();
        let mut get_index = |lit: Lit| {
            let (_, index) = counts.get_mut(&lit).filter(|(count, _)| *count >= MIN_CONJUNCT_SHARING)?;
            Some(*index.get_or_insert_with(|| {
                conjuncts.push(SharedConjunct { lit, probed_test: 0, blocked_test: 0 });
                conjuncts.len() as u32 - 1
            }))
        };
        let indexes = goals.iter().map(|&goal| list_top_conjuncts(terms, goal).filter_map(&mut get_index).collect());
        ConjunctFilter { indexes: indexes.collect(), conjuncts, test: 0 }
    }

    pub fn start_test(&mut self) {
        self.test += 1;
    }

    #[inline]
    pub fn is_blocked(&self, goal: usize) -> bool {
        self.indexes[goal].iter().any(|&index| self.conjuncts[index as usize].blocked_test == self.test)
    }

    /// Tries each shared conjunct of a `goal` that could not be added, once for each test.
    pub fn probe_conjuncts(&mut self, terms: &TermStore, local_search: &mut LocalSearchSolver, goal: usize) {
        for &index in &self.indexes[goal] {
            let conjunct = &mut self.conjuncts[index as usize];
            if std::mem::replace(&mut conjunct.probed_test, self.test) == self.test
                || local_search.evaluate_lit(terms, conjunct.lit)
            {
                continue;
            }
            let checkpoint = local_search.get_checkpoint();
            if local_search.try_assert(terms, conjunct.lit, BACKTRACK_LIMIT) {
                local_search.backtrack_to(checkpoint);
            } else {
                conjunct.blocked_test = self.test;
            }
        }
    }
}
