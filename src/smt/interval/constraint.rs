//! A term as a constraint on intervals.

use std::rc::Rc;

use super::bounds::Interval;
use crate::base::number::Number;
use crate::smt::term::{CmpOp, Linear, Lit, Term, TermId, TermStore};

/// An interval for each coefficient, and for the constant.
#[derive(Debug)]
pub(super) struct IntervalSum {
    pub addends: Vec<(TermId, Interval)>,
    pub constant: Interval,
}

/// What the condition of an if-then-else says about its branches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Selection {
    Unrelated,
    Minimum,
    Maximum,
}

#[derive(Debug, Clone)]
pub(super) enum Constraint {
    /// A variable, or a term that the initial bounds decide.
    Leaf,
    And(Lit, Lit),
    Xor(Lit, Lit),
    Compare(TermId, CmpOp, Interval),
    /// The interval holds the sum under every assignment.
    Sum(Rc<IntervalSum>, Interval),
    Ite(Lit, TermId, TermId, Selection),
    Product(TermId, TermId),
    Ratio(TermId, TermId),
    FloorRatio(TermId, TermId),
}

impl IntervalSum {
    pub fn new(linear: &Linear) -> IntervalSum {
        let addends = linear.addends.iter().map(|(term, coefficient)| (*term, Interval::from_number(coefficient)));
        IntervalSum { addends: addends.collect(), constant: Interval::from_number(&linear.constant) }
    }
}

/// Writes `linear` over the form that comparisons of it use, if there is one, so that their bounds apply to it.
pub(super) fn factor_compared_form(terms: &TermStore, linear: &Linear) -> Option<Linear> {
    let [(_, leading), _, ..] = &linear.addends[..] else { return None };
    let factor = if leading.is_negative() { -&linear.compute_gcd() } else { linear.compute_gcd() };
    let form = Linear { constant: Number::ZERO, ..linear.scale_by(&Number::ONE.divide_by(&factor)) };
    let form = terms.find_term(&Term::Sum(Box::new(form)))?;
    Some(Linear { constant: linear.constant.clone(), ..Linear::from_term(form).scale_by(&factor) })
}

fn get_linear(terms: &TermStore, id: TermId) -> Linear {
    if let Term::Sum(linear) = &terms[id] { Linear::clone(linear) } else { Linear::from_term(id) }
}

/// Returns the range of `linear` if it is a multiple of a remainder, `a - k * floor(a / k)`, plus a constant.
fn bound_remainder(terms: &TermStore, linear: &Linear) -> Interval {
    let bound_by_quotient = |(id, coefficient): &(TermId, Number)| {
        let Term::FloorDiv(dividend, divisor) = terms[*id] else { return None };
        let divisor = get_linear(terms, divisor).as_constant().filter(|divisor| **divisor > Number::ZERO)?.clone();
        // `floor(a / k)` is `(a - r) / k` for a remainder `r` from 0 up to `k`.
        let factor = coefficient.divide_by(&divisor);
        let without_floor = linear.subtract_form(&Linear::from_term(*id).scale_by(coefficient));
        let at_zero = without_floor.add_form(&get_linear(terms, dividend).scale_by(&factor)).as_constant()?.clone();
        let is_integer = terms.is_integer(dividend) && divisor.is_integer();
        let greatest = if is_integer { &divisor - &Number::ONE } else { divisor };
        Some(Interval::from_number(&at_zero).join(Interval::from_number(&(&at_zero - &(&factor * &greatest)))))
    };
    linear.addends.iter().rev().find_map(bound_by_quotient).unwrap_or(Interval::ALL)
}

/// Recognizes `min`, `max` and `abs`: the condition compares the difference of the branches with zero.
fn find_selection(terms: &TermStore, condition: Lit, then: TermId, otherwise: TermId) -> Selection {
    let Term::Compare(form, CmpOp::Le | CmpOp::Lt, bound) = &terms[condition.get_term()] else {
        return Selection::Unrelated;
    };
    let (difference, compared) =
        (get_linear(terms, then).subtract_form(&get_linear(terms, otherwise)), get_linear(terms, *form));
    let (Some((_, leading)), Some((_, compared_leading))) = (difference.addends.first(), compared.addends.first())
    else {
        return Selection::Unrelated;
    };
    let factor = leading.divide_by(compared_leading);
    let root = (-&difference.constant).divide_by(&factor);
    let is_at_root = *bound == root || terms.is_integer(*form) && *bound <= root && root <= bound + &Number::ONE;
    match compared.scale_by(&factor).addends == difference.addends && is_at_root {
        false => Selection::Unrelated,
        true if factor.is_negative() == condition.is_positive() => Selection::Maximum,
        true => Selection::Minimum,
    }
}

impl Constraint {
    pub fn new(terms: &TermStore, id: TermId) -> Constraint {
        match terms[id] {
            Term::True | Term::BoolVar(_) | Term::ArithVar(_) => Constraint::Leaf,
            Term::And(a, b) => Constraint::And(a, b),
            Term::Xor(a, b) => Constraint::Xor(a, b),
            Term::Compare(form, test, ref bound) => Constraint::Compare(form, test, Interval::from_number(bound)),
            Term::Sum(ref linear) => {
                let factored = factor_compared_form(terms, linear).filter(|factored| factored.addends[0].0 != id);
                Constraint::Sum(
                    Rc::new(IntervalSum::new(factored.as_ref().unwrap_or(linear))),
                    bound_remainder(terms, linear),
                )
            }
            Term::Ite(condition, a, b) => Constraint::Ite(condition, a, b, find_selection(terms, condition, a, b)),
            Term::Product(a, b) => Constraint::Product(a, b),
            Term::Div(a, b) => Constraint::Ratio(a, b),
            Term::FloorDiv(a, b) => Constraint::FloorRatio(a, b),
        }
    }
}
