//! The `Op` enum and its exact semantics.

use super::value::Value;
use crate::base::arena::index_type;
use crate::base::number::Number;
use crate::base::relation::Relation;

index_type!(pub(crate) VariableId);
index_type!(pub(crate) DefinitionId);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Op {
    Literal(Value),
    Variable(VariableId),
    /// A reference to a definition. Its only operand is that definition's root.
    Ref(DefinitionId),
    Not,
    And,
    Or,
    Xor,
    Implies,
    /// Compares two numbers; `==` and `!=` also compare two Booleans or two enum members.
    Compare(Relation),
    /// The operands are the condition, the `then` value and the `else` value.
    If,
    /// One rule of a `cases`, evaluated like `If`. The operands are the condition, the value, and the next `Rule`, the
    /// `else` value or `Gap`. `is_first` is true for the outermost rule.
    Rule {
        is_first: bool,
    },
    /// The undefined fallback of a `cases` without `else`.
    Gap,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    /// `div`: the quotient, rounded toward negative infinity.
    FloorDivide,
    Mod,
    /// `%`, evaluated as `mod`. A spec is rejected if `rem` would give a different result on a valid input.
    Percent,
    Quot,
    Rem,
    Abs,
    Min,
    Max,
    Floor,
    Ceil,
    /// Rounds to the given number of decimal places.
    Round(i32),
    Count,
}

impl Op {
    pub fn is_conditional(&self) -> bool {
        matches!(self, Op::If | Op::Rule { .. })
    }

    pub fn is_division(&self) -> bool {
        matches!(self, Op::Divide | Op::FloorDivide | Op::Mod | Op::Percent | Op::Quot | Op::Rem)
    }

    /// Evaluates the operator on `operand_count` operands. Evaluation short-circuits from left to right, so an
    /// undefined operand propagates only if it is reached. `Op::Variable` evaluates to undefined.
    #[inline(always)]
    pub fn apply_to_operands<'a>(&self, operand_count: usize, get_operand: impl Fn(usize) -> &'a Value) -> Value {
        self.try_apply(operand_count, get_operand).unwrap_or(Value::Undefined)
    }

    #[inline(always)]
    fn try_apply<'a>(&self, operand_count: usize, get_operand: impl Fn(usize) -> &'a Value) -> Option<Value> {
        let get_bool = |index: usize| get_operand(index).truth();
        let get_number = |index: usize| get_operand(index).number();
        let quotient = || get_number(0)?.checked_div(get_number(1)?);
        let remainder = |integer_quotient: Number| Some(get_number(0)? - &(get_number(1)? * &integer_quotient));
        Some(match self {
            Op::Literal(value) => value.clone(),
            Op::Variable(_) | Op::Gap => return None,
            Op::Ref(_) => get_operand(0).clone(),
            Op::Not => Value::Bool(!get_bool(0)?),
            Op::And => Value::Bool(get_bool(0)? && get_bool(1)?),
            Op::Or => Value::Bool(get_bool(0)? || get_bool(1)?),
            Op::Xor => Value::Bool(get_bool(0)? != get_bool(1)?),
            Op::Implies => Value::Bool(!get_bool(0)? || get_bool(1)?),
            Op::Compare(relation) => Value::Bool(match (get_operand(0), get_operand(1)) {
                (Value::Undefined, _) | (_, Value::Undefined) => return None,
                (Value::Number(a), Value::Number(b)) => relation.is_satisfied_by(a.cmp(b)),
                (a, b) => (a == b) == (*relation == Relation::Equal),
            }),
            Op::If | Op::Rule { .. } => get_operand(if get_bool(0)? { 1 } else { 2 }).clone(),
            Op::Negate => Value::Number(&Number::ZERO - get_number(0)?),
            Op::Add => Value::Number(get_number(0)? + get_number(1)?),
            Op::Subtract => Value::Number(get_number(0)? - get_number(1)?),
            Op::Multiply => Value::Number(get_number(0)? * get_number(1)?),
            Op::Divide => Value::Number(quotient()?),
            Op::FloorDivide => Value::Number(quotient()?.floor()),
            Op::Mod | Op::Percent => Value::Number(remainder(quotient()?.floor())?),
            Op::Quot => Value::Number(quotient()?.trunc()),
            Op::Rem => Value::Number(remainder(quotient()?.trunc())?),
            Op::Abs => Value::Number(get_number(0)?.abs()),
            Op::Min => Value::Number(get_number(0)?.min(get_number(1)?).clone()),
            Op::Max => Value::Number(get_number(0)?.max(get_number(1)?).clone()),
            Op::Floor => Value::Number(get_number(0)?.floor()),
            Op::Ceil => Value::Number(get_number(0)?.ceil()),
            Op::Round(decimal_places) => Value::Number(get_number(0)?.round(*decimal_places)),
            Op::Count => {
                let total = (0..operand_count).try_fold(0, |total, index| Some(total + i64::from(get_bool(index)?)))?;
                Value::Number(total.into())
            }
        })
    }
}
