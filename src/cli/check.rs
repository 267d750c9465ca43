//! `borgen check`: reports the defects and lints of a spec.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::console::{self, Format};
use super::solver_options::SolverOptions;
use super::status::{CommandResult, Failure, Status};
use super::{files, spec_file};
use crate::analysis::{Analysis, Finding, Level, Options, check, get_undecided_hint};
use crate::base::source::format_count;
use crate::engine::smtlib::{ProofObligation, write_obligations};
use crate::lang::spec::Spec;

/// The maximum number of defects that `generate` prints as warnings.
const MAX_DEFECT_WARNINGS: usize = 5;

/// Find gaps, contradictions and other defects in a spec
#[derive(clap::Args)]
#[command(after_help = "Examples:
  borgen check boiler.ceg
  borgen check boiler.ceg --strict --format json

Exit status: 0 no defect, 1 a defect, 2 the spec cannot be read, 3 a query is undecided.")]
pub struct Arguments {
    /// The spec, or - for standard input
    spec: PathBuf,

    /// Exit with status 1 on remarks too
    #[arg(long)]
    strict: bool,

    /// Write each proof obligation into this directory, as SMT-LIB for another solver to confirm
    #[arg(long, value_name = "DIR")]
    smt2: Option<PathBuf>,

    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    solver_options: SolverOptions,
}

impl Arguments {
    pub fn run_command(self) -> CommandResult {
        let spec = spec_file::load_spec(&self.spec)?;
        let (jobs, budget, steps) = (
            self.solver_options.jobs,
            self.solver_options.get_budget(),
            self.solver_options.get_resource_limits().max_steps(),
        );
        let analysis = check(&spec, &Options { jobs, budget, steps });
        let [defect_count, remark_count, undecided_count] =
            [Level::Defect, Level::Remark, Level::Undecided].map(|level| analysis.count(level));
        files::write_output(None, |out| match self.format {
            Format::Text => write_text(&spec, &analysis, out),
            Format::Json => {
                let findings: Json = analysis.findings.iter().map(|finding| finding.json(&spec)).collect();
                let name = spec.sources.get_main_name();
                let report = json!({"spec": name, "defects": defect_count, "remarks": remark_count, "undecided": undecided_count, "findings": findings});
                writeln!(out, "{report:#}")
            }
        })?;
        if let Some(directory) = &self.smt2 {
            export_proof_obligations(
                directory,
                "check",
                &spec,
                &analysis.proof_obligations,
                analysis.unexported_count,
            )?;
        }
        let undecided_text = if undecided_count > 0 {
            format!(", {undecided_count} undecided. {}", get_undecided_hint(&spec))
        } else {
            String::new()
        };
        console::print_message(format_args!(
            "{}, {}{undecided_text}",
            format_count(defect_count, "defect"),
            format_count(remark_count, "remark")
        ));
        Ok(Status::from_flags(defect_count > 0 || self.strict && remark_count > 0, undecided_count > 0))
    }
}

fn write_text(spec: &Spec, analysis: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let use_colour = console::is_colour_enabled();
    let render_finding = |finding: &Finding| finding.to_diagnostic(spec).render(&spec.sources, use_colour);
    analysis.findings.iter().try_for_each(|finding| writeln!(out, "{}\n", render_finding(finding)))
}

/// Prints a one-line warning for each of the first `MAX_DEFECT_WARNINGS` of `defects`.
pub fn print_defect_warnings(spec: &Spec, defects: &[Finding]) {
    defects
        .iter()
        .take(MAX_DEFECT_WARNINGS)
        .for_each(|defect| console::print_message(format_args!("warning: {}", defect.headline(spec))));
    match defects.len().checked_sub(MAX_DEFECT_WARNINGS + 1) {
        Some(omitted_count) => console::print_message(format_args!(
            "warning: and {} more; `borgen check` explains them all",
            omitted_count + 1
        )),
        None if defects.is_empty() => {}
        None => console::print_message("Run `borgen check` for details."),
    }
}

pub fn export_proof_obligations(
    directory: &Path,
    command: &str,
    spec: &Spec,
    claims: &[ProofObligation],
    unexported_count: usize,
) -> Result<(), Failure> {
    write_obligations(directory, command, spec, claims, files::report_backup)?;
    console::print_message(format_args!("{} written to {}", format_count(claims.len(), "claim"), directory.display()));
    if unexported_count > 0 {
        let count_text = format_count(unexported_count, "claim");
        console::print_message(format_args!(
            "{count_text} about whole sequences omitted: an SMT-LIB script encodes only one step"
        ));
    }
    Ok(())
}
