//! The case splits of a cause in BOR, BRO and BRE.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::decision::Decision;
use super::options::{Parameters, Strategy};
use super::planner::{PartialConstraint, Planner};
use super::shape::NodeLiteral;
use crate::base::number::Number;
use crate::engine::feasibility::Verdict;
use crate::lang::fault::find_boundary_steps;
use crate::lang::spec::{Expression, Op, Relation, Spec, Value};

pub(super) enum CaseSplit {
    /// The cases are true and false.
    Boolean,
    /// A numeric comparison has the cases <, = and >.
    Relational,
    /// As `Relational`, with < and > limited to the epsilon of each node.
    Boundary(Vec<Option<Number>>),
}

/// The condition that `expression` equals `truth`, which determines the cause. A cause's cases are mutually exclusive.
#[derive(Debug, Clone)]
pub(super) struct Case {
    pub expression: Expression,
    pub truth: bool,
    /// The value of the cause in this case.
    pub outcome: bool,
    /// Whether the strategy must cover the case. The other cases only make the split exhaustive.
    pub is_required: bool,
}

impl CaseSplit {
    pub fn from_strategy(strategy: Strategy, spec: &Spec, parameters: &Parameters) -> CaseSplit {
        match (strategy, &parameters.epsilon) {
            (Strategy::Bro, _) => CaseSplit::Relational,
            (Strategy::Bre, Some(epsilon)) => CaseSplit::Boundary(vec![Some(epsilon.clone()); spec.nodes.len()]),
            (Strategy::Bre, None) => CaseSplit::Boundary(find_boundary_steps(spec)),
            _ => CaseSplit::Boolean,
        }
    }

    pub fn list_cases(&self, spec: &Spec, cause: NodeLiteral) -> Vec<Case> {
        let comparison = spec.resolve_references(cause.node);
        let node = &spec[comparison];
        let relation = match (self, &node.op) {
            (CaseSplit::Relational | CaseSplit::Boundary(_), Op::Compare(relation))
                if spec[node.operands[0]].ty.is_number() =>
            {
                relation
            }
            _ => {
                let case = |truth| Case {
                    expression: cause.node.into(),
                    truth,
                    outcome: truth == cause.truth,
                    is_required: true,
                };
                return vec![case(false), case(true)];
            }
        };
        let (left, right) = (node.operands[0], node.operands[1]);
        let compare = |relation, bound: Expression| Expression::new_binary(Op::Compare(relation), left, bound);
        let case = |order, expression, is_required| Case {
            expression,
            truth: true,
            outcome: relation.is_satisfied_by(order) == cause.truth,
            is_required,
        };
        // Equality is last, because other causes are joined to the first case of a set.
        let sides = [
            (Ordering::Less, Relation::Less, Relation::GreaterOrEqual, Op::Subtract),
            (Ordering::Greater, Relation::Greater, Relation::LessOrEqual, Op::Add),
        ];
        let mut cases = Vec::new();
        for (order, strict, inclusive, shift) in sides {
            let side = compare(strict, right.into());
            if let CaseSplit::Boundary(distances) = self {
                let epsilon = distances[comparison.index()].clone().unwrap_or(Number::ONE);
                let limit = Expression::new_binary(shift, right, Expression::from_literal(Value::Number(epsilon)));
                cases.push(case(order, Expression::new_binary(Op::And, side, compare(inclusive, limit.clone())), true));
                cases.push(case(order, compare(strict, limit), false));
            } else {
                cases.push(case(order, side, true));
            }
        }
        cases.push(case(Ordering::Equal, compare(Relation::Equal, right.into()), true));
        cases
    }
}

impl Planner<'_, '_> {
    /// BRO and BRE put every comparison at or near its boundary at once, which is infeasible for two comparisons of one
    /// input. For each decision with an infeasible constraint, adds constraints in which each case is observable.
    pub(super) fn add_weaker_case_constraints(&mut self, decisions: &[Decision], split: &CaseSplit) {
        let mut affected = FxHashSet::default();
        for constraint in self.plan.constraints.iter().filter(|constraint| constraint.outcome.is_some()) {
            let lit = self.plan.conditions.get_lit(constraint.condition);
            if !affected.contains(&constraint.decision)
                && self.checker.decide_goal(&self.circuit.terms, lit) == Verdict::Infeasible
            {
                affected.insert(constraint.decision);
            }
        }
        for &decision in decisions.iter().filter(|decision| affected.contains(&decision.node)) {
            self.begin_decision(decision);
            let sets = self.build_occurrence_sets(true, &[NodeLiteral::from_node(decision.node)]);
            for (outcome, partial) in [true, false]
                .into_iter()
                .flat_map(|outcome| sets.get_set(outcome).iter().map(move |partial| (outcome, *partial)))
            {
                let Some(subject) = partial.subject else { continue };
                for case in
                    split.list_cases(self.circuit.spec, subject).iter().filter(|case| case.is_required && case.outcome)
                {
                    let case_condition = self.build_case_constraint(subject, case).condition;
                    let condition = self.make_and(case_condition, partial.condition);
                    if self.is_feasible(self.plan.conditions.get_lit(condition)) {
                        self.emit_constraint(PartialConstraint { condition, ..partial }, Some(outcome));
                    }
                }
            }
        }
        if !affected.is_empty() {
            let remark =
                "Where constraints are infeasible, each case of a cause is also asked to decide the result by itself.";
            self.plan.remarks.push(remark.to_owned());
        }
    }
}
