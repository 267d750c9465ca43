//! The fault classes that model mistakes in code: each suite must fail a program that is written differently from its spec.

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::read_repository_file;
use crate::support::tool::require_python;

fn generate_suite(spec: &str, options: &[&str]) -> (TestDirectory, CommandOutput) {
    let directory = TestDirectory::new();
    directory.write("spec.ceg", spec);
    let output =
        directory.run_borgen(&[&["generate", "spec.ceg", "-o", "suite.yaml"], options].concat()).assert_status(0);
    (directory, output)
}

/// Runs a Python program whose result `y` is `expression` of the inputs, which are decimals. Returns `None` without Python.
fn run_expression(directory: &TestDirectory, expression: &str) -> Option<CommandOutput> {
    let program = format!(
        "import json, math, sys\nfrom decimal import *\nfor line in sys.stdin:\n    \
         globals().update(json.loads(line, parse_float=Decimal))\n    print('y=' + str({expression}), flush=True)"
    );
    directory.write("program.py", program);
    let python = require_python(&[])?.display().to_string();
    Some(directory.run_borgen(&["run", "suite.yaml", "--stream", "--", &python, "program.py"]))
}

/// Asserts that the default suite passes `correct` and fails each of `faulty`.
fn assert_detected(spec: &str, correct: &str, faulty: &[&str]) {
    let (directory, _) = generate_suite(spec, &[]);
    let Some(output) = run_expression(&directory, correct) else { return };
    output.assert_status(0);
    for expression in faulty {
        let output = run_expression(&directory, expression).unwrap();
        assert!(output.stdout.contains("FAILED"), "`{expression}` passes:\n{}", directory.read("suite.yaml"));
    }
}

#[test]
fn each_piece_and_operand_of_a_saturation_is_tested() {
    let spec = "input price, discount: int in [0..500]\noutput y = max(price - discount, 0)";
    let faulty =
        ["0", "price - discount", "abs(price - discount)", "max(price - 1, 0)", "price if discount == 0 else 0"];
    assert_detected(spec, "max(price - discount, 0)", &faulty);
}

#[test]
fn each_operand_of_a_maximum_is_the_greatest_in_some_test() {
    let spec = "input a, b, c, d: int in [0..5000]\noutput y = max(a, b, c, d)";
    assert_detected(spec, "max(a, b, c, d)", &["max(b, c, d)", "max(a, c, d)", "max(a, b, d)", "max(a, b, c)"]);
}

#[test]
fn ties_of_both_parities_are_tested() {
    let spec = "input principal: real in [1000..500_000] step 0.01\ninput annual_rate: real in [0..0.25] step 0.0001\n\
                output y = round(principal * annual_rate / 12, 2)";
    let round =
        |mode: &str| format!("(Decimal(principal) * Decimal(annual_rate) / 12).quantize(Decimal('0.01'), {mode})");
    assert_detected(spec, &round("ROUND_HALF_UP"), &[&round("ROUND_HALF_EVEN"), &round("ROUND_HALF_DOWN")]);
}

#[test]
fn floor_division_is_tested_with_a_negative_dividend() {
    assert_detected("input x: int in [-900..900]\noutput y = x div 60", "x // 60", &["int(x / 60)", "round(x / 60)"]);
}

#[test]
fn the_ends_of_a_range_and_zero_are_tested() {
    let faulty = ["x > 100 and x != 32768", "x > 100 or x == 0", "abs(x) > 100"];
    assert_detected("input x: int in [-32768..32768]\neffect y = x > 100", "x > 100", &faulty);
}

const ALARM: &str = "input level: int in [0..200]\ninput mode: {idle, manual, auto}\ninput a, b: bool
cause high = level > 120\neffect y = mode != idle and (high and a or high and b or level < 10)";

#[test]
fn a_mistake_in_one_use_or_one_mode_is_detected_and_diagnosed() {
    let (directory, _) = generate_suite(ALARM, &[]);
    for (expression, diagnosis) in [
        ("mode != 'idle' and (level > 120 and a or level > 121 and b or level < 10)", "only where y uses high (use 2)"),
        ("mode != 'idle' and (level > 120 and (a or b) or level < 10 + (mode == 'auto'))", "only when `mode == auto`"),
        ("mode != 'idle' and (level > 120 and a != b or level < 10)", " xor "),
    ] {
        let Some(output) = run_expression(&directory, expression) else { return };
        output.assert_status(1).assert_stdout_contains(diagnosis);
    }
}

#[test]
fn a_selection_is_a_decision_for_the_strategy() {
    for strategy in ["bor-mi", "mcdc"] {
        let spec = "input x, z: int in [-9..9]\noutput y = min(abs(x), z)";
        let (directory, output) = generate_suite(spec, &["--faults", "none", "--strategy", strategy]);
        output.assert_stderr_contains(&format!("4 {strategy} constraints: 4 met"));
        for expression in ["min(x, z)", "abs(x)", "z"] {
            run_expression(&directory, expression).into_iter().for_each(|output| _ = output.assert_status(1));
        }
    }
}

#[test]
fn free_inputs_get_distinct_nonzero_values_unless_they_have_a_nominal_one() {
    let spec = "input c: int in [0..1000] nominal 7\ninput a, b: int in [0..1000]\ninput w, x: int in [0..9]\neffect y = x > 4 or x == 2";
    let (directory, _) = generate_suite(spec, &[]);
    let suite = directory.run_borgen(&["generate", "spec.ceg", "--format", "json"]).parse_json();
    let list_values = |name: &str| -> Vec<u64> {
        suite["tests"].as_array().unwrap().iter().map(|test| test["inputs"][name].as_u64().unwrap()).collect()
    };
    let (a, b) = (list_values("a"), list_values("b"));
    assert!(a.iter().all(|value| *value > 0 && value % 100 == 0) && a.iter().any(|value| *value != a[0]), "{a:?}");
    assert!(a.iter().zip(&b).filter(|(a, b)| a != b).count() > a.len() / 2, "{a:?} {b:?}");
    assert!(list_values("c").iter().all(|value| *value == 7));
}

#[test]
fn the_summary_says_where_a_bound_left_out_faults() {
    let members = (0..9).map(|index| format!("m{index}")).collect::<Vec<_>>().join(", ");
    let spec = format!("input mode: {{{members}}}\ninput x: int in [0..9]\neffect y = mode == m0 or x > 4");
    generate_suite(&spec, &[]).1.assert_stderr_contains("left out faults in y.");
    assert!(!generate_suite(ALARM, &["--faults", "core"]).1.stderr.contains("left out"));
}

#[test]
fn an_update_adds_the_new_classes_to_a_released_default_suite() {
    let directory = TestDirectory::new();
    for file in ["boiler.ceg", "boiler.yaml"] {
        directory.write(file, read_repository_file(&format!("solver-tests/released/7178e73/{file}")));
    }
    directory.run_borgen(&["export", "boiler.yaml", "--to", "pytest"]).assert_status(0);
    directory.run_borgen(&["coverage", "boiler.ceg", "boiler.yaml", "--faults", "core"]).assert_status(0);
    directory.run_borgen(&["coverage", "boiler.ceg", "boiler.yaml"]).assert_status(1).assert_stdout_contains("xor");
    let output = directory.run_borgen(&["generate", "boiler.ceg", "-o", "boiler.yaml"]).assert_status(0);
    output.assert_stderr_contains(" added, 0 retired");
    directory.run_borgen(&["coverage", "boiler.ceg", "boiler.yaml"]).assert_status(0);
}

#[test]
fn a_counter_without_its_saturation_is_proved_equivalent() {
    let spec = "input on: bool\nstate held: int in [0..5] = 0\nnext held = if on then min(held + 1, 5) else 0\neffect y = held >= 5";
    let (directory, _) = generate_suite(spec, &["--list-faults"]);
    let suite = directory.run_borgen(&["generate", "spec.ceg", "--list-faults", "--format", "json"]).parse_json();
    let mut faults = suite["fault_list"].as_array().unwrap().iter();
    let unsaturated = faults.find(|fault| fault["class"] == "piece" && fault["faulty"] == "held + 1").unwrap();
    assert_eq!(unsaturated["end"], "equivalent");
}
