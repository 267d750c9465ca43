//! BOR, Boolean operator testing (Tai, Vouk, Paradkar and Lu, 1994): builds the true and false constraint sets of an
//! expression bottom-up. Invariant: each constraint of a set gives its subexpression that set's truth value.

use super::case::{Case, CaseSplit};
use super::condition::ConditionStore;
use super::config::MAX_OCCURRENCES;
use super::decision::Decision;
use super::options::LimitError;
use super::plan::check_suite_size;
use super::planner::{ConstraintSets, PartialConstraint, Planner};
use super::shape::{BooleanShape, NodeLiteral};
use crate::base::stack::ensure_stack;
use crate::lang::spec::{Expression, Spec};

pub(super) fn check_occurrence_count(spec: &Spec, decisions: &[Decision]) -> Result<(), LimitError> {
    let mut sizes: Vec<u64> = Vec::with_capacity(spec.nodes.len());
    for node in &spec.nodes {
        let boolean_operands = node.operands.iter().filter(|&&operand| spec[operand].ty.is_bool());
        // An if-then-else expands to a formula that contains its condition twice.
        let repeated_condition = node.operands.first().filter(|_| node.op.is_conditional());
        sizes.push(
            boolean_operands
                .chain(repeated_condition)
                .fold(0, |sum: u64, operand| sum.saturating_add(sizes[operand.index()]))
                .max(1),
        );
    }
    if decisions.iter().fold(0, |sum: u64, decision| sum.saturating_add(sizes[decision.node.index()])) > MAX_OCCURRENCES
    {
        return Err(LimitError(format!(
            "with every definition inlined, the spec exceeds this strategy's limit of {MAX_OCCURRENCES} occurrences \
             of causes; `--strategy bor-mi` does not inline definitions"
        )));
    }
    Ok(())
}

impl Planner<'_, '_> {
    /// Treats every occurrence of a cause as an independent variable.
    pub(super) fn build_bor_sets(&mut self, expression: NodeLiteral, split: &CaseSplit) -> ConstraintSets {
        ensure_stack(|| match expression.get_shape(self.circuit.spec) {
            BooleanShape::Cause(cause) => self.build_case_sets(cause, split),
            BooleanShape::Constant(truth) => build_constant_sets(truth),
            BooleanShape::Junction { is_and, operands } => {
                let (mut operand_sets, mut pending) = (Vec::new(), vec![operands[1], operands[0]]);
                while let Some(operand) = pending.pop() {
                    match operand.get_shape(self.circuit.spec) {
                        BooleanShape::Junction { is_and: is_inner_and, operands: [left, right] }
                            if is_inner_and == is_and =>
                        {
                            pending.extend([right, left])
                        }
                        _ => operand_sets.push(self.build_bor_sets(operand, split)),
                    }
                }
                self.join_all_sets(is_and, operand_sets)
            }
            BooleanShape::Xor(operands) => {
                let [left, right] = operands.map(|operand| self.build_bor_sets(operand, split));
                self.join_xor_sets(&left, &right)
            }
            BooleanShape::Ite([condition, then, otherwise]) => {
                let arms =
                    [(condition, then), (condition.with_polarity(false), otherwise)].map(|(condition, value)| {
                        let (condition, value) =
                            (self.build_bor_sets(condition, split), self.build_bor_sets(value, split));
                        self.join_sets(true, &condition, &value)
                    });
                self.join_sets(false, &arms[0], &arms[1])
            }
        })
    }

    fn build_case_sets(&mut self, cause: NodeLiteral, split: &CaseSplit) -> ConstraintSets {
        let mut sets = ConstraintSets::default();
        for case in split.list_cases(self.circuit.spec, cause).iter().filter(|case| case.is_required) {
            sets.extend_set(case.outcome, [self.build_case_constraint(cause, case)]);
        }
        // A range often makes one case of a comparison infeasible, and every constraint joined to it would be
        // infeasible too.
        if matches!(split, CaseSplit::Boolean) { sets } else { self.filter_feasible(sets) }
    }

    pub(super) fn build_case_constraint(&mut self, cause: NodeLiteral, case: &Case) -> PartialConstraint {
        let condition = match case.expression {
            Expression::Node(node) => self.make_literal(NodeLiteral { node, truth: case.truth }),
            _ => self.plan.conditions.make_conjunct(self.circuit, case.expression.clone(), case.truth),
        };
        PartialConstraint { condition, subject: Some(cause.with_polarity(case.outcome)), is_feasible: true }
    }

    pub(super) fn build_cause_sets(&mut self, cause: NodeLiteral) -> ConstraintSets {
        ConstraintSets([false, true].map(|truth| {
            let subject = cause.with_polarity(truth);
            vec![PartialConstraint { condition: self.make_literal(subject), subject: Some(subject), is_feasible: true }]
        }))
    }

    /// Joins `operand_sets` as a balanced tree. Any order gives sets of the same size; this one uses the least memory.
    pub(super) fn join_all_sets(&mut self, is_and: bool, mut operand_sets: Vec<ConstraintSets>) -> ConstraintSets {
        while operand_sets.len() > 1 {
            let mut pairs = std::mem::take(&mut operand_sets).into_iter();
            while let Some(left) = pairs.next() {
                operand_sets.push(match pairs.next() {
                    Some(right) => self.join_sets(is_and, &left, &right),
                    None => left,
                });
            }
        }
        operand_sets.pop().unwrap_or_else(|| build_constant_sets(is_and))
    }

    /// For `and`: T = T1 ⊗ T2, and F = F1 × {t2} ∪ {t1} × F2, where (t1, t2) is the first element of T. `or` is the
    /// dual.
    fn join_sets(&mut self, is_and: bool, left: &ConstraintSets, right: &ConstraintSets) -> ConstraintSets {
        let (a, b, mut sets) = (left.get_set(is_and), right.get_set(is_and), ConstraintSets::default());
        let test_count = left.get_set(!is_and).len() + right.get_set(!is_and).len();
        self.limit_error = self.limit_error.take().or_else(|| check_suite_size(self.circuit.spec, test_count).err());
        if self.limit_error.is_some() {
            return sets;
        }
        let size = if a.is_empty() || b.is_empty() { 0 } else { a.len().max(b.len()) };
        let are_all_feasible = a.iter().chain(b).all(|partial| partial.is_feasible);
        for index in 0..if are_all_feasible { size } else { size.min(1) } {
            let (x, y) = (a[index % a.len()], b[index % b.len()]);
            let subject = if !x.is_feasible || y.is_feasible && index < a.len() { x.subject } else { y.subject };
            sets.extend_set(is_and, [PartialConstraint { subject, ..self.conjoin_constraints(x, y) }]);
        }
        sets.extend_set(
            !is_and,
            self.vary_each_operand(left.get_set(!is_and), b.first(), right.get_set(!is_and), a.first()),
        );
        self.emit_infeasible(sets)
    }

    /// BOR has no rule for `xor`. Each operand is varied with the other false, and one true-true pair distinguishes it
    /// from `or`.
    pub(super) fn join_xor_sets(&mut self, left: &ConstraintSets, right: &ConstraintSets) -> ConstraintSets {
        let mut sets = ConstraintSets::default();
        let (f1, f2) = (left.get_set(false).first(), right.get_set(false).first());
        sets.extend_set(true, self.vary_each_operand(left.get_set(true), f2, right.get_set(true), f1));
        sets.extend_set(
            false,
            self.vary_each_operand(left.get_set(false), f2, right.get_set(false).get(1..).unwrap_or(&[]), f1),
        );
        if let (Some(&t1), Some(&t2)) = (left.get_set(true).first(), right.get_set(true).first()) {
            sets.extend_set(false, [self.conjoin_constraints(t1, t2)]);
        }
        self.emit_infeasible(sets)
    }

    /// Conjoins each of `left` with `fixed_right`, then each of `right` with `fixed_left`.
    fn vary_each_operand(
        &mut self,
        left: &[PartialConstraint],
        fixed_right: Option<&PartialConstraint>,
        right: &[PartialConstraint],
        fixed_left: Option<&PartialConstraint>,
    ) -> Vec<PartialConstraint> {
        let mut partials = Vec::with_capacity(left.len() + right.len());
        if let Some(&fixed) = fixed_right {
            partials.extend(left.iter().map(|&partial| self.conjoin_constraints(partial, fixed)));
        }
        if let Some(&fixed) = fixed_left {
            partials.extend(right.iter().map(|&partial| PartialConstraint {
                subject: partial.subject,
                ..self.conjoin_constraints(fixed, partial)
            }));
        }
        partials
    }

    fn conjoin_constraints(&mut self, left: PartialConstraint, right: PartialConstraint) -> PartialConstraint {
        PartialConstraint {
            condition: self.make_and(left.condition, right.condition),
            subject: left.subject,
            is_feasible: left.is_feasible && right.is_feasible,
        }
    }

    /// Emits each infeasible constraint separately, so that it is not joined. A set with no feasible constraint keeps
    /// one, which explains why the constraints joined to it are infeasible.
    pub(super) fn emit_infeasible(&mut self, mut sets: ConstraintSets) -> ConstraintSets {
        for partials in &mut sets.0 {
            let kept_count = usize::from(partials.iter().all(|partial| !partial.is_feasible)).min(partials.len());
            partials
                .extract_if(kept_count.., |partial| !partial.is_feasible)
                .for_each(|partial| self.emit_constraint(partial, None));
        }
        sets
    }
}

pub(super) fn build_constant_sets(truth: bool) -> ConstraintSets {
    let mut sets = ConstraintSets::default();
    sets.extend_set(truth, [PartialConstraint { condition: ConditionStore::TRUE, subject: None, is_feasible: true }]);
    sets
}
