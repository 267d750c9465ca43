//! Symbolic encoding of a spec: the value and definedness of each node, and the constraints on valid inputs.

mod confined;
mod inputs;
mod lower;
mod observe;
mod value;

pub(crate) use inputs::get_default_value;
pub use inputs::{Encoding, encode_membership};
pub use lower::{encode_difference, encode_expression, encode_nodes, encode_operator};
pub use observe::ObservabilityAnalysis;
pub use value::{PartialValue, SymbolicValue};

use crate::base::number::Number;
use crate::lang::spec::{AssumptionKind, DefinitionId, Expression, NodeId, Op, Role, Spec, Value};
use crate::smt::term::{Lit, TermStore, Var};

#[derive(Debug, Clone)]
pub struct SymbolicSpec<'s> {
    pub spec: &'s Spec,
    pub terms: TermStore,
    /// Indexed by spec variable. A solver variable has the index of the spec variable that it encodes.
    pub encodings: Vec<Encoding>,
    pub node_values: Vec<PartialValue>,
    /// Every valid test satisfies all of these.
    pub assumptions: Vec<Assumption>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Assumption {
    pub lit: Lit,
    pub origin: AssumptionOrigin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AssumptionOrigin {
    /// An enum input is one of its members, or a state is reachable. Conflicts omit these assumptions.
    Type,
    /// The index of an assumption of the spec.
    Assumption(usize),
    /// This result or next state is defined.
    Defined(DefinitionId),
}

impl<'s> SymbolicSpec<'s> {
    /// Encodes one step. State variables are unconstrained, even by their declared range or members.
    pub fn new(spec: &'s Spec) -> SymbolicSpec<'s> {
        let (mut is_continuous, initial_state) = (vec![false; spec.variables.len()], spec.initial_state());
        loop {
            let mut circuit = SymbolicSpec::with_continuous_states(spec, &is_continuous);
            let off_step_states =
                spec.list_state_variables().zip(&initial_state).filter(|((variable, _, next), start)| {
                    let next = &circuit.node_values[spec[*next].root.index()].value;
                    !circuit.encodings[variable.index()].is_step_preserved(&mut circuit.terms, start, next)
                });
            if off_step_states.map(|((variable, ..), _)| is_continuous[variable.index()] = true).count() == 0 {
                return circuit;
            }
        }
    }

    /// `is_continuous` marks the state variables whose updates may not be multiples of their declared step.
    fn with_continuous_states(spec: &'s Spec, is_continuous: &[bool]) -> SymbolicSpec<'s> {
        let mut terms = TermStore::default();
        let encodings = spec
            .variables
            .iter()
            .zip(is_continuous)
            .map(|(variable, &is_continuous)| Encoding::new(&mut terms, &variable.ty, is_continuous));
        let encodings: Vec<Encoding> = encodings.collect();
        let variables: Vec<PartialValue> = encodings.iter().map(Encoding::get_partial_value).collect();
        let node_values = encode_nodes(&mut terms, spec, &variables, |_, _, _| None);
        let typed_inputs =
            encodings.iter().zip(&spec.variables).filter(|(_, variable)| !matches!(variable.role, Role::State { .. }));
        let mut assumptions: Vec<Assumption> = typed_inputs
            .map(|(encoding, _)| Assumption { lit: encoding.is_member, origin: AssumptionOrigin::Type })
            .collect();
        assumptions.extend(encode_step_assumptions(&mut terms, spec, &node_values));
        assumptions.retain(|assumption| assumption.lit != Lit::TRUE);
        SymbolicSpec { spec, terms, encodings, node_values, assumptions }
    }

    /// Converts the values of the first spec variables to solver values. The remaining variables are zero.
    pub fn encode_values(&self, variables: &[Value]) -> Vec<Number> {
        let padded = variables.iter().chain(std::iter::repeat(&Value::Undefined));
        self.encodings.iter().zip(padded).map(|(encoding, value)| encoding.encode(value)).collect()
    }

    /// Returns each solver variable with its value for an unconstrained input.
    pub fn list_default_values(&self) -> Vec<(Var, Number)> {
        self.encodings.iter().map(|encoding| (encoding.var, encoding.default_value.clone())).collect()
    }

    pub fn decode_values(&self, solver_values: &[Number]) -> Vec<Value> {
        self.encodings.iter().zip(solver_values).map(|(encoding, solver_value)| encoding.decode(solver_value)).collect()
    }

    /// Returns the literal of the Boolean `node`. It is meaningless where `node` is undefined.
    pub fn get_lit(&self, node: NodeId) -> Lit {
        self.node_values[node.index()].value.as_lit()
    }

    pub fn encode_expression(&mut self, expression: &Expression) -> PartialValue {
        let get_variable = |variable: usize| self.encodings[variable].get_partial_value();
        lower::encode_expression(&mut self.terms, expression, &self.node_values, &get_variable)
    }

    /// Returns a literal that holds if the Boolean `expression` is defined and true.
    pub fn encode_condition(&mut self, expression: &Expression) -> Lit {
        let value = self.encode_expression(expression);
        self.terms.make_and(value.defined, value.value.as_lit())
    }
}

/// Returns the constraints under which a step with `node_values` violates no assumption and computes only defined
/// values.
pub fn encode_step_assumptions(terms: &mut TermStore, spec: &Spec, node_values: &[PartialValue]) -> Vec<Assumption> {
    let mut constraints = Vec::new();
    for (index, assumption) in spec.assumptions.iter().enumerate() {
        let root = &node_values[assumption.root.index()];
        let truth = encode_cardinality(terms, spec, node_values, assumption.kind, assumption.root)
            .unwrap_or(root.value.as_lit());
        constraints
            .push(Assumption { lit: terms.make_and(root.defined, truth), origin: AssumptionOrigin::Assumption(index) });
    }
    for definition in spec.list_computed_definitions() {
        let lit = node_values[spec[definition].root.index()].defined;
        constraints.push(Assumption { lit, origin: AssumptionOrigin::Defined(definition) });
    }
    constraints
}

/// Encodes an E, I or O constraint with Boolean gates, which propagate better than the `count` in its syntax tree.
fn encode_cardinality(
    terms: &mut TermStore,
    spec: &Spec,
    node_values: &[PartialValue],
    kind: AssumptionKind,
    root: NodeId,
) -> Option<Lit> {
    let (needs_one, allows_two) = match kind {
        AssumptionKind::Exclusive => (false, false),
        AssumptionKind::Inclusive => (true, true),
        AssumptionKind::ExactlyOne => (true, false),
        _ => return None,
    };
    let count = spec[root].operands.iter().map(|&operand| &spec[operand]).find(|operand| operand.op == Op::Count)?;
    let (mut at_least_one, mut at_least_two) = (Lit::FALSE, Lit::FALSE);
    for operand in &count.operands {
        let truth = node_values[operand.index()].value.as_lit();
        let is_second = terms.make_and(at_least_one, truth);
        (at_least_one, at_least_two) = (terms.make_or(at_least_one, truth), terms.make_or(at_least_two, is_second));
    }
    Some(
        terms.make_and(
            if needs_one { at_least_one } else { Lit::TRUE },
            if allows_two { Lit::TRUE } else { !at_least_two },
        ),
    )
}
