//! Benchmarks `borgen generate`, as a process and as a library call, on the shipped specs and on each shape.

use borgen::{Options, Source, Spec, generate};

use crate::harness::Bench;
use crate::repository::get_repository_path;
use crate::shapes::Shape;

/// Each shape, with its numbers of causes.
const SHAPES: [(Shape, &[usize]); 13] = [
    (Shape::Tree, &[25, 100, 400]),
    (Shape::Shared, &[25, 400]),
    (Shape::Linear, &[25, 200]),
    (Shape::Plant, &[400, 1_000, 10_000]),
    (Shape::Deep, &[25, 400]),
    (Shape::Wide, &[25, 1_000]),
    (Shape::Reconvergent, &[25, 100]),
    (Shape::Chain, &[25, 400]),
    (Shape::Rounding, &[25, 100]),
    (Shape::Product, &[10, 25]),
    (Shape::Table, &[25, 250]),
    (Shape::Score, &[10, 100]),
    (Shape::Latches, &[4, 25]),
];

pub fn section(bench: &Bench) {
    for name in ["boiler", "checkout", "calendar", "sump_pump", "steam_boiler"] {
        time_command_and_library(bench, name, &get_repository_path(&format!("specs/{name}.ceg")));
    }
    for (shape, sizes) in SHAPES {
        for &cause_count in sizes {
            time_command_and_library(bench, &format!("{shape} {cause_count}"), &bench.spec(shape, cause_count));
        }
    }
    command(bench, "tree 400, plain BOR", &[&bench.spec(Shape::Tree, 400), "--strategy", "bor", "--faults", "none"]);
    command(bench, "tree 100, minimized", &[&bench.spec(Shape::Tree, 100), "--minimize"]);
}

fn command(bench: &Bench, name: &str, arguments: &[&str]) {
    if let Some(row) = bench.borgen(&format!("generate {name}"), &[&["generate"], arguments].concat()) {
        row.print(row.stderr.lines().find(|line| line.starts_with(char::is_numeric)).unwrap_or_default());
    }
}

fn time_command_and_library(bench: &Bench, name: &str, path: &str) {
    command(bench, name, &[path]);
    let generate_suite = || {
        let spec = Spec::from_source(Source::read(path).expect("a readable spec")).expect("a valid spec");
        generate(&spec, &Options::default()).unwrap_or_else(|error| panic!("{name}: {error}")).suite()
    };
    if let Some(row) = bench.library(&format!("generate {name}, library"), generate_suite) {
        row.print(format_args!("{} solver calls", count_solver_calls(bench, path)));
    }
}

/// Sums the solver calls that `--verbose` logs at the end of each stage.
fn count_solver_calls(bench: &Bench, path: &str) -> u64 {
    let log = bench.prepare(&["--verbose", "generate", path]);
    let pattern = regex::Regex::new(r"solver_calls=(\d+)[^}]*\}: close").expect("a regex");
    let counts: Vec<u64> = pattern.captures_iter(&log).map(|captures| captures[1].parse().expect("a count")).collect();
    assert!(!counts.is_empty(), "no stage logged `solver_calls`:\n{log}");
    counts.iter().sum()
}
