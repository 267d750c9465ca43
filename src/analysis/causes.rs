//! Lints for causes: constant, unobservable, duplicated, or repeated within one effect.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::Checker;
use super::config::MAX_NAMED_CAUSES;
use super::explain::PathKind;
use super::finding::{Finding, Kind};
use super::query::{Query, format_node_name, get_name_span};
use crate::engine::encode::ObservabilityAnalysis;
use crate::engine::smtlib::{Formula, Scope};
use crate::engine::strategy::{BooleanShape, NodeLiteral};
use crate::lang::fault::{Fault, FaultClass, Mutation};
use crate::lang::spec::{self, Expression, NodeId, Op, Spec};
use crate::smt::term::Lit;

/// Returns whether `node` is the desugared form of `x in [a..b]` or `a < x <= b`, whose two comparisons count as one
/// condition.
pub(super) fn is_range(spec: &Spec, node: NodeId) -> bool {
    let [left, right] = spec[node].operands[..] else { return false };
    let is_comparison = |operand: NodeId| matches!(spec[operand].op, Op::Compare(_));
    let is_shared_operand = |operand: &NodeId| spec[*operand].span == spec[spec[right].operands[0]].span;
    spec[node].op == Op::And
        && is_comparison(left)
        && is_comparison(right)
        && spec[left].operands.iter().any(is_shared_operand)
}

fn is_named_cause(spec: &Spec, node: NodeId) -> bool {
    spec.find_definition_by_root(node).is_some_and(|definition| spec[definition].kind == spec::DefinitionKind::Cause)
}

impl Checker<'_, '_> {
    /// Returns the named causes, and the unnamed comparisons and ranges, on which a result depends.
    fn list_causes(&self) -> Vec<NodeId> {
        let (spec, is_tested) = (self.spec, self.mark_tested_nodes());
        let is_range_bound = |node: NodeId| self.fanout.get_users(node).iter().any(|&user| is_range(spec, user));
        let is_comparison = |node: NodeId| matches!(spec[node].op, Op::Compare(_)) && !is_range_bound(node);
        let is_cause = |node: NodeId| is_comparison(node) || is_range(spec, node) || is_named_cause(spec, node);
        spec.list_node_ids().filter(|&node| is_tested[node.index()] && is_cause(node)).collect()
    }

    /// Returns the nodes that have a decided finding of one of `kinds`.
    pub fn find_reported_nodes(&self, kinds: &[Kind]) -> FxHashSet<NodeId> {
        let decided = self
            .analysis
            .findings
            .iter()
            .filter(|finding| finding.undecided.is_none() && kinds.contains(&finding.kind));
        decided.filter_map(|finding| finding.node).collect()
    }

    pub fn find_constant_causes(&mut self) {
        let (spec, constant_effects) = (self.spec, self.find_reported_nodes(&[Kind::ConstantEffect]));
        // A constant `if` condition is already reported as a dead branch.
        let is_branch_condition = |node: NodeId| {
            self.fanout.get_users(node).iter().any(|&user| spec[user].op == Op::If && spec[user].operands[0] == node)
        };
        let causes = self
            .list_causes()
            .into_iter()
            .filter(|node| !constant_effects.contains(node) && !is_branch_condition(*node));
        let queries = causes.flat_map(|cause| Query::for_both_polarities(Kind::ConstantCause, cause)).collect();
        self.report_constants(queries);
    }

    pub fn find_unobservable_causes(&mut self) {
        let (spec, constant_causes) = (self.spec, self.find_reported_nodes(&[Kind::ConstantCause]));
        let build_query = |node: NodeId| {
            let fault = Fault { class: FaultClass::Negation, node, mutation: Mutation::Negate };
            Query::new(Kind::IdleCause, node, Formula::Detected { fault, observed_node: None })
        };
        let named_causes = self
            .list_causes()
            .into_iter()
            .filter(|&node| is_named_cause(spec, node) && !constant_causes.contains(&node));
        let queries: Vec<Query> = named_causes.map(build_query).collect();
        if queries.is_empty() {
            return;
        }
        self.observability = Some(ObservabilityAnalysis::new(self.context.circuit));
        for (build_query, goal) in self.filter_unsatisfiable(queries) {
            let finding = self.build_explained_finding(
                &build_query,
                goal,
                build_query.node,
                Vec::new(),
                PathKind::Propagation(None),
            );
            self.report_finding(finding);
        }
    }

    /// Finds equivalent conditions by structural hashing: equal literals are equivalent, so no solver call is needed.
    pub fn find_duplicate_causes(&mut self) {
        let spec = self.spec;
        let mut nodes_by_lit: BTreeMap<(Lit, Lit), Vec<NodeId>> = BTreeMap::new();
        for cause in self.list_causes() {
            let negation = self.fanout.get_users(cause).iter().copied().find(|&user| spec[user].op == Op::Not);
            let node = negation.filter(|&user| !is_named_cause(spec, user)).unwrap_or(cause);
            let value = &self.context.circuit.node_values[node.index()];
            if value.value.as_lit().get_term() != Lit::TRUE.get_term() && !matches!(spec[node].op, Op::Ref(_)) {
                nodes_by_lit.entry((value.value.as_lit(), value.defined)).or_default().push(node);
            }
        }
        for mut nodes in nodes_by_lit.into_values().filter(|nodes| nodes.len() > 1) {
            nodes.sort_by_key(|&node| spec[node].span);
            let mut seen_texts = FxHashSet::default();
            nodes.retain(|&node| seen_texts.insert(spec.format_expression(&node.into())) | is_named_cause(spec, node));
            let [first, second, ..] = nodes[..] else { continue };
            let format_cause = |node| {
                if is_named_cause(spec, node) {
                    format_node_name(spec, node)
                } else {
                    spec.format_truncated(&node.into())
                }
            };
            let message = format!("`{}` and `{}` are the same condition", format_cause(first), format_cause(second));
            let mut finding = Finding::new(Kind::RespeltCause, message, Some(second), None);
            finding.labels = nodes[1..].iter().chain([&first]).map(|&node| (spec[node].span, String::new())).collect();
            self.report_finding(
                finding.with_help("give it one name with `cause`, so that a change applies to every use"),
            );
            for &duplicate in &nodes[1..] {
                let difference = Formula::Holds(Expression::new_binary(Op::Xor, first, duplicate));
                self.add_proof_obligation(
                    &Query::new(Kind::RespeltCause, duplicate, difference),
                    Scope::Assuming(Vec::new()),
                );
            }
        }
    }

    pub fn find_non_singular_effects(&mut self) {
        let spec = self.spec;
        for effect in spec
            .results
            .iter()
            .map(|&result| &spec[result])
            .filter(|definition| definition.kind == spec::DefinitionKind::Effect)
        {
            let repeated = self.find_repeated_conditions(effect.root);
            if repeated.is_empty() {
                continue;
            }
            let mut names: Vec<String> = repeated
                .iter()
                .take(MAX_NAMED_CAUSES)
                .map(|uses| format!("`{}`", spec.format_truncated(&uses[0].into())))
                .collect();
            names.extend(
                (repeated.len() > MAX_NAMED_CAUSES).then(|| format!("{} more", repeated.len() - MAX_NAMED_CAUSES)),
            );
            let message = format!("`{}` is non-singular, through {}", effect.name, names.join(", "));
            let mut finding =
                Finding::new(Kind::NonSingular, message, Some(effect.root), Some(get_name_span(spec, effect.root)));
            let uses = repeated.iter().take(MAX_NAMED_CAUSES).flat_map(|uses| &uses[..2]);
            finding.labels.extend(uses.map(|&node| (spec[node].span, String::new())));
            self.report_finding(finding);
        }
    }

    /// Returns the occurrences of each cause and each named compound condition that occurs more than once under `root`.
    fn find_repeated_conditions(&self, root: NodeId) -> Vec<Vec<NodeId>> {
        #[derive(PartialEq, Eq, Hash)]
        enum ConditionKey {
            Cause(crate::smt::term::TermId),
            /// Identified by its first operand.
            Compound(NodeId),
        }
        let (spec, mut occurrences) = (self.spec, FxHashMap::<ConditionKey, Vec<NodeId>>::default());
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            if spec[node].op == Op::Not {
                pending.push(spec[node].operands[0]);
                continue;
            }
            let shape = NodeLiteral::from_node(node).get_shape(spec);
            let operands: &[NodeLiteral] = match &shape {
                BooleanShape::Junction { operands, .. } | BooleanShape::Xor(operands) => operands,
                BooleanShape::Ite(operands) => operands,
                BooleanShape::Cause(_) | BooleanShape::Constant(_) => &[],
            };
            let key = match (operands.first(), self.context.circuit.get_lit(node).get_term()) {
                (Some(first), _) => ConditionKey::Compound(first.node),
                (None, term) if term != Lit::TRUE.get_term() => ConditionKey::Cause(term),
                (None, _) => continue,
            };
            let earlier_occurrences = occurrences.entry(key).or_default();
            earlier_occurrences.push(node);
            if earlier_occurrences.len() == 1 {
                pending.extend(operands.iter().rev().map(|operand| operand.node));
            }
        }
        let mut repeated: Vec<Vec<NodeId>> =
            occurrences.into_values().filter(|occurrences| occurrences.len() > 1).collect();
        repeated.sort_by_key(|occurrences| (spec[occurrences[0]].span, occurrences[0]));
        repeated
    }
}
