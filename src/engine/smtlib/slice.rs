//! Constraint slicing: the premises that share a connected component with given variables. Omitting a premise is sound,
//! because it cannot turn `sat` into `unsat`.

use rustc_hash::FxHashMap;

use crate::base::logic::UnionFind;
use crate::lang::spec::{DefinitionId, NodeId, Op, Spec, Value, VariableId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Premise {
    Assumption(usize),
    Defined(DefinitionId),
}

pub(super) struct PremiseSlices {
    /// The component of each variable.
    components: Vec<usize>,
    premises: FxHashMap<usize, Vec<Premise>>,
}

impl PremiseSlices {
    /// Slices the assumptions and, if `includes_definedness`, the definedness of each result and next state.
    pub fn new(spec: &Spec, includes_definedness: bool) -> PremiseSlices {
        let (mut is_non_constant, mut is_partial) = (Vec::<bool>::new(), Vec::<bool>::new());
        let is_nonzero = |node: NodeId| matches!(&spec[spec.resolve_references(node)].op, Op::Literal(Value::Number(divisor)) if !divisor.is_zero());
        for node in &spec.nodes {
            let has_flagged_operand = |flags: &[bool]| node.operands.iter().any(|operand| flags[operand.index()]);
            is_non_constant.push(matches!(node.op, Op::Variable(_)) || has_flagged_operand(&is_non_constant));
            is_partial.push(
                node.op == Op::Gap
                    || node.op.is_division() && !is_nonzero(node.operands[1])
                    || has_flagged_operand(&is_partial),
            );
        }
        let assumed = spec
            .assumptions
            .iter()
            .enumerate()
            .map(|(index, assumption)| (Premise::Assumption(index), assumption.root));
        let computed =
            spec.list_computed_definitions().map(|definition| (Premise::Defined(definition), spec[definition].root));
        let roots: Vec<(Premise, NodeId)> =
            assumed.chain(computed.filter(|(_, root)| includes_definedness && is_partial[root.index()])).collect();

        // In `union_find`, variable `i` has the index `node_count + i`.
        let (is_used, node_count) = (spec.find_fanin_cone(roots.iter().map(|(_, root)| *root)), spec.nodes.len());
        let mut union_find = UnionFind::new(node_count + spec.variables.len());
        for node in spec.list_node_ids().filter(|node| is_used[node.index()]) {
            if let Op::Variable(variable) = spec[node].op {
                union_find.merge_sets(node.index(), node_count + variable.index());
            }
            let non_constant_operands = spec[node].operands.iter().filter(|operand| is_non_constant[operand.index()]);
            non_constant_operands.for_each(|operand| union_find.merge_sets(node.index(), operand.index()));
        }
        let mut premises = FxHashMap::<usize, Vec<Premise>>::default();
        for (premise, root) in roots {
            premises.entry(union_find.find_root(root.index())).or_default().push(premise);
        }
        PremiseSlices {
            components: (0..spec.variables.len()).map(|variable| union_find.find_root(node_count + variable)).collect(),
            premises,
        }
    }

    /// Returns the sorted premises of the components of `variables`.
    pub fn slice_premises(&self, variables: impl Iterator<Item = VariableId>) -> Vec<Premise> {
        let components: std::collections::BTreeSet<usize> =
            variables.map(|variable| self.components[variable.index()]).collect();
        let mut premises: Vec<Premise> =
            components.iter().filter_map(|component| self.premises.get(component)).flatten().copied().collect();
        premises.sort_unstable();
        premises
    }
}
