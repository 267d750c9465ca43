//! Input just above a documented limit is rejected with a clear error. The limits on a spec's structure are tested in
//! `src/lang/tests`.

use std::fs::File;

use crate::support::command::TestDirectory;

fn with_specs() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("s.ceg", "input x: real effect e = x > 1");
    directory.write("o.ceg", "action a safety s = AG [a] true");
    directory
}

#[test]
fn a_file_above_256_mib_is_rejected() {
    let directory = with_specs();
    File::create(directory.get_path("big")).unwrap().set_len((256 << 20) + 1).unwrap();
    for arguments in [
        &["check", "big"][..],
        &["export", "big"],
        &["coverage", "s.ceg", "big"],
        &["oracle", "o.ceg", "--system", "big"],
    ] {
        directory.run_borgen(arguments).assert_status(2).assert_stderr_contains("larger than the limit of 256 MiB");
    }
}

#[test]
fn a_spec_above_ten_million_tokens_is_rejected() {
    TestDirectory::new()
        .run_borgen_with_input(&["check", "-"], "++++++++++\n".repeat(1_000_000) + "+")
        .assert_status(2)
        .assert_stderr_contains("more than 10000000 tokens");
}

#[test]
fn a_result_at_the_digit_limit_round_trips_and_a_longer_one_is_not_written() {
    let directory = TestDirectory::new();
    let generate = |last_factor: &str| {
        directory
            .write("s.ceg", format!("input x: int in {{1}} output y = x * {}{last_factor}", "1e1000 * ".repeat(9)));
        directory.run_borgen(&["generate", "s.ceg", "-o", "s.yaml"])
    };
    generate("1e999").assert_status(0);
    let export_suite = || {
        directory
            .run_borgen(&["export", "s.yaml", "--to", "csv"])
            .assert_stdout_contains(&format!(",1{},", "0".repeat(9_999)))
    };
    export_suite().assert_status(0);
    generate("1e999 * x * 10").assert_status(2).assert_stderr_contains("y in T1 has more than 10000 digits");
    export_suite();
}

#[test]
fn a_number_above_the_digit_or_exponent_limit_is_rejected_by_each_reader() {
    let directory = with_specs();
    for number in ["1".repeat(10_001), "1e1001".to_owned()] {
        for (arguments, text) in [
            (&["check", "-"][..], format!("const A = {number}")),
            (&["export", "-"], format!("tests: [{{inputs: {{x: {number}}}}}]")),
            (&["coverage", "s.ceg", "-"], format!("x\n{number}")),
        ] {
            directory
                .run_borgen_with_input(arguments, text)
                .assert_status(2)
                .assert_stderr_contains("at most 10000 digits, and an exponent of at most 1000");
        }
    }
}

#[test]
fn a_note_at_the_nesting_limit_round_trips() {
    let directory = with_specs();
    let build_suite = |depth| format!("tests:\n- inputs: {{x: 1}}\n  note:\n  {}1", "- ".repeat(depth));
    for name in ["s.yaml", "s.json"] {
        directory.write(name, build_suite(100));
        directory.run_borgen(&["generate", "s.ceg", "-o", name]).assert_status(0);
        directory.run_borgen(&["export", name, "--to", "csv"]).assert_status(0);
    }
    directory
        .run_borgen_with_input(&["export", "-"], build_suite(101))
        .assert_status(2)
        .assert_stderr_contains("may nest at most 100 deep");
}

#[test]
fn exponential_alias_expansion_is_rejected_in_a_suite_and_in_a_log() {
    let format_level = |index: usize| format!("a{}: &a{0} [{}]\n", index + 1, format!("*a{index}, ").repeat(9));
    let text = format!("tests: []\na0: &a0 [1]\n{}", (0..12).map(format_level).collect::<String>());
    for arguments in [&["export", "-"][..], &["oracle", "o.ceg", "-", "--log-format", "yaml"]] {
        with_specs()
            .run_borgen_with_input(arguments, &*text)
            .assert_status(2)
            .assert_stderr_contains("limit of 100 repetitions per node");
    }
}

#[test]
fn a_log_above_its_limits_is_rejected() {
    let (directory, long_token) = (with_specs(), "a".repeat((16 << 20) + 1));
    let run_oracle = |format: &str, log: String| {
        directory.run_borgen_with_input(&["oracle", "o.ceg", "-", "--log-format", format], log)
    };
    for (format, prefix) in [("text", ""), ("lines", ""), ("csv", "run,action\n1,")] {
        run_oracle(format, format!("{prefix}{long_token}")).assert_status(2).assert_stderr_contains("16 MiB");
    }
    let build_nested_record = |depth: usize| {
        format!(r#"{{"run": 1, "action": "a", "n": {}{}}}"#, "[".repeat(depth - 1), "]".repeat(depth - 1))
    };
    run_oracle("jsonl", build_nested_record(128)).assert_status(0);
    run_oracle("jsonl", build_nested_record(129))
        .assert_status(2)
        .assert_stderr_contains("the nesting depth exceeds 128");
    directory
        .run_borgen_with_input(&["oracle", "o.ceg", "--system", "-"], "des (0, 0, 10000001)")
        .assert_status(2)
        .assert_stderr_contains("at most 10000000 states");
}

#[test]
fn round_accepts_at_most_a_thousand_decimal_places() {
    let eval = |places: i32| {
        TestDirectory::new().run_borgen_with_input(&["eval", "-"], format!("output o = round(1, {places})"))
    };
    eval(1_000).assert_status(0);
    eval(1_001).assert_status(2).assert_stderr_contains("from -1000 to 1000");
}

#[test]
fn a_requirement_whose_automaton_exceeds_the_size_limit_is_rejected() {
    let (directory, mut random) = (TestDirectory::new(), fastrand::Rng::with_seed(1));
    directory.write("s.ceg", format!("action a, b, c safety s = EF <a> {}<c> true", "<true> ".repeat(30)));
    let log: String = (0..1_000_000).map(|_| if random.bool() { "a " } else { "b " }).collect();
    directory
        .run_borgen_with_input(&["oracle", "s.ceg", "-"], log)
        .assert_status(2)
        .assert_stderr_contains("automaton of a requirement exceeds the size limit");
}

#[test]
fn a_suite_of_too_many_values_is_rejected() {
    let names: Vec<String> = (0..10_000).map(|index| format!("a{index}")).collect();
    let text = format!("input {}: bool effect any = {}", names.join(", "), names.join(" or "));
    TestDirectory::new()
        .run_borgen_with_input(&["generate", "-"], text)
        .assert_status(2)
        .assert_stderr_contains("past the limit of 15000000 values");
}
