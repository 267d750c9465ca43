//! The comparison under repair, and the candidate values near its boundary.

use super::config::REAL_DECIMAL_PLACES;
use crate::base::number::Number;
use crate::smt::term::{CmpOp, Lit, TermId, TermStore, Var};

/// An asserted comparison of a form that is not a single variable.
#[derive(Clone, Copy)]
pub(super) struct Comparison<'t> {
    pub lit: Lit,
    pub form: TermId,
    pub op: CmpOp,
    pub bound: &'t Number,
}

impl Comparison<'_> {
    /// `residual` is the value of the form minus `bound`.
    pub fn is_satisfied_at(self, residual: &Number) -> bool {
        self.op.is_satisfied_by(residual.cmp(&Number::ZERO)) == self.lit.is_positive()
    }

    pub fn is_disequality(self) -> bool {
        self.op == CmpOp::Eq && !self.lit.is_positive()
    }
}

/// Returns the number of decimal places to which values of `var` are searched.
pub(super) fn get_decimal_places(terms: &TermStore, var: Var) -> i32 {
    if terms.is_integer(terms.vars()[var.index()]) { 0 } else { *REAL_DECIMAL_PLACES.start() }
}

/// Returns `root`, at which the residual is zero, and its two neighbours at the search precision.
pub(super) fn list_neighbors(terms: &TermStore, var: Var, root: Number) -> [Number; 3] {
    let spacing = Number::from_power_of_ten(-get_decimal_places(terms, var));
    [root.clone(), &root + &spacing, &root - &spacing]
}
