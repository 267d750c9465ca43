//! Lowers actions and safety requirements, which have separate namespaces.

use rustc_hash::FxHashMap;

use super::builder::{SpecBuilder, build_label};
use super::declare::build_duplicate_error;
use crate::base::source::{Diagnostic, Span, suggest_spelling};
use crate::base::stack::ensure_stack;
use crate::lang::spec::safety::{Action, ActionId, ActionSet, Formula, FormulaId, Requirement, Until};
use crate::lang::syntax::{Actions, Document, Header, Name, Statement, TemporalExpr, TemporalKind};

impl<'a> SpecBuilder<'a> {
    pub fn lower_safety(&mut self, document: &Document<'a>) {
        self.actions.insert("tau", (ActionId::SILENT, Span::default()));
        for (statement, _) in &document.statements {
            if let Statement::Actions(headers) = statement {
                headers.iter().for_each(|header| self.declare_action(header));
            }
        }
        let (mut requirement_spans, mut others_span) = (FxHashMap::default(), None);
        for (statement, span) in &document.statements {
            match statement {
                Statement::Safety(header, formula) => {
                    let Name { text, span } = header.name;
                    if let Some(first_span) = requirement_spans.insert(text, span) {
                        self.report_error(build_duplicate_error(
                            &format!("the requirement `{text}`"),
                            first_span,
                            span,
                        ));
                    }
                    let (name, label) = (text.to_owned(), build_label(header));
                    let formula = self.lower_formula(formula);
                    self.spec.safety.requirements.push(Requirement { name, label, formula, span });
                }
                Statement::Map { condition: Some(condition), then, otherwise } => {
                    self.lower_map_rule(condition, then, otherwise, *span);
                }
                Statement::Map { condition: None, then, .. } => {
                    self.spec.safety.default_actions = Some(self.resolve_actions(then));
                    if let Some(first_span) = others_span.replace(*span) {
                        self.report_error(build_duplicate_error("`map others`", first_span, *span));
                    }
                }
                _ => {}
            }
        }
    }

    fn declare_action(&mut self, header: &Header<'a>) {
        let Name { text, span } = header.name;
        match self.actions.insert(text, (ActionId::new(self.spec.safety.actions.len()), span)) {
            Some(_) if text == "tau" => {
                self.report_error(Diagnostic::new_error("`tau` is the silent action, and is not declared", span))
            }
            Some((_, first_span)) => {
                self.report_error(build_duplicate_error(&format!("the action `{text}`"), first_span, span))
            }
            None => {}
        }
        self.spec.safety.actions.push(Action { name: text.to_owned() });
    }

    /// Resolves `name`. After an error it returns `tau` as a placeholder, since the spec is discarded.
    fn resolve_action(&mut self, name: Name<'a>) -> ActionId {
        if let Some(&(action, _)) = self.actions.get(name.text) {
            return action;
        }
        if self.can_report_error() && !self.unparsed_tokens.contains(name.text) {
            let help = suggest_spelling(name.text, self.actions.keys().copied());
            let error = Diagnostic::new_error(format!("`{}` is not an action", name.text), name.span);
            self.report_error(
                error.with_help(help.unwrap_or_else(|| format!("declare it with `action {}`", name.text))),
            );
        }
        ActionId::SILENT
    }

    pub fn resolve_actions(&mut self, names: &[Name<'a>]) -> Vec<ActionId> {
        names.iter().map(|name| self.resolve_action(*name)).collect()
    }

    fn lower_action_set(&mut self, actions: &Actions<'a>) -> ActionSet {
        ensure_stack(|| match actions {
            Actions::Named(name) => ActionSet::from_action(self.resolve_action(*name)),
            Actions::Bool(true) => ActionSet::default().complement(),
            Actions::Bool(false) => ActionSet::default(),
            Actions::Not(operand) => self.lower_action_set(operand).complement(),
            Actions::Union(operands) => {
                operands.iter().fold(ActionSet::default(), |set, operand| set.union(self.lower_action_set(operand)))
            }
        })
    }

    fn lower_formula(&mut self, syntax: &TemporalExpr<'a>) -> FormulaId {
        let (span, silent) = (syntax.span, ActionSet::from_action(ActionId::SILENT));
        let formula = ensure_stack(|| match &syntax.kind {
            TemporalKind::Bool(value) => Formula::Bool(*value),
            TemporalKind::Connective(operator, operands) => {
                let operands: Vec<FormulaId> = operands.iter().map(|operand| self.lower_formula(operand)).collect();
                match *operator {
                    "and" => Formula::And(operands),
                    "or" => Formula::Or(operands),
                    // `a implies b implies c` is equivalent to `(a and b) implies c`.
                    _ => {
                        let last = operands.len() - 1;
                        let premises = self.spec.safety.add_formula(Formula::And(operands[..last].to_vec()), span);
                        Formula::Implies(premises, operands[last])
                    }
                }
            }
            TemporalKind::Unary("not", operand) => Formula::Not(self.lower_formula(operand)),
            TemporalKind::Unary(operator, operand) => {
                let (via, goal) = (ActionSet::default().complement().union(silent), self.lower_formula(operand));
                let until = Until { is_universal: matches!(*operator, "AF" | "EG"), hold: None, via, last: None, goal };
                if operator.ends_with('G') { self.build_dual(until, span) } else { Formula::Until(until) }
            }
            TemporalKind::Step(operator, actions, operand) => {
                let via = if operator.ends_with('X') { ActionSet::default() } else { silent };
                let (last, goal) = (Some(self.lower_action_set(actions)), self.lower_formula(operand));
                let until = Until { is_universal: *operator == "AX", hold: None, via, last, goal };
                if *operator == "[" { self.build_dual(until, span) } else { Formula::Until(until) }
            }
            TemporalKind::Until { is_universal, hold, via, last, goal } => Formula::Until(Until {
                is_universal: *is_universal,
                hold: (!matches!(hold.kind, TemporalKind::Bool(true))).then(|| self.lower_formula(hold)),
                via: self.lower_action_set(via).union(silent),
                last: last.as_ref().map(|last| self.lower_action_set(last)),
                goal: self.lower_formula(goal),
            }),
        });
        self.spec.safety.add_formula(formula, span)
    }

    /// Returns the dual `not (… U not goal)` of `until`. The two synthesized subformulae get an empty span.
    fn build_dual(&mut self, until: Until, span: Span) -> Formula {
        let (safety, empty_span) = (&mut self.spec.safety, Span { end: span.start, ..span });
        let goal = safety.add_formula(Formula::Not(until.goal), empty_span);
        Formula::Not(safety.add_formula(Formula::Until(Until { goal, ..until }), empty_span))
    }
}
