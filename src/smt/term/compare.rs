//! Normalization of comparisons: on integers, `x > 10`, `10 < x`, `x >= 11` and `not x <= 10` are the same literal.

use std::cmp::Ordering;

use super::linear::Linear;
use super::literal::{Lit, TermId};
use super::store::{CmpOp, Sort, Term, TermStore};
use crate::base::number::Number;
use crate::base::relation::Relation;

/// One flag for each region that two cut points define: below, at the first, between, at the second, above.
type Regions = [bool; 5];

impl TermStore {
    pub fn make_comparison(&mut self, left: &Linear, relation: Relation, right: &Linear) -> Lit {
        let difference = left.subtract_form(right);
        let Some((_, leading)) = difference.addends.first() else {
            return Lit::TRUE.with_polarity(relation.is_satisfied_by(difference.constant.cmp(&Number::ZERO)));
        };
        let is_mirrored = leading.is_negative();
        let unit = if is_mirrored { -&difference.compute_gcd() } else { difference.compute_gcd() };
        let mut form =
            if unit == Number::ONE { difference } else { difference.scale_by(&Number::ONE.divide_by(&unit)) };
        let bound = -&std::mem::replace(&mut form.constant, Number::ZERO);
        let form = self.intern_linear(form);
        match (relation, is_mirrored) {
            (Relation::Equal, _) => self.make_atom(form, CmpOp::Eq, bound),
            (Relation::NotEqual, _) => !self.make_atom(form, CmpOp::Eq, bound),
            (Relation::Less, false) | (Relation::Greater, true) => self.make_atom(form, CmpOp::Lt, bound),
            (Relation::LessOrEqual, false) | (Relation::GreaterOrEqual, true) => self.make_atom(form, CmpOp::Le, bound),
            (Relation::GreaterOrEqual, false) | (Relation::LessOrEqual, true) => {
                !self.make_atom(form, CmpOp::Lt, bound)
            }
            (Relation::Greater, false) | (Relation::Less, true) => !self.make_atom(form, CmpOp::Le, bound),
        }
    }

    fn make_atom(&mut self, form: TermId, op: CmpOp, bound: Number) -> Lit {
        let (op, bound) = match op {
            _ if !self.is_integer(form) => (op, bound),
            CmpOp::Eq if !bound.is_integer() => return Lit::FALSE,
            CmpOp::Eq => (op, bound),
            CmpOp::Le => (op, bound.floor()),
            CmpOp::Lt => (CmpOp::Le, &bound.ceil() - &Number::ONE),
        };
        Lit::from_term(self.intern_term(Term::Compare(form, op, bound), Sort::Bool))
    }

    /// If `a` and `b` compare the same form, returns it, the sorted cut points, and the regions in which the two
    /// differ.
    pub(super) fn find_differing_regions(&self, a: TermId, b: TermId) -> Option<(TermId, [Number; 2], Regions)> {
        let (Term::Compare(form, op_a, bound_a), Term::Compare(other_form, op_b, bound_b)) = (&self[a], &self[b])
        else {
            return None;
        };
        if form != other_form {
            return None;
        }
        let cuts = [bound_a.min(bound_b).clone(), bound_a.max(bound_b).clone()];
        let compare_region = |region: usize, bound: &Number| match region {
            1..=3 if cuts[0] == cuts[1] => Ordering::Equal,
            _ => region.cmp(if *bound == cuts[0] { &1 } else { &3 }),
        };
        let differs = |region| {
            op_a.is_satisfied_by(compare_region(region, bound_a))
                != op_b.is_satisfied_by(compare_region(region, bound_b))
        };
        let regions = std::array::from_fn(differs);
        Some((*form, cuts, regions))
    }

    /// Encodes that `form` lies in one of `regions` as a disjunction of intervals, which propagates better than `Xor`.
    pub(super) fn encode_regions(&mut self, form: TermId, cuts: &[Number; 2], mut regions: Regions) -> Lit {
        if self.is_integer(form) && &cuts[1] - &cuts[0] == Number::ONE {
            // No integer lies between the cuts, so the middle region may merge with its neighbours.
            regions[2] = regions[1] && regions[3];
        }
        let (mut disjunction, mut first) = (Lit::FALSE, 0);
        for run in regions.chunk_by(|a, b| a == b) {
            let last = first + run.len() - 1;
            if run[0] {
                let interval = self.encode_interval(form, cuts, first, last);
                disjunction = self.make_or(disjunction, interval);
            }
            first = last + 1;
        }
        disjunction
    }

    fn encode_interval(&mut self, form: TermId, cuts: &[Number; 2], first: usize, last: usize) -> Lit {
        if first % 2 == 1 && last % 2 == 1 && cuts[first / 2] == cuts[last / 2] {
            return self.make_atom(form, CmpOp::Eq, cuts[first / 2].clone());
        }
        let mut encode_upper_bound = |region: usize| match region {
            4 => Lit::TRUE,
            _ => self.make_atom(form, if region % 2 == 1 { CmpOp::Le } else { CmpOp::Lt }, cuts[region / 2].clone()),
        };
        let (lower_bound, upper_bound) =
            (if first == 0 { Lit::TRUE } else { !encode_upper_bound(first - 1) }, encode_upper_bound(last));
        self.make_and(lower_bound, upper_bound)
    }
}
