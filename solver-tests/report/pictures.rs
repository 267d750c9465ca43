//! `borgen graph`. Its DOT output is parsed by Graphviz.

use serde_json::Value as Json;

use super::{LATCH, MARKUP, boiler, marked_up_spec};
use crate::support::binary::run_borgen;
use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::get_repository_path;
use crate::support::tool;

/// Returns Graphviz's JSON rendering of the DOT output; `None` without Graphviz.
fn drawn(directory: &TestDirectory, arguments: &[&str]) -> Option<Json> {
    let dot = tool::require_tool("dot")?;
    directory.run_borgen(&[&["graph", "-o", "graph.dot"], arguments].concat()).assert_status(0);
    let output = CommandOutput::capture(directory.create_command(dot).args(["-Tjson", "graph.dot"])).assert_status(0);
    assert_eq!(output.stderr, "");
    Some(output.parse_json())
}

fn texts(object: &Json) -> Vec<&str> {
    object["_ldraw_"].as_array().into_iter().flatten().filter_map(|operation| operation["text"].as_str()).collect()
}

/// Returns the sorted edges that satisfy `predicate`, as `TAIL -LABEL- HEAD` with the first label line of each node.
fn edges(graph: &Json, predicate: impl Fn(&Json) -> bool) -> Vec<String> {
    let get_node_label =
        |id: &Json| texts(&graph["objects"][id.as_u64().unwrap() as usize]).first().copied().unwrap_or("");
    let edges = graph["edges"].as_array().unwrap().iter().filter(|edge| predicate(edge));
    let mut edges: Vec<String> = edges
        .map(|edge| {
            format!("{} -{}- {}", get_node_label(&edge["tail"]), texts(edge).join(","), get_node_label(&edge["head"]))
        })
        .collect();
    edges.sort();
    edges
}

#[test]
fn negations_constraints_and_masks_are_drawn_in_cause_effect_notation() {
    let directory = TestDirectory::new();
    let spec = "input a, b, c: bool effect e = a and not b and c effect f = b implies c e masks f
        exclusive a, b inclusive b, c exactly_one a, c a requires c";
    directory.write("spec.ceg", spec);
    let Some(graph) = drawn(&directory, &["spec.ceg"]) else { return };
    let solid = ["a -- ∧ e", "b -~- ∧ e", "b -~- ∨ f", "c -- ∧ e", "c -- ∨ f"];
    assert_eq!(edges(&graph, |edge| edge["style"] != "dashed"), solid);
    let dashed = ["E -- a", "E -- b", "I -- b", "I -- c", "O -- a", "O -- c", "R -- a", "R -- c", "∧ e -M- ∨ f"];
    assert_eq!(edges(&graph, |edge| edge["style"] == "dashed"), dashed);
    assert_eq!(edges(&graph, |edge| edge["arrowhead"] == "normal"), ["R -- c", "∧ e -M- ∨ f"]);
}

#[test]
fn a_test_highlights_its_sensitized_path() {
    let directory = boiler();
    let inputs = "{level: 50000, pump_failed: true, monitor_failed: false, steam_meter_failed: true}";
    directory.write(
        "own.yaml",
        format!("format: 1\ntests:\n  - id: T1\n    inputs: {inputs}\n    expect: {{shutdown: true}}\n"),
    );
    let Some(graph) = drawn(&directory, &["boiler.ceg", "--suite", "own.yaml", "--test", "T1"]) else { return };
    let path = ["pump_failed -- ∨ degraded", "steam_meter_failed -- ∧", "∧ -- ∨ shutdown", "∨ degraded -- ∧"];
    assert_eq!(edges(&graph, |edge| edge["penwidth"] == "3"), path);

    directory.write("own.yaml", directory.read("own.yaml").replace("shutdown: true", "shutdown: false"));
    let highlight_test =
        |test: &str| directory.run_borgen(&["graph", "boiler.ceg", "--suite", "own.yaml", "--test", test]);
    highlight_test("T1")
        .assert_status(1)
        .assert_stderr_contains("T1 contradicts the spec")
        .assert_stdout_contains("T1 contradicts the spec");
    highlight_test("T2").assert_status(2).assert_stderr_contains("has no test `T2`");
}

#[test]
fn a_step_of_a_sequence_shows_the_state_after_the_previous_steps() {
    let directory = TestDirectory::new();
    directory.write("latch.ceg", LATCH);
    let step = "      - {inputs: {high: true, reset: false}}\n";
    directory.write("own.yaml", format!("format: 1\ntests:\n  - id: T1\n    steps:\n{step}{step}"));
    let draw_step = |step| {
        directory.run_borgen(&[
            "graph",
            "latch.ceg",
            "--format",
            "dot",
            "--suite",
            "own.yaml",
            "--test",
            "T1",
            "--step",
            step,
        ])
    };
    draw_step("1")
        .assert_status(0)
        .assert_stdout_contains(r"seen\nstate, at first false\n= F")
        .assert_stdout_contains(r"alarm\n= F");
    draw_step("2")
        .assert_status(0)
        .assert_stdout_contains(r"seen\nstate, at first false\n= T")
        .assert_stdout_contains(r"alarm\n= T")
        .assert_stdout_contains("step 2 of 2");
    draw_step("3").assert_status(2).assert_stderr_contains("T1 has no step 3");
}

#[test]
fn node_and_depth_select_a_subgraph() {
    let spec = get_repository_path("specs/shutdown.ceg");
    let Some(graph) = drawn(&TestDirectory::new(), &[&spec, "--node", "internal", "--depth", "1"]) else { return };
    assert_eq!(edges(&graph, |_| true), ["∧ bad_startup -- ∨ internal", "∨ operational_failure -- ∨ internal"]);
    run_borgen(&["graph", &spec, "--node", "intrnal"])
        .assert_status(2)
        .assert_stderr_contains("did you mean `internal`?");
}

#[test]
fn the_transition_system_has_the_transitions_of_the_requirements() {
    let directory = TestDirectory::new();
    directory.write("door.ceg", "action request, grant safety answered = AG [request] <grant> true");
    let Some(graph) = drawn(&directory, &["door.ceg"]) else { return };
    assert_eq!(edges(&graph, |_| true), [" -- 0", "0 -grant- 0", "0 -request- 1", "1 -grant- 0"]);
    directory.run_borgen(&["graph", "door.ceg"]).assert_status(0).assert_stdout_contains("figure final");
    run_borgen(&["graph", &get_repository_path("specs/boiler.ceg"), "--oracle"])
        .assert_status(2)
        .assert_stderr_contains("no `safety` requirement");
}

#[test]
fn user_text_is_escaped_in_dot_and_mermaid() {
    let directory = TestDirectory::new();
    directory.write("spec.ceg", marked_up_spec());
    let mermaid = directory.run_borgen(&["graph", "spec.ceg", "--format", "mermaid"]).assert_status(0).stdout;
    let labels = mermaid.split('"').skip(1).step_by(2).collect::<String>().replace("<br>", "");
    assert!(labels.contains("#60;#47;script#62;"), "{mermaid}");
    assert!(!labels.contains(['<', '>', '&', '`', '*', '%', '\\', '{', '$', ':']), "{mermaid}");
    let Some(graph) = drawn(&directory, &["spec.ceg"]) else { return };
    assert_eq!(texts(&graph)[0], MARKUP);
}

#[test]
fn unsupported_or_oversized_output_is_rejected_and_no_input_is_overwritten() {
    let directory = boiler();
    directory
        .run_borgen(&["graph", "boiler.ceg", "-o", "graph.png"])
        .assert_status(2)
        .assert_stderr_contains("cannot be written as .png");
    directory.run_borgen(&["graph", "boiler.ceg", "-o", "boiler.ceg", "--format", "dot"]).assert_status(2);
    directory
        .run_borgen(&["report", "boiler.ceg", "boiler.yaml", "-o", "boiler.yaml", "--format", "html"])
        .assert_status(2);
    assert!(directory.read("boiler.ceg").starts_with("title") && directory.read("boiler.yaml").contains("tests:"));

    let levels = (1..1200).map(|level| format!("input x{level}: bool let n{level} = n{} xor x{level}\n", level - 1));
    directory.write("deep.ceg", format!("input n0: bool effect e = n1199\n{}", levels.collect::<String>()));
    directory.run_borgen(&["graph", "deep.ceg"]).assert_status(2).assert_stderr_contains("too large to lay out");
    directory.run_borgen(&["graph", "deep.ceg", "--depth", "5"]).assert_status(0).assert_stdout_contains("n1195");
    directory.run_borgen(&["graph", "deep.ceg", "--format", "dot"]).assert_status(0).assert_stdout_contains("x1199");
}
