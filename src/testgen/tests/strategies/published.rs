//! The worked examples and experiments of Tai, Vouk, Paradkar and Lu (1994), and of Paradkar, Tai and Vouk.

use super::family::{in_any_order, in_fixed_order, score, spec_of};
use super::{cover, generate_by_strategy, inputs_of, parse};
use crate::engine::strategy::Strategy;
use crate::lang::spec::{Spec, Value};
use crate::testgen::coverage::{CoverageStatus, Criterion, GoalKind};
use crate::testgen::generation::GoalStatus;

const THREE_COMPARISONS: &str = "input E1, E2, E3, E4, E5, E6: int\neffect e = E1 < E2 and E3 >= E4 or E5 == E6";

fn letters(spec: &Spec, strategy: Strategy) -> Vec<String> {
    let format_vector =
        |inputs: &Vec<Value>| inputs.iter().map(|value| if value.truth().unwrap() { 't' } else { 'f' }).collect();
    let mut vectors: Vec<String> = inputs_of(&generate_by_strategy(spec, strategy)).iter().map(format_vector).collect();
    vectors.sort();
    vectors
}

fn from_letters(vectors: &str) -> Vec<Vec<Value>> {
    vectors.split(' ').map(|vector| vector.chars().map(|letter| Value::Bool(letter == 't')).collect()).collect()
}

/// Parses space-separated tests of the three comparisons, each written as three relations, such as `<=>`.
fn from_signs(vectors: &str) -> Vec<Vec<Value>> {
    let build_operands =
        |relation: char| ["<=>".find(relation).unwrap() as i64, 1].map(|number| Value::Number(number.into()));
    vectors.split(' ').map(|vector| vector.chars().flat_map(build_operands).collect()).collect()
}

fn infeasible(spec: &Spec, strategy: Strategy) -> Vec<Vec<bool>> {
    let entries = generate_by_strategy(spec, strategy).suite().infeasible;
    entries.iter().map(|entry| entry.constraint.iter().map(|(_, truth)| *truth).collect()).collect()
}

#[test]
fn bor_needs_four_tests_and_either_published_set_is_credited() {
    let spec = spec_of("a and b or c", 3);
    assert_eq!(letters(&spec, Strategy::Bor), ["ftf", "ftt", "tff", "ttf"]);
    for set in ["ttf ftt ftf tff", "ttf tft ftf tff"] {
        let coverage = cover(&spec, &from_letters(set), Criterion::Strategy(Strategy::Bor));
        assert_eq!((coverage.get_fraction(), coverage.redundant.len()), ((4, 4), 0), "{set}");
    }
}

#[test]
fn elmendorf_needs_seven_tests() {
    let vectors = letters(&spec_of("a and b or c", 3), Strategy::Elmendorf);
    assert_eq!(vectors, ["fff", "fft", "ftf", "ftt", "tff", "tft", "ttf"]);
}

#[test]
fn partition_needs_three_tests_which_can_miss_a_swapped_operator() {
    let (spec, published) = (spec_of("a and b or c", 3), from_letters("ttf fft fff"));
    assert_eq!(letters(&spec, Strategy::Partition).len(), 3);
    assert_eq!(cover(&spec, &published, Criterion::Strategy(Strategy::Partition)).get_fraction(), (3, 3));
    let faults = cover(&spec, &published, Criterion::Faults).goals;
    let swapped = faults.iter().find(|goal| goal.describe(&spec) == "fails if `a and b` were `a or b`").unwrap();
    assert!(matches!(swapped.status, CoverageStatus::Missed(_)));
}

#[test]
fn all_true_and_all_false_satisfy_complete_branch() {
    let (spec, criterion) = (parse(THREE_COMPARISONS), Criterion::Strategy(Strategy::CompleteBranch));
    assert!(cover(&spec, &from_signs("<>= ><>"), criterion).meets_threshold(100.0));
    assert!(!cover(&spec, &from_signs("<>= >>>"), criterion).meets_threshold(100.0));
    assert_eq!(generate_by_strategy(&spec, Strategy::CompleteBranch).tests.len(), 2);
}

#[test]
fn three_tests_satisfy_relational_operator_and_miss_a_wrong_relation() {
    let (spec, tests) = (parse(THREE_COMPARISONS), from_signs("=>= <<< >=>"));
    assert_eq!(cover(&spec, &tests, Criterion::Strategy(Strategy::Relational)).get_fraction(), (9, 9));
    assert_eq!(generate_by_strategy(&spec, Strategy::Relational).tests.len(), 3);
    let faults = cover(&spec, &tests, Criterion::Faults).goals;
    let loosened = faults.iter().find(|goal| goal.describe(&spec) == "fails if `E1 < E2` were `E1 <= E2`").unwrap();
    assert!(matches!((&loosened.kind, &loosened.status), (GoalKind::Fault(_), CoverageStatus::Missed(_))));
}

#[test]
fn greater_and_equal_cannot_both_hold() {
    let spec = parse("input E1, E2: int\neffect e = E1 > E2 or E1 == E2");
    assert_eq!(infeasible(&spec, Strategy::Exhaustive), [[true, true]]);
}

#[test]
fn one_comparison_cannot_be_true_and_false() {
    let spec = parse("input E1, E2, E3, E4: int\neffect e = E1 < E2 and E3 >= E4 or E1 < E2");
    assert!(infeasible(&spec, Strategy::Bor).contains(&vec![true, true, false]));
}

#[test]
fn bor_requires_contradictory_values_of_one_cause_and_bor_mi_does_not() {
    let spec = parse("input X, Y, Z: int\neffect e = X > 10 and Y < 5 or not X > 10 and Z > 15");
    let suite = generate_by_strategy(&spec, Strategy::Bor).suite();
    let conflict: Vec<&str> = suite.infeasible[0].conflict.iter().map(|part| part.text.as_str()).collect();
    assert!(conflict.len() == 2 && conflict.iter().all(|text| text.contains("X > 10")), "{conflict:?}");
    assert!(
        generate_by_strategy(&spec, Strategy::BorMi)
            .constraint_statuses
            .iter()
            .all(|status| matches!(status, GoalStatus::Met { .. }))
    );
}

#[test]
fn bor_mi_has_five_constraints_where_mi_has_eight() {
    let spec = spec_of("a and (b and c or not b and d)", 4);
    assert_eq!(generate_by_strategy(&spec, Strategy::BorMi).plan.constraints.len(), 5);
    assert_eq!(generate_by_strategy(&spec, Strategy::Mi).plan.constraints.len(), 8);
}

#[test]
fn the_experiments_are_within_one_percentage_point_of_the_published_detection() {
    assert_eq!([3, 4, 5].map(|variables| in_fixed_order(variables).len()), [48, 352, 2880]);
    let (first, second) = (in_fixed_order(3), Vec::from_iter(in_any_order(4, true).into_iter().step_by(7)));
    for (formulas, variables, strategy, published) in [
        (&first, 3, Strategy::Bor, 99.3),
        (&first, 3, Strategy::CompleteBranch, 72.2),
        (&second, 4, Strategy::Bor, 99.73),
        (&second, 4, Strategy::Elmendorf, 100.0),
    ] {
        let (_, detection) = score(formulas, variables, strategy);
        assert!((detection - published).abs() < 1.0, "{strategy}: {detection}");
    }
}
