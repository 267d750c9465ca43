//! The content of `--junit` and `--record` files, and when they are written.

use super::fixture::{RunFixture, get_verdicts};
use crate::support::command::CommandOutput;
use crate::support::tool;

const CORRECT_SCRIPT: &str = "touch started; echo $(($1 > 2))";
const REPORT_OPTIONS: [&str; 4] = ["--junit", "junit.xml", "--record", "run.jsonl"];

#[test]
fn a_bad_report_path_is_rejected_before_the_program_starts() {
    let fixture = RunFixture::counting();
    fixture.0.write("directory/file", "");
    for options in [
        &["--junit", "missing/junit.xml"][..],
        &["--record", "directory"],
        &["--record", "program.sh"],
        &["--junit", "report", "--record", "./report"],
    ] {
        let Some(output) = fixture.run_script(options, CORRECT_SCRIPT, &["{n}"]) else { return };
        output.assert_status(2);
        assert!(!fixture.0.get_path("started").exists(), "{options:?}");
        assert_eq!(fixture.0.read("program.sh"), CORRECT_SCRIPT);
    }
}

#[test]
fn exit_2_leaves_no_report_of_an_earlier_run() {
    let failures: [fn(&RunFixture) -> CommandOutput; 4] = [
        |fixture| fixture.run(&REPORT_OPTIONS, &["./missing-program"]),
        |fixture| fixture.run(&[&REPORT_OPTIONS[..], &["--results", "missing.csv"]].concat(), &[]),
        |fixture| fixture.0.run_borgen(&[&["run", "missing.yaml"], &REPORT_OPTIONS[..], &["--", "true"]].concat()),
        |fixture| {
            fixture.0.write("spec.ceg", "effect =");
            fixture.run(&REPORT_OPTIONS, &["true"])
        },
    ];
    for fail in failures {
        let fixture = RunFixture::counting();
        let Some(output) = fixture.run_script(&REPORT_OPTIONS, CORRECT_SCRIPT, &["{n}"]) else { return };
        output.assert_status(0);
        // A report of version 0.1.0 has no checksum.
        fixture.0.write("junit.xml", "<testsuites/>");
        fail(&fixture).assert_status(2);
        assert_eq!(fixture.0.read("junit.xml.bak"), "<testsuites/>");
        assert!(!fixture.0.get_path("junit.xml").exists() && !fixture.0.get_path("run.jsonl").exists());
    }
}

#[test]
#[cfg(unix)]
fn finished_results_are_reported_after_a_signal() {
    for signal in ["INT", "TERM", "HUP", "QUIT"] {
        let fixture = RunFixture::counting();
        let script = format!("[ $1 != 3 ] || {{ kill -{signal} $PPID; kill -{signal} $PPID; sleep 600; }}; echo 0");
        let Some(output) =
            fixture.run_script(&[&REPORT_OPTIONS[..], &["--format", "json"]].concat(), &script, &["{n}"])
        else {
            return;
        };
        let output = output.assert_status(130).assert_stderr_contains("2 passed, 2 skipped; the run was interrupted");
        assert_eq!(get_verdicts(&output), ["passed", "passed", "skipped", "skipped"]);
        assert_eq!(
            (&output.parse_json()["succeeded"], &output.parse_json()["interrupted"]),
            (&false.into(), &true.into())
        );
        assert!(fixture.0.read("junit.xml").contains("errors=\"1\""));
        assert_eq!(fixture.0.read("run.jsonl").lines().count(), 2);
    }
}

#[test]
#[cfg(unix)]
fn a_program_that_cannot_be_restarted_loses_no_result() {
    let (fixture, Some(shell)) = (RunFixture::counting(), tool::require_tool("sh")) else { return };
    std::os::unix::fs::symlink(shell, fixture.0.get_path("once")).unwrap();
    let output = fixture
        .run(&["--format", "json"], &["./once", "-c", "rm once; echo 0"])
        .assert_status(1)
        .assert_stdout_contains("started again");
    assert_eq!(get_verdicts(&output), ["passed", "error", "error", "error"]);
}

#[test]
fn no_literal_argument_reaches_a_report() {
    const SECRETS: [&str; 5] = ["abc", "hunter2", "Zm9vYmFyYmF6", "pa55w0rd", "flagsecret"];
    let arguments = [
        "--token=abc",
        "-phunter2",
        "Authorization: Bearer Zm9vYmFyYmF6",
        "db://me:pa55w0rd@host/{n}",
        "{up?flagsecret}",
    ];
    let tests = [("n: 1, up: true", "kind: small"), ("n: 2, up: true", "kind: small")];
    let fixture = RunFixture::new(
        "input n: int\ninput up: bool\noutput kind: {small, large} = if n > 2 and up then large else small",
        &tests,
    );
    for script in [
        "echo \"usage: $*\" >&2; exit 2",
        "echo \"bad ${1#*=} ${2#-p} x${3##* }x\" >&2; echo large",
        "echo \"$*\"",
        "echo \"kind=$3\"; echo \"kind=$4\"",
        "echo \"{$*\"",
        "printf '%057d %s\\nmore' 0 \"${3##* }\"",
        "printf '%s %08180d' \"${3##* }\" 0 >&2; echo large",
    ] {
        for spec_option in [&[][..], &["--no-spec"]] {
            let options = [&REPORT_OPTIONS[..], &["--format", "json"], spec_option].concat();
            let Some(output) = fixture.run_script(&options, script, &arguments) else { return };
            let output = output.assert_status(1);
            assert_eq!(output.parse_json()["tests"][0]["repeat"], "sh '***' '***' '***' '***' '***1' '***'");
            let reports = [output.stdout, fixture.0.read("junit.xml"), fixture.0.read("run.jsonl")].concat();
            // A checksum may contain a short secret by chance.
            let reports: String =
                reports.split_inclusive('\n').filter(|line| !line.contains("borgen-checksum")).collect();
            // Truncation may leave either end of an argument.
            for secret in SECRETS.into_iter().chain([" Zm", "YmF6"]) {
                assert!(!reports.contains(secret), "`{script}` leaks {secret}:\n{reports}");
            }
        }
    }
}

#[test]
fn a_result_that_equals_an_argument_is_still_checked_and_recorded() {
    let fixture = RunFixture::new(
        "input n: int\noutput kind: {small, large} = if n > 2 then large else small",
        &[("n: 1", "kind: small")],
    );
    for spec_option in [&[][..], &["--no-spec"]] {
        let Some(output) = fixture.run_script(&[&REPORT_OPTIONS[..], spec_option].concat(), "echo $1", &["small"])
        else {
            return;
        };
        output.assert_status(0);
        assert!(fixture.0.read("run.jsonl").contains("\"kind\":\"small\""));
    }
}

#[test]
fn the_junit_file_is_well_formed_for_any_bytes() {
    let Some(python) = tool::require_python(&[]) else { return };
    let fixture = RunFixture::counting();
    let text = r#""a\uFFFE\uFFFF\0\e\x85<&""#;
    let test =
        format!("{{id: {text}, purpose: [{text}], requirements: [{text}], inputs: {{n: 1}}, expect: {{big: false}}}}");
    fixture.0.write(
        "suite.yaml",
        format!("title: {text}\ntests: [{test}]\nundecided: [{{goal: {text}, line: 1, reason: r}}]"),
    );
    let mut random = fastrand::Rng::with_seed(1);
    let random_bytes = (0..3_000).map(|_| random.u8(..));
    fixture.0.write("bytes", "\u{fffe}\u{ffff}".bytes().chain(random_bytes).chain(0..=255).collect::<Vec<u8>>());
    let Some(output) = fixture.run_script(&["--junit", "junit.xml"], "cat bytes >&2; cat bytes", &[]) else { return };
    output.assert_status(1);
    let reader = "import xml.etree.ElementTree as tree; print(len(list(tree.parse('junit.xml').iter('error'))))";
    CommandOutput::capture(fixture.0.create_command(python).args(["-c", reader]))
        .assert_status(0)
        .assert_stdout_contains("2");
}
