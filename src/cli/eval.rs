//! `borgen eval`: prints the value of every node for one input.

use std::path::PathBuf;

use super::console::{self, Format};
use super::solve::format_assignment;
use super::status::{CommandResult, Failure, Status};
use super::{files, spec_file};
use crate::analysis::{Trace, complete_assignment};
use crate::base::source::{normalize_unicode, suggest_spelling};
use crate::lang::spec::{Illegal, InputId, Role, Spec, Value, VariableId};
use crate::smt::solver::ResourceLimits;
use crate::suite::codec::parse_value;
use crate::suite::file::Problem;

/// Show the value of every node of a spec, for one input
#[derive(clap::Args)]
#[command(after_help = "Examples:
  borgen eval boiler.ceg level=19999 pump_failed=true
  borgen eval pump.ceg level=50 running=true --format json

Exit status: 0 the input is legal, 1 it violates an assumption or triggers a defect of the spec, 2 bad input.")]
pub struct Arguments {
    /// The spec, or - for standard input
    spec: PathBuf,

    /// Values of inputs and state variables. An omitted input has its default value, and an omitted state its initial
    /// value
    #[arg(value_name = "NAME=VALUE")]
    settings: Vec<String>,

    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

impl Arguments {
    pub fn run_command(self) -> CommandResult {
        let spec = spec_file::load_spec(&self.spec)?;
        let given = parse_assignments(&spec, &self.settings)?;
        let evaluation = spec.evaluate(complete_assignment(&spec, &given, &ResourceLimits::default()));
        let trace = Trace::from_evaluation(&evaluation);
        let violations =
            (0..spec.assumptions.len()).filter(|&index| evaluation[spec.assumptions[index].root] == Value::Bool(false));
        let violations = violations
            .map(|index| format!("this input {}", Problem::from_violation(&evaluation, Illegal::Assumption(index))));
        let defects = trace
            .defects
            .iter()
            .map(|(node, text)| format!("line {}: {text}", spec.sources.get_line(spec[*node].span)));
        let problems: Vec<String> = violations.chain(defects).collect();
        files::write_output(None, |out| match self.format {
            Format::Text => trace.write_text(&spec, out),
            Format::Json => {
                let mut report = trace.to_json(&evaluation);
                report["problems"] = problems.clone().into();
                writeln!(out, "{report:#}")
            }
        })?;
        let variables = spec.variables.iter().zip(&evaluation.variables).zip(&given);
        let defaults = variables.filter(|((variable, _), given)| given.is_none() && variable.role != Role::Observed);
        let defaults: Vec<String> =
            defaults.map(|((variable, value), _)| format_assignment(&spec, variable, value)).collect();
        if !defaults.is_empty() {
            console::print_message(format_args!("Defaults for omitted values: {}", defaults.join(" ")));
        }
        problems.iter().for_each(|problem| console::print_message(format_args!("warning: {problem}")));
        Ok(Status::from_flags(!problems.is_empty(), false))
    }
}

/// Parses `NAME=VALUE` `assignments` into an optional value for each variable.
fn parse_assignments(spec: &Spec, assignments: &[String]) -> Result<Vec<Option<Value>>, Failure> {
    let mut given = vec![None; spec.variables.len()];
    let list_names = || spec.variables.iter().map(|variable| variable.name.as_str());
    for assignment in assignments.iter().map(|assignment| normalize_unicode(assignment)) {
        let Some((name, text)) =
            assignment.split_once('=').map(|(name, text)| (name.trim(), text)).filter(|pair| !pair.0.is_empty())
        else {
            return Err(format!("expected NAME=VALUE, with no space around `=`, but found `{assignment}`").into());
        };
        let Some(index) = list_names().position(|known_name| known_name == name) else {
            let hint = match spec.definitions.iter().any(|definition| definition.name == name) {
                true => Some("it is computed; `borgen solve` finds an input that gives it a value".to_owned()),
                false => suggest_spelling(name, list_names()),
            };
            return Err(
                format!("`{name}` is not an input{}", hint.map_or(String::new(), |hint| format!(": {hint}"))).into()
            );
        };
        let ty = &spec.variables[index].ty;
        let value = parse_value(spec, ty, text).map_err(|error| format!("{name}: {error}"))?;
        if !ty.contains_value(&value) {
            let evaluation = spec.evaluate(vec![value; index + 1]);
            return Err(Problem::from_violation(&evaluation, Illegal::Input(InputId(VariableId::new(index))))
                .message
                .into());
        }
        if given[index].replace(value).is_some() {
            return Err(format!("`{name}` is given twice").into());
        }
    }
    Ok(given)
}
