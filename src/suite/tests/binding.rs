//! Tests of validating a suite's tests against a spec.

use crate::suite::file::Binding;
use crate::test_support::parse_spec;
use crate::test_support::samples::parse_suite;

const SPEC: &str = "input n: int in [0..9]
input r: real step 0.5
input mode: {off, Fast}
assume \"Never both\": not (n == 9 and mode == off)
output third = r / n
output near = r within 0.25";

fn list_problems(test: &str) -> Vec<String> {
    let (spec, suite) = (parse_spec(SPEC), parse_suite(&format!("tests: [{test}]")));
    Binding::new(&spec, &suite).check_test(&suite.tests[0]).problems.iter().map(ToString::to_string).collect()
}

#[test]
fn a_valid_test_has_no_problems_in_any_column_order_or_spelling() {
    let test = "{inputs: {mode: fast, r: '1', n: 3.0}, expect: {near: 1.25, third: 0.333333333333333}}";
    assert_eq!(list_problems(test), [""; 0]);
}

#[test]
fn each_validation_error_names_its_cause() {
    for (inputs, expect, expected) in [
        ("r: 1, mode: off", "", "gives no value for n"),
        ("n: x, r: 1, mode: off", "", "n: `x` is not a number"),
        ("n: 1, r: 1, mode: slow", "", "mode: `slow` is not one of off, Fast"),
        ("n: 10, r: 1, mode: off", "", "n = 10 is outside `int in [0..9]` (line 1)"),
        ("n: 1.5, r: 1, mode: off", "", "n = 1.5 is not an integer"),
        ("n: 1, r: 0.2, mode: off", "", "r = 0.2 is not a multiple of 0.5"),
        ("n: 9, r: 1, mode: off", "", "(line 4): Never both"),
        ("n: 0, r: 1, mode: off", "", "third is undefined"),
        ("n: 3, r: 1, mode: off", "third: 0.3333", "expects third = 0.3333, but the spec gives 0.333333333333333"),
        ("n: 1, r: 1, mode: off", "third: 1.000000000000001", "but the spec gives 1"),
        ("n: 1, r: 1, mode: off", "near: 1.26", "expects near = 1.26"),
        ("n: 1, r: 1, mode: off", "naer: 1", "expects naer, which is not an effect or output"),
    ] {
        let actual = list_problems(&format!("{{inputs: {{{inputs}}}, expect: {{{expect}}}}}"));
        assert!(actual.len() == 1 && actual[0].contains(expected), "{actual:?}");
    }
}

#[test]
fn a_sequence_is_validated_from_the_initial_state() {
    let spec =
        parse_spec("input set: bool state latched: bool = false next latched = latched or set effect lit = latched");
    let format_step = |set: bool, lit: bool| format!("{{inputs: {{set: {set}}}, expect: {{lit: {lit}}}}}");
    let suite = parse_suite(&format!(
        "tests: [steps: [{}, {}, {}]]",
        format_step(true, false),
        format_step(false, true),
        format_step(false, false)
    ));
    let checked = Binding::new(&spec, &suite).check_test(&suite.tests[0]);
    assert_eq!(checked.inputs.unwrap().len(), 3);
    let problems: Vec<String> = checked.problems.iter().map(ToString::to_string).collect();
    assert_eq!(problems, ["step 3: expects lit = false, but the spec gives true"]);
}
