//! Translation of terms to Z3 ASTs, and of Z3 numerals to `Number`.

use std::ffi::CStr;

use num_rational::BigRational;
use rustc_hash::FxHashMap;
use z3::ast::{Ast, Bool, Dynamic, Int, Real};

use crate::base::number::Number;
use crate::smt::term::{CmpOp, Linear, Lit, Sort, Term, TermId};

#[derive(Clone)]
enum Translated {
    Bool(Bool),
    Int(Int),
    Real(Real),
}

#[derive(Default)]
pub(super) struct Translator {
    cache: FxHashMap<TermId, Translated>,
}

impl Translator {
    fn get_translation(&self, id: TermId) -> &Translated {
        &self.cache[&id]
    }

    pub(super) fn get_dynamic(&self, id: TermId) -> Dynamic {
        match self.get_translation(id) {
            Translated::Bool(truth) => Dynamic::from_ast(truth),
            Translated::Int(integer) => Dynamic::from_ast(integer),
            Translated::Real(real) => Dynamic::from_ast(real),
        }
    }

    pub(super) fn get_lit(&self, lit: Lit) -> Bool {
        match self.get_translation(lit.get_term()) {
            Translated::Bool(truth) if lit.is_positive() => truth.clone(),
            Translated::Bool(truth) => truth.not(),
            _ => unreachable!("the term of {lit:?} is not Boolean"),
        }
    }

    fn get_int(&self, id: TermId) -> Option<&Int> {
        match self.get_translation(id) {
            Translated::Int(integer) => Some(integer),
            _ => None,
        }
    }

    pub(super) fn get_real(&self, id: TermId) -> Real {
        match self.get_translation(id) {
            Translated::Int(integer) => integer.to_real(),
            Translated::Real(real) => real.clone(),
            Translated::Bool(_) => unreachable!("term {id:?} is not numeric"),
        }
    }

    /// The operands of `term` must already be added.
    pub(super) fn add_term(&mut self, id: TermId, term: &Term, sort: Sort) {
        let name = || format!("u{}", id.index());
        let translated = match term {
            Term::True => Translated::Bool(Bool::from_bool(true)),
            Term::BoolVar(_) => Translated::Bool(Bool::new_const(name())),
            Term::And(a, b) => Translated::Bool(Bool::and(&[self.get_lit(*a), self.get_lit(*b)])),
            Term::Xor(a, b) => Translated::Bool(self.get_lit(*a).xor(self.get_lit(*b))),
            Term::Compare(form, op, bound) => Translated::Bool(self.translate_comparison(*form, *op, bound)),
            Term::ArithVar(_) if sort == Sort::Int => Translated::Int(Int::new_const(name())),
            Term::ArithVar(_) => Translated::Real(Real::new_const(name())),
            Term::Sum(linear) => self.translate_sum(linear, sort == Sort::Int),
            &Term::Ite(condition, a, b) => match (self.get_int(a), self.get_int(b)) {
                (Some(a), Some(b)) => Translated::Int(self.get_lit(condition).ite(a, b)),
                _ => Translated::Real(self.get_lit(condition).ite(&self.get_real(a), &self.get_real(b))),
            },
            &Term::Product(a, b) => match (self.get_int(a), self.get_int(b)) {
                (Some(a), Some(b)) => Translated::Int(Int::mul(&[a.clone(), b.clone()])),
                _ => Translated::Real(Real::mul(&[self.get_real(a), self.get_real(b)])),
            },
            &Term::Div(a, b) => Translated::Real(self.translate_div(a, b)),
            &Term::FloorDiv(a, b) => Translated::Int(match (self.get_int(a), self.get_int(b)) {
                (Some(a), Some(b)) => make_floor_div(a, b),
                _ => self.translate_div(a, b).to_int(),
            }),
        };
        self.cache.insert(id, translated);
    }

    fn translate_comparison(&self, form: TermId, op: CmpOp, bound: &Number) -> Bool {
        match (self.get_int(form), op) {
            (Some(integer), CmpOp::Le) => integer.le(make_int(bound)),
            (Some(integer), CmpOp::Lt) => integer.lt(make_int(bound)),
            (Some(integer), CmpOp::Eq) => integer.eq(make_int(bound)),
            (None, CmpOp::Le) => self.get_real(form).le(make_real(bound)),
            (None, CmpOp::Lt) => self.get_real(form).lt(make_real(bound)),
            (None, CmpOp::Eq) => self.get_real(form).eq(make_real(bound)),
        }
    }

    fn translate_sum(&self, linear: &Linear, is_integer: bool) -> Translated {
        match (linear.as_constant(), is_integer) {
            (Some(constant), true) => Translated::Int(make_int(constant)),
            (Some(constant), false) => Translated::Real(make_real(constant)),
            (None, true) => {
                let get_addend = |id| self.get_int(id).expect("an integer sum has integer addends").clone();
                let addends =
                    linear.addends.iter().map(|(id, coefficient)| Int::mul(&[make_int(coefficient), get_addend(*id)]));
                Translated::Int(Int::add(&addends.chain([make_int(&linear.constant)]).collect::<Vec<_>>()))
            }
            (None, false) => {
                let addends = linear
                    .addends
                    .iter()
                    .map(|(id, coefficient)| Real::mul(&[make_real(coefficient), self.get_real(*id)]));
                Translated::Real(Real::add(&addends.chain([make_real(&linear.constant)]).collect::<Vec<_>>()))
            }
        }
    }

    /// Division by zero is unspecified in Z3, but `Term::Div` defines it as zero.
    fn translate_div(&self, a: TermId, b: TermId) -> Real {
        let zero = make_real(&Number::ZERO);
        self.get_real(b).eq(&zero).ite(&zero, &self.get_real(a).div(self.get_real(b)))
    }
}

/// Z3's `div` is Euclidean, which equals floor division only for a positive divisor.
fn make_floor_div(a: &Int, b: &Int) -> Int {
    if b.as_i64().is_some_and(|divisor| divisor > 0) {
        return a.div(b);
    }
    let zero = Int::from_i64(0);
    b.gt(&zero).ite(&a.div(b), &b.lt(&zero).ite(&a.unary_minus().div(b.unary_minus()), &zero))
}

/// Returns `value` as a constant of the sort of `var`.
pub(super) fn make_numeral(value: &Number, var: &Dynamic) -> Dynamic {
    match var.sort_kind() {
        z3::SortKind::Bool => Dynamic::from_ast(&Bool::from_bool(!value.is_zero())),
        z3::SortKind::Int => Dynamic::from_ast(&make_int(value)),
        _ => Dynamic::from_ast(&make_real(value)),
    }
}

fn make_int(integer: &Number) -> Int {
    integer
        .to_i64()
        .map_or_else(|| integer.to_string().parse().expect("Z3 parses every integer numeral"), Int::from_i64)
}

/// `Real::from_rational` does not link against Z3 4.8.
pub(super) fn make_real(number: &Number) -> Real {
    let rational = number.to_rational();
    Real::from_rational_str(&rational.numer().to_string(), &rational.denom().to_string())
        .expect("Z3 parses every rational numeral")
}

/// Returns the value of an integer or rational numeral; `None` for an irrational one.
pub(super) fn read_numeral(numeral: &impl Ast) -> Option<Number> {
    let (context, ast) = (numeral.get_ctx().get_z3_context(), numeral.get_z3_ast());
    // SAFETY: `numeral` keeps both pointers alive, and the string is parsed before the next call into Z3.
    let text = unsafe {
        let is_rational = z3_sys::Z3_is_numeral_ast(context, ast) && !z3_sys::Z3_is_algebraic_number(context, ast);
        is_rational.then(|| CStr::from_ptr(z3_sys::Z3_get_numeral_string(context, ast)))?
    };
    text.to_str().ok()?.parse::<BigRational>().ok().map(Number::from)
}
