//! Faults that involve two conditions of one definition: the classes `variable` and `extra`.

use rustc_hash::FxHashSet;

use super::class::FaultClass;
use super::model::{Fault, Mutation};
use crate::lang::spec::{Definition, NodeId, Op, Spec};

fn is_condition(spec: &Spec, node: NodeId) -> bool {
    matches!(spec[node].op, Op::Compare(_) | Op::Ref(_) | Op::Variable(_)) && spec[node].ty.is_bool()
}

/// Returns the first occurrence of each distinct condition text in `definition`, with that text.
pub(super) fn list_distinct_conditions(spec: &Spec, definition: &Definition) -> Vec<(NodeId, String)> {
    let mut seen = FxHashSet::default();
    let conditions = definition.list_nodes().filter(|&node| is_condition(spec, node));
    conditions
        .map(|node| (node, spec.format_expression(&node.into())))
        .filter(|(_, text)| seen.insert(text.clone()))
        .collect()
}

pub(super) fn add_pair_faults(spec: &Spec, node: NodeId, conditions: &[(NodeId, String)], faults: &mut Vec<Fault>) {
    if conditions.is_empty() || !is_condition(spec, node) {
        return;
    }
    let spelling = spec.format_expression(&node.into());
    for &(other, _) in conditions.iter().filter(|(_, text)| *text != spelling) {
        faults.push(Fault { class: FaultClass::Variable, node, mutation: Mutation::Replace(other) });
        for (with_and, truth) in [(true, true), (false, true), (true, false), (false, false)] {
            faults.push(Fault { class: FaultClass::Extra, node, mutation: Mutation::Join { with_and, other, truth } });
        }
    }
}
