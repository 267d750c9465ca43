//! Bounds on the growth of the work for large decisions and large tables.

use std::collections::HashSet;

use fastrand::Rng;

use super::{build_strategy_options, cover, cover_classes, generate_by_strategy, parse};
use crate::engine::strategy::{McdcForm, Strategy, TestSteps, find_pairs_within_limit};
use crate::lang::fault::{FaultClasses, list_faults};
use crate::lang::spec::{Spec, Value};
use crate::test_support::growth::{LINEAR, QUADRATIC, assert_growth};
use crate::testgen::coverage::Criterion;
use crate::testgen::generation::generate;

fn paired(spec: &Spec, tests: &[Vec<Value>]) -> [usize; 2] {
    let tests: Vec<_> = tests.iter().map(std::slice::from_ref).map(TestSteps::with_all_asserted).collect();
    let pairs = find_pairs_within_limit(usize::MAX, spec, [McdcForm::UniqueCause, McdcForm::Masking], &tests).unwrap();
    pairs.map(|pairs| pairs.iter().filter(|entry| entry.pair.is_ok()).count())
}

#[test]
fn pairs_are_found_in_a_long_chain_of_else_if() {
    assert_growth(QUADRATIC, 1200, |length| {
        let chain: String = (1..=length).map(|index| format!("if x < {index} then {index} else ")).collect();
        let spec = parse(&format!("input x: int output y = {chain}0"));
        assert_eq!(
            paired(&spec, &Vec::from_iter((0..=length as i64).map(|x| vec![Value::Number(x.into())]))),
            [length; 2]
        );
    });
}

#[test]
fn pairs_are_found_at_every_level_of_a_deep_decision() {
    assert_growth(QUADRATIC, 1000, |depth| {
        let format_level = |index: usize| format!("input a{index}: bool let n{index} = n{} xor a{index}\n", index - 1);
        let spec = parse(&format!(
            "input n0: bool effect e = n{}\n{}",
            depth - 1,
            (1..depth).map(format_level).collect::<String>()
        ));
        // With a constant parity no cause has a pair, although each determines the decision, so every cause is tried in
        // every row.
        let build_inputs = |true_index: usize| Vec::from_iter((0..depth).map(|index| Value::Bool(index == true_index)));
        let mut tests = Vec::from_iter((0..depth).map(build_inputs));
        assert_eq!(paired(&spec, &tests), [0; 2]);
        tests.push(build_inputs(depth));
        assert_eq!(paired(&spec, &tests), [depth; 2]);
    });
}

#[test]
fn masking_mcdc_of_negated_causes_needs_no_solver() {
    let terms = Vec::from_iter((0..20).map(|index| format!("not a{index} and b{index}"))).join(" or ");
    let spec = Spec::from_expression(&terms).unwrap();
    assert_eq!(generate_by_strategy(&spec, Strategy::MaskingMcdc).usage.calls, 0);
}

#[test]
fn core_faults_in_a_long_sum_are_confirmed_with_linear_work() {
    assert_growth(LINEAR, 6000, |length| {
        let chain: String = (1..=length).map(|index| format!("let v{index} = v{} + 1\n", index - 1)).collect();
        let spec = parse(&format!("input v0: int output y = v{length}\n{chain}"));
        let coverage = cover_classes(&spec, &[vec![Value::Number(0.into())]], Criterion::Faults, FaultClasses::CORE);
        assert_eq!(coverage.get_fraction(), (3 * length, 3 * length));
    });
}

/// The useful rows come last, after thousands of distinct rows that the strategy cannot use.
#[test]
fn test_set_reduction_preserves_the_coverage_of_a_large_table() {
    assert_growth(LINEAR, 2500, |row_count| {
        let terms = Vec::from_iter((0..8).map(|index| format!("a{index} and b{index}"))).join(" or ");
        let (spec, mut random) = (Spec::from_expression(&terms).unwrap(), Rng::with_seed(1));
        let generate_masked_row = |_| Vec::from_iter((0..16).map(|index| Value::Bool(index < 4 || random.bool())));
        let redundant_rows = Vec::from_iter((0..row_count).map(generate_masked_row));
        for strategy in [Strategy::Mcdc, Strategy::MaskingMcdc, Strategy::Bor, Strategy::Bro] {
            let (criterion, mut useful) =
                (Criterion::Strategy(strategy), super::inputs_of(&generate_by_strategy(&spec, strategy)));
            let coverage = cover(&spec, &[&redundant_rows[..], &useful].concat(), criterion);
            assert!(coverage.meets_threshold(100.0) && coverage.redundant.len() >= redundant_rows.len(), "{strategy}");
            useful.truncate(useful.len() / 2);
            let (large_coverage, alone) =
                (cover(&spec, &[&redundant_rows[..], &useful].concat(), criterion), cover(&spec, &useful, criterion));
            assert!(!large_coverage.meets_threshold(100.0), "{strategy}");
            assert_eq!(large_coverage.supplied.tests.len(), alone.supplied.tests.len(), "{strategy}");
        }
    });
}

#[test]
fn a_fault_deep_in_a_long_chain_is_described_by_its_own_operands() {
    assert_growth(LINEAR, 10_000, |length| {
        let spec =
            Spec::from_expression(&Vec::from_iter((0..length).map(|index| format!("a{index}"))).join(" or ")).unwrap();
        let faults = list_faults(&spec, FaultClasses::DEFAULT).unwrap();
        let described: Vec<String> = faults.iter().map(|fault| fault.describe(&spec)).collect();
        let (left, right) = (length / 2 - 1, length / 2);
        assert!(described.contains(&format!("`… or a{left} or a{right}` were `(… or a{left}) and a{right}`")));
        assert_eq!(HashSet::<&String>::from_iter(&described).len(), faults.len());
    });
}

#[test]
fn unique_cause_mcdc_above_the_suite_size_limit_is_rejected_with_linear_work() {
    assert_growth(LINEAR, 20_000, |length| {
        let spec =
            Spec::from_expression(&Vec::from_iter((0..length).map(|index| format!("a{index}"))).join(" or ")).unwrap();
        let error = generate(&spec, &build_strategy_options(Strategy::Mcdc)).err().unwrap();
        assert!(error.to_string().contains("past the limit"), "{error}");
    });
}
