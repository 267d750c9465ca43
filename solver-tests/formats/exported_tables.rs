//! The CSV, xlsx, Markdown and Gherkin exports, each read by an independent parser, and user templates.

use std::path::Path;

use borgen::{Cell, Format, Suite};
use serde_json::json;

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::get_repository_path;
use crate::support::samples::{SPECIAL_STRINGS, build_unsealed_suite};
use crate::support::tool;

/// Exports the suite of special strings to `file`, runs the Python `script`, and returns the JSON that it prints.
fn read_back(python: &Path, file: &str, sequences: bool, script: &str) -> serde_json::Value {
    let directory = TestDirectory::new();
    directory.write("suite.yaml", build_unsealed_suite(sequences).to_text(Format::Yaml));
    directory
        .run_borgen(&["export", "suite.yaml", "-o", file, "--allow-incomplete"])
        .assert_status(0)
        .assert_stderr_contains("types are inferred from the values");
    CommandOutput::capture(directory.create_command(python).args(["-c", script])).assert_status(0).parse_json()
}

#[test]
fn no_csv_field_is_a_formula() {
    let Some(python) = tool::require_python(&[]) else { return };
    let script = "
import csv, json
rows = list(csv.DictReader(open('out.csv', encoding='utf-8', newline='')))
print(json.dumps([[row['no'] for row in rows], rows[0]['null'], rows[8]['purpose']]))";
    let escaped = SPECIAL_STRINGS
        .map(|text| if text.starts_with(['=', '-', '@', '\'']) { format!("'{text}") } else { text.into() });
    let expected = json!([escaped, "-0.000000000000000000001", "'=1+1; Second"]);
    assert_eq!(read_back(&python, "out.csv", false, script), expected);
}

#[test]
fn a_workbook_has_typed_cells_and_no_formula_and_rounds_no_number() {
    let Some(python) = tool::require_python(&["openpyxl"]) else { return };
    let script = "
import json, openpyxl
from openpyxl.utils.escape import unescape
book = openpyxl.load_workbook('out.xlsx')
assert all(cell.data_type != 'f' for sheet in book for row in sheet for cell in row)
rows = list(book['Tests'].values)
print(json.dumps([[unescape(row[1]) for row in rows[1:]], rows[1][2:7], [row[1] for row in book['Without a test'].values]]))";
    let values = json!([true, -1e-21, 7, "123456789012345678901234567890.25", false]);
    let expected =
        json!([SPECIAL_STRINGS, values, ["Its status", "infeasible", "no decimal test", "no float test", "undecided"]]);
    assert_eq!(read_back(&python, "out.xlsx", false, script), expected);
}

#[test]
fn markdown_is_one_table_whose_cells_are_plain_text() {
    let Some(python) = tool::require_python(&["markdown_it"]) else { return };
    let script = "
import json, markdown_it
tokens = markdown_it.MarkdownIt('commonmark').enable(['table', 'strikethrough']).parse(open('out.md', encoding='utf-8').read())
assert all(child.type in ('text', 'code_inline') for token in tokens for child in token.children or [])
text = lambda opening: [''.join(child.content for child in b.children) for a, b in zip(tokens, tokens[1:]) if a.type == opening]
header, cells = text('th_open'), text('td_open')
column = lambda name: cells[header.index(name)::len(header)]
print(json.dumps([column('no'), column('Expected _1')[0], column('Requirements')[0], text('heading_open')[1:]]))";
    for sequences in [false, true] {
        let cell_texts = SPECIAL_STRINGS.iter().map(|text| text.replace(char::is_control, " ").trim().to_owned());
        let cell_texts: Vec<String> = cell_texts.flat_map(|text| vec![text; 1 + usize::from(sequences)]).collect();
        let expected = json!([
            cell_texts,
            "false",
            "4.10, SR-1",
            ["Infeasible", "No test with decimal inputs", "No test that floating point passes", "Undecided"]
        ]);
        assert_eq!(read_back(&python, "out.md", sequences, script), expected);
    }
}

#[test]
fn gherkin_has_a_scenario_for_each_test() {
    let Some(python) = tool::require_python(&["gherkin"]) else { return };
    let script = "
import json
from gherkin.parser import Parser
scenarios = [child['scenario'] for child in Parser().parse(open('out.feature', encoding='utf-8').read())['feature']['children']]
table = lambda step: dict([cell['value'] for cell in row['cells']] for row in step['dataTable']['rows'])
first = scenarios[0]
print(json.dumps([[table(one['steps'][-2])['no'] for one in scenarios], table(first['steps'][-1])['_1'], [tag['name'] for tag in first['tags']], len(first['steps'])]))";
    for (sequences, step_count) in [(false, 2), (true, 5)] {
        let expected = json!([SPECIAL_STRINGS.map(str::trim), "false", ["@T1", "@4.10", "@SR-1"], step_count]);
        assert_eq!(read_back(&python, "out.feature", sequences, script), expected);
    }
}

#[test]
fn a_template_receives_exact_values_and_an_undefined_name_is_an_error() {
    let directory = TestDirectory::new();
    directory.write("suite.yaml", "tests: [{inputs: {a: 0.10000000000000000001, b: '<\"'}, expect: {e: true}}]");
    let line =
        "{{ test.id }} {{ test.inputs.a }} {{ test.inputs.b | xml }} {{ test.inputs.b | json }} {{ test.expect.e }}";
    directory.write("mine.j2", format!("{{% for test in tests %}}\n{line}\n{{% endfor %}}\n"));
    let arguments = ["export", "suite.yaml", "--template", "mine.j2"];
    assert_eq!(
        directory.run_borgen(&arguments).assert_status(0).stdout,
        "T1 0.10000000000000000001 &lt;&quot; \"<\\\"\" true\n"
    );
    directory.write("mine.j2", "{{ [tests[0].inputs.b] | xml }}");
    assert!(!directory.run_borgen(&arguments).assert_status(0).assert_stdout_contains("&lt;").stdout.contains('<'));
    for misspelt in ["tests[0].inputs.c", "tests[0].inputs.c | xml", "tests[0].inputs.c | c"] {
        directory.write("mine.j2", format!("\n{{{{ {misspelt} }}}}"));
        directory.run_borgen(&arguments).assert_status(2).assert_stderr_contains("mine.j2, line 2: ");
    }
}

#[test]
fn the_json_xml_and_csv_filters_round_trip() {
    let Some(python) = tool::require_python(&[]) else { return };
    let directory = TestDirectory::new();
    directory.write("suite.yaml", build_unsealed_suite(false).to_text(Format::Yaml));
    for (filter, template) in [
        ("json", "[{% for test in tests %}{{ test.inputs.no | json }}{{ '' if loop.last else ',' }}{% endfor %}]"),
        ("xml", "<r>{% for test in tests %}<t a='{{ test.inputs.no | xml }}'/>{% endfor %}</r>"),
        ("csv", "{% for test in tests %}{{ ('x' ~ test.inputs.no) | csv }},{% endfor %}"),
    ] {
        directory.write("t.j2", template);
        directory.run_borgen(&["export", "suite.yaml", "--template", "t.j2", "-o", filter]).assert_status(3);
    }
    let script = "
import csv, json, xml.etree.ElementTree as tree
row = next(csv.reader(open('csv', encoding='utf-8', newline='')))[:-1]
print(json.dumps([json.load(open('json', encoding='utf-8')), [t.get('a') for t in tree.parse('xml').getroot()], [f[1:] for f in row]]))";
    let expected =
        json!([SPECIAL_STRINGS, SPECIAL_STRINGS.map(|text| text.replace('\u{7}', "\u{fffd}")), SPECIAL_STRINGS]);
    assert_eq!(
        CommandOutput::capture(directory.create_command(python).args(["-c", script])).assert_status(0).parse_json(),
        expected
    );
}

#[test]
fn a_stale_suite_is_exported_as_a_finding_and_no_input_file_is_overwritten() {
    let directory = TestDirectory::new();
    directory.run_borgen(&["generate", &get_repository_path("specs/boiler.ceg"), "-o", "suite.yaml"]).assert_status(0);
    let mut suite = Suite::load(&directory.get_path("suite.yaml")).unwrap();
    let expected = &mut suite.tests[0].steps[0].expect[0];
    *expected = Cell::Bool(*expected == Cell::Bool(false));
    directory.write("suite.yaml", suite.to_text(Format::Yaml));
    directory
        .run_borgen(&["export", "suite.yaml", "--to", "csv"])
        .assert_status(1)
        .assert_stdout_contains("id,level,")
        .assert_stderr_contains("T1: expects shutdown");
    directory
        .run_borgen(&["export", "suite.yaml", "--to", "csv", "-o", "./suite.yaml"])
        .assert_status(2)
        .assert_stderr_contains("would replace");
}
