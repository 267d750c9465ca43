//! `--stream`: one process for all single-step tests, and one process per sequence.

use super::fixture::{RunFixture, TIMEOUTS, get_verdicts};
use crate::support::command::CommandOutput;

const JSON_STREAM: [&str; 3] = ["--stream", "--format", "json"];

/// Returns a script that runs `body` with `$n` for each input line, and appends a line to the file `starts` on startup.
fn answering(body: &str) -> String {
    format!("echo >>starts\nwhile read -r line; do n=${{line#*:}}; n=${{n%\\}}}}; {body}\ndone\n")
}

fn stream(fixture: &RunFixture, body: &str) -> Option<CommandOutput> {
    fixture.run_script(&JSON_STREAM, &answering(body), &[])
}

#[test]
fn one_process_serves_all_tests_and_standard_error_is_attributed_to_its_test() {
    let fixture = RunFixture::counting();
    let Some(output) = stream(&fixture, "echo saw $n >&2; echo; echo \"{\\\"big\\\": $((n > 1))}\"") else { return };
    assert_eq!(get_verdicts(&output), ["passed", "failed", "passed", "passed"]);
    assert_eq!(output.parse_json()["tests"][1]["stderr"], "saw 2\n");
    assert_eq!(fixture.0.read("starts"), "\n");
}

#[test]
fn the_repeat_command_reproduces_the_test() {
    let fixture = RunFixture::counting();
    let Some(output) = fixture.run_script(&["--stream", "--only", "T3"], &answering("echo $((n * 100))"), &[]) else {
        return;
    };
    let repeat = output.stdout.lines().find_map(|line| line.strip_prefix("  repeat")).unwrap();
    assert_eq!(CommandOutput::capture(fixture.0.create_command("sh").args(["-c", repeat])).stdout, "300\n");
}

#[test]
fn the_program_is_restarted_after_a_crash() {
    let fixture = RunFixture::counting();
    let Some(output) = stream(&fixture, "[ $n != 2 ] || { echo broke >&2; exit 7; }; echo $((n > 2))") else { return };
    let output = output
        .assert_status(1)
        .assert_stdout_contains("exit status 7 before it responded")
        .assert_stdout_contains("broke");
    assert_eq!(get_verdicts(&output), ["passed", "error", "passed", "passed"]);
    assert_eq!(fixture.0.read("starts").len(), 2);
}

#[test]
fn the_program_is_restarted_after_a_hang() {
    let script = answering("[ $n != 1 ] || sleep 600; echo $((n > 2))");
    for seconds in TIMEOUTS {
        let options = [&JSON_STREAM[..], &["--timeout", seconds, "--only", "T1,T2"]].concat();
        let Some(output) = RunFixture::counting().run_script(&options, &script, &[]) else { return };
        if get_verdicts(&output.assert_status(1).assert_stdout_contains("does it flush")) == ["error", "passed"] {
            return;
        }
    }
    panic!("the test after the hang did not pass with any timeout in TIMEOUTS");
}

#[test]
fn a_program_that_does_not_exit_after_its_input_is_killed_without_an_error() {
    let script = answering("run=$((n ? run + 1 : 0)); echo $((run >= 2))") + "sleep 600";
    for seconds in TIMEOUTS {
        let Some(output) = counter().run_script(&["--stream", "--timeout", seconds], &script, &[]) else { return };
        if output.status == Some(0) {
            return;
        }
    }
    panic!("the run did not succeed with any timeout in TIMEOUTS");
}

#[test]
fn extra_output_lines_are_never_read_as_later_results() {
    for script in [answering("printf '%s\\n' $((n > 2)) $((n > 2))"), answering("echo $((n > 2))") + "echo 1"] {
        let Some(output) = RunFixture::counting().run_script(&JSON_STREAM, &script, &[]) else { return };
        output.assert_status(1).assert_stdout_contains("more than one line");
    }
}

#[test]
fn a_crash_at_the_end_of_the_input_is_an_error() {
    let Some(output) =
        RunFixture::counting().run_script(&JSON_STREAM, &(answering("echo $((n > 2))") + "exit 23"), &[])
    else {
        return;
    };
    assert_eq!(
        get_verdicts(&output.assert_stdout_contains("exit status 23 after its last response")),
        ["passed", "passed", "passed", "error"]
    );
}

#[test]
fn fail_fast_skips_the_rest() {
    let options = [&JSON_STREAM[..], &["--fail-fast"]].concat();
    let Some(output) = RunFixture::counting().run_script(&options, &answering("echo $((n > 1))"), &[]) else { return };
    assert_eq!(get_verdicts(&output.assert_status(1)), ["passed", "failed", "skipped", "skipped"]);
}

#[test]
fn placeholders_are_rejected_with_stream() {
    RunFixture::counting()
        .run(&["--stream"], &["program", "{n}"])
        .assert_status(2)
        .assert_stderr_contains("takes no placeholders");
}

pub fn counter() -> RunFixture {
    let spec = "input n: int in [0..1]\nstate run: int = 0\nnext run = if n == 1 then run + 1 else 0
        effect twice = next run >= 2";
    let format_step = |n: u8, twice: bool| format!("{{inputs: {{n: {n}}}, expect: {{twice: {twice}}}}}");
    let first = [format_step(1, false), format_step(1, true)].join(", ");
    let second = [format_step(1, false), format_step(0, false), format_step(1, false), format_step(1, true)].join(", ");
    let fixture = RunFixture::new(spec, &[]);
    let tests = format!("[{{id: T1, steps: [{first}]}}, {{id: T2, steps: [{second}]}}]");
    fixture.0.write("suite.yaml", format!("format: 1\nspec: spec.ceg\ntests: {tests}\n"));
    fixture
}

#[test]
fn each_sequence_has_a_fresh_process() {
    let fixture = counter();
    let Some(output) = stream(&fixture, "run=$((n ? run + 1 : 0)); echo $((run >= 2))") else { return };
    output.assert_status(0);
    assert_eq!(fixture.0.read("starts").len(), 2);
    fixture.run(&[], &["program"]).assert_status(2).assert_stderr_contains("run them with --stream");
}

#[test]
fn a_counter_that_is_not_reset_is_detected_at_its_step_and_diagnosed() {
    let script = answering("run=$((run + n)); echo $((run >= 2 && n))");
    let Some(output) = counter().run_script(&["--stream"], &script, &[]) else { return };
    output.assert_status(1).assert_stdout_contains("FAILED T2 at step 3 of 4");
    let script = answering("run=$((run + n)); echo $((run >= 2))");
    counter().run_script(&["--stream"], &script, &[]).unwrap().assert_stdout_contains("behaves as if `0` were `run`");
}
