//! Exported test code checks `observed` and `plausible` as `borgen run` does, and fails for an incomplete suite.

use std::collections::BTreeSet;

use fastrand::Rng;
use regex::Regex;

use super::toolchains::Toolchain;
use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::seeds::get_seeds;

/// The program under test returns each `given_*` input as the result of that name, so the suite controls the results.
const ECHO_DECLARATIONS: &str = "input rule, a, given_n: int
input given_x, given_y: real
input given_flag: bool
input given_mode: {slow, fast, off}
observed n: int in [-5..6)
observed x: real
observed flag: bool
observed mode: {slow, fast}
output y = a / 2 within 100
effect positive = a > 0";

const ECHO_ADAPTERS: [&str; 4] = [
    "def run(i): return {'positive': i['a'] > 0} | {k[6:]: v for k, v in i.items() if k.startswith('given_')}",
    "use super::{Inputs, Results};
    pub fn run(i: &Inputs) -> Results {
        let mode = i.given_mode.into();
        Results { y: i.given_y, positive: i.a > 0, n: i.given_n, x: i.given_x, flag: i.given_flag, mode }
    }",
    "static Results adapter(Inputs i) {
        Results results = {i.given_y, i.a > 0, i.given_n, i.given_x, i.given_flag, i.given_mode};
        return results;
    }\n",
    "import java.util.*;
    class Adapter {
        static Map<String, Object> run(Map<String, Object> i) {
            Map<String, Object> results = new HashMap<>(Map.of(\"positive\", (Long) i.get(\"a\") > 0));
            i.forEach((name, value) -> results.put(name.replace(\"given_\", \"\"), value));
            return results;
        }
    }",
];

fn generate_term(random: &mut Rng, name: &str, depth: u32) -> String {
    let constant = random.i32(1..4);
    if depth == 0 {
        return [name, name, "a", &constant.to_string()][random.usize(..4)].to_owned();
    }
    let (left, right) = (generate_term(random, name, depth - 1), generate_term(random, name, depth - 1));
    match random.u8(..9) {
        0 => format!("({left} + {right})"),
        1 => format!("({left} - {right})"),
        2 => format!("({left} * a)"),
        3 => format!("({left} / {constant})"),
        4 => format!("abs({left} - {constant})"),
        5 => format!("min({left}, {right})"),
        6 => format!("max(-{left}, {right})"),
        7 => format!("({left} + count(flag, mode == slow) mod 2)"),
        _ => format!("(if {} then {left} else {right})", generate_condition(random, 0)),
    }
}

fn generate_condition(random: &mut Rng, depth: u32) -> String {
    match random.u8(..if depth == 0 { 5 } else { 12 }) {
        0 => ["flag", "not flag", "mode == fast", "positive"][random.usize(..4)].to_owned(),
        1..5 => {
            let (name, relation) =
                (["n", "x", "y"][random.usize(..3)], ["<", "<=", "==", "!=", ">=", ">"][random.usize(..6)]);
            format!("{} {relation} {}", generate_term(random, name, depth), generate_term(random, name, depth / 2))
        }
        _ => {
            let operator = ["and", "or", "xor", "implies"][random.usize(..4)];
            format!(
                "(({}) {operator} ({}))",
                generate_condition(random, depth - 1),
                generate_condition(random, depth - 1)
            )
        }
    }
}

#[test]
fn test_code_fails_exactly_the_tests_that_run_fails_on_random_conditions() {
    get_seeds(1).for_each(compare_verdicts);
}

fn compare_verdicts(seed: u64) {
    const RULE_COUNT: usize = 12;
    const TEST_COUNT: usize = 240;
    let (directory, mut random) = (TestDirectory::new(), Rng::with_seed(seed));
    let rules = (0..RULE_COUNT)
        .map(|rule| format!("plausible p{rule} = rule == {rule} implies ({})\n", generate_condition(&mut random, 2)));
    directory.write("spec.ceg", format!("{ECHO_DECLARATIONS}\n{}", rules.collect::<String>()));
    let (mut suite, mut results) = ("spec: spec.ceg\ntests:\n".to_owned(), "id,positive,n,x,y,flag,mode\n".to_owned());
    for index in 0..TEST_COUNT {
        let (rule, a, n, flag) = (index % RULE_COUNT, random.i32(-2..=3), random.i32(-6..=6), random.bool());
        let [x, y] = [(); 2].map(|()| f64::from(random.i32(-6..=6)) / 2.0);
        let (mode, positive) =
            (if random.u8(..20) == 0 { "\"off\"" } else { ["slow", "fast"][random.usize(..2)] }, a > 0);
        let given = format!("given_n: {n}, given_x: {x}, given_y: {y}, given_flag: {flag}, given_mode: {mode}");
        suite += &format!(
            "- {{id: T{index}, inputs: {{rule: {rule}, a: {a}, {given}}}, expect: {{positive: {positive}}}}}\n"
        );
        results += &format!("T{index},{positive},{n},{x},{y},{flag},{mode}\n");
    }
    directory.write("suite.yaml", suite);
    directory.write("results.csv", results);
    let report = directory
        .run_borgen(&["run", "suite.yaml", "--results", "results.csv", "--format", "json"])
        .assert_status(1)
        .parse_json();
    let failed_tests = report["tests"].as_array().unwrap().iter().filter(|test| test["verdict"] != "passed");
    let expected: BTreeSet<&str> = failed_tests.map(|test| test["id"].as_str().unwrap()).collect();
    assert!((TEST_COUNT / 10..TEST_COUNT * 9 / 10).contains(&expected.len()), "{}", expected.len());

    let failure_pattern = Regex::new(r"(?:FAILED |test_suite\[|AssertionFailedError: )(T\d+)").unwrap();
    for (toolchain, adapter) in Toolchain::find_all(ECHO_ADAPTERS) {
        toolchain.export_suite(&directory, &[]).assert_status(0);
        let output = CommandOutput::capture(&mut toolchain.build_tests(&directory, adapter));
        let actual: BTreeSet<&str> =
            failure_pattern.captures_iter(&output.stdout).map(|captures| captures.get(1).unwrap().as_str()).collect();
        assert_eq!(actual, expected, "seed {seed}, {}", toolchain.test_file);
    }
}

#[test]
fn a_generated_suite_fails_on_an_implausible_or_missing_observed_result() {
    let Some(toolchain) = Toolchain::find_python() else { return };
    let directory = TestDirectory::new();
    let spec = "input a, b: int in [-10..10]\nobserved product: int\neffect positive = a > 0 and b > 0
        plausible sign = a > 0 and b > 0 implies product > 0";
    directory.write("spec.ceg", spec);
    directory.run_borgen(&["generate", "spec.ceg", "-o", "suite.yaml"]).assert_status(0);
    toolchain.export_suite(&directory, &[]).assert_status(0);
    let run_tests = |product: &str| {
        let adapter = format!("def run(i): return {{'positive': i['a'] > 0 and i['b'] > 0, 'product': {product}}}");
        CommandOutput::capture(toolchain.build_tests(&directory, &adapter).env("PYTHONDONTWRITEBYTECODE", "1"))
    };
    run_tests("i['a'] * i['b']").assert_status(0);
    run_tests("-1")
        .assert_status(1)
        .assert_stdout_contains("plausible sign: `a > 0 and b > 0 implies product > 0` does not hold");
    run_tests("None").assert_status(1).assert_stdout_contains("product is not of type int");
    run_tests("1.5").assert_status(1).assert_stdout_contains("product is not of type int");
    directory
        .run_borgen(&["export", "suite.yaml", "--to", "gherkin"])
        .assert_status(2)
        .assert_stderr_contains("Gherkin cannot check");
    directory
        .run_borgen(&["export", "suite.yaml", "--to", "markdown"])
        .assert_status(0)
        .assert_stdout_contains("implies product > 0");
}

#[test]
fn a_condition_on_state_and_expected_results_is_checked_at_each_step() {
    let directory = TestDirectory::new();
    let spec = "input up: bool\nstate level: int = 0\nnext level = if up then level + 1 else 0\noutput shown = level
        plausible bounded = shown < 2 or not up";
    directory.write("spec.ceg", spec);
    let steps = [0, 1, 2].map(|level| format!("{{inputs: {{up: true}}, expect: {{shown: {level}}}}}")).join(", ");
    directory.write("suite.yaml", format!("spec: spec.ceg\ntests: [steps: [{steps}]]"));
    let adapters = [
        "def run(steps): return [{'shown': index} for index in range(len(steps))]",
        "use super::{Inputs, Results};
        pub fn run(steps: &[Inputs]) -> Vec<Results> { (0..steps.len() as i64).map(|shown| Results { shown }).collect() }",
        "static void adapter(const Inputs *steps, size_t count, Results *results) {
            for (size_t index = 0; index < count; index++) results[index].shown = steps[index].up * index;
        }\n",
        "import java.util.*;
        class Adapter {
            static List<Map<String, Object>> run(List<Map<String, Object>> steps) {
                return List.of(Map.of(\"shown\", 0), Map.of(\"shown\", 1), Map.of(\"shown\", 2));
            }
        }",
    ];
    for (toolchain, adapter) in Toolchain::find_all(adapters) {
        toolchain.export_suite(&directory, &[]).assert_status(0);
        let output = CommandOutput::capture(&mut toolchain.build_tests(&directory, adapter))
            .assert_stdout_contains("step 3: plausible bounded");
        assert!(output.status != Some(0) && !output.stdout.contains("step 2:"), "{}", output.stdout);
    }
}

#[test]
fn a_condition_that_test_code_cannot_check_is_rejected() {
    for (statements, cause) in [
        ("observed r: real plausible p = r * r <= a", "`plausible p`, which is not piecewise linear"),
        ("observed r: int plausible p = r mod 2 == 0", "`plausible p`, which is not piecewise linear"),
        ("observed r, s: int plausible p = r <= s", "two numeric results"),
        ("observed r: int plausible p = r != 9007199254740993", "beyond 2^53"),
        ("observed r: real in [0..9] step 0.1", "`observed r`, which has a `step`"),
        ("output y = a within 1 state s: int = 0 next s = y plausible p = s < 5", "reads a state"),
    ] {
        let directory = TestDirectory::new();
        directory.write("spec.ceg", format!("input a: int effect e = a > 0 {statements}"));
        directory.write("suite.yaml", "spec: spec.ceg\ntests: [{inputs: {a: 1}, expect: {e: true}}]");
        directory
            .run_borgen(&["export", "suite.yaml", "-o", "out.c"])
            .assert_status(2)
            .assert_stderr_contains(cause)
            .assert_stderr_contains("`borgen run` checks it");
        assert!(!directory.get_path("out.c").exists());
    }
}

#[test]
fn test_code_of_an_incomplete_suite_fails_unless_that_is_allowed() {
    let directory = TestDirectory::new();
    let undecided = "undecided: [{goal: e is false, line: 1, reason: budget}]";
    directory.write("suite.yaml", format!("tests: [{{inputs: {{a: true}}, expect: {{e: true}}}}]\n{undecided}"));
    let adapters = [
        "def run(i): return {'e': i['a']}",
        "pub fn run(i: &super::Inputs) -> super::Results { super::Results { e: i.a } }",
        "static Results adapter(Inputs i) { Results results = {i.a}; return results; }\n",
        "import java.util.*;
        class Adapter { static Map<String, Object> run(Map<String, Object> i) { return Map.of(\"e\", i.get(\"a\")); } }",
    ];
    let message = "the suite is incomplete: 1 goal stayed undecided";
    for (toolchain, adapter) in Toolchain::find_all(adapters) {
        toolchain.export_suite(&directory, &[]).assert_status(3).assert_stderr_contains(message);
        assert_ne!(
            CommandOutput::capture(&mut toolchain.build_tests(&directory, adapter))
                .assert_stdout_contains(message)
                .status,
            Some(0)
        );
        toolchain.export_suite(&directory, &["--allow-incomplete"]).assert_status(0);
        assert!(directory.read(toolchain.test_file).contains(message));
        CommandOutput::capture(&mut toolchain.build_tests(&directory, adapter)).assert_status(0);
    }
    for kind in ["gherkin", "markdown"] {
        directory.run_borgen(&["export", "suite.yaml", "--to", kind]).assert_status(3).assert_stdout_contains(message);
    }
}
