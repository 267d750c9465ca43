//! Tests of serializing and parsing suites as YAML and JSON.

use crate::base::source::Source;
use crate::suite::file::{Cell, Format, Suite, SuiteError, make_relative_spec_path};
use crate::test_support::command::{CommandOutput, TestDirectory};
use crate::test_support::repository::get_repository_path;
use crate::test_support::samples::{SPECIAL_STRINGS, parse_number_cell, parse_suite};
use crate::test_support::sealed_suite::build_sealed_suite;
use crate::test_support::tool;

fn get_parse_error(text: &str) -> String {
    Suite::read(&Source::new("s.yaml", text)).unwrap_err().to_string()
}

#[test]
fn a_suite_round_trips_and_is_not_marked_as_edited() {
    for (sequences, format) in
        [(false, Format::Yaml), (true, Format::Yaml), (false, Format::Json), (true, Format::Json)]
    {
        let suite = build_sealed_suite(sequences);
        let text = suite.to_text(format);
        assert_eq!(parse_suite(&text), suite, "{text}");
        let windows_text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(parse_suite(&windows_text), suite);
        assert!(!parse_suite(&windows_text).is_edited(&windows_text));
    }
}

#[test]
fn yaml_1_1_and_yaml_1_2_parsers_agree_with_the_json_output() {
    let Some(python) = tool::require_python(&["yaml", "ruamel.yaml"]) else { return };
    let directory = TestDirectory::new();
    let script = "
import json, yaml, ruamel.yaml
read = lambda name: open(name, encoding='utf-8').read()
expected = json.loads(read('s.json'))
assert yaml.load(read('s.yaml'), yaml.SafeLoader) == expected
assert yaml.load(read('s.yaml'), yaml.CSafeLoader) == expected
assert ruamel.yaml.YAML(typ='safe', pure=True).load(read('s.yaml')) == expected
print(json.dumps([test.get('steps', [test])[0]['inputs']['no'] for test in expected['tests']]))";
    for sequences in [false, true] {
        directory.write("s.yaml", build_sealed_suite(sequences).to_text(Format::Yaml));
        directory.write("s.json", build_sealed_suite(sequences).to_text(Format::Json));
        assert_eq!(
            CommandOutput::capture(directory.create_command(&python).args(["-c", script]))
                .assert_status(0)
                .parse_json(),
            serde_json::json!(SPECIAL_STRINGS)
        );
    }
}

#[test]
fn the_schema_accepts_the_output_and_declares_exactly_its_keys() {
    let Some(python) = tool::require_python(&["jsonschema"]) else { return };
    let directory = TestDirectory::new();
    directory.write("single.json", build_sealed_suite(false).to_text(Format::Json));
    let suite = Suite {
        spec: None,
        expression: Some("x > 1".into()),
        arithmetic: borgen::Arithmetic::Exact,
        ..build_sealed_suite(true)
    };
    directory.write("sequences.json", suite.to_text(Format::Json));
    let script = "
import json, sys, jsonschema
schema, single, sequences = (json.load(open(name, encoding='utf-8')) for name in [sys.argv[1], 'single.json', 'sequences.json'])
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
validator.validate(single)
validator.validate(sequences)
keys = lambda name: set(schema['definitions'][name]['properties'])
assert set(schema['properties']) == {*single, *sequences}
assert keys('test') == {*single['tests'][0], *sequences['tests'][0]}
assert keys('step') == set(sequences['tests'][0]['steps'][0])
for name, key in [('faultCount', 'faults'), ('infeasible', 'infeasible'), ('unsettled', 'undecided')]:
    assert keys(name) == set(single[key][0]), name
assert validator.is_valid({'tests': [{'inputs': {'x': 1}, 'note': 'mine'}]})
for invalid in [{}, {'format': 2, 'tests': []}, {'tests': [{'id': 'T1'}]}, {'tests': [{'inputs': {'x': [1]}}]}]:
    assert not validator.is_valid(invalid), invalid";
    CommandOutput::capture(directory.create_command(&python).args([
        "-c",
        script,
        &get_repository_path("schema/suite.schema.json"),
    ]))
    .assert_status(0);
}

#[test]
fn a_minimal_handwritten_suite_parses_with_exact_numbers() {
    let suite = parse_suite(
        "tests:
  - inputs: &base {a: 0.1000000000000000000001, b: '5', c: yes}
    purpose: Just one
    requirements: [4.10]
  - id: T7
    inputs:
      <<: *base
      a: 20_000
      c:
    expect: {e: True}",
    );
    let text = |text: &str| Cell::Text(text.into());
    assert_eq!(suite.tests[0].steps[0].inputs, [parse_number_cell("0.1000000000000000000001"), text("5"), text("yes")]);
    assert_eq!(suite.tests[0].steps[0].expect, [Cell::Missing]);
    assert_eq!((&*suite.tests[0].purpose[0], &*suite.tests[0].requirements[0]), ("Just one", "4.10"));
    assert_eq!(suite.tests[1].steps[0].inputs, [parse_number_cell("20000"), text("5"), Cell::Missing]);
    assert_eq!(suite.tests[1].steps[0].expect, [Cell::Bool(true)]);
    assert_eq!((&*suite.tests[0].id, suite.next_id), ("T8", 9));
}

#[test]
fn json_with_tabs_surrogate_pairs_and_exponents_parses() {
    let suite = parse_suite("{\n\t\"tests\":[{\"inputs\":{\"a\":\"\\ud83d\\ude42\\/\u{7f}\",\"b\":1e-7}}]}");
    assert_eq!(suite.tests[0].steps[0].inputs, [Cell::Text("🙂/\u{7f}".into()), parse_number_cell("0.0000001")]);
}

#[test]
fn each_parse_error_reports_its_cause_and_line() {
    for (text, line, expected) in [
        ("tests:\n- inputs:\n    a: 1\n    a: 2", 4, "duplicate key `a`"),
        ("tests: []\ntitle: a\ntests: []", 3, "duplicate key `tests`"),
        ("tests:\n- {id: A, inputs: {}}\n- {id: A, inputs: {}}", 3, "duplicate test ID A"),
        ("title: a\nformat: 2\ntests: []", 2, "supports only format 1"),
        ("tests:\n- inputs: {a: 1}\n  expected: {e: true}", 2, "did you mean `expect`?"),
        ("tests:\n\t- inputs: {}", 2, "this line is indented with a tab; YAML allows only spaces"),
        ("tests:\n- id: T1", 2, "neither `inputs` nor any `steps`"),
        ("tests:\n- inputs: {a: 20,000}", 2, "without commas"),
        ("tests:\n- inputs: {a: [1]}", 2, "expected a scalar, but found a list"),
        ("tests:\n- inputs: {a: 1e99999}", 2, "at most 10000 digits"),
        ("tests:\n- inputs: {a: 1}\n b: 2", 3, "did not find expected key, while parsing a block mapping from line 1"),
        ("tests:\n- inputs: {a: 1\n- inputs: {}", 3, "expected ',' or '}', while parsing a flow mapping from line 2"),
        ("tests: []\ntitle: \"a", 2, "while scanning a quoted scalar from line 2"),
        ("tests: []\ntitle: a: b", 2, "invalid YAML: mapping values are not allowed"),
        ("tests: []\ntitle: [a]", 2, "expected a scalar, but found a list"),
        ("tests: []\nundecided:\n- {line: many}", 3, "`many` is not an integer"),
        ("tests: []\nfaults:\n- {detected: -1}", 3, "`-1` is not an integer"),
        ("tests: []\nminimized: maybe", 2, "`maybe` is not a Boolean (true or false)"),
        ("tests:\n- inputs: *a", 2, "no `&a` before this line"),
        ("tests: []\nnote: &a [*a]", 2, "`*a` is inside its own anchor"),
        ("tests: []\n---\ntests: []", 3, "a suite must be one YAML document"),
        ("title: a\ntests: []\nnote: \u{1a}", 3, "control characters are not allowed"),
        ("tests:\n- 5", 2, "expected a test, with `inputs` or `steps`, but found `5`"),
        ("tests:\n- inputs: {<<: [{a: 1}, 5]}", 2, "expected a mapping of names to values"),
        ("tests: []\ngenerate_options: {steps: 0}", 2, "`0` is not an integer from 1"),
        (&format!("tests: []\nnote: {}", "[".repeat(1_000_000)), 2, "nest at most 100 deep"),
        (
            "tests:\n- inputs: &a {x: 1}\n- inputs: &a {x: 2}\n- inputs: *a\n- inputs: &b {x: 3}",
            3,
            "duplicate anchor `&a`",
        ),
        (&format!("tests: []\nnote: {}", "[".repeat(100_000)), 2, "nest at most 100 deep"),
    ] {
        let message = get_parse_error(text);
        assert!(message.starts_with(&format!("s.yaml, line {line}: ")) && message.contains(expected), "{message}");
    }
}

#[test]
fn a_file_without_a_tests_key_is_not_a_suite() {
    for text in ["", "input x: bool", "a,b\n1,2", "jobs:\n  tests: 3", "{\"format\": 1}"] {
        assert!(matches!(Suite::read(&Source::new("f", text)), Err(SuiteError::NotASuite { .. })), "{text}");
    }
}

#[test]
fn aliases_cannot_expand_a_small_file_without_bound() {
    let entries: Vec<String> = (0..2_000).map(|index| format!("x{index}: 1")).collect();
    let text = format!("tests:\n- inputs: &a {{{}}}\n{}", entries.join(", "), "- inputs: *a\n".repeat(2_000));
    assert!(get_parse_error(&text).contains("past the limit of 1000000 values"));
}

#[test]
fn fingerprints_detect_each_edit_and_ignore_column_order() {
    let text = build_sealed_suite(false).to_text(Format::Yaml);
    let count_edited = |old: &str, new: &str| {
        assert!(text.contains(old), "{old}");
        parse_suite(&text.replacen(old, new, 1)).find_edited_tests().iter().filter(|&&is_edited| is_edited).count()
    };
    assert_eq!(count_edited("\"no\": \"no\", \"y\": true", "\"y\": true, \"no\": \"no\""), 0);
    assert_eq!(count_edited("größe: 7", "größe: 7.0"), 0);
    for (old, new) in [
        ("größe: 7", "größe: 8"),
        ("_1\": false", "_1\": true"),
        ("Second", "Mine"),
        ("id: T1\n", "id: T1\n    by: me\n"),
    ] {
        assert_eq!(count_edited(old, new), 1, "{new}");
    }
}

#[test]
fn comments_and_notes_are_attached_to_their_tests() {
    let suite = parse_suite(
        "# Reviewed
owner: {team: rigs}
tests:
  # It's the first
  - id: A
    note: |
      # no comment
    purpose: it's 'one # trailing
    inputs: {a: \"x # y\"}
  # Second
  - {id: B, inputs: {a: 2}}  # also B
undecided: []  # last",
    );
    assert_eq!(suite.comments, ["# Reviewed", "# last"]);
    assert_eq!(suite.tests[0].comments, ["# It's the first", "# trailing"]);
    assert_eq!(suite.tests[1].comments, ["# Second", "# also B"]);
    assert_eq!(suite.tests[0].notes[0].yaml.as_deref(), Some("note: |\n  # no comment"));
    assert_eq!(parse_suite(&suite.to_text(Format::Yaml)), suite);
}

#[test]
fn the_spec_path_is_relative_to_the_suite_directory() {
    let directory = TestDirectory::new();
    let spec = directory.write("my specs/a.ceg", "input x: bool effect e = x");
    let path = directory.write("out/suite.yaml", "");
    let suite = Suite { spec: Some(make_relative_spec_path(&spec, &path).unwrap()), ..Suite::default() };
    assert_eq!(suite.spec.as_deref(), Some("../my specs/a.ceg"));
    assert_eq!(suite.load_spec(&path).unwrap().unwrap().get_inputs()[0].name, "x");
    assert_eq!(
        parse_suite("expression: y > 1\ntests: []").load_spec(&path).unwrap().unwrap().get_inputs()[0].name,
        "y"
    );
    assert!(parse_suite("tests: []").load_spec(&path).unwrap().is_none());
}

#[test]
fn comments_are_found_wherever_yaml_allows_them() {
    let suite = parse_suite(
        "%YAML 1.1 # s1
--- # s2
tests: # s3
  # a1
  - # a2
    id: A
    purpose: reported in the
      '90s on the rig # a3
    requirements: >- # a4
      # text
    inputs: &base # a5
      a: \"ü # text\" # a6
    # a7
  # b1
  - inputs: {a: x#text, # b2
    b: 'it''s # text'}# b3
# s4
...
# s5",
    );
    assert_eq!(suite.comments, ["# s1", "# s2", "# s3", "# s4", "# s5"]);
    assert_eq!(suite.tests[0].comments, ["# a1", "# a2", "# a3", "# a4", "# a5", "# a6", "# a7"]);
    assert_eq!(suite.tests[1].comments, ["# b1", "# b2", "# b3"]);
}

#[test]
fn scalar_styles_are_preserved_through_aliases_escapes_and_tags() {
    let suite = parse_suite(
        "tests:
- inputs: {a: &quoted '5', b: &plain 5, c: !!str 5, d: \"\\x35\"}
- inputs:
    a: *quoted
    b: *plain
    c: |-
      5
    d: '5'",
    );
    let text = Cell::Text("5".into());
    for test in &suite.tests {
        assert_eq!(test.steps[0].inputs, [text.clone(), parse_number_cell("5"), text.clone(), text.clone()]);
    }
}

#[test]
fn a_list_of_merged_mappings_gives_precedence_to_own_keys_and_then_to_the_first() {
    let suite = parse_suite(
        "tests:
- inputs: &first {a: 1, b: 1, d: null}
- inputs: &second {a: 2, b: 2, c: 2, d: 2}
- inputs: {<<: [*first, *second], a: 3}",
    );
    assert_eq!(suite.inputs, ["a", "b", "d", "c"]);
    assert_eq!(
        suite.tests[2].steps[0].inputs,
        [parse_number_cell("3"), parse_number_cell("1"), Cell::Missing, parse_number_cell("2")]
    );
}

#[test]
fn a_large_suite_round_trips() {
    let mut suite = build_sealed_suite(false);
    let test = borgen::Test { id: String::new(), comments: vec!["# [".into()], ..suite.tests[0].clone() };
    suite.tests.extend(vec![borgen::Test { comments: Vec::new(), ..test.clone() }; 1_000]);
    suite.tests.push(test);
    suite.assign_ids();
    let text = suite.to_text(Format::Yaml);
    assert!(text.len() > 1 << 18 && parse_suite(&text) == suite);
}

#[test]
fn the_fingerprints_of_released_suites_still_match() {
    for (name, expected_count) in [("boiler.yaml", 1), ("checkout.json", 0), ("sump_pump.yaml", 0)] {
        let suite =
            Suite::load(get_repository_path(&format!("solver-tests/released/7178e73/{name}")).as_ref()).unwrap();
        assert_eq!(
            suite.find_edited_tests().into_iter().filter(|&is_edited| is_edited).count(),
            expected_count,
            "{name}"
        );
    }
}
