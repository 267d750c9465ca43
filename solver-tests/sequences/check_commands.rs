//! The output of `borgen check` and `borgen solve` for specs with state.

use borgen::Spec;
use fastrand::Rng;

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::seeds::get_seeds;
use crate::support::state_machines::{build_delay_spec, find_dead_ends, generate_flawed_machine};
use crate::support::tool;

/// `v` violates its range and its step, and `late` is true only outside that range.
const STRAYING: &str = "input up: bool\nstate v: real in [0..2] step 1 = 0\nnext v = if up then min(v + 0.5, 4) else 0
effect late = v > 3.2\neffect never = v > 4";

#[test]
fn an_out_of_type_state_has_a_witness_sequence_and_is_explored_further() {
    let output = TestDirectory::new().run_borgen_with_input(&["check", "-"], STRAYING).assert_status(1);
    let output = output
        .assert_stdout_contains("`next v` can leave its declared type")
        .assert_stdout_contains("step 1: up = true");
    assert!(!output.assert_stdout_contains("`never` can never hold").stdout.contains("`late` can never hold"));
    let solved = TestDirectory::new().run_borgen_with_input(&["solve", "-", "late"], STRAYING).assert_status(0);
    solved.assert_stdout_contains("step 1: up=true v=0\n").assert_stdout_contains("step 8: ");
}

#[test]
fn a_gap_counts_only_in_a_reachable_state() {
    let build_spec = |max_count: u8| {
        let rules = "cases when n < 3 then 1 when n > 3 then 2 end";
        format!(
            "input go: bool\nstate n: int in [0..9] = 0\nnext n = if go then min(n + 1, {max_count}) else n\noutput o = {rules}"
        )
    };
    TestDirectory::new().run_borgen_with_input(&["generate", "-"], build_spec(2)).assert_status(0);
    let rejected = TestDirectory::new().run_borgen_with_input(&["generate", "-"], build_spec(5)).assert_status(2);
    rejected
        .assert_stderr_contains("no rule holds in `o`")
        .assert_stderr_contains("for n = 3, at step 4")
        .assert_stderr_contains("go = true");
}

#[test]
fn a_state_that_allows_no_input_is_shown_with_its_conflict() {
    let build_spec = |assumption: &str| {
        format!(
            "input x: real in [0..100]\nstate last: real = 0\nstate high: bool = false\nnext last = x\nnext high = x > 50
            effect rise = x > 50 and not high\nassume \"A rate\" [R-1]: {assumption}"
        )
    };
    let run_check = |assumption: &str| {
        TestDirectory::new().run_borgen_with_input(&["check", "-"], build_spec(assumption)).assert_status(0)
    };
    assert!(!run_check("abs(x - last) <= 60").stdout.contains("no input"));
    assert!(!run_check("x > last or x * last == 0").stdout.contains("no input"));
    let dead_end = run_check("x > last").assert_stdout_contains("at a reachable state, the assumptions allow no input");
    dead_end
        .assert_stdout_contains("for last = 100, at step 2")
        .assert_stdout_contains("`last == 100`, `x in [0..100]`, `x > last`\n")
        .assert_stdout_contains("concerns R-1");
    let counter = "state t: int = 0\nnext t = t + 7\neffect late = t > 50\nassume t < 3000";
    TestDirectory::new()
        .run_borgen_with_input(&["check", "-"], counter)
        .assert_status(0)
        .assert_stdout_contains("for t = 3003, at step 430");
}

#[test]
fn a_check_beyond_the_step_limit_is_undecided() {
    let bounds = ["--steps", "20", "--budget", "0.1"];
    let run_bounded = |command: &[&str]| {
        TestDirectory::new().run_borgen_with_input(&[command, &bounds].concat(), build_delay_spec(50)).assert_status(3)
    };
    run_bounded(&["check", "-"])
        .assert_stdout_contains("not reached within 20 steps")
        .assert_stderr_contains("0 defects")
        .assert_stderr_contains("--steps");
    run_bounded(&["solve", "-", "done"]).assert_stderr_contains("not reached within 20 steps");
}

#[test]
fn a_defect_that_needs_an_observed_value_has_a_sequence_too() {
    let spec =
        build_delay_spec(3) + "\nobserved y: int in [5..9]\nplausible fair = done and y > 7 implies 1 / (t - 3) > 0";
    TestDirectory::new()
        .run_borgen_with_input(&["check", "-"], spec)
        .assert_status(1)
        .assert_stdout_contains("can divide by zero")
        .assert_stdout_contains("at step 4");
}

#[test]
fn cvc5_confirms_each_written_proof_obligation_and_omitted_ones_are_counted() {
    let Some(cvc5) = tool::require_tool("cvc5") else { return };
    let unbounded = "input up: bool\nstate a, b: int = 0\nnext a = if up then a + 1 else a
        next b = if up then b + 2 else b\neffect e = b < a or up and not up";
    let stepped =
        "input up: bool\nstate v: real step 0.5 = 0\nnext v = if up then v + 0.5 else 0\neffect e = up or v == 0.7";
    // The absence of a dead end is a property of all sequences, so it has no single-step proof obligation.
    let proves_no_dead_end =
        |text: &str| text.contains("assume") && find_dead_ends(&Spec::parse("random", text).unwrap()).is_empty();
    let random = get_seeds(3)
        .map(|seed| generate_flawed_machine(&mut Rng::with_seed(seed)))
        .map(|text| (text.clone(), proves_no_dead_end(&text)));
    for (text, has_omitted_claims) in [(unbounded, true), (stepped, false), (STRAYING, false)]
        .map(|(a, b)| (a.to_owned(), b))
        .into_iter()
        .chain(random)
    {
        let directory = TestDirectory::new();
        let options = ["-", "--smt2", "claims", "--steps", "20", "--budget", "0.1"];
        let checked = directory.run_borgen_with_input(&[&["check"][..], &options].concat(), &*text);
        assert_eq!(checked.stderr.contains("omitted"), has_omitted_claims, "{}", checked.stderr);
        directory.run_borgen_with_input(&[&["generate", "--faults", "relation"][..], &options].concat(), &*text);
        let scripts: Vec<_> =
            std::fs::read_dir(directory.get_path("claims")).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(scripts.len() > 2);
        for script in scripts {
            let answer = CommandOutput::capture(directory.create_command(&cvc5).arg("--tlimit=60000").arg(&script));
            assert_eq!(answer.stdout, "unsat\n", "{answer:?} of\n{}", std::fs::read_to_string(script).unwrap());
        }
    }
}
