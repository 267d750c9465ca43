//! An incomplete suite never passes, and a complete one never fails, in `run` and in `export`.

use borgen::{Format, Suite};

use crate::support::command::{CommandOutput, TestDirectory};

const ALARM: &str = "input level: int in [0..1000]\neffect alarm = level > 100";
/// Has the same results as [`ALARM`] on the tests generated for [`ALARM`].
const CHANGED_ALARM: &str = "input level: int in [0..1000]\neffect alarm = level > 100 and level != 777 or level == 13";
const TIMER: &str = "input go: bool\nstate t: int in [0..20] = 0\nnext t = if go then min(t + 1, 20) else 0
    effect done = t >= 20";

/// A directory with `spec.ceg` and its generated `suite.yaml`.
struct Project(TestDirectory);

impl Project {
    #[track_caller]
    fn generate(spec: &str, options: &[&str], expected_status: i32) -> Project {
        let directory = TestDirectory::new();
        directory.write("spec.ceg", spec);
        directory
            .run_borgen(&[&["generate", "spec.ceg", "-o", "suite.yaml"], options].concat())
            .assert_status(expected_status);
        Project(directory)
    }

    fn edit_suite(&self, edit: impl FnOnce(&mut Suite)) {
        let mut suite = Suite::load(&self.0.get_path("suite.yaml")).unwrap();
        edit(&mut suite);
        self.0.write("suite.yaml", suite.to_text(Format::Yaml));
    }

    /// Removes the keys that version 0.1.0 did not write.
    fn remove_fingerprint(&self) {
        self.edit_suite(|suite| (suite.coverage_fingerprint, suite.generate_options) = Default::default());
    }

    /// Runs the suite on recorded results that equal its expected values.
    fn run(&self, options: &[&str]) -> CommandOutput {
        let table = self.0.run_borgen(&["export", "suite.yaml", "--to", "csv", "--allow-incomplete"]).stdout;
        self.0.write("results.csv", table.replace("expected ", ""));
        self.0.run_borgen(&[&["run", "suite.yaml", "--results", "results.csv"], options].concat())
    }

    /// Asserts the status of `run` and `export`, and that the JUnit and JSON reports agree with it.
    #[track_caller]
    fn assert_status(&self, expected: i32) -> CommandOutput {
        self.0.run_borgen(&["export", "suite.yaml", "--to", "pytest"]).assert_status(expected);
        let output = self.run(&["--junit", "junit.xml", "--format", "json"]).assert_status(expected);
        let (report, junit) = (output.parse_json(), self.0.read("junit.xml"));
        assert_eq!(report["counts"]["passed"], report["counts"]["tests"]);
        assert_eq!(report["succeeded"], expected == 0);
        let kind = [(1, "missed"), (3, "undecided")].into_iter().find(|(status, _)| *status == expected);
        assert_eq!(report["incomplete"]["kind"].as_str(), kind.map(|(_, kind)| kind));
        assert_eq!((junit.contains("<failure"), junit.contains("<error")), (expected == 1, expected == 3), "{junit}");
        output
    }

    /// Returns whether `run` measures the coverage, according to its `-v` log.
    fn is_measured(&self) -> bool {
        self.run(&["-v"]).stderr.contains("intake")
    }
}

#[test]
fn undecided_goals_exit_3_unless_allowed() {
    let project = Project::generate(TIMER, &["--steps", "5"], 3);
    project
        .assert_status(3)
        .assert_stderr_contains("stayed undecided")
        .assert_stderr_contains("; the suite is incomplete");
    project.run(&["--no-spec"]).assert_status(3);
    let allowed = project.run(&["--allow-incomplete", "--junit", "junit.xml", "--format", "json"]).assert_status(0);
    assert_eq!(allowed.parse_json()["incomplete"]["allowed"], true);
    assert!(project.0.read("junit.xml").contains("<skipped"));
    // With the default `--steps` the goals would be decided and missed, but the spec has not changed.
    project.remove_fingerprint();
    project.assert_status(3);
}

#[test]
fn a_live_program_that_passes_an_undecided_suite_exits_3_and_one_that_fails_exits_1() {
    let Some(_) = crate::support::tool::require_tool("sh") else { return };
    let project = Project::generate(TIMER, &["--steps", "5"], 3);
    for (answer, status) in [("false", 3), ("true", 1)] {
        let script = format!("while read -r line; do echo {answer}; done");
        project
            .0
            .run_borgen(&["run", "suite.yaml", "--stream", "--timeout", "300", "--", "sh", "-c", &script])
            .assert_status(status);
    }
}

#[test]
fn deleting_the_undecided_goals_does_not_complete_a_suite() {
    let project = Project::generate(TIMER, &["--steps", "5"], 3);
    project.edit_suite(|suite| suite.undecided.clear());
    project.assert_status(3);
}

#[test]
fn a_changed_spec_with_missed_faults_exits_1_until_the_suite_is_updated() {
    for has_fingerprint in [true, false] {
        let project = Project::generate(ALARM, &[], 0);
        if !has_fingerprint {
            project.remove_fingerprint();
        }
        project.assert_status(0);
        project.0.write("spec.ceg", CHANGED_ALARM);
        project
            .assert_status(1)
            .assert_stderr_contains("faults of the current spec")
            .assert_stdout_contains("level != 777");
        project.run(&["--only", "T1"]).assert_status(1);
        project.run(&["--allow-incomplete"]).assert_status(0);
        project.0.run_borgen(&["generate", "spec.ceg", "-o", "suite.yaml"]).assert_status(0);
        project.assert_status(0);
    }
}

#[test]
fn a_wider_range_that_makes_an_equivalent_fault_detectable_is_a_finding() {
    let project = Project::generate("input n: int in [0..100]\neffect full = n >= 100", &[], 0);
    project.remove_fingerprint();
    project.0.write("spec.ceg", "input n: int in [0..200]\neffect full = n >= 100");
    project.assert_status(1).assert_stdout_contains("n == 100");
}

#[test]
fn a_change_that_loses_no_coverage_passes() {
    let project = Project::generate(ALARM, &[], 0);
    project.0.write("spec.ceg", ALARM.replace("level > 100", "100 < level"));
    assert!(project.is_measured());
    project.assert_status(0);
}

#[test]
fn the_solver_does_not_run_after_edits_that_cannot_lose_coverage() {
    let project = Project::generate(ALARM, &[], 0);
    project.0.write("spec.ceg", format!("# Reviewed.\r\n\r\n{}\r\n", ALARM.replace('\n', "  # note\r\n")));
    let with_user_test = "tests:\n  - {id: mine, inputs: {level: 5}, expect: {alarm: false}}\n";
    project.0.write("suite.yaml", project.0.read("suite.yaml").replacen("tests:\n", with_user_test, 1));
    project.edit_suite(|suite| suite.tests.reverse());
    assert!(!project.is_measured());
    project.assert_status(0);
}

#[test]
fn a_truncated_or_empty_suite_does_not_pass() {
    for (spec, options) in [
        (ALARM, &[][..]),
        (TIMER, &[]),
        (ALARM, &["--faults", "none"]),
        (ALARM, &["--faults", "none", "--strategy", "bre", "--epsilon", "3"]),
    ] {
        let project = Project::generate(spec, options, 0);
        project.edit_suite(|suite| {
            suite.tests.truncate(1);
            suite.tests[0].steps.truncate(3);
        });
        project.assert_status(1);
        project.run(&["--no-spec"]).assert_status(3).assert_stderr_contains("its tests have changed");
        project.edit_suite(|suite| suite.tests.clear());
        project.run(&["--allow-incomplete"]).assert_status(1);
    }
}

#[test]
fn a_complete_suite_passes_with_any_generate_options() {
    let spec = "input a, b: int in [0..9]\ninput x: real\ncause c = a > 3\neffect e = c and b < 5 or 3 * x == 1";
    let long_timer = TIMER.replace("20", "510");
    for (spec, options) in [
        (spec, &[][..]),
        (spec, &["--minimize"]),
        (spec, &["--faults", "all", "--strategy", "none"]),
        (spec, &["--faults", "relation"]),
        (spec, &["--faults", "none"]),
        (spec, &["--faults", "none", "--minimize", "--strategy", "masking-mcdc"]),
        (spec, &["--faults", "none", "--strategy", "partition", "--nodes", "c"]),
        (spec, &["--faults", "none", "--strategy", "bre", "--epsilon", "3"]),
        (&long_timer, &["--steps", "1100", "--faults", "relation"]),
    ] {
        let project = Project::generate(spec, options, 0);
        assert!(!project.is_measured(), "{options:?}");
        project.assert_status(0);
        project.0.write("spec.ceg", format!("{spec}\nconst UNUSED = 1"));
        project.run(&[]).assert_status(0);
        project.remove_fingerprint();
        project.assert_status(0);
        project.run(&["--only", "T1"]).assert_status(0);
        project.run(&["--shard", "1/2"]).assert_status(0);
    }
}

#[test]
fn a_suite_of_an_expression_is_checked_against_it() {
    let project = Project(TestDirectory::new());
    project.0.run_borgen(&["generate", "-e", "X > 10 and Y < 5", "-o", "suite.yaml"]).assert_status(0);
    assert!(!project.is_measured());
    project.assert_status(0);
    project.edit_suite(|suite| suite.tests.truncate(1));
    project.assert_status(1);
}

#[test]
fn a_class_that_had_no_fault_is_still_claimed() {
    let project =
        Project::generate("input x: real in [0..9] step 0.5\noutput y = 2 * x", &["--faults", "rounding,constant"], 0);
    project.edit_suite(|suite| assert!(suite.faults.iter().all(|count| count.class != "rounding")));
    project.0.write("spec.ceg", "input x: real in [0..9] step 0.5\noutput y = if x == 0.5 then floor(x) else 2 * x");
    project.assert_status(1).assert_stdout_contains("floor(x)");
}

#[test]
fn a_handwritten_suite_claims_nothing_and_an_unknown_claim_is_undecided() {
    let project = Project(TestDirectory::new());
    project.0.write("spec.ceg", CHANGED_ALARM);
    project.0.write("suite.yaml", "spec: spec.ceg\ntests: [{inputs: {level: 1}, expect: {alarm: false}}]");
    project.assert_status(0);
    project.edit_suite(|suite| suite.fault_classes = "default,telepathy".into());
    project.assert_status(3).assert_stderr_contains("`telepathy` is no fault class");
}
