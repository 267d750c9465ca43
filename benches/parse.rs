//! Benchmarks parsing and type checking, on specs of increasing size.

use borgen::Spec;

use crate::harness::Bench;
use crate::shapes::Shape;

pub fn section(bench: &Bench) {
    for cause_count in [1_000, 10_000, 100_000] {
        let name = format!("parse plant {cause_count}");
        if !bench.is_selected(&name) {
            continue;
        }
        let text = Shape::Plant.spec(cause_count, bench.seed);
        if let Some(row) = bench.library(&name, || Spec::parse("plant.ceg", &text).expect("a valid spec")) {
            row.print(format_args!("{:.1} MB per second", row.per_second(text.len()) / 1e6));
        }
    }
}
