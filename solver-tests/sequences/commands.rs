//! Test sequences through `generate`, `coverage`, `export`, `run` and `oracle`.

use std::collections::HashSet;

use crate::support::command::TestDirectory;
use crate::support::repository::{get_repository_path, read_repository_file};
use crate::support::state_machines::build_delay_spec;
use crate::support::tool;

fn with_delay(cycles: u32) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("s.ceg", build_delay_spec(cycles));
    directory.run_borgen(&["generate", "s.ceg", "-o", "s.yaml"]).assert_status(0);
    directory
}

#[test]
fn an_update_keeps_the_sequences_and_adds_what_a_longer_delay_needs() {
    let directory = with_delay(3);
    let before = directory.read("s.yaml");
    directory.run_borgen(&["generate", "s.ceg", "-o", "s.yaml"]).assert_status(0);
    assert_eq!(directory.read("s.yaml"), before);
    directory.write("s.ceg", build_delay_spec(9));
    directory.run_borgen(&["coverage", "s.ceg", "s.yaml"]).assert_status(1);
    directory
        .run_borgen(&["generate", "s.ceg", "-o", "s.yaml"])
        .assert_stderr_contains("changed  T1")
        .assert_stderr_contains("0 retired");
    directory.run_borgen(&["coverage", "s.ceg", "s.yaml"]).assert_status(0).assert_stdout_contains("100%");
}

#[test]
fn exported_sequences_round_trip_as_complete_seed_tests() {
    let directory = with_delay(3);
    let count_steps = |file: &str| directory.read(file).matches("inputs: {").count();
    for table in ["t.csv", "t.xlsx"] {
        directory.run_borgen(&["export", "s.yaml", "-o", table]).assert_status(0);
        directory
            .run_borgen(&["generate", "s.ceg", "--seed-tests", table, "-o", &format!("{table}.yaml")])
            .assert_status(0);
        assert!(count_steps("s.yaml") > 4 && count_steps(&format!("{table}.yaml")) == count_steps("s.yaml"));
    }
}

#[test]
fn a_truncated_sequence_loses_its_coverage() {
    let directory = with_delay(3);
    directory.write("short.csv", "id,go\nA,true\nA,true\n");
    directory.run_borgen(&["coverage", "s.ceg", "short.csv"]).assert_status(1).assert_stdout_contains("N1");
}

#[test]
fn a_recorded_run_is_mapped_to_actions_and_checked_by_the_oracle() {
    let Some(python) = tool::require_python(&[]) else { return };
    let (directory, spec) = (TestDirectory::new(), get_repository_path("specs/sump_pump.ceg"));
    let code = read_repository_file("examples/sump_pump/sump_pump.py");
    directory.run_borgen(&["generate", &spec, "-o", "pump.yaml"]).assert_status(0);
    let record_and_check = |code: &str| {
        directory.write("pump.py", code);
        directory.run_borgen(&[
            "run",
            "pump.yaml",
            "--stream",
            "--record",
            "steps.jsonl",
            "--",
            python.to_str().unwrap(),
            "pump.py",
        ]);
        directory.run_borgen(&[
            "oracle",
            &get_repository_path("examples/sump_pump/safety.ceg"),
            "steps.jsonl",
            "--run",
            "id",
        ])
    };
    assert!(!record_and_check(&code).assert_status(0).stdout.contains("not exercised"));
    record_and_check(&code.replace("guard.tripped or level", "guard.tripped and not motor.on or level"))
        .assert_status(1)
        .assert_stdout_contains("SP-3");
}

#[test]
fn a_goal_beyond_the_step_limit_is_undecided_and_not_unreachable() {
    let arguments = ["generate", "-", "--steps", "20", "--faults", "none", "--format", "json", "--budget", "0.1"];
    let suite =
        TestDirectory::new().run_borgen_with_input(&arguments, build_delay_spec(50)).assert_status(3).parse_json();
    assert_eq!(suite["undecided"][0]["reason"], "not reached within 20 steps and the budget");
    assert_eq!(suite["infeasible"].as_array().unwrap().len(), 0);
}

#[test]
fn the_search_terminates_on_a_state_that_is_squared_at_each_step() {
    let text = "input a: bool\nstate n: int = 2\nnext n = n * n\neffect e = a and n == 3";
    let output = TestDirectory::new()
        .run_borgen_with_input(&["generate", "-", "--faults", "none", "--budget", "0.02", "--steps", "100"], text);
    assert!(matches!(output.status, Some(0 | 3)), "{}", output.stderr);
}

#[test]
fn a_result_is_omitted_where_rounding_errors_accumulate_in_a_state() {
    let mut outcomes = HashSet::new();
    for (tick, limit) in [(0.1, 0.8), (0.1, 0.2), (0.25, 1.5), (0.3, 0.9)] {
        let text = format!(
            "input go: bool\nstate t: real = 0\nnext t = if go then t + {tick} else 0\neffect done = t >= {limit}"
        );
        let suite = TestDirectory::new()
            .run_borgen_with_input(&["generate", "-", "--faults", "relation", "--format", "json"], text);
        for test in suite.assert_status(0).parse_json()["tests"].as_array().unwrap() {
            let mut t = 0.0_f64;
            for step in test["steps"].as_array().unwrap() {
                let expected = step["expect"]["done"].as_bool();
                assert!(expected.is_none_or(|done| done == (t >= limit)), "{tick} to {limit}: {test}");
                outcomes.insert(expected.is_none());
                t = if step["inputs"]["go"] == true { t + tick } else { 0.0 };
            }
        }
    }
    assert_eq!(outcomes.len(), 2);
}
