//! Notes are written back verbatim.

use borgen::{Format, Source, Suite};

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::samples::parse_suite;
use crate::support::seeds::get_seeds;
use crate::support::tool;

/// Unindented notes that refer to no anchor.
const NOTES: [&str; 22] = [
    "firmware: 1.10",
    "build: 0x1F",
    "commit: 1234e10",
    "serial: 12345678901234567890.5",
    "reviewed: 2024-01-02",
    "ok: yes",
    "time: 12:30",
    "007: bond",
    "empty:",
    "single: 'it''s'   # why",
    "double: \"gro\\u0308ße\"",
    "tagged: !!str 1.10",
    "literal: | # header\n  line one\n    indented\n\n  # not a comment",
    "kept: |+\n  text\n\n",
    "folded: >-\n  one\n  two",
    "explicit: |2\n     leading",
    "plain: reported in the\n  '90s on the rig",
    "list:\n- 1.10 # first\n# between\n- {a: 010}",
    "nested:\n  rigs:\n    - name: no\n      ports: [1.0, 2.50]",
    "flow: [1.10,\n  2.20] # last",
    "url: http://example.com/a#b?c",
    "'quoted key': a, b",
];

fn indent_notes(indent: &str) -> String {
    let text = NOTES.join("\n");
    text.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") }).collect()
}

#[test]
fn notes_keep_their_text_at_any_indentation_and_line_ending() {
    for (indent, line_ending) in [("", "\n"), ("    ", "\n"), ("  ", "\r\n")] {
        let test_notes = indent_notes(&format!("{indent}  "));
        let text = format!("{}tests:\n{indent}- inputs: {{a: 1}}\n{test_notes}", indent_notes(""));
        let suite = parse_suite(&text.replace('\n', line_ending));
        let written = suite.to_text(Format::Yaml);
        for expected in [indent_notes(""), indent_notes("    ")] {
            assert!(written.contains(&format!("\n{expected}")), "{written}");
        }
        assert!(suite.comments.is_empty() && suite.tests[0].comments.is_empty());
        assert_eq!(parse_suite(&written), suite);
    }
}

#[test]
fn notes_keep_their_values_for_another_parser() {
    let Some(python) = tool::require_python(&["yaml"]) else { return };
    let text = format!(
        "{}base: &base {{version: 1.10, 'on': off}}
tests:
- {{id: A, inputs: {{a: 1}}, commit: 1234e10, why: seen in
   May, flag, 'quoted': [0x1F, '1.10']}}
- id: B
  inputs: {{a: 2}}
  alias: *base
  merged:
    <<: *base
    text: a, b
    empty:
  ? explicit
  : 1.10
  last: |
    no line break",
        indent_notes("")
    );
    let directory = TestDirectory::new();
    directory.write("after.yaml", parse_suite(&text).to_text(Format::Yaml));
    directory.write("before.yaml", text);
    let script = "
import yaml
before, after = (yaml.safe_load(open(name, encoding='utf-8')) for name in ['before.yaml', 'after.yaml'])
for test in after['tests']:
    del test['expect']
assert before == {key: after[key] for key in before}, after";
    CommandOutput::capture(directory.create_command(&python).args(["-c", script])).assert_status(0);
}

#[test]
fn notes_in_json_keep_the_spelling_of_numbers() {
    let note = r#""release": {"version": 1.10, "serial": [12345678901234567890.5, 1E5, null, "1.10"]}"#;
    let suite = parse_suite(&format!(r#"{{"tests": [], {note}}}"#));
    assert!(suite.to_text(Format::Json).contains(note));
    assert!(parse_suite(&suite.to_text(Format::Yaml)).to_text(Format::Json).contains(note));
    let json = parse_suite(&format!("{}tests: []", indent_notes(""))).to_text(Format::Json);
    let value: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert!(json.contains(r#""firmware": 1.10,"#) && value["build"] == "0x1F" && value["tagged"] == "1.10", "{json}");
}

#[test]
fn random_notes_are_rejected_or_written_back_with_the_same_values() {
    let parts = [
        "a", "1.10", "é", ": ", ":", "\n  ", "\n    ", "\n  k: ", "\n", " ", "\t", "- ", "-", "[", "]", "{", "}", ", ",
        "\"", "'", " #", "#", "|", "|+", ">", "&a ", "*a", "!t ", "? ", "---", "\r\n  ", "\u{2028}",
    ];
    let mut accepted_count = 0;
    for seed in get_seeds(20_000) {
        let mut random = fastrand::Rng::with_seed(seed);
        let note: String = (0..random.usize(1..8)).map(|_| parts[random.usize(..parts.len())]).collect();
        let text = match random.bool() {
            true => format!("tests:\n- inputs: {{x: 1}}\n  note: {note}"),
            false => format!("tests:\n- {{inputs: {{x: 1}}, note: {note}}}"),
        };
        let Ok(suite) = Suite::read(&Source::new("s.yaml", &text)) else { continue };
        accepted_count += 1;
        let (yaml, json) = (suite.to_text(Format::Yaml), suite.to_text(Format::Json));
        for written in [&yaml, &json] {
            let reparsed = Suite::read(&Source::new("s.yaml", written));
            let reparsed = reparsed.unwrap_or_else(|error| panic!("{error}: {text:?} became {written:?}"));
            assert_eq!(reparsed.to_text(Format::Json), json, "{text:?} became {written:?}");
        }
    }
    assert!(accepted_count > get_seeds(20_000).count() / 10, "{accepted_count}");
}
