//! `borgen generate`: generates a suite, or updates an existing one.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::destination::Destination;
use super::generate_options::{StoredOptions, to_generate_options};
use super::status::{CommandResult, Status};
use super::{console, files, spec_file};
use crate::lang::spec::Spec;
use crate::report::{format_decision_table, format_pair_table, format_summary};
use crate::suite::file::{FAULT_LIST_KEY, Format, PAIR_LIST_KEY, Suite};
use crate::testgen::update::{FileError, Update, Updated};

/// An attempt fails only if a concurrent writer succeeded, so up to this many concurrent updates all succeed.
const MAX_UPDATE_ATTEMPTS: usize = 32;

/// Generate a test suite for a spec
#[derive(clap::Args)]
#[command(after_help = "Examples:
  borgen generate boiler.ceg -o boiler.yaml
  borgen generate -e 'X > 10 and Y < 5' --minimize")]
pub struct Arguments {
    /// The spec, or - for standard input
    #[arg(required_unless_present = "expression")]
    spec: Option<PathBuf>,

    /// An expression instead of a spec; its types are inferred
    #[arg(short, long, value_name = "EXPR", conflicts_with = "spec", allow_hyphen_values = true)]
    expression: Option<String>,

    /// Write the suite to this file; an existing suite is updated, and its stored options apply unless overridden
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// [default: a table at a terminal, JSON for a .json file, else YAML]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<OutputFormat>,

    /// Keep these tests, and add tests only for the goals that they miss: a CSV or xlsx table, or a suite
    #[arg(long, value_name = "TABLE")]
    seed_tests: Option<PathBuf>,

    /// Write each proof obligation of infeasibility or equivalence into this directory, as SMT-LIB for another solver
    /// to confirm
    #[arg(long, value_name = "DIR")]
    smt2: Option<PathBuf>,

    /// Regenerate without reading the output file's tests; a file with manual edits is backed up
    #[arg(long, requires = "output")]
    fresh: bool,

    #[command(flatten)]
    options: StoredOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum OutputFormat {
    Yaml,
    Json,
    Table,
}

impl Arguments {
    pub fn run_command(self) -> CommandResult {
        let spec = match (&self.spec, &self.expression) {
            (Some(path), _) => spec_file::load_spec(path)?,
            (None, expression) => Spec::from_expression(expression.as_deref().unwrap_or_default())?,
        };
        let output = self.output.as_deref().filter(|path| *path != Path::new("-"));
        let spec_path = self.spec.as_deref().filter(|path| *path != Path::new("-"));
        let format = match self.resolve_format(output) {
            OutputFormat::Yaml => Some(Format::Yaml),
            OutputFormat::Json => Some(Format::Json),
            OutputFormat::Table => None,
        };
        let seeds = self.seed_tests.as_deref();
        let destination = Destination { spec: spec_path, output, format, fresh: self.fresh, seeds };
        let seeds = destination.read_seeds(&spec)?;
        for _ in 1..MAX_UPDATE_ATTEMPTS {
            match self.update_suite(&spec, &destination, seeds.as_ref()) {
                Err(error) if matches!(error.downcast_ref(), Some(FileError::Changed(_))) => {
                    console::print_message(
                        "note: the suite's file was modified concurrently, so the update is retried",
                    );
                }
                outcome => return outcome,
            }
        }
        self.update_suite(&spec, &destination, seeds.as_ref())
    }

    fn update_suite(&self, spec: &Spec, destination: &Destination<'_>, seeds: Option<&Suite>) -> CommandResult {
        let (open_destination, previous) = destination.open_suite()?;
        let (options, lists_faults) =
            (self.options.resolve_options(&previous)?, self.options.should_list_faults(&previous));
        let (generate_options, is_mcdc) = (to_generate_options(&options), options.strategy.get_mcdc_form().is_some());
        let mut update = Update::new(spec, previous, options.minimize);
        seeds.into_iter().for_each(|seeds| update.add_seed_tests(seeds.clone()));
        let generation = update.generate(options)?;
        let Updated { suite, changes, ids } = update.finish(&generation);
        let expression = self.expression.clone();
        let mut suite = Suite { spec: destination.get_spec_key(), expression, generate_options, ..suite };
        suite.record_coverage_fingerprint(spec);
        suite.lists.extend(is_mcdc.then(|| (PAIR_LIST_KEY.to_owned(), generation.list_pairs_as_json(&ids))));
        suite.lists.extend(lists_faults.then(|| (FAULT_LIST_KEY.to_owned(), generation.list_faults_as_json(&ids))));
        suite.store_findings_fingerprint();
        if let Some(format) = destination.format {
            open_destination.write_suite(&suite, format)?;
        } else {
            let table = format_decision_table(&suite, console::get_terminal_width());
            let pairs = format_pair_table(
                spec,
                &generation.find_independence_pairs(),
                |test| &ids[test],
                console::get_terminal_width(),
            );
            let separator = if pairs.is_empty() { "" } else { "\n" };
            files::write_output(destination.output, |out| write!(out, "{table}{separator}{pairs}"))?;
        }
        if let Some(directory) = &self.smt2 {
            super::check::export_proof_obligations(
                directory,
                "generate",
                spec,
                &generation.list_proof_obligations(),
                generation.unclaimed.len(),
            )?;
        }
        super::check::print_defect_warnings(spec, &generation.defects);
        console::print_message(format_summary(&generation, &suite));
        open_destination.report_changes(&suite, &changes);
        let is_empty = suite.tests.is_empty() && suite.undecided.is_empty();
        Ok(Status::from_flags(is_empty || changes.has_findings(), !suite.undecided.is_empty()))
    }

    fn resolve_format(&self, output: Option<&Path>) -> OutputFormat {
        self.format.unwrap_or(match output.map(Format::from_path) {
            Some(Format::Json) => OutputFormat::Json,
            None if std::io::stdout().is_terminal() => OutputFormat::Table,
            _ => OutputFormat::Yaml,
        })
    }
}
