//! `borgen solve`: finds inputs that satisfy a condition.

use std::io::{self, Write};
use std::path::PathBuf;

use super::console::{self, Format};
use super::solver_options::SolverOptions;
use super::status::{CommandResult, Status};
use super::{files, spec_file};
use crate::analysis::{RemainingSolutions, Witness, find_solutions};
use crate::base::source::format_count;
use crate::base::threads::run_in_thread_pool;
use crate::lang::spec::{Expression, Spec, Value, Variable};

/// Find an input that satisfies a condition, or explain why none exists
#[derive(clap::Args)]
#[command(after_help = "Examples:
  borgen solve boiler.ceg 'shutdown and not too_low and not too_high'
  borgen solve checkout.ceg 'discount == 40 and shipping > 0' --count 3

Exit status: 0 found, 1 there is none, 2 bad input, 3 undecided.")]
pub struct Arguments {
    /// The spec, or - for standard input
    spec: PathBuf,

    /// A condition over the spec's inputs, definitions and results
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    condition: String,

    /// The number of distinct inputs to find, up to 1000
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    count: u16,

    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    solver_options: SolverOptions,
}

impl Arguments {
    pub fn run_command(self) -> CommandResult {
        let spec = spec_file::load_spec(&self.spec)?;
        let (extended_spec, condition) = spec.with_condition(&self.condition)?;
        let result = run_in_thread_pool(self.solver_options.jobs, || {
            find_solutions(&extended_spec, condition, self.count.into(), &self.solver_options.get_resource_limits())
        })?;
        files::write_output(None, |out| match (self.format, &result.remainder) {
            (Format::Json, _) => writeln!(out, "{:#}", result.to_json(&spec)),
            (Format::Text, RemainingSolutions::None(_)) if result.solutions.is_empty() => {
                writeln!(out, "{}", result.explain_unsat(&spec).render(&spec.sources, console::is_colour_enabled()))
            }
            (Format::Text, _) => result.solutions.iter().try_for_each(|solution| write_solution(&spec, solution, out)),
        })?;
        let count_text = format_count(result.solutions.len(), "solution");
        console::print_message(match &result.remainder {
            RemainingSolutions::NotSearched => count_text,
            RemainingSolutions::None(_) if result.solutions.is_empty() => count_text,
            RemainingSolutions::None(_) => format!("{count_text}; there are no more"),
            RemainingSolutions::NoDecimal => {
                format!("{count_text}; any other needs a value with no finite decimal form, such as 1/3")
            }
            RemainingSolutions::Undecided(reason) => {
                format!("{count_text}; the search for another is undecided: {reason}")
            }
        });
        let is_undecided = matches!(result.remainder, RemainingSolutions::Undecided(_));
        Ok(Status::from_flags(result.solutions.is_empty() && !is_undecided, is_undecided))
    }
}

/// Formats `variable=value`, such as `level=19999`, shell-quoted for use as an argument of `borgen eval`.
pub fn format_assignment(spec: &Spec, variable: &Variable, value: &Value) -> String {
    let text = spec.show(value);
    format!("{}={}", variable.name, shlex::try_quote(&text).unwrap_or(text.as_str().into()))
}

fn write_solution(spec: &Spec, solution: &Witness, out: &mut dyn Write) -> io::Result<()> {
    for (index, step) in solution.steps.iter().enumerate() {
        let assignments: Vec<String> =
            spec.variables.iter().zip(step).map(|(variable, value)| format_assignment(spec, variable, value)).collect();
        let step_prefix = if solution.steps.len() > 1 { format!("step {}: ", index + 1) } else { String::new() };
        writeln!(out, "{step_prefix}{}", assignments.join(" "))?;
        let evaluation = spec.evaluate(step.clone());
        for result in spec.list_computed_definitions() {
            let value = Expression::from_literal(evaluation[spec[result].root].clone());
            writeln!(out, "  {} → {}", spec.format_reference(result), spec.format_expression(&value))?;
        }
    }
    Ok(())
}
