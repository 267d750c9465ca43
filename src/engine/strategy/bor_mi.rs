//! BOR+MI: BOR joins the independent subexpressions, and MI covers the coupled ones.
//!
//! Invariant: only feasible constraints are joined. Independent subexpressions cannot conflict, so no join makes a
//! constraint infeasible.

use super::bor::build_constant_sets;
use super::config::MAX_BOR_MI_PRODUCTS;
use super::planner::{ConstraintSets, PartialConstraint, Planner};
use super::shape::{BooleanShape, NodeLiteral, build_junction, flatten_junction};
use crate::base::stack::ensure_stack;
use crate::engine::feasibility::Verdict;
use crate::smt::term::Lit;

impl Planner<'_, '_> {
    /// `is_joined` is true if the caller will join the resulting sets to others.
    pub(super) fn build_bor_mi_sets(&mut self, expression: NodeLiteral, is_joined: bool) -> ConstraintSets {
        let spec = self.circuit.spec;
        ensure_stack(|| match expression.get_shape(spec) {
            BooleanShape::Cause(cause) => {
                let sets = self.build_cause_sets(cause);
                if is_joined { self.filter_feasible(sets) } else { sets }
            }
            BooleanShape::Constant(truth) => build_constant_sets(truth),
            BooleanShape::Junction { is_and, operands } => {
                let groups = self.coupling.partition_operands(self.circuit, &flatten_junction(spec, is_and, &operands));
                let is_joined = is_joined || groups.len() > 1;
                let group_sets = groups.iter().map(|group| match group[..] {
                    [operand] => self.build_bor_mi_sets(operand, is_joined),
                    _ => self.build_coupled_sets(is_and, group, is_joined),
                });
                let group_sets = group_sets.collect();
                self.join_all_sets(is_and, group_sets)
            }
            BooleanShape::Xor(operands) if self.coupling.partition_operands(self.circuit, &operands).len() == 2 => {
                let [left, right] = operands.map(|operand| self.build_bor_mi_sets(operand, true));
                self.join_xor_sets(&left, &right)
            }
            BooleanShape::Xor(_) | BooleanShape::Ite(_) => self.build_coupled_sets(true, &[expression], is_joined),
        })
    }

    /// Returns the MI sets, or the per-occurrence sets if the sum of products exceeds `max_products`.
    pub(super) fn build_mi_sets_with_fallback(
        &mut self,
        is_and: bool,
        operands: &[NodeLiteral],
        max_products: usize,
    ) -> ConstraintSets {
        self.build_mi_sets(is_and, operands, max_products).unwrap_or_else(|| self.build_fallback_sets(is_and, operands))
    }

    fn build_fallback_sets(&mut self, is_and: bool, operands: &[NodeLiteral]) -> ConstraintSets {
        self.mi_fallback_decisions.push(self.decision.node);
        self.build_occurrence_sets(is_and, operands)
    }

    /// Returns the sets of an `and` or `or` whose `operands` are coupled.
    fn build_coupled_sets(&mut self, is_and: bool, operands: &[NodeLiteral], is_joined: bool) -> ConstraintSets {
        let mut sets = match self.build_mi_sets(is_and, operands, MAX_BOR_MI_PRODUCTS) {
            Some(mut sets) => {
                self.mark_feasibility(&mut sets);
                self.add_weaker_constraints(&mut sets, is_and, operands);
                sets
            }
            None => {
                let mut sets = self.build_fallback_sets(is_and, operands);
                if is_joined {
                    self.mark_feasibility(&mut sets);
                }
                sets
            }
        };
        if is_joined {
            sets = ConstraintSets(self.emit_infeasible(sets).0.map(|partials| self.merge_compatible(partials)));
        }
        sets
    }

    /// If causes imply each other, a product may have no unique true point, and MI would leave an observable cause or
    /// an outcome uncovered. Adds the feasible weaker constraints for each of those.
    fn add_weaker_constraints(&mut self, sets: &mut ConstraintSets, is_and: bool, operands: &[NodeLiteral]) {
        if sets.0.iter().flatten().all(|partial| partial.is_feasible) {
            return;
        }
        let get_cause_term = |planner: &Self, partial: &PartialConstraint| {
            partial.subject.map(|subject| planner.circuit.get_lit(subject.node).get_term())
        };
        let covered_causes: Vec<_> = sets
            .get_set(false)
            .iter()
            .filter(|partial| partial.is_feasible)
            .map(|partial| get_cause_term(self, partial))
            .collect();
        let ConstraintSets(weaker) = self.build_occurrence_sets(is_and, operands);
        for (outcome, partials) in [false, true].into_iter().zip(weaker) {
            for partial in partials {
                if !covered_causes.contains(&get_cause_term(self, &partial))
                    && self.is_feasible(self.plan.conditions.get_lit(partial.condition))
                {
                    sets.extend_set(outcome, [partial]);
                }
            }
            if !sets.get_set(outcome).iter().any(|partial| partial.is_feasible) {
                let condition =
                    self.plan.conditions.make_conjunct(self.circuit, build_junction(is_and, operands), outcome);
                let is_feasible = self.is_feasible(self.plan.conditions.get_lit(condition));
                sets.extend_set(
                    outcome,
                    is_feasible.then_some(PartialConstraint { condition, subject: None, is_feasible }),
                );
            }
        }
    }

    pub(super) fn is_feasible(&mut self, lit: Lit) -> bool {
        matches!(self.decide_guarded(lit), Verdict::Feasible(_))
    }

    fn mark_feasibility(&mut self, sets: &mut ConstraintSets) {
        for partial in sets.0.iter_mut().flatten() {
            partial.is_feasible = self.is_feasible(self.plan.conditions.get_lit(partial.condition));
        }
    }

    pub(super) fn filter_feasible(&mut self, mut sets: ConstraintSets) -> ConstraintSets {
        self.mark_feasibility(&mut sets);
        self.emit_infeasible(sets)
    }

    /// Merges the constraints that one input satisfies together. After a join they could no longer share a test.
    fn merge_compatible(&mut self, partials: Vec<PartialConstraint>) -> Vec<PartialConstraint> {
        let conditions = &self.plan.conditions;
        let lits: Vec<Lit> = partials.iter().map(|partial| conditions.get_lit(partial.condition)).collect();
        let groups =
            self.checker.group_compatible_goals(&self.circuit.terms, conditions.get_lit(self.decision.guard), &lits);
        let merge = |group: Vec<usize>| {
            let condition = self
                .plan
                .conditions
                .make_conjunction(self.circuit, group.iter().map(|&index| partials[index].condition));
            PartialConstraint { condition, ..partials[group[0]] }
        };
        groups.into_iter().map(merge).collect()
    }
}
