//! The results that a test asserts, and the decisions for which its steps therefore earn coverage credit.
//!
//! A result is credited at a step that asserts it. A decision within a value is credited if it is evaluated in
//! computing such a result, or a credited next state. A next state is credited unless results depend on it and none of
//! those is asserted at that step or a later one.

use super::gate::visit_operands;
use crate::lang::spec::{Definition, Evaluation, NodeId, Spec, Value};

/// The results for which the steps of a test have no expected value. The default, which omits none, is the
/// only value that can be made outside this crate.
#[derive(Debug, Clone, Default)]
pub struct Omissions {
    /// For each step, sorted indexes into `spec.results`. Empty if no step omits any.
    by_step: Vec<Vec<usize>>,
}

static NO_OMISSIONS: Omissions = Omissions { by_step: Vec::new() };

impl Omissions {
    pub(crate) fn new(by_step: Vec<Vec<usize>>) -> Omissions {
        if by_step.iter().all(Vec::is_empty) { Omissions::default() } else { Omissions { by_step } }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_step.is_empty()
    }

    pub(crate) fn list_omitted(&self, step_index: usize) -> &[usize] {
        self.by_step.get(step_index).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn list_asserted<'s>(&self, spec: &'s Spec, step_index: usize) -> impl Iterator<Item = &'s Definition> {
        let omitted = self.list_omitted(step_index);
        let asserted = spec.results.iter().enumerate().filter(|(index, _)| omitted.binary_search(index).is_err());
        asserted.map(|(_, &result)| &spec[result])
    }
}

/// The inputs of each step of a test, with the results that it omits.
#[derive(Debug, Clone, Copy)]
pub struct TestSteps<'a> {
    pub inputs: &'a [Vec<Value>],
    pub omissions: &'a Omissions,
}

pub struct AssertedStep<'s> {
    pub evaluation: Evaluation<'s>,
    /// For each node, whether the step is credited to it as a decision. `None` if the step asserts every result.
    is_credited: Option<Vec<bool>>,
}

impl AssertedStep<'_> {
    /// Returns whether the step is credited to `decision`, provided that it evaluates it.
    pub fn is_credited_to(&self, decision: NodeId) -> bool {
        self.is_credited.as_ref().is_none_or(|counts| counts[decision.index()])
    }
}

impl<'a> TestSteps<'a> {
    /// For a test that asserts every result at every step.
    pub fn with_all_asserted(inputs: &'a [Vec<Value>]) -> TestSteps<'a> {
        TestSteps { inputs, omissions: &NO_OMISSIONS }
    }

    pub fn evaluate_steps<'s>(self, spec: &'s Spec) -> impl Iterator<Item = AssertedStep<'s>> {
        let next_states = if self.omissions.is_empty() { Vec::new() } else { self.list_next_states(spec) };
        spec.run(self.inputs.iter().cloned()).enumerate().map(move |(step_index, evaluation)| {
            let omitted = self.omissions.list_omitted(step_index);
            let is_credited = (!omitted.is_empty()).then(|| {
                let results = self.omissions.list_asserted(spec, step_index).map(|result| result.root);
                let states = next_states.iter().filter(|(_, step_count)| step_index < *step_count);
                let mut is_credited = find_evaluated(&evaluation, results.chain(states.map(|(root, _)| *root)));
                omitted.iter().for_each(|&index| is_credited[spec[spec.results[index]].root.index()] = false);
                is_credited
            });
            AssertedStep { evaluation, is_credited }
        })
    }

    /// Returns the root of each `next`, with the number of leading steps at which it is credited.
    fn list_next_states(self, spec: &Spec) -> Vec<(NodeId, usize)> {
        if !spec.has_state() {
            return Vec::new();
        }
        let feeds_result = spec.find_dependencies(spec.list_result_roots(), |_| false);
        let roots = spec.list_state_variables().map(|(_, _, next)| spec[next].root);
        let mut states: Vec<_> =
            roots.map(|root| (root, if feeds_result[root.index()] { 0 } else { usize::MAX })).collect();
        let mut is_asserted_later = vec![false; spec.nodes.len()];
        for step_index in (0..self.inputs.len()).rev() {
            let results = self.omissions.list_asserted(spec, step_index).map(|result| result.root);
            let new_results: Vec<NodeId> =
                results.filter(|root| !std::mem::replace(&mut is_asserted_later[root.index()], true)).collect();
            if !new_results.is_empty() {
                let is_read = spec.find_dependencies(new_results, |_| false);
                for (_, step_count) in states.iter_mut().filter(|(root, _)| is_read[root.index()]) {
                    *step_count = (*step_count).max(step_index + 1);
                }
            }
        }
        states
    }
}

/// Returns, for each node, whether `step` evaluates it in computing one of `roots`.
fn find_evaluated(step: &Evaluation<'_>, roots: impl Iterator<Item = NodeId>) -> Vec<bool> {
    let (mut is_evaluated, mut pending) = (vec![false; step.spec.nodes.len()], Vec::from_iter(roots));
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_evaluated[node.index()], true) {
            visit_operands(step.spec, node, |operand, gate| pending.extend(gate.is_open(step).then_some(operand)));
        }
    }
    is_evaluated
}
