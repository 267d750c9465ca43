//! Pretty-printer for nodes and expressions. Untruncated output parses back to an equivalent expression.

use super::expression::Expression;
use super::model::{Assumption, AssumptionKind, Spec};
use super::node::NodeId;
use crate::base::stack::ensure_stack;
use crate::lang::operator::{Notation, Op, Precedence, Value};

#[derive(Clone, Copy)]
enum Subexpression<'a> {
    Node(NodeId),
    Synthesized(&'a Expression),
}

struct Printer<'a> {
    spec: &'a Spec,
    text: String,
    /// Output stops once `text` has this many bytes.
    max_bytes: usize,
    /// The remaining operator depth, below which long subexpressions are replaced with an ellipsis.
    remaining_depth: usize,
}

/// The source length above which a subexpression is elided in an outline.
const MAX_SUBEXPRESSION_BYTES: usize = 24;
/// The source length above which an outline elides subexpressions.
const MAX_UNELIDED_BYTES: usize = 90;

impl Spec {
    pub(crate) fn format_expression(&self, expression: &Expression) -> String {
        self.format_subexpression(Subexpression::Synthesized(expression), usize::MAX, usize::MAX)
    }

    /// Formats `expression` for a message, truncated with an ellipsis if it exceeds `MAX_BYTES`.
    pub(crate) fn format_truncated(&self, expression: &Expression) -> String {
        self.truncate_expression(expression, usize::MAX)
    }

    /// Formats `expression`, which is `node` or its replacement. If the source of `node` is long, prints only the
    /// outermost operators, where a mutation applies: `… or y or z`.
    pub(crate) fn format_outline(&self, node: NodeId, expression: &Expression) -> String {
        self.truncate_expression(
            expression,
            if self[node].span.to_range().len() > MAX_UNELIDED_BYTES { 2 } else { usize::MAX },
        )
    }

    fn truncate_expression(&self, expression: &Expression, max_depth: usize) -> String {
        const MAX_BYTES: usize = 100;
        let mut text = self.format_subexpression(Subexpression::Synthesized(expression), MAX_BYTES + 1, max_depth);
        if let Some((end, _)) = text.char_indices().find(|&(offset, _)| offset >= MAX_BYTES) {
            text.replace_range(end.., "…");
        }
        text
    }

    /// Formats `assumption` as an expression; a range keeps the form `x in [0..9]`.
    pub(crate) fn format_assumption(&self, assumption: &Assumption) -> String {
        match assumption.kind {
            AssumptionKind::Range(input) if self[input].ty.get_domain().allowed_values.is_empty() => {
                let (name, ty) = (&self[input].name, &self[input].ty);
                let format_bound = |bound: &Option<super::types::Bound>, closed: char, open: char| match bound {
                    Some(bound) => (bound.value.to_string(), if bound.is_inclusive { closed } else { open }),
                    None => (String::new(), open),
                };
                let ((low, opening), (high, closing)) =
                    (format_bound(&ty.get_domain().low, '[', '('), format_bound(&ty.get_domain().high, ']', ')'));
                let has_decimal_bounds = [&ty.get_domain().low, &ty.get_domain().high]
                    .into_iter()
                    .flatten()
                    .all(|bound| bound.value.decimal_places().is_some());
                if has_decimal_bounds && ty.is_number() {
                    return format!("{name} in {opening}{low}..{high}{closing}");
                }
                self.format_expression(&assumption.root.into())
            }
            _ => self.format_expression(&assumption.root.into()),
        }
    }

    fn format_subexpression(
        &self,
        subexpression: Subexpression<'_>,
        max_bytes: usize,
        remaining_depth: usize,
    ) -> String {
        let mut printer = Printer { spec: self, text: String::new(), max_bytes, remaining_depth };
        printer.write_subexpression(subexpression, Precedence::Conditional);
        printer.text
    }
}

impl<'a> Printer<'a> {
    fn get_operation(&self, subexpression: Subexpression<'a>) -> (&'a Op, Vec<Subexpression<'a>>) {
        match subexpression {
            Subexpression::Node(node) | Subexpression::Synthesized(&Expression::Node(node)) => (
                &self.spec[node].op,
                self.spec[node].operands.iter().map(|&operand| Subexpression::Node(operand)).collect(),
            ),
            Subexpression::Synthesized(Expression::Apply(op, operands)) => {
                (op, operands.iter().map(Subexpression::Synthesized).collect())
            }
        }
    }

    fn push_text(&mut self, text: &str) {
        if self.text.len() < self.max_bytes {
            self.text.push_str(text);
        }
    }

    /// Writes `subexpression`, in parentheses if its precedence is below `min_precedence`.
    fn write_subexpression(&mut self, subexpression: Subexpression<'a>, min_precedence: Precedence) {
        if self.text.len() >= self.max_bytes {
            return;
        }
        let (op, operands) = self.get_operation(subexpression);
        if let Subexpression::Node(node) | Subexpression::Synthesized(&Expression::Node(node)) = subexpression
            && self.remaining_depth == 0
            && operands.len() > 1
            && !matches!(op, Op::Compare(_))
            && self.spec[node].span.to_range().len() > MAX_SUBEXPRESSION_BYTES
        {
            return self.push_text("…");
        }
        let (needs_parentheses, remaining_depth) = (op.get_precedence() < min_precedence, self.remaining_depth);
        self.push_text(if needs_parentheses { "(" } else { "" });
        self.remaining_depth = remaining_depth.saturating_sub(1);
        ensure_stack(|| self.write_operation(op, &operands));
        self.remaining_depth = remaining_depth;
        self.push_text(if needs_parentheses { ")" } else { "" });
    }

    fn write_operation(&mut self, op: &'a Op, operands: &[Subexpression<'a>]) {
        let (spec, spelling) = (self.spec, op.get_spelling());
        match (op, op.get_info().notation) {
            (Op::Literal(value), _) => self.write_value(value),
            (Op::Variable(variable), _) => self.push_text(&spec[*variable].name),
            (Op::Ref(definition), _) => self.push_text(&spec.format_reference(*definition)),
            (Op::If, _) => {
                for (keyword, operand) in ["if ", " then ", " else "].into_iter().zip(operands) {
                    self.push_text(keyword);
                    self.write_subexpression(
                        *operand,
                        if keyword == " else " { Precedence::Conditional } else { Precedence::Implies },
                    );
                }
            }
            (Op::Rule { .. } | Op::Gap, _) => self.write_cases(operands.to_vec()),
            (_, Notation::Leaf | Notation::Keyword(_)) => unreachable!("{op:?} has no rendering"),
            (_, Notation::Prefix(_)) => {
                self.push_text(spelling);
                self.push_text(if spelling.starts_with(char::is_alphabetic) { " " } else { "" });
                self.write_subexpression(operands[0], Precedence::Atom);
            }
            (_, Notation::Function) => {
                self.push_text(spelling);
                for (index, operand) in operands.iter().enumerate() {
                    self.push_text(if index == 0 { "(" } else { ", " });
                    self.write_subexpression(*operand, Precedence::Conditional);
                }
                if let Op::Round(decimal_places) = op
                    && *decimal_places != 0
                {
                    self.push_text(&format!(", {decimal_places}"));
                }
                self.push_text(")");
            }
            (_, Notation::Infix(precedence)) => {
                // `implies` is right-associative, and comparisons are non-associative.
                let higher_precedence = precedence.get_next_higher();
                let left_precedence = if matches!(precedence, Precedence::Implies | Precedence::Comparison) {
                    higher_precedence
                } else {
                    precedence
                };
                self.write_subexpression(operands[0], left_precedence);
                self.push_text(&format!(" {spelling} "));
                self.write_subexpression(
                    operands[1],
                    if precedence == Precedence::Implies { precedence } else { higher_precedence },
                );
            }
        }
    }

    fn write_cases(&mut self, mut operands: Vec<Subexpression<'a>>) {
        self.push_text("cases");
        while let [condition, value, rest] = operands[..] {
            self.push_text(" when ");
            self.write_subexpression(condition, Precedence::Implies);
            self.push_text(" then ");
            self.write_subexpression(value, Precedence::Implies);
            let op;
            (op, operands) = self.get_operation(rest);
            if !matches!(op, Op::Rule { is_first: false } | Op::Gap) {
                self.push_text(" else ");
                self.write_subexpression(rest, Precedence::Conditional);
                break;
            }
        }
        self.push_text(" end");
    }

    fn write_value(&mut self, value: &Value) {
        match value {
            Value::Member(member) if !self.spec.is_unquoted_member[member.index()] => {
                self.push_text(&format!("\"{}\"", self.spec.members[member.index()]));
            }
            Value::Number(number) if number.decimal_places().is_none() => self.push_text(&format!("({number:?})")),
            _ => self.push_text(&self.spec.show(value)),
        }
    }
}
