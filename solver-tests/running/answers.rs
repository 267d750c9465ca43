//! The inputs that a program receives, and how its output is parsed and compared.

use super::fixture::{RunFixture, get_verdicts};
use crate::support::command::CommandOutput;
use crate::support::tool;

/// Returns the verdict of the fixture's only test, for a program that prints `program_output`.
fn verdict_on(fixture: &RunFixture, options: &[&str], program_output: &str) -> String {
    fixture.0.write("answer", program_output);
    get_verdicts(&fixture.run(&[options, &["--format", "json"]].concat(), &["cat", "answer"])).remove(0)
}

#[track_caller]
fn assert_verdicts(fixture: &RunFixture, options: &[&str], cases: &[(&str, &[&str])]) {
    if tool::require_tool("cat").is_some() {
        for (verdict, texts) in cases {
            texts.iter().for_each(|text| assert_eq!(verdict_on(fixture, options, text), *verdict, "on {text:?}"));
        }
    }
}

#[test]
fn each_boolean_form_is_parsed_and_no_other_output_counts_as_false() {
    let fixture = RunFixture::new("input n: int\neffect big = n > 2", &[("n: 1", "big: false")]);
    let passed = [
        "false",
        "FALSE\r\n",
        "0",
        "big=False",
        "log\n big = 0 \nx=1",
        "\u{feff}{\n\"big\": false}",
        "hi\n{\"big\":0}",
    ];
    let unparsable = ["", "\n", "2", "maybe", "big=", "other=0", "0\n0", "{}", "{\"big\": null}", "{\"big\": fal"];
    let contradictory = ["big=0\nbig=1", "{\"big\": true, \"big\": false}"];
    let cases =
        [("passed", &passed[..]), ("failed", &["1", "big=true"]), ("error", &unparsable), ("error", &contradictory)];
    assert_verdicts(&fixture, &[], &cases);
    assert_verdicts(&fixture, &["--no-spec"], &[("passed", &["False"]), ("failed", &["1"]), ("error", &["2"])]);
}

#[test]
fn a_real_may_differ_only_by_the_rounding_margin() {
    let spec = "input a, b: real\noutput sum = a + b";
    let fixture = RunFixture::new(spec, &[("a: 0.1, b: 0.2", "sum: 0.3")]);
    let near = ["0.30000000000000004", "3e-1", ".300", "{\"sum\": \"0.3\"}"];
    assert_verdicts(
        &fixture,
        &[],
        &[("passed", &near), ("failed", &["0.30000001"]), ("error", &["nan", "inf", "0,3"])],
    );
    let cancelled = RunFixture::new(spec, &[("a: 0.3, b: -0.3", "sum: 0")]);
    assert_verdicts(&cancelled, &[], &[("passed", &["5.55e-17", "-0.0"]), ("failed", &["0.00001"])]);
    let tiny = RunFixture::new(spec, &[("a: 0.000000000001, b: 0", "sum: 0.000000000001")]);
    assert_verdicts(&tiny, &[], &[("passed", &["1e-12"]), ("failed", &["0", "2e-12"])]);
}

#[test]
fn an_integer_of_any_size_must_match_exactly() {
    let fixture =
        RunFixture::new("input n: int\noutput more = n + 1", &[("n: 9007199254740992", "more: 9007199254740993")]);
    let (correct, wrong) = (["{\"more\": 9007199254740993}", "9007199254740993.0"], ["{\"more\": 9007199254740992}"]);
    assert_verdicts(&fixture, &[], &[("passed", &correct), ("failed", &wrong)]);
}

#[test]
fn an_outputs_tolerance_applies() {
    let fixture = RunFixture::new("input x: real\noutput half = x / 2 within 0.5", &[("x: 10", "half: 5")]);
    assert_verdicts(&fixture, &[], &[("passed", &["5.5", "4.5"]), ("failed", &["5.501", "4.499"])]);
    let off_centre = RunFixture::new("input x: real\noutput half = x / 2 within 0.5", &[("x: 10", "half: 5.4")]);
    assert_verdicts(&off_centre, &[], &[("passed", &["5.5"]), ("failed", &["5.6"])]);
}

#[test]
fn an_unquoted_number_that_matches_two_members_is_an_error() {
    let create_fixture = |inputs: &str| {
        RunFixture::new("input v: {\"1.1\", \"1.10\", \"2.0\"}\noutput same = v", &[(inputs, "same: \"2.0\"")])
    };
    assert_verdicts(&create_fixture("v: 2.0"), &[], &[("passed", &["2.0"])]);
    create_fixture("v: 1.10")
        .run(&[], &["program"])
        .assert_status(1)
        .assert_stdout_contains("matches both \"1.1\" and \"1.10\"; quote it");
}

#[test]
fn every_expected_result_is_required() {
    let spec = "input tier: {low, \"New York\"}\noutput same = tier\neffect is_low = tier == low";
    let fixture = RunFixture::new(spec, &[("tier: New York", "same: New York, is_low: false")]);
    let passed = ["same=New York\nis_low=0", "{\"is_low\": false, \"same\": \"New York\"}"];
    let errors = ["same=New York", "New York", "same=Paris\nis_low=0"];
    assert_verdicts(&fixture, &[], &[("passed", &passed), ("failed", &["same=low\nis_low=0"]), ("error", &errors)]);
}

fn arguments_seen(arguments: &[&str]) -> Option<CommandOutput> {
    let spec = "input on, off: bool\ninput x: real\ninput kind: {a, \"b; $(c) 'd'\"}\neffect e = on";
    let fixture =
        RunFixture::new(spec, &[("\"on\": true, \"off\": false, x: -0.50, kind: \"b; $(c) 'd'\"", "e: true")]);
    fixture.run_script(&[], "printf '<%s>' \"$@\" >&2; echo false", arguments)
}

#[test]
fn placeholders_are_expanded_without_a_shell() {
    let arguments =
        ["{on}", "{off:int}", "--x={x}", "{kind}", "{kind:int}", "{on?-v}", "{off?-q}", "", "{{x}}", "{\"k\":{x}}"];
    let Some(output) = arguments_seen(&arguments) else { return };
    output.assert_stdout_contains("<true><0><--x=-0.5><b; $(c) 'd'><1><-v><><{x}><{\"k\":-0.5}>");
}

#[test]
fn an_invalid_placeholder_is_rejected_before_any_test_runs() {
    let cases = [
        ("{kinf}", "no input `kinf`; did you mean {kind}?"),
        ("{x:int}", "{x:int} cannot represent -0.5"),
        ("{x:hex}", "{x:hex} is unknown"),
        ("{x?-v}", "needs a Boolean"),
    ];
    for (argument, message) in cases {
        let Some(output) = arguments_seen(&[argument]) else { return };
        output.assert_status(2).assert_stderr_contains(message);
    }
}

#[test]
fn the_exit_status_can_give_an_effect_but_a_crash_never_does() {
    let fixture = RunFixture::counting();
    let run_with_codes = |code: &str, script: &str| fixture.run_script(&["--exit-code", code], script, &["{n}"]);
    let Some(correct) = run_with_codes("big", "test $1 -gt 2") else { return };
    correct.assert_status(0);
    run_with_codes("big=10,0", "test $1 -le 2 || exit 10").unwrap().assert_status(0);
    run_with_codes("big", "exit 0").unwrap().assert_status(1).assert_stderr_contains("2 passed, 2 failed");
    run_with_codes("big", "exit 3")
        .unwrap()
        .assert_status(1)
        .assert_stderr_contains("4 in error")
        .assert_stdout_contains("neither true (0) nor false (1)");
    run_with_codes("small", "").unwrap().assert_status(2).assert_stderr_contains("no result `small`");
}

#[test]
fn a_crash_exit_code_is_a_result_only_with_empty_standard_error() {
    let fixture = RunFixture::counting();
    let run_with_codes = |codes: &str, script: &str| fixture.run_script(&["--exit-code", codes], script, &["{n}"]);
    let Some(output) = run_with_codes("big", "echo checking; echo >&2; test $1 -gt 2") else { return };
    output.assert_status(0);
    run_with_codes("big", "echo log >&2; test $1 -gt 2")
        .unwrap()
        .assert_status(1)
        .assert_stderr_contains("2 passed, 2 in error")
        .assert_stdout_contains("big=0,10");
    run_with_codes("big=1,0", "echo log >&2; test $1 -le 2")
        .unwrap()
        .assert_status(1)
        .assert_stderr_contains("2 passed, 2 in error");
    run_with_codes("big=0,101", "echo log >&2; exit 101")
        .unwrap()
        .assert_status(1)
        .assert_stderr_contains("4 in error");
    run_with_codes("big=0,10", "echo log >&2; test $1 -gt 2 || exit 10").unwrap().assert_status(0);
}

#[test]
fn the_crash_of_a_real_runtime_is_never_false() {
    let fixture = RunFixture::counting();
    let assert_error = |program: &[&str]| {
        fixture
            .run(&["--exit-code", "big", "--only", "T1"], program)
            .assert_status(1)
            .assert_stdout_contains("ERROR T1")
            .assert_stdout_contains("as a crash does");
    };
    if let Some(python) = tool::require_python(&[]) {
        assert_error(&[python.to_str().unwrap(), "-c", "1 / 0"]);
        assert_error(&[python.to_str().unwrap(), "-c", "syntax error"]);
    }
    if tool::require_tool("node").is_some() {
        assert_error(&["node", "-e", "undefinedFunction()"]);
    }
    if let Some(compiler) = tool::require_tool("cc") {
        fixture.0.write("overflow.c", "int main(int count, char **words) { return count + 2147483647 == !words; }");
        let flags = ["-fsanitize=undefined", "-fno-sanitize-recover", "overflow.c", "-o", "overflow"];
        CommandOutput::capture(fixture.0.create_command(compiler).args(flags)).assert_status(0);
        assert_error(&["./overflow"]);
    }
}

#[test]
fn log_lines_in_any_encoding_may_surround_the_results() {
    let fixture = RunFixture::new("input n: int\neffect big = n > 2", &[("n: 1", "big: false")]);
    let passed = [
        "starting\n{\n  \"big\": false\n}\ndone",
        "{starting}\r\n# note\r\n{\r\n  \"ratio\": NaN,\r\n  \"big\": false\r\n}\r\n",
        "{\"log\": \"cut\n{\n  \"trace\": [\n    {\"big\": true}\n  ],\n  \"big\": false\n}",
        "{\"log\": 1}\n{\n\"big\": false}",
    ];
    let errors =
        ["log\n{\n  \"trace\": [\n    {\"big\": false}\n", "{\"big\": false} was the last answer", "log\nfalse"];
    assert_verdicts(
        &fixture,
        &[],
        &[("passed", &passed), ("failed", &["log\n{\n\"big\": true\n}"]), ("error", &errors)],
    );
    let Some(output) = fixture.run_script(&[], "printf 'connecting to caf\\351\\nbig=false\\n'", &[]) else { return };
    output.assert_status(0);
    fixture
        .run_script(&[], "printf 'big=false\\351'", &[])
        .unwrap()
        .assert_status(1)
        .assert_stderr_contains("1 in error");
}

#[test]
fn plausible_conditions_apply_to_the_programs_results_without_any_observed() {
    let spec = "input temperature: int in [0..200]\neffect heater_on [H-1] = temperature < 170
        plausible overheat [H-2] = temperature > 150 implies not heater_on";
    let fixture = RunFixture::new(spec, &[("temperature: 169", "heater_on: true")]);
    let Some(output) = fixture.run_script(&[], "echo true", &[]) else { return };
    output
        .assert_status(1)
        .assert_stdout_contains("plausible overheat [H-2]: false for temperature = 169, heater_on = true");

    let spec = "input x: real\noutput y = x / 3 within 1\noutput z = x\nplausible bounded = 3 * y <= x";
    let fixture = RunFixture::new(spec, &[("x: 2", "y: 0.7")]);
    assert_verdicts(&fixture, &[], &[("passed", &["0", "0.6666666666666667"]), ("failed", &["0.7"])]);
    let unexpected = RunFixture::new(spec, &[("x: 2", "z: 2")]);
    assert_verdicts(&unexpected, &[], &[("passed", &["z=2\ny=-9"]), ("failed", &["z=2\ny=1"]), ("error", &["z=2"])]);
}

#[test]
fn observed_results_are_checked_against_the_plausible_conditions() {
    let spec = "input a, b: int\neffect zero = a == 0 or b == 0\nobserved product: int in [-100..100]
        plausible sign \"Like signs give a positive product\" [P-1] = a > 0 and b > 0 implies product > 0";
    let fixture = RunFixture::new(spec, &[("a: 2, b: 3", "zero: false")]);
    let wrong = ["zero=0\nproduct=-6", "zero=0\nproduct=101", "zero=0\nproduct=1.5"];
    assert_verdicts(&fixture, &[], &[("passed", &["zero=0\nproduct=7"]), ("failed", &wrong), ("error", &["zero=0"])]);
    let Some(output) = fixture.run_script(&[], "echo zero=0; echo product=-6", &[]) else { return };
    output
        .assert_stdout_contains("plausible sign [P-1] (Like signs give a positive product): false for")
        .assert_stdout_contains("product = -6");
}
