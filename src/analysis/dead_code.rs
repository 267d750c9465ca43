//! Finds constant effects and unreachable branches.

use rustc_hash::FxHashMap;

use super::checker::Checker;
use super::explain::PathKind;
use super::finding::Kind;
use super::query::{Query, format_owner};
use crate::engine::smtlib::Formula;
use crate::engine::strategy::NodeLiteral;
use crate::lang::spec::{self, NodeId, Op, Spec};

/// One `value` of the `if` or `cases` node `choice`, with the `conditions` that select it.
struct Branch {
    choice: NodeId,
    value: NodeId,
    conditions: Vec<NodeLiteral>,
    /// The rule's condition, if the branch is a rule of a `cases`.
    rule: Option<NodeId>,
}

fn list_branches(spec: &Spec, choice: NodeId) -> Vec<Branch> {
    let build_branch = |value: NodeId, conditions: Vec<NodeLiteral>, rule| Branch { choice, value, conditions, rule };
    match (&spec[choice].op, &spec[choice].operands[..]) {
        (Op::If, &[condition, then, otherwise]) => {
            let when_true = NodeLiteral::from_node(condition);
            vec![
                build_branch(then, vec![when_true], None),
                build_branch(otherwise, vec![when_true.with_polarity(false)], None),
            ]
        }
        (Op::Rule { is_first: true }, _) => {
            let (rules, fallback) = spec.list_case_rules(choice);
            let negated_conditions =
                rules.iter().map(|&[condition, _]| NodeLiteral::from_node(condition).with_polarity(false));
            let otherwise =
                (spec[fallback].op != Op::Gap).then(|| build_branch(fallback, negated_conditions.collect(), None));
            // Rules are unordered, so an earlier rule does not shadow a later one.
            let rule_branches = rules.iter().map(|&[condition, value]| {
                build_branch(value, vec![NodeLiteral::from_node(condition)], Some(condition))
            });
            rule_branches.chain(otherwise).collect()
        }
        _ => Vec::new(),
    }
}

impl Checker<'_, '_> {
    pub fn find_constant_effects(&mut self) {
        let spec = self.spec;
        let effects = spec
            .results
            .iter()
            .map(|&result| &spec[result])
            .filter(|definition| definition.kind == spec::DefinitionKind::Effect);
        self.report_constants(
            effects.flat_map(|effect| Query::for_both_polarities(Kind::ConstantEffect, effect.root)).collect(),
        );
    }

    /// Reports the unsatisfiable `queries`. Both queries of a node that is always undefined are unsatisfiable; it is
    /// reported once.
    pub fn report_constants(&mut self, queries: Vec<Query>) {
        let mut constants = self.filter_unsatisfiable(queries);
        constants.dedup_by_key(|(query, _)| query.node);
        for (query, goal) in constants {
            let target = NodeLiteral { node: query.node, truth: query.truth };
            let finding = self.build_explained_finding(&query, goal, query.node, vec![target], PathKind::Local);
            self.report_finding(finding);
        }
    }

    /// Returns for each node whether it is in the cone of a result or a next state, and outside every `const`.
    pub fn mark_tested_nodes(&self) -> Vec<bool> {
        let spec = self.spec;
        let mut is_tested = spec.find_fanin_cone(spec.list_computed_roots());
        let constants = spec.definitions.iter().filter(|definition| definition.kind == spec::DefinitionKind::Const);
        constants.flat_map(spec::Definition::list_nodes).for_each(|node| is_tested[node.index()] = false);
        is_tested
    }

    pub fn find_dead_branches(&mut self) {
        let (spec, is_tested) = (self.spec, self.mark_tested_nodes());
        let choices = spec.list_node_ids().filter(|&node| is_tested[node.index()] && spec[node].op.is_conditional());
        let branches: Vec<Branch> = choices.flat_map(|choice| list_branches(spec, choice)).collect();
        let build_query = |branch: &Branch| {
            let conditions =
                branch.conditions.iter().map(|condition| Formula::from_node(condition.node, condition.truth));
            let formula = Formula::And([Formula::Evaluated(branch.choice)].into_iter().chain(conditions).collect());
            Query::new(Kind::DeadBranch, branch.value, formula)
        };
        let dead_branches: FxHashMap<NodeId, _> = self
            .filter_unsatisfiable(branches.iter().map(build_query).collect())
            .into_iter()
            .map(|entry| (entry.0.node, entry))
            .collect();
        if dead_branches.is_empty() {
            return;
        }
        // Branches nested in a dead branch are not reported again.
        let mut is_live = vec![false; spec.nodes.len()];
        for node in spec.list_node_ids().rev() {
            let is_used =
                self.fanout.is_root(node) || self.fanout.get_users(node).iter().any(|user| is_live[user.index()]);
            is_live[node.index()] = is_used && !dead_branches.contains_key(&node);
        }
        for branch in branches.into_iter().filter(|branch| is_live[branch.choice.index()]) {
            let Some((query, goal)) = dead_branches.get(&branch.value) else { continue };
            let mut finding =
                self.build_explained_finding(query, *goal, branch.choice, branch.conditions, PathKind::Evaluation);
            if let Some(condition) = branch.rule {
                finding.message = format!("a rule{} never applies", format_owner(spec, condition));
                finding.labels[0].0 = spec[condition].span.merge_with(spec[branch.value].span);
            }
            self.report_finding(finding);
        }
    }
}
