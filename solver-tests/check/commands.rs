//! The options of `check`, the handling of spec defects in `generate`, and the commands `solve` and `eval`.

use serde_json::json;

use crate::support::binary::run_borgen;
use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::get_repository_path;

const GAP: &str = "input x: int in [0..9]\noutput o [R-1] = cases when x < 5 then 1 end";
const CUBES: &str = "input a, b, c: int in [1..)\n";
const PUMP: &str = "input level: int in [0..100]\nstate running: bool = false\n\
                    next running = level >= 80 or running and level > 20\neffect on = next running";

/// Runs `command` with `spec` on standard input.
fn run_command(command: &str, spec: &str, arguments: &[&str]) -> CommandOutput {
    TestDirectory::new().run_borgen_with_input(&[&[command, "-"], arguments].concat(), spec)
}

#[test]
fn the_satellite_spec_has_its_published_gap_and_the_repaired_one_has_none() {
    let report = run_borgen(&["check", &get_repository_path("specs/satellite.ceg"), "--format", "json"])
        .assert_status(1)
        .parse_json();
    let values = &report["findings"][0]["witnesses"][0]["values"];
    let get_integer = |name: &str| values[name].to_string().trim_matches('"').parse::<i32>().unwrap();
    assert_eq!((&report["defects"], &report["findings"][0]["kind"]), (&json!(1), &json!("gap")));
    assert_eq!((get_integer("start_latitude") * get_integer("end_latitude"), get_integer("n")), (-8100, 2));
    run_borgen(&["check", "--strict", &get_repository_path("specs/satellite_repaired.ceg")])
        .assert_status(0)
        .assert_stderr_contains("0 defects, 0 remarks");
    run_borgen(&["generate", &get_repository_path("specs/satellite_repaired.ceg")]).assert_status(0);
}

#[test]
fn strict_fails_on_a_remark() {
    let spec = "input x, spare: int\noutput o = x";
    run_command("check", spec, &[]).assert_status(0).assert_stderr_contains("0 defects, 1 remark");
    run_command("check", spec, &["--strict"]).assert_status(1);
    run_command("check", "output o = x", &[]).assert_status(2).assert_stderr_contains("`x` is not defined");
}

#[test]
fn findings_are_reported_as_json() {
    let finding = json!({
        "level": "defect", "kind": "gap", "message": "no rule holds in `o`", "line": 2,
        "places": [{"line": 2, "start": 40, "end": 45, "label": ""}],
        "requirements": ["R-1"],
        "witnesses": [{"values": {"x": "5"}, "region": "x in [5..9]", "steps": null}],
        "conflicts": [],
        "help": "add a rule or an `else`, or rule these inputs out with `assume`",
        "reason": null,
    });
    assert_eq!(
        run_command("check", GAP, &["--format", "json"]).assert_status(1).parse_json()["findings"],
        json!([finding])
    );
}

#[test]
fn a_state_that_can_leave_its_range_is_a_defect() {
    let spec = "input up: bool\nstate n: int in [0..3] = 0\nnext n = if up then n + 1 else 0\noutput o = n";
    run_command("check", spec, &[])
        .assert_status(1)
        .assert_stdout_contains("`next n` can leave its declared type")
        .assert_stdout_contains("can be 4");
    run_command("check", &spec.replace("n + 1", "min(n + 1, 3)"), &["--strict"]).assert_status(0);
}

#[test]
fn an_overlap_is_found_in_a_table_of_150_rules() {
    let rules: String =
        (0..150).map(|row| format!("when x in [{}..{}] then {row}\n", row * 10, row * 10 + 9)).collect();
    let spec = format!("input x: int in [0..1499]\noutput o = cases\n{rules}end");
    run_command("check", &spec, &["--strict"]).assert_status(0);
    run_command("check", &spec.replace("..709]", "..711]"), &[])
        .assert_status(1)
        .assert_stdout_contains("for x in [710..711]")
        .assert_stderr_contains("1 defect");
}

#[test]
fn generate_rejects_a_spec_with_a_fatal_defect() {
    let cases = [
        (GAP, "no rule holds in `o`"),
        ("input x: int\noutput o = cases when x < 5 then 1 when x > 3 then 2 end", "for x = 4"),
        ("input x: int\noutput o = x % 2", "write `x mod 2`"),
        ("input x: int\nassume x % 3 == -1 or x > 0\noutput o = x", "`x rem 3`"),
        (
            "input p, q: bool\nlet k = cases when p then 1 when q then 2 else 2 end\nassume k == 2\noutput o = k",
            "two rules",
        ),
        ("input x: int\nassume x > 5\nassume x < 3\noutput o = x", "no input is legal"),
    ];
    for (spec, message) in cases {
        assert_eq!(run_command("generate", spec, &[]).assert_status(2).assert_stderr_contains(message).stdout, "");
    }
}

#[test]
fn generate_accepts_a_remainder_that_is_unambiguous_on_all_valid_inputs() {
    run_command("generate", "input x: int in [0..9]\noutput o = x % 4", &[]).assert_status(0);
    run_command("generate", "input x: int in [-9..9]\nassume x % 2 == 0\noutput o = x % 2 + x", &[]).assert_status(0);
    run_command("generate", "input x: int in [-1..9]\noutput o = x % 2\noutput q = 6 div (x + 1)", &[])
        .assert_status(0);
}

#[test]
fn generate_writes_nothing_if_the_gap_check_is_undecided() {
    let spec = format!("{CUBES}output o = cases when a * a * a + b * b * b != c * c * c then 1 end");
    let output = run_command("generate", &spec, &["--budget", "0.01"])
        .assert_status(3)
        .assert_stderr_contains("could not decide whether the `cases`");
    assert_eq!(output.stdout, "");
}

#[test]
fn generate_reports_nonfatal_defects_and_writes_the_suite() {
    let output =
        run_command("generate", "input n, d: int in [0..3]\noutput q = n / d\neffect e = n > 7", &[]).assert_status(0);
    output
        .assert_stdout_contains("tests:")
        .assert_stderr_contains(":2: `n / d` can divide by zero, for d = 0")
        .assert_stderr_contains(":3: `e` can never hold");
}

#[test]
fn solve_prints_inputs_that_eval_accepts() {
    let spec =
        "input x: int in [0..99]\ninput city: {Oslo, \"New York\"}\noutput o = if city == Oslo then x else 3 * x";
    let output = run_command("solve", spec, &["o == 120"]).assert_status(0);
    assert_eq!(output.stdout, "x=40 city='New York'\n  o → 120\n");
    let settings = shlex::split(output.stdout.lines().next().unwrap()).unwrap();
    run_command("eval", spec, &settings.iter().map(String::as_str).collect::<Vec<_>>())
        .assert_status(0)
        .assert_stdout_contains("o → 120");
}

#[test]
fn solve_first_varies_the_inputs_of_the_condition_and_reports_exhaustion() {
    let spec = "input x: int in [0..9]\ninput p: bool\neffect e = p or x == 3";
    let count_distinct_x = |output: &CommandOutput| {
        let solutions = output.parse_json()["solutions"].as_array().unwrap().clone();
        solutions
            .iter()
            .map(|solution| solution["steps"][0]["inputs"]["x"].to_string())
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    };
    assert_eq!(
        count_distinct_x(&run_command("solve", spec, &["x > 6", "--count", "3", "--format", "json"]).assert_status(0)),
        3
    );
    run_command("solve", spec, &["x > 6", "--count", "9"])
        .assert_status(0)
        .assert_stderr_contains("6 solutions; there are no more");
}

#[test]
fn solve_prints_the_conflict_if_there_is_no_solution() {
    let directory = TestDirectory::new();
    directory.write("s.ceg", "input x, y: int\nassume y > 0\ncause low = x < 5\neffect e = low and y > 3");
    let expected = "\
note: no legal input meets the condition
 --> s.ceg:3:13
  |
3 | cause low = x < 5
  |             ^^^^^
  |
  = note: `x < 5` and `x > 9` cannot both hold
";
    assert_eq!(directory.run_borgen(&["solve", "s.ceg", "e and x > 9"]).assert_status(1).stdout, expected);
}

#[test]
fn solve_does_not_succeed_on_an_undecided_query_or_an_invalid_input() {
    let spec = format!("{CUBES}output o = a");
    run_command("solve", &spec, &["a * a * a + b * b * b == c * c * c", "--budget", "0.01"])
        .assert_status(3)
        .assert_stderr_contains("undecided");
    run_command("solve", "input x: real\noutput o = x", &["3 * x == 1"])
        .assert_status(1)
        .assert_stderr_contains("no finite decimal form");
    run_command("solve", "input x: int\noutput o = x", &["x % 2 == 1"])
        .assert_status(2)
        .assert_stderr_contains("two meanings");
    run_command("solve", "input x: int\noutput o = x", &["x + 1"])
        .assert_status(2)
        .assert_stderr_contains("expected a condition");
    run_command("solve", GAP, &["x == 1"]).assert_status(2).assert_stderr_contains("no rule holds");
}

#[test]
fn eval_shows_every_node_as_a_tree() {
    let spec = "const LOW = 20\ninput level: int\ninput manual: bool\ncause low = level < LOW\n\
                effect stop = low or manual or level > 90\noutput rate = if stop then 0 else level / 2\nassume level > -5";
    let expected = "\
stop → true
└─ low or manual or level > 90 → true
   ├─ low → true
   │  └─ level < LOW → true
   │     ├─ level → 19
   │     └─ LOW → 20
   ├─ manual → false  (not needed)
   └─ level > 90 → false  (not needed)
      └─ level → 19
rate → 0
├─ if stop → true  (shown elsewhere)
├─ then 0
└─ else level / 2 → 9.5  (not needed)
   └─ level → 19
assume level > -5 → true
└─ level → 19
";
    assert_eq!(
        run_command("eval", spec, &["level=19"])
            .assert_status(0)
            .assert_stderr_contains("omitted values: manual=false")
            .stdout,
        expected
    );
}

#[test]
fn eval_defaults_to_the_initial_state() {
    let evaluate_results = |settings: &[&str]| {
        run_command("eval", PUMP, &[settings, &["--format", "json"]].concat()).assert_status(0).parse_json()["results"]
            .clone()
    };
    assert_eq!(evaluate_results(&["level=50"]), json!({"on": false, "next running": false}));
    assert_eq!(evaluate_results(&["level=50", "running=true"]), json!({"on": true, "next running": true}));
}

#[test]
fn eval_chooses_valid_values_for_omitted_inputs() {
    let spec = "input x, y: int in [0..100]\nassume y > x\noutput o = y - x";
    run_command("eval", spec, &["x=99"]).assert_status(0).assert_stderr_contains("omitted values: y=100");
    run_command("eval", spec, &["x=100"])
        .assert_status(1)
        .assert_stderr_contains("violates the assumption `y > x` (line 2)");
}

#[test]
fn eval_reports_the_defect_that_an_input_triggers() {
    run_command("eval", GAP, &["x=7"])
        .assert_status(1)
        .assert_stdout_contains("o → undefined")
        .assert_stderr_contains("line 2: no rule holds");
    let spec =
        "input x: int\noutput o = cases when x < 5 then 1 / x when x > 3 then 2 end\noutput r: int in [0..4] = x % 9";
    run_command("eval", spec, &["x=0"]).assert_status(1).assert_stderr_contains("`1 / x` divides by zero");
    run_command("eval", spec, &["x=4"])
        .assert_status(1)
        .assert_stderr_contains("the rules for `x < 5` and for `x > 3` give different values");
    run_command("eval", spec, &["x=-1"])
        .assert_status(1)
        .assert_stderr_contains("is 8 as `mod`, but -1 as `rem`")
        .assert_stderr_contains("`r` is outside its declared type");
}

#[test]
fn eval_names_the_cause_of_an_invalid_assignment() {
    let cases: [(&[&str], &str); 7] = [
        (&["levle=3"], "did you mean `level`?"),
        (&["on=true"], "it is computed"),
        (&["level", "=", "3"], "expected NAME=VALUE"),
        (&["level=high"], "`high` is not a number"),
        (&["level=101"], "is outside `int in [0..100]`"),
        (&["level=1.5"], "is not an integer"),
        (&["level=1", "level=2"], "given twice"),
    ];
    for (settings, message) in cases {
        run_command("eval", PUMP, settings).assert_status(2).assert_stderr_contains(message);
    }
}
