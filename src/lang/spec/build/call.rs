//! Lowering of calls to built-in functions.

use super::builder::SpecBuilder;
use crate::base::number::MAX_EXPONENT;
use crate::base::source::{Diagnostic, Span, suggest_spelling};
use crate::lang::operator::{Notation, Operands};
use crate::lang::spec::{NodeId, Op};
use crate::lang::syntax::{Expr, Name};

impl<'a> SpecBuilder<'a> {
    pub fn lower_call(&mut self, function: Name<'a>, arguments: &[Expr<'a>], span: Span) -> Option<NodeId> {
        let Some(op) = Op::list_by_notation(Notation::Function).find(|op| op.get_spelling() == function.text).cloned()
        else {
            return self.report_unknown_function(function);
        };
        match (&op, arguments) {
            _ if op.get_info().operands == Operands::Bools => self
                .lower_operands(arguments, SpecBuilder::lower_condition)
                .and_then(|operands| self.add_node(op, &operands, span)),
            (Op::Min | Op::Max, [first, rest @ ..]) if !rest.is_empty() => {
                rest.iter().fold(self.lower_number(first), |accumulator, argument| {
                    let (left, right) = accumulator.zip(self.lower_number(argument))?;
                    self.add_binary_node(op.clone(), left, right)
                })
            }
            (Op::Round(_), [number, decimal_places]) => {
                let (number, decimal_places) =
                    self.lower_number(number).zip(self.evaluate_decimal_places(decimal_places))?;
                self.add_node(Op::Round(decimal_places), &[number], span)
            }
            (_, [number]) if !matches!(op, Op::Min | Op::Max) => {
                self.lower_number(number).and_then(|number| self.add_node(op, &[number], span))
            }
            _ => {
                let expected_arguments = match op {
                    Op::Min | Op::Max => "two or more numbers",
                    Op::Round(_) => "a number and an optional number of decimal places",
                    _ => "one number",
                };
                self.fail_with_error(Diagnostic::new_error(
                    format!("`{}` takes {expected_arguments}", function.text),
                    span,
                ))
            }
        }
    }

    fn evaluate_decimal_places(&mut self, expr: &Expr<'a>) -> Option<i32> {
        match self.evaluate_constant_number(expr, "the number of decimal places")?.to_i64() {
            Some(decimal_places) if decimal_places.unsigned_abs() <= MAX_EXPONENT.into() => Some(decimal_places as i32),
            _ => {
                let message =
                    format!("the number of decimal places must be an integer from -{MAX_EXPONENT} to {MAX_EXPONENT}");
                self.fail_with_error(Diagnostic::new_error(message, expr.span))
            }
        }
    }

    fn report_unknown_function(&mut self, function: Name<'a>) -> Option<NodeId> {
        let function_names: Vec<&str> = Op::list_by_notation(Notation::Function).map(Op::get_spelling).collect();
        let help = match function.text {
            // The name may be defined in a statement that has a syntax error.
            name if self.unparsed_tokens.contains(name) => return None,
            "div" | "mod" | "quot" | "rem" => format!("write `a {} b`", function.text),
            name if self.symbols.contains_key(name) => "an operator, such as `*` or `and`, may be missing".to_owned(),
            name => (get_function_hint(name).map(str::to_owned))
                .or_else(|| suggest_spelling(name, function_names.iter().copied()))
                .unwrap_or_else(|| format!("the functions are {}", function_names.join(", "))),
        };
        self.fail_with_error(
            Diagnostic::new_error(format!("`{}` is not a function", function.text), function.span).with_help(help),
        )
    }
}

/// Returns a hint for `name` if it is a function of another language.
fn get_function_hint(name: &str) -> Option<&'static str> {
    Some(match name.to_lowercase().as_str() {
        "prev" | "previous" | "pre" | "last" | "old" => {
            "store the previous step's value in a state variable, as in `state before: int = 0` and `next before = x`"
        }
        "sqrt" => {
            "a square root has no exact rational value; square the other side, as in `x > y * y` for `sqrt(x) > y`"
        }
        "pow" | "power" => "write a power as a product, such as `x * x`",
        "exp" | "ln" | "log" | "log10" | "sin" | "cos" | "tan" => {
            "this function has no exact rational value; make its result an input, or check it with `observed` and `plausible`"
        }
        "if" | "iif" => "write `if c then a else b`",
        "sum" => "write `a + b`, or `count(a, b)` for conditions",
        _ => return None,
    })
}
