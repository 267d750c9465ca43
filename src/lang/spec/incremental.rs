//! Event-driven simulation: re-evaluates only the fan-out cone of a changed node.
//!
//! Invariant: nodes are processed in topological order, so each is evaluated at most once.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::evaluate::Evaluation;
use super::fanout::FanoutGraph;
use super::model::Spec;
use super::node::NodeId;
use crate::lang::operator::Value;

pub struct IncrementalEvaluator(FanoutGraph);

impl IncrementalEvaluator {
    pub fn new(spec: &Spec) -> IncrementalEvaluator {
        IncrementalEvaluator(FanoutGraph::new(spec, spec.list_node_ids()))
    }

    /// Returns the nodes whose values differ from `original` when `node` is set to `value`. Calls `should_continue`
    /// before each evaluation, and returns `None` if it returns `false`.
    pub fn propagate_change(
        &self,
        original: &Evaluation<'_>,
        node: NodeId,
        value: &Value,
        mut should_continue: impl FnMut() -> bool,
    ) -> Option<FxHashMap<NodeId, Value>> {
        if *value == original[node] {
            return Some(FxHashMap::default());
        }
        let mut changed = FxHashMap::from_iter([(node, value.clone())]);
        let mut worklist: BTreeSet<NodeId> = self.0.get_users(node).iter().copied().collect();
        while let Some(user) = worklist.pop_first() {
            should_continue().then_some(())?;
            let operands = &original.spec[user].operands;
            let get_operand = |index: usize| changed.get(&operands[index]).unwrap_or(&original[operands[index]]);
            let value = original.spec[user].op.apply_to_operands(operands.len(), get_operand);
            if value != original[user] {
                changed.insert(user, value);
                worklist.extend(self.0.get_users(user));
            }
        }
        Some(changed)
    }
}
