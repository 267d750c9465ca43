//! The Boolean structure of a spec, with references resolved and negations pushed inward.

use rustc_hash::FxHashSet;

use super::config::MAX_LEFT_ASSOCIATIVE_OPERANDS;
use crate::lang::spec::{Expression, NodeId, Op, Relation, Spec, Value};

/// A Boolean node, or its negation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeLiteral {
    pub node: NodeId,
    pub truth: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BooleanShape {
    /// A comparison or a Boolean variable. The node is the reference to it if the user named it.
    Cause(NodeLiteral),
    Constant(bool),
    /// `and` if `is_and`, otherwise `or`.
    Junction {
        is_and: bool,
        operands: [NodeLiteral; 2],
    },
    Xor([NodeLiteral; 2]),
    /// The condition, the then-branch and the else-branch.
    Ite([NodeLiteral; 3]),
}

impl NodeLiteral {
    pub fn from_node(node: NodeId) -> NodeLiteral {
        NodeLiteral { node, truth: true }
    }

    /// Returns the literal if `polarity` is true, and otherwise its negation.
    pub fn with_polarity(self, polarity: bool) -> NodeLiteral {
        NodeLiteral { node: self.node, truth: self.truth == polarity }
    }

    pub fn to_expression(self) -> Expression {
        Expression::Node(self.node).with_polarity(self.truth)
    }

    pub fn get_shape(mut self, spec: &Spec) -> BooleanShape {
        loop {
            let node = &spec[spec.resolve_references(self.node)];
            let operand = |index: usize| NodeLiteral::from_node(node.operands[index]);
            let (truth, signed_operand) = (self.truth, |index: usize| operand(index).with_polarity(self.truth));
            return match &node.op {
                Op::Not => {
                    self = operand(0).with_polarity(!truth);
                    continue;
                }
                Op::Literal(Value::Bool(value)) => BooleanShape::Constant(*value == truth),
                Op::Gap => BooleanShape::Constant(!truth),
                Op::And | Op::Or => BooleanShape::Junction {
                    is_and: (node.op == Op::And) == truth,
                    operands: [signed_operand(0), signed_operand(1)],
                },
                Op::Implies => BooleanShape::Junction {
                    is_and: !truth,
                    operands: [signed_operand(0).with_polarity(false), signed_operand(1)],
                },
                Op::Xor => BooleanShape::Xor([signed_operand(0), operand(1)]),
                Op::Compare(relation) if spec[node.operands[0]].ty.is_bool() => {
                    BooleanShape::Xor([signed_operand(0).with_polarity(*relation == Relation::NotEqual), operand(1)])
                }
                Op::If | Op::Rule { .. } => BooleanShape::Ite([operand(0), signed_operand(1), signed_operand(2)]),
                _ => BooleanShape::Cause(self),
            };
        }
    }
}

/// Returns the operands of a chain of one connective, from left to right. A repeated definition is expanded once.
pub fn flatten_junction(spec: &Spec, is_and: bool, operands: &[NodeLiteral]) -> Vec<NodeLiteral> {
    let (mut flat, mut visited) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<NodeLiteral> = operands.iter().rev().copied().collect();
    while let Some(operand) = pending.pop() {
        match operand.get_shape(spec) {
            BooleanShape::Junction { is_and: is_inner_and, operands: [left, right] } if is_inner_and == is_and => {
                if visited.insert(left) {
                    pending.extend([right, left]);
                }
            }
            _ => flat.push(operand),
        }
    }
    flat
}

/// Returns the distinct operators and causes under `root` in pre-order, each in the polarity in which it occurs.
pub fn list_subexpressions(spec: &Spec, root: NodeId) -> Vec<NodeLiteral> {
    let (mut nodes, mut visited, mut pending) = (Vec::new(), FxHashSet::default(), vec![NodeLiteral::from_node(root)]);
    while let Some(next) = pending.pop() {
        match next.get_shape(spec) {
            _ if !visited.insert(spec.resolve_references(next.node)) => continue,
            BooleanShape::Constant(_) => continue,
            BooleanShape::Cause(_) => {}
            BooleanShape::Junction { operands, .. } | BooleanShape::Xor(operands) => {
                pending.extend(operands.iter().rev())
            }
            BooleanShape::Ite(operands) => pending.extend(operands.iter().rev()),
        }
        nodes.push(next);
    }
    nodes
}

/// Joins `operands` with `and` or `or` into a tree of bounded depth.
pub fn build_junction(is_and: bool, operands: &[NodeLiteral]) -> Expression {
    match operands {
        [] => Expression::from_literal(Value::Bool(is_and)),
        [operand] => operand.to_expression(),
        _ => {
            // A short chain is left-associative, so that it prints without parentheses.
            let (left, right) = operands.split_at(if operands.len() <= MAX_LEFT_ASSOCIATIVE_OPERANDS {
                operands.len() - 1
            } else {
                operands.len() / 2
            });
            Expression::new_binary(
                if is_and { Op::And } else { Op::Or },
                build_junction(is_and, left),
                build_junction(is_and, right),
            )
        }
    }
}
