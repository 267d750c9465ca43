//! The state that all strategies share while they build a plan.

use rustc_hash::FxHashMap;

use super::condition::{ConditionId, ConditionStore};
use super::coupling::CouplingAnalysis;
use super::decision::{Decision, format_decision_name, list_selections};
use super::options::LimitError;
use super::plan::{Constraint, Plan};
use super::shape::NodeLiteral;
use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::{FeasibilityChecker, InputConstraints, Verdict};
use crate::lang::spec::NodeId;
use crate::smt::term::Lit;

/// A constraint on a subexpression of a decision.
#[derive(Debug, Clone, Copy)]
pub(super) struct PartialConstraint {
    pub condition: ConditionId,
    pub subject: Option<NodeLiteral>,
    /// False if the check found no model. Every constraint joined to it would have none either.
    pub is_feasible: bool,
}

/// The constraints that make an expression false, and those that make it true.
#[derive(Debug, Clone, Default)]
pub(super) struct ConstraintSets(pub [Vec<PartialConstraint>; 2]);

impl ConstraintSets {
    pub fn get_set(&self, truth: bool) -> &[PartialConstraint] {
        &self.0[usize::from(truth)]
    }

    pub fn extend_set(&mut self, truth: bool, partials: impl IntoIterator<Item = PartialConstraint>) {
        self.0[usize::from(truth)].extend(partials);
    }
}

pub(super) struct Planner<'a, 's> {
    pub circuit: &'a mut SymbolicSpec<'s>,
    pub checker: FeasibilityChecker<'a>,
    pub coupling: CouplingAnalysis<'a>,
    pub plan: Plan,
    pub decision: Decision,
    /// The decisions with a subexpression that was too large for MI.
    pub mi_fallback_decisions: Vec<NodeId>,
    /// Set when a decision exceeds the suite size limit. No constraints are joined afterwards.
    pub limit_error: Option<LimitError>,
}

impl<'a, 's> Planner<'a, 's> {
    pub fn new(circuit: &'a mut SymbolicSpec<'s>, input_constraints: &'a InputConstraints) -> Planner<'a, 's> {
        let decision = Decision { node: NodeId::new(0), guard: ConditionStore::TRUE };
        let (checker, coupling) =
            (FeasibilityChecker::new(input_constraints), CouplingAnalysis::new(circuit.spec, input_constraints));
        Planner {
            circuit,
            checker,
            coupling,
            plan: Plan::default(),
            decision,
            mi_fallback_decisions: Vec::new(),
            limit_error: None,
        }
    }

    pub fn begin_decision(&mut self, decision: Decision) {
        self.decision = decision;
        self.coupling.set_guard(self.plan.conditions.get_lit(decision.guard));
    }

    pub fn make_literal(&mut self, literal: NodeLiteral) -> ConditionId {
        self.plan.conditions.make_literal(self.circuit, literal)
    }

    pub fn make_and(&mut self, a: ConditionId, b: ConditionId) -> ConditionId {
        self.plan.conditions.make_and(self.circuit, a, b)
    }

    pub fn emit_constraint(&mut self, partial: PartialConstraint, outcome: Option<bool>) {
        let condition = self.make_and(self.decision.guard, partial.condition);
        self.plan.constraints.push(Constraint {
            decision: self.decision.node,
            outcome,
            subject: partial.subject,
            requires_observability: true,
            condition,
        });
    }

    /// Emits the constraint sets that `build_sets` returns for each of `decisions`.
    pub fn plan_each_decision(
        &mut self,
        decisions: &[Decision],
        mut build_sets: impl FnMut(&mut Self, NodeLiteral) -> ConstraintSets,
    ) {
        for &decision in decisions {
            self.begin_decision(decision);
            let sets = build_sets(self, NodeLiteral::from_node(decision.node));
            for outcome in [true, false] {
                sets.get_set(outcome).iter().for_each(|&partial| self.emit_constraint(partial, Some(outcome)));
            }
        }
    }

    /// Emits a constraint for each piece of each `min`, `max` and `abs`, as for the two outcomes of an `if`.
    pub fn plan_selections(&mut self) {
        for decision in list_selections(self.circuit, &mut self.plan.conditions) {
            self.decision = decision;
            for is_less in [true, false] {
                let piece = self.circuit.spec[decision.node].build_piece_condition(is_less);
                let condition = self.plan.conditions.make_defined_conjunct(self.circuit, piece, true);
                self.emit_constraint(PartialConstraint { condition, subject: None, is_feasible: true }, Some(is_less));
            }
        }
    }

    /// Decides whether a valid input satisfies both `lit` and the guard of the current decision.
    pub fn decide_guarded(&mut self, lit: Lit) -> Verdict {
        let guarded = self.circuit.terms.make_and(self.plan.conditions.get_lit(self.decision.guard), lit);
        self.checker.decide_goal(&self.circuit.terms, guarded)
    }

    pub fn into_plan(mut self) -> Plan {
        let (spec, plan) = (self.circuit.spec, &mut self.plan);
        // Every test checks every result, so a result without a decision needs a constraint only if the plan is empty.
        if let (true, Some(decision)) = (plan.constraints.is_empty(), spec.list_result_roots().next()) {
            plan.constraints.push(Constraint {
                decision,
                outcome: None,
                subject: None,
                requires_observability: true,
                condition: ConditionStore::TRUE,
            });
        }
        let mut indexes = FxHashMap::default();
        for constraint in std::mem::take(&mut plan.constraints) {
            let lit = plan.conditions.get_lit(constraint.condition);
            match *indexes.entry(lit).or_insert(plan.constraints.len()) {
                index if lit == Lit::FALSE || index == plan.constraints.len() => plan.constraints.push(constraint),
                index if plan.constraints[index].decision == constraint.decision => {}
                index => plan.duplicates.push((index, constraint)),
            }
        }
        self.mi_fallback_decisions.dedup();
        if let Some(&first) = self.mi_fallback_decisions.first() {
            let others = match self.mi_fallback_decisions.len() - 1 {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            plan.remarks.push(format!(
                "In {}{others}, a part is too large for MI's sum of products. There, each occurrence of a cause \
                 is asked to decide the result, both ways.",
                format_decision_name(spec, first)
            ));
        }
        self.plan
    }
}
