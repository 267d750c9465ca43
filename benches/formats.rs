//! Benchmarks writing and reading suites, reading tables, and updating.

use std::io;
use std::iter::repeat_n;

use borgen::{Format, Source, Suite};

use crate::coverage::sample_table;
use crate::harness::Bench;
use crate::random_suite::SuiteSampler;
use crate::shapes::Shape;

pub fn section(bench: &Bench) {
    for (cause_count, test_count) in [(400, 250), (30_000, 100)] {
        suite_file(bench, cause_count, test_count);
    }
    time_table(bench, "csv", 100_000, |spec_path, row_count| {
        bench.write("table.csv", sample_table(spec_path, row_count, bench.seed));
    });
    time_table(bench, "xlsx", 10_000, |spec_path, row_count| {
        let suite = SuiteSampler::new(spec_path, bench.seed).sample_suite(repeat_n(1, row_count));
        bench.prepare(&["export", &bench.write("table.yaml", suite.to_text(Format::Yaml)), "-o", "table.xlsx"]);
    });
    update(bench);
}

fn suite_file(bench: &Bench, cause_count: usize, test_count: usize) {
    let names =
        ["write", "read"].map(|operation| format!("suite: {operation} {test_count} tests of plant {cause_count}"));
    if !names.iter().any(|name| bench.is_selected(name)) {
        return;
    }
    let path = bench.spec(Shape::Plant, cause_count);
    let suite = SuiteSampler::new(&path, bench.seed).sample_suite(repeat_n(1, test_count));
    let source = Source::new("suite.yaml", &suite.to_text(Format::Yaml));
    let size = format!("{} inputs, {} KiB", suite.inputs.len(), source.text().len() >> 10);
    let rows = [
        bench.library(&names[0], || suite.write_yaml(&mut io::sink())),
        bench.library(&names[1], || Suite::read(&source).expect("a valid suite")),
    ];
    rows.into_iter().flatten().for_each(|row| row.print(&size));
}

/// Times `coverage` with no fault classes, which only reads and validates the table that `write_table` writes.
fn time_table(bench: &Bench, extension: &str, row_count: usize, write_table: impl Fn(&str, usize)) {
    let name = format!("table: read {row_count} rows of plant 400 as {extension}");
    if !bench.is_selected(&name) {
        return;
    }
    let spec_path = bench.spec(Shape::Plant, 400);
    write_table(&spec_path, row_count);
    if let Some(row) = bench.borgen(&name, &["coverage", &spec_path, &format!("table.{extension}"), "--faults", "none"])
    {
        row.print(format_args!("{:.0} rows per second", row.per_second(row_count)));
    }
}

fn update(bench: &Bench) {
    let name = "update: the suite of plant 400, unchanged";
    if bench.is_selected(name) {
        let arguments = ["generate", &bench.spec(Shape::Plant, 400), "-o", "updated.yaml"];
        bench.prepare(&arguments);
        if let Some(row) = bench.borgen(name, &arguments) {
            row.print(row.stderr.lines().find(|line| line.starts_with("updated.yaml")).unwrap_or_default());
        }
    }
}
