//! Measures fault detection in the example programs, on the mutants of universalmutator and on seeded faults. Prints the
//! tables of `docs/evidence.md`, and each survivor of the default suite on standard error.
//!
//! `cargo run --release --example evidence` needs `python3`, `cc` and universalmutator's `mutate`.

#[path = "support/command_line.rs"]
mod command_line;
#[path = "support/mutants.rs"]
mod mutants;
#[path = "support/random_suite.rs"]
mod random_suite;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use borgen::{FaultClasses, Format, Options, Source, Spec, Strategy, Suite, generate};
use rayon::prelude::*;

use mutants::{Error, Mutant, build_program, list_seeded_mutants, list_universal_mutants};
use random_suite::SuiteSampler;

/// Each program, with the texts at which its logic starts and its input and output code starts.
const PROGRAMS: [(&str, &str, [&str; 2]); 4] = [
    ("boiler", "boiler.py", ["LOW_MARK = ", "def main"]),
    ("checkout", "checkout.c", ["static long member_discount", "/* The text of a value"]),
    ("sump_pump", "sump_pump.py", ["HIGH_WATER = ", "        print("]),
    ("steam_boiler", "steam_boiler.c", ["enum { PUMPS", "/* A whole number"]),
];
const SUITE_NAMES: [&str; 4] = ["Default", "`--faults core`", "`--strategy mcdc --faults none`", "Random"];
/// The least number of steps in the reference suite, which decides whether a mutant that survives is killable.
const REFERENCE_STEPS: usize = 6_000;

/// The mutants that some suite kills, and those that each of `SUITE_NAMES` kills.
type KillCounts = [usize; 1 + SUITE_NAMES.len()];

fn main() -> Result<ExitCode, Error> {
    if let Some(status) = command_line::run_if_child() {
        return Ok(status);
    }
    let (mut universal_rows, mut seeded_rows) = (Vec::new(), Vec::new());
    for (name, file, logic_markers) in PROGRAMS {
        let (root, directory) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir()?);
        let program_path = root.join(format!("examples/{name}/{file}"));
        let suites = generate_suites(&root.join(format!("specs/{name}.ceg")).display().to_string())?;
        let paths: Vec<PathBuf> =
            (0..suites.len()).map(|index| directory.path().join(format!("{index}.yaml"))).collect();
        let code = fs::read_to_string(&program_path)?;
        let original = build_program(&directory.path().join(file), &code)?.ok_or("the program does not compile")?;
        for (suite, path) in suites.iter().zip(&paths) {
            fs::write(path, suite.to_text(Format::Yaml))?;
            if is_killed(path, &original)? {
                return Err(format!("{file} fails a suite without a mutation").into());
            }
        }
        let step_counts = suites.iter().map(|suite| suite.tests.iter().map(|test| test.steps.len()).sum::<usize>());
        eprintln!("{file}: steps of each suite: {:?}", step_counts.collect::<Vec<_>>());
        let seeded = list_seeded_mutants(&code, &program_path.with_file_name("faults.json"))?;
        let mut seeded_counts = count_kills(file, &seeded, &paths)?;
        seeded_counts[0] = seeded.len();
        seeded_rows.push((file, seeded_counts));
        universal_rows.push((file, count_kills(file, &list_universal_mutants(file, &code, logic_markers)?, &paths)?));
    }
    print_table("Killable mutants", &universal_rows);
    print_table("Seeded faults", &seeded_rows);
    Ok(ExitCode::SUCCESS)
}

/// Returns the suites of `SUITE_NAMES`, and then the reference suites.
fn generate_suites(spec_path: &str) -> Result<Vec<Suite>, Error> {
    let spec = Spec::from_source(Source::read(spec_path)?)?;
    let generate_suite = |strategy, faults| {
        generate(&spec, &Options { strategy, faults, ..Options::default() }).map(|generation| generation.suite())
    };
    let default = generate_suite(Strategy::BorMi, FaultClasses::DEFAULT)?;
    let step_counts: Vec<usize> = default.tests.iter().map(|test| test.steps.len()).collect();
    let mut sampler = SuiteSampler::new(spec_path, 1);
    let uniform = sampler.sample_suite(step_counts.iter().copied());
    let reference_counts = step_counts.repeat(REFERENCE_STEPS.div_ceil(2 * step_counts.iter().sum::<usize>()));
    let large_uniform = sampler.sample_suite(reference_counts.iter().copied());
    sampler.restrict_to_values_of(&default);
    let recombined = sampler.sample_suite(reference_counts);
    let core = generate_suite(Strategy::BorMi, FaultClasses::CORE)?;
    let mcdc = generate_suite(Strategy::Mcdc, FaultClasses::NONE)?;
    Ok(vec![default, core, mcdc, uniform, generate_suite(Strategy::Bre, FaultClasses::ALL)?, recombined, large_uniform])
}

fn count_kills(file: &str, mutants: &[Mutant], suite_paths: &[PathBuf]) -> Result<KillCounts, Error> {
    let (measured_paths, reference_paths) = suite_paths.split_at(SUITE_NAMES.len());
    let run_mutant = |mutant: &Mutant| -> Result<KillCounts, Error> {
        let (directory, mut counts) = (tempfile::tempdir()?, KillCounts::default());
        let Some(program) = build_program(&directory.path().join(file), &mutant.code)? else { return Ok(counts) };
        for (count, path) in counts[1..].iter_mut().zip(measured_paths) {
            *count = is_killed(path, &program)?.into();
        }
        let mut is_killable = counts.contains(&1);
        for path in reference_paths {
            is_killable = is_killable || is_killed(path, &program)?;
        }
        counts[0] = is_killable.into();
        if counts[1] == 0 {
            eprintln!("{file}: {}: {}", if is_killable { "missed" } else { "not killed by any" }, mutant.description);
        }
        Ok(counts)
    };
    mutants.par_iter().map(run_mutant).try_reduce(KillCounts::default, |a, b| Ok(add_counts(a, b)))
}

fn add_counts(a: KillCounts, b: KillCounts) -> KillCounts {
    std::array::from_fn(|index| a[index] + b[index])
}

/// Returns whether `program` fails a test of the suite: by a wrong result, a crash or a timeout.
fn is_killed(suite_path: &Path, program: &[String]) -> Result<bool, Error> {
    let options = ["--stream", "--no-spec", "--allow-incomplete", "--fail-fast", "--timeout", "2", "--"];
    let suite_path = suite_path.display().to_string();
    let arguments: Vec<&str> =
        [&*suite_path].into_iter().chain(options).chain(program.iter().map(String::as_str)).collect();
    let report = command_line::run_borgen("run", &arguments).map_err(|error| error.to_string())?;
    Ok(!report["succeeded"].as_bool().ok_or("the report has no `succeeded`")?)
}

fn print_table(heading: &str, rows: &[(&str, KillCounts)]) {
    println!("\n| Program | {heading} | {} |\n{}|", SUITE_NAMES.join(" | "), "| --- ".repeat(2 + SUITE_NAMES.len()));
    for (file, counts) in rows {
        println!("| `{file}` | {} |", counts.map(|count| count.to_string()).join(" | "));
    }
    let [total, killed @ ..] = rows.iter().map(|(_, counts)| *counts).fold(KillCounts::default(), add_counts);
    let format_share = |count: usize| format!("{count} ({:.1}%)", 100.0 * count as f64 / total as f64);
    println!("| All | {total} | {} |", killed.map(format_share).join(" | "));
}
