//! The statuses of constraints and faults, and the conflicts, against brute force.

use std::collections::BTreeSet;

use crate::engine::strategy::Strategy;
use crate::lang::fault::FaultClasses;
use crate::lang::spec::{Spec, Value};
use crate::test_support::random_spec::{enumerate_inputs, generate_random_spec};
use crate::test_support::seeds::get_seeds;
use crate::testgen::generation::{GenerateError, Generation, GoalStatus, Options, generate};

fn list_valid_inputs(spec: &Spec) -> Vec<Vec<Value>> {
    enumerate_inputs(spec).into_iter().filter(|inputs| spec.evaluate(inputs.clone()).illegal().is_none()).collect()
}

fn assert_fault_statuses(generation: &Generation<'_>, valid_inputs: &[Vec<Value>], text: &str) {
    let spec = generation.spec;
    let evaluations: Vec<_> = valid_inputs.iter().map(|inputs| spec.evaluate(inputs.clone())).collect();
    for (fault, status) in generation.faults.iter().zip(&generation.fault_statuses) {
        let is_correct = match status {
            GoalStatus::Met { test, .. } => fault.is_detected_by(spec, &generation.tests[*test].steps),
            GoalStatus::Impossible => {
                // An input on which the mutated node keeps its value cannot detect the fault.
                let replacement = fault.build_replacement(spec);
                let mut activating = valid_inputs
                    .iter()
                    .zip(&evaluations)
                    .filter(|(_, evaluation)| evaluation.evaluate_expression(&replacement) != evaluation[fault.node]);
                !activating.any(|(inputs, _)| fault.is_detected_by(spec, std::slice::from_ref(inputs)))
            }
            _ => false,
        };
        assert!(is_correct, "{status:?} as if {} in\n{text}", fault.describe(spec));
    }
}

fn assert_constraint_statuses(generation: &Generation<'_>, valid_inputs: &[Vec<Value>], text: &str) {
    let spec = generation.spec;
    for (constraint, status) in generation.plan.constraints.iter().zip(&generation.constraint_statuses) {
        let parts = generation.plan.conditions.list_conjuncts(constraint.condition);
        let meets_constraint = |inputs: &Vec<Value>| {
            let evaluation = spec.evaluate(inputs.clone());
            parts.iter().all(|part| evaluation.evaluate_expression(&part.expression) != Value::Bool(!part.truth))
        };
        let is_correct = match status {
            GoalStatus::Met { test, .. } => meets_constraint(&generation.tests[*test].steps[0]),
            GoalStatus::Waived => generation.minimized && valid_inputs.iter().any(meets_constraint),
            GoalStatus::Impossible => !valid_inputs.iter().any(meets_constraint),
            _ => false,
        };
        assert!(is_correct, "{status:?} for {} in\n{text}", constraint.describe_purpose(spec));
    }
}

#[test]
fn every_fault_and_constraint_status_agrees_with_brute_force() {
    let (mut detected_count, mut equivalent_count, mut infeasible_count) = (0, 0, 0);
    let mut statuses_by_class = BTreeSet::new();
    for seed in get_seeds(24) {
        let text = generate_random_spec(seed);
        let spec = Spec::parse("random", &text).unwrap();
        let valid_inputs = list_valid_inputs(&spec);
        let options = Options {
            strategy: [Strategy::BorMi, Strategy::Bor, Strategy::Mi][seed as usize % 3],
            faults: if seed % 4 == 0 { FaultClasses::ALL } else { FaultClasses::DEFAULT },
            minimize: seed % 10 == 1,
            ..Options::default()
        };
        match generate(&spec, &options) {
            Err(GenerateError::Spec(diagnostics)) => assert!(valid_inputs.is_empty(), "{diagnostics}"),
            Err(error) => panic!("{error} in\n{text}"),
            Ok(generation) => {
                assert!(generation.tests.iter().all(|test| valid_inputs.contains(&test.steps[0])), "{text}");
                assert_fault_statuses(&generation, &valid_inputs, &text);
                assert_constraint_statuses(&generation, &valid_inputs, &text);
                detected_count +=
                    generation.fault_statuses.iter().filter(|status| matches!(status, GoalStatus::Met { .. })).count();
                equivalent_count +=
                    generation.fault_statuses.iter().filter(|status| **status == GoalStatus::Impossible).count();
                let statuses = generation.faults.iter().zip(&generation.fault_statuses);
                statuses_by_class
                    .extend(statuses.map(|(fault, status)| (fault.class, *status == GoalStatus::Impossible)));
                infeasible_count += generation.conflicts.len();
            }
        }
    }
    assert!(
        detected_count > 500 && equivalent_count > 500 && infeasible_count > 20,
        "{detected_count} {equivalent_count} {infeasible_count}"
    );
    for class in FaultClasses::DEFAULT.iter().filter(|&class| !FaultClasses::CORE.contains(class)) {
        assert!(
            [true, false].iter().all(|&is_equivalent| statuses_by_class.contains(&(class, is_equivalent))),
            "{class:?}"
        );
    }
}

/// Returns a `cases` table over `x` and `y`, optionally shuffled, with repeated constant and computed values.
fn random_table(random: &mut fastrand::Rng) -> String {
    let mut rules = Vec::new();
    for y in 0..2 {
        let mut low = 0;
        while low < 30 {
            let (high, value) = (low + random.u8(1..4), ["1", "2", "2.5", "x", "x / 2"][random.usize(..5)]);
            rules.push(format!("when x in [{low}..{high}) and y == {y} then {value}"));
            low = high;
        }
    }
    if random.bool() {
        random.shuffle(&mut rules);
    }
    format!("input x: int in [0..30) input y: int in [0..1] output fee = cases {} end", rules.join("\n"))
}

/// Returns a spec with a sum of 11 terms and a count of 12 conditions, over three inputs.
fn random_score(random: &mut fastrand::Rng) -> String {
    let mut generate_condition = || format!("{} > {}", ["x", "y", "z", "x + y"][random.usize(..4)], random.u8(..4));
    let counted: Vec<String> = (0..12).map(|_| generate_condition()).collect();
    let points: Vec<String> =
        (1..12).map(|points| format!("(if {} then {points} else z)", generate_condition())).collect();
    let (counted, points, threshold) = (counted.join(", "), points.join(" + "), random.u8(2..10));
    format!(
        "input x, y, z: int in [0..3] effect many = count({counted}) >= {threshold} effect high = {points} > 4{threshold}"
    )
}

#[test]
fn statuses_agree_with_brute_force_on_specs_large_enough_for_context_simplification() {
    for seed in get_seeds(4) {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = if seed % 2 == 0 { random_table(&mut random) } else { random_score(&mut random) };
        let spec = Spec::parse("random", &text).unwrap();
        let (generation, valid_inputs) = (generate(&spec, &Options::default()).unwrap(), list_valid_inputs(&spec));
        assert_fault_statuses(&generation, &valid_inputs, &text);
        assert_constraint_statuses(&generation, &valid_inputs, &text);
        assert!(generation.fault_statuses.contains(&GoalStatus::Impossible), "{text}");
    }
}

#[test]
fn every_conflict_is_a_minimal_unsatisfiable_set() {
    let mut conflict_count = 0;
    for seed in get_seeds(25) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut generate_cause = || {
            let (term, relation) =
                (["x", "x", "y", "x + y", "x - y"][random.usize(..5)], ["<", "<=", "==", ">"][random.usize(..4)]);
            format!("{term} {relation} {}", random.i32(-2..=4))
        };
        let [a, b, c, d, e, f] = std::array::from_fn(|_| generate_cause());
        let text = format!(
            "input x, y: int in [-1..3]\nassume {a} or x != y\neffect r = ({b} or {c}) and {d} or {e} and not {f}"
        );
        let spec = Spec::parse("random", &text).unwrap();
        let strategy = if seed % 2 == 0 { Strategy::Bor } else { Strategy::BorMi };
        let suite =
            generate(&spec, &Options { strategy, faults: FaultClasses::NONE, ..Options::default() }).unwrap().suite();
        for entry in &suite.infeasible {
            // Parses the conflict's parts as a separate spec, over a range much wider than any constant.
            let effects: String = entry
                .conflict
                .iter()
                .enumerate()
                .map(|(index, part)| format!("effect p{index} = {}\n", part.text))
                .collect();
            let parts = Spec::parse("conflict", &format!("input x, y: int in [-11..11]\n{effects}")).unwrap();
            let list_violated_parts =
                |inputs| parts.evaluate(inputs).results().map(|value| *value == Value::Bool(false)).collect::<Vec<_>>();
            let patterns: Vec<Vec<bool>> = enumerate_inputs(&parts).into_iter().map(list_violated_parts).collect();
            let count = entry.conflict.len();
            assert!(!patterns.contains(&vec![false; count]), "the conflict is satisfiable:\n{effects}");
            for violated_index in 0..count {
                assert!(
                    patterns.contains(&(0..count).map(|index| index == violated_index).collect()),
                    "the conflict is unsatisfiable without p{violated_index}:\n{effects}"
                );
            }
            conflict_count += 1;
        }
    }
    assert!(conflict_count > 30, "{conflict_count}");
}

/// Returns the minimum number of inputs that detect every detectable fault, by enumerating all subsets.
fn least_by_brute_force(generation: &Generation<'_>) -> u32 {
    let inputs = enumerate_inputs(generation.spec);
    let detectors = generation.faults.iter().map(|fault| {
        let detects = |index: &usize| fault.is_detected_by(generation.spec, &inputs[*index..=*index]);
        (0..inputs.len()).filter(detects).fold(0_u32, |set, index| set | 1 << index)
    });
    let detectors: Vec<u32> = detectors.filter(|&set| set != 0).collect();
    let covers = (0..1_u32 << inputs.len()).filter(|chosen| detectors.iter().all(|set| set & chosen != 0));
    covers.map(u32::count_ones).min().unwrap()
}

#[test]
fn minimizing_reaches_the_minimum_suite_size_of_small_expressions() {
    let mut proved_count = 0;
    for text in [
        "a and b or c and d",
        "(a or b) and (c xor d)",
        "a and not b or b and c or not a and d",
        "a and (b or c and not d)",
    ] {
        let spec = Spec::from_expression(text).unwrap();
        let generation = generate(&spec, &Options { minimize: true, budget: 0.1, ..Options::default() }).unwrap();
        assert_eq!(generation.tests.len() as u32, least_by_brute_force(&generation), "{text}");
        proved_count += usize::from(generation.least);
    }
    assert!(proved_count > 0);
}

#[test]
fn independent_causes_need_no_solver_call() {
    let spec = Spec::from_expression("(a > 1 or b < 2) and c >= 3 or d <= 4 and not (e > 5 or f == 6)").unwrap();
    assert_eq!(generate(&spec, &Options::default()).unwrap().usage.calls, 0);
}

#[test]
fn every_fault_in_a_chain_of_ten_thousand_definitions_is_detected() {
    let chain: String = (1..=10_000).map(|n| format!("let v{n} = v{} + 1\n", n - 1)).collect();
    let spec = Spec::parse("chain", &format!("input v0: int\n{chain}effect e = v10000 > 0")).unwrap();
    let generation = generate(&spec, &Options { faults: FaultClasses::CORE, ..Options::default() }).unwrap();
    assert!(
        generation.faults.len() > 30_000
            && generation.fault_statuses.iter().all(|status| matches!(status, GoalStatus::Met { .. }))
    );
}
