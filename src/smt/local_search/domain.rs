//! The domain of a variable under the asserted bounds and disequalities.

use super::LocalSearchSolver;
use super::config::REAL_DECIMAL_PLACES;
use crate::base::number::Number;
use crate::smt::term::{CmpOp, Endpoint, HIGH, LOW, Lit, Term, TermStore, Var};

/// Returns the multiple of `spacing` that is nearest to `endpoint` and satisfies it as a bound on `side`.
fn round_inward(endpoint: Endpoint<'_>, side: usize, spacing: &Number) -> Number {
    let steps = endpoint.value.divide_by(spacing);
    let steps = match (side == LOW, endpoint.is_inclusive) {
        (true, true) => steps.ceil(),
        (true, false) => &steps.floor() + &Number::ONE,
        (false, true) => steps.floor(),
        (false, false) => &steps.ceil() - &Number::ONE,
    };
    &steps * spacing
}

impl LocalSearchSolver {
    pub(super) fn is_in_domain(&self, terms: &TermStore, var: Var, value: &Number) -> bool {
        let id = terms.vars()[var.index()];
        if let Term::BoolVar(_) = terms[id] {
            return !self.is_asserted[Lit::from_term(id).with_polarity(value.is_zero()).to_index()];
        }
        let satisfies_bound = |side| {
            self.bounds[id.index()].get_endpoint(terms, side).is_none_or(|endpoint| endpoint.admits_value(side, value))
        };
        let equality = || terms.find_term(&Term::Compare(id, CmpOp::Eq, value.clone()));
        satisfies_bound(LOW)
            && satisfies_bound(HIGH)
            && (value.is_integer() || !terms.is_integer(id))
            && (self.var_states[var.index()].disequality_count == 0
                || equality().is_none_or(|equality| !self.is_asserted[(!Lit::from_term(equality)).to_index()]))
    }

    /// Returns a value in the domain of `var` that is near `target` and has a finite decimal form.
    pub(super) fn find_nearest_value(&self, terms: &TermStore, var: Var, target: &Number) -> Option<Number> {
        let id = terms.vars()[var.index()];
        if let Term::BoolVar(_) = terms[id] {
            let preferred = i64::from(*target > Number::ZERO);
            return [preferred, 1 - preferred]
                .into_iter()
                .map(Number::integer)
                .find(|value| self.is_in_domain(terms, var, value));
        }
        let endpoints =
            [LOW, HIGH].map(|side| self.bounds[id.index()].get_endpoint(terms, side).map(|endpoint| (side, endpoint)));
        let violated = endpoints.into_iter().flatten().find(|(side, endpoint)| !endpoint.admits_value(*side, target));
        let is_integer = terms.is_integer(id);
        let clamped = violated.map_or(target, |(_, endpoint)| endpoint.value);
        if self.is_in_domain(terms, var, clamped) && (is_integer || clamped.decimal_places().is_some()) {
            return Some(clamped.clone());
        }
        (if is_integer { 0..=0 } else { REAL_DECIMAL_PLACES }).find_map(|places| {
            let spacing = Number::from_power_of_ten(-places);
            let start = violated
                .map_or_else(|| target.round(places), |(side, endpoint)| round_inward(endpoint, side, &spacing));
            let max_offset = i64::from(self.var_states[var.index()].disequality_count) + 1;
            let offsets = (0..=max_offset).flat_map(|distance| [distance, -distance]).skip(1);
            offsets
                .map(|offset| &start + &(&spacing * &offset.into()))
                .find(|value| self.is_in_domain(terms, var, value))
        })
    }
}
