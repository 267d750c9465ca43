//! `borgen export`: writes a suite as a table or as test code.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::completeness::{CompletenessOptions, compute_status, report_gap};
use super::console::print_message;
use super::files::{check_output_is_not_input, write_output_with_checksum};
use super::spec_file;
use super::status::{CommandResult, Failure};
use crate::base::output::CommentSyntax;
use crate::base::source::{Source, format_count};
use crate::lang::spec::Spec;
use crate::suite::export::{self, Kind, Options};
use crate::suite::file::{Binding, LoadError, Suite};

const MAX_PROBLEMS_SHOWN: usize = 10;

/// Write a suite as a table or as test code
#[derive(clap::Args)]
#[command(after_help = "Examples:
  borgen export suite.yaml --to csv
  borgen export suite.yaml -o test_boiler.py
  borgen export suite.yaml --template rig.j2 -o rig.xml")]
pub struct Arguments {
    /// The suite, as YAML or JSON; `-` is standard input
    suite: PathBuf,

    /// The export format [default: by the extension of the output file]
    #[arg(long, value_name = "KIND")]
    to: Option<Kind>,

    /// Render this Jinja template instead
    #[arg(long, value_name = "FILE", conflicts_with_all = ["to", "adapter"])]
    template: Option<PathBuf>,

    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The module, C file or Java class with your adapter function [default: adapter, adapter.h, Adapter]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,

    /// Read types and tolerances from this spec instead of the one that the suite names
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,

    #[command(flatten)]
    completeness: CompletenessOptions,
}

impl Arguments {
    pub fn run_command(self) -> CommandResult {
        let output = self.output.as_deref().filter(|path| *path != Path::new("-"));
        let suite = Suite::load(&self.suite)?;
        let named_spec = suite.resolve_spec_path(&self.suite);
        let input_paths = [Some(&self.suite), self.template.as_ref(), self.spec.as_ref(), named_spec.as_ref()];
        check_output_is_not_input(output, input_paths.into_iter().flatten().map(PathBuf::as_path))?;
        let spec = find_spec(&self, &suite)?;
        let kind = self.to.or(output.and_then(Kind::from_path)).filter(|_| self.template.is_none());
        let options = Options {
            adapter: self.adapter.clone(),
            class: output.and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into_owned()),
            coverage_gap: self.completeness.find_gap(&suite, spec.as_ref()),
        };
        let content = match (&self.template, kind) {
            (Some(template), _) => {
                export::export_with_template(&suite, spec.as_ref(), &Source::read(template)?, &options)?.into()
            }
            (None, None) => return Err("no export format is given; use `--to KIND` or `--template FILE`".into()),
            (None, Some(Kind::Xlsx)) if output.is_none() && io::stdout().is_terminal() => {
                return Err("an xlsx workbook is binary, and standard output is a terminal; add `-o suite.xlsx`".into());
            }
            (None, Some(kind)) => export::export_suite(&suite, spec.as_ref(), kind, &options)?,
        };
        write_output_with_checksum(output, kind.and_then(get_comment_syntax), |out| out.write_all(&content))?;
        let test_count = suite.tests.len();
        if let Some(path) = output {
            print_message(format_args!("Wrote {} to {}.", format_count(test_count, "test"), path.display()));
        }
        if test_count == 0 {
            print_message("warning: the suite has no tests");
        }
        let has_finding = spec.is_some_and(|spec| is_stale(&suite, &spec)) || test_count == 0;
        options.coverage_gap.iter().for_each(report_gap);
        Ok(compute_status(has_finding, options.coverage_gap.as_ref()))
    }
}

fn get_comment_syntax(kind: Kind) -> Option<CommentSyntax> {
    Some(match kind {
        Kind::Csv => return None,
        Kind::Xlsx => CommentSyntax::Zip,
        Kind::Markdown => CommentSyntax::Xml,
        // Python's formatters require two blank lines after a function.
        Kind::Pytest => CommentSyntax::Line("\n\n# "),
        Kind::Gherkin => CommentSyntax::Line("# "),
        Kind::Rust | Kind::C | Kind::Junit5 => CommentSyntax::Line("// "),
    })
}

fn find_spec(arguments: &Arguments, suite: &Suite) -> Result<Option<Spec>, Failure> {
    let reason = match (&arguments.spec, suite.load_spec(&arguments.suite)) {
        (Some(path), _) => return spec_file::load_spec(path).map(Some),
        (None, Ok(Some(spec))) => return Ok(Some(spec)),
        (None, Ok(None)) => "the suite names no spec".to_owned(),
        (None, Err(LoadError::Spec(errors))) => return Err(errors.into()),
        (None, Err(error)) => error.to_string(),
    };
    print_message(format_args!(
        "warning: {reason}; types are inferred from the values, with no tolerances (see --spec)"
    ));
    Ok(None)
}

/// Prints the contradictions between `suite` and `spec`, and returns whether there are any.
fn is_stale(suite: &Suite, spec: &Spec) -> bool {
    let binding = Binding::new(spec, suite);
    let problems = suite
        .tests
        .iter()
        .flat_map(|test| binding.check_test_for_run(test).problems.into_iter().map(|problem| (&test.id, problem)));
    let problems: Vec<_> = problems.collect();
    for (id, problem) in problems.iter().take(MAX_PROBLEMS_SHOWN) {
        print_message(format_args!("{id}: {problem}"));
    }
    if !problems.is_empty() {
        let problem_count = problems.len();
        print_message(format_args!(
            "The suite contradicts its spec ({problem_count} in all); update it with `borgen generate -o`."
        ));
    }
    !problems.is_empty()
}
