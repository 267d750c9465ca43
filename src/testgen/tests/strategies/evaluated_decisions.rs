//! A decision counts only if it is evaluated in computing an asserted result.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::{PartialStep, choose_partial_tests, generate_by_strategy, make_partial_suite, measure_suite, parse};
use crate::engine::strategy::{NoPairReason, Strategy};
use crate::lang::spec::{Evaluation, NodeId, Op, Spec, Value};
use crate::test_support::random_spec::enumerate_inputs;
use crate::test_support::seeds::get_seeds;
use crate::testgen::coverage::{CoverageStatus, Criterion};
use crate::testgen::generation::GoalStatus;

#[test]
fn a_later_rule_whose_condition_is_undefined_is_not_evaluated() {
    let spec = parse(
        "input n, d: int in [0..3] input p: bool
        output y = cases when d == 0 then 0 when n / d > 1 then (if p then 1 else 2) else 3 end",
    );
    let make_test = |p| vec![(vec![Value::Number(1.into()), Value::Number(0.into()), Value::Bool(p)], vec![true])];
    let suite = make_partial_suite(&spec, &[make_test(true), make_test(false)]);
    assert_eq!(measure_suite(&spec, &suite, Criterion::Strategy(Strategy::Branch)).count_goals().met, 1);
    assert_eq!(measure_suite(&spec, &suite, Criterion::Strategy(Strategy::Mcdc)).count_goals().met, 0);
}

/// Returns a spec of numeric definitions that use each other under conditions, each of which is a single cause.
fn make_random_spec(random: &mut Rng) -> String {
    let mut text = "input p, q, r: bool input x: int in [0..3] let v0 = x\n".to_owned();
    for index in 1..7 {
        let [a, b, c] = [(); 3].map(|()| format!("v{}", random.usize(..index)));
        let condition = random.choice(["p", "q", "r", "x > 1", "x == 2"]).unwrap();
        let body = match random.u8(..5) {
            0 => format!("{a} + {b}"),
            1 => {
                format!("cases when x == 0 then {a} when x == 3 then {b} else {c} + (if {condition} then 1 else 0) end")
            }
            2 => format!("if {condition} then {a} * 2 + {a} else 0"),
            _ => format!("if {condition} then {a} else {b}"),
        };
        text += &format!("{} v{index} = {body}\n", if index > 4 { "output" } else { "let" });
    }
    text
}

/// For each condition of an `if` or a rule, the values that it has when it is evaluated.
type Outcomes = BTreeMap<NodeId, BTreeSet<bool>>;

/// Records the outcomes under `node`, by a recursive interpreter that evaluates only the taken branch.
fn trace_conditions(step: &Evaluation<'_>, node: NodeId, outcomes: &mut Outcomes) {
    let spec: &Spec = step.spec;
    let (branches, otherwise) = match (&spec[node].op, &spec[node].operands[..]) {
        (Op::If, &[condition, then, otherwise]) => (vec![[condition, then]], otherwise),
        (Op::Rule { .. }, _) => spec.list_case_rules(node),
        (_, operands) => return operands.iter().for_each(|&operand| trace_conditions(step, operand, outcomes)),
    };
    let mut taken = otherwise;
    for [condition, value] in branches {
        let holds = step[condition] == Value::Bool(true);
        outcomes.entry(condition).or_default().insert(holds);
        taken = if holds { value } else { taken };
    }
    trace_conditions(step, taken, outcomes);
}

fn trace_tests(spec: &Spec, steps: impl IntoIterator<Item = PartialStep>) -> Outcomes {
    let mut outcomes = Outcomes::new();
    for (inputs, mask) in steps {
        let step = spec.evaluate(inputs);
        let asserted = spec.list_result_roots().zip(mask).filter(|(_, is_asserted)| *is_asserted);
        asserted.for_each(|(root, _)| trace_conditions(&step, root, &mut outcomes));
    }
    outcomes
}

fn has_pair(outcomes: &Outcomes, decision: NodeId) -> bool {
    outcomes.get(&decision).is_some_and(|values| values.len() == 2)
}

#[test]
fn generation_covers_exactly_the_feasible_pairs_and_branches_of_evaluated_decisions() {
    let mut impossible_count = 0;
    for seed in get_seeds(40) {
        let text = make_random_spec(&mut Rng::with_seed(seed));
        let spec = parse(&text);
        let possible = trace_tests(&spec, enumerate_inputs(&spec).into_iter().map(|inputs| (inputs, vec![true; 2])));
        for strategy in [Strategy::Mcdc, Strategy::MaskingMcdc, Strategy::Branch, Strategy::BorMi] {
            let generation = generate_by_strategy(&spec, strategy);
            let steps = generation.tests.iter().map(|test| (test.steps[0].clone(), vec![true; 2]));
            let reached = trace_tests(&spec, steps);
            assert!(
                possible.keys().all(|&decision| has_pair(&reached, decision) == has_pair(&possible, decision)),
                "{strategy}:\n{text}"
            );
            assert!(strategy != Strategy::Branch || reached == possible, "{text}");
            assert!(
                generation
                    .constraint_statuses
                    .iter()
                    .all(|status| matches!(status, GoalStatus::Met { .. } | GoalStatus::Impossible))
            );
            for entry in generation.find_independence_pairs() {
                let is_impossible = matches!(entry.pair, Err(NoPairReason::Impossible(_)));
                assert_eq!([entry.pair.is_ok(), !is_impossible], [has_pair(&possible, entry.decision); 2], "{text}");
                impossible_count += usize::from(is_impossible);
            }
        }
    }
    assert!(impossible_count > 0);
}

#[test]
fn coverage_credits_exactly_the_decisions_that_are_evaluated_for_an_asserted_result() {
    let mut pair_counts = [0, 0];
    for seed in get_seeds(40) {
        let mut random = Rng::with_seed(seed);
        let text = make_random_spec(&mut random);
        let spec = parse(&text);
        let tests = choose_partial_tests(&mut random, &spec, &enumerate_inputs(&spec), [seed as usize % 30 + 2, 1]);
        let (suite, outcomes) = (make_partial_suite(&spec, &tests), trace_tests(&spec, tests.concat()));
        let possible = trace_tests(&spec, enumerate_inputs(&spec).into_iter().map(|inputs| (inputs, vec![true; 2])));
        for strategy in [Strategy::Mcdc, Strategy::MaskingMcdc, Strategy::Branch, Strategy::Bor] {
            let coverage = measure_suite(&spec, &suite, Criterion::Strategy(strategy));
            for entry in &coverage.pairs {
                assert_eq!(entry.pair.is_ok(), has_pair(&outcomes, entry.decision), "{strategy}:\n{text}");
                pair_counts[usize::from(entry.pair.is_ok())] += 1;
            }
            if strategy == Strategy::Branch && !possible.is_empty() {
                assert_eq!(coverage.count_goals().missed == 0, outcomes == possible, "{text}");
                let mut met = coverage.goals.iter().filter(|goal| matches!(goal.status, CoverageStatus::Met(_)));
                assert!(met.all(|goal| outcomes.contains_key(&goal.node)), "{text}");
            }
            let mut completed = suite.clone();
            completed.tests.extend(coverage.supplied.tests);
            assert_eq!(
                measure_suite(&spec, &completed, coverage.criterion).count_goals().missed,
                0,
                "{strategy}:\n{text}"
            );
        }
    }
    assert!(!pair_counts.contains(&0));
}
