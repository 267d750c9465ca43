//! Runtime values of expressions.

use crate::base::arena::index_type;
use crate::base::number::Number;

index_type!(
    /// Identifies an enum member by its index in the spec's list of member names.
    pub MemberId
);

/// The value of an input or of an expression.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Value {
    /// A Boolean.
    Bool(bool),
    /// An integer or a real.
    Number(Number),
    /// An enum member, from [`Spec::member`](crate::lang::spec::Spec::member).
    Member(MemberId),
    /// The result of evaluating a division by zero, or a `cases` in which no rule matches.
    Undefined,
}

impl Value {
    /// Returns the Boolean, or `None` for any other variant.
    #[inline]
    pub fn truth(&self) -> Option<bool> {
        match self {
            Value::Bool(value) => Some(*value),
            _ => None,
        }
    }

    /// Returns the number, or `None` for any other variant.
    pub fn number(&self) -> Option<&Number> {
        match self {
            Value::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Returns whether `self` and `other` differ; two numbers must differ by more than `tolerance`, if it is given.
    pub(crate) fn differs_from(&self, other: &Value, tolerance: Option<&Number>) -> bool {
        match (self, other, tolerance) {
            (Value::Number(a), Value::Number(b), Some(tolerance)) => (a - b).abs() > *tolerance,
            _ => self != other,
        }
    }
}
