//! Fault coverage, against direct evaluation of each mutant.

use fastrand::Rng;

use super::{cover, inputs_of, parse, supplied};
use crate::lang::spec::Value;
use crate::test_support::random_spec::generate_random_spec;
use crate::test_support::seeds::get_seeds;
use crate::testgen::coverage::{CoverageStatus, Criterion, GoalKind};
use crate::testgen::generation::{Options, generate};

#[test]
fn a_subset_of_a_generated_suite_is_credited_with_exactly_the_faults_that_it_detects() {
    let (mut missed_count, mut redundant_count) = (0, 0);
    for seed in get_seeds(10) {
        let text = generate_random_spec(seed);
        let (spec, mut random) = (parse(&text), Rng::with_seed(seed));
        let Ok(generation) = generate(&spec, &Options::default()) else { continue };
        let generated_inputs = inputs_of(&generation);
        let tests: Vec<_> =
            generated_inputs.iter().map(|_| generated_inputs[random.usize(..generated_inputs.len())].clone()).collect();
        let coverage = cover(&spec, &tests, Criterion::Faults);
        let with_supplied = [tests.clone(), supplied(&coverage)].concat();
        let needed: Vec<usize> = (0..tests.len()).filter(|test| !coverage.redundant.contains(test)).collect();
        let mut essential_tests = Vec::new();
        for goal in &coverage.goals {
            let GoalKind::Fault(fault) = &goal.kind else { panic!("{goal:?}") };
            let detects = |inputs: &Vec<Value>| fault.is_detected_by(&spec, std::slice::from_ref(inputs));
            let detecting_tests: Vec<usize> = needed.iter().copied().filter(|&test| detects(&tests[test])).collect();
            let is_correct = match &goal.status {
                CoverageStatus::Met(step_indexes) => {
                    detects(&tests[step_indexes[0].test]) && !detecting_tests.is_empty()
                }
                CoverageStatus::Missed(step_indexes) => {
                    !tests.iter().any(detects) && detects(&with_supplied[step_indexes[0].test])
                }
                CoverageStatus::Impossible(_) => !generated_inputs.iter().any(detects),
                _ => false,
            };
            assert!(is_correct, "{goal:?} in\n{text}");
            essential_tests.extend(detecting_tests.first().copied().filter(|_| detecting_tests.len() == 1));
        }
        assert!(needed.iter().all(|test| essential_tests.contains(test)), "{text}");
        (missed_count, redundant_count) =
            (missed_count + coverage.count_goals().missed, redundant_count + coverage.redundant.len());
    }
    assert!(missed_count > 0 && redundant_count > 0);
}
