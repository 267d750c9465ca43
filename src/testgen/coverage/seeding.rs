//! Seeds a generation with a suite's tests, to decide the goals that they miss.
//!
//! BOR and MC/DC distinguish most rows of a large table but need few of them. There the seed is a reduced test set that
//! contains every independence pair of the table. It grows until no other row meets a constraint that it misses.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::config::MAX_UNREDUCED_TESTS;
use super::loader::ValidTest;
use crate::engine::strategy::TestSetReducer;
use crate::lang::spec::Spec;
use crate::testgen::generation::{GenerateError, Generation, Given, GoalStatus, Options, generate};

pub(super) struct SeededGeneration<'s> {
    pub generation: Generation<'s>,
    /// The seed tests.
    pub tests: Vec<ValidTest>,
}

pub(super) fn generate_from_all(
    spec: &Spec,
    options: Options,
    mut tests: Vec<ValidTest>,
) -> Result<SeededGeneration<'_>, GenerateError> {
    let given = tests.iter_mut().map(|test| Given { steps: std::mem::take(&mut test.steps), pinned: true }).collect();
    let given_omissions = tests.iter().map(|test| test.omissions.clone()).collect();
    let options = Options { given, given_omissions, ..options };
    let generation = generate(spec, &options)?;
    tests.iter_mut().zip(options.given).for_each(|(test, given)| test.steps = given.steps);
    Ok(SeededGeneration { generation, tests })
}

/// `suite_indexes` has the suite index of each test that `reducer` has read.
pub(super) fn generate_from_reduced<'s>(
    spec: &'s Spec,
    options: Options,
    tests: Vec<ValidTest>,
    reducer: TestSetReducer,
    suite_indexes: &[usize],
) -> Result<SeededGeneration<'s>, GenerateError> {
    if tests.len() <= MAX_UNREDUCED_TESTS.max(2 * reducer.capacity) {
        return generate_from_all(spec, options, tests);
    }
    let mut selected: FxHashSet<usize> =
        reducer.into_useful_tests().into_iter().map(|test| suite_indexes[test]).collect();
    selected.insert(tests[0].suite_index);
    let clone_selected = |selected: &FxHashSet<usize>| {
        tests.iter().filter(|test| selected.contains(&test.suite_index)).cloned().collect()
    };
    if options.strategy.get_mcdc_form().is_some() {
        return generate_from_all(spec, options, clone_selected(&selected));
    }
    // The strategy's own constraint set takes precedence if the tests meet all its feasible constraints.
    selected.extend(find_tests_for_missed(
        &SeededGeneration { generation: generate(spec, &options)?, tests: Vec::new() },
        &tests,
    ));
    loop {
        let (seeded, previous_count) =
            (generate_from_all(spec, options.clone(), clone_selected(&selected))?, selected.len());
        selected.extend(find_tests_for_missed(&seeded, &tests));
        if selected.len() == previous_count {
            return Ok(seeded);
        }
    }
}

/// For each obligation that may be feasible and that no test of `seeded` meets, returns the suite index of the first of
/// `tests` that meets it.
fn find_tests_for_missed(seeded: &SeededGeneration<'_>, tests: &[ValidTest]) -> Vec<usize> {
    let Generation { spec, plan, constraint_statuses: constraint_ends, .. } = &seeded.generation;
    let list_met = |tests: &[ValidTest]| -> Vec<Vec<usize>> {
        tests.par_iter().map(|test| plan.list_met_obligations(spec, test.get_steps())).collect()
    };
    let may_be_feasible = |index| {
        !matches!(
            constraint_ends[plan.get_obligation(index).0],
            GoalStatus::Impossible | GoalStatus::NoDecimal | GoalStatus::NoFloat
        )
    };
    let mut is_missed: Vec<bool> = (0..plan.count_obligations()).map(may_be_feasible).collect();
    list_met(&seeded.tests).into_iter().flatten().for_each(|index| is_missed[index] = false);
    let mut suite_indexes = Vec::new();
    for batch in tests.chunks(MAX_UNREDUCED_TESTS) {
        if !is_missed.contains(&true) {
            break;
        }
        for (test, met) in batch.iter().zip(list_met(batch)) {
            let newly_met = met.into_iter().filter(|&index| std::mem::take(&mut is_missed[index]));
            suite_indexes.extend(newly_met.map(|_| test.suite_index));
        }
    }
    suite_indexes
}
