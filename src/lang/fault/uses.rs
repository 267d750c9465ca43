//! The copies of each definition that inlining would make, without making them: the fan-out branches of ATPG.

use super::config::{MAX_USE_WEIGHT, MAX_USES_PER_NAME};
use super::operands::select_evenly;
use crate::lang::spec::{DefinitionId, DefinitionKind, NodeId, Op, Spec};

/// One copy of a definition.
#[derive(Debug, Clone, Copy)]
pub(super) struct Instance {
    /// The node that names it, and the index of the instance that this node lies in. `None` for a result or a state.
    reference: Option<(NodeId, usize)>,
    /// The result or state that it is part of.
    pub top: DefinitionId,
    /// The number of references from here up to the outermost one whose name has other uses.
    shared_depth: usize,
}

pub(super) struct UseTree<'s> {
    spec: &'s Spec,
    /// The node of the same definition of which each node is an operand.
    pub parents: Vec<Option<NodeId>>,
    /// For each definition.
    pub instances: Vec<Vec<Instance>>,
    /// The definitions with more copies than are listed.
    pub truncated: Vec<DefinitionId>,
}

/// A program computes these once, so they are never inlined.
pub(super) fn is_top(spec: &Spec, definition: DefinitionId) -> bool {
    matches!(
        spec[definition].kind,
        DefinitionKind::Effect | DefinitionKind::Output | DefinitionKind::Initial | DefinitionKind::Next
    )
}

impl<'s> UseTree<'s> {
    pub fn new(spec: &'s Spec, is_used: &[bool]) -> UseTree<'s> {
        let (mut parents, mut references) = (vec![None; spec.nodes.len()], vec![Vec::new(); spec.definitions.len()]);
        for node in spec.list_node_ids().filter(|node| is_used[node.index()]) {
            match (&spec[node].op, spec.find_enclosing_definition(node)) {
                (Op::Ref(definition), Some(owner)) => references[definition.index()].push((node, owner)),
                _ => spec[node].operands.iter().for_each(|operand| parents[operand.index()] = Some(node)),
            }
        }
        let mut tree = UseTree { spec, parents, instances: Vec::new(), truncated: Vec::new() };
        let max_weight = MAX_USE_WEIGHT.0 * spec.nodes.len() + MAX_USE_WEIGHT.1;
        let mut limit = MAX_USES_PER_NAME;
        while tree.list_instances(&references, limit) > max_weight && limit > 1 {
            limit /= 2;
        }
        tree
    }

    /// Lists at most `limit` instances of each definition, and returns the number of nodes in all but the first of each.
    fn list_instances(&mut self, references: &[Vec<(NodeId, DefinitionId)>], limit: usize) -> usize {
        (self.instances, self.truncated) = (vec![Vec::new(); references.len()], Vec::new());
        let mut weight = 0;
        for (index, references) in references.iter().enumerate().rev() {
            let definition = DefinitionId::new(index);
            if is_top(self.spec, definition) {
                self.instances[index].push(Instance { reference: None, top: definition, shared_depth: 0 });
                continue;
            }
            // Every direct use comes before the second instance of any.
            let (selected, mut instances) = (select_evenly(references, limit, 0), Vec::new());
            for outer_index in 0..limit {
                let count = instances.len();
                instances.extend(selected.iter().filter_map(|&(node, owner)| {
                    let outer = self.instances[owner.index()].get(outer_index)?;
                    let is_shared = outer.shared_depth > 0 || references.len() > 1;
                    let shared_depth = if is_shared { outer.shared_depth + 1 } else { 0 };
                    Some(Instance { reference: Some((node, outer_index)), top: outer.top, shared_depth })
                }));
                if instances.len() == count || instances.len() > limit {
                    break;
                }
            }
            if instances.len() > limit || references.len() > limit {
                self.truncated.push(definition);
                instances.truncate(limit);
            }
            weight += instances.len().saturating_sub(1) * self.spec[definition].list_nodes().count();
            self.instances[index] = instances;
        }
        weight
    }

    /// Iterates from `node` of `instance` up to the root of its result or state, through the references.
    pub fn ascend(&self, node: NodeId, instance: Instance) -> impl Iterator<Item = NodeId> {
        let get_next = |&(node, instance): &(NodeId, Instance)| match self.parents[node.index()] {
            Some(parent) => Some((parent, instance)),
            None => {
                let (reference, index) = instance.reference?;
                Some((reference, self.instances[self.spec.find_enclosing_definition(reference)?.index()][index]))
            }
        };
        std::iter::successors(Some((node, instance)), get_next).map(|(node, _)| node)
    }

    /// Returns the nodes from the outermost shared reference of `instance` down to the parent of `node`: empty if the
    /// instance is the only one, and `None` if there are more than `max_length`.
    pub fn find_use_path(&self, node: NodeId, instance: Instance, max_length: usize) -> Option<Vec<NodeId>> {
        let (mut path, mut remaining) = (Vec::new(), instance.shared_depth);
        let mut ancestors = self.ascend(node, instance).skip(1).take(max_length);
        while remaining > 0 {
            let ancestor = ancestors.next()?;
            remaining -= usize::from(matches!(self.spec[ancestor].op, Op::Ref(_)));
            path.push(ancestor);
        }
        path.reverse();
        Some(path)
    }
}
