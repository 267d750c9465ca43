//! Precomposed and decomposed accents, as macOS can save them, give the same name in every input.

use crate::support::command::TestDirectory;
use crate::support::tool;

const SPEC: &str = "title \"Gebühr\" input größe: int in [0..9] input stadt: {Zürich, Bern}
output tür = if größe ≠ 5 and stadt == Zürich then \"grün\" else \"rot\"";

fn decomposed(text: &str) -> String {
    text.replace('ü', "u\u{308}").replace('ö', "o\u{308}").replace('≠', "=\u{338}")
}

fn with_one_test() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("s.ceg", SPEC);
    directory
        .write("s.yaml", "spec: s.ceg\ntests: [{id: früh, inputs: {größe: 1, stadt: Zürich}, expect: {tür: grün}}]");
    directory
}

#[test]
fn a_decomposed_spec_gives_the_same_suite() {
    let generate =
        |text: &str| TestDirectory::new().run_borgen_with_input(&["generate", "-"], text).assert_status(0).stdout;
    assert_eq!(generate(&decomposed(SPEC)), generate(SPEC));
    assert_eq!(generate(&SPEC.replacen("größe", &decomposed("größe"), 1)), generate(SPEC));
}

#[test]
fn decomposed_arguments_resolve_to_the_same_names() {
    let directory = with_one_test();
    directory
        .run_borgen(&["eval", "s.ceg", &decomposed("größe=1"), &decomposed("stadt=Zürich")])
        .assert_status(0)
        .assert_stdout_contains("grün");
    directory
        .run_borgen(&["solve", "s.ceg", &decomposed("größe == 7 and stadt == Zürich")])
        .assert_status(0)
        .assert_stdout_contains("größe=7");
    directory.run_borgen(&["graph", "s.ceg", "--format", "dot", "--node", &decomposed("tür")]).assert_status(0);
}

#[test]
fn a_decomposed_suite_counts_as_unedited_and_its_spec_path_is_not_normalized() {
    let (directory, spec) = (TestDirectory::new(), decomposed("tür.ceg"));
    directory.write(&spec, SPEC);
    directory.run_borgen(&["generate", &spec, "-o", "s.yaml"]).assert_status(0);
    let written = directory.read("s.yaml");
    directory.write("s.yaml", decomposed(&written));
    assert_eq!(directory.run_borgen(&["export", "s.yaml", "--to", "csv"]).assert_status(0).stderr, "");
    directory.run_borgen(&["generate", &spec, "-o", "s.yaml", "--fresh"]).assert_status(0);
    assert!(directory.read("s.yaml") == written && !directory.get_path("s.yaml.bak").exists());
}

#[test]
fn decomposed_tables_and_results_match_their_columns_and_members() {
    let directory = with_one_test();
    let table = decomposed("id,größe,stadt,tür\nfrüh,1,Zürich,grün\n");
    directory
        .run_borgen_with_input(&["generate", "s.ceg", "--seed-tests", "-"], &*table)
        .assert_status(0)
        .assert_stdout_contains("id: früh");
    for results in [&*table, r#"{"id": "fru\u0308h", "tu\u0308r": "gru\u0308n"}"#] {
        directory.run_borgen_with_input(&["run", "s.yaml", "--results", "-"], results).assert_status(0);
        directory.run_borgen_with_input(&["run", "s.yaml", "--results", "-", "--no-spec"], results).assert_status(0);
    }
}

#[test]
fn decomposed_placeholders_and_program_output_resolve_to_the_same_names() {
    let (Some(_), directory) = (tool::require_tool("sh"), with_one_test()) else { return };
    let [id, script] = ["früh", "test {größe} = 1 && echo tür=grün"].map(decomposed);
    directory
        .run_borgen(&["run", "s.yaml", "--only", &id, "--timeout", "120", "--", "sh", "-c", &script])
        .assert_status(0);
}

#[test]
fn decomposed_logs_give_the_same_actions_in_every_format() {
    let directory = TestDirectory::new();
    let (by_field, by_message) = ("map tür == \"grün\" to öffnen", "map \"Tür *\" to öffnen");
    for (format, rule, log) in [
        ("text", by_message, "öffnen"),
        ("lines", by_message, "Tür auf"),
        ("csv", by_field, "run,tür\n1,grün"),
        ("jsonl", by_field, r#"{"run": 1, "tu\u0308r": "gru\u0308n"}"#),
        ("json", by_message, r#"[["öffnen"]]"#),
        ("yaml", by_field, "- {run: 1, tür: grün}"),
    ] {
        directory.write("s.ceg", format!("action öffnen safety never = AG [öffnen] false {rule} map others to tau"));
        directory
            .run_borgen_with_input(&["oracle", "s.ceg", "-", "--log-format", format], decomposed(log))
            .assert_status(1)
            .assert_stdout_contains(": öffnen");
    }
}

#[test]
fn the_ohm_sign_is_not_normalized_to_a_letter() {
    let spec = "input u: {\"k\u{2126}\", \"gru\u{308}n\"} effect e = u == \"k\u{2126}\"";
    TestDirectory::new()
        .run_borgen_with_input(&["generate", "-"], spec)
        .assert_status(0)
        .assert_stdout_contains("\"k\u{2126}\"")
        .assert_stdout_contains("\"grün\"");
}
