//! Sequential miter (after Brand, 1993): the product of the original spec and a mutant. Its target is a valid step at
//! which their results differ. Only the states that the fault can infect are duplicated.

use super::correspondence::{InfectedState, prove_by_correspondence};
use super::explore::Explorer;
use super::model::{ReachabilityModel, build_register};
use super::step::StepSimulator;
use crate::engine::encode::{
    Encoding, PartialValue, SymbolicSpec, SymbolicValue, encode_difference, encode_expression, encode_nodes,
};
use crate::engine::feasibility::InputConstraints;
use crate::lang::fault::Fault;
use crate::lang::spec::{DefinitionKind, NodeId, Op, Spec, Value};
use crate::smt::solver::Solver;
use crate::smt::term::{Lit, NextState, Register, TransitionSystem};

/// The mutant's copy of a state variable that the fault can infect.
struct MutantRegister {
    state_index: usize,
    encoding: Encoding,
    /// The mutant's `next` may be undefined, which is observable only when a result uses the state.
    defined: Lit,
}

pub struct Miter<'s> {
    pub circuit: SymbolicSpec<'s>,
    mutant_registers: Vec<MutantRegister>,
    /// The value of each node in the mutant.
    mutant_values: Vec<PartialValue>,
}

impl<'s> Miter<'s> {
    pub fn new(original: &SymbolicSpec<'s>, fault: &Fault) -> Miter<'s> {
        let (spec, initial_state) = (original.spec, fault.get_initial_state(original.spec));
        let states: Vec<_> = spec.list_state_variables().collect();
        let infected = list_infected_states(spec, fault);
        // Each register starts with its declared type, and is widened until it can hold the mutant's `next`.
        let (mut is_continuous, mut is_partial) = (vec![false; states.len()], vec![false; states.len()]);
        loop {
            let mut circuit = original.clone();
            let mutant_registers = infected.iter().map(|&state_index| MutantRegister {
                state_index,
                encoding: Encoding::new(
                    &mut circuit.terms,
                    &spec[states[state_index].0].ty,
                    is_continuous[state_index],
                ),
                defined: if is_partial[state_index] { circuit.terms.new_bool_var() } else { Lit::TRUE },
            });
            let mutant_registers: Vec<MutantRegister> = mutant_registers.collect();
            let mutant_values = encode_mutant(&mut circuit, fault, &mutant_registers);
            let previous = (is_continuous.clone(), is_partial.clone());
            for MutantRegister { state_index, encoding, .. } in &mutant_registers {
                let (initial_value, next) =
                    (&initial_state[*state_index], &mutant_values[spec[states[*state_index].2].root.index()]);
                is_continuous[*state_index] |=
                    !encoding.is_step_preserved(&mut circuit.terms, initial_value, &next.value);
                is_partial[*state_index] |= next.defined != Lit::TRUE || *initial_value == Value::Undefined;
            }
            if previous.0 == is_continuous && previous.1 == is_partial {
                return Miter { circuit, mutant_registers, mutant_values };
            }
        }
    }

    /// Returns whether signal correspondence proves that no run from `mutant_state` detects the fault.
    pub fn prove_equivalence(
        &mut self,
        reachability: &ReachabilityModel,
        mutant_state: &[Value],
        solver: &mut Solver,
    ) -> bool {
        let spec = self.circuit.spec;
        let next_roots: Vec<NodeId> = spec.list_state_variables().map(|(_, _, next)| spec[next].root).collect();
        let infected = self.mutant_registers.iter().map(|&MutantRegister { state_index, ref encoding, defined }| {
            let (initial, next) = (&mutant_state[state_index], &self.mutant_values[next_roots[state_index].index()]);
            InfectedState {
                state_index,
                mutant: [SymbolicValue::from_value(initial), encoding.value.clone(), next.value.clone()],
                is_defined: [Lit::TRUE.with_polarity(*initial != Value::Undefined), defined, next.defined],
            }
        });
        let infected: Vec<InfectedState> = infected.collect();
        let target = encode_detection(&mut self.circuit, &self.mutant_values);
        let valid = self.circuit.terms.make_and(reachability.system.valid, reachability.invariant);
        prove_by_correspondence(&mut self.circuit, solver, &infected, [valid, target])
    }

    /// Returns an explorer that starts at `initial_states`, the original's and the mutant's. `activation` holds where
    /// the fault changes a result or the next state.
    pub fn create_explorer(
        &mut self,
        reachability: &ReachabilityModel,
        input_constraints: &InputConstraints,
        initial_states: [&[Value]; 2],
        activation: Lit,
    ) -> Explorer {
        let (circuit, [original, mutant]) = (&mut self.circuit, initial_states);
        let mut registers = reachability.with_initial_state(circuit, original).registers;
        let (spec, terms) = (circuit.spec, &mut circuit.terms);
        let states: Vec<_> = spec.list_state_variables().collect();
        for MutantRegister { state_index, encoding, defined } in &self.mutant_registers {
            let (initial_value, next) =
                (&mutant[*state_index], &self.mutant_values[spec[states[*state_index].2].root.index()]);
            registers.push(build_register(terms, encoding, initial_value, &next.value));
            if let Some(var) = terms[defined.get_term()].as_var() {
                registers.push(Register {
                    var,
                    initial_value: i64::from(*initial_value != Value::Undefined).into(),
                    next: NextState::Bool(next.defined),
                });
            }
        }
        let is_detected = encode_detection(circuit, &self.mutant_values);
        let terms = &mut circuit.terms;
        let system = TransitionSystem {
            registers,
            target: terms.make_and(reachability.system.valid, is_detected),
            ..reachability.system.clone()
        }
        .slice_to_target(terms);
        Explorer::new(StepSimulator::new(circuit, system, input_constraints), &reachability.alphabet, vec![activation])
    }
}

/// Returns the condition under which a result of the mutant differs from the original's.
fn encode_detection(circuit: &mut SymbolicSpec<'_>, mutant_values: &[PartialValue]) -> Lit {
    let (spec, terms, mut is_detected) = (circuit.spec, &mut circuit.terms, Lit::FALSE);
    for result in spec.results.iter().map(|&result| &spec[result]) {
        let (expected, actual) = (&circuit.node_values[result.root.index()], &mutant_values[result.root.index()]);
        if expected != actual {
            let differs = encode_difference(terms, &expected.value, &actual.value, result.tolerance.as_ref());
            is_detected = terms.make_disjunction([is_detected, differs, !actual.defined]);
        }
    }
    is_detected
}

/// Returns whether `node` references a result that is observed without tolerance. Until detection, that result has its
/// fault-free value, so the fault does not propagate through it.
fn is_observed_reference(spec: &Spec, node: NodeId) -> bool {
    let Op::Ref(used) = spec[node].op else { return false };
    matches!(spec[used].kind, DefinitionKind::Effect | DefinitionKind::Output) && spec[used].tolerance.is_none()
}

/// Returns the indexes of the states that `fault` can change, directly or transitively.
fn list_infected_states(spec: &Spec, fault: &Fault) -> Vec<usize> {
    let mut is_infected = vec![false; spec.variables.len()];
    loop {
        let mut is_affected: Vec<bool> = Vec::with_capacity(spec.nodes.len());
        for id in spec.list_node_ids() {
            let is_infected_state = matches!(spec[id].op, Op::Variable(variable) if is_infected[variable.index()]);
            let has_affected_operand = !is_observed_reference(spec, id)
                && spec[id].operands.iter().any(|operand| is_affected[operand.index()]);
            is_affected.push(id == fault.node || is_infected_state || has_affected_operand);
        }
        let mut has_changed = false;
        for (variable, initial, next) in spec.list_state_variables() {
            let is_reached = is_affected[spec[initial].root.index()] || is_affected[spec[next].root.index()];
            has_changed |= is_reached && !std::mem::replace(&mut is_infected[variable.index()], true);
        }
        if !has_changed {
            return spec
                .list_state_variables()
                .enumerate()
                .filter(|(_, state)| is_infected[state.0.index()])
                .map(|(state_index, _)| state_index)
                .collect();
        }
    }
}

fn encode_mutant(
    circuit: &mut SymbolicSpec<'_>,
    fault: &Fault,
    mutant_registers: &[MutantRegister],
) -> Vec<PartialValue> {
    let (spec, terms) = (circuit.spec, &mut circuit.terms);
    let mut variables: Vec<PartialValue> = circuit.encodings.iter().map(Encoding::get_partial_value).collect();
    for mutant_register in mutant_registers {
        variables[spec.get_inputs().len() + mutant_register.state_index] =
            PartialValue { value: mutant_register.encoding.value.clone(), defined: mutant_register.defined };
    }
    let get_observed_value =
        |node: NodeId| is_observed_reference(spec, node).then(|| circuit.node_values[node.index()].clone());
    let unmutated_values = encode_nodes(terms, spec, &variables, |_, node, _| get_observed_value(node));
    let replacement = encode_expression(terms, &fault.build_replacement(spec), &unmutated_values, &|variable| {
        variables[variable].clone()
    });
    encode_nodes(terms, spec, &variables, |_, node, _| {
        if node == fault.node { Some(replacement.clone()) } else { get_observed_value(node) }
    })
}
