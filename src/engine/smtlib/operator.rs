//! The semantics of each operator in SMT-LIB.
//!
//! A value computed from stepped inputs stays an `Int` that counts a unit, such as hundredths. Solvers are fast on pure
//! integer arithmetic, and may not terminate on mixed integer and real arithmetic.

use super::syntax::{self, TRUE, format_and, format_implies, format_not, format_or, format_with_polarity};
use crate::base::number::Number;
use crate::lang::spec::{Op, Relation, Type};

/// Enum members have the sort `Int`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Bool,
    Int,
    Real,
}

/// An SMT-LIB expression with its definedness condition. `value` is meaningful only where `defined` holds.
#[derive(Debug, Clone)]
pub(super) struct Term {
    pub value: String,
    pub sort: Sort,
    /// The positive scale factor of an `Int` value.
    pub unit: Number,
    pub defined: String,
    /// The constant value, if the term is a numeric literal.
    pub literal: Option<Number>,
}

impl Term {
    pub fn from_total(value: impl Into<String>, sort: Sort) -> Term {
        Term { value: value.into(), sort, unit: Number::ONE, defined: TRUE.to_owned(), literal: None }
    }

    pub fn from_number(number: &Number) -> Term {
        let unit = number.compute_gcd(&Number::ONE);
        let count = syntax::format_number(&number.divide_by(&unit), false);
        Term { unit, literal: Some(number.clone()), ..Term::from_total(count, Sort::Int) }
    }

    /// Returns the formula that the term is defined and equals `truth`.
    pub fn format_has_value(&self, truth: bool) -> String {
        format_and([self.defined.clone(), format_with_polarity(&self.value, truth)])
    }

    /// Returns the constant if `value` is its numeral, and not a symbol defined as it.
    fn as_numeral(&self) -> Option<&Number> {
        self.literal.as_ref().filter(|number| self.value == syntax::format_number(&number.divide_by(&self.unit), false))
    }

    fn format_as_real(&self) -> String {
        match self.as_numeral() {
            _ if self.sort == Sort::Real => self.value.clone(),
            Some(number) => syntax::format_number(number, true),
            None if self.unit == Number::ONE => format!("(to_real {})", self.value),
            None => format!("(* {} (to_real {}))", syntax::format_number(&self.unit, true), self.value),
        }
    }

    /// Returns the value as a count of `unit`, which must divide `self.unit`.
    fn format_in_unit(&self, unit: &Number) -> String {
        match self.as_numeral() {
            _ if self.unit == *unit => self.value.clone(),
            Some(number) => syntax::format_number(&number.divide_by(unit), false),
            None => format!("(* {} {})", self.unit.divide_by(unit), self.value),
        }
    }

    pub fn format_comparison(&self, relation: Relation, other: &Term) -> String {
        let [Term { value: a, .. }, Term { value: b, .. }] = unify_sorts(self, other);
        match relation {
            Relation::Equal => format!("(= {a} {b})"),
            Relation::NotEqual => format!("(distinct {a} {b})"),
            _ => format!("({} {a} {b})", relation.get_symbol()),
        }
    }

    fn format_constant_comparison(&self, relation: Relation, number: &Number) -> String {
        self.format_comparison(relation, &Term::from_number(number))
    }

    /// Returns the formula that `self` and `other` differ by more than `tolerance`.
    pub fn format_difference(&self, other: &Term, tolerance: Option<&Number>) -> String {
        match tolerance {
            Some(tolerance) => {
                make_abs(&apply_binary("-", self, other)).format_constant_comparison(Relation::Greater, tolerance)
            }
            None => self.format_comparison(Relation::NotEqual, other),
        }
    }

    /// Returns the formula that the number is in the domain of `ty` and, if `checks_step`, is a multiple of its step.
    pub fn format_domain_constraint(&self, ty: &Type, checks_step: bool) -> String {
        let bounds = [
            (&ty.get_domain().low, Relation::GreaterOrEqual, Relation::Greater),
            (&ty.get_domain().high, Relation::LessOrEqual, Relation::Less),
        ];
        let bounds = bounds.into_iter().filter_map(|(bound, closed, open)| {
            bound.as_ref().map(|bound| {
                self.format_constant_comparison(if bound.is_inclusive { closed } else { open }, &bound.value)
            })
        });
        let choices = (!ty.get_domain().allowed_values.is_empty()).then(|| {
            format_or(
                ty.get_domain()
                    .allowed_values
                    .iter()
                    .map(|choice| self.format_constant_comparison(Relation::Equal, choice)),
            )
        });
        let steps = ty.get_step().filter(|_| checks_step).map(|grid| make_div(self, &Term::from_number(&grid)));
        let grid = steps.map(|steps| steps.format_comparison(Relation::Equal, &make_floor(&steps)));
        format_and(bounds.chain(choices).chain(grid))
    }
}

/// Converts `a` and `b` to a common sort and unit.
fn unify_sorts(a: &Term, b: &Term) -> [Term; 2] {
    let unit = a.unit.compute_gcd(&b.unit);
    [a, b].map(|term| match (a.sort, b.sort) {
        (Sort::Real, _) | (_, Sort::Real) => Term::from_total(term.format_as_real(), Sort::Real),
        _ => Term { unit: unit.clone(), ..Term::from_total(term.format_in_unit(&unit), term.sort) },
    })
}

fn apply_binary(operator: &str, a: &Term, b: &Term) -> Term {
    let [a, b] = unify_sorts(a, b);
    Term { value: format!("({operator} {} {})", a.value, b.value), ..a }
}

fn make_product(a: &Term, b: &Term) -> Term {
    if a.sort == Sort::Real || b.sort == Sort::Real {
        return apply_binary("*", a, b);
    }
    let value = syntax::format_variadic("*", "1", [a.value.clone(), b.value.clone()]);
    Term { unit: &a.unit * &b.unit, ..Term::from_total(value, Sort::Int) }
}

fn make_ite(condition: &str, a: &Term, b: &Term) -> Term {
    apply_binary(&format!("ite {condition}"), a, b)
}

fn make_negation(a: &Term) -> Term {
    Term { unit: a.unit.clone(), ..Term::from_total(format!("(- {})", a.value), a.sort) }
}

fn format_is_negative(a: &Term) -> String {
    a.format_constant_comparison(Relation::Less, &Number::ZERO)
}

fn make_abs(a: &Term) -> Term {
    make_ite(&format_is_negative(a), &make_negation(a), a)
}

fn make_floor(a: &Term) -> Term {
    match a.sort {
        Sort::Real => Term::from_total(format!("(to_int {})", a.value), Sort::Int),
        _ if a.unit.is_integer() => Term::from_total(a.format_in_unit(&Number::ONE), Sort::Int),
        _ => make_floor_div(a, &Term::from_number(&Number::ONE)),
    }
}

fn make_div(a: &Term, b: &Term) -> Term {
    match b.literal.as_ref().and_then(|divisor| Number::ONE.checked_div(divisor)) {
        Some(reciprocal) if a.sort == Sort::Int => make_product(a, &Term::from_number(&reciprocal)),
        _ => Term::from_total(format!("(/ {} {})", a.format_as_real(), b.format_as_real()), Sort::Real),
    }
}

/// SMT-LIB's `div` rounds down only where the divisor is positive.
fn make_floor_div(a: &Term, b: &Term) -> Term {
    let div = |a: &Term, b: &Term| Term::from_total(apply_binary("div", a, b).value, Sort::Int);
    match &b.literal {
        _ if a.sort == Sort::Real || b.sort == Sort::Real => make_floor(&make_div(a, b)),
        Some(divisor) if !divisor.is_negative() => div(a, b),
        _ => make_ite(&format_is_negative(b), &div(&make_negation(a), &make_negation(b)), &div(a, b)),
    }
}

fn make_truncated_div(a: &Term, b: &Term) -> Term {
    let signs_differ = format!("(xor {} {})", format_is_negative(a), format_is_negative(b));
    make_ite(&signs_differ, &make_negation(&make_floor_div(&make_negation(a), b)), &make_floor_div(a, b))
}

/// Rounds half away from zero.
fn make_round(a: &Term, places: i32) -> Term {
    let scale = |term: &Term, exponent: i32| match exponent {
        0 => term.clone(),
        _ => make_product(&Term::from_number(&Number::from_power_of_ten(exponent)), term),
    };
    let round_half_up =
        |term: &Term| make_floor(&apply_binary("+", &scale(term, places), &Term::from_number(&Number::ratio(1, 2))));
    scale(
        &make_ite(&format_is_negative(a), &make_negation(&round_half_up(&make_negation(a))), &round_half_up(a)),
        -places,
    )
}

/// Encodes a non-leaf operator. As in the evaluator, an operand that is short-circuited may be undefined.
pub(super) fn encode_operator(op: &Op, operands: &[Term]) -> Term {
    let defined = match (op, operands) {
        (Op::Ref(_), [definition]) => return definition.clone(),
        (Op::And | Op::Implies | Op::Or, [a, b]) => {
            format_and([a.defined.clone(), format_implies(&format_with_polarity(&a.value, *op != Op::Or), &b.defined)])
        }
        (Op::If | Op::Rule { .. }, [condition, a, b]) => format_and([
            condition.defined.clone(),
            format_implies(&condition.value, &a.defined),
            format_implies(&format_not(&condition.value), &b.defined),
        ]),
        (_, [a, b]) if op.is_division() && b.literal.as_ref().is_none_or(Number::is_zero) => format_and([
            a.defined.clone(),
            b.defined.clone(),
            b.format_constant_comparison(Relation::NotEqual, &Number::ZERO),
        ]),
        _ => format_and(operands.iter().map(|operand| operand.defined.clone())),
    };
    Term { defined, ..encode_value(op, operands) }
}

fn encode_value(op: &Op, operands: &[Term]) -> Term {
    let get_operand = |index: usize| &operands[index.min(operands.len() - 1)];
    let (a, b, c) = (get_operand(0), get_operand(1), get_operand(2));
    match op {
        Op::Count => {
            let ones = operands.iter().map(|operand| format!("(ite {} 1 0)", operand.value));
            Term::from_total(syntax::format_variadic("+", "0", ones), Sort::Int)
        }
        Op::Not => Term::from_total(format_not(&a.value), Sort::Bool),
        Op::Negate => make_negation(a),
        Op::Abs => make_abs(a),
        Op::Floor => make_floor(a),
        Op::Ceil => make_negation(&make_floor(&make_negation(a))),
        Op::Round(places) => make_round(a, *places),
        Op::And | Op::Or | Op::Xor | Op::Add | Op::Subtract => apply_binary(op.get_spelling(), a, b),
        Op::Multiply => make_product(a, b),
        Op::Implies => apply_binary("=>", a, b),
        Op::Compare(relation) => Term::from_total(a.format_comparison(*relation, b), Sort::Bool),
        Op::Divide => make_div(a, b),
        Op::FloorDivide => make_floor_div(a, b),
        Op::Quot => make_truncated_div(a, b),
        Op::Mod | Op::Percent => apply_binary("-", a, &make_product(b, &make_floor_div(a, b))),
        Op::Rem => apply_binary("-", a, &make_product(b, &make_truncated_div(a, b))),
        Op::Min => make_ite(&a.format_comparison(Relation::LessOrEqual, b), a, b),
        Op::Max => make_ite(&a.format_comparison(Relation::GreaterOrEqual, b), a, b),
        Op::If | Op::Rule { .. } => make_ite(&a.value, b, c),
        Op::Literal(_) | Op::Variable(_) | Op::Ref(_) | Op::Gap => unreachable!("{op:?} is a leaf"),
    }
}
