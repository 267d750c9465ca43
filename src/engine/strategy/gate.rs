//! Short-circuit evaluation: the condition under which an evaluated node evaluates each of its operands.

use super::shape::NodeLiteral;
use crate::lang::spec::{Evaluation, NodeId, Op, Spec, Value};

#[derive(Debug, Clone, Copy)]
pub(super) enum Gate {
    Always,
    /// This literal, which is evaluated before the operand, holds.
    Holds(NodeLiteral),
    /// The condition of a rule other than the first is defined. It may be undefined if an earlier rule holds.
    Defined(NodeId),
    /// The condition of a rule other than the first is defined and true.
    RuleHolds(NodeId),
    /// No rule of the `cases` at this node holds.
    NoRuleHolds(NodeId),
}

impl Gate {
    pub fn is_open(self, step: &Evaluation<'_>) -> bool {
        match self {
            Gate::Always => true,
            Gate::Holds(NodeLiteral { node, truth }) => step[node] == Value::Bool(truth),
            Gate::Defined(condition) => step[condition] != Value::Undefined,
            Gate::RuleHolds(condition) => step[condition] == Value::Bool(true),
            Gate::NoRuleHolds(cases) => {
                step.spec.list_case_rules(cases).0.iter().all(|&[condition, _]| step[condition] != Value::Bool(true))
            }
        }
    }
}

/// Calls `visit` with each operand of `user` and its gate. The rules of a `cases` have no order, so all their
/// conditions and values count as operands of its first rule, and no rule guards the next.
pub(super) fn visit_operands(spec: &Spec, user: NodeId, mut visit: impl FnMut(NodeId, Gate)) {
    match spec[user].op {
        Op::Rule { is_first: true } => {
            let (rules, otherwise) = spec.list_case_rules(user);
            visit(rules[0][0], Gate::Always);
            visit(rules[0][1], Gate::Holds(NodeLiteral::from_node(rules[0][0])));
            for &[condition, value] in &rules[1..] {
                visit(condition, Gate::Defined(condition));
                visit(value, Gate::RuleHolds(condition));
            }
            visit(otherwise, Gate::NoRuleHolds(user));
        }
        Op::Rule { is_first: false } => {}
        _ => {
            for &operand in &spec[user].operands {
                let gate = spec.get_evaluation_guard(user, operand);
                visit(operand, gate.map_or(Gate::Always, |(node, truth)| Gate::Holds(NodeLiteral { node, truth })));
            }
        }
    }
}
