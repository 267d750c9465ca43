//! `borgen oracle`: runtime verification of logs against `safety` requirements and `plausible` conditions.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::console::print_message;
use super::files::{check_output_is_not_input, write_output, write_output_with_checksum};
use super::spec_file;
use super::status::{CommandResult, Failure, Status};
use crate::base::output::CommentSyntax;
use crate::base::source::{self, Source, normalize_unicode};
use crate::lang::spec::Spec;
use crate::runtime::monitor::{
    CheckMode, Grouping, LogFormat, LogOptions, MAX_STATES, MonitorError, ReportFormat, ReportWriter, RunChecker,
    RunFilter, SystemAnalysis, TransitionSystem, check_system, synthesize_system,
};

/// Check recorded runs against the spec's safety requirements and `plausible` conditions
///
/// With no log, it checks the requirements themselves: for contradictions, or on a given transition system.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  borgen oracle search.ceg runs.txt
  borgen oracle search.ceg runs.jsonl --each record --list wrong
  borgen oracle search.ceg --dot minimal.dot
  borgen oracle search.ceg runs.txt --system drawn.aut")]
pub struct Arguments {
    spec: PathBuf,

    /// The recorded runs; `-` is standard input
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,

    /// The runs may be truncated: an open obligation is inconclusive, not a rejection
    #[arg(long)]
    partial: bool,

    /// The runs to list, by verdict
    #[arg(long, value_enum, default_value = "all")]
    list: RunFilter,

    #[arg(long, value_enum, default_value = "text")]
    format: ReportFormat,

    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The format of the logs [default: by the file extension, else text]
    #[arg(long, value_enum, value_name = "FORMAT", help_heading = "Logs")]
    log_format: Option<LogFormat>,

    /// The field with a record's run ID [default: run]; for lines, a regular expression that extracts the ID
    #[arg(long, value_name = "FIELD", help_heading = "Logs")]
    run: Option<String>,

    /// Treat each record, or each file, as one run
    #[arg(long, value_enum, conflicts_with = "run", help_heading = "Logs")]
    each: Option<RunUnit>,

    /// The records of each run are contiguous, so a run ends where the next begins and memory use is constant
    #[arg(long, help_heading = "Logs")]
    sorted: bool,

    /// The field with a record's action or message [default: action, event or message]
    #[arg(long, value_name = "FIELD", help_heading = "Logs")]
    message: Option<String>,

    /// Check the requirements on this Aldebaran file, and accept only runs that are its paths
    #[arg(long, value_name = "FILE", help_heading = "Transition system")]
    system: Option<PathBuf>,

    /// The final states of --system [default: those marked `<end>`, else those without outgoing transitions]
    #[arg(long = "final", value_name = "STATES", value_delimiter = ',', requires = "system")]
    #[arg(help_heading = "Transition system")]
    finals: Vec<usize>,

    /// Allow --system to return to its initial state, and to have transitions from a final state
    #[arg(long, requires = "system", help_heading = "Transition system")]
    cyclic: bool,

    /// Write the transition system in the Graphviz DOT format
    #[arg(long, value_name = "FILE", help_heading = "Transition system")]
    dot: Option<PathBuf>,

    /// Write the transition system in the Aldebaran format
    #[arg(long, value_name = "FILE", help_heading = "Transition system")]
    aut: Option<PathBuf>,

    /// The state limit of synthesis; above it, each requirement is checked separately
    #[arg(long, value_name = "N", default_value_t = MAX_STATES, help_heading = "Transition system")]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(..=1_000_000))]
    max_states: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RunUnit {
    Record,
    File,
}

fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

impl Arguments {
    pub fn run_command(self) -> CommandResult {
        self.check_paths()?;
        let mut has_begun_report = false;
        let outcome = self.check_logs(&mut has_begun_report);
        if let (Err(failure), false) = (&outcome, has_begun_report) {
            // Overwrite any stale report. If this write fails too, the original `failure` is still the one returned.
            _ = self.write_report_output(|out| {
                ReportWriter::begin_report(out, self.format, self.list)?.end_with_error(&failure.to_string())?;
                self.write_text_error(out, failure)
            });
        }
        outcome
    }

    fn write_report_output(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        let syntax = (self.format == ReportFormat::Junit).then_some(CommentSyntax::Xml);
        write_output_with_checksum(self.output.as_deref(), syntax, write)
    }

    /// Appends `error` to a text report in a file. On standard output it would duplicate the message on standard error.
    fn write_text_error(&self, out: &mut dyn Write, error: &dyn Display) -> io::Result<()> {
        let is_file = self.output.as_deref().is_some_and(|path| !is_standard_stream(path));
        if is_file && self.format == ReportFormat::Text { writeln!(out, "error: {error}") } else { Ok(()) }
    }

    fn check_logs(&self, has_begun_report: &mut bool) -> CommandResult {
        let spec = spec_file::load_spec(&self.spec)?;
        let outline = self.build_outline(&spec)?;
        let basis = match &outline {
            SystemAnalysis::Synthesized(synthesis) => CheckMode::MinimalAutomaton(&synthesis.system),
            SystemAnalysis::StateLimitExceeded(_) => CheckMode::Formulae,
            SystemAnalysis::UserSupplied { system, .. } => CheckMode::Paths(system),
        };
        let mut monitor = RunChecker::new(&spec, basis, self.partial)?;
        if monitor.statistics.requirements.is_empty() && self.system.is_none() {
            return Err(format!("{} has no `safety` or `plausible` to check", spec.sources.get_main_name()).into());
        }
        if self.logs.is_empty() && spec.safety.requirements.is_empty() && self.system.is_none() {
            return Err("`plausible` conditions are checked on records: name a log".into());
        }
        self.write_system(&outline)?;

        *has_begun_report = true;
        let mut read_result = None;
        let write_result = self.write_report_output(|out| match self.write_report(out, &outline, &mut monitor) {
            Err(MonitorError::Output(error)) => Err(error),
            result => {
                read_result.insert(result).as_ref().err().map_or(Ok(()), |error| self.write_text_error(out, error))
            }
        });
        // `read_result` is `None` after a broken pipe, in which case some runs were not checked.
        let is_complete = read_result.transpose()?.is_some();
        write_result?;
        let tally = &monitor.statistics;
        if self.logs.is_empty() {
            return Ok(Status::from_flags(outline.has_finding(), outline.get_system().is_none()));
        }
        if is_complete {
            for field in monitor.get_unseen_fields() {
                print_message(format_args!("warning: the spec reads the field `{field}`, which no record has"));
            }
            if tally.action_count == 0 && !spec.safety.requirements.is_empty() {
                print_message(
                    "warning: the logs contain no action; the message field is missing or has another name (see --message)",
                );
            }
            print_message(tally.format_summary());
        }
        let has_finding = tally.rejected > 0 || self.system.is_some() && outline.has_finding();
        let is_vacuous =
            self.system.is_none() && tally.requirements.iter().all(|requirement| requirement.triggered == 0);
        let has_missing_fields = is_vacuous && !monitor.get_unseen_fields().is_empty();
        Ok(Status::from_flags(has_finding, tally.inconclusive > 0 || has_missing_fields || !is_complete))
    }

    fn check_paths(&self) -> Result<(), Failure> {
        let list_inputs = || self.logs.iter().chain([&self.spec]).chain(&self.system);
        if list_inputs().filter(|path| is_standard_stream(path)).count() > 1 {
            return Err("standard input (`-`) can be read only once".into());
        }
        let has_report = !self.logs.is_empty() || self.format != ReportFormat::Text;
        let stdout_count = self.list_system_outputs().filter(|path| is_standard_stream(path)).count();
        if stdout_count + usize::from(has_report && self.output.as_deref().is_none_or(is_standard_stream)) > 1 {
            return Err("only one of the report, `--dot` and `--aut` can go to standard output".into());
        }
        let mut outputs = self.list_system_outputs().chain(&self.output);
        outputs.try_for_each(|output| check_output_is_not_input(Some(output), list_inputs().map(PathBuf::as_path)))
    }

    fn list_system_outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.dot.iter().chain(&self.aut)
    }

    fn build_outline(&self, spec: &Spec) -> Result<SystemAnalysis, Failure> {
        let Some(path) = &self.system else {
            let synthesis = synthesize_system(&spec.safety, self.max_states);
            return Ok(
                synthesis.map_or(SystemAnalysis::StateLimitExceeded(self.max_states), SystemAnalysis::Synthesized)
            );
        };
        let mut system = TransitionSystem::read_aut(&Source::read(path)?, &spec.safety)?;
        if !self.finals.is_empty() {
            system.is_final.fill(false);
        }
        for &state in &self.finals {
            *system.is_final.get_mut(state).ok_or_else(|| format!("{} has no state {state}", path.display()))? = true;
        }
        Ok(SystemAnalysis::UserSupplied {
            checks: check_system(&spec.safety, &system),
            flaws: system.check_integrity(self.cyclic),
            system,
        })
    }

    fn write_system(&self, outline: &SystemAnalysis) -> Result<(), Failure> {
        let format_limit_error = || {
            format!(
                "synthesis of the transition system exceeds the limit of {} states; raise `--max-states`",
                self.max_states
            )
        };
        let system = || outline.get_system().ok_or_else(format_limit_error);
        if let Some(path) = &self.dot {
            let system = system()?;
            write_output_with_checksum(Some(path), Some(CommentSyntax::Line("// ")), |out| system.write_dot(out))?;
        }
        if let Some(path) = &self.aut {
            system().map(|system| write_output(Some(path), |out| system.write_aut(out)))??;
        }
        Ok(())
    }

    fn write_report(
        &self,
        out: &mut dyn Write,
        outline: &SystemAnalysis,
        monitor: &mut RunChecker<'_>,
    ) -> Result<(), MonitorError> {
        // The summary goes to standard error if the report is filtered or machine-readable, or if standard output has a
        // diagram.
        let is_summary_in_report = self.format == ReportFormat::Text
            && matches!(self.list, RunFilter::All | RunFilter::None)
            && !self.list_system_outputs().any(|path| is_standard_stream(path));
        let write_summary = |out: &mut dyn Write, text: String| {
            if is_summary_in_report {
                return out.write_all(text.as_bytes()).map_err(MonitorError::Output);
            }
            text.lines().for_each(print_message);
            Ok(())
        };
        write_summary(out, outline.to_text(monitor.spec))?;
        let mut report = ReportWriter::begin_report(out, self.format, self.list).map_err(MonitorError::Output)?;
        let read_result = self.logs.iter().try_for_each(|path| {
            let (file_name, options) = (source::get_display_name(path), self.get_log_options(path));
            monitor.read_log(&file_name, &mut source::open_input(path)?, &options, &mut |monitor, run| {
                report.write_run(monitor, &file_name, run)
            })
        });
        if let Err(error) = read_result {
            report.end_with_error(&error.to_string()).map_err(MonitorError::Output)?;
            return Err(error);
        }
        report.end_report(monitor.spec, outline, &monitor.statistics).map_err(MonitorError::Output)?;
        if self.logs.is_empty() { Ok(()) } else { write_summary(out, monitor.statistics.format_table()) }
    }

    fn get_log_options(&self, path: &Path) -> LogOptions {
        let grouping = match (&self.run, self.each) {
            (Some(field), _) => Grouping::Field(normalize_unicode(field).into()),
            (None, Some(RunUnit::Record)) => Grouping::Record,
            (None, Some(RunUnit::File)) => Grouping::File,
            (None, None) => Grouping::Auto,
        };
        let message_field = self.message.as_deref().map(|field| normalize_unicode(field).into());
        let format = self.log_format.unwrap_or_else(|| LogFormat::from_path(path));
        LogOptions { format, grouping, is_sorted: self.sorted, message_field }
    }
}
