//! A fault: a node, and the mutation that replaces it.

use std::sync::Arc;

use super::class::FaultClass;
use crate::base::number::Number;
use crate::lang::operator::RoundingMode;
use crate::lang::spec::{Expression, NodeId, Op, Relation, Spec, Value, VariableId};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub class: FaultClass,
    pub node: NodeId,
    pub mutation: Mutation,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Mutation {
    Negate,
    StuckAt(bool),
    /// Replaces the operator of a binary node.
    ReplaceOperator(&'static Op),
    Relation(Relation),
    /// `(a or b) and c` becomes `a or (b and c)`.
    RegroupLeft,
    /// `a and (b or c)` becomes `(a and b) or c`.
    RegroupRight,
    /// `not (a and b)` becomes `(not a) and b`.
    NarrowNot,
    /// Adds this number to the right operand of a comparison, or to a literal.
    Shift(Number),
    /// Replaces a unary call such as `abs(a)` or `round(a)` with its operand.
    Unwrap,
    /// Rounds to the same decimal places in this mode.
    Round(RoundingMode),
    /// Replaces a branch of `next` with the current value of the state.
    KeepState(VariableId),
    Replace(NodeId),
    Join {
        with_and: bool,
        other: NodeId,
        truth: bool,
    },
    Substitute(Arc<Expression>),
    /// The node is a name, and the fault of its definition affects this use only.
    InUse(Arc<UseFault>),
    /// The fault, which has the same node, takes effect only where the condition holds. The condition is always defined.
    InContext(Arc<Fault>, Arc<Expression>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct UseFault {
    pub fault: Fault,
    /// The nodes from the use down to the parent of the fault's node.
    pub path: Arc<[NodeId]>,
}

fn build_rounding(mode: RoundingMode, operand: NodeId, places: i32) -> Expression {
    let scale = |op: Op, inner: Expression| match places {
        0 => inner,
        _ => Expression::new_binary(op, inner, Expression::from_number(Number::from_power_of_ten(places))),
    };
    let scaled = scale(Op::Multiply, operand.into());
    let (op, inner) = match mode {
        RoundingMode::Floor => (Op::Floor, scaled),
        RoundingMode::Ceiling => (Op::Ceil, scaled),
        RoundingMode::HalfUp => (Op::Round(0), scaled),
        RoundingMode::HalfCeiling => (Op::Floor, scaled.add_constant(&Number::ratio(1, 2))),
        RoundingMode::HalfFloor => (Op::Ceil, scaled.add_constant(&Number::ratio(-1, 2))),
    };
    scale(Op::Divide, Expression::Apply(op, vec![inner]))
}

impl Fault {
    pub(super) fn substitute(class: FaultClass, node: NodeId, replacement: Expression) -> Fault {
        Fault { class, node, mutation: Mutation::Substitute(Arc::new(replacement)) }
    }

    /// Confines the fault to the use at the start of `path`, unless that is empty.
    pub(super) fn in_use(&self, path: &Arc<[NodeId]>) -> Fault {
        let Some(&node) = path.first() else { return self.clone() };
        let confined = UseFault { fault: self.clone(), path: path.clone() };
        Fault { class: FaultClass::Use, node, mutation: Mutation::InUse(Arc::new(confined)) }
    }

    pub(super) fn in_context(self: &Arc<Fault>, class: FaultClass, context: Arc<Expression>) -> Fault {
        Fault { class, node: self.node, mutation: Mutation::InContext(self.clone(), context) }
    }

    /// Returns the fault without its confinement to a use or a context.
    pub fn get_origin(&self) -> &Fault {
        match &self.mutation {
            Mutation::InUse(confined) => confined.fault.get_origin(),
            Mutation::InContext(fault, _) => fault.get_origin(),
            _ => self,
        }
    }

    /// Returns the replacement of this fault's node, given that of the node of its origin.
    pub fn embed_replacement(&self, spec: &Spec, replacement: Expression) -> Expression {
        match &self.mutation {
            Mutation::InUse(confined) => {
                let inner = (confined.fault.node, confined.fault.embed_replacement(spec, replacement));
                let copy_parent = |(child, replacement): (NodeId, Expression), &parent: &NodeId| match spec[parent].op {
                    Op::Ref(_) => (parent, replacement),
                    _ => (parent, spec[parent].replace_operand(child, replacement)),
                };
                confined.path.iter().rev().fold(inner, copy_parent).1
            }
            Mutation::InContext(fault, context) => Expression::new_conditional(
                Expression::clone(context),
                fault.embed_replacement(spec, replacement),
                self.node,
            ),
            _ => replacement,
        }
    }

    /// Returns the expression that replaces the fault's node in the mutant. The nodes that it refers to are unmutated.
    pub fn build_replacement(&self, spec: &Spec) -> Expression {
        let (node, original) = (&spec[self.node], Expression::Node(self.node));
        let (op, operand) = (&node.op, |index: usize| node.operands[index]);
        let inner = |index: usize| (spec[operand(index)].op.clone(), &spec[operand(index)].operands);
        match &self.mutation {
            Mutation::Negate => original.with_polarity(false),
            Mutation::StuckAt(truth) => Expression::from_literal(Value::Bool(*truth)),
            Mutation::ReplaceOperator(new_op) => Expression::new_binary((*new_op).clone(), operand(0), operand(1)),
            Mutation::Relation(relation) => Expression::new_binary(Op::Compare(*relation), operand(0), operand(1)),
            Mutation::RegroupLeft => {
                let (other, parts) = inner(0);
                Expression::new_binary(other, parts[0], Expression::new_binary(op.clone(), parts[1], operand(1)))
            }
            Mutation::RegroupRight => {
                let (other, parts) = inner(1);
                Expression::new_binary(other, Expression::new_binary(op.clone(), operand(0), parts[0]), parts[1])
            }
            Mutation::NarrowNot => {
                let (other, parts) = inner(0);
                Expression::new_binary(other, Expression::Node(parts[0]).with_polarity(false), parts[1])
            }
            Mutation::Shift(shift) => match op {
                Op::Literal(Value::Number(number)) => Expression::from_literal(Value::Number(number + shift)),
                _ => Expression::new_binary(op.clone(), operand(0), Expression::Node(operand(1)).add_constant(shift)),
            },
            Mutation::Unwrap => operand(0).into(),
            Mutation::Round(mode) => {
                build_rounding(*mode, operand(0), if let Op::Round(places) = op { *places } else { 0 })
            }
            Mutation::KeepState(state) => Expression::Apply(Op::Variable(*state), Vec::new()),
            Mutation::Substitute(replacement) => Expression::clone(replacement),
            Mutation::InUse(_) | Mutation::InContext(..) => {
                self.embed_replacement(spec, self.get_origin().build_replacement(spec))
            }
            Mutation::Replace(other) => (*other).into(),
            Mutation::Join { with_and, other, truth } => {
                let connective = if *with_and { Op::And } else { Op::Or };
                Expression::new_binary(connective, original, Expression::Node(*other).with_polarity(*truth))
            }
        }
    }
}
