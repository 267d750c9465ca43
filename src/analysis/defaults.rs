//! Completes a partial assignment with default values, for `eval`.

use super::step_constraints::{self, StepConstraints, encode_assignment};
use super::witness::Witness;
use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::FeasibilityChecker;
use crate::lang::spec::{Spec, Value};
use crate::smt::solver::ResourceLimits;

/// Returns `given` completed to a value for each variable. A missing state has its initial value, and an `observed`
/// variable is undefined. A missing input has its default value, or a nearby value if that makes the step valid.
pub fn complete_assignment(spec: &Spec, given: &[Option<Value>], budget: &ResourceLimits) -> Vec<Value> {
    let (mut values, input_count) = (given.to_vec(), spec.get_inputs().len());
    values.resize(spec.variables.len(), None);
    for (value, initial) in values[input_count..].iter_mut().zip(spec.initial_state()) {
        value.get_or_insert(initial);
    }
    let mut defaults =
        if values[..input_count].contains(&None) { find_default_values(spec, &values, budget) } else { Vec::new() };
    defaults.truncate(input_count);
    defaults.resize(values.len(), Value::Undefined);
    values.into_iter().zip(defaults).map(|(value, default)| value.unwrap_or(default)).collect()
}

fn find_default_values(spec: &Spec, given: &[Option<Value>], budget: &ResourceLimits) -> Vec<Value> {
    let mut circuit = SymbolicSpec::new(spec);
    let goal = encode_assignment(
        &mut circuit,
        given.iter().enumerate().filter_map(|(index, value)| Some((index, value.as_ref()?))),
    );
    let assumption_sets = [
        step_constraints::list_valid_assumptions(&circuit),
        step_constraints::list_relaxed_assumptions(&mut circuit),
        step_constraints::list_type_assumptions(&circuit),
    ];
    let model = assumption_sets.into_iter().find_map(|assumptions| {
        let input_constraints = StepConstraints::new(&mut circuit, None, assumptions, budget).ok()?.input_constraints;
        FeasibilityChecker::new(&input_constraints).find_witness(&circuit.terms, goal).ok()
    });
    model.map_or_else(Vec::new, |local_search| {
        Witness::from_local_search(&circuit, local_search, goal).get_last_step().to_vec()
    })
}
