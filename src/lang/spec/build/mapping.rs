//! Lowers the `map` rules from log records to actions. A name refers to a record field, unless the spec computes its
//! value and the program does not output it.

use regex::Regex;

use super::builder::{SpecBuilder, Symbol};
use super::compare::{list_set_comparisons, parse_relation};
use crate::base::number::Number;
use crate::base::source::{Diagnostic, Span};
use crate::base::stack::ensure_stack;
use crate::lang::spec::safety::{MapRule, RecordPredicate, RecordTerm};
use crate::lang::spec::{DefinitionKind, Relation, Role, Value};
use crate::lang::syntax::{Expr, ExprKind, Name, Operator, Set};

const FUNCTIONS_HELP: &str = "a rule has `contains(f, \"text\")`, `matches(f, \"pattern\")`, `present(f)`, `length(f)`, \
                         `item(f, 1)` and `field(\"any name\")`; for arithmetic, use a `let`";

impl<'a> SpecBuilder<'a> {
    pub fn lower_map_rule(&mut self, condition: &Expr<'a>, then: &[Name<'a>], otherwise: &[Name<'a>], span: Span) {
        let (then, otherwise, mut fields) = (self.resolve_actions(then), self.resolve_actions(otherwise), Vec::new());
        if let Some(predicate) = self.lower_predicate(condition, &mut fields) {
            self.spec.safety.rules.push(MapRule { predicate, then, otherwise, fields, span });
        }
    }

    fn lower_predicate(&mut self, expr: &Expr<'a>, fields: &mut Vec<String>) -> Option<RecordPredicate> {
        ensure_stack(|| match &expr.kind {
            ExprKind::Text(message) => {
                let literal_parts: Vec<String> = message.split('*').map(regex::escape).collect();
                Some(RecordPredicate::Matches(
                    RecordTerm::Message,
                    self.compile_regex(&format!("(?s)^{}$", literal_parts.join(".*")), expr.span)?,
                ))
            }
            ExprKind::Not(operand) => Some(RecordPredicate::Not(Box::new(self.lower_predicate(operand, fields)?))),
            ExprKind::Chain(first, rest) if matches!(rest[0].0, "and" | "or") => {
                let operands = [&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
                let predicates =
                    operands.map(|operand| self.lower_predicate(operand, fields)).collect::<Option<_>>()?;
                Some(if rest[0].0 == "and" {
                    RecordPredicate::All(predicates)
                } else {
                    RecordPredicate::Any(predicates)
                })
            }
            ExprKind::Comparison(first, rest) => {
                let left_operands = [&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
                let lower_comparison = |(left, (operator, right)): (_, &(Operator, Expr<'a>))| {
                    self.lower_record_comparison(parse_relation(operator), left, right, fields)
                };
                left_operands.zip(rest).map(lower_comparison).collect::<Option<_>>().map(RecordPredicate::All)
            }
            ExprKind::In(element, set) => {
                let lower_comparison =
                    |(relation, operand)| self.lower_record_comparison(relation, element, operand, fields);
                let comparisons = list_set_comparisons(set).into_iter().map(lower_comparison).collect::<Option<_>>()?;
                Some(if matches!(**set, Set::Listed(_)) {
                    RecordPredicate::Any(comparisons)
                } else {
                    RecordPredicate::All(comparisons)
                })
            }
            ExprKind::Call(function, arguments) => match (function.text, &arguments[..]) {
                ("present", [subject]) => Some(RecordPredicate::Present(self.lower_term(subject, fields)?)),
                ("contains" | "matches", [subject, Expr { kind: ExprKind::Text(text), span }]) => {
                    let pattern = if function.text == "contains" { &regex::escape(text) } else { *text };
                    Some(RecordPredicate::Matches(
                        self.lower_term(subject, fields)?,
                        self.compile_regex(pattern, *span)?,
                    ))
                }
                _ => self.lower_boolean_term(expr, fields),
            },
            _ => self.lower_boolean_term(expr, fields),
        })
    }

    fn lower_boolean_term(&mut self, expr: &Expr<'a>, fields: &mut Vec<String>) -> Option<RecordPredicate> {
        match self.lower_term(expr, fields)? {
            RecordTerm::Number(_) | RecordTerm::Text(_) | RecordTerm::Length(_) => {}
            RecordTerm::Node(node) if !self.spec[node].ty.is_bool() => {}
            RecordTerm::State(state) if !self.spec[state].ty.is_bool() => {}
            term => return Some(RecordPredicate::Compare(Relation::Equal, term, RecordTerm::Bool(true))),
        }
        let message = format!("expected a condition, but {} is a value", self.quote_source(expr.span));
        self.fail_with_error(Diagnostic::new_error(message, expr.span).with_help("compare it with another value"))
    }

    fn lower_record_comparison(
        &mut self,
        relation: Relation,
        left: &Expr<'a>,
        right: &Expr<'a>,
        fields: &mut Vec<String>,
    ) -> Option<RecordPredicate> {
        let mut lower_operand = |expr: &Expr<'a>| match self.lower_term(expr, fields)? {
            RecordTerm::Text(_) | RecordTerm::Bool(_) if !matches!(relation, Relation::Equal | Relation::NotEqual) => {
                self.fail_with_error(Diagnostic::new_error(
                    format!("`{}` compares numbers", relation.get_symbol()),
                    expr.span,
                ))
            }
            term => Some(term),
        };
        Some(RecordPredicate::Compare(relation, lower_operand(left)?, lower_operand(right)?))
    }

    fn compile_regex(&mut self, pattern: &str, span: Span) -> Option<Regex> {
        Regex::new(pattern).map(Some).unwrap_or_else(|error| {
            let text = error.to_string();
            let cause = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
            self.fail_with_error(Diagnostic::new_error(format!("invalid regular expression: {cause}"), span))
        })
    }

    fn lower_term(&mut self, expr: &Expr<'a>, fields: &mut Vec<String>) -> Option<RecordTerm> {
        let mut record_field =
            |expr: &Expr<'a>| get_field_name(expr).map(str::to_owned).inspect(|name| fields.push(name.clone()));
        let term = match &expr.kind {
            ExprKind::Bool(value) => Some(RecordTerm::Bool(*value)),
            ExprKind::Text(text) => Some(RecordTerm::Text((*text).to_owned())),
            ExprKind::Number(_) | ExprKind::Negate(_) => {
                Some(RecordTerm::Number(self.evaluate_constant_number(expr, "this number")?))
            }
            ExprKind::Name(name) => match self.symbols.get(name) {
                Some(&Symbol::Variable(id)) if matches!(self.spec[id].role, Role::State { .. }) => {
                    Some(RecordTerm::State(id))
                }
                Some(&Symbol::Definition(id))
                    if !matches!(self.spec[id].kind, DefinitionKind::Effect | DefinitionKind::Output) =>
                {
                    let root = self.spec[id].root;
                    Some(match &self.get_attributes(root).constant {
                        Some(Value::Number(number)) => RecordTerm::Number(number.clone()),
                        Some(Value::Bool(value)) => RecordTerm::Bool(*value),
                        Some(member @ Value::Member(_)) => RecordTerm::Text(self.spec.show(member)),
                        _ => RecordTerm::Node(root),
                    })
                }
                None if self.is_member(name) => Some(RecordTerm::Text((*name).to_owned())),
                _ => record_field(expr).map(RecordTerm::Field),
            },
            ExprKind::Next(state) => match self.next_symbols.get(state.text) {
                Some(&Symbol::Definition(id)) => Some(RecordTerm::Node(self.spec[id].root)),
                Some(_) => return None,
                None => return self.report_unknown_state(*state),
            },
            ExprKind::Call(function, arguments) => match (function.text, &arguments[..]) {
                ("length", [list]) => record_field(list).map(RecordTerm::Length),
                ("item", [list, Expr { kind: ExprKind::Number(ordinal), .. }]) => {
                    let index = (ordinal - &Number::ONE).to_i64().and_then(|index| usize::try_from(index).ok());
                    record_field(list).zip(index).map(|(list, index)| RecordTerm::Item(list, index))
                }
                _ => record_field(expr).map(RecordTerm::Field),
            },
            _ => None,
        };
        term.or_else(|| {
            let message = format!("{} is not allowed in a mapping rule", self.quote_source(expr.span));
            self.fail_with_error(Diagnostic::new_error(message, expr.span).with_help(FUNCTIONS_HELP))
        })
    }
}

/// Returns the field name in an expression such as `status` or `field("Exit code")`.
fn get_field_name<'a>(expr: &Expr<'a>) -> Option<&'a str> {
    match &expr.kind {
        ExprKind::Name(name) => Some(name),
        ExprKind::Call(Name { text: "field", .. }, arguments) => match arguments[..] {
            [Expr { kind: ExprKind::Text(name), .. }] => Some(name),
            _ => None,
        },
        _ => None,
    }
}
