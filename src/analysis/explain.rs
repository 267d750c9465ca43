//! Explains an unsatisfiable query by minimal unsatisfiable subsets (MUS) of the spec's conditions.
//!
//! Each conflict is unsatisfiable in one step, and becomes satisfiable if any of its conditions is removed.

use super::checker::Checker;
use super::config::{MAX_CONFLICTS, MAX_PATHS, MAX_SPLIT_DEPTH};
use super::finding::{Condition, Finding};
use super::query::Query;
use super::query_context::QueryContext;
use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::Conflict;
use crate::engine::strategy::{BooleanShape, NodeLiteral, flatten_junction};
use crate::lang::spec::{Expression, NodeId, Op, Spec, Value, VariableId};
use crate::smt::term::Lit;

impl QueryContext<'_, '_> {
    /// Returns the conflicts among `conjuncts`, or `None` unless their conjunction is unsatisfiable in one step.
    pub fn find_conflicts(&mut self, conjuncts: &[NodeLiteral]) -> Option<Vec<Vec<Condition>>> {
        self.find_conflicts_to_depth(conjuncts, MAX_SPLIT_DEPTH)
    }

    fn find_conflicts_to_depth(&mut self, conjuncts: &[NodeLiteral], split_depth: u32) -> Option<Vec<Vec<Condition>>> {
        let spec = self.circuit.spec;
        let conjuncts = flatten_junction(spec, true, conjuncts);
        let lits: Vec<Lit> =
            conjuncts.iter().map(|conjunct| self.circuit.encode_condition(&conjunct.to_expression())).collect();
        let conjunction = self.circuit.terms.make_conjunction(lits.iter().copied());
        if !self.is_unsat_in_one_step(conjunction) {
            return None;
        }
        let conflict = self.feasibility.find_conflict(&self.circuit.terms, &lits);
        let core: Vec<NodeLiteral> = conflict.parts.iter().map(|&index| conjuncts[index]).collect();
        let split_conflicts = if split_depth > 0 { self.split_by_alternative(&core, split_depth - 1) } else { None };
        split_conflicts.or_else(|| Some(vec![list_conflict_conditions(self.circuit, &core, &conflict)]))
    }

    /// Returns a separate conflict for each alternative of the first disjunction of conjunctions in `conjuncts`. A
    /// single conflict would contain many irrelevant conditions.
    fn split_by_alternative(&mut self, conjuncts: &[NodeLiteral], split_depth: u32) -> Option<Vec<Vec<Condition>>> {
        let spec = self.circuit.spec;
        let (index, alternatives) = conjuncts.iter().enumerate().find_map(|(index, &conjunct)| {
            let alternatives = flatten_junction(spec, false, &[conjunct]);
            let is_compound = alternatives
                .iter()
                .any(|alternative| matches!(alternative.get_shape(spec), BooleanShape::Junction { .. }));
            (is_compound && alternatives.len() <= MAX_CONFLICTS).then_some((index, alternatives))
        })?;
        let (mut conjuncts, mut conflicts) = (conjuncts.to_vec(), Vec::new());
        for alternative in alternatives {
            conjuncts[index] = alternative;
            add_distinct_conflicts(&mut conflicts, self.find_conflicts_to_depth(&conjuncts, split_depth)?)?;
        }
        Some(conflicts)
    }
}

fn add_distinct_conflicts(conflicts: &mut Vec<Vec<Condition>>, new_conflicts: Vec<Vec<Condition>>) -> Option<()> {
    for conflict in new_conflicts {
        if !conflicts.contains(&conflict) {
            conflicts.push(conflict);
        }
    }
    (conflicts.len() <= MAX_CONFLICTS).then_some(())
}

/// Returns `conjuncts` in source order, followed by the assumptions of `conflict`.
pub(super) fn list_conflict_conditions(
    circuit: &SymbolicSpec<'_>,
    conjuncts: &[NodeLiteral],
    conflict: &Conflict,
) -> Vec<Condition> {
    let mut conditions: Vec<Condition> =
        conjuncts.iter().map(|&conjunct| format_condition(circuit.spec, conjunct)).collect();
    conditions.sort_by_key(|condition| condition.span);
    conditions.extend(conflict.format_assumptions(circuit).into_iter().map(|(text, span)| Condition { text, span }));
    conditions
}

/// Returns the condition `variable == value`, with the span of the variable's declaration.
pub(super) fn format_assignment(spec: &Spec, variable: VariableId, value: &Value) -> Condition {
    let value = spec.format_expression(&Expression::from_literal(value.clone()));
    Condition { text: format!("{} == {value}", spec[variable].name), span: spec[variable].span }
}

/// Formats `conjunct`. A named cause is replaced by its comparison, since the comparisons are what conflicts.
fn format_condition(spec: &Spec, conjunct: NodeLiteral) -> Condition {
    let NodeLiteral { node, truth } = match conjunct.get_shape(spec) {
        BooleanShape::Cause(cause) if matches!(spec[spec.resolve_references(cause.node)].op, Op::Compare(_)) => {
            NodeLiteral { node: spec.resolve_references(cause.node), ..cause }
        }
        BooleanShape::Cause(cause) => cause,
        _ => conjunct,
    };
    Condition { text: spec.format_expression(&NodeLiteral { node, truth }.to_expression()), span: spec[node].span }
}

/// Which path conditions are collected between a node and the roots.
#[derive(Clone, Copy)]
pub(super) enum PathKind {
    /// No path conditions: the given conjuncts are unsatisfiable by themselves.
    Local,
    /// The conditions under which the node is evaluated.
    Evaluation,
    /// The conditions under which a change of the node propagates to the given node, or by default to a result.
    Propagation(Option<NodeId>),
}

impl Checker<'_, '_> {
    /// Builds the finding for an unsatisfiable `query`, with the conflicts between `conjuncts` and each path from
    /// `start`. If some path has no conflict, as when reconvergent paths cancel out, it labels the assumptions in the
    /// unsat core of `goal` instead.
    pub fn build_explained_finding(
        &mut self,
        query: &Query,
        goal: Lit,
        start: NodeId,
        conjuncts: Vec<NodeLiteral>,
        path_kind: PathKind,
    ) -> Finding {
        let mut finding = query.to_finding(self.spec, query.describe_property(self.spec));
        match self.find_path_conflicts(start, conjuncts, path_kind) {
            Some(conflicts) => finding.conflicts = conflicts,
            None => {
                let circuit = &*self.context.circuit;
                let assumptions =
                    self.context.feasibility.find_conflict(&circuit.terms, &[goal]).format_assumptions(circuit);
                finding.labels.extend(assumptions.into_iter().map(|(_, span)| (span, "given this".to_owned())));
            }
        }
        finding
    }

    fn find_path_conflicts(
        &mut self,
        start: NodeId,
        conjuncts: Vec<NodeLiteral>,
        path_kind: PathKind,
    ) -> Option<Vec<Vec<Condition>>> {
        let (spec, fanout) = (self.spec, self.fanout);
        let is_path_end = |node: NodeId| match path_kind {
            PathKind::Local => true,
            PathKind::Propagation(Some(end_node)) => node == end_node,
            _ => fanout.is_root(node),
        };
        let (mut path_conflicts, mut pending) = (Vec::new(), vec![(start, conjuncts)]);
        for _ in 0..MAX_PATHS {
            let Some((mut node, mut conjuncts)) = pending.pop() else { return Some(path_conflicts) };
            while let (false, &[user]) = (is_path_end(node), fanout.get_users(node)) {
                conjuncts.extend(get_side_condition(spec, user, node, path_kind));
                node = user;
            }
            match self.context.find_conflicts(&conjuncts) {
                Some(conflicts) => add_distinct_conflicts(&mut path_conflicts, conflicts)?,
                None if is_path_end(node) => return None,
                // Only a definition has several users, and a reference to it adds no condition.
                None => pending.extend(fanout.get_users(node).iter().rev().map(|&user| (user, conjuncts.clone()))),
            }
        }
        None
    }
}

/// Returns the side condition for a path of `path_kind` from `operand` through `user`, if there is one.
fn get_side_condition(spec: &Spec, user: NodeId, operand: NodeId, path_kind: PathKind) -> Option<NodeLiteral> {
    match (spec.get_evaluation_guard(user, operand), &spec[user].op, path_kind) {
        (Some((node, truth)), ..) => Some(NodeLiteral { node, truth }),
        (None, op @ (Op::And | Op::Or | Op::Implies), PathKind::Propagation(_)) => {
            Some(NodeLiteral { node: spec[user].operands[1], truth: *op == Op::And })
        }
        _ => None,
    }
}
