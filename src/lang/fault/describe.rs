//! Faults in the spec's own expressions.

use super::model::{Fault, Mutation};
use crate::lang::spec::{DefinitionKind, Expression, NodeId, Op, Spec};

/// A parent that lies further from its operand has a long text.
const MAX_PARENT_DISTANCE: usize = 16;

impl Fault {
    /// Returns a clause that can follow "fails if", such as "`level < LOW` were `level <= LOW`".
    pub fn describe(&self, spec: &Spec) -> String {
        let mutation = self.get_origin().describe_mutation(spec);
        self.describe_scope(spec).map_or(mutation.clone(), |scope| format!("{mutation}, only {scope}"))
    }

    /// Returns the use and the contexts to which the fault is confined, such as "when `mode == manual`".
    pub fn describe_scope(&self, spec: &Spec) -> Option<String> {
        let (inner, scope) = match &self.mutation {
            Mutation::InUse(confined) => (&confined.fault, format!("where {}", describe_use(spec, &confined.path))),
            Mutation::InContext(fault, context) => (&**fault, format!("when `{}`", spec.format_truncated(context))),
            _ => return None,
        };
        Some(inner.describe_scope(spec).map_or(scope.clone(), |inner| format!("{inner} and {scope}")))
    }

    fn describe_mutation(&self, spec: &Spec) -> String {
        let (original, mutated) = (Expression::Node(self.node), self.build_replacement(spec));
        let owner = spec.find_enclosing_definition(self.node).map(|owner| &spec[owner]);
        let is_leaf = match spec[self.node].op {
            Op::Literal(_) => true,
            Op::Variable(_) => matches!(self.mutation, Mutation::Substitute(_)),
            _ => false,
        };
        // A literal or an operand alone is ambiguous, so the text names its definition or includes its parent.
        let (original, mutated, location) = match owner.filter(|_| is_leaf) {
            Some(owner) if owner.root == self.node => {
                let start = if owner.kind == DefinitionKind::Initial { " at the start" } else { "" };
                return format!("`{}` were `{}`{start}", owner.name, spec.format_truncated(&mutated));
            }
            Some(owner) => {
                match find_near_parent(spec, self.node).filter(|&parent| !spec[parent].op.is_conditional()) {
                    Some(parent) => (parent.into(), spec[parent].replace_operand(self.node, mutated), String::new()),
                    None => (original, mutated, format!(" in {}", owner.name)),
                }
            }
            None => (original, mutated, String::new()),
        };
        let [original, mutated] = [original, mutated].map(|expression| spec.format_outline(self.node, &expression));
        format!("`{original}` were `{mutated}`{location}")
    }
}

fn find_near_parent(spec: &Spec, node: NodeId) -> Option<NodeId> {
    let later = (node.index() + 1..spec.nodes.len()).map(NodeId::new);
    later.take(MAX_PARENT_DISTANCE).find(|&parent| spec[parent].operands.contains(&node))
}

/// Returns a text such as "total uses discount (use 2)". It has no line numbers, which would change stored purposes.
fn describe_use(spec: &Spec, path: &[NodeId]) -> String {
    let describe_reference = |&node: &NodeId| {
        let (&Op::Ref(definition), Some(owner)) = (&spec[node].op, spec.find_enclosing_definition(node)) else {
            return None;
        };
        let uses: Vec<NodeId> = spec[owner].list_nodes().filter(|&other| spec[other].op == spec[node].op).collect();
        let number = uses.partition_point(|&other| other <= node);
        Some(
            spec.format_reference(definition)
                + &if uses.len() > 1 { format!(" (use {number})") } else { String::new() },
        )
    };
    let names: Vec<String> = path.iter().filter_map(describe_reference).collect();
    let user = spec.find_enclosing_definition(path[0]).map(|owner| spec.format_reference(owner)).unwrap_or_default();
    format!("{user} uses {}", names.join(", which uses "))
}
