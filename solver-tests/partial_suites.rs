//! Only the results that a test asserts count toward coverage, in `borgen coverage` and `borgen report`.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::state_machines::LATCHED_COUNTER;

const TWO_EFFECTS: &str =
    "input level: int in [0..1000] effect high [R-1] = level > 100\neffect low [R-2] = level < 10";

const PARTIAL_SUITE: &str = "tests:
  - {inputs: {level: 0}, expect: {high: false}}
  - {inputs: {level: 9}, expect: {high: false}}
  - {inputs: {level: 10}, expect: {high: false}}
  - {inputs: {level: 100}, expect: {high: false}}
  - {inputs: {level: 101}, expect: {high: true, low: false}}
  - {inputs: {level: 500}, expect: {high: true}}
";

fn make_directory(spec: &str, file_name: &str, tests: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("s.ceg", spec);
    directory.write(file_name, tests);
    directory
}

/// Faults are those of the core classes, for which the tests of this file were written.
fn measure_by_criterion(directory: &TestDirectory, tests: &str, criterion: &str) -> CommandOutput {
    let faults: &[&str] = if criterion == "faults" { &["--faults", "core"] } else { &[] };
    directory
        .run_borgen(&[&["coverage", "s.ceg", tests, "--criterion", criterion, "--format", "json"], faults].concat())
}

#[test]
fn a_result_that_is_never_asserted_true_is_missed_by_every_criterion_and_in_the_report() {
    let directory = make_directory(TWO_EFFECTS, "t.yaml", PARTIAL_SUITE);
    for criterion in ["faults", "mcdc", "masking-mcdc", "bor", "bor-mi", "branch"] {
        let output = measure_by_criterion(&directory, "t.yaml", criterion);
        let report = output.assert_status(1).parse_json();
        let missed = report["goals"].as_array().unwrap().iter().filter(|goal| goal["end"] == "missed");
        let lines = BTreeSet::from_iter(missed.map(|goal| goal["line"].as_u64().unwrap()));
        assert_eq!(lines, BTreeSet::from([2]), "{criterion}");
        assert!(report["supplied"]["tests"].as_array().unwrap().iter().any(|test| test["expect"]["low"] == true));
        assert_eq!(report["measured_on"], "expectations");
    }
    let output = directory.run_borgen(&["report", "s.ceg", "t.yaml", "--faults", "core", "--format", "json"]);
    let report = output.assert_status(1).assert_stderr_contains("The suite is incomplete").parse_json();
    assert_eq!(report["summary"]["tiles"][4]["figure"], "1 of 2");
    assert_eq!(report["requirements"][0]["missed_faults"], 0);
    assert_eq!(report["requirements"][1]["tests"], json!(["T5"]));
}

#[test]
fn seeds_that_omit_results_give_a_complete_suite() {
    let directory = make_directory(TWO_EFFECTS, "t.yaml", PARTIAL_SUITE);
    directory.run_borgen(&["generate", "s.ceg", "--seed-tests", "t.yaml", "-o", "out.yaml"]).assert_status(0);
    directory.run_borgen(&["coverage", "s.ceg", "out.yaml"]).assert_status(0).assert_stdout_contains("100%");
}

#[test]
fn a_table_is_measured_on_inputs_only_if_no_row_has_an_expectation() {
    let rows = "0,\n9,\n10,\n100,\n101,\n500,\n".repeat(1000);
    let directory = make_directory(TWO_EFFECTS, "inputs.csv", &format!("level,high\n{rows}"));
    // The only expected value comes after several batches of rows.
    directory.write("late.csv", format!("level,high\n{rows}101,true\n"));
    for criterion in ["faults", "mcdc", "branch"] {
        let measure_table = |table| measure_by_criterion(&directory, table, criterion);
        let report = measure_table("inputs.csv")
            .assert_status(0)
            .assert_stdout_contains("the inputs were measured")
            .parse_json();
        assert_eq!((&report["measured_on"], &report["percent"]), (&json!("inputs"), &json!(100.0)));
        let report = measure_table("late.csv").assert_status(1).parse_json();
        let met = Vec::from_iter(report["goals"].as_array().unwrap().iter().filter(|goal| goal["end"] == "met"));
        assert!(met.iter().all(|goal| goal["tests"] == json!(["row 6002"])) && met.is_empty() == (criterion == "mcdc"));
    }
}

#[test]
fn a_constraint_that_two_results_share_needs_both_asserted() {
    let spec = "input x: int effect high = x > 5 effect ok = x <= 5";
    for (table, status) in [("9,1,\n0,0,\n", 1), ("9,1,\n0,0,\n8,,0\n1,,1\n", 0)] {
        let directory = make_directory(spec, "t.csv", &format!("x,high,ok\n{table}"));
        let output =
            directory.run_borgen(&["coverage", "s.ceg", "t.csv", "--criterion", "branch"]).assert_status(status);
        assert_eq!(output.stdout.contains("ok is true"), status == 1, "{}", output.stdout);
    }
}

#[test]
fn a_generated_suite_that_omits_single_results_is_not_stale_but_one_that_lacks_a_new_result_is() {
    let directory = make_directory(LATCHED_COUNTER, "t.json", "");
    let mut suite = directory.run_borgen(&["generate", "s.ceg", "--format", "json"]).assert_status(0).parse_json();
    let mut copy = suite["tests"][0].clone();
    copy["id"] = "copy".into();
    copy["steps"][0]["expect"].as_object_mut().unwrap().remove("shown");
    suite["tests"].as_array_mut().unwrap().insert(0, copy);
    directory.write("t.json", Json::to_string(&suite));
    directory.run_borgen(&["coverage", "s.ceg", "t.json"]).assert_status(0);
    directory
        .run_borgen(&["report", "s.ceg", "t.json", "--format", "json"])
        .assert_status(0)
        .assert_stderr_contains("Every modelled fault is detected");
    directory.write("s.ceg", format!("{LATCHED_COUNTER} effect idle = not up"));
    directory
        .run_borgen(&["coverage", "s.ceg", "t.json"])
        .assert_status(1)
        .assert_stdout_contains("expects no value for idle");
}
