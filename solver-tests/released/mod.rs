//! Suites written by a released version still run, export and update.

mod api;

use std::fs;

use borgen::Suite;

use crate::support::command::TestDirectory;
use crate::support::repository::get_repository_path;
use crate::support::tool;

/// Each suite, its spec, and the old and new text of an edit to that spec.
const SUITES: [(&str, &str, [&str; 2]); 3] = [
    ("boiler.yaml", "boiler.ceg", ["LOW = 20_000", "LOW = 25_000"]),
    ("checkout.json", "checkout.ceg", ["subtotal >= 100", "subtotal >= 110"]),
    ("sump_pump.yaml", "sump_pump.ceg", ["level <= STOP_LEVEL", "level < STOP_LEVEL"]),
];

fn copy_release() -> TestDirectory {
    let directory = TestDirectory::new();
    for entry in fs::read_dir(get_repository_path("solver-tests/released/7178e73")).unwrap().map(Result::unwrap) {
        directory.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    directory
}

#[test]
fn released_suites_pass_correct_programs_and_fail_wrong_results() {
    let Some(python) = tool::require_tool("python3") else { return };
    let directory = copy_release();
    for (name, summary) in [("boiler", "8 passed"), ("sump_pump", "2 passed")] {
        let (suite, program) = (format!("{name}.yaml"), get_repository_path(&format!("examples/{name}/{name}.py")));
        let arguments = ["run", &suite, "--stream", "--timeout", "120", "--", python.to_str().unwrap(), &program];
        directory.run_borgen(&arguments).assert_status(0).assert_stderr_contains(summary);
    }
    let results = directory.read("checkout.csv").replace("expected ", "");
    let arguments = ["run", "checkout.json", "--results", "-"];
    directory.run_borgen_with_input(&arguments, &*results).assert_status(0).assert_stderr_contains("12 passed");
    directory
        .run_borgen_with_input(&arguments, results.replace(",103.6,", ",104.6,"))
        .assert_status(1)
        .assert_stderr_contains("1 failed");
}

#[test]
fn released_suites_export_every_test() {
    let directory = copy_release();
    for (name, ..) in SUITES {
        let suite = Suite::load(&directory.get_path(name)).unwrap();
        for kind in ["csv", "markdown", "gherkin", "pytest", "rust", "c", "junit5"] {
            let exported = directory.run_borgen(&["export", name, "--to", kind]).assert_status(0).stdout;
            assert!(suite.tests.iter().all(|test| exported.contains(&test.id)), "{name} as {kind}");
        }
    }
    directory
        .run_borgen(&["export", "checkout.json", "--to", "csv"])
        .assert_stdout_contains(&directory.read("checkout.csv"));
    directory.run_borgen(&["export", "checkout.json", "-o", "checkout.xlsx"]).assert_status(0);
    for table in ["checkout.csv", "checkout.xlsx"] {
        directory
            .run_borgen(&["generate", "checkout.ceg", "--seed-tests", table])
            .assert_status(0)
            .assert_stderr_contains("12 seeded");
    }
}

#[test]
fn released_suites_update_with_their_ids_inputs_notes_and_options() {
    let directory = copy_release();
    for (name, spec, [old_text, new_text]) in SUITES {
        let released = Suite::load(&directory.get_path(name)).unwrap();
        let spec_text = directory.read(spec);
        assert!(spec_text.contains(old_text));
        for text in [spec_text.clone(), spec_text.replace(old_text, new_text)] {
            directory.write(spec, text);
            directory.run_borgen(&["generate", spec, "-o", name]).assert_status(0).assert_stderr_contains(" 0 retired");
            let updated = Suite::load(&directory.get_path(name)).unwrap();
            assert!(updated.strategy == released.strategy && updated.tests.len() >= released.tests.len());
            for (old, new) in released.tests.iter().zip(&updated.tests) {
                assert_eq!((&old.id, &old.notes, &old.comments), (&new.id, &new.notes, &new.comments));
                let has_same_inputs = old.steps.iter().zip(&new.steps).all(|(old, new)| old.inputs == new.inputs);
                // An update normalizes the `no` of the handwritten test to `false`.
                assert!(has_same_inputs || old.fingerprint.is_none(), "{name}: {}", old.id);
            }
        }
    }
    let boiler = directory.read("boiler.yaml");
    assert!(boiler.contains("  # Regression test for FIELD-212.\n  - id: dry\n    ticket: FIELD-212\n"), "{boiler}");
    assert!(!directory.get_path("boiler.yaml.bak").exists() && !directory.get_path("sump_pump.yaml.bak").exists());
}
