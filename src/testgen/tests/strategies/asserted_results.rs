//! Only the results that a test asserts count toward coverage.

use fastrand::Rng;

use super::{
    PartialStep, choose_partial_tests, generate_by_strategy, inputs_of, make_partial_suite, measure_suite, parse,
};
use crate::engine::strategy::Strategy;
use crate::lang::fault::Fault;
use crate::lang::spec::{Spec, Value};
use crate::test_support::random_spec::{enumerate_inputs, generate_random_spec};
use crate::test_support::seeds::get_seeds;
use crate::test_support::state_machines::LATCHED_COUNTER;
use crate::testgen::coverage::{CoverageStatus, Criterion};

#[test]
fn a_next_state_counts_only_up_to_the_last_step_that_asserts_a_result_of_it() {
    let spec = parse("input set: bool state on: bool = false next on = set effect lamp = on effect echo = not set");
    let count_pairs = |masks: [[bool; 2]; 3]| {
        let steps =
            [true, false, false].into_iter().zip(masks).map(|(set, mask)| (vec![Value::Bool(set)], mask.to_vec()));
        let suite = make_partial_suite(&spec, &[steps.collect()]);
        measure_suite(&spec, &suite, Criterion::Strategy(Strategy::Mcdc)).count_goals().met
    };
    assert_eq!(count_pairs([[true, true]; 3]), 3);
    assert_eq!(count_pairs([[false, true]; 3]), 1);
    assert_eq!(count_pairs([[true, true], [false, true], [false, true]]), 1);
    assert_eq!(count_pairs([[false, false], [false, false], [true, false]]), 1);
}

fn is_detected(spec: &Spec, fault: &Fault, test: &[PartialStep]) -> bool {
    let list_inputs = || test.iter().map(|(inputs, _)| inputs.clone());
    spec.run(list_inputs()).zip(fault.run(spec, list_inputs())).zip(test).any(|((original, mutant), (_, mask))| {
        let asserted = spec.results.iter().zip(mask).filter(|(_, is_asserted)| **is_asserted);
        asserted
            .map(|(&id, _)| &spec[id])
            .any(|result| original[result.root].differs_from(&mutant[result.root], result.tolerance.as_ref()))
    })
}

#[test]
fn fault_coverage_agrees_with_direct_evaluation_of_the_asserted_results() {
    let mut hidden_counts = [0, 0];
    for seed in get_seeds(15) {
        let (text, shape) =
            if seed % 5 == 0 { (LATCHED_COUNTER.to_owned(), [3, 6]) } else { (generate_random_spec(seed), [8, 1]) };
        let (spec, mut random) = (parse(&text), Rng::with_seed(seed));
        let mut valid_inputs = enumerate_inputs(&spec);
        valid_inputs.retain(|inputs| spec.run([inputs.clone()]).all(|step| step.illegal().is_none()));
        if valid_inputs.is_empty() {
            continue;
        }
        let tests = choose_partial_tests(&mut random, &spec, &valid_inputs, shape);
        let mut suite = make_partial_suite(&spec, &tests);
        let coverage = measure_suite(&spec, &suite, Criterion::Faults);
        for goal in &coverage.goals {
            let fault = goal.get_fault().unwrap();
            let first_test = tests.iter().position(|test| is_detected(&spec, fault, test));
            let credited =
                if let CoverageStatus::Met(step_indexes) = &goal.status { Some(step_indexes[0].test) } else { None };
            assert_eq!(credited, first_test, "{} in\n{text}", fault.describe(&spec));
            let mut kept = tests.iter().enumerate().filter(|(index, _)| !coverage.redundant.contains(index));
            assert_eq!(kept.any(|(_, test)| is_detected(&spec, fault, test)), first_test.is_some(), "{text}");
            let mut inputs = tests.iter().map(|test| Vec::from_iter(test.iter().map(|(inputs, _)| inputs.clone())));
            hidden_counts[usize::from(spec.has_state())] +=
                usize::from(first_test.is_none() && inputs.any(|steps| fault.is_detected_by(&spec, &steps)));
        }
        suite.tests.extend(coverage.supplied.tests);
        assert_eq!(measure_suite(&spec, &suite, Criterion::Faults).count_goals().missed, 0, "{text}");
    }
    assert!(!hidden_counts.contains(&0), "{hidden_counts:?}");
}

/// The rows that assert `e` come last, after enough distinct rows to trigger test set reduction.
#[test]
fn rows_that_do_not_assert_a_result_do_not_change_its_coverage() {
    let names = Vec::from_iter((0..12).map(|index| format!("a{index}")));
    let products = Vec::from_iter(names.chunks(2).map(|pair| pair.join(" and "))).join(" or ");
    let spec =
        parse(&format!("input {}: bool effect e = {products} effect f = {}", names.join(", "), names.join(" xor ")));
    for strategy in [Strategy::Mcdc, Strategy::MaskingMcdc, Strategy::Bor] {
        let useful =
            inputs_of(&generate_by_strategy(&spec, strategy)).into_iter().map(|inputs| vec![(inputs, vec![true; 2])]);
        let others = enumerate_inputs(&spec).into_iter().step_by(3).map(|inputs| vec![(inputs, vec![false, true])]);
        let mut tests: Vec<Vec<PartialStep>> = others.collect();
        let list_met_decisions = |tests: &[Vec<PartialStep>]| {
            let coverage = measure_suite(&spec, &make_partial_suite(&spec, tests), Criterion::Strategy(strategy));
            let met = coverage.goals.iter().filter(|goal| matches!(goal.status, CoverageStatus::Met(_)));
            (
                Vec::from_iter(met.map(|goal| spec[spec.find_enclosing_definition(goal.node).unwrap()].name.clone())),
                coverage.count_goals().missed,
            )
        };
        assert!(!list_met_decisions(&tests).0.contains(&"e".to_owned()), "{strategy}");
        tests.extend(useful);
        assert_eq!(list_met_decisions(&tests).1, 0, "{strategy}");
    }
}
