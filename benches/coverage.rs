//! Benchmarks `borgen coverage` on a large table, and MC/DC generation on large decisions.

use std::fmt::Write;
use std::iter::repeat_n;

use crate::harness::Bench;
use crate::random_suite::SuiteSampler;
use crate::shapes::Shape;

const ROW_COUNT: usize = 100_000;
/// Rows per sampled suite, which bounds the memory of this process.
const BATCH: usize = 1_000;

pub fn section(bench: &Bench) {
    let format_name = |criterion: &str| format!("coverage plant 400, {ROW_COUNT} rows, {criterion}");
    let criteria: Vec<&str> =
        ["faults", "mcdc", "bor"].into_iter().filter(|criterion| bench.is_selected(&format_name(criterion))).collect();
    if !criteria.is_empty() {
        let spec = bench.spec(Shape::Plant, 400);
        let table = bench.write("rows.csv", sample_table(&spec, ROW_COUNT, bench.seed));
        for criterion in criteria {
            let arguments = ["coverage", &spec, &table, "--criterion", criterion, "--min", "0"];
            bench.borgen(&format_name(criterion), &arguments).into_iter().for_each(|row| {
                row.print(row.stdout.lines().last().unwrap_or_default());
            });
        }
    }
    for (shape, cause_count) in [(Shape::Tree, 100), (Shape::Tree, 400), (Shape::Plant, 400), (Shape::Shared, 100)] {
        for strategy in ["mcdc", "masking-mcdc"] {
            let arguments = ["generate", &bench.spec(shape, cause_count), "--strategy", strategy, "--faults", "none"];
            if let Some(row) = bench.borgen(&format!("{strategy} {shape} {cause_count}"), &arguments) {
                row.print(row.stderr.lines().find(|line| line.ends_with(" tests")).unwrap_or_default());
            }
        }
    }
}

/// Returns CSV of random inputs with their expected values. `row_count` is a multiple of [`BATCH_SIZE`].
pub fn sample_table(spec_path: &str, row_count: usize, seed: u64) -> String {
    let mut sampler = SuiteSampler::new(spec_path, seed);
    let header = sampler.sample_suite([]);
    let mut text = [header.inputs, header.results].concat().join(",") + "\n";
    for _ in 0..row_count / BATCH {
        for test in sampler.sample_suite(repeat_n(1, BATCH)).tests {
            test.steps[0].inputs.iter().chain(&test.steps[0].expect).for_each(|cell| _ = write!(text, "{cell},"));
            text.replace_range(text.len() - 1.., "\n");
        }
    }
    text
}
