//! `borgen run`: runs a suite against a program, or compares it with recorded results.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::completeness::{CompletenessOptions, compute_status, report_gap};
use super::console::{self, Format, print_message};
use super::files::{write_output, write_output_with_checksum};
use super::report_files::guard_report_files;
use super::status::{CommandResult, Failure, Status};
use super::{interrupt, progress, spec_file};
use crate::base::output::CommentSyntax;
use crate::base::source::get_display_name;
use crate::lang::spec::Spec;
use crate::runtime::runner::{ExitCode, Options, Plan, Program, Run, Selection, Shard, Verdict};
use crate::suite::file::{LoadError, Suite};

const EXAMPLES: &str = "\
Examples:
  borgen run boiler.yaml -- ./controller {level} {pump_failed:int}
  borgen run boiler.yaml --stream --junit report.xml -- python3 controller.py
  borgen run boiler.yaml --results rig.csv

Placeholders: {name} is the input's value; {name:int} is 1 or 0, or a member's index from 0; {name?text} is the \
text where the input is true. With no placeholder, the inputs go to standard input as a JSON object.

The program prints `name=value` lines, one JSON object, or the bare value where there is one result.";

/// Run a suite against a program, or check recorded results against it
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The suite; `-` is standard input
    suite: PathBuf,

    /// The program and its arguments, executed without a shell
    #[arg(last = true, value_name = "PROGRAM", required_unless_present = "results")]
    command: Vec<String>,

    /// Use a persistent process that answers each line of JSON inputs with one line; restarted for each sequence
    #[arg(long, conflicts_with = "exit_code")]
    stream: bool,

    /// Read this effect from the exit status: 0 is true, and 1 with empty standard error is false, unless two other
    /// statuses are given
    #[arg(long, value_name = "EFFECT[=TRUE,FALSE]")]
    exit_code: Option<ExitCode>,

    /// The timeout of a test or a step; on expiry, the program and its children are killed
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_seconds)]
    timeout: Duration,

    /// Run this many programs in parallel
    #[arg(short, long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,

    /// Stop at the first test that does not pass
    #[arg(long)]
    fail_fast: bool,

    /// Check results from a CSV, xlsx or JSON Lines file, matched by its `id` column
    #[arg(long, value_name = "FILE", conflicts_with_all = ["command", "stream", "exit_code", "timeout", "jobs", "fail_fast"])]
    results: Option<PathBuf>,

    /// Run only these tests, such as T3,T7
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    only: Vec<String>,

    /// Run only one shard of the tests, such as 2/8, for a CI matrix
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,

    /// Use this spec instead of the one that the suite names
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,

    /// Run without a spec: no staleness check, no `within` tolerances and no fault diagnosis
    #[arg(long, conflicts_with = "spec")]
    no_spec: bool,

    #[command(flatten)]
    completeness: CompletenessOptions,

    /// Also write JUnit XML, with requirement IDs as properties
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Also write each step's inputs and results as JSON Lines, which --results reads
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// The report format
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0, such as 2.5")
}

impl Arguments {
    pub fn run_command(self) -> CommandResult {
        let suite = Suite::load(&self.suite);
        let spec_path = suite.as_ref().ok().and_then(|suite| suite.resolve_spec_path(&self.suite));
        let inputs = [Some(&self.suite), spec_path.as_ref(), self.spec.as_ref(), self.results.as_ref()];
        let inputs = inputs.into_iter().flatten().map(PathBuf::as_path).chain(self.command.iter().map(Path::new));
        let paths = self.junit.iter().chain(&self.record).map(PathBuf::as_path);
        guard_report_files(paths, inputs, || self.run_suite(suite?))
    }

    /// An `Err` means that no report was written.
    fn run_suite(&self, suite: Suite) -> CommandResult {
        let spec = self.load_spec(&suite)?;
        // The coverage claim applies to the whole suite, regardless of `--only` and `--shard`.
        let coverage_gap = self.completeness.find_gap(&suite, spec.as_ref());
        let plan = Plan::new(suite, spec.as_ref(), &Selection { only: self.only.clone(), shard: self.shard })?;
        let mut run = match &self.results {
            Some(path) => plan.check_recorded(path)?,
            None => self.run_program(&plan)?,
        };
        run.coverage_gap = coverage_gap;
        let write_error_status = self.write_reports(&run).err().map(|failure| console::report_failure(&*failure));
        Ok(match run.is_interrupted {
            true => Status::Interrupted,
            false => write_error_status.unwrap_or(compute_status(!run.has_only_passes(), run.coverage_gap.as_ref())),
        })
    }

    fn load_spec(&self, suite: &Suite) -> Result<Option<Spec>, Failure> {
        if self.no_spec || self.spec.is_some() {
            return self.spec.as_ref().map(spec_file::load_spec).transpose();
        }
        match suite.load_spec(&self.suite) {
            Ok(None) => {
                print_message("note: the suite names no spec, so its expectations are not verified; --spec gives one")
            }
            Ok(spec) => return Ok(spec),
            Err(LoadError::Spec(diagnostics)) => return Err(diagnostics.into()),
            Err(error) => return Err(format!("{error}; name it with --spec, or run with --no-spec").into()),
        }
        Ok(None)
    }

    fn run_program<'p>(&self, plan: &'p Plan<'_>) -> Result<Run<'p>, Failure> {
        let interrupt = interrupt::install_handler()?;
        let bar = progress::create_progress_bar();
        bar.iter().for_each(|bar| bar.begin("running tests", plan.suite.tests.len()));
        let options = Options {
            timeout: self.timeout,
            jobs: self.jobs,
            fail_fast: self.fail_fast,
            interrupt: Some(&interrupt),
            progress: &|| bar.iter().for_each(|bar| bar.advance(1)),
        };
        let program = Program { command: self.command.clone(), stream: self.stream, exit_code: self.exit_code.clone() };
        Ok(plan.run_tests(&program, options)?)
    }

    /// Attempts every output even if one fails. Files come first, since the terminal may be gone after `SIGHUP`.
    fn write_reports(&self, run: &Run<'_>) -> Result<(), Failure> {
        let candidates = run.diagnose_faults();
        let name = run.plan.suite.title.clone().unwrap_or_else(|| get_display_name(&self.suite));
        let write_junit = |out: &mut dyn std::io::Write| run.write_junit(&name, &candidates, out);
        let outcomes = [
            self.junit
                .as_ref()
                .map(|path| write_output_with_checksum(Some(path), Some(CommentSyntax::Xml), write_junit)),
            self.record.as_ref().map(|path| write_output(Some(path), |out| run.write_record(out))),
            Some(write_output(None, |out| match self.format {
                Format::Text => run.write_text(&candidates, out),
                Format::Json => run.write_json(&candidates, out),
            })),
        ];
        run.remarks.iter().for_each(|remark| print_message(format_args!("note: {remark}")));
        if run.count_verdict(Verdict::Stale) > 0 {
            print_message(
                "note: stale tests disagree with the spec and were not run; `borgen generate -o` updates the suite",
            );
        }
        run.coverage_gap.iter().for_each(report_gap);
        print_message(run.format_summary());
        outcomes.into_iter().flatten().collect()
    }
}
