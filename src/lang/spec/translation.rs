//! Simulation of a direct translation of a spec into a program: the same operators in the same order, in the program's
//! arithmetic.
//!
//! Integers stay exact. A `real` variable, a non-integer literal and a quotient are floats, as is every number that is
//! computed from a float.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::arithmetic::Arithmetic;
use super::expression::Expression;
use super::model::Spec;
use crate::base::number::Number;
use crate::lang::operator::{Op, Value, VariableId};

/// A value in a translated program. A float is finite: overflow gives [`Value::Undefined`].
#[derive(Debug, Clone, PartialEq)]
pub enum ProgramValue {
    Exact(Value),
    Float(f64),
}

impl Eq for ProgramValue {}

impl Hash for ProgramValue {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            ProgramValue::Exact(value) => value.hash(hasher),
            // Adding zero normalizes -0 to 0, so equal floats have equal hashes.
            ProgramValue::Float(float) => (float + 0.0).to_bits().hash(hasher),
        }
    }
}

impl ProgramValue {
    pub const UNDEFINED: ProgramValue = ProgramValue::Exact(Value::Undefined);

    /// Returns [`Value::Undefined`] for a float.
    #[inline]
    pub fn as_exact(&self) -> &Value {
        match self {
            ProgramValue::Exact(value) => value,
            ProgramValue::Float(_) => &Value::Undefined,
        }
    }
}

/// One implementation variant of the spec: its arithmetic, and how it computes rounding and integer division.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Translation {
    pub arithmetic: Arithmetic,
    /// Whether `round`, `div`, `mod`, `quot` and `rem` are library calls that are exact on their binary operands, as
    /// `fmod` is. Otherwise they are formulae such as `a - b * floor(a / b)`.
    uses_library: bool,
}

impl Translation {
    pub const EXACT: Translation = Translation { arithmetic: Arithmetic::Exact, uses_library: false };

    /// Returns the translations of `spec` into `arithmetic` that can differ from exact evaluation.
    pub fn list_inexact(spec: &Spec, arithmetic: Arithmetic) -> Vec<Translation> {
        let is_float = spec.find_float_nodes();
        let float_operators =
            || spec.nodes.iter().zip(&is_float).filter(|(_, is_float)| **is_float).map(|entry| &entry.0.op);
        let has_library_call = |op: &Op| matches!(op, Op::Round(_)) || op.is_division() && *op != Op::Divide;
        let count = match arithmetic {
            Arithmetic::Exact => 0,
            _ if float_operators().any(has_library_call) => 2,
            _ => usize::from(float_operators().next().is_some()),
        };
        [false, true].into_iter().take(count).map(|uses_library| Translation { arithmetic, uses_library }).collect()
    }

    /// Converts `value` to the representation in which the program stores `variable`.
    pub fn convert_for_variable(self, spec: &Spec, variable: VariableId, value: ProgramValue) -> ProgramValue {
        match value.as_exact() {
            Value::Number(number) if self.arithmetic != Arithmetic::Exact && spec[variable].ty.is_real() => {
                self.make_float(number.to_f64())
            }
            _ => value,
        }
    }

    /// Applies [`Translation::convert_for_variable`] to `values`, which are indexed by `VariableId`.
    pub fn convert_variables(self, spec: &Spec, values: &[Value]) -> Vec<ProgramValue> {
        let variables = (0..).map(VariableId::new);
        variables
            .zip(values)
            .map(|(variable, value)| self.convert_for_variable(spec, variable, ProgramValue::Exact(value.clone())))
            .collect()
    }

    /// Returns the value of every node. `variables` must be results of [`Translation::convert_for_variable`].
    pub fn evaluate_nodes(self, spec: &Spec, variables: &[ProgramValue]) -> Vec<ProgramValue> {
        let mut values: Vec<ProgramValue> = Vec::with_capacity(spec.nodes.len());
        for node in &spec.nodes {
            values.push(self.apply_operator(
                &node.op,
                node.operands.len(),
                |index| &values[node.operands[index].index()],
                variables,
            ));
        }
        values
    }

    pub fn evaluate_expression<'v>(
        self,
        expression: &Expression,
        get_node: &impl Fn(super::node::NodeId) -> &'v ProgramValue,
        variables: &[ProgramValue],
    ) -> ProgramValue {
        match expression {
            Expression::Node(node) => get_node(*node).clone(),
            Expression::Apply(op, operands) => {
                let values: smallvec::SmallVec<[ProgramValue; 3]> =
                    operands.iter().map(|operand| self.evaluate_expression(operand, get_node, variables)).collect();
                self.apply_operator(op, values.len(), |index| &values[index], variables)
            }
        }
    }

    #[inline]
    pub fn apply_operator<'v>(
        self,
        op: &Op,
        operand_count: usize,
        get_operand: impl Fn(usize) -> &'v ProgramValue,
        variables: &[ProgramValue],
    ) -> ProgramValue {
        let is_inexact = self.arithmetic != Arithmetic::Exact;
        let has_float = || (0..operand_count).any(|index| matches!(get_operand(index), ProgramValue::Float(_)));
        match op {
            Op::Variable(variable) => variables.get(variable.index()).cloned().unwrap_or(ProgramValue::UNDEFINED),
            Op::Ref(_) => get_operand(0).clone(),
            Op::If | Op::Rule { .. } => match get_operand(0).as_exact().truth() {
                Some(condition) => get_operand(if condition { 1 } else { 2 }).clone(),
                None => ProgramValue::UNDEFINED,
            },
            Op::Literal(Value::Number(number)) if is_inexact && !number.is_integer() => {
                self.make_float(number.to_f64())
            }
            _ if is_inexact && (*op == Op::Divide || has_float()) => {
                let operands = self.to_float(get_operand(0)).zip(self.to_float(get_operand(operand_count - 1)));
                operands.map_or(ProgramValue::UNDEFINED, |(left, right)| self.apply_float(op, left, right))
            }
            _ => ProgramValue::Exact(op.apply_to_operands(operand_count, |index| get_operand(index).as_exact())),
        }
    }

    pub fn to_float(self, value: &ProgramValue) -> Option<f64> {
        match value {
            ProgramValue::Float(float) => Some(*float),
            ProgramValue::Exact(value) => value.number().map(|number| self.arithmetic.to_float(number)),
        }
    }

    fn make_float(self, value: f64) -> ProgramValue {
        let rounded = self.arithmetic.round(value);
        if rounded.is_finite() { ProgramValue::Float(rounded) } else { ProgramValue::UNDEFINED }
    }

    /// For a unary operator, `left` and `right` are both its operand.
    fn apply_float(self, op: &Op, left: f64, right: f64) -> ProgramValue {
        self.make_float(match op {
            Op::Compare(relation) => {
                let ordering = left.partial_cmp(&right).unwrap_or(Ordering::Equal);
                return ProgramValue::Exact(Value::Bool(relation.is_satisfied_by(ordering)));
            }
            Op::Negate => -left,
            Op::Abs => left.abs(),
            Op::Floor => left.floor(),
            Op::Ceil => left.ceil(),
            Op::Round(decimal_places) => self.round_to_places(left, *decimal_places),
            Op::Add => left + right,
            Op::Subtract => left - right,
            Op::Multiply => left * right,
            Op::Divide => left / right,
            Op::Min => left.min(right),
            Op::Max => left.max(right),
            Op::FloorDivide => self.divide_with_remainder(left, right, true).0,
            Op::Mod | Op::Percent => self.divide_with_remainder(left, right, true).1,
            Op::Quot => self.divide_with_remainder(left, right, false).0,
            Op::Rem => self.divide_with_remainder(left, right, false).1,
            Op::Literal(_)
            | Op::Variable(_)
            | Op::Ref(_)
            | Op::Not
            | Op::And
            | Op::Or
            | Op::Xor
            | Op::Implies
            | Op::If
            | Op::Rule { .. }
            | Op::Gap
            | Op::Count => unreachable!("{op:?} has no float operand"),
        })
    }

    /// Returns the integer quotient and the remainder.
    fn divide_with_remainder(self, dividend: f64, divisor: f64, rounds_down: bool) -> (f64, f64) {
        let round = |value: f64| self.arithmetic.round(value);
        if !self.uses_library {
            let ratio = round(dividend / divisor);
            let quotient = if rounds_down { ratio.floor() } else { ratio.trunc() };
            return (quotient, dividend - round(divisor * quotient));
        }
        let remainder = dividend % divisor;
        let quotient = ((dividend - remainder) / divisor).round();
        let needs_floor_correction = rounds_down && remainder != 0.0 && (remainder < 0.0) != (divisor < 0.0);
        if needs_floor_correction { (quotient - 1.0, remainder + divisor) } else { (quotient, remainder) }
    }

    fn round_to_places(self, value: f64, decimal_places: i32) -> f64 {
        let round = |value: f64| self.arithmetic.round(value);
        let scale = Number::from_power_of_ten(decimal_places.abs()).to_f64();
        match (self.uses_library, decimal_places < 0) {
            (true, _) => Number::from_f64(value).map_or(value, |exact| exact.round(decimal_places).to_f64()),
            (false, false) => round(value * round(scale)).round() / round(scale),
            (false, true) => round(value / round(scale)).round() * round(scale),
        }
    }
}

impl Spec {
    /// Returns, for each node, whether its value can be a float in a floating-point translation.
    pub(crate) fn find_float_nodes(&self) -> Vec<bool> {
        let mut is_float: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            is_float.push(match &node.op {
                Op::Variable(variable) => self[*variable].ty.is_real(),
                Op::Literal(_) => node.ty.is_real(),
                Op::Divide => true,
                _ => node.ty.is_number() && node.operands.iter().any(|operand| is_float[operand.index()]),
            });
        }
        is_float
    }

    /// Returns whether a floating-point translation rounds a computed value, in addition to inputs and literals.
    pub(crate) fn has_float_arithmetic(&self) -> bool {
        self.nodes.iter().zip(self.find_float_nodes()).any(|(node, is_float)| is_float && !node.op.preserves_operands())
    }
}

impl Op {
    /// Returns whether the result is a leaf, or equals an operand up to sign, so that no rounding occurs.
    pub(crate) fn preserves_operands(&self) -> bool {
        let is_leaf = matches!(self, Op::Literal(_) | Op::Variable(_) | Op::Gap);
        is_leaf || self.is_conditional() || matches!(self, Op::Ref(_) | Op::Negate | Op::Abs | Op::Min | Op::Max)
    }
}
