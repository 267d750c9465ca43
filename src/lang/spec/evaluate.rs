//! The reference evaluator. It defines the semantics of a spec in exact arithmetic, and computes all expected values.

use std::ops::Index;

use super::expression::Expression;
use super::model::Spec;
use super::node::NodeId;
use crate::lang::operator::{Op, Value, VariableId};

/// The values of all nodes at one step.
#[derive(Debug, Clone)]
pub struct Evaluation<'s> {
    pub(crate) spec: &'s Spec,
    /// The values of the inputs, the state variables and any observed results, in that order.
    pub(crate) variables: Vec<Value>,
    values: Vec<Value>,
}

/// The reason why a step is invalid in a test.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Illegal {
    /// The value violates the input's type, step or range.
    Input(InputId),
    /// The assumption at this index is false or undefined.
    Assumption(usize),
    /// The result or next-state expression with this root is undefined.
    Undefined(ExpressionId),
}

/// Identifies an input of a [`Spec`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InputId(pub(crate) VariableId);

impl InputId {
    /// Returns the input's index in [`Spec::input_names`].
    pub fn index(self) -> usize {
        self.0.index()
    }
}

/// Identifies an expression of a [`Spec`]. It can only be compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExpressionId(pub(crate) NodeId);

impl Spec {
    /// Evaluates one step. `variables` holds the inputs, followed by any state variables. Missing values are undefined.
    pub fn evaluate(&self, variables: Vec<Value>) -> Evaluation<'_> {
        self.evaluate_with_overrides(variables, |_, _| None)
    }

    /// Evaluates one step, replacing a node's value if `override_value` returns one. The callback receives the values
    /// of all earlier nodes.
    pub(crate) fn evaluate_with_overrides(
        &self,
        variables: Vec<Value>,
        mut override_value: impl FnMut(NodeId, &Evaluation<'_>) -> Option<Value>,
    ) -> Evaluation<'_> {
        let mut evaluation = Evaluation { spec: self, variables, values: Vec::with_capacity(self.nodes.len()) };
        for id in self.list_node_ids() {
            let node = &self[id];
            let operands = &node.operands[..];
            let value = match override_value(id, &evaluation) {
                Some(value) => value,
                None => evaluation.apply_operator(&node.op, operands.len(), |index| &evaluation[operands[index]]),
            };
            evaluation.values.push(value);
        }
        evaluation
    }

    /// Returns the initial values of the state variables; empty for a stateless spec.
    pub fn initial_state(&self) -> Vec<Value> {
        if !self.has_state() {
            return Vec::new();
        }
        let constants = self.evaluate(Vec::new());
        self.list_state_variables().map(|(_, initial, _)| constants[self[initial].root].clone()).collect()
    }

    /// Evaluates `steps` in order from the initial state. Each step must have a value for every input.
    pub fn run<I: IntoIterator<Item = Vec<Value>>>(&self, steps: I) -> impl Iterator<Item = Evaluation<'_>> {
        let mut state = self.initial_state();
        steps.into_iter().map(move |mut variables| {
            variables.append(&mut state);
            let evaluation = self.evaluate(variables);
            state = evaluation.next_state();
            evaluation
        })
    }
}

impl Evaluation<'_> {
    #[inline(always)]
    fn apply_operator<'a>(&self, op: &Op, operand_count: usize, get_operand: impl Fn(usize) -> &'a Value) -> Value {
        match op {
            Op::Variable(variable) => self.variables.get(variable.index()).cloned().unwrap_or(Value::Undefined),
            _ => op.apply_to_operands(operand_count, get_operand),
        }
    }

    pub(crate) fn evaluate_expression(&self, expression: &Expression) -> Value {
        match expression {
            Expression::Node(node) => self[*node].clone(),
            Expression::Apply(op, operands) => {
                let values: Vec<Value> = operands.iter().map(|operand| self.evaluate_expression(operand)).collect();
                self.apply_operator(op, values.len(), |index| &values[index])
            }
        }
    }

    /// Returns the values of the effects and outputs in declaration order.
    pub fn results(&self) -> impl Iterator<Item = &Value> {
        self.spec.list_result_roots().map(|root| &self[root])
    }

    /// Returns whether some result in `other` is undefined, or differs from that in `self` by more than its tolerance.
    #[cfg(test)]
    pub(crate) fn is_distinguishable_from(&self, other: &Evaluation<'_>) -> bool {
        let mut results = self.spec.results.iter().map(|&result| &self.spec[result]);
        results.any(|result| self[result.root].differs_from(&other[result.root], result.tolerance.as_ref()))
    }

    /// Returns the state values to append to the next step's inputs, as [`Spec::run`] does.
    pub fn next_state(&self) -> Vec<Value> {
        self.spec.list_state_variables().map(|(_, _, next)| self[self.spec[next].root].clone()).collect()
    }

    /// Returns the first reason why this step is invalid in a test, or `None` if it is valid.
    pub fn illegal(&self) -> Option<Illegal> {
        let spec = self.spec;
        let check_input = |(index, input): (usize, &super::model::Variable)| {
            let is_valid = self.variables.get(index).is_some_and(|value| input.ty.contains_value(value));
            (!is_valid).then(|| Illegal::Input(InputId(VariableId::new(index))))
        };
        let find_violated_assumption =
            || spec.assumptions.iter().position(|assumption| self[assumption.root] != Value::Bool(true));
        let mut computed_roots = spec.list_computed_roots();
        (spec.get_inputs().iter().enumerate().find_map(check_input))
            .or_else(|| find_violated_assumption().map(Illegal::Assumption))
            .or_else(|| {
                computed_roots.find(|&root| self[root] == Value::Undefined).map(ExpressionId).map(Illegal::Undefined)
            })
    }
}

impl Index<NodeId> for Evaluation<'_> {
    type Output = Value;

    #[inline]
    fn index(&self, node: NodeId) -> &Value {
        &self.values[node.index()]
    }
}
