//! Confirms by simulation what the exact encoding credits to single-step tests, and replaces the tests that floats
//! invalidate.

use rayon::prelude::*;

use super::config::MIN_CONFIRMATION_CHUNK;
use super::cover::TestVector;
use super::float_search::FloatSearch;
use super::outcome::GoalStatus;
use super::problem::Goal;
use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::InputConstraints;
use crate::lang::fault::{FaultSimulator, ObservabilityCache, PrecisionAnalysis};
use crate::smt::term::CoverageMatrix;

/// Updates each `GoalStatus::Met` of `statuses`. Returns the remaining tests followed by replacements, and whether they
/// differ from `vectors`.
pub(super) fn confirm_credits(
    circuit: &mut SymbolicSpec<'_>,
    input_constraints: &InputConstraints,
    vectors: Vec<TestVector>,
    matrix: &CoverageMatrix,
    goals: &[Goal<'_>],
    statuses: &mut [Option<GoalStatus>],
) -> (Vec<TestVector>, bool) {
    let (spec, original_count) = (circuit.spec, vectors.len());
    let simulator = FaultSimulator::new(spec);
    let precision = PrecisionAnalysis::new(&simulator);
    let is_exact_target = |goal: &Goal<'_>| goal.fault.is_none_or(|item| precision.is_exact_fault(&simulator, item));
    let is_exact: Vec<bool> = goals.par_iter().map(is_exact_target).collect();
    let decode = |vector: &TestVector| circuit.decode_values(&vector.values[..spec.get_inputs().len()]);
    let is_exact_test: Vec<bool> =
        vectors.par_iter().map(|item| precision.is_exact_test(spec, &decode(item))).collect();
    let first_inexact_test = is_exact_test.iter().position(|is_exact| !is_exact).unwrap_or(usize::MAX);
    let needs_confirmation = |&index: &usize| matches!(statuses[index], Some(GoalStatus::Met { test, .. }) if test >= first_inexact_test || !is_exact[index]);
    let mut open: Vec<usize> = (0..goals.len()).filter(needs_confirmation).collect();
    let mut kept = Vec::with_capacity(vectors.len());
    for (test, vector) in vectors.into_iter().enumerate() {
        let candidates: Vec<usize> =
            open.iter().copied().filter(|&item| matrix.is_covered(test, goals[item].lit_index)).collect();
        let needs_simulation = !is_exact_test[test] || candidates.iter().any(|&index| !is_exact[index]);
        let step = needs_simulation.then(|| simulator.simulate_step(&decode(&vector), &simulator.get_initial_states()));
        if !vector.pinned && step.as_ref().is_some_and(|step| !step.asserts_all()) {
            continue;
        }
        let is_confirmed = |cache: &mut ObservabilityCache, index: usize| match &step {
            Some(step) if !is_exact_test[test] || !is_exact[index] => goals[index].is_met(&simulator, step, cache),
            _ => true,
        };
        let confirmed: Vec<usize> = candidates
            .into_par_iter()
            .with_min_len(MIN_CONFIRMATION_CHUNK)
            .map_init(ObservabilityCache::default, |cache, index| is_confirmed(cache, index).then_some(index))
            .flatten_iter()
            .collect();
        for &index in &confirmed {
            statuses[index] = Some(GoalStatus::Met { test: kept.len(), is_unique: false });
        }
        open.retain(|index| confirmed.binary_search(index).is_err());
        kept.push(vector);
    }
    let has_dropped_test = kept.len() < original_count;
    for index in open.extract_if(.., |index| !goals[*index].is_required).collect::<Vec<_>>() {
        statuses[index] = None;
    }
    if open.is_empty() {
        return (kept, has_dropped_test);
    }
    let mut search = FloatSearch::new(circuit, input_constraints, &simulator);
    while let Some(&first) = open.first() {
        let others = open[1..].iter().map(|&index| goals[index]);
        match search.find_test(goals[first], others) {
            Ok((values, step)) => {
                let is_met = |index: &mut usize| search.is_met(goals[*index], &values, &step);
                for index in open.extract_if(.., is_met).collect::<Vec<_>>() {
                    statuses[index] = Some(GoalStatus::Met { test: kept.len(), is_unique: false });
                }
                kept.push(TestVector::new(values));
            }
            Err(status) => statuses[open.remove(0)] = Some(status),
        }
    }
    (kept, true)
}
