//! Path sensitization, the fallback for MI when a sum of products is too large: each occurrence of a cause is
//! observable both true and false. The side inputs only have to be non-controlling.

use rustc_hash::FxHashSet;

use super::condition::{ConditionId, ConditionStore};
use super::planner::{ConstraintSets, PartialConstraint, Planner};
use super::shape::{BooleanShape, NodeLiteral, build_junction, flatten_junction};
use crate::lang::spec::{Expression, Op};

/// An operand, with the condition under which it is observable at the root.
struct SensitizedPath {
    operand: NodeLiteral,
    sensitization: ConditionId,
    /// Whether the root then has the operand's value. Below an `xor` it may have the opposite value.
    is_unate: bool,
}

impl Planner<'_, '_> {
    pub(super) fn build_occurrence_sets(&mut self, is_and: bool, operands: &[NodeLiteral]) -> ConstraintSets {
        let spec = self.circuit.spec;
        let (mut sets, mut visited) = (ConstraintSets::default(), FxHashSet::default());
        let mut pending = self.sensitize_operands(is_and, operands, ConditionStore::TRUE, true);
        while let Some(SensitizedPath { operand, sensitization, is_unate }) = pending.pop() {
            match operand.get_shape(spec) {
                BooleanShape::Cause(cause) => {
                    for truth in [true, false] {
                        let subject = cause.with_polarity(truth);
                        let literal = self.make_literal(subject);
                        let condition = self.make_and(literal, sensitization);
                        let (outcome, condition) = if is_unate {
                            (truth, condition)
                        } else {
                            self.add_feasible_outcome(condition, is_and, operands)
                        };
                        sets.extend_set(
                            outcome,
                            [PartialConstraint { condition, subject: Some(subject), is_feasible: true }],
                        );
                    }
                }
                BooleanShape::Constant(_) => {}
                // Traverse a definition only at its first use; otherwise the path count could double at each level.
                BooleanShape::Junction { operands: [first, _], .. }
                | BooleanShape::Xor([first, _])
                | BooleanShape::Ite([first, ..])
                    if !visited.insert(first.node) => {}
                BooleanShape::Junction { is_and, operands } => pending.extend(self.sensitize_operands(
                    is_and,
                    &flatten_junction(spec, is_and, &operands),
                    sensitization,
                    is_unate,
                )),
                BooleanShape::Xor([a, b]) => {
                    pending.extend([b, a].map(|operand| SensitizedPath { operand, sensitization, is_unate: false }))
                }
                BooleanShape::Ite([condition, then, otherwise]) => {
                    for (operand, taken) in [(otherwise, false), (then, true)] {
                        let taken = self.make_literal(condition.with_polarity(taken));
                        pending.push(SensitizedPath {
                            operand,
                            sensitization: self.make_and(sensitization, taken),
                            is_unate,
                        });
                    }
                    let branches_differ = Expression::new_binary(Op::Xor, then.node, otherwise.node);
                    let branches_differ = self.plan.conditions.make_conjunct(self.circuit, branches_differ, true);
                    pending.push(SensitizedPath {
                        operand: condition,
                        sensitization: self.make_and(sensitization, branches_differ),
                        is_unate: false,
                    });
                }
            }
        }
        sets
    }

    /// Returns the paths to the `operands` of an `and` or `or`, in reverse order.
    fn sensitize_operands(
        &mut self,
        is_and: bool,
        operands: &[NodeLiteral],
        sensitization: ConditionId,
        is_unate: bool,
    ) -> Vec<SensitizedPath> {
        let non_controlling: Vec<ConditionId> =
            operands.iter().map(|operand| self.make_literal(operand.with_polarity(is_and))).collect();
        let side_inputs = self.plan.conditions.make_leave_one_out(self.circuit, &non_controlling);
        let paths = operands.iter().zip(side_inputs).rev();
        paths
            .map(|(&operand, side_inputs)| SensitizedPath {
                operand,
                sensitization: self.make_and(sensitization, side_inputs),
                is_unate,
            })
            .collect()
    }

    /// Returns a root value that is feasible with `condition`, and the conjunction of the two.
    fn add_feasible_outcome(
        &mut self,
        condition: ConditionId,
        is_and: bool,
        operands: &[NodeLiteral],
    ) -> (bool, ConditionId) {
        let [when_false, when_true] = [false, true].map(|outcome| {
            let root = self.plan.conditions.make_conjunct(self.circuit, build_junction(is_and, operands), outcome);
            self.make_and(condition, root)
        });
        if self.is_feasible(self.plan.conditions.get_lit(when_true)) {
            (true, when_true)
        } else if self.is_feasible(self.plan.conditions.get_lit(when_false)) {
            (false, when_false)
        } else {
            (false, condition)
        }
    }
}
