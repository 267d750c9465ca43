//! Deletion-based extraction of a minimal unsatisfiable subset, or MUS (Chinneck and Dravnieks, 1991). Invariant: the
//! kept literals are unsatisfiable. Z3's own cores are neither minimal nor ordered.

use rustc_hash::FxHashSet;

use crate::base::source::Span;
use crate::engine::encode::{Assumption, AssumptionOrigin, SymbolicSpec};
use crate::smt::term::Lit;

/// An unsatisfiable set of goal parts and assumptions. It is minimal unless Z3 returned unknown.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Conflict {
    /// Indexes into the `parts` of the query.
    pub parts: Vec<usize>,
    pub assumptions: Vec<AssumptionOrigin>,
}

/// `find_core` returns an unsat core of its literals, or `None` if they are satisfiable or undecided.
pub(super) fn minimize_core(
    mut find_core: impl FnMut(&[Lit]) -> Option<Vec<Lit>>,
    parts: &[Lit],
    assumptions: &[Assumption],
) -> Conflict {
    let (background, removable): (Vec<Assumption>, Vec<Assumption>) =
        assumptions.iter().partition(|assumption| assumption.origin == AssumptionOrigin::Type);
    let get_lit = |index: usize| parts.get(index).copied().unwrap_or_else(|| removable[index - parts.len()].lit);
    let mut reduce_to_core = |kept: Vec<usize>| {
        let lits: Vec<Lit> = kept
            .iter()
            .map(|&index| get_lit(index))
            .chain(background.iter().map(|assumption| assumption.lit))
            .collect();
        let core = FxHashSet::from_iter(find_core(&lits)?);
        Some(kept.into_iter().filter(|&index| core.contains(&get_lit(index))).collect::<Vec<_>>())
    };
    let all_indexes: Vec<usize> = (0..parts.len() + removable.len()).collect();
    let mut kept = reduce_to_core(all_indexes.clone()).unwrap_or(all_indexes);
    // Reverse order removes assumptions before the queried parts.
    for candidate in kept.clone().into_iter().rev() {
        if kept.len() > 1 && kept.contains(&candidate) {
            kept = reduce_to_core(kept.iter().copied().filter(|&index| index != candidate).collect()).unwrap_or(kept);
        }
    }
    let (part_indexes, assumption_indexes): (Vec<usize>, Vec<usize>) =
        kept.into_iter().partition(|&index| index < parts.len());
    Conflict {
        parts: part_indexes,
        assumptions: assumption_indexes.into_iter().map(|index| removable[index - parts.len()].origin).collect(),
    }
}

impl Conflict {
    /// Returns each assumption as an expression of the spec language, with its span.
    pub fn format_assumptions(&self, circuit: &SymbolicSpec<'_>) -> Vec<(String, Span)> {
        let spec = circuit.spec;
        let format_origin = |origin: &AssumptionOrigin| match *origin {
            AssumptionOrigin::Type => None,
            AssumptionOrigin::Assumption(index) => {
                Some((spec.format_assumption(&spec.assumptions[index]), spec.assumptions[index].span))
            }
            // `x == x` holds if and only if the result is defined.
            AssumptionOrigin::Defined(result) => {
                Some((format!("{0} == {0}", spec.format_reference(result)), spec[result].span))
            }
        };
        self.assumptions.iter().filter_map(format_origin).collect()
    }
}
