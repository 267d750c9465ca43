//! Random perturbation of numeric inputs under the asserted goals, to find values with exact floating-point results.

use super::config::{
    BACKTRACK_LIMIT, CONTINUOUS_STEPS_PER_UNIT, FRACTION_BIT_LIMIT, MAX_OFFSET_EXPONENT, MAX_OFFSET_STEPS,
    MAX_SHRINK_EXPONENT, TARGETS_PER_PERTURBATION,
};
use crate::base::number::Number;
use crate::engine::encode::SymbolicSpec;
use crate::lang::spec::{NodeId, Op, Spec, VariableId};
use crate::smt::local_search::LocalSearchSolver;

/// Returns the inputs that `roots` depend on, in declaration order.
pub fn list_support(spec: &Spec, roots: impl IntoIterator<Item = NodeId>) -> Vec<VariableId> {
    let (mut support, mut stack, mut visited) = (Vec::new(), Vec::from_iter(roots), rustc_hash::FxHashSet::default());
    while let Some(node) = stack.pop() {
        match spec[node].op {
            Op::Variable(variable) => support.extend((variable.index() < spec.get_inputs().len()).then_some(variable)),
            _ if visited.insert(node) => stack.extend(&spec[node].operands),
            _ => {}
        }
    }
    support.sort_unstable();
    support.dedup();
    support
}

/// Changes one numeric input of `support`, and returns whether it succeeded. `local_search` repairs the violated goals.
pub fn perturb_input(
    circuit: &SymbolicSpec<'_>,
    local_search: &mut LocalSearchSolver,
    support: &[VariableId],
    seed: u64,
) -> bool {
    let mut random = fastrand::Rng::with_seed(seed);
    let numeric: Vec<VariableId> =
        support.iter().copied().filter(|&input| circuit.spec[input].ty.is_number()).collect();
    (0..TARGETS_PER_PERTURBATION).any(|_| {
        let Some(encoding) = random.choice(&numeric).map(|input| &circuit.encodings[input.index()]) else {
            return false;
        };
        let is_stepped = circuit.terms.is_integer(circuit.terms.vars()[encoding.var.index()]);
        let step = if is_stepped { encoding.unit.clone() } else { Number::ratio(1, CONTINUOUS_STEPS_PER_UNIT) };
        let target =
            choose_target(&(&local_search.get_values()[encoding.var.index()] * &encoding.unit), &step, &mut random);
        let target = if is_stepped { target.divide_by(&step).round(0) } else { target };
        local_search.try_move_near(&circuit.terms, encoding.var, &target, BACKTRACK_LIMIT)
    })
}

/// Prefers multiples of 1/8, which floats represent exactly, and small magnitudes, which limit cancellation error.
fn choose_target(value: &Number, step: &Number, random: &mut fastrand::Rng) -> Number {
    let offset = Number::integer(random.i64(1..=MAX_OFFSET_STEPS) * if random.bool() { 1 } else { -1 });
    match random.u8(..4) {
        0 => value + &(&offset * step),
        1 => value + &(&(&offset * step) * &Number::from_power_of_ten(random.i32(1..=MAX_OFFSET_EXPONENT))),
        2 => &value.round(0) + &(&offset * &Number::ratio(1, 1 << random.u8(..FRACTION_BIT_LIMIT))),
        _ => (value * &Number::from_power_of_ten(-random.i32(1..=MAX_SHRINK_EXPONENT))).round(0),
    }
}
