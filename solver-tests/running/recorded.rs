//! `--results` and `--record`.

use super::fixture::{RunFixture, get_verdicts};
use super::stream::counter;
use crate::support::command::CommandOutput;

fn judged(fixture: &RunFixture, content: impl AsRef<[u8]>) -> CommandOutput {
    fixture.0.write("results", content);
    fixture.run(&["--results", "results", "--format", "json"], &[])
}

#[test]
fn a_table_and_json_lines_are_matched_by_id_in_any_order() {
    let csv = "\u{feff}Test ID;Actual big;Operator\r\nT4;TRUE;x\r\nT2;1;x\r\nT1;no;x\r\nT9;1;x\r\n";
    let lines = "{\"id\": \"T4\", \"big\": true}\n\n{\"big\": 1, \"id\": \"T2\"}\r\n{\"id\": \"T1\", \"big\": false}
        {\"id\": \"T9\", \"big\": true}";
    let array = format!("[\n{}]", lines.replace("}", "},").trim_end_matches(','));
    for content in [csv, lines, &array] {
        let output = judged(&RunFixture::counting(), content)
            .assert_status(1)
            .assert_stdout_contains("no result was recorded")
            .assert_stderr_contains("lacks: T9");
        assert_eq!(get_verdicts(&output), ["passed", "failed", "error", "passed"]);
    }
}

#[test]
fn a_workbook_is_read() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["id", "big"]).unwrap().write_column(1, 0, ["T1", "T2", "T3", "T4"]).unwrap();
    sheet.write_column(1, 1, [false, false, true, true]).unwrap();
    judged(&RunFixture::counting(), workbook.save_to_buffer().unwrap()).assert_status(0);
}

#[test]
fn expected_columns_are_never_read_as_results() {
    let output = judged(&RunFixture::counting(), "id,n,expected big\nT1,1,0\nT2,2,0\nT3,3,1\nT4,4,1\n");
    output.assert_status(1).assert_stderr_contains("4 in error").assert_stderr_contains("not read: expected big");
}

#[test]
fn a_row_with_other_inputs_or_one_failing_repetition_does_not_pass() {
    let output = judged(&RunFixture::counting(), "id,n,big\nT1,0,0\nT2,2,1\nT2,2,0\nT3,,1\nT3,3,1\nT4,4,\n");
    assert_eq!(
        get_verdicts(&output.assert_stdout_contains("row 2 was recorded with n = 0, not 1")),
        ["error", "failed", "passed", "error"]
    );
}

#[test]
fn an_unparsable_value_is_an_error_of_only_its_test() {
    let fixture =
        RunFixture::new("input x: real\noutput y = x", &[("x: 1", "y: 1"), ("x: 2", "y: 2"), ("x: 3", "y: 3")]);
    let lines = r#"{"id": "T1", "y": NaN}
        {"id": "T2", "y": 2, "other": -Infinity, "note": "a \"NaN\""}
        {"id": "T3", "y": 3} {"id": "T3", "y": "n/a"}"#;
    for content in ["id,y\nT1,NaN\nT2,2\nT3,3\nT3,#DIV/0!", lines] {
        let output = judged(&fixture, content).assert_status(1).assert_stdout_contains("y: `NaN` is not a number");
        assert_eq!(get_verdicts(&output), ["error", "passed", "error"]);
    }
}

#[test]
fn json_lines_may_have_comments() {
    let lines = (1..=4).map(|n| format!("# rig {n}\n{{\"id\": \"T{n}\", \"big\": {}}}\n// done\n", n > 2));
    judged(&RunFixture::counting(), lines.collect::<String>()).assert_status(0);
}

#[test]
fn a_malformed_file_is_rejected_with_the_location() {
    let fixture = RunFixture::counting();
    judged(&fixture, "n,big\n1,0\n").assert_status(2).assert_stderr_contains("column `id`");
    judged(&fixture, "{\"id\": \"T1\", \"big\": 0}\n{\"id\": ")
        .assert_status(2)
        .assert_stderr_contains("line 2: invalid JSON record: unexpected end of input");
    judged(&fixture, "{\"big\": 0}").assert_status(2).assert_stderr_contains("line 1: missing test ID");
}

#[test]
fn a_sequence_needs_all_its_steps_in_order() {
    let run_with_rows =
        |second_test_rows: &str| judged(&counter(), format!("id,step,twice\nT1,1,0\n,2,1\n{second_test_rows}"));
    run_with_rows("T2,0,0\nT2,1,0\nT2,2,0\nT2,3,1\n").assert_status(0);
    run_with_rows("T2,1,0\nT2,2,0\nT2,3,0\n").assert_status(1).assert_stdout_contains("no result was given");
    run_with_rows("T2,1,0\nT2,3,0\nT2,2,0\nT2,4,1\n")
        .assert_status(1)
        .assert_stdout_contains("row 5 has step 3, expected step 2");
}

#[test]
fn a_recorded_run_has_the_verdicts_of_the_live_run() {
    let tests = [("id: 1", "step: 0.1"), ("id: 2", "step: 0.2"), ("id: 3", "step: 0.3")];
    let fixture = RunFixture::new("input id: int\noutput step = id / 10", &tests);
    let script = "case $1 in 1) echo 0.1;; 2) echo 0.25;; 3) echo 0.3; exit 9;; esac";
    let Some(live) = fixture.run_script(&["--record", "run.jsonl", "--format", "json"], script, &["{id}"]) else {
        return;
    };
    assert_eq!(get_verdicts(&live), ["passed", "failed", "error"]);
    assert!(fixture.0.read("run.jsonl").starts_with("{\"test id\":\"T1\",\"id\":1,\"step\":0.1}\n"));
    assert_eq!(get_verdicts(&judged(&fixture, fixture.0.read("run.jsonl"))), get_verdicts(&live));
}
