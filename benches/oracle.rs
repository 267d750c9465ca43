//! Benchmarks `borgen oracle`: throughput, and peak memory as the log grows.

use std::fs::File;
use std::io::{BufWriter, Write};

use crate::harness::Bench;
use crate::repository::{get_repository_path, read_repository_file};

/// Runs of the search program. The oracle rejects only the last.
const RUNS: [&str; 6] = [
    "check error1",
    "read_file check error1",
    "read_file read_string check match",
    "read_string read_file check file_not_found",
    "read_string read_file read_file error2",
    "read_file read_string read_string nomatch",
];

pub fn section(bench: &Bench) {
    let spec = get_repository_path("examples/search/search.ceg");
    // Row name, millions of actions, run separator, number of `RUNS` to sample from, and options.
    for (name, millions, separator, run_kind_count, flags) in [
        ("oracle text 2M", 2, "\n", 5, &["--list", "wrong"][..]),
        ("oracle text 20M", 20, "\n", 5, &["--list", "wrong"]),
        ("oracle text 20M, every run listed", 20, "\n", 5, &[]),
        ("oracle text 20M, one in six wrong", 20, "\n", 6, &["--list", "wrong"]),
        ("oracle text 20M, one by one", 20, "\n", 5, &["--list", "wrong", "--max-states", "0"]),
        ("oracle text 20M, one run", 20, " tau ", 5, &["--list", "none"]),
    ] {
        if !bench.is_selected(name) {
            continue;
        }
        let (mut random, mut action_count) = (fastrand::Rng::with_seed(bench.seed), 0);
        let mut log = BufWriter::new(File::create(bench.path("runs.txt")).expect("a writable directory"));
        while action_count < millions * 1_000_000 {
            let run = RUNS[random.usize(..run_kind_count)];
            write!(log, "{run}{separator}").expect("disk space for the log");
            action_count += run.split(' ').count() + separator.split_whitespace().count();
        }
        drop(log);
        if let Some(row) = bench.borgen(name, &[&["oracle", &spec, "runs.txt"], flags].concat()) {
            row.print(format_args!("{:.1} million actions per second", row.per_second(action_count) / 1e6));
        }
    }
    records(bench, &spec);
}

fn records(bench: &Bench, spec: &str) {
    const NAME: &str = "oracle jsonl 200,000 records";
    if bench.is_selected(NAME) {
        let runs = read_repository_file("examples/search/right.jsonl");
        let log = bench.write("runs.jsonl", runs.repeat(200_000 / runs.lines().count()));
        if let Some(row) = bench.borgen(NAME, &["oracle", spec, &log, "--each", "record", "--list", "wrong"]) {
            row.print(format_args!("{:.0} records per second", row.per_second(200_000)));
        }
    }
}
