//! `borgen oracle`, through the command line.

use serde_json::{Value as Json, json};

use crate::support::binary::run_borgen;
use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::get_repository_path;
use crate::support::tool;

fn example(name: &str) -> String {
    get_repository_path(&format!("examples/search/{name}"))
}

fn with_spec(extra_statements: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    let answered = "safety answered \"Every request is answered\" [S-1] = AG [request] <grant | deny> true";
    directory.write("s.ceg", format!("action request, grant, deny, reset\n{answered}\n{extra_statements}"));
    directory
}

/// Asserts that the oracle rejects exactly the runs with more than two arguments if `is_faulty`, and otherwise none.
/// Returns the number of runs with more than two arguments.
fn assert_search_verdicts(log: &str, is_faulty: bool, options: &[&str]) -> usize {
    let spec = example("search.ceg");
    let arguments = [&["oracle", &spec, "-", "--log-format", "jsonl", "--each", "record", "--format", "json"], options];
    let report = TestDirectory::new()
        .run_borgen_with_input(&arguments.concat(), log)
        .assert_status(is_faulty.into())
        .parse_json();
    let has_excess_arguments =
        |line: &str| serde_json::from_str::<Json>(line).unwrap()["arguments"].as_array().unwrap().len() > 2;
    let expected =
        log.lines().map(|line| if is_faulty && has_excess_arguments(line) { "rejected" } else { "accepted" });
    let verdicts: Vec<&Json> = report["runs"].as_array().unwrap().iter().map(|run| &run["verdict"]).collect();
    assert_eq!(verdicts, expected.collect::<Vec<_>>());
    log.lines().filter(|line| has_excess_arguments(line)).count()
}

#[test]
fn the_correct_search_is_accepted_and_the_faulty_one_rejected_exactly_on_excess_arguments() {
    for (file, is_faulty) in [("right.jsonl", false), ("faulty.jsonl", true)] {
        let log = std::fs::read_to_string(example(file)).unwrap();
        for options in [&[][..], &["--max-states", "3"], &["--system", &example("search.aut")]] {
            assert!(assert_search_verdicts(&log, is_faulty, options) > 10);
        }
    }
}

#[test]
fn newly_recorded_runs_of_both_search_programs_get_the_expected_verdicts() {
    let Some(python) = tool::require_python(&[]) else { return };
    for flags in [&[][..], &["--faulty"]] {
        let mut record = TestDirectory::new().create_command(&python);
        record
            .current_dir(get_repository_path("."))
            .args([&example("record.py"), "--runs", "15", "--seed", "2"])
            .args(flags);
        assert!(
            assert_search_verdicts(
                &CommandOutput::capture(&mut record).assert_status(0).stdout,
                !flags.is_empty(),
                &[]
            ) > 0
        );
    }
}

#[test]
fn the_text_report_explains_each_run_and_counts_each_requirement() {
    let directory = with_spec("safety once = AG [reset] [reset] false");
    directory.write("runs.txt", "request grant\nT2: request request deny\ngrant request\n");
    let output = directory.run_borgen(&["oracle", "s.ceg", "runs.txt"]).assert_status(1);
    let expected = "\
The minimal transition system has 3 states and 9 transitions.
runs.txt:1: accepted: request grant
runs.txt:2: rejected T2: request request deny
  answered [S-1] \"Every request is answered\": triggered by step 1 (request), broken by step 2 (request)
runs.txt:3: rejected: grant request
  answered [S-1] \"Every request is answered\": triggered by step 2 (request), not met when the run ends after 2 steps
requirement     triggered   rejected  inconclusive
answered [S-1]          3          2             0
once            not exercised
";
    assert_eq!(output.stdout, expected);
    assert_eq!(output.stderr, "3 runs, 7 actions: 1 accepted, 2 rejected; 1 requirement not exercised\n");
    let accepted_only = directory.run_borgen(&["oracle", "s.ceg", "runs.txt", "--list", "right"]).assert_status(1);
    assert_eq!(accepted_only.stdout, "runs.txt:1: accepted: request grant\n");
    assert_eq!(directory.run_borgen(&["oracle", "s.ceg", "runs.txt", "--list", "wrong"]).stdout.lines().count(), 4);
}

#[test]
fn the_exit_status_distinguishes_accepted_rejected_invalid_and_inconclusive() {
    let directory = with_spec("");
    let run_partial = |log: &str| directory.run_borgen_with_input(&["oracle", "s.ceg", "-", "--partial"], log);
    run_partial("request grant").assert_status(0);
    run_partial("request reset\nrequest").assert_status(1);
    run_partial("request grant\nrequest gront")
        .assert_status(2)
        .assert_stderr_contains("standard input, line 2: `gront`");
    run_partial("request").assert_status(3).assert_stdout_contains("still open where the log ends");
    run_partial("").assert_status(2).assert_stderr_contains("contains no runs");
    run_borgen(&["oracle", &get_repository_path("specs/boiler.ceg"), "-"])
        .assert_status(2)
        .assert_stderr_contains("has no `safety` or `plausible`");
}

#[test]
fn json_and_junit_contain_the_steps_and_the_counts() {
    let directory = with_spec("safety once = AG [reset] [reset] false");
    // Windows does not allow `<` in a file name.
    let log = if cfg!(windows) { "a &b;.csv" } else { "a <b>.csv" };
    directory.write(log, "run,action\nx,request\ny,grant\nx,request\n");
    let report = directory.run_borgen(&["oracle", "s.ceg", log, "--format", "json"]).assert_status(1).parse_json();
    let breach = &report["runs"][0]["breaches"][0];
    assert_eq!(breach["triggered_by"], json!({"step": 1, "action": "request", "line": 2}));
    assert_eq!(breach["broken_by"], json!({"step": 2, "action": "request", "line": 4}));
    assert_eq!((&report["requirements"][1]["exercised"], &report["summary"]["accepted"]), (&json!(false), &json!(1)));

    directory.run_borgen(&["oracle", "s.ceg", log, "--format", "junit", "-o", "out.xml"]).assert_status(1);
    let Some(python) = tool::require_python(&[]) else { return };
    let script = "import xml.etree.ElementTree as t
print([(c.get('name'), [e.tag for e in c]) for c in t.parse('out.xml').iter('testcase')])";
    let cases = "[('x', ['failure']), ('y', []), ('answered', ['failure']), ('once', ['skipped'])]";
    CommandOutput::capture(directory.create_command(python).args(["-c", script]))
        .assert_status(0)
        .assert_stdout_contains(cases);
}

#[test]
fn with_no_log_the_requirements_are_checked_and_their_system_is_written() {
    let directory = with_spec("");
    let aut = directory.run_borgen(&["oracle", "s.ceg", "--aut", "-", "--dot", "s.dot"]).assert_status(0).stdout;
    assert!(aut.starts_with("des (0, 7, 3)\n(0, \"request\", 1)\n") && aut.ends_with("(0, \"<end>\", 2)\n"), "{aut}");
    assert!(directory.read("s.dot").contains("  1 -> 0 [label=\"grant\\ndeny\"];\n"));
    directory.write("s.aut", aut);
    directory
        .run_borgen(&["oracle", "s.ceg", "--system", "s.aut"])
        .assert_status(1)
        .assert_stdout_contains("1 -grant-> 0 enters the initial state");
    directory
        .run_borgen(&["oracle", "s.ceg", "--system", "s.aut", "--cyclic"])
        .assert_status(0)
        .assert_stdout_contains("answered [S-1] holds");
    directory
        .run_borgen(&["oracle", "s.ceg", "--max-states", "1"])
        .assert_status(3)
        .assert_stdout_contains("one by one");
    directory
        .run_borgen(&["oracle", "s.ceg", "--dot", "s.ceg"])
        .assert_status(2)
        .assert_stderr_contains("would replace s.ceg");

    let contradictory = with_spec("safety restart = AG [deny] [request] <reset> true");
    let message = "a run that starts `deny request` cannot be completed so as to meet both answered [S-1] and restart";
    contradictory.run_borgen(&["oracle", "s.ceg"]).assert_status(1).assert_stdout_contains(message);
}

#[test]
fn runs_are_checked_as_paths_of_a_given_system() {
    let directory = with_spec("");
    directory
        .write("s.aut", "des (0, 5, 5)\n(0, request, 1)\n(0, request, 2)\n(1, grant, 3)\n(2, tau, 4)\n(4, deny, 3)\n");
    let run_oracle = |log: &str| directory.run_borgen_with_input(&["oracle", "s.ceg", "-", "--system", "s.aut"], log);
    run_oracle("request grant\nrequest tau tau deny").assert_status(0);
    run_oracle("request reset")
        .assert_status(1)
        .assert_stdout_contains("no path has step 2 (reset); the system goes on with grant | deny");
    run_oracle("request").assert_status(1).assert_stdout_contains("the run ends in no final state");
    let finals = ["oracle", "s.ceg", "--system", "s.aut", "--final", "1"];
    directory
        .run_borgen(&finals)
        .assert_status(1)
        .assert_stdout_contains("1 -grant-> 3 leaves a final state")
        .assert_stdout_contains("state 3 is not final");
    directory.write("s.aut", "des (0, 2, 2)\n(0, request, 1)\n(1, grnt, 0)\n");
    run_oracle("request")
        .assert_status(2)
        .assert_stderr_contains("s.aut, line 3: `grnt` is not an action of the spec; did you mean `grant`?");
}

#[test]
fn plausible_conditions_are_checked_on_records() {
    let directory = TestDirectory::new();
    directory
        .write("s.ceg", "input a, b: int observed product: int plausible sign = a > 0 and b > 0 implies product > 0");
    let run_oracle = |log: &str| directory.run_borgen_with_input(&["oracle", "s.ceg", "-", "--log-format", "csv"], log);
    run_oracle("a,b,product\n2,3,6\n2,3,-6")
        .assert_status(1)
        .assert_stdout_contains(":3: rejected\n  sign: false for a = 2, b = 3, product = -6");
    run_oracle("a,b,product\n2,3,").assert_status(3).assert_stdout_contains("there is no value for product");
    run_oracle("a,b,product\n2,3,NaN\n2,3,6")
        .assert_status(1)
        .assert_stdout_contains("product = NaN is not a number")
        .assert_stderr_contains("1 accepted");
    run_oracle("a,b,prodcut\n-2,3,6").assert_status(2).assert_stderr_contains("has no column `product`");
    run_oracle("a,b,product\n-2,3,6").assert_status(0).assert_stdout_contains("sign         not exercised");
}
