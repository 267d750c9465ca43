//! Times the command line and the library. Each module is one section of the table.
//!
//! `make bench` runs every row, and `make bench ARGS='plant --seed 7'` the rows whose name contains `plant`. `make
//! bench ARGS='spec plant 400'` prints a generated spec.

mod check;
mod coverage;
mod formats;
mod generate;
mod harness;
mod oracle;
mod parse;
#[path = "../examples/support/random_suite.rs"]
mod random_suite;
mod report;
#[path = "../solver-tests/support/repository.rs"]
mod repository;
mod run;
mod shapes;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use harness::Bench;
use shapes::Shape;

const SECTIONS: &[fn(&Bench)] = &[
    generate::section,
    check::section,
    run::section,
    oracle::section,
    parse::section,
    report::section,
    formats::section,
    coverage::section,
];

#[derive(Parser)]
struct Arguments {
    /// Run only the rows whose name contains one of these strings
    filters: Vec<String>,

    /// The seed of the generated specs
    #[arg(long, global = true, default_value_t = 1)]
    seed: u64,

    /// Passed by `cargo bench`
    #[arg(long, global = true, hide = true)]
    bench: bool,

    #[command(subcommand)]
    task: Option<Task>,
}

#[derive(Subcommand)]
enum Task {
    /// Print a generated spec
    Spec { shape: Shape, causes: usize },
    #[command(hide = true)]
    Measure {
        #[arg(last = true)]
        command: Vec<OsString>,
    },
}

fn main() {
    let arguments = Arguments::parse();
    match arguments.task {
        Some(Task::Spec { shape, causes }) => print!("{}", shape.spec(causes, arguments.seed)),
        Some(Task::Measure { command }) => harness::measure_once(&command),
        // `cargo test --all-targets` also starts this program, unoptimized and without `--bench`.
        None if !arguments.bench => {}
        None => {
            let bench = Bench::start(arguments.filters, arguments.seed);
            SECTIONS.iter().for_each(|run_section| run_section(&bench));
        }
    }
}
