//! The program under test, and its invocation for a test.

use super::exit_code::ExitCode;
use super::placeholder::{LiteralMode, Template};
use super::plan::Plan;
use super::redaction::Redactor;
use crate::suite::codec::format_json_object;
use crate::suite::file::{Step, Test};

#[derive(Debug, Clone, Default)]
pub struct Program {
    /// The executable and its arguments, which may contain placeholders. They are not passed to a shell.
    pub command: Vec<String>,
    /// Whether one long-lived process responds to each input line with one output line, instead of one process per
    /// test.
    pub stream: bool,
    pub exit_code: Option<ExitCode>,
}

/// A [`Program`] whose placeholders are resolved against a plan.
pub(super) struct Invocation<'a> {
    plan: &'a Plan<'a>,
    pub program: &'a str,
    arguments: Vec<Template>,
    pub stream: bool,
    /// Whether the inputs are written to standard input, which is the case if no argument has a placeholder.
    pub uses_stdin: bool,
    /// The column index of the effect, and its exit status mapping.
    pub exit_code: Option<(usize, &'a ExitCode)>,
    pub redactor: Redactor,
}

impl<'a> Invocation<'a> {
    pub fn new(plan: &'a Plan<'a>, program: &'a Program) -> Result<Invocation<'a>, String> {
        let (name, arguments) = program.command.split_first().ok_or("no program was given")?;
        let arguments: Vec<Template> =
            arguments.iter().map(|argument| Template::new(argument, plan)).collect::<Result<_, _>>()?;
        let uses_stdin = arguments.iter().all(|argument| argument.iter_input_columns().next().is_none());
        if program.stream && !uses_stdin {
            return Err("with --stream the inputs go to standard input, so the command takes no placeholders".into());
        }
        if program.stream && program.exit_code.is_some() {
            return Err("with --stream one process serves many tests, so its exit status cannot be a result".into());
        }
        if !program.stream && plan.suite.tests.iter().any(|test| test.steps.len() > 1) {
            return Err("the suite's tests are sequences of steps; run them with --stream, a line for each step".into());
        }
        let find_column = |code: &'a ExitCode| match plan.column_indexes.get(&code.effect) {
            Some(&column) if plan.columns[column].ty.is_bool() => Ok((column, code)),
            Some(_) => Err(format!("--exit-code needs a Boolean result, and {} is not one", code.effect)),
            None => Err(format!("--exit-code: the suite has no result `{}`", code.effect)),
        };
        let exit_code = program.exit_code.as_ref().map(find_column).transpose()?;
        let redactor = Redactor::new(arguments.iter().flat_map(Template::iter_literals));
        Ok(Invocation { plan, program: name, arguments, stream: program.stream, uses_stdin, exit_code, redactor })
    }

    /// Returns the names of the inputs that are not passed to the program.
    pub fn list_unused_inputs(&self) -> Vec<&str> {
        let mut is_used = vec![self.uses_stdin; self.plan.suite.inputs.len()];
        self.arguments.iter().flat_map(Template::iter_input_columns).for_each(|column| is_used[column] = true);
        self.plan
            .suite
            .inputs
            .iter()
            .zip(is_used)
            .filter(|(_, is_used)| !is_used)
            .map(|(name, _)| name.as_str())
            .collect()
    }

    pub fn render_arguments(&self, test: &Test, literal_mode: LiteralMode) -> Result<Vec<String>, String> {
        let rendered = self
            .arguments
            .iter()
            .map(|argument| argument.render_argument(&self.plan.suite.inputs, &test.steps[0].inputs, literal_mode));
        rendered.filter_map(Result::transpose).collect()
    }

    /// Formats the inputs of `step` as a newline-terminated JSON object.
    pub fn format_request(&self, step: &Step) -> String {
        format_json_object(self.plan.iter_inputs(step)) + "\n"
    }

    /// Formats a POSIX shell command that reproduces `test` up to and including `step`.
    pub fn format_repro_command(&self, test: &Test, step: usize, literal_mode: LiteralMode) -> Option<String> {
        let arguments = self.render_arguments(test, literal_mode).ok()?;
        let command = shlex::try_join([self.program].into_iter().chain(arguments.iter().map(String::as_str))).ok()?;
        if !self.uses_stdin {
            return Some(command);
        }
        let requests: Vec<String> = test.steps[..=step].iter().map(|step| self.format_request(step)).collect();
        let lines = shlex::try_join(requests.iter().map(|request| request.trim_end())).ok()?;
        Some(format!("printf '%s\\n' {lines} | {command}"))
    }
}
