//! `borgen report`: writes the review report of a spec and its tests, as HTML or JSON.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::parameters::StrategyParameters;
use super::solver_options::SolverOptions;
use super::status::{CommandResult, Failure, Status};
use super::{console, files, spec_file};
use crate::base::output::CommentSyntax;
use crate::base::source::{get_display_name, read_bytes};
use crate::base::threads::run_in_thread_pool;
use crate::engine::strategy::Strategy;
use crate::lang::fault::FaultClasses;
use crate::report::review::{InputFile, Review, ReviewError, ReviewInput};
use crate::suite::file::Suite;
use crate::suite::spreadsheet::TestFile;
use crate::testgen::coverage::CoverageError;
use crate::testgen::generation::Options;

/// Write a self-contained HTML report for reviewers: the graph, the tests and their coverage
#[derive(clap::Args)]
#[command(after_help = "Examples:
  borgen report boiler.ceg -o report.html
  borgen report boiler.ceg boiler.yaml --results rig.csv -o report.html

The report is written even with findings. Exit status: 1 if the suite is stale, empty or incomplete, a test did not \
pass or the spec has a defect; otherwise 3 if a goal or query is undecided.")]
pub struct Arguments {
    /// The spec, or - for standard input
    spec: PathBuf,

    /// A suite, or a CSV or xlsx table of tests; - is standard input [default: a suite is generated]
    suite: Option<PathBuf>,

    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// json has the summary, the faults by class, the requirements and the audit [default: json for a .json file]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,

    /// Show test verdicts from a results file, as `borgen run --record` writes it or `borgen run --results` reads it
    #[arg(long, value_name = "FILE", requires = "suite")]
    results: Option<PathBuf>,

    /// The strategy [default: the suite's, or bor-mi]
    #[arg(long, value_enum, ignore_case = true)]
    strategy: Option<Strategy>,

    /// The fault classes to measure: default, core, all, none, or a comma-separated list [default: core and the suite's, else default]
    #[arg(long, value_name = "CLASSES")]
    faults: Option<FaultClasses>,

    /// Generate the smallest suite that detects the faults
    #[arg(long, conflicts_with = "suite")]
    minimize: bool,

    #[command(flatten)]
    parameters: StrategyParameters,

    #[command(flatten)]
    solver_options: SolverOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Html,
    Json,
}

impl Arguments {
    pub fn run_command(self) -> CommandResult {
        let inputs = [("Spec", Some(&self.spec)), ("Suite", self.suite.as_ref()), ("Results", self.results.as_ref())];
        let inputs: Vec<(&str, &Path)> = inputs.into_iter().filter_map(|(role, path)| Some((role, &**path?))).collect();
        files::check_output_is_not_input(self.output.as_deref(), inputs.iter().map(|(_, path)| *path))?;
        files::check_single_stdin(inputs.iter().map(|(_, path)| *path))?;
        files::check_writable(self.output.as_deref())?;
        let format = self.resolve_format()?;
        let spec = spec_file::load_spec(&self.spec)?;
        let file = self.suite.as_deref().map(TestFile::open).transpose()?;
        let is_table = matches!(file, Some(TestFile::Table(_)));
        let suite = file.map(|file| file.into_suite(&spec)).transpose()?;
        // Only a table's remarks are import warnings. A suite's remarks are part of its content.
        let remarks: Vec<String> = suite.iter().filter(|_| is_table).flat_map(|suite| suite.remarks.clone()).collect();
        remarks.iter().for_each(console::print_message);
        let files = inputs.into_iter().map(|(role, path)| {
            let bytes = path.is_file().then(|| read_bytes(path)).transpose()?;
            Ok(InputFile::new(role, get_display_name(path), bytes.as_deref()))
        });
        let files = files.collect::<Result<_, Failure>>()?;
        let options = self.resolve_options(suite.as_ref())?;
        let results = self.results.as_deref();
        let review = Review::new(ReviewInput { spec: &spec, suite, results, files, remarks }, &options);
        let review = review.map_err(|error| match error {
            ReviewError::Generate(error) | ReviewError::Coverage(CoverageError::Generate(error)) => {
                Failure::from(error)
            }
            other_error => other_error.into(),
        })?;
        let (text, syntax) = match format {
            Format::Html => (run_in_thread_pool(options.jobs, || review.to_html()), Some(CommentSyntax::Xml)),
            Format::Json => (format!("{:#}\n", review.to_json()), None),
        };
        drop(options);
        files::write_output_with_checksum(self.output.as_deref(), syntax, |out| out.write_all(text.as_bytes()))?;
        console::print_message(&review.summary);
        Ok(Status::from_flags(review.summary.finding, review.summary.undecided))
    }

    fn resolve_format(&self) -> Result<Format, Failure> {
        let extension = files::get_extension(self.output.as_deref());
        match (self.format, extension.as_deref()) {
            (Some(format), _) => Ok(format),
            (_, None) if self.output.is_none() && std::io::stdout().is_terminal() => {
                Err("the report is HTML, and standard output is a terminal; add -o report.html".into())
            }
            (_, None | Some("html" | "htm")) => Ok(Format::Html),
            (_, Some("json")) => Ok(Format::Json),
            (_, Some(extension)) => Err(format!(
                "a report cannot be written as .{extension}; use .html (a browser prints it as PDF) or .json"
            )
            .into()),
        }
    }

    /// Without `--faults`, the fault classes are the core ones and those that `suite` claims, or else the default.
    fn resolve_options(&self, suite: Option<&Suite>) -> Result<Options, Failure> {
        let suite_strategy = suite.and_then(|suite| Strategy::from_str(&suite.strategy, true).ok());
        let strategy = self.strategy.or(suite_strategy).unwrap_or_default();
        let generated = suite.filter(|suite| !suite.fault_classes.is_empty());
        let claimed_classes =
            generated.and_then(|suite| suite.get_claimed_classes().ok()).unwrap_or(FaultClasses::DEFAULT);
        Ok(Options {
            strategy,
            faults: self.faults.unwrap_or(claimed_classes.iter().fold(FaultClasses::CORE, FaultClasses::with)),
            minimize: self.minimize,
            parameters: self.parameters.validate_for_strategies(&[strategy])?,
            ..self.solver_options.build_generation_options()
        })
    }
}
