//! `borgen compare`: tabulates the metrics of several strategies.

use std::path::PathBuf;

use super::console::Format;
use super::parameters::StrategyParameters;
use super::solver_options::SolverOptions;
use super::status::{CommandResult, Status};
use super::{console, files, spec_file};
use crate::engine::strategy::Strategy;
use crate::lang::fault::FaultClasses;
use crate::lang::spec::Spec;
use crate::report::{build_comparison_json, format_comparison};
use crate::testgen::coverage::{Criterion, compare_strategies};
use crate::testgen::generation::Options;

/// Show each strategy's tests, infeasible constraints and fault detection in one table
#[derive(clap::Args)]
#[command(after_help = "Examples:
  borgen compare boiler.ceg
  borgen compare -e 'a and b or c' --strategies bor,elmendorf,mcdc --faults all")]
pub struct Arguments {
    /// The spec, or - for standard input
    #[arg(required_unless_present = "expression")]
    spec: Option<PathBuf>,

    /// An expression instead of a spec; its types are inferred
    #[arg(short, long, value_name = "EXPR", conflicts_with = "spec", allow_hyphen_values = true)]
    expression: Option<String>,

    /// The strategies to compare, separated by commas [default: all]
    #[arg(
        long,
        value_enum,
        value_name = "NAMES",
        value_delimiter = ',',
        ignore_case = true,
        hide_possible_values = true
    )]
    strategies: Vec<Strategy>,

    /// The fault classes to count: default, core, all, or a comma-separated list
    #[arg(long, value_name = "CLASSES", default_value = "default")]
    faults: FaultClasses,

    /// Search for each strategy's smallest suite
    #[arg(long)]
    minimize: bool,

    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    parameters: StrategyParameters,

    #[command(flatten)]
    solver_options: SolverOptions,
}

impl Arguments {
    pub fn run_command(self) -> CommandResult {
        let spec = match &self.spec {
            Some(path) => spec_file::load_spec(path)?,
            None => Spec::from_expression(self.expression.as_deref().unwrap_or_default())?,
        };
        let strategies =
            if self.strategies.is_empty() { Criterion::list_strategies().collect() } else { self.strategies };
        let parameters = self.parameters.validate_for_strategies(&strategies)?;
        let options = Options {
            faults: self.faults,
            minimize: self.minimize,
            parameters,
            ..self.solver_options.build_generation_options()
        };
        let comparison = compare_strategies(&spec, &strategies, &options)?;
        drop(options);
        files::write_output(None, |out| match self.format {
            Format::Text => out.write_all(format_comparison(&comparison, console::get_terminal_width()).as_bytes()),
            Format::Json => writeln!(out, "{:#}", build_comparison_json(&comparison)),
        })?;
        Ok(Status::from_flags(false, comparison.is_undecided()))
    }
}
