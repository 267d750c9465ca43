//! Test selection, stale tests, and the JUnit report.

use super::fixture::{LONG_TIMEOUT, RunFixture, get_verdicts};
use crate::support::command::CommandOutput;
use crate::support::tool;

const RIGHT: &str = "echo $(($1 > 2))";

fn list_ids(output: &CommandOutput) -> Vec<String> {
    super::fixture::list_test_fields(output, "id")
}

#[test]
fn shards_partition_the_tests() {
    let fixture = RunFixture::counting();
    let shard = |shard: &str| fixture.run_script(&["--shard", shard, "--format", "json"], RIGHT, &["{n}"]);
    let Some(first) = shard("1/3") else { return };
    assert_eq!(
        [list_ids(&first), list_ids(&shard("2/3").unwrap()), list_ids(&shard("3/3").unwrap())].concat(),
        ["T1", "T4", "T2", "T3"]
    );
    shard("5/5").unwrap().assert_status(1).assert_stderr_contains("none is in this shard");
    shard("0/3").unwrap().assert_status(2).assert_stderr_contains("NUMBER from 1 to COUNT");
}

#[test]
fn an_unknown_id_is_rejected() {
    RunFixture::counting()
        .run(&["--only", "T1,T9"], &["program"])
        .assert_status(2)
        .assert_stderr_contains("no test `T9`");
}

#[test]
fn an_empty_suite_and_a_test_that_expects_nothing_do_not_pass() {
    let spec = "input n: int\neffect big = n > 2";
    let empty = RunFixture::new(spec, &[]);
    empty.run(&["--junit", "junit.xml"], &["program"]).assert_status(1).assert_stderr_contains("the suite is empty");
    assert!(empty.0.read("junit.xml").contains("errors=\"1\""));
    RunFixture::new(spec, &[("n: 1", "")])
        .run(&[], &["program"])
        .assert_status(1)
        .assert_stdout_contains("expects nothing");
}

#[test]
fn a_suite_that_disagrees_with_its_spec_fails_though_the_program_agrees_with_the_suite() {
    let fixture = RunFixture::counting();
    fixture.0.write("spec.ceg", "input n: int in [2..9]\neffect big = n > 3");
    let Some(output) = fixture.run_script(&["--format", "json"], RIGHT, &["{n}"]) else { return };
    let output = output
        .assert_status(1)
        .assert_stdout_contains("expects big = true, but the spec gives false")
        .assert_stderr_contains("2 stale");
    assert_eq!(get_verdicts(&output), ["stale", "passed", "stale", "passed"]);
    fixture.run_script(&["--no-spec"], RIGHT, &["{n}"]).unwrap().assert_status(0);
}

#[test]
fn a_generated_test_is_stale_once_the_spec_has_a_new_result() {
    let fixture = RunFixture::new("input n: int\neffect big = n > 2\neffect huge = n > 9", &[]);
    let test = "{id: T1, inputs: {n: 1}, expect: {big: false}, fingerprint: \"0a1b2c3d\"}";
    fixture.0.write("suite.yaml", format!("format: 1\nspec: spec.ceg\ntests: [{test}]"));
    fixture.run(&[], &["program"]).assert_status(1).assert_stdout_contains("STALE T1: expects nothing of huge");
    fixture
        .0
        .run_borgen(&["export", "suite.yaml", "--to", "pytest"])
        .assert_status(1)
        .assert_stderr_contains("T1: expects nothing of huge");
}

#[test]
fn the_spec_is_found_beside_the_suite_and_a_missing_one_is_rejected() {
    let fixture = RunFixture::counting();
    fixture.0.write("elsewhere/suite.yaml", fixture.0.read("suite.yaml"));
    let Some(shell) = tool::require_tool("sh") else { return };
    let run = |options: &[&str]| {
        let program = ["--timeout", LONG_TIMEOUT, "--", shell.to_str().unwrap(), "-c", "echo $(({n} > 2))"];
        fixture.0.run_borgen(&[&["run", "elsewhere/suite.yaml"], options, &program].concat())
    };
    run(&[]).assert_status(2).assert_stderr_contains("spec.ceg").assert_stderr_contains("--no-spec");
    run(&["--spec", "spec.ceg"]).assert_status(0);
    run(&["--spec", "spec.ceg", "--junit", "spec.ceg"]).assert_status(2).assert_stderr_contains("would replace");
    fixture.0.write("elsewhere/spec.ceg", fixture.0.read("spec.ceg"));
    run(&[]).assert_status(0);
    run(&["--record", "elsewhere/spec.ceg"]).assert_status(2).assert_stderr_contains("would replace");
}

#[test]
fn a_real_xml_parser_reads_the_junit_file() {
    let Some(python) = tool::require_python(&[]) else { return };
    let fixture = RunFixture::boiler();
    let script = "printf '<&\\001\\033[1m]]>' >&2; [ $1 != 120000 ] && echo 1";
    let Some(output) = fixture.run_script(&["--junit", "junit.xml", "--only", "T1,T2,T3"], script, &["{level}"]) else {
        return;
    };
    output.assert_status(1);
    let reader = "
import xml.etree.ElementTree as tree
for case in tree.parse('junit.xml').iter('testcase'):
    requirements = [one.get('value') for one in case.iter('property') if one.get('name') == 'requirement']
    print(case.get('name'), requirements, [one.tag for one in case if one.tag in ('failure', 'error')], case.findtext('system-err'))";
    let parsed = CommandOutput::capture(fixture.0.create_command(python).args(["-c", reader])).assert_status(0);
    assert_eq!(parsed.stdout, "T1 [] [] None\nT2 ['SR-1'] ['failure'] <&]]>\nT3 [] ['error'] <&]]>\n");
}
