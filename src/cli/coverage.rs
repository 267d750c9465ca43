//! `borgen coverage`: measures the coverage of a generated or hand-written suite.

use std::path::PathBuf;

use super::console::Format;
use super::parameters::StrategyParameters;
use super::solver_options::SolverOptions;
use super::status::{CommandResult, Failure, Status};
use super::{console, files, spec_file};
use crate::lang::fault::FaultClasses;
use crate::report::{format_coverage, format_coverage_json};
use crate::suite::spreadsheet::TestFile;
use crate::testgen::coverage::{CoverageError, Criterion, measure_coverage};
use crate::testgen::generation::Options;

/// Measure the coverage of a suite or a table of tests, and generate tests for the missed goals
#[derive(clap::Args)]
#[command(after_help = "Examples:
  borgen coverage boiler.ceg boiler.yaml
  borgen coverage boiler.ceg legacy.xlsx --criterion mcdc --min 90

Exit status: 1 if a test contradicts the spec or the coverage is below --min; otherwise 3 if a goal is undecided.")]
pub struct Arguments {
    /// The spec, or - for standard input
    spec: PathBuf,

    /// A suite, or a CSV or xlsx table of inputs with or without expected values; - is standard input
    suite: PathBuf,

    /// The coverage criterion
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    criterion: Criterion,

    /// The fault classes for the criterion `faults`: default, core, all, or a comma-separated list
    #[arg(long, value_name = "CLASSES")]
    faults: Option<FaultClasses>,

    /// The minimum coverage that passes, in percent
    #[arg(long, value_name = "PERCENT", default_value = "100", value_parser = parse_percent)]
    min: f64,

    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    parameters: StrategyParameters,

    #[command(flatten)]
    solver_options: SolverOptions,
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("expected a number from 0 to 100")
}

impl Arguments {
    pub fn run_command(self) -> CommandResult {
        files::check_single_stdin([&*self.spec, &*self.suite])?;
        let strategies = match (self.criterion, self.faults) {
            (Criterion::Faults, _) => Vec::new(),
            (Criterion::Strategy(strategy), None) => vec![strategy],
            (_, Some(_)) => return Err("--faults is only for the criterion `faults`".into()),
        };
        let (parameters, faults) =
            (self.parameters.validate_for_strategies(&strategies)?, self.faults.unwrap_or(FaultClasses::DEFAULT));
        let (spec, file) = (spec_file::load_spec(&self.spec)?, TestFile::open(&self.suite)?);
        let options = Options { faults, parameters, ..self.solver_options.build_generation_options() };
        let coverage =
            measure_coverage(&spec, (&file).into(), self.criterion, &options).map_err(|error| match error {
                CoverageError::Generate(error) => Failure::from(error),
                CoverageError::Table(error) => error.into(),
            })?;
        drop(options);
        let text = match self.format {
            Format::Text => format_coverage(&coverage, console::get_terminal_width()),
            Format::Json => format_coverage_json(&coverage)?,
        };
        files::write_output(None, |out| out.write_all(text.as_bytes()))?;
        Ok(Status::from_flags(!coverage.meets_threshold(self.min), coverage.count_goals().undecided > 0))
    }
}
