//! `generate -o` on an existing suite, and `--seed-tests`.

use borgen::{Cell, Format, Spec, Suite, Test, Value};

use crate::support::command::{CommandOutput, TestDirectory};

const SPEC: &str = "title \"Tank\"
input level: int in [0..200]
input a, b: bool
effect stop = level < 20 or level > 120 or a and b
";

fn convert_cells(cells: &[Cell]) -> Vec<Value> {
    let convert_cell = |cell: &Cell| match cell {
        Cell::Bool(value) => Value::Bool(*value),
        Cell::Number(value) => Value::Number(value.clone()),
        other => panic!("expected a Boolean or a number, found {other:?}"),
    };
    cells.iter().map(convert_cell).collect()
}

struct Project(TestDirectory);

impl Project {
    fn new() -> Project {
        Project::with_options(&[])
    }

    /// With the core classes, each boundary is in exactly one test.
    fn with_core_faults() -> Project {
        Project::with_options(&["--faults", "core"])
    }

    fn with_options(options: &[&str]) -> Project {
        let project = Project(TestDirectory::new());
        project.0.write("tank.ceg", SPEC);
        assert!(!project.generate(options).assert_status(0).stderr.contains("kept"));
        project
    }

    fn generate(&self, options: &[&str]) -> CommandOutput {
        self.0.run_borgen(&[&["generate", "tank.ceg", "-o", "suite.yaml"], options].concat())
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.0.read(file);
        assert!(text.contains(old), "`{old}` is not in {text}");
        self.0.write(file, text.replacen(old, new, 1));
    }

    fn add_test(&self, test: &str) {
        self.edit("suite.yaml", "tests:\n", &format!("tests:\n  - {test}\n"));
    }

    fn text(&self) -> String {
        self.0.read("suite.yaml")
    }

    fn suite(&self) -> Suite {
        Suite::load(&self.0.get_path("suite.yaml")).unwrap()
    }

    fn id_at(&self, level: i64) -> String {
        let has_level = |test: &Test| test.steps[0].inputs[0] == Cell::Number(level.into());
        self.suite().tests.into_iter().find(has_level).expect("a test at that level").id
    }

    fn has_backup(&self) -> bool {
        self.0.get_path("suite.yaml.bak").exists()
    }

    /// Returns a project with `spec` and a copy of the suite.
    fn copy_with_spec(&self, spec: &str) -> Project {
        let copy = Project(TestDirectory::new());
        copy.0.write("tank.ceg", spec);
        copy.0.write("suite.yaml", self.text());
        copy
    }

    /// Returns for each test whether it is a user test: an update for the negated effect changes only the generated
    /// tests.
    fn find_edited_tests(&self) -> Vec<bool> {
        let copy =
            self.copy_with_spec(&self.0.read("tank.ceg").replace("stop = ", "stop = not original let original = "));
        copy.generate(&["--no-minimize"]).assert_status(1);
        self.suite().tests.iter().zip(copy.suite().tests).map(|(old, new)| old.steps == new.steps).collect()
    }

    /// Asserts that every test agrees with the spec, and that an update with `options` changes nothing.
    fn assert_settled(&self, options: &[&str]) {
        let (suite, text) = (self.suite(), self.text());
        assert_eq!(suite.spec.as_deref(), Some("tank.ceg"));
        let spec = Spec::parse("tank.ceg", &self.0.read("tank.ceg")).unwrap();
        assert!(spec.input_names().eq(&suite.inputs) && spec.result_names().eq(&suite.results), "{text}");
        for test in &suite.tests {
            let evaluations = spec.run(test.steps.iter().map(|step| convert_cells(&step.inputs)));
            for (evaluation, step) in evaluations.zip(&test.steps) {
                assert_eq!(evaluation.illegal(), None, "{test:?}");
                assert!(evaluation.results().eq(&convert_cells(&step.expect)), "{test:?}");
            }
        }
        self.generate(options).assert_status(0).assert_stderr_contains("0 changed, 0 added, 0 retired");
        assert_eq!(self.text(), text);
    }
}

#[test]
fn an_unchanged_spec_leaves_the_same_bytes_and_no_backup() {
    for options in
        [&[][..], &["--minimize"], &["--strategy", "mcdc"], &["--list-faults"], &["--list-faults", "--format", "json"]]
    {
        let project = Project::new();
        project.generate(options).assert_status(0);
        project.assert_settled(options);
        assert!(!project.has_backup());
    }
}

#[test]
fn minimizing_again_keeps_tests_that_are_still_sufficient() {
    let project = Project(TestDirectory::new());
    let spec = "input a, b, c, d, e: bool input n: int in [0..99]
        effect p = a and b or c and n > 5 effect q = (a or d) and e and n < 50";
    project.0.write("tank.ceg", spec);
    project.generate(&[]).assert_status(0);
    // Simulates an earlier search that found no smaller suite, although one exists.
    project.edit("suite.yaml", "next_id", "minimized: true\nnext_id");
    project.assert_settled(&["--minimize"]);
}

#[test]
fn sequences_are_kept_recomputed_and_seeded_like_single_steps() {
    let project = Project(TestDirectory::new());
    let counter = "input tick: bool state seen: int in [0..3] = 0
        next seen = if tick then min(seen + 1, 3) else 0 effect alarm = seen >= 3";
    project.0.write("tank.ceg", counter);
    project.0.write("old.csv", "id,tick,alarm\nmine,1,0\n,0,0\n");
    project.generate(&["--seed-tests", "old.csv"]).assert_status(0).assert_stderr_contains("seeded   mine");
    project.assert_settled(&[]);
    project.edit("tank.ceg", ">= 3", ">= 2");
    project
        .generate(&[])
        .assert_status(0)
        .assert_stderr_contains("expects alarm = true (was false)")
        .assert_stderr_contains("0 retired");
    project.assert_settled(&[]);
    project.edit("tank.ceg", ">= 2", ">= 1");
    project
        .generate(&[])
        .assert_status(1)
        .assert_stderr_contains("mine: step 2: expects alarm = false, but the spec gives true");
}

#[test]
fn a_moved_threshold_keeps_every_test_and_adds_what_is_missing() {
    let project = Project::new();
    let (before, id) = (project.suite(), project.id_at(20));
    project.edit("tank.ceg", "< 20", "< 25");
    project
        .generate(&[])
        .assert_status(0)
        .assert_stderr_contains(&format!("changed  {id}: expects stop = true (was false)"));
    let after = project.suite();
    for (old, new) in before.tests.iter().zip(&after.tests) {
        assert_eq!((&old.id, &old.steps[0].inputs), (&new.id, &new.steps[0].inputs));
    }
    assert_eq!(after.tests[before.tests.len()].id, format!("T{}", before.next_id));
    assert_ne!(project.id_at(24), project.id_at(25));
    // `--fresh` makes a backup of a suite that counts as edited.
    let copy = project.copy_with_spec(SPEC);
    copy.generate(&["--fresh"]).assert_status(0);
    assert!(!copy.has_backup());
    project.assert_settled(&[]);

    project
        .generate(&["--minimize"])
        .assert_status(0)
        .assert_stderr_contains("retired  T")
        .assert_stderr_contains("now generated with --minimize");
    assert!(project.suite().tests.len() < after.tests.len());
    project.assert_settled(&["--minimize"]);
}

#[test]
fn an_invalid_test_is_retired_and_its_id_is_never_reused() {
    let project = Project::new();
    let id = project.id_at(19);
    project.edit("tank.ceg", "[0..200]", "[20..200]");
    project
        .generate(&[])
        .assert_status(0)
        .assert_stderr_contains(&format!("retired  {id}: level = 19 is outside `int in [20..200]`"));
    project.0.write("tank.ceg", SPEC);
    project.generate(&[]).assert_status(0);
    assert!(project.suite().tests.iter().all(|test| test.id != id));
    assert_ne!(project.id_at(19), id);
}

#[test]
fn generated_tests_follow_added_and_removed_inputs_and_results() {
    let project = Project::new();
    let count = project.suite().tests.len();
    project.edit("tank.ceg", "effect", "input heat: real in (5..) output warm = heat > 9 effect");
    project
        .generate(&[])
        .assert_status(0)
        .assert_stderr_contains(&format!("{count} changed"))
        .assert_stderr_contains("now sets heat = 6; now expects warm = false");
    project.assert_settled(&[]);
    project.0.write("tank.ceg", "input level: int effect stop = level < 20");
    project
        .generate(&[])
        .assert_status(0)
        .assert_stderr_contains("no longer sets a")
        .assert_stderr_contains("retired  T");
    assert_eq!(project.suite().inputs, ["level"]);
    project.assert_settled(&[]);
}

#[test]
fn user_tests_count_and_survive_minimizing_with_their_notes_and_comments() {
    let project = Project::with_core_faults();
    let generated = project.id_at(19);
    project.add_test("{id: field-1, why: seen in May, inputs: {b: no, a: no, level: 19}}  # from the log");
    project.add_test("{inputs: {level: 70, a: true, b: true}, expect: {stop: true}}");
    project.edit("suite.yaml", "format: 1", "# Reviewed\nowner: rigs\nformat: 1");
    project
        .generate(&["--minimize"])
        .assert_status(0)
        .assert_stderr_contains("now expects stop = true")
        .assert_stderr_contains(&format!("retired  {generated}"));
    assert_eq!(project.id_at(19), "field-1");
    for kept in ["# Reviewed\n", "owner: rigs", "  # from the log\n  - id: field-1", "seen in May", "level: 70"] {
        assert!(project.text().contains(kept), "{kept}");
    }
    assert_eq!(project.find_edited_tests().iter().filter(|&&edited| edited).count(), 2);
    assert!(!project.has_backup());
    project.assert_settled(&["--minimize"]);
}

#[test]
fn a_user_test_that_contradicts_the_spec_is_unchanged_and_is_a_finding_on_every_run() {
    let project = Project::with_core_faults();
    let id = project.id_at(20);
    project.edit("suite.yaml", &format!("id: {id}\n"), &format!("id: {id}\n    agreed: with the customer\n"));
    project.add_test("{id: far, inputs: {level: 300, a: true, b: true, old: 1}}");
    let list_user_tests =
        |suite: Suite| suite.tests.into_iter().filter(|test| [&id, "far"].contains(&&*test.id)).collect::<Vec<_>>();
    let before = list_user_tests(project.suite());
    project.edit("tank.ceg", "< 20", "< 21");
    for options in [&[][..], &["--minimize"]] {
        let output = project
            .generate(options)
            .assert_status(1)
            .assert_stderr_contains(&format!("{id}: expects stop = false, but the spec gives true"));
        output
            .assert_stderr_contains("far: level = 300 is outside")
            .assert_stderr_contains("far: sets old, which is not an input");
        assert_eq!(list_user_tests(project.suite()), before);
    }
    // The contradictory test adds no coverage, so the update adds another test with `level = 20`.
    let has_level_twenty = |test: &&Test| test.steps[0].inputs[0] == Cell::Number(20.into());
    assert_eq!(project.suite().tests.iter().filter(has_level_twenty).count(), 2);
}

#[test]
fn a_commented_test_follows_the_spec_but_is_never_retired() {
    let project = Project::new();
    let id = project.id_at(20);
    project.edit("suite.yaml", &format!("id: {id}\n"), &format!("id: {id}  # slow on the rig\n"));
    project.edit("tank.ceg", "< 20", "< 50");
    project.generate(&["--minimize"]).assert_status(0).assert_stderr_contains(&format!("changed  {id}"));
    project.edit("tank.ceg", "[0..200]", "[30..200]");
    project.generate(&[]).assert_status(1).assert_stderr_contains(&format!("finding  {id}: level = 20 is outside"));
    assert!(project.text().contains(&format!("# slow on the rig\n  - id: {id}\n")));
}

#[test]
fn content_that_cannot_be_preserved_is_kept_in_a_new_backup() {
    let project = Project::new();
    for (old, new, options, backup) in [
        ("Tank", "My tank", &[][..], "suite.yaml.bak"),
        ("next_id", "version: &anchor 1.10\nnext_id", &[], "suite.yaml.bak2"),
        ("next_id", "# mine\nnext_id", &["--format", "json"], "suite.yaml.bak3"),
        ("\"T1\"", "\"mine\"", &["--fresh"], "suite.yaml.bak4"),
    ] {
        project.edit("suite.yaml", old, new);
        let text = project.text();
        project.generate(options).assert_status(0).assert_stderr_contains(&format!("it is kept as {backup}."));
        assert_eq!(project.0.read(backup), text);
    }
    assert_eq!(project.text(), Project::new().text());
    assert!(!project.generate(&["--fresh"]).assert_status(0).stderr.contains("kept"));
}

#[test]
fn a_malformed_suite_is_replaced_only_with_fresh_and_the_spec_never() {
    let project = Project::new();
    project.generate(&["--format", "table"]).assert_status(2).assert_stderr_contains("a table would replace it");
    for (text, message) in
        [("my notes", "is not a suite"), ("tests: [", "line 1"), ("format: 9\ntests: []", "format `9`")]
    {
        project.0.write("suite.yaml", text);
        project.generate(&[]).assert_status(2).assert_stderr_contains(message).assert_stderr_contains("--fresh");
        assert_eq!(project.text(), text);
    }
    project.generate(&["--fresh"]).assert_status(0).assert_stderr_contains("suite.yaml.bak");
    project
        .0
        .run_borgen(&["generate", "tank.ceg", "-o", "./tank.ceg", "--fresh"])
        .assert_status(2)
        .assert_stderr_contains("would replace");
    project.0.write("suite.yaml", "");
    project.generate(&[]).assert_status(0);
}

#[test]
fn seed_tests_are_imported_once_and_only_missing_tests_are_added() {
    let project = Project::with_core_faults();
    project.0.write("old.csv", "Level;A;B;Stop;ID\n19;0;0;1;low\n20;1;0;;\n120;0;1;0;T1\n");
    let seeded = ["--seed-tests", "old.csv"];
    project
        .generate(&[&seeded[..], &["--fresh", "--faults", "core"]].concat())
        .assert_status(0)
        .assert_stderr_contains("seeded   low, T2, T1");
    assert_eq!(project.find_edited_tests()[..4], [true, true, true, false]);
    assert_eq!(project.text().matches("level: 19,").count(), 1);
    project.assert_settled(&seeded);

    project.0.write("old.csv", "id,level,a,b,stop\nT1,50,0,0,0\nbad,51,0,0,1\n");
    project
        .generate(&seeded)
        .assert_status(1)
        .assert_stderr_contains("bad: expects stop = true, but the spec gives false");
    let last = project.suite().tests.pop().unwrap();
    assert_eq!(last.id, project.id_at(50));
    assert!(project.text().contains(&format!("- id: {}\n    seeded_as: \"T1\"\n", last.id)), "{}", project.text());
    project.assert_settled(&[]);
}

#[test]
fn the_fault_list_names_tests_by_their_ids_in_the_updated_suite() {
    let project = Project::new();
    project.add_test("{id: wrong, inputs: {level: 19, a: false, b: false}, expect: {stop: false}}");
    project.0.write("suite.yaml", project.suite().to_text(Format::Json).replace("\"T", "\"U"));
    project.generate(&["--list-faults", "--format", "json"]).assert_status(1);
    let suite: serde_json::Value = serde_json::from_str(&project.text()).unwrap();
    let test_ids: Vec<&str> =
        suite["fault_list"].as_array().unwrap().iter().filter_map(|fault| fault["test"].as_str()).collect();
    assert!(test_ids.contains(&"U1") && test_ids.iter().all(|id| id.starts_with('U')), "{test_ids:?}");
}

#[cfg(unix)]
#[test]
fn a_symlinked_suite_is_updated_at_its_target() {
    let project = Project::new();
    std::os::unix::fs::symlink("suite.yaml", project.0.get_path("link.yaml")).unwrap();
    project.edit("tank.ceg", "< 20", "< 25");
    project.0.run_borgen(&["generate", "tank.ceg", "-o", "link.yaml"]).assert_status(0);
    assert!(project.0.get_path("link.yaml").is_symlink() && project.text().contains("level: 24,"));
}

#[test]
fn notes_and_comments_survive_an_update_verbatim_without_a_backup() {
    let project = Project::new();
    let notes = "    firmware: 1.10\n    commit: 1234e10  # short\n    note: reported in the\n      '90s on the rig\n";
    let inputs = "inputs: {level: 70, a: true, b: true}";
    project.add_test(&format!("id: 007\n{notes}    {inputs}  # second\n    # keep: FIELD-212"));
    project.generate(&[]).assert_status(0);
    let expected = format!("  # second\n  # keep: FIELD-212\n  - id: \"007\"\n{notes}");
    assert!(project.text().contains(&expected), "{}", project.text());
    project.assert_settled(&[]);
    assert!(!project.has_backup());
}

#[test]
fn stored_options_apply_until_others_are_given() {
    for options in [
        "--strategy mcdc --faults all",
        "--strategy bre --epsilon 3",
        "--strategy partition --nodes a,b --faults none",
        "--minimize --list-faults",
        "--steps 7 --budget 2.5",
    ] {
        let project = Project::new();
        let default_text = project.text();
        project.generate(&options.split(' ').collect::<Vec<_>>()).assert_status(0);
        let text = project.text();
        assert!(!project.generate(&[]).assert_status(0).stderr.contains("note:"), "{options}");
        assert_eq!(project.text(), text, "{options}");
        project.generate(&["--fresh"]).assert_status(0);
        assert!(text != default_text && project.text() == default_text && !project.has_backup(), "{options}");
    }
}

#[test]
fn each_stored_option_can_be_replaced_alone() {
    let project = Project::new();
    project.generate(&["--strategy", "bre", "--minimize", "--list-faults", "--steps", "7"]).assert_status(0);
    project
        .generate(&["--epsilon", "3"])
        .assert_status(0)
        .assert_stderr_contains("the default --epsilon, and is now generated with --epsilon 3");
    project
        .generate(&["--no-minimize"])
        .assert_status(0)
        .assert_stderr_contains("generated with --minimize, and is now generated with --no-minimize");
    assert!(project.text().contains("generate_options: {epsilon: 3, steps: 7}\n") && !project.suite().minimized);
    assert!(project.text().contains("fault_list"));
    project.generate(&["--strategy", "bor", "--no-list-faults"]).assert_status(0);
    assert!(project.text().contains("generate_options: {steps: 7}\n") && !project.text().contains("fault_list"));
    project.edit("suite.yaml", "strategy: bor", "strategy: boor");
    project
        .generate(&[])
        .assert_status(2)
        .assert_stderr_contains("`strategy: boor`, which is not a valid value of --strategy");
    project.generate(&["--strategy", "bor"]).assert_status(0);
}

#[test]
fn the_stored_step_limit_bounds_the_search() {
    let project = Project(TestDirectory::new());
    let spec = "input tick: bool state count: int in [0..99] = 0
        next count = if tick then min(count + 1, 99) else 0 effect alarm = count >= 20";
    project.0.write("tank.ceg", spec);
    project.generate(&["--steps", "5"]).assert_status(3);
    project.generate(&[]).assert_status(3);
    assert!(project.suite().tests.iter().all(|test| test.steps.len() <= 5));
    project.generate(&["--steps", "200"]).assert_status(0);
}

#[test]
fn an_edit_of_a_generated_list_is_kept_in_a_backup() {
    for (old, new) in [
        ("{class: \"", "{reviewed: yes, class: \""),
        ("{decision: ", "{reviewed: yes, decision: "),
        ("end: \"detected\"", "end: \"accepted\""),
    ] {
        for arguments in [&[][..], &["--fresh"]] {
            let project = Project::new();
            project.generate(&["--strategy", "mcdc", "--list-faults"]).assert_status(0);
            project.edit("suite.yaml", old, new);
            let text = project.text();
            project.generate(arguments).assert_status(0).assert_stderr_contains("kept as suite.yaml.bak");
            assert_eq!(project.0.read("suite.yaml.bak"), text);
        }
    }
}

#[test]
fn concurrent_updates_keep_every_seed() {
    let project = Project(TestDirectory::new());
    project.0.write("tank.ceg", SPEC);
    let levels = 50..58;
    let start_update = |level: i64| {
        let seeds = format!("seed{level}.csv");
        project.0.write(&seeds, format!("id,level,a,b\nseed{level},{level},0,0"));
        let mut command =
            project.0.create_borgen_command(&["generate", "tank.ceg", "-o", "suite.yaml", "--seed-tests", &seeds]);
        command.stderr(std::process::Stdio::piped()).spawn().unwrap()
    };
    for child in levels.clone().map(start_update).collect::<Vec<_>>() {
        CommandOutput::from(child.wait_with_output().unwrap()).assert_status(0);
    }
    levels.clone().for_each(|level| assert_eq!(project.id_at(level), format!("seed{level}")));
    assert_eq!(std::fs::read_dir(project.0.get_root()).unwrap().count(), 2 + levels.count());
}
