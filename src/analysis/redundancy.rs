//! Finds redundant conditions: operands whose stuck-at fault is undetectable at the root of their decision.
//!
//! A decision is a maximal tree of connectives within one definition. It is checked in isolation from its users, so a
//! rule that states both bounds of its range is not reported.

use rustc_hash::{FxHashMap, FxHashSet};

use super::causes::is_range;
use super::checker::Checker;
use super::config::MAX_REDUNDANT_CONDITIONS;
use super::explain::PathKind;
use super::finding::Kind;
use super::query::Query;
use crate::engine::encode::{ObservabilityAnalysis, PartialValue, SymbolicValue, encode_operator};
use crate::engine::smtlib::Formula;
use crate::engine::strategy::NodeLiteral;
use crate::lang::fault::{Fault, FaultClass, Mutation};
use crate::lang::spec::{NodeId, Op, Spec};
use crate::smt::term::Lit;

/// An operand of an `and`, an `or` or an `implies`.
#[derive(Clone, Copy)]
struct Operand {
    decision: NodeId,
    /// The identity element of its operator: fixing the operand to this value is the same as removing it.
    neutral: bool,
}

fn is_connective(spec: &Spec, node: NodeId) -> bool {
    matches!(spec[node].op, Op::And | Op::Or | Op::Implies | Op::Xor | Op::Not) && !is_range(spec, node)
}

impl Checker<'_, '_> {
    pub fn find_redundant_conditions(&mut self) {
        let (spec, operands) = (self.spec, self.list_operands());
        let decisions: FxHashSet<NodeId> = operands.iter().map(|(_, operand)| operand.decision).collect();
        self.observability = Some(ObservabilityAnalysis::with_observed(
            self.context.circuit,
            decisions.into_iter().map(|decision| (decision, None)),
        ));
        let build_query = |&(node, Operand { decision, neutral }): &(NodeId, Operand)| {
            let fault = Fault { class: FaultClass::Missing, node, mutation: Mutation::StuckAt(neutral) };
            let conjuncts =
                vec![Formula::Defined(decision), Formula::Detected { fault, observed_node: Some(decision) }];
            Query::new(Kind::RedundantCondition, node, Formula::And(conjuncts))
        };
        let redundant = self.filter_unsatisfiable(operands.iter().map(build_query).collect());
        let operands: FxHashMap<NodeId, Operand> = operands.into_iter().collect();
        let reported_causes = self.find_reported_nodes(&[Kind::ConstantCause, Kind::IdleCause]);
        let mut dropped = FxHashMap::<NodeId, Vec<NodeId>>::default();
        for (query, goal) in redundant {
            let (node, Operand { decision, neutral }) = (query.node, operands[&query.node]);
            let dropped = dropped.entry(decision).or_default();
            if dropped.len() >= MAX_REDUNDANT_CONDITIONS {
                continue;
            }
            let is_reported = reported_causes.contains(&spec.resolve_references(self.strip_negations(node)));
            // Only one of two mutually redundant conditions can be removed, so the earlier removals stay in effect.
            if !dropped.is_empty() && !self.is_still_redundant(node, dropped, &operands) {
                continue;
            }
            dropped.push(node);
            if !is_reported {
                let controlling_value = vec![NodeLiteral { node, truth: !neutral }];
                let finding = self.build_explained_finding(
                    &query,
                    goal,
                    node,
                    controlling_value,
                    PathKind::Propagation(Some(decision)),
                );
                self.report_finding(finding);
            }
        }
    }

    fn strip_negations(&self, mut node: NodeId) -> NodeId {
        while self.spec[node].op == Op::Not {
            node = self.spec[node].operands[0];
        }
        node
    }

    /// Returns the operands in descending node order, so that each precedes its subexpressions. Skips constant
    /// decisions, which have a finding of their own.
    fn list_operands(&self) -> Vec<(NodeId, Operand)> {
        let (spec, is_tested) = (self.spec, self.mark_tested_nodes());
        let constant_nodes = self.find_reported_nodes(&[Kind::ConstantEffect, Kind::ConstantCause]);
        let (mut decisions, mut operands) = (FxHashMap::<NodeId, NodeId>::default(), Vec::new());
        for node in spec.list_node_ids().rev().filter(|node| is_tested[node.index()]) {
            let user = self.fanout.get_users(node).first().and_then(|user| Some((*user, *decisions.get(user)?)));
            if is_connective(spec, node) {
                decisions.insert(node, user.map_or(node, |(_, decision)| decision));
            }
            let Some((user, decision)) = user.filter(|(_, decision)| !constant_nodes.contains(decision)) else {
                continue;
            };
            let neutral = match &spec[user].op {
                // An inner node of a chain of one operator, such as `a and b` in `a and b and c`, is not a condition.
                op @ (Op::And | Op::Or) if *op == spec[node].op && !is_range(spec, node) => continue,
                Op::And => true,
                Op::Or => false,
                Op::Implies => spec[user].operands[0] == node,
                _ => continue,
            };
            operands.push((node, Operand { decision, neutral }));
        }
        operands
    }

    /// Returns whether the decision is unchanged when `node` is removed together with the `dropped` operands. Returns
    /// `false` if one of those contains `node`.
    fn is_still_redundant(&mut self, node: NodeId, dropped: &[NodeId], operands: &FxHashMap<NodeId, Operand>) -> bool {
        let (spec, decision, circuit) = (self.spec, operands[&node].decision, &mut *self.context.circuit);
        let get_neutral_value = |node: NodeId| {
            PartialValue::from_total(SymbolicValue::Bool(Lit::TRUE.with_polarity(operands[&node].neutral)))
        };
        let mut changed_values: FxHashMap<NodeId, PartialValue> =
            dropped.iter().map(|&node| (node, get_neutral_value(node))).collect();
        let list_ancestors = |start: NodeId| {
            std::iter::successors(Some(start), |&current| {
                (current != decision).then(|| self.fanout.get_users(current)[0])
            })
        };
        if list_ancestors(node).any(|ancestor| changed_values.contains_key(&ancestor)) {
            return false;
        }
        changed_values.insert(node, get_neutral_value(node));
        let mut ancestors = std::collections::BTreeSet::new();
        for &start in dropped.iter().chain([&node]) {
            list_ancestors(start).skip(1).take_while(|&user| ancestors.insert(user)).count();
        }
        ancestors.retain(|user| !changed_values.contains_key(user));
        for user in ancestors {
            let inputs = &spec[user].operands;
            let operand = |index: usize| {
                changed_values.get(&inputs[index]).unwrap_or(&circuit.node_values[inputs[index].index()])
            };
            let value = encode_operator(&mut circuit.terms, &spec[user].op, inputs.len(), operand);
            changed_values.insert(user, value);
        }
        let (original, reduced) = (&circuit.node_values[decision.index()], &changed_values[&decision]);
        let differs = circuit.terms.make_xor(original.value.as_lit(), reduced.value.as_lit());
        let is_distinguishable = circuit.terms.make_or(differs, !reduced.defined);
        let goal = circuit.terms.make_and(original.defined, is_distinguishable);
        self.context.is_unreachable(goal)
    }
}
