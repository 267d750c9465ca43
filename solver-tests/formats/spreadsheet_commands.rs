//! The commands read the displayed values of a spreadsheet.

use rust_xlsxwriter::Format;

use crate::support::command::TestDirectory;
use crate::support::repository::get_repository_path;
use crate::support::workbook::{ALARM, PERCENT, build_workbook};

fn create_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("alarm.ceg", ALARM);
    directory.write("percent.ceg", PERCENT);
    directory
}

fn get_sample_path(name: &str) -> String {
    get_repository_path(&format!("solver-tests/formats/spreadsheets/{name}.xlsx"))
}

#[test]
fn every_command_that_takes_a_table_reads_the_displayed_values() {
    let directory = create_directory();
    directory.write("misspelt.csv", "level,expected alarms\n0,yes\n100,yes\n101,no\n");
    for command in
        [&["coverage", "alarm.ceg"][..], &["generate", "alarm.ceg", "--seed-tests"], &["report", "alarm.ceg"]]
    {
        let run_with_table = |table: &str| directory.run_borgen(&[command, &[table]].concat());
        run_with_table("misspelt.csv")
            .assert_status(2)
            .assert_stderr_contains("row 1: column B (expected alarms) matches no name in the spec");
        run_with_table(&get_sample_path("uncached"))
            .assert_status(2)
            .assert_stderr_contains("row 3, column B (expected alarm): the result of this formula");
        let merged = run_with_table(&get_sample_path("merged")).assert_status(1);
        assert!((merged.stdout + &merged.stderr).contains("expects alarm = false, but the spec gives true"));
    }
    let coverage = directory.run_borgen(&["coverage", "alarm.ceg", &get_sample_path("totals")]);
    coverage.assert_status(1).assert_stdout_contains("These rows were skipped as totals: 5.");
    let seeded = directory.run_borgen(&["generate", "percent.ceg", "--seed-tests", &get_sample_path("percent")]);
    seeded
        .assert_status(0)
        .assert_stdout_contains("{level: 80}")
        .assert_stdout_contains("{level: 81}")
        .assert_stdout_contains("{level: 20}");
}

#[test]
fn recorded_results_are_read_as_displayed() {
    let directory = create_directory();
    let format_test =
        |id: &str, level: u32| format!("- {{id: {id}, inputs: {{level: {level}}}, expect: {{high: true}}}}\n");
    directory.write("s.yaml", format!("spec: percent.ceg\ntests:\n{}{}", format_test("A", 80), format_test("B", 90)));
    let run_with_results =
        |bytes: Vec<u8>| directory.run_borgen_with_input(&["run", "s.yaml", "--results", "-"], bytes);
    let rows = ["id,level,high", "A,80%", "B,90%", ",=SUM(B2:B3)>170"];
    run_with_results(build_workbook(&rows, |sheet| sheet.merge_range(1, 2, 2, 2, "yes", &Format::new())))
        .assert_status(0)
        .assert_stderr_contains("2 passed");
    run_with_results(build_workbook(&["id,high", "A,=1=1>0", "B,yes"], |sheet| Ok(sheet)))
        .assert_status(2)
        .assert_stderr_contains("was not saved");
    run_with_results("id,levle,high\nA,70,yes\nB,90,yes".into())
        .assert_status(2)
        .assert_stderr_contains("column B (levle) matches no name in the spec");
}

#[test]
fn csv_logs_are_read_as_displayed() {
    let directory = TestDirectory::new();
    let rules = "action high, quoted, low map price > 5 to high else low map note == \"a, b\" to quoted";
    directory.write("s.ceg", format!("{rules} safety never_high = AG [high] false"));
    let run_oracle = |log: &str| {
        directory.run_borgen_with_input(&["oracle", "s.ceg", "-", "--log-format", "csv", "--each", "file"], log)
    };
    run_oracle("time, note, price\n1, \"a, b\", $2.125\n2, x, $3\nTotal,,$5.125")
        .assert_status(0)
        .assert_stdout_contains("low quoted low\n");
    run_oracle("time,note,price\n1,x,$2\n2,x,$5.01").assert_status(1);
    run_oracle("time,note,price\n1,x,2\n2,x,2\n3,x,2\n,,6")
        .assert_status(2)
        .assert_stderr_contains("row 5: this last row equals the sums");
    run_oracle("time,note,price\n1,x,2\n2,x,2\n3,x,2\n4,,6").assert_status(1);
    run_oracle("remark,note,price\nok,,0\ntotal failure,,0").assert_status(0).assert_stdout_contains("low low\n");
    run_oracle("note,price\nx,2%").assert_status(2).assert_stderr_contains("column B (price): `2%` is ambiguous");
}
