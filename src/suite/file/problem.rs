//! The validation errors of a test, and their messages.

use std::fmt;

use crate::lang::spec::{
    DeclaredType, DefinitionId, Evaluation, ExpressionId, Illegal, InputId, Spec, Value, VariableId,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    /// The one-based step number; `None` if the test has a single step.
    pub step: Option<usize>,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProblemKind {
    /// The test has an input or result that the spec does not declare.
    UnknownName,
    MissingInput,
    /// An input value does not have the input's type.
    InputTypeMismatch,
    /// The inputs violate a type, a range or an assumption, or make a result undefined.
    InvalidInput,
    ExpectationMismatch,
}

impl Problem {
    pub fn new(kind: ProblemKind, message: String) -> Problem {
        Problem { kind, step: None, message }
    }

    /// Describes the `violation` that makes the inputs of `evaluation` invalid.
    pub fn from_violation(evaluation: &Evaluation<'_>, violation: Illegal) -> Problem {
        let spec = evaluation.spec;
        let message = match violation {
            Illegal::Input(InputId(input)) => match evaluation.variables.get(input.index()) {
                None | Some(Value::Undefined) => return Problem::from_missing_input(spec, input),
                Some(value) => {
                    format!(
                        "{} = {} {}",
                        spec[input].name,
                        spec.show(value),
                        describe_type_violation(spec, &spec[input].ty, value)
                    )
                }
            },
            Illegal::Assumption(index) => {
                let assumption = &spec.assumptions[index];
                let reason = assumption.label.description.as_ref().map_or(String::new(), |text| format!(": {text}"));
                let (text, line) =
                    (spec.format_truncated(&assumption.root.into()), spec.sources.get_line(assumption.span));
                format!("violates the assumption `{text}` (line {line}){reason}")
            }
            Illegal::Undefined(ExpressionId(root)) => {
                let name = spec.find_enclosing_definition(root).map_or("a result", |owner| &spec[owner].name);
                format!("{name} is undefined on these inputs (a division by zero, or a `cases` with no unique result)")
            }
        };
        Problem::new(ProblemKind::InvalidInput, message)
    }

    pub fn from_missing_input(spec: &Spec, input: VariableId) -> Problem {
        Problem::new(ProblemKind::MissingInput, format!("gives no value for {}", spec[input].name))
    }

    pub fn from_mismatch(spec: &Spec, result: DefinitionId, expected: &Value, exact: &Value) -> Problem {
        let (name, expected, exact) = (&spec[result].name, spec.show(expected), spec.show(exact));
        Problem::new(
            ProblemKind::ExpectationMismatch,
            format!("expects {name} = {expected}, but the spec gives {exact}"),
        )
    }
}

fn describe_type_violation(spec: &Spec, ty: &DeclaredType, value: &Value) -> String {
    let step_violation =
        value.number().zip(ty.get_step()).filter(|(number, step)| !number.divide_by(step).is_integer());
    match step_violation {
        Some((number, _)) if ty.is_int() && !number.is_integer() => "is not an integer".to_owned(),
        Some((_, step)) => format!("is not a multiple of {step}"),
        None => {
            let type_tokens: Vec<&str> = spec.sources.get_slice(ty.span).split_whitespace().collect();
            format!("is outside `{}` (line {})", type_tokens.join(" "), spec.sources.get_line(ty.span))
        }
    }
}

/// Formats the text that follows the test's ID, as in `T3: expects …`.
impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(step) = self.step {
            write!(out, "step {step}: ")?;
        }
        out.write_str(&self.message)
    }
}
