//! The value of a spec node as terms.

use crate::base::number::Number;
use crate::lang::spec::{MemberId, Value};
use crate::smt::term::{Linear, Lit};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SymbolicValue {
    Bool(Lit),
    /// A number, or the code of a member.
    Arith(Linear),
}

impl SymbolicValue {
    pub fn as_lit(&self) -> Lit {
        match self {
            SymbolicValue::Bool(lit) => *lit,
            SymbolicValue::Arith(_) => unreachable!("the spec is well typed"),
        }
    }

    pub fn as_linear(&self) -> &Linear {
        match self {
            SymbolicValue::Arith(linear) => linear,
            SymbolicValue::Bool(_) => unreachable!("the spec is well typed"),
        }
    }

    pub fn from_value(value: &Value) -> SymbolicValue {
        match value {
            Value::Bool(truth) => SymbolicValue::Bool(Lit::TRUE.with_polarity(*truth)),
            Value::Number(number) => SymbolicValue::Arith(Linear::from_constant(number.clone())),
            Value::Member(member) => SymbolicValue::Arith(Linear::from_constant(get_member_code(*member))),
            Value::Undefined => SymbolicValue::Bool(Lit::FALSE),
        }
    }
}

/// A symbolic value with its definedness condition. `value` is meaningful only where `defined` holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PartialValue {
    pub value: SymbolicValue,
    pub defined: Lit,
}

impl PartialValue {
    pub fn from_total(value: SymbolicValue) -> PartialValue {
        PartialValue { value, defined: Lit::TRUE }
    }
}

pub(super) fn get_member_code(member: MemberId) -> Number {
    (member.index() as i64).into()
}
