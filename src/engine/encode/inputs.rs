//! Encodes a spec variable as a solver variable: a stepped number as a count of steps, and a member as its code.

use super::value::{PartialValue, SymbolicValue, get_member_code};
use crate::base::number::Number;
use crate::lang::spec::{DeclaredType, MemberId, Relation, Type, Value};
use crate::smt::term::{Linear, Lit, Sort, TermStore, Var};

#[derive(Debug, Clone)]
pub struct Encoding {
    pub var: Var,
    pub value: SymbolicValue,
    /// Holds if the variable of an enum is the code of one of its members.
    pub is_member: Lit,
    pub ty: Type,
    /// The spec value that corresponds to 1 in the solver variable.
    pub unit: Number,
    /// The solver value for an unconstrained input. It may lie outside a narrow range.
    pub default_value: Number,
}

impl Encoding {
    /// If `is_continuous`, the variable ignores the step of `ty`.
    pub fn new(terms: &mut TermStore, ty: &DeclaredType, is_continuous: bool) -> Encoding {
        let step = ty.get_step().filter(|_| !is_continuous);
        let (unknown, unit) = (Var::new(terms.vars().len()), step.clone().unwrap_or(Number::ONE));
        let wire = match ty.ty {
            Type::Bool => SymbolicValue::Bool(terms.new_bool_var()),
            _ => SymbolicValue::Arith(
                Linear::from_term(terms.new_var(Sort::from_integrality(ty.is_enum() || step.is_some())))
                    .scale_by(&unit),
            ),
        };
        let is_member =
            if ty.is_enum() { encode_membership(terms, wire.as_linear(), ty.get_members()) } else { Lit::TRUE };
        let mut encoding = Encoding {
            var: unknown,
            value: wire,
            is_member,
            ty: ty.without_constraints(),
            unit,
            default_value: Number::ZERO,
        };
        let default_value = encoding.encode(&get_default_value(ty));
        encoding.default_value = if step.is_some() { default_value.round(0) } else { default_value };
        encoding
    }

    pub fn get_partial_value(&self) -> PartialValue {
        PartialValue::from_total(self.value.clone())
    }

    /// Converts `value` from spec units to units of the solver variable.
    pub fn convert_to_units(&self, value: &Linear) -> Linear {
        value.scale_by(&Number::ONE.divide_by(&self.unit))
    }

    /// Whether a state with the initial value `start` and the update `next` is always a multiple of its step.
    pub fn is_step_preserved(&self, terms: &mut TermStore, start: &Value, next: &SymbolicValue) -> bool {
        let SymbolicValue::Arith(next) = next else { return true };
        let next = terms.intern_linear(self.convert_to_units(next));
        !terms.is_integer(terms.vars()[self.var.index()]) || terms.is_integer(next) && self.encode(start).is_integer()
    }

    pub fn encode(&self, value: &Value) -> Number {
        match value {
            Value::Bool(truth) => i64::from(*truth).into(),
            Value::Number(number) if self.unit == Number::ONE => number.clone(),
            Value::Number(number) => number.divide_by(&self.unit),
            Value::Member(member) => get_member_code(*member),
            Value::Undefined => Number::ZERO,
        }
    }

    pub fn decode(&self, number: &Number) -> Value {
        match self.ty {
            Type::Bool => Value::Bool(!number.is_zero()),
            Type::Enum(_) => Value::Member(MemberId::new(number.to_i64().unwrap_or(0) as usize)),
            Type::Int(_) | Type::Real(_) => Value::Number(number * &self.unit),
        }
    }
}

/// Returns a literal that holds if `value` is the code of one of `members`.
pub fn encode_membership(terms: &mut TermStore, value: &Linear, members: &[MemberId]) -> Lit {
    let mut sorted = members.to_vec();
    sorted.sort_unstable();
    let mut is_member = Lit::FALSE;
    for run in sorted.chunk_by(|a, b| a.index() + 1 == b.index()) {
        let lower_bound =
            terms.make_comparison(value, Relation::GreaterOrEqual, &Linear::from_constant(get_member_code(run[0])));
        let upper_bound = terms.make_comparison(
            value,
            Relation::LessOrEqual,
            &Linear::from_constant(get_member_code(run[run.len() - 1])),
        );
        let in_run = terms.make_and(lower_bound, upper_bound);
        is_member = terms.make_or(is_member, in_run);
    }
    is_member
}

/// Returns the nominal value, else the first member or choice, else a round number near the midpoint, else zero.
pub(crate) fn get_default_value(ty: &DeclaredType) -> Value {
    match (
        &ty.nominal,
        ty.get_members().first(),
        ty.get_domain().allowed_values.first(),
        &ty.get_domain().low,
        &ty.get_domain().high,
    ) {
        (Some(nominal), ..) => nominal.clone(),
        (_, Some(member), ..) => Value::Member(*member),
        (_, _, Some(choice), ..) => Value::Number(choice.clone()),
        (.., Some(low), Some(high)) => {
            let half = &(&high.value - &low.value) * &Number::ratio(1, 2);
            Value::Number((&low.value + &half).round(-half.get_decimal_exponent()))
        }
        _ => Value::Number(Number::ZERO),
    }
}
