//! `borgen generate`, through the command line.

use serde_json::{Value as Json, json};

use crate::support::binary::run_borgen;
use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::get_repository_path;

fn run_generate(spec: &str, flags: &[&str]) -> CommandOutput {
    TestDirectory::new().run_borgen_with_input(&[&["generate", "-", "--format", "json"], flags].concat(), spec)
}

fn suite_of(name: &str, flags: &[&str]) -> Json {
    run_borgen(&[&["generate", &get_repository_path(name), "--format", "json"], flags].concat())
        .assert_status(0)
        .parse_json()
}

fn values(suite: &Json, input: &str) -> Vec<String> {
    suite["tests"].as_array().unwrap().iter().map(|test| test["inputs"][input].to_string()).collect()
}

fn conflicts(suite: &Json) -> Vec<Json> {
    suite["infeasible"].as_array().unwrap().iter().map(|entry| entry["conflict"].clone()).collect()
}

#[test]
fn the_boiler_is_tested_at_each_threshold_and_one_step_past_it() {
    for flags in [&[][..], &["--faults", "none"], &["--minimize"]] {
        let suite = suite_of("specs/boiler.ceg", flags);
        let levels = values(&suite, "level");
        for level in ["19999", "20000", "120000", "120001"] {
            assert!(levels.contains(&level.to_owned()), "{flags:?}: {levels:?}");
        }
        assert!(
            levels.iter().all(|level| level.ends_with("000") || ["0", "19999", "120001"].contains(&level.as_str())),
            "{levels:?}"
        );
        for test in suite["tests"].as_array().unwrap() {
            assert_eq!(test["requirements"], json!(["SR-1"]));
            assert!(!test["purpose"].as_array().unwrap().is_empty());
        }
    }
}

#[test]
fn textbook_bor_has_infeasible_constraints_where_bor_mi_has_none() {
    let textbook = suite_of("specs/non_singular.ceg", &["--strategy", "bor", "--faults", "none"]);
    assert!(!conflicts(&textbook).is_empty());
    for conflict in conflicts(&textbook) {
        assert!(
            conflict == json!(["X > 10", "not (X > 10)"]) || conflict == json!(["not (X > 10)", "X > 10"]),
            "{conflict}"
        );
    }
    assert_eq!(suite_of("specs/non_singular.ceg", &["--faults", "none"])["infeasible"], json!([]));
}

#[test]
fn infeasible_constraints_are_listed_and_the_others_are_tested() {
    let suite = suite_of("specs/coupled.ceg", &["--faults", "none"]);
    assert_eq!(conflicts(&suite), [json!(["x > 10", "not (x > 5)"]), json!(["y < 3", "y > 7"])]);
    assert!(values(&suite, "p").contains(&"false".to_owned()) && values(&suite, "x").contains(&"11".to_owned()));
}

#[test]
fn a_conflict_names_the_range_or_assumption_that_causes_it() {
    let suite = run_generate(
        "input v: int in [0..30]\ninput a, b: bool\na requires b\neffect e = v > 40\neffect f = a and b",
        &[],
    )
    .parse_json();
    assert_eq!(conflicts(&suite), [json!(["v > 40", "v in [0..30]"]), json!(["a", "not b", "a implies b"])]);
}

#[test]
fn constraints_of_different_effects_share_tests() {
    let suite = run_generate("input a, b, c, d: bool\neffect e = a and b\neffect f = c or d", &["--faults", "none"])
        .assert_status(0)
        .parse_json();
    assert_eq!(values(&suite, "a").len(), 3);
}

#[test]
fn a_guarded_division_is_tested_where_the_divisor_is_zero() {
    let suite = run_generate("input n, d: int\neffect e = d == 0 or n / d > 2", &["--faults", "none"])
        .assert_status(0)
        .parse_json();
    assert!(values(&suite, "d").contains(&"0".to_owned()));
    assert_eq!(suite["infeasible"], json!([]));
}

#[test]
fn a_continuous_boundary_has_a_neighbour_within_a_thousandth() {
    let wide =
        values(&run_generate("input x: real nominal 2\neffect e = x < 5", &[]).assert_status(0).parse_json(), "x");
    assert!(wide.contains(&"4.999".to_owned()) && wide.contains(&"5".to_owned()), "{wide:?}");
    let narrow =
        values(&run_generate("input x: real\neffect e = 1 < x < 1.0005", &[]).assert_status(0).parse_json(), "x");
    assert!(narrow.iter().any(|x| x.starts_with("1.000") && x.len() == 6 && x != "1.0005"), "{narrow:?}");
}

#[test]
fn an_unconstrained_input_has_its_nominal_value() {
    let suite = run_generate("input p: bool\ninput spare: int in [0..99] nominal 37\neffect e = p", &[]).parse_json();
    assert_eq!(values(&suite, "spare"), ["37", "37"]);
}

#[test]
fn a_fault_that_needs_a_non_decimal_value_has_no_decimal_test() {
    for spec in [
        "input x: real\neffect e = 3 * x < 1",
        "input x, y: real\neffect e = 3 * x + 3 * y < 1",
        "input x: real\neffect e = x * x < 2",
    ] {
        let suite = run_generate(spec, &["--faults", "relation"])
            .assert_status(0)
            .assert_stderr_contains("1 with no decimal test")
            .parse_json();
        assert!(suite["no_decimal_test"][0]["goal"].as_str().unwrap().contains("<="), "{suite}");
    }
}

#[test]
fn a_change_within_the_tolerance_is_not_a_detection() {
    let list_statuses = |tolerance: &str| {
        let suite = run_generate(
            &format!("input x: int\noutput y = x + 0.1 {tolerance}"),
            &["--faults", "constant", "--list-faults"],
        )
        .parse_json();
        suite["fault_list"].as_array().unwrap().iter().map(|fault| fault["end"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(list_statuses("within 0.1"), ["equivalent", "equivalent"]);
    assert_eq!(list_statuses("within 0.09"), ["detected", "detected"]);
}

#[test]
fn values_are_chosen_so_that_doubles_agree() {
    let suite = run_generate("input a, b: real in [0.1..0.9] step 0.1\neffect e = a + b <= 0.7 and a < 0.35", &[])
        .assert_status(0)
        .parse_json();
    for test in suite["tests"].as_array().unwrap() {
        let [a, b] = ["a", "b"].map(|name| test["inputs"][name].as_f64().unwrap());
        assert_eq!(json!(a + b <= 0.7 && a < 0.35), test["expect"]["e"], "{test}");
    }
}

#[test]
fn a_goal_that_exhausts_the_budget_is_undecided_and_the_other_tests_are_written() {
    let spec = "input x, y, z: int\neffect e = x * x * x + y * y * y + z * z * z == 33";
    let suite = run_generate(spec, &["--faults", "none", "--budget", "0.02"])
        .assert_status(3)
        .assert_stderr_contains("undecided")
        .parse_json();
    assert_eq!(suite["undecided"][0]["goal"], "e is true");
    assert_eq!((values(&suite, "x").len(), &suite["infeasible"]), (1, &json!([])));
}

#[test]
fn a_spec_with_no_valid_input_is_rejected() {
    run_generate("input x: int in [0..5]\nassume x > 7\neffect e = x > 1", &[])
        .assert_status(2)
        .assert_stderr_contains("x > 7");
}

#[test]
fn the_suite_is_the_same_for_any_number_of_threads() {
    let causes: Vec<String> =
        (0..160).map(|index| format!("x{} + x{} > {}", index % 23, index * 7 % 31, index * 37 % 150)).collect();
    let products: Vec<String> =
        causes.chunks(4).map(|part| format!("({} or {}) and ({} or {})", part[0], part[1], part[2], part[3])).collect();
    let effects: String = products
        .chunks(2)
        .enumerate()
        .map(|(index, pair)| format!("effect e{index} = {}\n", pair.join(" or ")))
        .collect();
    let inputs: Vec<String> = (0..31).map(|index| format!("x{index}")).collect();
    let spec = format!("input {}: int in [0..100]\n{effects}", inputs.join(", "));
    let [single_thread_suite, three_thread_suite] =
        ["1", "3"].map(|jobs| run_generate(&spec, &["--jobs", jobs]).assert_status(0).stdout);
    assert!(single_thread_suite == three_thread_suite);
}

#[test]
fn a_definition_shared_at_each_of_sixty_levels_is_not_expanded() {
    let levels: String = (1..=60)
        .map(|n| format!("input p{n}: bool\nlet n{n} = n{0} and p{n} or not n{0} and not p{n}\n", n - 1))
        .collect();
    let text = format!("input n0: bool\n{levels}effect e = n60");
    let suite = run_generate(&text, &["--faults", "missing", "--list-faults"]).assert_status(0).parse_json();
    let faults = suite["fault_list"].as_array().unwrap();
    assert!(!faults.is_empty() && faults.iter().all(|fault| fault["end"] == "detected"));
    assert!(suite["remarks"][0].as_str().unwrap().contains("too large for MI"));
    run_generate(&text, &["--strategy", "bor"]).assert_status(2).assert_stderr_contains("bor-mi");
}

#[test]
fn an_expression_needs_no_file() {
    let suite = run_borgen(&["generate", "-e", "X > 10 and Y < 5", "--format", "json"]).assert_status(0).parse_json();
    assert!(values(&suite, "X").contains(&"11".to_owned()) && values(&suite, "Y").contains(&"4".to_owned()));
}

#[test]
fn the_spec_path_in_a_suite_is_relative_to_the_suite_directory() {
    let directory = TestDirectory::new();
    directory.write("specs/a b.ceg", "input p: bool\neffect e = p");
    directory.write("out/keep", "");
    directory.run_borgen(&["generate", "specs/a b.ceg", "-o", "out/suite.json"]).assert_status(0);
    assert_eq!(serde_json::from_str::<Json>(&directory.read("out/suite.json")).unwrap()["spec"], "../specs/a b.ceg");
}

#[test]
fn the_inputs_detect_a_different_or_missing_rounding() {
    let suite = run_generate("input net: real in [0..1000] step 0.01\noutput vat = round(net * 0.19, 2)", &[])
        .assert_status(0)
        .parse_json();
    let cents: Vec<i64> =
        values(&suite, "net").iter().map(|net| (net.parse::<f64>().unwrap() * 100.0).round() as i64).collect();
    let hundredths_of_a_cent: Vec<i64> = cents.iter().map(|cents| cents * 19 % 100).collect();
    assert!(hundredths_of_a_cent.contains(&50), "{cents:?}");
    assert!(hundredths_of_a_cent.iter().any(|remainder| (1..50).contains(remainder)), "{cents:?}");
}
