//! Arithmetic on linear forms. Common factors are extracted from every nonlinear term, so that values computed from
//! stepped inputs stay integer-sorted, which Z3 solves faster than mixed arithmetic.

use super::config::MAX_ADDENDS;
use super::linear::Linear;
use super::literal::{Lit, TermId};
use super::store::{Sort, Term, TermStore};
use crate::base::number::Number;

impl TermStore {
    pub fn intern_linear(&mut self, linear: Linear) -> TermId {
        match &linear.addends[..] {
            [(term, coefficient)] if *coefficient == Number::ONE && linear.constant.is_zero() => *term,
            addends => {
                let is_integer = linear.constant.is_integer()
                    && addends.iter().all(|(term, coefficient)| coefficient.is_integer() && self.is_integer(*term));
                self.intern_term(Term::Sum(Box::new(linear)), Sort::from_integrality(is_integer))
            }
        }
    }

    pub fn make_sum(&mut self, a: &Linear, b: &Linear) -> Linear {
        self.limit_addends(a.add_form(b))
    }

    /// Returns a form equal to `sum` with at most `MAX_ADDENDS` addends.
    pub fn limit_addends(&mut self, sum: Linear) -> Linear {
        if sum.addends.len() <= MAX_ADDENDS {
            return sum;
        }
        let (unit, [term]) = self.factor_out_unit([&sum]);
        Linear::from_term(term).scale_by(&unit)
    }

    /// Returns a positive common factor of `forms`, and each form divided by it as a term with integer coefficients.
    fn factor_out_unit<const N: usize>(&mut self, forms: [&Linear; N]) -> (Number, [TermId; N]) {
        let unit = forms
            .iter()
            .fold(Number::ZERO, |unit, form| unit.compute_gcd(&form.compute_gcd()).compute_gcd(&form.constant));
        let unit = if unit.is_zero() { Number::ONE } else { unit };
        let scale = Number::ONE.divide_by(&unit);
        (unit, forms.map(|form| self.intern_linear(form.scale_by(&scale))))
    }

    pub fn make_numeric_ite(&mut self, condition: Lit, then: &Linear, otherwise: &Linear) -> Linear {
        if !condition.is_positive() {
            return self.make_numeric_ite(!condition, otherwise, then);
        }
        if condition == Lit::TRUE || then == otherwise {
            return then.clone();
        }
        let (unit, [a, b]) = self.factor_out_unit([then, otherwise]);
        let is_integer = self.is_integer(a) && self.is_integer(b);
        Linear::from_term(self.intern_term(Term::Ite(condition, a, b), Sort::from_integrality(is_integer)))
            .scale_by(&unit)
    }

    /// Returns the form that is 1 if `lit` holds and 0 otherwise.
    pub fn make_indicator(&mut self, lit: Lit) -> Linear {
        self.make_numeric_ite(lit, &Linear::from_constant(Number::ONE), &Linear::from_constant(Number::ZERO))
    }

    pub fn make_product(&mut self, a: &Linear, b: &Linear) -> Linear {
        match (a.as_constant(), b.as_constant()) {
            (Some(factor), _) => b.scale_by(factor),
            (_, Some(factor)) => a.scale_by(factor),
            _ => {
                let ((first_unit, [a]), (second_unit, [b])) = (self.factor_out_unit([a]), self.factor_out_unit([b]));
                let is_integer = self.is_integer(a) && self.is_integer(b);
                Linear::from_term(
                    self.intern_term(Term::Product(a.min(b), a.max(b)), Sort::from_integrality(is_integer)),
                )
                .scale_by(&(&first_unit * &second_unit))
            }
        }
    }

    pub fn make_div(&mut self, a: &Linear, b: &Linear) -> Linear {
        if let Some(divisor) = b.as_constant() {
            return a.scale_by(&Number::ONE.checked_div(divisor).unwrap_or(Number::ZERO));
        }
        let (_, [a, b]) = self.factor_out_unit([a, b]);
        Linear::from_term(self.intern_term(Term::Div(a, b), Sort::Real))
    }

    pub fn make_floor(&mut self, a: &Linear) -> Linear {
        if a.addends.iter().all(|(term, coefficient)| coefficient.is_integer() && self.is_integer(*term)) {
            return Linear { addends: a.addends.clone(), constant: a.constant.floor() };
        }
        let (_, [a, b]) = self.factor_out_unit([a, &Linear::from_constant(Number::ONE)]);
        Linear::from_term(self.intern_term(Term::FloorDiv(a, b), Sort::Int))
    }

    pub fn make_floor_div(&mut self, a: &Linear, b: &Linear) -> Linear {
        if b.as_constant().is_some() {
            let ratio = self.make_div(a, b);
            return self.make_floor(&ratio);
        }
        let (_, [a, b]) = self.factor_out_unit([a, b]);
        Linear::from_term(self.intern_term(Term::FloorDiv(a, b), Sort::Int))
    }
}

impl Term {
    pub fn is_nonlinear(&self) -> bool {
        matches!(self, Term::Product(..) | Term::Div(..) | Term::FloorDiv(..))
    }

    /// Evaluates a `Product`, `Div` or `FloorDiv` on the operand values `a` and `b`.
    pub(super) fn apply_binary(&self, a: &Number, b: &Number) -> Number {
        match self {
            Term::Product(..) => a * b,
            Term::FloorDiv(..) => a.checked_div(b).map_or(Number::ZERO, |ratio| ratio.floor()),
            Term::Div(..) => a.checked_div(b).unwrap_or(Number::ZERO),
            Term::True
            | Term::BoolVar(_)
            | Term::And(..)
            | Term::Xor(..)
            | Term::Compare(..)
            | Term::ArithVar(_)
            | Term::Sum(_)
            | Term::Ite(..) => unreachable!("{self:?} is not a product or a division"),
        }
    }
}
