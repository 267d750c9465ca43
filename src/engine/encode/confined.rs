//! The detection conditions of faults that are confined to one use of a name or to one context.
//!
//! A context is one more conjunct. A use has a single path, so its observability is derived along that path without
//! reconvergence, and all the faults of one node share it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::SymbolicSpec;
use super::lower::{encode_difference, encode_operator};
use super::observe::{ObservabilityAnalysis, ObservabilityCondition, encode_maskable_difference, get_guard_lit};
use super::value::{PartialValue, SymbolicValue};
use crate::lang::fault::{Fault, Mutation};
use crate::lang::spec::{Expression, NodeId};
use crate::smt::term::Lit;

/// A node on the path from a use down to a fault.
struct PathNode<'s> {
    node: NodeId,
    is_evaluated: Lit,
    condition: Option<ObservabilityCondition<'s>>,
}

/// Encodes many faults, and what they share only once.
pub(super) struct DetectionEncoder<'a, 's> {
    analysis: &'a ObservabilityAnalysis<'s>,
    /// By address. The faults outlive the encoder, so no address is reused.
    fault_lits: FxHashMap<*const Fault, Lit>,
    context_lits: FxHashMap<*const Expression, Lit>,
    /// The path of the last `use` fault, whose prefix the next one usually shares.
    path: Vec<PathNode<'s>>,
}

impl<'a, 's> DetectionEncoder<'a, 's> {
    pub fn new(analysis: &'a ObservabilityAnalysis<'s>) -> Self {
        DetectionEncoder {
            analysis,
            fault_lits: FxHashMap::default(),
            context_lits: FxHashMap::default(),
            path: Vec::new(),
        }
    }

    pub fn encode(&mut self, circuit: &mut SymbolicSpec<'s>, fault: &'a Fault) -> Lit {
        match &fault.mutation {
            Mutation::InContext(inner, context) => {
                let detection = self.fault_lits.get(&Arc::as_ptr(inner)).copied().unwrap_or_else(|| {
                    let lit = self.encode(circuit, inner);
                    *self.fault_lits.entry(Arc::as_ptr(inner)).or_insert(lit)
                });
                let context =
                    *self.context_lits.entry(Arc::as_ptr(context)).or_insert_with(|| circuit.encode_condition(context));
                circuit.terms.make_and(detection, context)
            }
            Mutation::InUse(confined) => {
                let nodes = || confined.path.iter().copied().chain([confined.fault.node]);
                let shared_length =
                    self.path.iter().zip(nodes()).take_while(|(known, node)| known.node == *node).count();
                self.path.truncate(shared_length);
                nodes().skip(shared_length).for_each(|node| self.extend_path(circuit, node));
                let mutated = circuit.encode_expression(&confined.fault.build_replacement(circuit.spec));
                self.encode_along_path(circuit, mutated)
            }
            _ => self.analysis.encode_local_detection(circuit, fault),
        }
    }

    fn extend_path(&mut self, circuit: &mut SymbolicSpec<'s>, node: NodeId) {
        let Some(user) = self.path.last() else {
            let (is_evaluated, condition) = (self.analysis.get_evaluation_lit(node), self.analysis.get_condition(node));
            return self.path.push(PathNode { node, is_evaluated, condition });
        };
        let is_evaluated = circuit.terms.make_and(user.is_evaluated, get_guard_lit(circuit, user.node, node));
        let condition =
            user.condition.and_then(|condition| condition.derive(circuit, user.node, user.is_evaluated, node));
        self.path.push(PathNode { node, is_evaluated, condition });
        if condition.is_none() && circuit.spec[node].ty.is_bool() {
            let negated = PartialValue {
                value: SymbolicValue::Bool(!circuit.get_lit(node)),
                defined: circuit.node_values[node.index()].defined,
            };
            let when = self.encode_along_path(circuit, negated);
            self.path
                .last_mut()
                .into_iter()
                .for_each(|last| last.condition = Some(ObservabilityCondition { lit: when, tolerance: None }));
        }
    }

    /// Returns the condition under which giving the last node of the path the value `mutated` changes an observed node.
    fn encode_along_path(&self, circuit: &mut SymbolicSpec<'s>, mut mutated: PartialValue) -> Lit {
        let mut necessary = Lit::TRUE;
        for (index, &PathNode { node, is_evaluated, condition }) in self.path.iter().enumerate().rev() {
            if let Some(condition) = condition {
                let difference = encode_difference(
                    &mut circuit.terms,
                    &circuit.node_values[node.index()].value,
                    &mutated.value,
                    condition.tolerance,
                );
                let detection =
                    condition.encode_detection(&mut circuit.terms, is_evaluated, difference, mutated.defined);
                return circuit.terms.make_and(necessary, detection);
            }
            if let Some(user) = index.checked_sub(1).map(|index| self.path[index].node) {
                let difference = encode_maskable_difference(circuit, node, &mutated, &[user]);
                necessary = circuit.terms.make_and(necessary, difference);
                let user = &circuit.spec[user];
                let get_operand = |index: usize| {
                    if user.operands[index] == node {
                        &mutated
                    } else {
                        &circuit.node_values[user.operands[index].index()]
                    }
                };
                mutated = encode_operator(&mut circuit.terms, &user.op, user.operands.len(), get_operand);
            }
        }
        let detection = self.analysis.encode_propagation(circuit, self.path[0].node, mutated);
        circuit.terms.make_and(necessary, detection)
    }
}

impl<'s> ObservabilityAnalysis<'s> {
    /// Returns, for each of `faults`, the condition under which a test detects it.
    pub fn encode_detections<'f>(
        &self,
        circuit: &mut SymbolicSpec<'s>,
        faults: impl IntoIterator<Item = &'f Fault>,
    ) -> Vec<Lit> {
        let mut encoder = DetectionEncoder::new(self);
        faults.into_iter().map(|fault| encoder.encode(circuit, fault)).collect()
    }

    /// Returns the condition under which a test detects `fault`.
    pub fn encode_detection(&self, circuit: &mut SymbolicSpec<'s>, fault: &Fault) -> Lit {
        DetectionEncoder::new(self).encode(circuit, fault)
    }
}
