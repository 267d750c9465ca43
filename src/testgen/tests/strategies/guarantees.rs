//! The guarantee of each strategy, checked by brute force on all small expressions.

use std::collections::BTreeSet;

use super::family::{Formula, in_fixed_order, points, shapes, spec_of};
use super::{at_points, build_strategy_options, generate_by_strategy, inputs_of, parse, tells_apart};
use crate::base::number::Number;
use crate::engine::strategy::{Parameters, Strategy};
use crate::lang::spec::{Op, Relation, Spec, Value};
use crate::testgen::generation::{Options, generate};

/// Calls `check` on each singular expression of up to `max_variables` variables, with its mutants: every combination of
/// swapped operators and negated variables. By De Morgan's laws, these include the negation of any subexpression.
fn each_singular(max_variables: usize, mut check: impl FnMut(&Formula, usize, &[Formula])) {
    for variable_count in 1..=max_variables {
        for shape in shapes(&Vec::from_iter(0..variable_count), variable_count, true) {
            shape.iter().for_each(|formula| check(formula, variable_count, &shape));
        }
    }
}

#[test]
fn bor_detects_every_combination_of_operator_faults_with_two_more_tests_than_operators() {
    each_singular(4, |formula, variable_count, mutants| {
        for strategy in [Strategy::Bor, Strategy::BorMi] {
            let points = points(&formula.text, variable_count, strategy);
            assert!(tells_apart(points, formula, mutants), "{strategy}: {}", formula.text);
            assert!(points.count_ones() as usize <= variable_count - 1 + 2, "{strategy}: {}", formula.text);
        }
    });
}

#[test]
fn elmendorf_detects_every_combination_of_operator_faults_and_exhaustive_has_every_point() {
    each_singular(3, |formula, variable_count, mutants| {
        assert!(
            tells_apart(points(&formula.text, variable_count, Strategy::Elmendorf), formula, mutants),
            "{}",
            formula.text
        );
        assert_eq!(points(&formula.text, variable_count, Strategy::Exhaustive).count_ones(), 1 << variable_count);
    });
}

#[test]
fn mcdc_pairs_each_cause_of_a_singular_expression_with_one_more_test_than_causes() {
    for (variable_count, stride) in [(1, 1), (2, 1), (3, 1), (4, 1), (5, 13)] {
        for formula in in_fixed_order(variable_count).into_iter().step_by(stride) {
            let [unique, masking] =
                [Strategy::Mcdc, Strategy::MaskingMcdc].map(|strategy| points(&formula.text, variable_count, strategy));
            assert_eq!(unique.count_ones() as usize, variable_count + 1, "{}", formula.text);
            for bit in (0..variable_count).map(|variable| 1 << variable) {
                let decides = |point: &u32| (formula.table >> point ^ formula.table >> (point ^ bit)) & 1 == 1;
                let iter_deciding_points = |points: u32| {
                    (0..1 << variable_count).filter(decides).filter(move |point| points >> point & 1 == 1)
                };
                assert!(iter_deciding_points(unique).any(|point| unique >> (point ^ bit) & 1 == 1), "{}", formula.text);
                assert_eq!(
                    BTreeSet::from_iter(iter_deciding_points(masking).map(|point| point & bit)).len(),
                    2,
                    "{}",
                    formula.text
                );
            }
        }
    }
}

/// Returns the distinct value vectors, over `tests`, of the Boolean nodes whose operator satisfies `is_selected`.
fn outcomes(spec: &Spec, tests: &[Vec<Value>], is_selected: impl Fn(&Op) -> bool) -> BTreeSet<Vec<bool>> {
    let nodes: Vec<_> =
        spec.list_node_ids().filter(|&node| spec[node].ty.is_bool() && is_selected(&spec[node].op)).collect();
    let evaluate_nodes = |inputs: &Vec<Value>| {
        let evaluation = spec.evaluate(inputs.clone());
        nodes.iter().map(|&node| evaluation[node].truth().unwrap()).collect()
    };
    tests.iter().map(evaluate_nodes).collect()
}

#[test]
fn partition_and_the_branch_strategies_reach_exactly_their_required_outcomes() {
    for formula in in_fixed_order(3)
        .iter()
        .map(|formula| (formula, 3))
        .chain(in_fixed_order(4).iter().step_by(3).map(|formula| (formula, 4)))
    {
        let (text, variable_count) = (&formula.0.text, formula.1);
        let (spec, is_operator) = (spec_of(text, variable_count), |op: &Op| matches!(op, Op::And | Op::Or));
        let tests = inputs_of(&generate_by_strategy(&spec, Strategy::Partition));
        let feasible = outcomes(&spec, &at_points((1 << (1 << variable_count)) - 1, variable_count), is_operator);
        assert_eq!((tests.len(), outcomes(&spec, &tests, is_operator)), (feasible.len(), feasible), "{text}");

        let branch_outcomes =
            Vec::from_iter(outcomes(&spec, &inputs_of(&generate_by_strategy(&spec, Strategy::CompleteBranch)), |_| {
                true
            }));
        assert!(
            branch_outcomes.len() == 2 && branch_outcomes[0].iter().zip(&branch_outcomes[1]).all(|(a, b)| a != b),
            "{text}"
        );

        let points = points(text, variable_count, Strategy::Branch);
        assert_eq!((points.count_ones(), (points & formula.0.table).count_ones()), (2, 1), "{text}");
    }
}

/// Comparisons of `x0`, `x1`… with thresholds, combined left-associatively by `and` (true) or `or` (false).
#[derive(Clone)]
struct Predicate {
    comparisons: Vec<(Relation, i64)>,
    joints: Vec<bool>,
}

impl Predicate {
    fn all(size: usize, thresholds: &[i64]) -> Vec<Predicate> {
        let leaves: Vec<_> = Relation::ALL
            .into_iter()
            .flat_map(|relation| thresholds.iter().map(move |&threshold| (relation, threshold)))
            .collect();
        let mut predicates: Vec<_> =
            leaves.iter().map(|&leaf| Predicate { comparisons: vec![leaf], joints: Vec::new() }).collect();
        for _ in 1..size {
            let extend_predicate = |prefix: &Predicate, leaf, is_and| Predicate {
                comparisons: [&prefix.comparisons[..], &[leaf]].concat(),
                joints: [&prefix.joints[..], &[is_and]].concat(),
            };
            let pairs = predicates.iter().flat_map(|prefix| leaves.iter().map(move |&leaf| (prefix, leaf)));
            predicates = pairs
                .flat_map(|(prefix, leaf)| [true, false].map(|is_and| extend_predicate(prefix, leaf, is_and)))
                .collect();
        }
        predicates
    }

    fn tests(&self, options: &Options) -> Vec<Vec<i64>> {
        let mut leaves = self
            .comparisons
            .iter()
            .enumerate()
            .map(|(index, (relation, limit))| format!("x{index} {} {limit}", relation.get_symbol()));
        let first = leaves.next().unwrap();
        let join = |left, (leaf, &is_and)| format!("({left} {} {leaf})", if is_and { "and" } else { "or" });
        let spec = Spec::from_expression(&leaves.zip(&self.joints).fold(first, join)).unwrap();
        let to_integers =
            |inputs: &Vec<Value>| inputs.iter().map(|value| value.number().unwrap().to_i64().unwrap()).collect();
        inputs_of(&generate(&spec, options).unwrap()).iter().map(to_integers).collect()
    }

    fn holds(&self, test: &[i64]) -> bool {
        let mut truths =
            self.comparisons.iter().zip(test).map(|((relation, limit), x)| relation.is_satisfied_by(x.cmp(limit)));
        let first = truths.next().unwrap();
        truths
            .zip(&self.joints)
            .fold(first, |left, (right, &is_and)| if is_and { left && right } else { left || right })
    }
}

#[test]
fn bro_and_bre_detect_every_combination_of_relation_and_operator_faults_in_2n_plus_3_tests() {
    for (size, stride) in [(1, 1), (2, 1), (3, 7)] {
        let predicates = Predicate::all(size, &[0]);
        for (index, predicate) in predicates.iter().enumerate().step_by(stride) {
            for strategy in [Strategy::Bro, Strategy::Bre] {
                let tests = predicate.tests(&build_strategy_options(strategy));
                assert!(tests.len() <= 2 * (size - 1) + 3);
                let undistinguished = predicates
                    .iter()
                    .filter(|other| tests.iter().all(|test| other.holds(test) == predicate.holds(test)));
                assert_eq!(undistinguished.count(), 1, "{strategy}, {size} comparisons, number {index}");
            }
        }
    }
}

#[test]
fn bre_detects_one_threshold_moved_by_more_than_epsilon() {
    let parameters = Parameters { epsilon: Some(Number::integer(3)), ..Parameters::default() };
    for predicate in Predicate::all(2, &[50]) {
        let tests =
            predicate.tests(&Options { parameters: parameters.clone(), ..build_strategy_options(Strategy::Bre) });
        assert!(tests.iter().flatten().all(|x| (x - 50).abs() <= 3));
        for (leaf, shift) in [(0, -4), (0, 4), (1, -4), (1, 4)] {
            let mut moved = predicate.clone();
            moved.comparisons[leaf].1 += shift;
            assert!(tests.iter().any(|test| moved.holds(test) != predicate.holds(test)));
        }
    }
}

#[test]
fn relational_tests_each_comparison_below_at_and_above_its_threshold() {
    for predicate in Predicate::all(2, &[7]) {
        let tests = predicate.tests(&build_strategy_options(Strategy::Relational));
        assert!((0..2).all(|leaf| BTreeSet::from_iter(tests.iter().map(|test| test[leaf].cmp(&7))).len() == 3));
    }
}

#[test]
fn mi_has_the_true_and_near_false_points_of_an_irredundant_sum_for_every_function_of_three_variables() {
    // A product term is a mask of the variables that it fixes, and their values.
    let get_truth_table = |(fixed, values): (u32, u32)| {
        (0..8).filter(|point| point & fixed == values).map(|point| 1 << point).sum::<u32>()
    };
    let iter_literals = |fixed: u32| [1, 2, 4].into_iter().filter(move |bit| fixed & bit != 0);
    for function in 1..255_u32 {
        let format_minterm = |point: u32| {
            let literal_texts = [(1, "a"), (2, "b"), (4, "c")]
                .map(|(bit, name)| if point & bit == 0 { format!("not {name}") } else { name.into() });
            literal_texts.join(" and ")
        };
        let text =
            (0..8).filter(|point| function >> point & 1 == 1).map(format_minterm).collect::<Vec<_>>().join(" or ");
        let points = points(&text, 3, Strategy::Mi);
        let products = (0..8).flat_map(|fixed| (0..8).map(move |values| (fixed, values))).filter(|(f, v)| v & !f == 0);
        let implies = |product| get_truth_table(product) & !function == 0;
        let is_prime =
            |&(f, v): &(u32, u32)| implies((f, v)) && !iter_literals(f).any(|bit| implies((f & !bit, v & !bit)));
        let primes: Vec<(u32, u32)> = products.filter(is_prime).collect();
        let is_tested_cover = |chosen: u32| {
            let terms = || (0..primes.len()).filter(|term| chosen >> term & 1 == 1).map(|term| primes[term]);
            let sum_without = |omitted_term| {
                terms().filter(|&term| Some(term) != omitted_term).fold(0, |sum, term| sum | get_truth_table(term))
            };
            sum_without(None) == function
                && terms().all(|(f, v)| {
                    points & get_truth_table((f, v)) & !sum_without(Some((f, v))) != 0
                        && iter_literals(f).all(|bit| points & get_truth_table((f, v ^ bit)) & !function != 0)
                })
        };
        assert!((1..1 << primes.len()).any(is_tested_cover), "{text}");
    }
}

#[test]
fn a_case_that_a_range_excludes_makes_no_other_bro_constraint_infeasible() {
    let spec = parse("input x, y: int in [0..9]\neffect e = x > 0 or y > 0");
    let suite = generate_by_strategy(&spec, Strategy::Bro).suite();
    assert_eq!((suite.tests.len(), suite.infeasible.len()), (3, 2));
}

#[test]
fn bre_still_tests_two_thresholds_of_one_input() {
    let spec = parse("input x: int\neffect e = x < 10 or x > 90");
    let tests = inputs_of(&generate_by_strategy(&spec, Strategy::Bre));
    let values = BTreeSet::from_iter(tests.iter().map(|inputs| inputs[0].number().unwrap().to_i64().unwrap()));
    assert_eq!(Vec::from_iter(values), [9, 10, 11, 89, 90, 91]);
}
