//! Node construction, with constant folding and type inference.

use std::rc::Rc;

use smallvec::SmallVec;

use super::attributes::NodeAttributes;
use super::builder::SpecBuilder;
use crate::base::number::{MAX_DIGITS, Number};
use crate::base::source::{Diagnostic, Span};
use crate::lang::operator::{Operands, ResultType};
use crate::lang::spec::{MemberId, Node, NodeId, NumericDomain, Op, Role, Type, Value, Variable};

pub const MAX_NODES: usize = 4_000_000;
/// The limit on a product's degree (its count of non-constant factors, through references). Squaring doubles the
/// degree, and with it the bit length of the value.
pub const MAX_DEGREE: u32 = 1_000;
/// The size above which the set of possible enum members of a conditional is no longer tracked.
const MAX_TRACKED_MEMBERS: usize = 256;

impl SpecBuilder<'_> {
    pub fn get_attributes(&self, node: NodeId) -> &NodeAttributes {
        &self.attributes[node.index()]
    }

    pub fn compute_attributes(&self, op: &Op, operands: &[NodeId]) -> NodeAttributes {
        let get_operand = |index: usize| self.get_attributes(operands[index]);
        match op {
            Op::Variable(variable) => return self.variable_attributes[variable.index()].clone(),
            Op::Ref(_) => return get_operand(0).clone(),
            _ => {}
        }
        let operand_attributes = || operands.iter().map(|&operand| self.get_attributes(operand));
        // Observed variables have the highest IDs, so the maximum is observed if any is.
        let variable = operand_attributes().filter_map(|attributes| attributes.variable).max();
        let get_constant = |index: usize| get_operand(index).constant.as_ref().unwrap_or(&Value::Undefined);
        let constant = variable.is_none().then(|| op.apply_to_operands(operands.len(), get_constant));
        let members = match op {
            Op::Literal(Value::Member(member)) => Some([*member].into()),
            Op::Gap => Some([].into()),
            _ if op.is_conditional() => {
                get_operand(1).members.as_ref().zip(get_operand(2).members.as_ref()).and_then(merge_member_sets)
            }
            _ => None,
        };
        let degree = match op {
            _ if variable.is_none() => 0,
            Op::Multiply | Op::Divide => get_operand(0).degree + get_operand(1).degree,
            Op::Compare(_) => 1,
            _ => operand_attributes().map(|attributes| attributes.degree).max().unwrap_or(1),
        };
        NodeAttributes { constant, variable, members, degree }
    }

    /// Appends a node. The caller must have type-checked `operands`.
    pub fn add_node(&mut self, op: Op, operands: &[NodeId], span: Span) -> Option<NodeId> {
        let attributes = self.compute_attributes(&op, operands);
        if attributes.degree > MAX_DEGREE {
            let message = format!("this product has more than {MAX_DEGREE} non-constant factors");
            return self.fail_with_error(
                Diagnostic::new_error(message, span).with_note("its exact value could have too many digits to compute"),
            );
        }
        let number = attributes.constant.as_ref().and_then(Value::number);
        if operands.len() > 1 && number.is_some_and(has_too_many_digits) {
            let message = format!("this constant has more than {MAX_DIGITS} digits");
            return self.fail_with_error(Diagnostic::new_error(message, span));
        }
        let ty = match number {
            Some(number) if number.is_integer() => Type::INT,
            _ => self.infer_type(&op, operands),
        };
        self.append_node(Node { op, operands: SmallVec::from_slice(operands), ty, span }, attributes)
    }

    fn append_node(&mut self, node: Node, attributes: NodeAttributes) -> Option<NodeId> {
        let id = self.get_next_node_id();
        if id.index() >= MAX_NODES {
            return self.report_node_limit(node.span);
        }
        self.spec.nodes.push(node);
        self.attributes.push(attributes);
        Some(id)
    }

    fn report_node_limit(&mut self, span: Span) -> Option<NodeId> {
        if std::mem::replace(&mut self.has_exceeded_node_limit, true) {
            return None;
        }
        let error = Diagnostic::new_error(format!("the spec has more than {MAX_NODES} operators and operands"), span);
        self.fail_with_error(
            error.with_note("`in` and chained comparisons duplicate an operand, unless it is named with `let`"),
        )
    }

    /// Appends a copy of the tree `first..=root`, and returns the copy's root.
    pub fn copy_tree(&mut self, first: NodeId, root: NodeId) -> Option<NodeId> {
        let offset = self.get_next_node_id().index() - first.index();
        if self.has_exceeded_node_limit || root.index() + offset >= MAX_NODES {
            return self.report_node_limit(self.spec[root].span);
        }
        for index in first.index()..=root.index() {
            let mut node = self.spec.nodes[index].clone();
            if !matches!(node.op, Op::Ref(_)) {
                node.operands.iter_mut().for_each(|operand| *operand = NodeId::new(operand.index() + offset));
            }
            self.append_node(node, self.attributes[index].clone())?;
        }
        Some(NodeId::new(root.index() + offset))
    }

    fn infer_type(&self, op: &Op, operands: &[NodeId]) -> Type {
        let info = op.get_info();
        match (info.result, op) {
            (ResultType::Bool, _) | (ResultType::Declared, Op::Literal(Value::Bool(_) | Value::Undefined)) => {
                Type::Bool
            }
            (ResultType::Int, _) => Type::INT,
            (ResultType::Real, _) | (ResultType::Declared, Op::Literal(Value::Number(_))) => Type::REAL,
            (ResultType::Declared, Op::Literal(Value::Member(_))) => Type::ENUM,
            (ResultType::Declared, Op::Variable(variable)) => {
                // Only inputs are guaranteed to be multiples of their step.
                let Variable { role, ty, .. } = &self.spec[*variable];
                let NumericDomain { step, allowed_values: choices, .. } = ty.get_domain();
                let is_integer = step.as_ref().is_some_and(Number::is_integer)
                    || !choices.is_empty() && choices.iter().all(Number::is_integer);
                if *role == Role::Input && is_integer { Type::INT } else { ty.without_constraints() }
            }
            (ResultType::Declared | ResultType::Widest, _) => {
                let values = &operands[usize::from(info.operands == Operands::Branches)..];
                let has_real = values.iter().any(|&operand| self.spec[operand].ty.is_real());
                if has_real { Type::REAL } else { self.spec[values[0]].ty.clone() }
            }
        }
    }
}

fn merge_member_sets((left, right): (&Rc<[MemberId]>, &Rc<[MemberId]>)) -> Option<Rc<[MemberId]>> {
    if left.len().max(right.len()) > MAX_TRACKED_MEMBERS {
        return None;
    }
    let mut members = [&left[..], &right[..]].concat();
    members.sort_unstable();
    members.dedup();
    Some(members.into())
}

/// Returns whether the numerator or the denominator of `number` has more than `MAX_DIGITS` digits.
fn has_too_many_digits(number: &Number) -> bool {
    number.get_bit_length() as f64 > MAX_DIGITS as f64 * 10_f64.log2()
}
