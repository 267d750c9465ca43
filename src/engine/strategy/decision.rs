//! The decisions that a strategy covers: each Boolean result or next state, and each condition within a value.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::condition::{ConditionId, ConditionStore};
use super::gate::{Gate, visit_operands};
use super::shape::NodeLiteral;
use crate::base::stack::ensure_stack;
use crate::engine::encode::SymbolicSpec;
use crate::lang::spec::{Expression, FanoutGraph, NodeId, Op, Relation, Spec};
use crate::smt::term::Lit;

#[derive(Debug, Clone, Copy)]
pub struct Decision {
    pub node: NodeId,
    /// Holds on a valid input if and only if the decision is evaluated.
    pub guard: ConditionId,
}

/// Returns the Boolean results and next states in declaration order, then the conditions within values.
pub fn list_decisions(circuit: &mut SymbolicSpec<'_>, conditions: &mut ConditionStore) -> Vec<Decision> {
    let spec = circuit.spec;
    let fanout = FanoutGraph::new(spec, spec.list_computed_roots());
    let boolean_roots = spec.list_computed_roots().filter(|&root| spec[root].ty.is_bool());
    let mut decisions: Vec<Decision> =
        boolean_roots.map(|node| Decision { node, guard: ConditionStore::TRUE }).collect();
    let is_inner_decision = |&node: &NodeId| {
        spec[node].ty.is_bool() && matches!(fanout.get_users(node), &[user] if !spec[user].ty.is_bool())
    };
    let mut builder = GuardBuilder::new(circuit, conditions, &fanout);
    let inner_decisions = spec.list_node_ids().filter(is_inner_decision);
    decisions.extend(inner_decisions.map(|node| Decision { node, guard: builder.build_guard(node) }));
    decisions
}

/// Returns the calls of `min`, `max` and `abs` with a variable operand. Each selects one of two pieces.
pub fn list_selections(circuit: &mut SymbolicSpec<'_>, conditions: &mut ConditionStore) -> Vec<Decision> {
    let spec = circuit.spec;
    let fanout = FanoutGraph::new(spec, spec.list_computed_roots());
    let is_selection = |&node: &NodeId| {
        matches!(spec[node].op, Op::Min | Op::Max | Op::Abs)
            && fanout.is_used(node)
            && circuit.node_values[node.index()].value.as_linear().as_constant().is_none()
    };
    let nodes: Vec<NodeId> = spec.list_node_ids().filter(is_selection).collect();
    let mut builder = GuardBuilder::new(circuit, conditions, &fanout);
    nodes.into_iter().map(|node| Decision { node, guard: builder.build_guard(node) }).collect()
}

/// Guards form a tree: each is the conjunction of its parent and one more condition.
struct GuardBuilder<'a, 's> {
    circuit: &'a mut SymbolicSpec<'s>,
    conditions: &'a mut ConditionStore,
    fanout: &'a FanoutGraph,
    /// For each node except a definition's root: the node that uses it, and the gate of that use.
    users: Vec<Option<(NodeId, Gate)>>,
    guards: Vec<Option<ConditionId>>,
    /// For each guard, its parent and the condition that it adds. A parent has a lower ID than its children.
    parents: FxHashMap<ConditionId, [ConditionId; 2]>,
}

impl<'a, 's> GuardBuilder<'a, 's> {
    fn new(
        circuit: &'a mut SymbolicSpec<'s>,
        conditions: &'a mut ConditionStore,
        fanout: &'a FanoutGraph,
    ) -> GuardBuilder<'a, 's> {
        let spec = circuit.spec;
        let mut users = vec![None; spec.nodes.len()];
        for user in spec.list_node_ids().filter(|&user| !matches!(spec[user].op, Op::Ref(_))) {
            visit_operands(spec, user, |operand, gate| users[operand.index()] = Some((user, gate)));
        }
        let guards = vec![None; spec.nodes.len()];
        GuardBuilder { circuit, conditions, fanout, users, guards, parents: FxHashMap::default() }
    }

    fn build_guard(&mut self, node: NodeId) -> ConditionId {
        if let Some(guard) = self.guards[node.index()] {
            return guard;
        }
        let guard = ensure_stack(|| match self.users[node.index()] {
            Some((user, gate)) => {
                let (parent, condition) = (self.build_guard(user), self.build_gate(gate));
                self.extend_guard(parent, condition)
            }
            None if self.fanout.is_root(node) => ConditionStore::TRUE,
            None => self.merge_uses(node),
        });
        self.guards[node.index()] = Some(guard);
        guard
    }

    fn extend_guard(&mut self, parent: ConditionId, condition: ConditionId) -> ConditionId {
        let guard = self.conditions.make_and(self.circuit, parent, condition);
        if guard != parent {
            self.parents.insert(guard, [parent, condition]);
        }
        guard
    }

    /// Returns the disjunction of the guards of the uses of the definition at `root`. Merging bottom-up keeps their
    /// common prefix a conjunction, and the size linear.
    fn merge_uses(&mut self, root: NodeId) -> ConditionId {
        // For each guard: the additional condition under which some use in its subtree is evaluated.
        let uses = self.fanout.get_users(root).iter().map(|&user| (self.build_guard(user), ConditionStore::TRUE));
        let mut remainders: BTreeMap<ConditionId, ConditionId> = uses.collect();
        loop {
            let (guard, remainder) = remainders.pop_last().expect("a definition that is evaluated has a use");
            if remainders.is_empty() {
                let summary = self.conditions.summarize_uses(remainder, root);
                return self.extend_guard(guard, summary);
            }
            let [parent, condition] = self.parents[&guard];
            let mut alternative = self.conditions.make_and(self.circuit, condition, remainder);
            if let Some(&sibling) = remainders.get(&parent) {
                alternative = self.conditions.make_or(self.circuit, alternative, sibling);
            }
            remainders.insert(parent, alternative);
        }
    }

    fn build_gate(&mut self, gate: Gate) -> ConditionId {
        let (circuit, conditions) = (&mut *self.circuit, &mut *self.conditions);
        let is_total = |node: NodeId| circuit.node_values[node.index()].defined == Lit::TRUE;
        match gate {
            Gate::Always => ConditionStore::TRUE,
            Gate::Holds(condition) => conditions.make_literal(circuit, condition),
            Gate::Defined(condition) if is_total(condition) => ConditionStore::TRUE,
            Gate::Defined(condition) => {
                let is_defined = Expression::new_binary(Op::Compare(Relation::Equal), condition, condition);
                conditions.make_defined_conjunct(circuit, is_defined, true)
            }
            Gate::RuleHolds(condition) if is_total(condition) => {
                conditions.make_literal(circuit, NodeLiteral::from_node(condition))
            }
            Gate::RuleHolds(condition) => conditions.make_defined_conjunct(circuit, condition.into(), true),
            Gate::NoRuleHolds(cases) => circuit.spec.list_case_rules(cases).0.into_iter().fold(
                ConditionStore::TRUE,
                |conjunction, [node, _]| {
                    let is_false = conditions.make_literal(circuit, NodeLiteral { node, truth: false });
                    conditions.make_and(circuit, conjunction, is_false)
                },
            ),
        }
    }
}

/// Returns the name of the definition whose root is `node`, or else the node's text and its enclosing definition.
pub fn format_decision_name(spec: &Spec, node: NodeId) -> String {
    let Some(owner) = spec.find_enclosing_definition(node) else {
        return format!("`{}`", spec.format_truncated(&node.into()));
    };
    let name = spec.format_reference(owner);
    if spec[owner].root == node { name } else { format!("`{}` in {name}", spec.format_truncated(&node.into())) }
}
