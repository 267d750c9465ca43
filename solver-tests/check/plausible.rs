//! `plausible` conditions that contradict each other or the spec.

use crate::support::command::{CommandOutput, TestDirectory};

fn check_text(spec: &str, options: &[&str]) -> CommandOutput {
    TestDirectory::new().run_borgen_with_input(&[&["check", "-"], options].concat(), spec)
}

#[test]
fn a_spec_that_violates_its_own_condition_is_a_defect_with_a_witness() {
    let spec = "input temperature: int in [0..200]
        effect heater_on [H-1] = temperature < 170
        plausible overheat [H-2] = temperature > 150 implies not heater_on";
    let output =
        check_text(spec, &[]).assert_status(1).assert_stdout_contains("the spec violates `plausible overheat`");
    output.assert_stdout_contains("for temperature in [151..169]").assert_stdout_contains("concerns H-2");
    check_text(&spec.replace("170", "151"), &[]).assert_status(0);
    TestDirectory::new()
        .run_borgen_with_input(&["generate", "-"], spec)
        .assert_status(0)
        .assert_stderr_contains("the spec violates `plausible overheat`");
}

#[test]
fn unsatisfiable_conditions_are_reported_with_a_witness() {
    let spec = "input maintenance, other: bool
        observed valve_open: bool
        plausible opens [R-1] = maintenance implies valve_open
        plausible unrelated [R-3] = other and not maintenance implies valve_open
        plausible closes [R-2] = maintenance implies not valve_open";
    let report = check_text(spec, &["--format", "json"]).assert_status(1).parse_json();
    let finding = &report["findings"][0];
    assert_eq!(report["defects"], 1);
    assert_eq!(finding["message"], "no value of `valve_open` meets `plausible opens` and `plausible closes`");
    assert_eq!(finding["witnesses"][0]["values"], serde_json::json!({"maintenance": true}));
    assert_eq!(finding["requirements"], serde_json::json!(["R-1", "R-2"]));
    check_text(&format!("{spec} assume not maintenance"), &[]).assert_status(0);
}

#[test]
fn satisfiability_is_decided_for_an_observed_number_that_depends_on_inputs() {
    for (spec, status) in [
        ("input x: real observed y: real plausible near = abs(y - 3 * x) <= 0.01", 0),
        ("input x: int observed y: int plausible half = 2 * y <= x and x < 2 * y + 2", 0),
        ("input x: int in [0..9999] observed y: real plausible near = abs(y - x / 7) < 0.001", 0),
        ("input x: real in [0..) observed y: real plausible root = y >= 0 and abs(y * y - x) < 0.001", 0),
        ("input x: int in [0..1000] observed y: real plausible root = y >= 0 and abs(y * y - x) < 0.001", 0),
        ("input a, b: int observed p: int plausible sign = a > 0 and b > 0 implies p > 0", 0),
        ("input a, b: int observed p: int plausible near = abs(p - a * b) <= 1", 0),
        ("input x: int observed y: int plausible half = 2 * y == x", 1),
        ("input x: int in [0..5000] observed y: int in [0..5000] plausible above = y > x", 1),
        ("input x: real observed y: real plausible low = y >= x plausible high = y <= x + 1 and y <= 9000", 1),
    ] {
        let output = check_text(spec, &[]);
        assert_eq!(output.status, Some(status), "{spec}\n{}", output.stdout);
    }
}

#[test]
fn with_state_only_a_reachable_step_counts_and_the_witness_is_a_sequence() {
    let counter = "input up: bool state n: int = 0 next n = if up then min(n + 1, 6) else 0 effect full = n == 6\n";
    for conditions in ["plausible p = n < LIMIT", "observed y: int plausible low = y > n plausible high = y <= LIMIT"] {
        let build_spec = |limit: u32| format!("{counter}const LIMIT = {limit} {conditions}");
        check_text(&build_spec(6), &[])
            .assert_status(1)
            .assert_stdout_contains("for n = 6, at step 7")
            .assert_stdout_contains("up = true");
        check_text(&build_spec(7), &[]).assert_status(0);
    }
}
