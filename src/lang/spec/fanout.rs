//! The fan-out (def-use) graph of a spec's nodes.

use smallvec::SmallVec;

use super::model::Spec;
use super::node::NodeId;

/// The def-use edges on all paths from a node to a given set of roots.
#[derive(Debug, Clone)]
pub struct FanoutGraph {
    fanouts: Vec<SmallVec<[NodeId; 1]>>,
    roots: Vec<bool>,
}

impl FanoutGraph {
    pub fn new(spec: &Spec, roots: impl IntoIterator<Item = NodeId>) -> FanoutGraph {
        let mut graph =
            FanoutGraph { fanouts: vec![SmallVec::new(); spec.nodes.len()], roots: vec![false; spec.nodes.len()] };
        roots.into_iter().for_each(|root| graph.roots[root.index()] = true);
        for node in spec.list_node_ids().rev() {
            graph.fanouts[node.index()].reverse();
            if graph.is_used(node) {
                spec[node].operands.iter().for_each(|operand| graph.fanouts[operand.index()].push(node));
            }
        }
        graph
    }

    /// Returns the users of `node` that reach a root, in ascending order. Only a definition's root can have several.
    pub fn get_users(&self, node: NodeId) -> &[NodeId] {
        &self.fanouts[node.index()]
    }

    pub fn is_root(&self, node: NodeId) -> bool {
        self.roots[node.index()]
    }

    pub fn is_used(&self, node: NodeId) -> bool {
        self.is_root(node) || !self.get_users(node).is_empty()
    }
}
