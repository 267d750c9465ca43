//! The proof obligations that `--smt2` writes, checked by cvc5.

use std::fs;
use std::path::Path;

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::get_repository_path;
use crate::support::tool;

fn files(directory: &Path) -> Vec<String> {
    let names =
        fs::read_dir(directory).into_iter().flatten().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// Asserts that cvc5 answers `unsat` for each file in the subdirectory `claims`, and returns the number of files.
fn confirm(cvc5: &Path, directory: &TestDirectory) -> usize {
    let names = files(&directory.get_path("claims"));
    for name in names.iter().map(|name| format!("claims/{name}")) {
        let output =
            CommandOutput::capture(directory.create_command(cvc5).args(["--strict-parsing", "--tlimit=60000", &name]));
        assert_eq!(output.stdout, "unsat\n", "{}{}", output.stderr, directory.read(&name));
    }
    names.len()
}

#[test]
fn cvc5_confirms_the_proof_obligations_of_every_shipped_spec() {
    let Some(cvc5) = tool::require_tool("cvc5") else { return };
    let mut unsat_count = 0;
    for name in files(Path::new(&get_repository_path("specs"))).iter().filter(|name| name.ends_with(".ceg")) {
        let (directory, path) = (TestDirectory::new(), get_repository_path(&format!("specs/{name}")));
        directory.run_borgen(&["check", &path, "--smt2", "claims"]).assert_stderr_contains("written to claims");
        // The default classes give the larger specs thousands of obligations, and each starts a process.
        let faults =
            if ["boiler.ceg", "calendar.ceg", "sump_pump.ceg"].contains(&name.as_str()) { "default" } else { "core" };
        let generated = directory.run_borgen(&["generate", &path, "--faults", faults, "--smt2", "claims"]);
        assert!(generated.stderr.contains("written to claims") || name == "satellite.ceg", "{generated:?}");
        unsat_count += confirm(&cvc5, &directory);
    }
    assert!(unsat_count > 50, "{unsat_count}");
}

#[test]
fn a_proof_obligation_has_only_the_relevant_definitions_and_uses_the_spec_names() {
    let directory = TestDirectory::new();
    let spec = "input speed, other: int in [0..90]\nconst LIMIT = 100\neffect fast = speed > LIMIT or other > 5\n";
    directory.write("s.ceg", spec);
    directory.run_borgen(&["check", "s.ceg", "--smt2", "claims"]).assert_status(0);
    let expected = "\
; borgen claims that `speed > LIMIT` is always false.
; From s.ceg, line 3. The answer `unsat` confirms it.
(set-logic ALL)

(declare-const $speed Int)
(define-fun $LIMIT () Int 100)

; Line 1: speed in [0..90]
(assert (and (>= $speed 0) (<= $speed 90)))
; Suppose that it is not so.
(assert (> $speed $LIMIT))
(check-sat)
";
    assert_eq!(
        directory.read("claims/check-001-constant-cause.smt2").split("; borgen-checksum: ").next(),
        Some(expected)
    );
}

#[test]
fn user_text_is_escaped_in_symbols_and_comments() {
    let Some(cvc5) = tool::require_tool("cvc5") else { return };
    let directory = TestDirectory::new();
    let members = "\"a|b\", \"a%7Cb\", \"c\\\", \") (check-sat) ;\", \"tab\there\"";
    directory.write("s.ceg", format!("input select, größe: int\ninput exp: {{{members}}}\neffect distinct = select > größe or exp in {{{members}}}"));
    directory.run_borgen(&["check", "s.ceg", "--smt2", "claims"]).assert_status(1);
    directory.run_borgen(&["generate", "s.ceg", "--smt2", "claims"]).assert_status(0);
    assert!(confirm(&cvc5, &directory) > 5);
}

#[test]
fn earlier_proof_obligations_are_deleted_and_other_files_are_kept() {
    let directory = TestDirectory::new();
    directory.write("s.ceg", "input x: int\neffect e = x > 10 and x > 5");
    directory.write("claims/check-007-mine.smt2", "; mine");
    directory
        .run_borgen(&["check", "s.ceg", "--smt2", "claims"])
        .assert_status(0)
        .assert_stderr_contains("1 claim written");
    assert_eq!(files(&directory.get_path("claims")), ["check-001-redundant-condition.smt2", "check-007-mine.smt2"]);
    directory.write("s.ceg", "input x: int\neffect e = x > 10");
    directory
        .run_borgen(&["check", "s.ceg", "--smt2", "claims"])
        .assert_status(0)
        .assert_stderr_contains("0 claims written");
    assert_eq!(files(&directory.get_path("claims")), ["check-007-mine.smt2"]);
    directory
        .run_borgen(&["check", "s.ceg", "--smt2", "s.ceg"])
        .assert_status(2)
        .assert_stderr_contains("cannot write s.ceg");
}

#[test]
fn cvc5_confirms_the_infeasible_constraints_of_other_strategies() {
    let Some(cvc5) = tool::require_tool("cvc5") else { return };
    for strategy in ["bor", "bro", "mi", "elmendorf"] {
        let (directory, spec) = (TestDirectory::new(), get_repository_path("specs/coupled.ceg"));
        directory
            .run_borgen(&["generate", &spec, "--strategy", strategy, "--faults", "none", "--smt2", "claims"])
            .assert_status(0);
        assert!(confirm(&cvc5, &directory) > 0, "{strategy}");
    }
}

#[test]
fn a_proof_obligation_on_reachable_states_comes_with_the_two_invariant_lemmas() {
    let Some(cvc5) = tool::require_tool("cvc5") else { return };
    let directory = TestDirectory::new();
    directory.write("s.ceg", "input go: bool\nstate a, b: bool = false\nnext a = go\nnext b = go\neffect e = a and b");
    directory.run_borgen(&["generate", "s.ceg", "--smt2", "claims"]).assert_status(0);
    let lemmas = files(&directory.get_path("claims")).into_iter().filter(|name| name.contains("-invariant-"));
    assert_eq!(lemmas.count(), 2);
    assert!(confirm(&cvc5, &directory) > 4);
}
