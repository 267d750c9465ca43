//! The report's verdict on complete, stale and incomplete suites.

use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::{LATCH, boiler};
use crate::support::binary::run_borgen;
use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::get_repository_path;

fn report(directory: &TestDirectory, arguments: &[&str]) -> CommandOutput {
    directory.run_borgen(&[&["report", "--format", "json"], arguments].concat())
}

fn audited<'r>(report: &'r Json, name: &str) -> &'r str {
    let entry = report["audit"].as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap();
    entry["text"].as_str().unwrap().trim_matches('`')
}

#[test]
fn a_saved_suite_has_the_metrics_of_a_generated_one_and_its_file_is_hashed() {
    let directory = boiler();
    let (generated, given) = (report(&directory, &["boiler.ceg"]), report(&directory, &["boiler.ceg", "boiler.yaml"]));
    let (generated, given) = (generated.assert_status(0).parse_json(), given.assert_status(0).parse_json());
    assert_eq!(given["summary"]["mood"], "good");
    assert_eq!((&generated["classes"], &generated["requirements"]), (&given["classes"], &given["requirements"]));
    assert_eq!(audited(&generated, "Tests alone, SHA-256"), audited(&given, "Tests alone, SHA-256"));
    for (name, file) in [("Spec, SHA-256", "boiler.ceg"), ("Suite, SHA-256", "boiler.yaml")] {
        let digest: String = Sha256::digest(directory.read(file)).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(audited(&given, name), digest);
    }
}

#[test]
fn a_changed_threshold_makes_the_suite_stale() {
    let directory = boiler();
    directory.write("boiler.ceg", directory.read("boiler.ceg").replace("20_000", "25_000"));
    let output = report(&directory, &["boiler.ceg", "boiler.yaml"])
        .assert_status(1)
        .assert_stderr_contains("The suite is stale")
        .assert_stderr_contains("no test detects");
    assert_eq!(output.parse_json()["summary"]["mood"], "bad");
    directory.run_borgen(&["report", "boiler.ceg", "boiler.yaml", "-o", "report.html"]).assert_status(1);
    assert!(directory.read("report.html").contains("<strong>The suite is stale"));
}

#[test]
fn the_counts_recorded_in_a_suite_are_recomputed() {
    let directory = boiler();
    let mut suite = directory.run_borgen(&["generate", "boiler.ceg", "--format", "json"]).assert_status(0).parse_json();
    suite["tests"].as_array_mut().unwrap().truncate(2);
    suite["fault_classes"] = "none".into();
    directory.write("cut.json", suite.to_string());
    let truncated = report(&directory, &["boiler.ceg", "cut.json"])
        .assert_status(1)
        .assert_stderr_contains("The suite is incomplete")
        .parse_json();
    assert!(truncated["requirements"][0]["missed_faults"].as_u64().unwrap() > 10);
    suite["tests"] = json!([]);
    directory.write("empty.json", suite.to_string());
    report(&directory, &["boiler.ceg", "empty.json"]).assert_status(1).assert_stderr_contains("The suite is empty");
}

#[test]
fn a_table_without_expected_values_gets_a_warning() {
    let directory = TestDirectory::new();
    directory.write("spec.ceg", "input a, b: bool effect e = a and b");
    directory.write("tests.csv", "a,b\n1,1\n1,0\n0,1\n");
    let table = report(&directory, &["spec.ceg", "tests.csv"])
        .assert_stderr_contains("3 tests with no expected value")
        .parse_json();
    assert_eq!(table["summary"]["mood"], "warning");
    directory.write("tests.csv", "a,b,outcome\n1,1,1\n1,0,0\n0,1,1\n");
    report(&directory, &["spec.ceg", "tests.csv"])
        .assert_stderr_contains("were not read: outcome")
        .assert_stdout_contains("were not read: outcome");
}

#[test]
fn a_test_that_failed_or_has_no_result_is_a_finding() {
    let directory = TestDirectory::new();
    directory.write("spec.ceg", "input a: bool effect e [R-1] = a");
    directory.write("tests.csv", "id,a,e\nA,true,true\nB,false,false\n");
    let report_results = |results: &str| {
        directory.write("rig.csv", results);
        report(&directory, &["spec.ceg", "tests.csv", "--results", "rig.csv"])
    };
    report_results("id,e\nA,true\nB,false\n").assert_status(0).assert_stderr_contains("All tests passed");
    report_results("id,e\nA,true\nB,true\n").assert_status(1).assert_stderr_contains("1 test that did not pass: B");
    report_results("id,e\nB,false\n").assert_status(1).assert_stderr_contains("1 test that did not pass: A");
}

#[test]
fn defects_undecided_goals_and_untested_requirements_are_in_the_summary() {
    let directory = TestDirectory::new();
    directory.write("dead.ceg", "input x: int in [0..9] effect never = x > 5 and x < 3 effect e = x > 1");
    report(&directory, &["dead.ceg"]).assert_status(1).assert_stderr_contains("1 defect in the spec");
    let cubes = "input x, y, z: int effect e = x * x * x + y * y * y + z * z * z == 42 or x == 0";
    directory.write("hard.ceg", cubes);
    report(&directory, &["hard.ceg", "--budget", "0.01"])
        .assert_status(3)
        .assert_stderr_contains("Not everything could be decided");
    run_borgen(&["report", &get_repository_path("specs/checkout.ceg")])
        .assert_status(0)
        .assert_stderr_contains("1 requirement with no test: PRC-01");
}

#[test]
fn a_suite_that_names_mcdc_must_contain_its_pairs() {
    let directory = TestDirectory::new();
    directory.write("spec.ceg", "input a, b, c: bool effect e = a and b or c");
    let generate = ["generate", "spec.ceg", "--strategy", "mcdc", "--faults", "none", "--format", "json"];
    let mut suite = directory.run_borgen(&generate).assert_status(0).parse_json();
    directory.write("suite.json", suite.to_string());
    let complete = report(&directory, &["spec.ceg", "suite.json", "--faults", "none"]).assert_status(0).parse_json();
    assert_eq!(complete["summary"]["tiles"][4]["figure"], "3 of 3");
    suite["tests"].as_array_mut().unwrap().pop();
    directory.write("suite.json", suite.to_string());
    report(&directory, &["spec.ceg", "suite.json", "--faults", "none"])
        .assert_status(1)
        .assert_stderr_contains("of the mcdc strategy");
}

#[test]
fn a_truncated_sequence_is_credited_only_with_its_remaining_steps() {
    let directory = TestDirectory::new();
    directory.write("latch.ceg", LATCH);
    let mut suite = directory.run_borgen(&["generate", "latch.ceg", "--format", "json"]).assert_status(0).parse_json();
    directory.write("suite.json", suite.to_string());
    report(&directory, &["latch.ceg", "suite.json"]).assert_status(0);
    suite["tests"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|test| test["steps"].as_array_mut().unwrap().truncate(1));
    directory.write("suite.json", suite.to_string());
    report(&directory, &["latch.ceg", "suite.json"])
        .assert_status(1)
        .assert_stderr_contains("that no test detects")
        .assert_stderr_contains("that no test meets");
}

#[test]
fn a_fault_that_is_missed_in_a_constant_counts_against_the_requirement_that_uses_it() {
    let directory = TestDirectory::new();
    directory.write("spec.ceg", "const LIMIT = 50 input x: int effect e [R-1] = x > LIMIT");
    directory.write("tests.csv", "x,e\n0,false\n99,true\n");
    let missed = report(&directory, &["spec.ceg", "tests.csv", "--faults", "constant"]).assert_status(1).parse_json();
    assert_eq!(missed["requirements"][0]["missed_faults"], 2);
}

#[test]
fn pairs_are_not_computed_above_the_limit_on_causes() {
    let directory = TestDirectory::new();
    let effects: String = (1..400).map(|index| format!("effect e{index} = e{} or x == {index}\n", index - 1)).collect();
    directory.write("spec.ceg", format!("input x: int effect e0 = x == 0\n{effects}"));
    directory.write("tests.csv", "x\n1\n");
    let output = report(&directory, &["spec.ceg", "tests.csv", "--strategy", "none", "--faults", "none"]);
    assert_eq!(
        output.assert_stdout_contains("No MC/DC pairs were sought").parse_json()["summary"]["tiles"][4]["figure"],
        "Not sought"
    );
}
