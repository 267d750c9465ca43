//! Under `arithmetic exact`: random search for tests that a program in binary floating point fails (4.35 × 100).

use super::config::{MAX_EXPOSURE_EXTENSION, MAX_EXPOSURE_STEPS};
use super::outcome::{GenerateError, GeneratedTest, Generation};
use crate::base::number::Number;
use crate::engine::concretize::list_support;
use crate::lang::fault::FaultSimulator;
use crate::lang::spec::{Arithmetic, Spec, Value, VariableId};

/// For each result that float64 computes wrongly on some input found, labels or adds a test with that input.
pub(super) fn expose_floats(generation: &mut Generation<'_>) -> Result<(), GenerateError> {
    let spec = generation.spec;
    if spec.arithmetic != Arithmetic::Exact || !spec.has_float_arithmetic() || generation.tests.is_empty() {
        return Ok(());
    }
    let simulator = FaultSimulator::with_arithmetic(spec, Arithmetic::Float64);
    let find_exposed = |steps: &[Vec<Value>]| simulator.find_rejected_results(steps);
    let mut exposed: Vec<Vec<bool>> = generation.tests.iter().map(|test| find_exposed(&test.steps)).collect();
    let is_float = spec.find_float_nodes();
    for (result, root) in spec.list_result_roots().enumerate() {
        let roots = || spec.list_state_variables().map(|(.., next)| spec[next].root).chain([root]);
        let uses_floats =
            spec.find_fanin_cone(roots()).iter().zip(&is_float).any(|(is_used, is_float)| *is_used && *is_float);
        if uses_floats && !exposed.iter().any(|results| results[result]) {
            let (support, mut random) = (list_support(spec, roots()), fastrand::Rng::with_seed(result as u64));
            let mut step_count = 0;
            let candidates =
                generation.tests.iter().cycle().map(|test| mutate_test(spec, &test.steps, &support, &mut random));
            let exposing_steps = candidates
                .take_while(|steps| {
                    step_count += steps.len();
                    step_count <= MAX_EXPOSURE_STEPS
                })
                .find(|steps| {
                    find_exposed(steps)[result] && spec.run(steps.clone()).all(|test| test.illegal().is_none())
                });
            if let Some(steps) = exposing_steps {
                exposed.push(find_exposed(&steps));
                generation.tests.push(GeneratedTest::from_replay(&FaultSimulator::new(spec), steps, None)?);
                generation.least = false;
            }
        }
        if let Some(test) = exposed.iter().position(|results| results[result]) {
            let name = &spec[spec.results[result]].name;
            generation.tests[test]
                .extra_purposes
                .push(format!("fails if {name} were computed in binary floating point"));
        }
    }
    Ok(())
}

/// Shifts some inputs of one step up or down; half the time by one amount, which keeps many sums and differences on
/// their thresholds. A sequence ends by repeating that step.
fn mutate_test(
    spec: &Spec,
    steps: &[Vec<Value>],
    support: &[VariableId],
    random: &mut fastrand::Rng,
) -> Vec<Vec<Value>> {
    let mut steps = steps[..random.usize(1..=steps.len())].to_vec();
    let mut inputs = steps.pop().expect("a test has a step");
    let choose_step_count = |random: &mut fastrand::Rng| {
        let digits = random.u32(1..=4);
        Number::integer(random.i64(1..10_i64.pow(digits)))
    };
    let shared_step_count = random.bool().then(|| choose_step_count(random));
    for &input in support {
        let step_count = shared_step_count.clone().unwrap_or_else(|| choose_step_count(random));
        let (ty, sign) = (&spec[input].ty, Number::integer(random.i64(-1..=1)));
        let Some(value) = inputs[input.index()].number() else { continue };
        let shifted =
            Value::Number(value + &(&(&step_count * &sign) * &ty.get_step().unwrap_or(Number::ratio(1, 100))));
        if ty.contains_value(&shifted) {
            inputs[input.index()] = shifted;
        }
    }
    steps.extend(std::iter::repeat_n(
        inputs,
        if spec.has_state() { random.usize(1..=MAX_EXPOSURE_EXTENSION) } else { 1 },
    ));
    steps
}
