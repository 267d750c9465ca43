//! The comparison of numbers in `run`, `export`, `oracle` and updating, against Python programs.

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::tool::require_python;

const CENT: &str = "input amount: real in [20_000_000_000..90_000_000_000] step 0.01\noutput total = amount + 0.25";
const LIMIT: &str = "input x: real in [0..1] step 0.1\neffect over = x * 3 > 0.3";
const SUM: &str = "input add: bool\nstate total: real in [0..1] step 0.1 = 0\n\
                   next total = if add then min(total + 0.1, 1) else total\neffect full = next total >= 1";
const PRELUDE: &str = "import json, math, struct, sys\nfrom decimal import Decimal\ntotal = 0.0\n\
                       def f32(x): return struct.unpack('f', struct.pack('f', x))[0]\n";

fn generate_suite(spec: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("spec.ceg", spec);
    directory.run_borgen(&["generate", "spec.ceg", "-o", "suite.yaml"]).assert_status(0);
    directory
}

/// Runs the suite against a program whose results are the Python expression `results`. Returns `None` without Python.
fn run_program(directory: &TestDirectory, real_type: &str, results: &str, options: &[&str]) -> Option<CommandOutput> {
    let python = require_python(&[])?;
    let program = format!(
        "{PRELUDE}for line in sys.stdin:\n    globals().update(json.loads(line, parse_float={real_type}))\n    \
         print(json.dumps({results}, default=str), flush=True)\n"
    );
    directory.write("program.py", program);
    let command = ["--stream", "--", python.to_str()?, "program.py"];
    Some(directory.run_borgen(&[&["run", "suite.yaml"], options, &command].concat()))
}

fn run_pytest(directory: &TestDirectory, results: &str) -> Option<CommandOutput> {
    let python = require_python(&["pytest"])?;
    directory.write(
        "adapter.py",
        format!("{PRELUDE}def run(inputs):\n    globals().update(inputs)\n    return {results}\n"),
    );
    directory.run_borgen(&["export", "suite.yaml", "-o", "test_suite.py"]).assert_status(0);
    Some(CommandOutput::capture(directory.create_command(python).args([
        "-B",
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
    ])))
}

#[test]
fn an_error_of_one_cent_in_a_large_amount_fails_run_and_the_export() {
    let directory = generate_suite(CENT);
    for (fee, status) in [("0.25", 0), ("0.26", 1)] {
        for options in [&[][..], &["--no-spec"]] {
            let exact = format!("{{'total': amount + Decimal('{fee}')}}");
            let Some(output) = run_program(&directory, "Decimal", &exact, options) else { return };
            output.assert_status(status);
        }
        let Some(output) = run_pytest(&directory, &format!("{{'total': amount + {fee}}}")) else { return };
        output.assert_status(status);
    }
}

#[test]
fn a_literal_translation_into_floats_passes() {
    let cancel = "input balance, payment: real in [0..100_000_000] step 0.01\n\
                  output remaining = if payment > balance then 0 else balance - payment\n\
                  effect overdrawn = payment > balance\neffect low = balance - payment < 5";
    let cancel_results = "{'remaining': 0 if payment > balance else balance - payment, \
                          'overdrawn': payment > balance, 'low': balance - payment < 5}";
    for (spec, results) in [
        (cancel, cancel_results),
        (SUM, "{'full': (total := min(total + 0.1, 1) if add else total) >= 1}"),
        (LIMIT, "{'over': x * 3 > 0.3}"),
        ("input x: real in [2..3] step 0.1\neffect e = x mod 2 > 0.1", "{'e': x % 2 > 0.1}"),
        ("input x: real in [0..3] step 0.1\noutput n = x div 0.1", "{'n': x // 0.1}"),
        ("input n: int in [1..2]\noutput share: real = n / 3 within 0", "{'share': n / 3}"),
        ("arithmetic float32\ninput h: real in [0..60000]\neffect high = h > 41000", "{'high': f32(h) > 41000}"),
        ("arithmetic float32\ninput v: real in [0..5] step 0.001\noutput u = v * 1.1", "{'u': f32(f32(v) * f32(1.1))}"),
    ] {
        let directory = generate_suite(spec);
        assert!(!directory.read("suite.yaml").contains("double_sensitive"));
        for options in [&[][..], &["--no-spec"]] {
            let Some(output) = run_program(&directory, "float", results, options) else { return };
            output.assert_status(0);
        }
    }
}

#[test]
fn a_goal_with_no_float_test_is_counted_separately_and_its_neighbours_are_tested() {
    let directory = generate_suite(LIMIT);
    let before = directory.read("suite.yaml");
    let suite = directory
        .run_borgen(&["generate", "spec.ceg", "--format", "json"])
        .assert_stderr_contains("4 with no float test")
        .parse_json();
    assert_eq!(suite["no_float_test"].as_array().unwrap().len(), 4);
    let inputs: Vec<f64> =
        suite["tests"].as_array().unwrap().iter().map(|test| test["inputs"]["x"].as_f64().unwrap()).collect();
    assert!(inputs.contains(&0.0) && inputs.contains(&0.2) && !inputs.contains(&0.1), "{inputs:?}");
    directory
        .run_borgen(&["coverage", "spec.ceg", "suite.yaml"])
        .assert_status(0)
        .assert_stdout_contains("4 with no float test");
    directory.run_borgen(&["generate", "spec.ceg", "-o", "suite.yaml"]).assert_status(0);
    assert_eq!(directory.read("suite.yaml"), before);
}

#[test]
fn a_sequence_omits_a_result_that_differs_in_floats_and_is_not_stale() {
    let directory = generate_suite(SUM);
    let before = directory.read("suite.yaml");
    assert!(before.contains("expect: {}") || before.matches("inputs:").count() > before.matches("expect:").count());
    directory.run_borgen(&["coverage", "spec.ceg", "suite.yaml"]).assert_status(0);
    directory.run_borgen(&["export", "suite.yaml", "--to", "c"]).assert_status(0);
    directory.run_borgen(&["generate", "spec.ceg", "-o", "suite.yaml"]).assert_status(0);
    assert_eq!(directory.read("suite.yaml"), before);
}

#[test]
fn exact_arithmetic_excludes_no_value_and_detects_binary_floating_point() {
    let directory = generate_suite(&format!("arithmetic exact\n{LIMIT}"));
    assert!(directory.read("suite.yaml").contains("{x: 0.1}"));
    let directory =
        generate_suite("arithmetic exact\ninput price: real in [0..100] step 0.01\noutput cents = floor(price * 100)");
    let results = "{'cents': math.floor(price * 100)}";
    for (real_type, status) in [("Decimal", 0), ("float", 1)] {
        let Some(output) = run_program(&directory, real_type, results, &[]) else { return };
        output.assert_status(status);
    }
    let directory = generate_suite(
        "arithmetic exact\ninput a, b: real in [0..9] step 0.1\noutput sum = a + b\noutput third = a / 3",
    );
    for (results, status) in
        [("{'sum': a + b, 'third': a / 3}", 0), ("{'sum': float(a) + float(b), 'third': a / 3}", 1)]
    {
        let Some(output) = run_pytest(&directory, results) else { return };
        output.assert_status(status);
    }
}

#[test]
fn an_update_retires_a_test_that_the_declared_arithmetic_fails() {
    let directory = generate_suite(&format!("arithmetic exact\n{LIMIT}"));
    directory.write("spec.ceg", LIMIT);
    directory
        .run_borgen(&["generate", "spec.ceg", "-o", "suite.yaml"])
        .assert_status(0)
        .assert_stderr_contains("a correct program in float64 fails it");
    assert!(!directory.read("suite.yaml").contains("{x: 0.1}"));
}

#[test]
fn the_oracle_tolerates_only_rounding_error_in_an_observed_real() {
    let spec = "input a, b: real in [0..1] step 0.1 nominal 0.1\nobserved total: real step 0.1\nplausible exact = total == a + b";
    for (arithmetic, total, status) in [
        ("float64", "0.30000000000000004", 0),
        ("float64", "0.3000001", 1),
        ("float64", "0.4", 1),
        ("float32", "0.30000001192092896", 0),
        ("exact", "0.30000000000000004", 1),
    ] {
        let directory = TestDirectory::new();
        directory.write("spec.ceg", format!("arithmetic {arithmetic}\n{spec}"));
        directory.write("log.jsonl", format!(r#"{{"a":0.1,"b":0.2,"total":{total}}}"#));
        directory.run_borgen(&["oracle", "spec.ceg", "log.jsonl"]).assert_status(status);
    }
}

#[test]
fn the_arithmetic_statement_is_checked_and_reserves_no_name() {
    let run_check = |spec: &str| TestDirectory::new().run_borgen_with_input(&["check", "-"], spec);
    run_check("arithmetic double\ninput x: bool\neffect e = x")
        .assert_status(2)
        .assert_stderr_contains("unknown arithmetic `double`");
    run_check("arithmetic exact\narithmetic float32\ninput x: bool\neffect e = x")
        .assert_status(2)
        .assert_stderr_contains("declared twice");
    run_check("input arithmetic, exact: bool\neffect e = exact and\narithmetic").assert_status(0);
}
