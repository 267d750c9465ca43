//! Synthesized expressions over a spec's nodes, such as mutated expressions and goal conditions.

use super::node::{Node, NodeId};
use crate::base::number::Number;
use crate::base::relation::Relation;
use crate::lang::operator::{Op, Value, VariableId};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Expression {
    Node(NodeId),
    /// The operator is never `Op::Ref`, which is valid only in a node.
    Apply(Op, Vec<Expression>),
}

impl Expression {
    pub fn from_literal(value: Value) -> Expression {
        Expression::Apply(Op::Literal(value), Vec::new())
    }

    pub fn from_number(number: Number) -> Expression {
        Expression::from_literal(Value::Number(number))
    }

    pub fn from_variable(variable: VariableId) -> Expression {
        Expression::Apply(Op::Variable(variable), Vec::new())
    }

    pub fn new_conditional(
        condition: Expression,
        then: impl Into<Expression>,
        otherwise: impl Into<Expression>,
    ) -> Expression {
        Expression::Apply(Op::If, vec![condition, then.into(), otherwise.into()])
    }

    /// Returns the expression plus `addend`, as a subtraction if that is negative.
    pub fn add_constant(self, addend: &Number) -> Expression {
        let op = if addend.is_negative() { Op::Subtract } else { Op::Add };
        Expression::new_binary(op, self, Expression::from_number(addend.abs()))
    }

    pub fn new_binary(op: Op, left: impl Into<Expression>, right: impl Into<Expression>) -> Expression {
        Expression::Apply(op, vec![left.into(), right.into()])
    }

    /// Returns the spec nodes that are leaves of the expression.
    pub fn list_nodes(&self) -> Vec<NodeId> {
        match self {
            Expression::Node(node) => vec![*node],
            Expression::Apply(_, operands) => operands.iter().flat_map(Expression::list_nodes).collect(),
        }
    }

    /// Returns `self` if `polarity` is true, and its negation otherwise.
    pub fn with_polarity(self, polarity: bool) -> Expression {
        if polarity { self } else { Expression::Apply(Op::Not, vec![self]) }
    }
}

impl From<NodeId> for Expression {
    fn from(node: NodeId) -> Expression {
        Expression::Node(node)
    }
}

impl Node {
    /// For `min`, `max` or `abs`: returns the condition that the first operand is less than the second, or than zero; or
    /// greater, if `is_less` is false.
    pub fn build_piece_condition(&self, is_less: bool) -> Expression {
        let relation = if is_less { Relation::Less } else { Relation::Greater };
        let other = self.operands.get(1).map_or(Expression::from_number(Number::ZERO), |&operand| operand.into());
        Expression::new_binary(Op::Compare(relation), self.operands[0], other)
    }

    /// Returns the node with `replacement` in place of its operand `child`.
    pub(crate) fn replace_operand(&self, child: NodeId, replacement: Expression) -> Expression {
        let mut replacement = Some(replacement);
        let copy = |&operand: &NodeId| replacement.take_if(|_| operand == child).unwrap_or(operand.into());
        Expression::Apply(self.op.clone(), self.operands.iter().map(copy).collect())
    }
}
