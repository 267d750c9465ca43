//! The strategies that constrain each node separately, without requiring observability.

use super::case::CaseSplit;
use super::decision::Decision;
use super::planner::{PartialConstraint, Planner};
use super::shape::{BooleanShape, NodeLiteral, list_subexpressions};
use crate::lang::spec::Expression;

impl Planner<'_, '_> {
    pub(super) fn plan_complete_branch(&mut self, decisions: &[Decision]) {
        for &decision in decisions {
            self.begin_decision(decision);
            // All true, then all false: this order compacts into the fewest tests.
            let nodes = list_subexpressions(self.circuit.spec, decision.node);
            for truth in [true, false] {
                for node in &nodes {
                    let subject = node.with_polarity(truth);
                    self.emit_node_constraint(subject.node.into(), subject.truth, subject);
                }
            }
        }
    }

    pub(super) fn plan_relational(&mut self, decisions: &[Decision]) {
        let spec = self.circuit.spec;
        for &decision in decisions {
            self.begin_decision(decision);
            for node in list_subexpressions(spec, decision.node) {
                let BooleanShape::Cause(cause) = node.get_shape(spec) else { continue };
                let cases = CaseSplit::Relational.list_cases(spec, cause);
                for case in cases.into_iter().filter(|case| case.expression != cause.node.into()) {
                    self.emit_node_constraint(case.expression, case.truth, cause.with_polarity(case.outcome));
                }
            }
        }
    }

    fn emit_node_constraint(&mut self, expression: Expression, truth: bool, subject: NodeLiteral) {
        let condition = self.plan.conditions.make_defined_conjunct(self.circuit, expression, truth);
        self.emit_constraint(PartialConstraint { condition, subject: Some(subject), is_feasible: true }, None);
        self.plan.constraints.last_mut().expect("a constraint was just emitted").requires_observability = false;
    }
}
