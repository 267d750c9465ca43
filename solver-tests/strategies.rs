//! `borgen coverage`, `borgen compare` and the strategy options, through the command line.

use serde_json::json;

use crate::support::binary::run_borgen;
use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::get_repository_path;
use crate::support::tool;

const SPEC: &str = "input x: real in [0..10] step 0.5\ninput on: bool\neffect e = x > 2.5 and on\n";
const COMPLETE: &str = "x,on,e\n3,true,true\n2.5,true,false\n3,false,false\n1,true,false\n9,true,true\n";
const LATCH: &str =
    "input set, reset: bool\nstate on: bool = false\nnext on = set or on and not reset\neffect lamp = on";

fn create_directory(spec: &str, table: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("s.ceg", spec);
    directory.write("t.csv", table);
    directory
}

#[test]
fn a_generated_suite_passes_until_its_spec_changes() {
    let directory = create_directory(SPEC, "");
    directory.run_borgen(&["generate", "s.ceg", "-o", "s.yaml"]).assert_status(0);
    directory
        .run_borgen(&["coverage", "s.ceg", "s.yaml"])
        .assert_status(0)
        .assert_stdout_contains("Coverage by faults: 100%");
    directory.run_borgen_with_input(&["coverage", "s.ceg", "-"], directory.read("s.yaml")).assert_status(0);
    for (changed, finding) in [
        (SPEC.replace('>', ">="), "expects e = false, but the spec gives true"),
        (SPEC.to_owned() + "effect f = on", "expects no value for f"),
        (SPEC.to_owned() + "input more: bool", "gives no value for more"),
        (SPEC.replace("effect e", "effect g"), "which is not an effect or output"),
        (SPEC.replace("and on", "and on or x == 7.5"), "Missing"),
    ] {
        directory.write("s.ceg", changed);
        directory.run_borgen(&["coverage", "s.ceg", "s.yaml"]).assert_status(1).assert_stdout_contains(finding);
    }
}

#[test]
fn wrong_tests_are_listed_and_add_no_coverage_at_any_threshold() {
    let directory = create_directory(SPEC, "x,on,e\n3,true,false\n11,true,true\n");
    let report = directory
        .run_borgen(&["coverage", "s.ceg", "t.csv", "--min", "0", "--format", "json"])
        .assert_status(1)
        .parse_json();
    assert_eq!((&report["wrong"][0]["test"], &report["wrong"][1]["test"]), (&json!("row 2"), &json!("row 3")));
    assert_eq!((&report["counted"], &report["counts"]["met"]), (&json!(0), &json!(0)));
}

#[test]
fn min_lowers_the_threshold_but_an_empty_table_fails() {
    let directory = create_directory(SPEC, "x,on\n3,true\n2.5,true\n");
    directory
        .run_borgen(&["coverage", "s.ceg", "t.csv"])
        .assert_status(1)
        .assert_stdout_contains("`on` were `true`: see N")
        .assert_stdout_contains("Expected values are lacking");
    directory.run_borgen(&["coverage", "s.ceg", "t.csv", "--min", "50"]).assert_status(0);
    directory.run_borgen(&["coverage", "s.ceg", "t.csv", "--min", "101"]).assert_status(2);
    directory.write("t.csv", "x,on\n");
    directory.run_borgen(&["coverage", "s.ceg", "t.csv", "--min", "0"]).assert_status(1);
}

#[test]
fn a_table_saved_by_a_spreadsheet_has_the_same_coverage() {
    let saved = "\u{feff}Our tests;;;\r\n\r\nON;Who;E;X\r\nyes;a;1;3\r\nT;b;0;2,5\r\n;;;\r\nno;c;0;3\r\nTRUE;d;0;1\r\n1;e;1;9\r\n";
    let [clean, saved] = [COMPLETE, saved].map(|table| {
        create_directory(SPEC, table)
            .run_borgen(&["coverage", "s.ceg", "t.csv", "--faults", "core", "--format", "json"])
            .assert_status(0)
            .parse_json()
    });
    assert_eq!((&clean["classes"], &clean["counted"]), (&saved["classes"], &saved["counted"]));
    assert_eq!(saved["remarks"], json!(["These columns were not read: Who."]));
    create_directory(SPEC, "x,on\n3,maybe\n")
        .run_borgen(&["coverage", "s.ceg", "t.csv"])
        .assert_status(2)
        .assert_stderr_contains("row 2")
        .assert_stderr_contains("maybe");
}

#[test]
fn a_useful_row_is_found_among_thousands_of_redundant_rows() {
    let table = format!("x,on\n{}2.5,1\n3,0\n", "3,1\n".repeat(9_000));
    for criterion in ["mcdc", "bor", "mi"] {
        let output = create_directory(SPEC, &table).run_borgen(&[
            "coverage",
            "s.ceg",
            "t.csv",
            "--criterion",
            criterion,
            "--format",
            "json",
        ]);
        let report = output.assert_status(0).parse_json();
        assert_eq!(report["redundant"].as_array().unwrap().len(), 8_999);
        assert!(report["goals"].to_string().contains("row 9003"));
    }
}

#[test]
fn an_mcdc_suite_lists_its_pairs_and_regenerates_unchanged() {
    let directory =
        create_directory("input mode: {a, b, c}\ninput p: bool\neffect e = p and (mode == a or mode == b)", "");
    for file in ["s.yaml", "s.json"] {
        let arguments = ["generate", "s.ceg", "--strategy", "mcdc", "--faults", "none", "-o", file];
        directory.run_borgen(&arguments).assert_status(0).assert_stderr_contains("3 with an independence pair");
        let first = directory.read(file);
        assert_eq!(first.matches("when_true").count(), 3);
        directory.run_borgen(&arguments).assert_status(0);
        assert_eq!(directory.read(file), first);
        directory
            .run_borgen(&["coverage", "s.ceg", file, "--criterion", "mcdc"])
            .assert_status(0)
            .assert_stdout_contains("`p` in e: true in T");
    }
}

#[test]
fn a_cause_with_no_unique_cause_pair_names_the_coupled_cause() {
    let spec = "input a, b, c: bool\nexactly_one a, b\neffect e = a and c or b and not c";
    let suite = create_directory(spec, "").run_borgen(&["generate", "s.ceg", "--strategy", "mcdc"]).assert_status(0);
    suite
        .assert_stderr_contains("2 with no possible pair")
        .assert_stdout_contains("it cannot change unless `b` changes too");
}

#[test]
fn sequences_are_measured_over_their_steps() {
    let directory = create_directory(LATCH, "id,step,set,reset\nA,1,1,0\nA,2,0,0\n");
    for (strategy, criterion) in
        [("bor-mi", "faults"), ("mcdc", "mcdc"), ("masking-mcdc", "masking-mcdc"), ("bor", "bor")]
    {
        directory
            .run_borgen(&["generate", "s.ceg", "--strategy", strategy, "-o", "s.yaml", "--fresh"])
            .assert_status(0);
        directory
            .run_borgen(&["coverage", "s.ceg", "s.yaml", "--criterion", criterion])
            .assert_status(0)
            .assert_stdout_contains("100%");
        directory
            .run_borgen(&["coverage", "s.ceg", "t.csv", "--criterion", criterion])
            .assert_status(1)
            .assert_stdout_contains("N1");
    }
    directory
        .run_borgen(&["coverage", "s.ceg", "t.csv", "--criterion", "mcdc"])
        .assert_stdout_contains("`on` in lamp: true in A.2, false in A.1");
    directory
        .run_borgen(&["compare", "s.ceg", "--strategies", "branch"])
        .assert_status(0)
        .assert_stdout_contains("branch");
}

#[test]
fn an_exponential_strategy_is_rejected_with_its_constraint_count() {
    let pairs: Vec<String> = (0..20).map(|index| format!("(a{index} or b{index})")).collect();
    let expression = pairs.join(" and ");
    // `elmendorf` has three combinations for each `or`, and `partition` has two.
    for (strategy, count) in
        [("exhaustive", "1099511627776"), ("elmendorf", "3486784401"), ("partition", "up to 1048576")]
    {
        run_borgen(&["generate", "-e", &expression, "--strategy", strategy])
            .assert_status(2)
            .assert_stderr_contains(count);
    }
    let report = run_borgen(&["compare", "-e", &expression, "--strategies", "exhaustive,mcdc", "--format", "json"])
        .assert_status(0)
        .parse_json();
    assert!(report["strategies"][0]["refused"].is_string());
    assert_eq!(report["strategies"][1]["tests"], 41);
}

#[test]
fn partition_takes_named_nodes_and_each_option_requires_its_strategy() {
    let boiler = get_repository_path("specs/boiler.ceg");
    let generate_with = |flags: &[&str]| run_borgen(&[&["generate", &boiler, "--faults", "none"], flags].concat());
    generate_with(&["--strategy", "partition", "--nodes", "too_low,too_high,degraded"])
        .assert_status(0)
        .assert_stderr_contains("6 tests");
    generate_with(&["--strategy", "partition", "--nodes", "level"])
        .assert_status(2)
        .assert_stderr_contains("not Boolean");
    generate_with(&["--strategy", "partition", "--nodes", "lo"]).assert_status(2).assert_stderr_contains("`lo`");
    generate_with(&["--strategy", "bre", "--epsilon", "0"]).assert_status(2).assert_stderr_contains("above 0");
    generate_with(&["--epsilon", "1"]).assert_status(2).assert_stderr_contains("only for bre");
}

#[test]
fn compare_agrees_with_generate_and_coverage() {
    let (directory, checkout) = (TestDirectory::new(), get_repository_path("specs/checkout.ceg"));
    let report = directory
        .run_borgen(&["compare", &checkout, "--strategies", "branch,bro", "--format", "json"])
        .assert_status(0)
        .parse_json();
    for row in report["strategies"].as_array().unwrap() {
        let strategy = row["strategy"].as_str().unwrap();
        directory
            .run_borgen(&["generate", &checkout, "--strategy", strategy, "--faults", "none", "-o", "s.yaml", "--fresh"])
            .assert_status(0);
        let coverage = directory.run_borgen(&["coverage", &checkout, "s.yaml", "--format", "json"]).parse_json();
        assert_eq!((&coverage["tests"], &coverage["counts"]["met"]), (&row["tests"], &row["detected"]));
    }
}

#[test]
fn compare_exits_3_on_an_undecided_fault() {
    let directory =
        create_directory("input x, y, z: int\noutput o = min(1, abs(x * x * x + y * y * y + z * z * z - 42))", "");
    let compared =
        directory.run_borgen(&["compare", "s.ceg", "--budget", "0.01", "--strategies", "none", "--format", "json"]);
    assert!(compared.assert_status(3).parse_json()["faults"]["undecided"].as_u64().unwrap() > 0);
}

#[test]
fn a_decision_in_an_unevaluated_definition_has_no_pair() {
    let directory = TestDirectory::new();
    let spec = "input enabled, boost: bool let level = if boost then 2 else 1
        output power = if enabled then level + level else 0";
    directory.write("s.ceg", spec);
    directory.write("t.csv", "enabled,boost\nfalse,true\ntrue,false\n");
    directory
        .run_borgen(&["coverage", "s.ceg", "t.csv", "--criterion", "mcdc"])
        .assert_status(1)
        .assert_stdout_contains("50.0% (1 of 2)");
    directory
        .run_borgen(&["generate", "s.ceg", "--strategy", "mcdc", "--faults", "none"])
        .assert_status(0)
        .assert_stderr_contains("3 tests");
}

/// Each definition uses the previous two, so the number of evaluation paths to `v1` is exponential.
#[test]
fn a_definition_with_exponentially_many_evaluation_paths_is_encoded_exactly() {
    let make_level = |k: usize| format!("input c{k}: bool let v{k} = if c{k} then v{} else v{} + 1\n", k - 1, k - 2);
    let levels: String = (2..60).map(make_level).collect();
    // `v1` is evaluated from `v2` if `c2` is true, and from `v3` if `c3` is false.
    let text = format!("input v0: int let v1 = if c2 or not c3 then 1 else 2 output y = v59\n{levels}");
    let directory = TestDirectory::new();
    directory.write("s.ceg", text);
    let arguments = ["generate", "s.ceg", "--strategy", "branch", "--faults", "none", "--smt2", "claims"];
    directory
        .run_borgen(&arguments)
        .assert_status(0)
        .assert_stderr_contains("1 infeasible")
        .assert_stdout_contains("v1 is evaluated");
    let Some(cvc5) = tool::require_tool("cvc5") else { return };
    let answer = CommandOutput::capture(directory.create_command(cvc5).arg("claims/generate-001-infeasible.smt2"));
    assert_eq!(answer.stdout.trim(), "unsat");
}
