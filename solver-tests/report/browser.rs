//! The HTML report and the SVG graphs in headless Chromium, automated by `drive.py`.

use super::{LATCH, MARKUP, boiler, marked_up_spec};
use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::get_repository_path;
use crate::support::tool;

/// Runs `scenario` of `drive.py`. Every scenario also fails on a console error, a dialog or a network request.
fn run_browser_scenario(directory: &TestDirectory, scenario: &str, arguments: &[&str]) {
    let Some(browser) = tool::require_any_tool(&["chromium", "chromium-browser", "google-chrome"]) else { return };
    let Some(python) = tool::require_python(&["playwright"]) else { return };
    let mut command = directory.create_command(python);
    CommandOutput::capture(
        command.arg(get_repository_path("solver-tests/report/drive.py")).arg(browser).arg(scenario).args(arguments),
    )
    .assert_status(0);
}

#[test]
fn the_page_supports_selecting_a_test_collapsing_a_node_and_filtering() {
    let directory = boiler();
    directory.run_borgen(&["report", "boiler.ceg", "boiler.yaml", "-o", "boiler.html"]).assert_status(0);
    directory.run_borgen(&["generate", "boiler.ceg", "-o", "boiler.json"]).assert_status(0);
    directory
        .run_borgen(&["report", &get_repository_path("specs/checkout.ceg"), "-o", "checkout.html"])
        .assert_status(0);
    run_browser_scenario(&directory, "check_review", &[]);
}

#[test]
fn selecting_a_step_highlights_the_state_and_failed_and_stale_tests_are_marked() {
    let directory = TestDirectory::new();
    directory.write("latch.ceg", LATCH);
    let format_step =
        |alarm: bool| format!("      - {{inputs: {{high: true, reset: false}}, expect: {{alarm: {alarm}}}}}\n");
    let (valid, stale) = (format_step(false) + &format_step(true), format_step(true));
    directory
        .write("own.yaml", format!("format: 1\ntests:\n  - id: A\n    steps:\n{valid}  - id: B\n    steps:\n{stale}"));
    directory.write("rig.csv", "id,step,alarm\nA,1,false\nA,2,false\n");
    directory
        .run_borgen(&["report", "latch.ceg", "own.yaml", "--results", "rig.csv", "-o", "latch.html"])
        .assert_status(1);
    run_browser_scenario(&directory, "check_failures", &[]);
}

#[test]
fn user_text_is_escaped_in_the_page_and_in_svg() {
    let directory = TestDirectory::new();
    directory.write("spec.ceg", marked_up_spec());
    directory.run_borgen(&["report", "spec.ceg", "-o", "page.html"]).assert_status(0);
    directory.run_borgen(&["graph", "spec.ceg", "-o", "graph.svg"]).assert_status(0);
    run_browser_scenario(&directory, "check_escaping", &[MARKUP]);
}

#[test]
fn no_label_is_clipped_and_no_box_overlaps_another() {
    let directory = TestDirectory::new();
    for name in ["shutdown", "checkout"] {
        let spec = get_repository_path(&format!("specs/{name}.ceg"));
        directory.run_borgen(&["report", &spec, "-o", &format!("{name}.html")]);
        directory.run_borgen(&["graph", &spec, "-o", &format!("{name}.svg")]).assert_status(0);
    }
    run_browser_scenario(
        &directory,
        "check_layout",
        &["shutdown.html", "shutdown.svg", "checkout.html", "checkout.svg"],
    );
}

#[test]
fn a_page_above_its_size_limits_reports_the_truncation_and_keeps_stale_tests() {
    let directory = TestDirectory::new();
    let operands = Vec::from_iter((1..=300).map(|value| format!("x == {value}"))).join(" or ");
    let unused: String = (0..3000).map(|index| format!("let n{index} = on\n")).collect();
    directory.write("large.ceg", format!("input x: int input on: bool\neffect e = {operands}\n{unused}"));
    let rows: String = (0..800).map(|index| format!("t{index},0,0,false\n")).collect();
    directory.write("tests.csv", format!("id,x,on,e\n{rows}plain,0,0,false\nlast,300,0,false\n"));
    let arguments = ["large.ceg", "tests.csv", "--strategy", "none", "--faults", "none", "-o", "large.html"];
    directory
        .run_borgen(&[&["report"], &arguments[..]].concat())
        .assert_status(1)
        .assert_stderr_contains("no room in the table");
    run_browser_scenario(&directory, "check_truncation", &[]);
}
