//! Rounding of the values that the asserted goals do not determine.

use super::LocalSearchSolver;
use super::config::MAX_ROUNDING_DIGITS;
use crate::base::number::Number;
use crate::smt::term::{Lit, TermStore, Var};

impl LocalSearchSolver {
    /// Assigns `default_value` to `var`, or else a round number near its value, if the asserted goals still hold.
    /// Roundness applies to the displayed value, which is the variable's value times `unit`.
    pub fn round_value(&mut self, terms: &TermStore, var: Var, default_value: &Number, unit: &Number) {
        let current = self.model.get_value(var).clone();
        if current == *default_value || self.try_assign_value(terms, var, default_value.clone()) {
            return;
        }
        let [low, high] = self.bounds[terms.vars()[var.index()].index()].0;
        if low == high && low != Lit::TRUE {
            return;
        }
        let displayed = &current * unit;
        let max_exponent = displayed.get_decimal_exponent().max(0);
        for exponent in (max_exponent - MAX_ROUNDING_DIGITS..=max_exponent).rev() {
            let spacing = Number::from_power_of_ten(exponent);
            let steps = displayed.divide_by(&spacing);
            if steps.is_integer() {
                return;
            }
            let candidates =
                if *default_value < current { [steps.floor(), steps.ceil()] } else { [steps.ceil(), steps.floor()] };
            if candidates.iter().any(|steps| self.try_assign_value(terms, var, (steps * &spacing).divide_by(unit))) {
                return;
            }
        }
    }

    /// Assigns to `var` the domain value nearest to `target`. Returns whether the value changed and all goals still
    /// hold.
    pub fn try_move_near(&mut self, terms: &TermStore, var: Var, target: &Number, backtrack_limit: u32) -> bool {
        let value = self.find_nearest_value(terms, var, target).filter(|value| value != self.model.get_value(var));
        value.is_some_and(|value| self.try_assert_with_hint(terms, Lit::TRUE, &[(var, value)], backtrack_limit))
    }

    /// Assigns `value` to `var` if the asserted goals still hold with no other change.
    pub fn try_assign_value(&mut self, terms: &TermStore, var: Var, value: Number) -> bool {
        self.is_in_domain(terms, var, &value) && self.try_assert_with_hint(terms, Lit::TRUE, &[(var, value)], 0)
    }
}
