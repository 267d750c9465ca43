//! Interval bounds on one linear form, stored as the comparison literals that imply them.

use super::literal::Lit;
use super::store::{CmpOp, Term, TermStore};
use crate::base::number::Number;

pub const LOW: usize = 0;
pub const HIGH: usize = 1;

/// The interval endpoint that a comparison literal implies.
#[derive(Clone, Copy)]
pub struct Endpoint<'t> {
    pub value: &'t Number,
    pub is_inclusive: bool,
}

impl<'t> Endpoint<'t> {
    #[inline]
    fn from_lit(terms: &'t TermStore, lit: Lit) -> Option<Endpoint<'t>> {
        match &terms[lit.get_term()] {
            Term::Compare(_, op, value) => {
                Some(Endpoint { value, is_inclusive: (*op == CmpOp::Lt) != lit.is_positive() })
            }
            _ => None,
        }
    }

    #[inline]
    pub fn admits_value(self, side: usize, value: &Number) -> bool {
        let order = if side == LOW { value.cmp(self.value) } else { self.value.cmp(value) };
        order.is_gt() || order.is_eq() && self.is_inclusive
    }

    #[inline]
    fn is_tighter(self, side: usize, other: Endpoint<'_>) -> bool {
        other.admits_value(side, self.value) && !(self.is_inclusive && self.value == other.value)
    }

    /// Returns whether the interval between this endpoint on `side` and `other` on the opposite side is empty.
    #[inline]
    fn is_disjoint_from(self, side: usize, other: Endpoint<'_>) -> bool {
        !self.admits_value(side, other.value) || !other.admits_value(1 - side, self.value)
    }
}

/// The literals of the tightest `LOW` and `HIGH` bounds of a form. `Lit::TRUE` means unbounded.
#[derive(Debug, Clone, Copy)]
pub struct Bounds(pub [Lit; 2]);

impl Bounds {
    pub const NONE: Bounds = Bounds([Lit::TRUE; 2]);

    #[inline]
    pub fn get_endpoint(self, terms: &TermStore, side: usize) -> Option<Endpoint<'_>> {
        Endpoint::from_lit(terms, self.0[side])
    }

    /// Returns the bound that contradicts `lit`, a comparison of the same form.
    #[inline]
    pub fn find_conflicting_bound(self, terms: &TermStore, lit: Lit) -> Option<Lit> {
        let endpoint = Endpoint::from_lit(terms, lit)?;
        let is_conflicting = |side: &&usize| {
            self.get_endpoint(terms, 1 - **side).is_some_and(|other| endpoint.is_disjoint_from(**side, other))
        };
        get_bounded_sides(terms, lit).iter().find(is_conflicting).map(|side| self.0[1 - side])
    }

    /// Stores `lit` on each side where it is the tighter bound, and returns whether a bound changed.
    #[inline]
    pub fn tighten_with(&mut self, terms: &TermStore, lit: Lit) -> bool {
        let (Some(endpoint), mut changed) = (Endpoint::from_lit(terms, lit), false) else { return false };
        for &side in get_bounded_sides(terms, lit) {
            if self.get_endpoint(terms, side).is_none_or(|previous| endpoint.is_tighter(side, previous)) {
                (self.0[side], changed) = (lit, true);
            }
        }
        changed
    }
}

/// Returns the sides on which `lit` bounds its form. A disequality bounds neither.
#[inline]
fn get_bounded_sides(terms: &TermStore, lit: Lit) -> &'static [usize] {
    match (matches!(terms[lit.get_term()], Term::Compare(_, CmpOp::Eq, _)), lit.is_positive()) {
        (true, true) => &[LOW, HIGH],
        (true, false) => &[],
        (false, true) => &[HIGH],
        (false, false) => &[LOW],
    }
}
