//! Observability analysis: the condition under which a fault propagates to a result.
//!
//! As in critical path tracing (Abramovici, Menon and Miller, 1983), a node's observability condition is derived from
//! that of its user. At reconvergent fan-out, and where arithmetic can mask a change, the fan-out cone is copied
//! instead, up to the first node that dominates the change. Invariant: every literal is exact on valid inputs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::SymbolicSpec;
use super::lower::{encode_difference, encode_operator};
use super::value::{PartialValue, SymbolicValue};
use crate::base::number::Number;
use crate::lang::fault::{Fault, Mutation};
use crate::lang::spec::{FanoutGraph, NodeId, Op};
use crate::smt::term::{Lit, TermStore};

/// A change of the node by more than `tolerance` propagates to a result if and only if `lit` holds.
#[derive(Clone, Copy)]
pub(super) struct ObservabilityCondition<'s> {
    pub lit: Lit,
    pub tolerance: Option<&'s Number>,
}

impl<'s> ObservabilityCondition<'s> {
    /// Returns the detection condition of a node: it is observable and has `difference`, or it is evaluated and not `defined`.
    pub fn encode_detection(self, terms: &mut TermStore, is_evaluated: Lit, difference: Lit, defined: Lit) -> Lit {
        if defined == Lit::TRUE {
            return terms.make_and(self.lit, difference);
        }
        // Evaluation and a local difference are necessary. As separate conjuncts, each can be refuted alone.
        let differs = terms.make_or(difference, !defined);
        let propagates = if self.lit == is_evaluated { Lit::TRUE } else { terms.make_or(self.lit, !defined) };
        terms.make_conjunction([is_evaluated, differs, propagates])
    }

    /// Derives the condition of `node` from this one of `user`. Returns `None` where `user` can mask a change.
    pub fn derive(
        self,
        circuit: &mut SymbolicSpec<'s>,
        user: NodeId,
        is_user_evaluated: Lit,
        node: NodeId,
    ) -> Option<ObservabilityCondition<'s>> {
        let user_node = &circuit.spec[user];
        let is_first_operand = user_node.operands[0] == node;
        let get_operand =
            |circuit: &SymbolicSpec<'s>, index: usize| circuit.node_values[user_node.operands[index].index()].clone();
        let (difference, defined) = match user_node.op {
            Op::And | Op::Or | Op::Implies if is_first_operand => {
                let right = get_operand(circuit, 1);
                (right.value.as_lit().with_polarity(user_node.op == Op::And), right.defined)
            }
            Op::If | Op::Rule { .. } if is_first_operand => {
                let (a, b) = (get_operand(circuit, 1), get_operand(circuit, 2));
                (
                    encode_difference(&mut circuit.terms, &a.value, &b.value, self.tolerance),
                    circuit.terms.make_and(a.defined, b.defined),
                )
            }
            Op::And | Op::Or | Op::Implies | Op::If | Op::Rule { .. } => {
                (get_guard_lit(circuit, user, node), Lit::TRUE)
            }
            Op::Ref(_) | Op::Not | Op::Xor | Op::Negate | Op::Add | Op::Subtract => return Some(self),
            Op::Compare(_) if circuit.spec[node].ty.is_bool() => return Some(self),
            _ => return None,
        };
        let tolerance = self.tolerance.filter(|_| !circuit.spec[node].ty.is_bool());
        Some(ObservabilityCondition {
            lit: self.encode_detection(&mut circuit.terms, is_user_evaluated, difference, defined),
            tolerance,
        })
    }
}

pub struct ObservabilityAnalysis<'s> {
    /// The fan-out graph of the cones of the observed nodes.
    fanout: FanoutGraph,
    /// The tolerance of each observed node.
    observed: FxHashMap<NodeId, Option<&'s Number>>,
    /// For each node, the condition under which it is evaluated. An undefined value is observable there.
    evaluation_lits: Vec<Lit>,
    /// Present for every used Boolean node.
    conditions: Vec<Option<ObservabilityCondition<'s>>>,
    /// For each node, the outermost sum of which it is an addend or a selected branch (else itself), and whether it is
    /// subtracted.
    sums: Vec<(NodeId, bool)>,
    /// Whether any node can be undefined.
    has_partial_node: bool,
}

impl<'s> ObservabilityAnalysis<'s> {
    /// Observes the effects and outputs, and every next state.
    pub fn new(circuit: &mut SymbolicSpec<'s>) -> ObservabilityAnalysis<'s> {
        let spec = circuit.spec;
        let observed = spec.list_computed_definitions();
        ObservabilityAnalysis::with_observed(
            circuit,
            observed.map(|definition| (spec[definition].root, spec[definition].tolerance.as_ref())),
        )
    }

    /// Observes only the nodes of `observed`, each with its tolerance. They must be defined on every valid input.
    pub fn with_observed(
        circuit: &mut SymbolicSpec<'s>,
        observed: impl IntoIterator<Item = (NodeId, Option<&'s Number>)>,
    ) -> ObservabilityAnalysis<'s> {
        let (spec, node_count) = (circuit.spec, circuit.spec.nodes.len());
        let observed: FxHashMap<_, _> = observed.into_iter().collect();
        let mut analysis = ObservabilityAnalysis {
            fanout: FanoutGraph::new(spec, observed.keys().copied()),
            observed,
            evaluation_lits: vec![Lit::FALSE; node_count],
            conditions: vec![None; node_count],
            sums: spec.list_node_ids().map(|node| (node, false)).collect(),
            has_partial_node: circuit.node_values.iter().any(|value| value.defined != Lit::TRUE),
        };
        for node in spec.list_node_ids().rev() {
            if !analysis.fanout.is_used(node) {
                continue;
            }
            analysis.sums[node.index()] = analysis.find_sum(circuit, node);
            analysis.evaluation_lits[node.index()] = analysis.encode_evaluation(circuit, node);
            analysis.conditions[node.index()] = analysis.encode_observability(circuit, node);
        }
        analysis
    }

    /// Returns the condition under which `node` is evaluated.
    pub fn get_evaluation_lit(&self, node: NodeId) -> Lit {
        self.evaluation_lits[node.index()]
    }

    /// Returns the condition under which negating the Boolean `node` changes an observed node.
    pub fn get_observability_lit(&self, node: NodeId) -> Lit {
        self.conditions[node.index()].map_or(Lit::FALSE, |condition| condition.lit)
    }

    pub(super) fn get_condition(&self, node: NodeId) -> Option<ObservabilityCondition<'s>> {
        self.conditions[node.index()]
    }

    /// Returns the condition under which a test detects `fault`, from its replacement alone.
    pub(super) fn encode_local_detection(&self, circuit: &mut SymbolicSpec<'s>, fault: &Fault) -> Lit {
        let local_difference = encode_local_difference(circuit, fault);
        if let (Some(difference), false) = (local_difference, self.has_partial_node) {
            return circuit.terms.make_and(self.get_observability_lit(fault.node), difference);
        }
        let mutated = circuit.encode_expression(&fault.build_replacement(circuit.spec));
        match local_difference {
            Some(difference) => {
                let condition = ObservabilityCondition { lit: self.get_observability_lit(fault.node), tolerance: None };
                condition.encode_detection(
                    &mut circuit.terms,
                    self.get_evaluation_lit(fault.node),
                    difference,
                    mutated.defined,
                )
            }
            None => self.encode_propagation(circuit, fault.node, mutated),
        }
    }

    fn find_sum(&self, circuit: &SymbolicSpec<'s>, node: NodeId) -> (NodeId, bool) {
        let (&[user], false) = (self.fanout.get_users(node), self.observed.contains_key(&node)) else {
            return (node, false);
        };
        let (user_node, (sum, is_subtracted)) = (&circuit.spec[user], self.sums[user.index()]);
        match user_node.op {
            _ if !user_node.ty.is_number() => (node, false),
            Op::Ref(_) | Op::Add => (sum, is_subtracted),
            Op::If | Op::Rule { .. } if user_node.operands[0] != node => (sum, is_subtracted),
            Op::Subtract => (sum, is_subtracted != (user_node.operands[1] == node)),
            Op::Negate => (sum, !is_subtracted),
            _ => (node, false),
        }
    }

    /// Translates the change of an evaluated addend or branch into the change of its outermost sum, in constant time.
    fn propagate_to_sum(
        &self,
        circuit: &mut SymbolicSpec<'s>,
        node: NodeId,
        mutated: &PartialValue,
    ) -> Option<(NodeId, PartialValue)> {
        let (sum, is_subtracted) = self.sums[node.index()];
        let (original, original_sum) = (&circuit.node_values[node.index()], &circuit.node_values[sum.index()]);
        let (SymbolicValue::Arith(after), SymbolicValue::Arith(before), true) =
            (&mutated.value, &original.value, sum != node)
        else {
            return None;
        };
        let change = after.subtract_form(before);
        let mutated_sum = SymbolicValue::Arith(original_sum.value.as_linear().add_form(&if is_subtracted {
            change.to_negated()
        } else {
            change
        }));
        Some((
            sum,
            PartialValue { value: mutated_sum, defined: circuit.terms.make_and(original_sum.defined, mutated.defined) },
        ))
    }

    fn encode_evaluation(&self, circuit: &mut SymbolicSpec<'s>, node: NodeId) -> Lit {
        let mut is_evaluated = Lit::TRUE.with_polarity(self.observed.contains_key(&node));
        for &user in self.fanout.get_users(node) {
            let through_user =
                circuit.terms.make_and(self.get_evaluation_lit(user), get_guard_lit(circuit, user, node));
            is_evaluated = circuit.terms.make_or(is_evaluated, through_user);
        }
        is_evaluated
    }

    fn encode_observability(&self, circuit: &mut SymbolicSpec<'s>, node: NodeId) -> Option<ObservabilityCondition<'s>> {
        let users = self.fanout.get_users(node);
        let inherited = match (self.observed.get(&node), users) {
            (Some(&tolerance), _) if tolerance.is_none() || users.is_empty() => {
                Some(ObservabilityCondition { lit: Lit::TRUE, tolerance })
            }
            (Some(_), _) => None,
            (None, &[user]) => self.conditions[user.index()]
                .and_then(|condition| condition.derive(circuit, user, self.get_evaluation_lit(user), node)),
            (None, _) => self.derive_from_fanout(circuit, node),
        };
        if inherited.is_some() || !circuit.spec[node].ty.is_bool() {
            return inherited;
        }
        let negated = PartialValue {
            value: SymbolicValue::Bool(!circuit.get_lit(node)),
            defined: circuit.node_values[node.index()].defined,
        };
        Some(ObservabilityCondition { lit: self.encode_propagation(circuit, node, negated), tolerance: None })
    }

    /// Without reconvergence, a change of `node` is observable if it is observable through any of its users.
    fn derive_from_fanout(&self, circuit: &mut SymbolicSpec<'s>, node: NodeId) -> Option<ObservabilityCondition<'s>> {
        let users = self.fanout.get_users(node);
        let conditions =
            users.iter().map(|user| self.conditions[user.index()].filter(|condition| condition.tolerance.is_none()));
        let lits: Vec<Lit> =
            conditions.map(|condition| condition.map(|condition| condition.lit)).collect::<Option<_>>()?;
        let mut frontier: BinaryHeap<_> = users.iter().map(|&user| Reverse((user, user))).collect();
        while let (Some(Reverse((current, branch))), Some(&Reverse((next, next_branch)))) =
            (frontier.pop(), frontier.peek())
        {
            if current != next {
                frontier.extend(self.fanout.get_users(current).iter().map(|&user| Reverse((user, branch))));
            } else if branch != next_branch {
                return None;
            }
        }
        Some(ObservabilityCondition { lit: circuit.terms.make_disjunction(lits), tolerance: None })
    }

    /// Returns the condition under which giving `start` the value `mutated` changes an observed node.
    pub fn encode_propagation(&self, circuit: &mut SymbolicSpec<'s>, start: NodeId, mutated: PartialValue) -> Lit {
        let (mut changed, mut frontier) = (FxHashMap::<NodeId, PartialValue>::default(), BinaryHeap::new());
        let (mut node, mut value, mut detection) = (start, mutated, Lit::FALSE);
        // The evaluation conditions of the nodes that `propagate_to_sum` has skipped, and the differences at dominators.
        let mut necessary = Lit::TRUE;
        loop {
            if frontier.is_empty()
                && detection == Lit::FALSE
                && self.conditions[node.index()].is_none()
                && let Some(sum) = self.propagate_to_sum(circuit, node, &value)
            {
                if self.get_evaluation_lit(node) != self.get_evaluation_lit(sum.0) {
                    necessary = circuit.terms.make_and(necessary, self.get_evaluation_lit(node));
                }
                (node, value) = sum;
            }
            if value != circuit.node_values[node.index()] {
                let dominator = self.conditions[node.index()].filter(|_| frontier.is_empty());
                let observed =
                    self.observed.get(&node).map(|&tolerance| ObservabilityCondition { lit: Lit::TRUE, tolerance });
                if let Some(condition) = dominator.or(observed) {
                    let original = &circuit.node_values[node.index()].value;
                    let difference = encode_difference(&mut circuit.terms, original, &value.value, condition.tolerance);
                    let local_detection = condition.encode_detection(
                        &mut circuit.terms,
                        self.get_evaluation_lit(node),
                        difference,
                        value.defined,
                    );
                    detection = circuit.terms.make_or(detection, local_detection);
                }
                // A node that is observed without tolerance detects every change that passes through it.
                if dominator.is_none() && observed.is_none_or(|condition| condition.tolerance.is_some()) {
                    if frontier.is_empty() && detection == Lit::FALSE {
                        let difference = encode_maskable_difference(circuit, node, &value, self.fanout.get_users(node));
                        necessary = circuit.terms.make_and(necessary, difference);
                    }
                    frontier.extend(self.fanout.get_users(node).iter().copied().map(Reverse));
                    changed.insert(node, value);
                }
            }
            let Some(Reverse(next)) = frontier.pop() else { return circuit.terms.make_and(necessary, detection) };
            while frontier.peek() == Some(&Reverse(next)) {
                frontier.pop();
            }
            let (user, signals) = (&circuit.spec[next], &circuit.node_values);
            if let (Op::Count, 1, Some(mutated)) = (&user.op, changed.len(), changed.get(&start)) {
                (node, value) =
                    (next, update_count(&mut circuit.terms, &signals[next.index()], &signals[start.index()], mutated));
                continue;
            }
            let operand =
                |index: usize| changed.get(&user.operands[index]).unwrap_or(&signals[user.operands[index].index()]);
            (node, value) = (next, encode_operator(&mut circuit.terms, &user.op, user.operands.len(), operand));
        }
    }
}

/// Returns the condition under which `mutated` differs from `node`, if `users` can mask that, and otherwise true.
/// Propagation implies it, but a solver would have to derive it through nonlinear terms.
pub(super) fn encode_maskable_difference(
    circuit: &mut SymbolicSpec<'_>,
    node: NodeId,
    mutated: &PartialValue,
    users: &[NodeId],
) -> Lit {
    let is_linear = |user: NodeId| {
        use Op::{Add, Compare, If, Negate, Ref, Rule, Subtract};
        matches!(circuit.spec[user].op, Add | Subtract | Negate | Compare(_) | Ref(_) | If | Rule { .. })
    };
    if !circuit.spec[node].ty.is_number() || matches!(users, &[user] if is_linear(user)) {
        return Lit::TRUE;
    }
    let difference =
        encode_difference(&mut circuit.terms, &circuit.node_values[node.index()].value, &mutated.value, None);
    circuit.terms.make_or(difference, !mutated.defined)
}

/// Updates `count` for one changed operand, in constant time.
fn update_count(
    terms: &mut TermStore,
    count: &PartialValue,
    original: &PartialValue,
    mutated: &PartialValue,
) -> PartialValue {
    let change =
        terms.make_indicator(mutated.value.as_lit()).subtract_form(&terms.make_indicator(original.value.as_lit()));
    PartialValue {
        value: SymbolicValue::Arith(count.value.as_linear().add_form(&change)),
        defined: terms.make_and(count.defined, mutated.defined),
    }
}

/// Returns the condition under which an evaluated `user` evaluates its operand `node`.
pub(super) fn get_guard_lit(circuit: &SymbolicSpec<'_>, user: NodeId, node: NodeId) -> Lit {
    circuit
        .spec
        .get_evaluation_guard(user, node)
        .map_or(Lit::TRUE, |(condition, truth)| circuit.get_lit(condition).with_polarity(truth))
}

/// Returns the condition under which a Boolean `fault` changes its node, where that is simpler than `original xor
/// mutant`.
fn encode_local_difference(circuit: &mut SymbolicSpec<'_>, fault: &Fault) -> Option<Lit> {
    let spec = circuit.spec;
    let node = &spec[fault.node];
    let operand = |index: usize| circuit.get_lit(node.operands[index]);
    let inner = |index: usize, inner_index: usize| circuit.get_lit(spec[node.operands[index]].operands[inner_index]);
    let is_and = node.op == Op::And;
    let (a, b) = match (&fault.mutation, &node.op) {
        (Mutation::Negate, _) => return Some(Lit::TRUE),
        (Mutation::StuckAt(truth), _) => return Some(circuit.get_lit(fault.node).with_polarity(!truth)),
        (Mutation::NarrowNot, _) => return Some(inner(0, 1).with_polarity(spec[node.operands[0]].op == Op::Or)),
        (Mutation::ReplaceOperator(Op::And | Op::Or), Op::And | Op::Or) => {
            let (a, b) = (operand(0), operand(1));
            return Some(circuit.terms.make_xor(a, b));
        }
        (Mutation::ReplaceOperator(Op::Or), Op::Xor) | (Mutation::ReplaceOperator(Op::Xor), Op::Or) => {
            (operand(0), operand(1))
        }
        (Mutation::RegroupLeft, _) => (inner(0, 0).with_polarity(is_and), operand(1).with_polarity(!is_and)),
        (Mutation::RegroupRight, _) => (operand(0).with_polarity(!is_and), inner(1, 1).with_polarity(is_and)),
        (&Mutation::Join { with_and, other, truth }, _) => (
            circuit.get_lit(fault.node).with_polarity(with_and),
            circuit.get_lit(other).with_polarity(truth != with_and),
        ),
        _ => return None,
    };
    Some(circuit.terms.make_and(a, b))
}
