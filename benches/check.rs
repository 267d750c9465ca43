//! Benchmarks `borgen check`. Target: no slower than `borgen generate` on a plant of 1,000 causes.

use crate::harness::Bench;
use crate::shapes::Shape;

/// Each shape, with its number of causes.
const SPECS: [(Shape, usize); 4] =
    [(Shape::Plant, 1_000), (Shape::Plant, 10_000), (Shape::Tree, 400), (Shape::Shared, 400)];

pub fn section(bench: &Bench) {
    for (shape, cause_count) in SPECS {
        let name = format!("check {shape} {cause_count}");
        if bench.is_selected(&name)
            && let Some(row) = bench.borgen(&name, &["check", &bench.spec(shape, cause_count)])
        {
            row.print(row.stderr.trim_end());
        }
    }
}
