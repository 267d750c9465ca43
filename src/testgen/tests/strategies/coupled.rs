//! Specs whose causes share inputs, against brute force.

use fastrand::Rng;

use super::{build_strategy_options, cover, generate_by_strategy, inputs_of, parse, supplied};
use crate::engine::strategy::{NoPairReason, Strategy};
use crate::lang::spec::{DefinitionKind, NodeId, Spec, Value};
use crate::test_support::random_spec::enumerate_inputs;
use crate::test_support::seeds::get_seeds;
use crate::testgen::coverage::Criterion;
use crate::testgen::generation::{GoalStatus, Options, generate};

fn joined(random: &mut Rng, mut parts: Vec<String>) -> String {
    while parts.len() > 1 {
        let (right, index) = (parts.pop().unwrap(), random.usize(..parts.len()));
        let (negation, operator) = (["", "", "not "][random.usize(..3)], ["and", "or"][random.usize(..2)]);
        parts[index] = format!("({} {operator} {negation}{right})", parts[index]);
    }
    parts.remove(0)
}

/// Returns a spec with `cause_count` distinct causes over three inputs, of which `repeat_count` occur twice.
fn shared_spec(seed: u64, cause_count: usize, repeat_count: usize) -> String {
    let mut random = Rng::with_seed(seed);
    let forms = ["< 1", "< 2", "< 3", "< 4", "< 5", "== 2", "== 3"];
    let mut comparisons = ["x", "y", "z"].map(|input| forms.map(|form| format!("{input} {form}"))).concat();
    random.shuffle(&mut comparisons);
    let mut text = "input x, y, z: int in [0..5]\n".to_owned();
    for (index, comparison) in comparisons[..cause_count].iter().enumerate() {
        text += &format!("cause c{index} = {comparison}\n");
    }
    let mut leaves: Vec<String> = (0..cause_count).chain(0..repeat_count).map(|index| format!("c{index}")).collect();
    random.shuffle(&mut leaves);
    text + &format!("effect e = {}\n", joined(&mut random, leaves)) + ["", "assume x + y != 4"][random.usize(..2)]
}

fn legal_inputs(spec: &Spec) -> Vec<Vec<Value>> {
    enumerate_inputs(spec).into_iter().filter(|inputs| spec.evaluate(inputs.clone()).illegal().is_none()).collect()
}

fn causes(spec: &Spec) -> Vec<NodeId> {
    spec.definitions
        .iter()
        .filter(|definition| definition.kind == DefinitionKind::Cause)
        .map(|cause| cause.root)
        .collect()
}

/// The evaluation of one input: each cause's value, whether that cause determines the decision, and the decision.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Point {
    values: Vec<bool>,
    decides: Vec<bool>,
    outcome: bool,
}

fn point(spec: &Spec, inputs: &[Value]) -> Point {
    let (original, root) = (spec.evaluate(inputs.to_vec()), spec.list_result_roots().next().unwrap());
    let get_value = |node: NodeId| original[node].truth().unwrap();
    let evaluate_negated = |cause| {
        spec.evaluate_with_overrides(inputs.to_vec(), |node, _| (node == cause).then(|| Value::Bool(!get_value(cause))))
    };
    let decides = causes(spec).into_iter().map(|cause| evaluate_negated(cause)[root] != original[root]).collect();
    Point { values: causes(spec).into_iter().map(get_value).collect(), decides, outcome: get_value(root) }
}

fn is_pair(strategy: Strategy, cause: usize, a: &Point, b: &Point) -> bool {
    let count_differences = || a.values.iter().zip(&b.values).filter(|(a, b)| a != b).count();
    (a.values[cause] && !b.values[cause] && a.outcome != b.outcome)
        && if strategy == Strategy::Mcdc { count_differences() == 1 } else { a.decides[cause] && b.decides[cause] }
}

fn has_pair(strategy: Strategy, cause: usize, points: &[Point]) -> bool {
    points.iter().any(|a| points.iter().any(|b| is_pair(strategy, cause, a, b)))
}

#[test]
fn mcdc_has_a_pair_for_exactly_the_causes_that_can_have_one() {
    let (mut paired_count, mut coupled_count, mut unobservable_count) = (0, 0, 0);
    for seed in get_seeds(30) {
        let text = shared_spec(seed, 6, seed as usize % 3);
        let spec = parse(&text);
        let valid_inputs = legal_inputs(&spec);
        let mut points: Vec<Point> = valid_inputs.iter().map(|inputs| point(&spec, inputs)).collect();
        points.sort();
        points.dedup();
        let find_cause_index =
            |node| causes(&spec).iter().position(|&cause| cause == spec.resolve_references(node)).unwrap();
        for strategy in [Strategy::Mcdc, Strategy::MaskingMcdc] {
            let options = Options { minimize: seed % 2 == 0, budget: 0.02, ..build_strategy_options(strategy) };
            let generation = generate(&spec, &options).unwrap();
            assert_eq!(generation.find_independence_pairs().len(), 6);
            for entry in generation.find_independence_pairs() {
                let cause = find_cause_index(entry.cause);
                match entry.pair {
                    Ok(step_indexes) => {
                        let [a, b] =
                            step_indexes.map(|step_index| point(&spec, &generation.tests[step_index.test].steps[0]));
                        assert!(is_pair(strategy, cause, &a, &b), "{strategy}, c{cause} in\n{text}");
                        paired_count += 1;
                    }
                    Err(NoPairReason::Impossible(reason)) => {
                        assert!(!has_pair(strategy, cause, &points), "{strategy}, c{cause} in\n{text}");
                        assert_eq!(reason.contains("masking"), has_pair(Strategy::MaskingMcdc, cause, &points));
                        *if reason.contains("masking") { &mut coupled_count } else { &mut unobservable_count } += 1;
                    }
                    Err(reason) => panic!("{reason} in\n{text}"),
                }
            }
            let tests = Rng::with_seed(seed).choose_multiple(valid_inputs.iter().cloned(), 8);
            let test_points: Vec<Point> = tests.iter().map(|inputs| point(&spec, inputs)).collect();
            for entry in cover(&spec, &tests, Criterion::Strategy(strategy)).pairs {
                let expected =
                    [&test_points, &points].map(|points| has_pair(strategy, find_cause_index(entry.cause), points));
                assert_eq!(
                    [entry.pair.is_ok(), matches!(entry.pair, Ok(_) | Err(NoPairReason::Missing))],
                    expected,
                    "{text}"
                );
            }
        }
    }
    assert!(
        paired_count > 0 && coupled_count > 0 && unobservable_count > 0,
        "{paired_count}, {coupled_count}, {unobservable_count}"
    );
}

#[test]
fn a_cause_that_is_not_evaluated_is_not_compared() {
    let spec = parse("input n, d: int\neffect e = d == 0 or n / d > 2");
    for strategy in [Strategy::Mcdc, Strategy::MaskingMcdc] {
        let generation = generate_by_strategy(&spec, strategy);
        assert_eq!(generation.tests.len(), 3);
        assert_eq!(generation.find_independence_pairs().iter().filter(|entry| entry.pair.is_ok()).count(), 2);
    }
}

#[test]
fn bor_mi_exercises_every_observable_cause_and_bor_misses_many() {
    let (mut observable_count, mut missed_by_bor) = (0, 0);
    for seed in get_seeds(6) {
        let text = shared_spec(seed, 12, 0);
        let spec = parse(&text);
        let find_deciding_causes = |tests: Vec<Vec<Value>>| -> Vec<bool> {
            let points: Vec<Point> = tests.iter().map(|inputs| point(&spec, inputs)).collect();
            (0..12).map(|cause| points.iter().any(|point| point.decides[cause])).collect()
        };
        let possible = find_deciding_causes(legal_inputs(&spec));
        assert_eq!(find_deciding_causes(inputs_of(&generate_by_strategy(&spec, Strategy::BorMi))), possible, "{text}");
        observable_count += possible.iter().filter(|&&is_observable| is_observable).count();
        missed_by_bor += find_deciding_causes(inputs_of(&generate_by_strategy(&spec, Strategy::Bor)))
            .iter()
            .zip(&possible)
            .filter(|(a, b)| a != b)
            .count();
    }
    assert!(missed_by_bor * 4 > observable_count, "{missed_by_bor} of {observable_count}");
}

#[test]
fn joining_independent_parts_makes_no_bor_mi_constraint_infeasible() {
    const PARTS: [&str; 5] = [
        "(@ > 4 and @ > 2)",
        "(@ < 2 or @ < 6)",
        "(@ > 1 and @ < 5 or @ == 3)",
        "(@ > 6 or @ < 2 and @ > 4)",
        "(@ == 1 or @ == 7)",
    ];
    let count_infeasible = |expression: &str| {
        let spec = parse(&format!("input v0, v1, v2, v3: int\neffect e = {expression}"));
        generate_by_strategy(&spec, Strategy::BorMi)
            .constraint_statuses
            .iter()
            .filter(|&status| *status == GoalStatus::Impossible)
            .count()
    };
    let mut total = 0;
    for seed in get_seeds(20) {
        let mut random = Rng::with_seed(seed);
        let parts: Vec<String> =
            (0..4).map(|index| PARTS[random.usize(..5)].replace('@', &format!("v{index}"))).collect();
        // MI depends on the polarity of a subexpression, so no part is negated here.
        let combined = joined(&mut random, parts.clone()).replace("not ", "");
        assert_eq!(
            count_infeasible(&combined),
            parts.iter().map(|part| count_infeasible(part)).sum::<usize>(),
            "{combined}"
        );
        total += count_infeasible(&combined);
    }
    assert!(total > 0);
}

#[test]
fn every_strategy_covers_its_own_criterion_and_supplied_tests_complete_any_suite() {
    let mut completed_count = 0;
    let mixed = "input n, d: int in [0..3]\ninput p, q: bool\neffect e = (d == 0 or n div d > 1) xor p\n\
                 output o = if p then (if q and n > 1 then 1 else 2) else 3\neffect f = if q then p else n == 2";
    let texts = [mixed.to_owned(), "input x: int in [0..3]\noutput o = x + 1".to_owned(), shared_spec(1, 5, 2)];
    for (seed, text) in (0..).zip(texts) {
        let spec = parse(&text);
        for strategy in Criterion::list_strategies() {
            let generation = generate_by_strategy(&spec, strategy);
            assert!(generation.suite().undecided.is_empty(), "{strategy} in\n{text}");
            let criterion = Criterion::Strategy(strategy);
            assert_eq!(
                cover(&spec, &inputs_of(&generation), criterion).count_goals().missed,
                0,
                "{strategy} in\n{text}"
            );
            let mut tests = Rng::with_seed(seed).choose_multiple(legal_inputs(&spec), 3);
            let coverage = cover(&spec, &tests, criterion);
            // With infeasible constraints no complete BOR set exists, and added tests can make another set the nearest.
            if strategy.is_bor_family() && coverage.count_goals().impossible > 0 {
                continue;
            }
            tests.extend(supplied(&coverage));
            completed_count += usize::from(tests.len() > 3);
            assert_eq!(cover(&spec, &tests, criterion).count_goals().missed, 0, "{strategy} completed in\n{text}");
        }
    }
    assert!(completed_count > 0);
}
