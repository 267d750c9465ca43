//! Tests of the terminal decision table.

use crate::report::format_decision_table;
use crate::suite::file::{Cell, Step, Suite, Test};
use crate::test_support::samples::parse_suite;
use crate::test_support::sealed_suite::build_sealed_suite;

const SUITE: &str = "title: Boiler
tests:
  - {purpose: [Just below the low mark], requirements: [SR-1], inputs: {water_level: 19999, the_pump_has_failed: false}, expect: {shutdown: true}}
  - {inputs: {water_level: 20000, the_pump_has_failed: true}, expect: {shutdown: false}}
infeasible:
  - {purpose: Both marks, constraint: {low: true, high: true}, conflict: [v < 1, v > 2], conflict_lines: [4, 5]}
undecided:
  - {goal: x * x == 2, line: 7, reason: The budget ran out}";

#[test]
fn suite_within_the_width_has_one_row_per_test() {
    let expected = "\
Boiler

    water_level  the_pump_has_failed │ shutdown
─────────────────────────────────────┼─────────
T1        19999                    F │        T
T2        20000                    T │        F

T1  Just below the low mark [SR-1]

Infeasible (1)
  - Both marks
    wants: low is true, high is true
    but these cannot all hold:
      line 4: v < 1
      line 5: v > 2

Undecided (1)
  - line 7: x * x == 2
    The budget ran out
";
    assert_eq!(format_decision_table(&parse_suite(SUITE), 80), expected);
}

#[test]
fn suite_exceeding_the_width_has_one_column_per_test() {
    assert!(format_decision_table(&parse_suite(SUITE), 40).contains("\nwater_level          19999  20000\n"));
}

#[test]
fn grid_is_omitted_for_four_hundred_inputs() {
    let step = Step { inputs: vec![Cell::Bool(true); 400], expect: Vec::new() };
    let test = Test { purpose: vec!["Why".into()], steps: vec![step], ..Test::default() };
    let inputs = (0..400).map(|index| format!("x{index}")).collect();
    let table = format_decision_table(&Suite { inputs, tests: vec![test; 250], ..Suite::default() }, 80);
    assert!(table.starts_with("400 inputs by 250 tests") && table.contains("200 more") && table.lines().count() < 60);
}

#[test]
fn table_contains_no_control_characters() {
    assert!(!format_decision_table(&build_sealed_suite(true), 100).replace('\n', "").contains(char::is_control));
}
