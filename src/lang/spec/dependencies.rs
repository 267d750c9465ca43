//! Transitive dependencies of nodes, across steps.

use super::model::{Role, Spec};
use super::node::NodeId;
use crate::lang::operator::Op;

impl Spec {
    /// Returns, for each node, whether it is one of `roots` or a transitive dependency of one. A state variable
    /// depends on its `next`. The dependencies of a node for which `is_leaf` holds are not followed.
    pub(crate) fn find_dependencies(
        &self,
        roots: impl IntoIterator<Item = NodeId>,
        is_leaf: impl Fn(NodeId) -> bool,
    ) -> Vec<bool> {
        let (mut is_dependency, mut worklist) = (vec![false; self.nodes.len()], Vec::from_iter(roots));
        while let Some(node) = worklist.pop() {
            if std::mem::replace(&mut is_dependency[node.index()], true) || is_leaf(node) {
                continue;
            }
            worklist.extend(&self[node].operands);
            if let Op::Variable(variable) = self[node].op
                && let Role::State { next, .. } = self[variable].role
            {
                worklist.push(self[next].root);
            }
        }
        is_dependency
    }
}
