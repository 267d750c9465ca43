//! BOR_cov accepts every BOR set, and no set that lacks BOR's guarantee.

use fastrand::Rng;

use super::family::{shapes, spec_of};
use super::{at_points, cover, parse, supplied, tells_apart};
use crate::engine::strategy::Strategy;
use crate::lang::spec::Value;
use crate::test_support::seeds::get_seeds;
use crate::testgen::coverage::Criterion;

const BOR: Criterion = Criterion::Strategy(Strategy::Bor);

/// Returns a random expression over `variables`, with its false and true sets by the published BOR rules. Every choice
/// that the rules leave open is random.
fn random_bor_set(random: &mut Rng, variables: std::ops::Range<usize>) -> (String, [Vec<Vec<Value>>; 2]) {
    let (text, mut sets) = if variables.len() == 1 {
        (format!("v{}", variables.start), [false, true].map(|truth| vec![vec![Value::Bool(truth)]]))
    } else {
        let (split_index, noncontrolling) = (random.usize(variables.start + 1..variables.end), random.usize(..2));
        let ((a, mut left), (b, mut right)) =
            (random_bor_set(random, variables.start..split_index), random_bor_set(random, split_index..variables.end));
        let size = left[noncontrolling].len().max(right[noncontrolling].len());
        for set in [&mut left[noncontrolling], &mut right[noncontrolling]] {
            (set.len()..size).for_each(|_| set.push(set[random.usize(..set.len())].clone()));
            random.shuffle(set);
        }
        let mut sets = [Vec::new(), Vec::new()];
        sets[noncontrolling]
            .extend(left[noncontrolling].iter().zip(&right[noncontrolling]).map(|(a, b)| [&a[..], b].concat()));
        sets[1 - noncontrolling]
            .extend(left[1 - noncontrolling].iter().map(|a| [&a[..], &right[noncontrolling][0]].concat()));
        sets[1 - noncontrolling]
            .extend(right[1 - noncontrolling].iter().map(|b| [&left[noncontrolling][0][..], b].concat()));
        (format!("({a} {} {b})", ["or", "and"][noncontrolling]), sets)
    };
    if random.u8(..4) > 0 {
        return (text, sets);
    }
    sets.reverse();
    (format!("(not {text})"), sets)
}

fn over_booleans(count: usize, text: &str) -> String {
    format!("input {}: bool\neffect e = {text}", Vec::from_iter((0..count).map(|index| format!("v{index}"))).join(", "))
}

#[test]
fn every_bor_set_is_complete_and_misses_one_test_after_one_is_removed() {
    for seed in get_seeds(63) {
        let (mut random, count) = (Rng::with_seed(seed), 2 + seed as usize % 9);
        let (text, sets) = random_bor_set(&mut random, 0..count);
        let (spec, mut tests) = (parse(&over_booleans(count, &text)), sets.concat());
        random.shuffle(&mut tests);
        assert_eq!(cover(&spec, &tests, BOR).get_fraction(), (tests.len(), tests.len()), "{text}");
        tests.pop();
        assert_eq!(cover(&spec, &tests, BOR).get_fraction(), (tests.len(), tests.len() + 1), "{text}, seed {seed}");
    }
}

#[test]
fn the_non_redundant_and_supplied_tests_together_have_the_bor_guarantee() {
    let shapes = shapes(&[0, 1, 2, 3], 4, true);
    for seed in get_seeds(100) {
        let mut random = Rng::with_seed(seed);
        let shape = &shapes[random.usize(..shapes.len())];
        let formula = &shape[random.usize(..shape.len())];
        let (spec, tests) = (spec_of(&formula.text, 4), at_points(random.u32(..1 << 16), 4));
        let coverage = cover(&spec, &tests, BOR);
        let needed = (0..tests.len()).filter(|test| !coverage.redundant.contains(test)).map(|test| tests[test].clone());
        let completed: Vec<_> = needed.chain(supplied(&coverage)).collect();
        let points = (0..16).map(|point| 1 << point).filter(|&bit| completed.contains(&at_points(bit, 4)[0])).sum();
        assert!(tells_apart(points, formula, shape), "{}, seed {seed}", formula.text);
        assert!(cover(&spec, &completed, BOR).meets_threshold(100.0), "{}, seed {seed}", formula.text);
    }
}

#[test]
fn a_masking_mcdc_set_need_not_be_a_bor_set() {
    let spec = spec_of("(a or b) and (c or d)", 4);
    // The bits of a point are `dcba`. The mutant `(not a and b) or (c and not d)` also passes these tests.
    let tests = at_points([0b0101, 0b1010, 0b1000, 0b0001].map(|point| 1 << point).iter().sum(), 4);
    assert!(cover(&spec, &tests, Criterion::Strategy(Strategy::MaskingMcdc)).meets_threshold(100.0));
    assert!(!cover(&spec, &tests, BOR).meets_threshold(100.0));
}

#[test]
fn the_published_example_of_372_tests_has_the_published_coverage() {
    let text = Vec::from_iter((0..336).map(|index| format!("v{index}"))).join(" or ");
    let build_inputs =
        |true_indexes: &[usize]| Vec::from_iter((0..336).map(|index| Value::Bool(true_indexes.contains(&index))));
    let useful = (0..312).map(|index| build_inputs(&[index])).chain([build_inputs(&[])]);
    let tests: Vec<_> = useful.chain((0..59).map(|index| build_inputs(&[index, index + 1]))).collect();
    let spec = parse(&over_booleans(336, &text));
    let coverage = cover(&spec, &tests, BOR);
    assert_eq!((coverage.ids.len(), coverage.redundant.len(), coverage.supplied.tests.len()), (372, 59, 24));
    assert_eq!((coverage.get_percent() * 10.0).floor(), 928.0);
}
