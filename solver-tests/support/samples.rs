//! Suites to write, read and export.

use borgen::{Cell, ConflictPart, FaultCount, GenerateOptions, Infeasible, Source, Step, Suite, Test, Unsettled};
use serde_json::json;

/// Strings that some format must quote or escape.
pub const SPECIAL_STRINGS: [&str; 24] = [
    "no",
    "OFF",
    "null",
    "true",
    "12:30",
    "1_000",
    "007",
    "~",
    "=1+1",
    "-2",
    "@home",
    "'quoted'",
    "a \"b\" \\ c",
    "a # b: [c, {d",
    "*/ ??/ \\u0022 %s",
    "a | b <i> `c` *d* &amp;",
    "two\nlines",
    "tab\tbell\u{7}1",
    "a\u{85}b\u{2028}c\u{7f}\u{feff}d",
    "größe 水 🙂",
    "\u{202e}reversed",
    " padded ",
    "\"\"\"",
    "<level>",
];

pub fn parse_suite(text: &str) -> Suite {
    Suite::read(&Source::new("suite.yaml", text)).unwrap_or_else(|error| panic!("{error}"))
}

pub fn parse_number_cell(text: &str) -> Cell {
    Cell::Number(text.parse().unwrap())
}

pub fn to_strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

/// A suite with no fingerprints that uses every other key, with special strings in its text fields.
pub fn build_unsealed_suite(sequences: bool) -> Suite {
    let build_test = |(text, number_in_id): (&str, u64)| {
        let step = Step {
            inputs: vec![
                Cell::Text(text.into()),
                Cell::Bool(true),
                parse_number_cell("-0.000000000000000000001"),
                parse_number_cell("7"),
            ],
            expect: vec![parse_number_cell("123456789012345678901234567890.25"), Cell::Bool(false)],
        };
        Test {
            id: format!("T{number_in_id}"),
            purpose: to_strings(&[text, "Second"]),
            requirements: to_strings(&["4.10", "SR-1"]),
            double_sensitive: to_strings(&[text]),
            steps: vec![step; if sequences { 2 } else { 1 }],
            ..Test::default()
        }
    };
    let unsettled = Unsettled { goal: "x # y".into(), line: 3, reason: "no".into() };
    Suite {
        spec: Some("../my specs/on.ceg".into()),
        title: Some(SPECIAL_STRINGS.join(" ")),
        strategy: "bor-mi".into(),
        fault_classes: "operator,negation".into(),
        minimized: true,
        generate_options: GenerateOptions {
            epsilon: "0.25".parse().ok(),
            nodes: to_strings(&["no"]),
            steps: Some(7),
            budget: Some(0.1),
        },
        lists: ["independence_pairs", "fault_list"].map(|key| (key.into(), json!([{"line": 1, "in": null}]))).into(),
        inputs: to_strings(&["no", "y", "null", "größe"]),
        results: to_strings(&["On", "_1"]),
        sequences,
        tests: SPECIAL_STRINGS.into_iter().zip(1..).map(build_test).collect(),
        next_id: SPECIAL_STRINGS.len() as u64 + 1,
        faults: vec![FaultCount {
            no_float_test: 5,
            class: "operator".into(),
            detected: 4,
            equivalent: 3,
            no_decimal_test: 2,
            undecided: 1,
        }],
        infeasible: vec![Infeasible {
            purpose: "Both at once".into(),
            requirements: to_strings(&["1"]),
            constraint: vec![("n".into(), true), ("n".into(), false), ("x > 1 + ".repeat(200), true)],
            conflict: vec![ConflictPart { text: "x in [0..5)".into(), line: 2 }],
        }],
        undecided: vec![unsettled.clone()],
        no_float_test: vec![unsettled.clone()],
        no_decimal_test: vec![unsettled],
        remarks: to_strings(&["yes"]),
        coverage_fingerprint: Some("0a1b2c3d-4e5f6a7b".into()),
        ..Suite::default()
    }
}
