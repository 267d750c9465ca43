//! Finds the operands that are coupled through an input, an assumption, or the guard of their decision.

use super::shape::NodeLiteral;
use crate::base::logic::UnionFind;
use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::InputConstraints;
use crate::lang::spec::{Op, Spec};
use crate::smt::term::{Cone, Lit, Var};

pub(super) struct CouplingAnalysis<'a> {
    input_constraints: &'a InputConstraints,
    /// For each node, whether it depends on any variable.
    is_non_constant: Vec<bool>,
    /// For each node, and then for each variable: the last traversal that visited it.
    visit_stamps: Vec<usize>,
    /// Each operand of each call has its own traversal, numbered from 1.
    traversal_count: usize,
    guard: Lit,
    /// The variables of `guard`, computed lazily.
    guard_support: Option<Vec<Var>>,
    cone: Cone,
}

impl<'a> CouplingAnalysis<'a> {
    pub fn new(spec: &Spec, input_constraints: &'a InputConstraints) -> CouplingAnalysis<'a> {
        let mut is_non_constant = Vec::with_capacity(spec.nodes.len());
        for node in &spec.nodes {
            is_non_constant.push(
                matches!(node.op, Op::Variable(_))
                    || node.operands.iter().any(|operand| is_non_constant[operand.index()]),
            );
        }
        let visit_stamps = vec![0; spec.nodes.len() + spec.variables.len()];
        CouplingAnalysis {
            input_constraints,
            is_non_constant,
            visit_stamps,
            traversal_count: 0,
            guard: Lit::TRUE,
            guard_support: None,
            cone: Cone::default(),
        }
    }

    pub fn set_guard(&mut self, guard: Lit) {
        (self.guard, self.guard_support) = (guard, None);
    }

    /// Returns the finest partition of `operands` into mutually independent groups, in operand order.
    pub fn partition_operands(
        &mut self,
        circuit: &SymbolicSpec<'_>,
        operands: &[NodeLiteral],
    ) -> Vec<Vec<NodeLiteral>> {
        let spec = circuit.spec;
        let get_stamp_index = |var: Var| spec.nodes.len() + self.input_constraints.get_component(var).index();
        // The guard is treated as an additional, last operand.
        let (first_traversal, mut union_find) = (self.traversal_count + 1, UnionFind::new(operands.len() + 1));
        self.traversal_count += operands.len() + 1;
        let mut mark_visited = |stamp_index: usize, operand: usize| {
            let earlier = std::mem::replace(&mut self.visit_stamps[stamp_index], first_traversal + operand)
                .checked_sub(first_traversal);
            earlier.inspect(|&earlier| union_find.merge_sets(earlier, operand)).is_none()
        };
        for (index, operand) in operands.iter().enumerate() {
            let mut pending = vec![operand.node];
            while let Some(node) = pending.pop() {
                if let Op::Variable(variable) = spec[node].op {
                    mark_visited(get_stamp_index(circuit.encodings[variable.index()].var), index);
                } else if self.is_non_constant[node.index()] && mark_visited(node.index(), index) {
                    pending.extend(&spec[node].operands);
                }
            }
        }
        for &var in self.guard_support.get_or_insert_with(|| self.cone.list_support(&circuit.terms, self.guard)).iter()
        {
            mark_visited(get_stamp_index(var), operands.len());
        }
        let mut groups = vec![Vec::new(); operands.len()];
        operands.iter().enumerate().for_each(|(index, &operand)| groups[union_find.find_root(index)].push(operand));
        groups.retain(|group| !group.is_empty());
        groups
    }
}
