//! `safety` requirements that contradict each other or the spec.

use borgen::{CheckOptions, FindingKind, Spec, check};

use crate::support::command::{CommandOutput, TestDirectory};

fn check_text(spec: &str) -> CommandOutput {
    TestDirectory::new().run_borgen_with_input(&["check", "-"], spec)
}

#[test]
fn contradictory_requirements_are_a_defect_in_the_command_the_library_and_the_report() {
    let text = "action request, grant, deny input a: bool effect e = a
        safety granted [S-1] = AG [request] <grant> true
        safety once [S-3] = AG [grant] [grant] false
        safety denied [S-2] = AG [request] <deny> true";
    let message = "a run that starts `request` cannot be completed so as to meet both granted [S-1] and denied [S-2]";
    check_text(text).assert_status(1).assert_stdout_contains(message).assert_stdout_contains("concerns S-1, S-2\n");
    TestDirectory::new()
        .run_borgen_with_input(&["report", "-", "--format", "json"], text)
        .assert_status(1)
        .assert_stderr_contains("1 defect in the spec");
    let findings = check(&Spec::parse("test", text).unwrap(), &CheckOptions::default()).findings;
    assert_eq!(Vec::from_iter(findings.iter().map(|finding| finding.kind)), [FindingKind::ContradictorySafety]);
    check_text(&text.replace("<deny>", "<deny | grant>")).assert_status(0);
}

#[test]
fn independent_requirements_are_decided_and_a_product_above_the_state_limit_is_undecided() {
    let make_pair = |index| format!("action a{index}, b{index} safety s{index} = AG [a{index}] AF <b{index}> true\n");
    let independent: String = (0..30).map(make_pair).collect();
    check_text(&independent).assert_status(0);
    check_text(&format!("{independent}safety t = AG [a7] AG [b7] false"))
        .assert_status(1)
        .assert_stdout_contains("both s7 and t");
    let coupled = format!("{independent}safety t = AG [a0] [a1] false");
    let output = TestDirectory::new().run_borgen_with_input(&["check", "-", "--budget", "0.01"], coupled);
    output
        .assert_status(3)
        .assert_stdout_contains("could not decide whether the `safety` requirements contradict each other");
}

const MOTOR: &str = "input temperature: int in [0..200] effect motor = temperature < 120
    action overheat, running, stopped, alarm
    map temperature > 100 to overheat
    map motor to running else stopped\n";

#[test]
fn a_spec_whose_own_results_violate_a_requirement_has_a_defect() {
    let spec = format!("{MOTOR}safety stops [S-1] = AG [overheat] <stopped> true");
    check_text(&spec)
        .assert_status(1)
        .assert_stdout_contains("the spec violates `safety stops`")
        .assert_stdout_contains("for temperature = 1")
        .assert_stdout_contains("S-1");
    check_text(&spec.replace("< 120", "<= 100")).assert_status(0);
}

#[test]
fn a_requirement_on_the_environment_or_on_log_only_actions_is_not_a_defect() {
    for rest in [
        "safety cool = AG [overheat] false",
        "safety warned = AG [stopped] <alarm> true",
        "map code > 0 to stopped safety stops = AG [overheat] <stopped> true",
        "observed rpm: int cause still = rpm == 0 map still to stopped safety stops = AG [overheat] <stopped> true",
    ] {
        check_text(&format!("{MOTOR}{rest}")).assert_status(0);
    }
    let monitor_only =
        "input served: bool state age: int in [0..3] = 0 next age = if served then 0 else min(age + 1, 3)
        action late map age >= 3 to late safety prompt = AG [late] false";
    check_text(monitor_only).assert_status(0);
}
