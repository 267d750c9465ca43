//! Repeats the two experiments of Tai, Vouk, Paradkar and Lu (1994), and prints the measured and the published figures.
//! Given spec paths, it also prints the total tests and detected faults of four strategies on those specs.
//!
//! Run it with `cargo run --release --example experiments -- [SPEC]...`.

#[path = "../support/command_line.rs"]
mod command_line;
mod family;

use std::error::Error;
use std::process::ExitCode;

use borgen::Strategy;

use family::{in_any_order, in_fixed_order, score};

/// The number of variables, with the published number of expressions and detection percentages of BOR and of complete
/// branch.
const FIRST: [(usize, usize, f64, f64); 3] = [(3, 48, 99.3, 72.2), (4, 366, 99.7, 72.5), (5, 2624, 99.9, 72.9)];
/// Each strategy, with its published mean test count and detection percentage.
const SECOND: [(Strategy, f64, f64); 3] =
    [(Strategy::Bor, 4.9, 99.73), (Strategy::Elmendorf, 9.2, 100.0), (Strategy::Partition, 4.5, 96.88)];
const ON_SPECS: [Strategy; 4] = [Strategy::BorMi, Strategy::Mi, Strategy::Mcdc, Strategy::MaskingMcdc];

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if let Some(status) = command_line::run_if_child() {
        return Ok(status);
    }
    println!("Published figures are in parentheses.\n");
    println!("| Variables | Expressions | BOR | Complete branch |\n| --- | --- | --- | --- |");
    for (variable_count, size, bor, branch) in FIRST {
        let formulas = in_fixed_order(variable_count);
        let [measured, measured_branch] =
            [Strategy::Bor, Strategy::CompleteBranch].map(|strategy| score(&formulas, variable_count, strategy).1);
        println!(
            "| {variable_count} | {} ({size}) | {measured:.2}% ({bor}%) | {measured_branch:.2}% ({branch}%) |",
            formulas.len()
        );
    }
    for has_negations in [true, false] {
        let formulas = in_any_order(4, has_negations);
        println!("\n| {} expressions (51) | Mean size | Detection |\n| --- | --- | --- |", formulas.len());
        for (strategy, size, detection) in SECOND {
            let measured = score(&formulas, 4, strategy);
            println!("| {strategy} | {:.2} ({size}) | {:.2}% ({detection}%) |", measured.0, measured.1);
        }
    }
    let paths: Vec<String> = std::env::args().skip(1).collect();
    if !paths.is_empty() {
        sum_over(&paths)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn sum_over(paths: &[String]) -> Result<(), Box<dyn Error>> {
    let (mut sums, mut detectable) = ([(0, 0); ON_SPECS.len()], 0);
    let strategies = ON_SPECS.map(|strategy| strategy.to_string()).join(",");
    for path in paths {
        let report = command_line::run_borgen("compare", &[path, "--strategies", &strategies])?;
        let get_count = |entry: &serde_json::Value, key: &str| {
            entry[key].as_u64().ok_or_else(|| format!("the comparison of {path} has no `{key}` in {entry}"))
        };
        detectable += get_count(&report["faults"], "detectable")?;
        for (index, (tests, detected)) in sums.iter_mut().enumerate() {
            *tests += get_count(&report["strategies"][index], "tests")?;
            *detected += get_count(&report["strategies"][index], "detected")?;
        }
    }
    println!("\n| {} specs | Tests | Of {detectable} faults |\n| --- | --- | --- |", paths.len());
    for (strategy, (tests, detected)) in ON_SPECS.iter().zip(sums) {
        println!("| {strategy} | {tests} | {:.1}% |", 100.0 * detected as f64 / detectable as f64);
    }
    Ok(())
}
