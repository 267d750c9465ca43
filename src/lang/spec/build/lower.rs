//! Lowers expressions to nodes, with name resolution and type checking. Lowering continues after an operand fails, so
//! that one pass reports all errors.

use super::builder::{SpecBuilder, Symbol};
use crate::base::source::{Diagnostic, Span, find_closest_match, suggest_spelling};
use crate::base::stack::ensure_stack;
use crate::lang::operator::Operands;
use crate::lang::spec::{NodeId, Op, Type, Value};
use crate::lang::syntax::{Expr, ExprKind, Name, Operator};

impl<'a> SpecBuilder<'a> {
    pub fn lower_expression(&mut self, expr: &Expr<'a>) -> Option<NodeId> {
        let span = expr.span;
        ensure_stack(|| match &expr.kind {
            ExprKind::Bool(value) => self.add_node(Op::Literal(Value::Bool(*value)), &[], span),
            ExprKind::Number(number) => self.add_node(Op::Literal(Value::Number(number.clone())), &[], span),
            ExprKind::Text(text) => {
                let member = self.intern_member(text, false);
                self.add_node(Op::Literal(Value::Member(member)), &[], span)
            }
            ExprKind::Name(text) => self.lower_reference(Name { text, span }),
            ExprKind::Next(state) => self.lower_next_reference(*state, span),
            ExprKind::Not(operand) => {
                self.lower_condition(operand).and_then(|operand| self.add_node(Op::Not, &[operand], span))
            }
            ExprKind::Negate(operand) => {
                self.lower_number(operand).and_then(|inner| self.add_node(Op::Negate, &[inner], span))
            }
            ExprKind::Chain(first, rest) => self.lower_operator_chain(first, rest, span),
            ExprKind::Implies(operands) => {
                let mut operands = self.lower_operands(operands, SpecBuilder::lower_condition)?.into_iter().rev();
                let last = operands.next()?;
                operands.try_fold(last, |right, left| self.add_binary_node(Op::Implies, left, right))
            }
            ExprKind::Comparison(first, rest) => self.lower_comparison_chain(first, rest),
            ExprKind::In(element, set) => {
                let first = self.get_next_node_id();
                let element = self.lower_expression(element)?;
                self.lower_membership(first, element, set, span)
            }
            ExprKind::Conditional { is_cases, branches, otherwise } => {
                self.lower_conditional(*is_cases, branches, otherwise.as_deref(), span)
            }
            ExprKind::Call(function, arguments) => self.lower_call(*function, arguments, span),
        })
        .inspect(|root| self.spec.nodes[root.index()].span = span)
    }

    pub fn lower_operands(
        &mut self,
        operands: &[Expr<'a>],
        lower_operand: fn(&mut Self, &Expr<'a>) -> Option<NodeId>,
    ) -> Option<Vec<NodeId>> {
        let lowered: Vec<Option<NodeId>> = operands.iter().map(|operand| lower_operand(self, operand)).collect();
        lowered.into_iter().collect()
    }

    pub fn lower_condition(&mut self, expr: &Expr<'a>) -> Option<NodeId> {
        self.lower_expression(expr).and_then(|node| self.check_type(node, &Type::Bool))
    }

    pub fn lower_number(&mut self, expr: &Expr<'a>) -> Option<NodeId> {
        self.lower_expression(expr).and_then(|node| self.check_type(node, &Type::REAL))
    }

    /// Returns `node` if its type is compatible with `expected`, and reports an error otherwise. All numeric types are
    /// compatible.
    pub fn check_type(&mut self, node: NodeId, expected: &Type) -> Option<NodeId> {
        let (ty, span) = (self.spec[node].ty.clone(), self.spec[node].span);
        if ty.is_compatible_with(expected) {
            return Some(node);
        }
        let message = format!(
            "expected {}, but {} is {}",
            expected.get_description(),
            self.quote_source(span),
            ty.get_description()
        );
        let help = match (expected, &ty) {
            (Type::Bool, _) if self.get_attributes(node).constant.is_some() => {
                "to test for several values, write `x in {a, b}`"
            }
            (Type::Bool, _) => "compare it with a value",
            (Type::Int(_) | Type::Real(_), Type::Bool) => "`count(a, b)` is the number of conditions that hold",
            (Type::Int(_) | Type::Real(_), _) => "members compare only with `==`, `!=` and `in {…}`",
            _ => return self.fail_with_error(Diagnostic::new_error(message, span)),
        };
        self.fail_with_error(Diagnostic::new_error(message, span).with_help(help))
    }

    pub fn add_binary_node(&mut self, op: Op, left: NodeId, right: NodeId) -> Option<NodeId> {
        self.add_node(op, &[left, right], self.spec[left].span.merge_with(self.spec[right].span))
    }

    pub fn lower_reference(&mut self, name: Name<'a>) -> Option<NodeId> {
        if let Some(&symbol) = self.symbols.get(name.text) {
            return self.add_reference_node(symbol, name.span);
        }
        match self.members.get(name.text) {
            Some(&member) if self.spec.is_unquoted_member[member.index()] => {
                self.add_node(Op::Literal(Value::Member(member)), &[], name.span)
            }
            _ => self.report_undefined(name),
        }
    }

    fn add_reference_node(&mut self, symbol: Symbol, span: Span) -> Option<NodeId> {
        match symbol {
            Symbol::Variable(variable) => self.add_node(Op::Variable(variable), &[], span),
            Symbol::Definition(definition) => self.add_node(Op::Ref(definition), &[self.spec[definition].root], span),
            Symbol::Invalid => None,
        }
    }

    pub fn report_undefined<T>(&mut self, name: Name<'a>) -> Option<T> {
        self.report_undefined_with_help(
            name,
            "declare it with `input`, define it with `let`, or list it in an enumeration",
        )
    }

    /// Reports that `name` is undefined. `fallback_help` is used if no similar name exists.
    fn report_undefined_with_help<T>(&mut self, name: Name<'a>, fallback_help: &str) -> Option<T> {
        if self.unparsed_tokens.contains(name.text) || !self.can_report_error() {
            return None;
        }
        let help = match find_closest_match(name.text, self.symbols.keys().chain(self.members.keys()).copied()) {
            _ if self.is_member(name.text) => format!("no enumeration lists it, so write `\"{}\"`", name.text),
            Some(closest) if self.symbols.contains_key(closest) => format!("did you mean `{closest}`?"),
            Some(closest) => format!("did you mean `{}`?", self.format_member(self.members[closest])),
            None => fallback_help.to_owned(),
        };
        self.fail_with_error(
            Diagnostic::new_error(format!("`{}` is not defined", name.text), name.span).with_help(help),
        )
    }

    fn lower_next_reference(&mut self, state: Name<'a>, span: Span) -> Option<NodeId> {
        match self.next_symbols.get(state.text) {
            Some(&symbol) => self.add_reference_node(symbol, span),
            None => self.report_unknown_state(state),
        }
    }

    pub fn report_unknown_state<T>(&mut self, name: Name<'a>) -> Option<T> {
        if self.unparsed_tokens.contains(name.text) || !self.can_report_error() {
            return None;
        }
        let help = suggest_spelling(name.text, self.next_symbols.keys().copied())
            .unwrap_or_else(|| format!("only a state has a next value, as in `state {}: bool = false`", name.text));
        self.fail_with_error(
            Diagnostic::new_error(format!("`{}` is not a state", name.text), name.span).with_help(help),
        )
    }

    fn lower_operator_chain(&mut self, first: &Expr<'a>, rest: &[(Operator, Expr<'a>)], span: Span) -> Option<NodeId> {
        let is_logical = find_operator(rest.first()?.0).get_info().operands == Operands::Bools;
        let lower_operand = if is_logical { SpecBuilder::lower_condition } else { SpecBuilder::lower_number };
        let mut root = lower_operand(self, first);
        for (operator, right) in rest {
            let span = Span { end: right.span.end, ..span };
            let operands = root.zip(lower_operand(self, right));
            root =
                operands.and_then(|(left, right)| self.add_node(find_operator(operator).clone(), &[left, right], span));
        }
        root
    }

    fn lower_conditional(
        &mut self,
        is_cases: bool,
        branches: &[(Expr<'a>, Expr<'a>)],
        otherwise: Option<&Expr<'a>>,
        span: Span,
    ) -> Option<NodeId> {
        let mut first_branch = None;
        let could_be_members = branches.iter().map(|(_, value)| value).chain(otherwise).all(|value| match value.kind {
            ExprKind::Name(name) => !self.symbols.contains_key(name),
            _ => matches!(value.kind, ExprKind::Text(_)),
        });
        let mut lower_branch = |builder: &mut Self, expr: &Expr<'a>| {
            if let ExprKind::Name(text) = expr.kind
                && could_be_members
                && !builder.is_member(text)
            {
                let help = format!(
                    "for a member, write `\"{text}\"`, or list it in a type, as in `output o: {{{text}, …}} = …`"
                );
                return builder.report_undefined_with_help(Name { text, span: expr.span }, &help);
            }
            let node = builder.lower_expression(expr)?;
            let (first, branch_type) = (*first_branch.get_or_insert(node), builder.spec[node].ty.clone());
            if branch_type.is_compatible_with(&builder.spec[first].ty) {
                return Some(node);
            }
            let error = Diagnostic::new_error(
                format!("this branch is {}, unlike the first", branch_type.get_description()),
                expr.span,
            );
            builder
                .fail_with_error(error.with_label(builder.spec[first].span, builder.spec[first].ty.get_description()))
        };
        let lowered: Vec<Option<(NodeId, NodeId)>> = branches
            .iter()
            .map(|(condition, then)| self.lower_condition(condition).zip(lower_branch(self, then)))
            .collect();
        let mut rest = match otherwise {
            Some(otherwise) => lower_branch(self, otherwise)?,
            None => {
                let (_, last) = (*lowered.last()?)?;
                let gap = self.add_node(Op::Gap, &[], Span { start: span.end - "end".len() as u32, ..span })?;
                self.spec.nodes[gap.index()].ty = self.spec[last].ty.clone();
                gap
            }
        };
        for (index, branch) in lowered.into_iter().enumerate().rev() {
            let (condition, then) = branch?;
            let op = if is_cases { Op::Rule { is_first: index == 0 } } else { Op::If };
            rest = self.add_node(
                op,
                &[condition, then, rest],
                self.spec[condition].span.merge_with(self.spec[rest].span),
            )?;
        }
        Some(rest)
    }
}

fn find_operator(spelling: Operator) -> &'static Op {
    Op::find_by_spelling(spelling).expect("the parser accepts only operators from the operator table")
}
