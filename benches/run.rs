//! Benchmarks `borgen run`: its overhead around a trivial program, and the time of fault diagnosis.

use std::env;
use std::iter::repeat_n;
use std::process::Command;

use borgen::{Cell, Format, Suite, Test};

use crate::harness::Bench;
use crate::random_suite::SuiteSampler;
use crate::repository::get_repository_path;
use crate::shapes::Shape;

const STREAM_TEST_COUNT: usize = 100_000;
const PROCESS_TEST_COUNT: usize = 1_000;

pub fn section(bench: &Bench) {
    stream(bench);
    process_for_each_test(bench);
    for (shape, cause_count) in [(Shape::Tree, 400), (Shape::Deep, 2_000), (Shape::Plant, 400), (Shape::Plant, 10_000)]
    {
        name_a_fault(bench, shape, cause_count);
    }
}

/// Compiles the trivial program, and writes `boiler.yaml` with `test_count` tests. Returns the program's path and the
/// suite.
fn boiler(bench: &Bench, test_count: usize) -> (String, Suite) {
    let program = bench.path(&format!("boiler{}", env::consts::EXE_SUFFIX)).display().to_string();
    let compile_status =
        Command::new("rustc").args(["-O", &get_repository_path("benches/programs/boiler.rs"), "-o", &program]).status();
    assert!(compile_status.expect("rustc starts").success());
    let suite =
        SuiteSampler::new(&get_repository_path("specs/boiler.ceg"), bench.seed).sample_suite(repeat_n(1, test_count));
    bench.write("boiler.yaml", suite.to_text(Format::Yaml));
    (program, suite)
}

fn stream(bench: &Bench) {
    let names = ["run stream", "run stream, 2 jobs"];
    if !names.iter().any(|name| bench.is_selected(name)) {
        return;
    }
    let (program, _) = boiler(bench, STREAM_TEST_COUNT);
    let time_run = |name, jobs| bench.borgen(name, &["run", "boiler.yaml", "--stream", "-j", jobs, "--", &program]);
    for row in [time_run(names[0], "1"), time_run(names[1], "2")].iter().flatten() {
        row.print(format_args!(
            "{STREAM_TEST_COUNT} tests, {:.0} per second (target: 20,000)",
            row.per_second(STREAM_TEST_COUNT)
        ));
    }
}

fn process_for_each_test(bench: &Bench) {
    const NAME: &str = "run processes";
    if !bench.is_selected(NAME) {
        return;
    }
    let (program, suite) = boiler(bench, PROCESS_TEST_COUNT);
    let format_inputs =
        |test: &Test| test.steps[0].inputs.iter().map(Cell::to_string).collect::<Vec<_>>().join(" ") + "\n";
    bench.write("inputs.txt", suite.tests.iter().map(format_inputs).collect::<String>());
    // The loop neither reads nor checks results, so its time is a lower bound for a test script.
    let script = "while read -r inputs; do \"$0\" $inputs; done < inputs.txt > /dev/null";
    let shell = bench.command(&format!("{NAME}, shell loop"), "sh", &["-c", script, &program]);
    let inputs = ["{level}", "{pump_failed}", "{monitor_failed}", "{steam_meter_failed}"];
    let borgen = bench.borgen(NAME, &[&["run", "boiler.yaml", "--", &program][..], &inputs].concat());
    if let (Some(shell), Some(borgen)) = (shell, borgen) {
        shell.print(format_args!("{PROCESS_TEST_COUNT} tests"));
        borgen.print(format_args!("{:.2} times the loop (target: 1.3)", borgen.time.div_duration_f64(shell.time)));
    }
}

/// Times `run --results` on results in which the middle column is always false.
fn name_a_fault(bench: &Bench, shape: Shape, cause_count: usize) {
    let name = format!("run suspects {shape} {cause_count}");
    if !bench.is_selected(&name) {
        return;
    }
    let path = bench.spec(shape, cause_count);
    let suite = SuiteSampler::new(&path, bench.seed).sample_suite(repeat_n(1, 100));
    let mut table = format!("id,{}\n", suite.results.join(","));
    for test in &suite.tests {
        let mut results: Vec<String> = test.steps[0].expect.iter().map(Cell::to_string).collect();
        results[suite.results.len() / 2] = false.to_string();
        table += &format!("{},{}\n", test.id, results.join(","));
    }
    bench.write("results.csv", table);
    bench.write("suspects.yaml", suite.to_text(Format::Yaml));
    if let Some(row) = bench.borgen(&name, &["run", "suspects.yaml", "--results", "results.csv", "--format", "json"]) {
        let report: serde_json::Value = serde_json::from_str(&row.stdout).expect("a JSON report");
        let suspect_count = report["suspects"].as_array().expect("a list of suspects").len();
        let truncation_note = if report["suspects_cut_short"] == true { ", budget exhausted" } else { "" };
        row.print(format_args!(
            "{} tests failed; {suspect_count} candidate faults{truncation_note}",
            report["counts"]["failed"]
        ));
    }
}
