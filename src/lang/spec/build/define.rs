//! Lowering of a document's statements into a spec.

use super::builder::{SpecBuilder, Symbol, build_label};
use super::declare::{Declarations, Item, build_duplicate_error};
use crate::base::number::Number;
use crate::base::source::{Diagnostic, Diagnostics, Span};
use crate::lang::spec::DeclaredType;
use crate::lang::spec::{
    Arithmetic, Assumption, AssumptionKind, Definition, DefinitionId, DefinitionKind, Label, NodeId, Op, Relation,
    Role, Spec, Type, Value, VariableId,
};
use crate::lang::syntax::{
    Declaration, DefinitionKeyword, Document, Expr, Group, Header, Name, Statement, TypeSyntax, VariableKind,
};

impl<'a> SpecBuilder<'a> {
    pub fn build_spec(mut self, document: &Document<'a>) -> Result<Spec, Diagnostics> {
        document.errors.iter().for_each(|error| self.report_error(error.clone()));
        self.unparsed_tokens.extend(&document.unparsed_tokens);
        let declarations = self.collect_declarations(document);
        for index in self.sort_topologically(&declarations) {
            match declarations.items[index] {
                Item::Variable { id, header, ty, initial } => self.lower_variable(id, header, ty, initial),
                Item::Definition(declaration) => self.lower_definition(declaration, &declarations),
            };
        }
        let mut title_span = None;
        for (statement, span) in &document.statements {
            if let Statement::Title(title) = statement {
                self.spec.title = Some((*title).to_owned());
                if let Some(first_span) = title_span.replace(*span) {
                    self.report_error(build_duplicate_error("the title", first_span, *span));
                }
            }
            self.add_result_or_assumption(statement, *span);
        }
        self.declare_arithmetic(document);
        self.lower_safety(document);
        self.into_spec()
    }

    fn declare_arithmetic(&mut self, document: &Document<'a>) {
        let mut previous_span = None;
        for (statement, span) in &document.statements {
            let Statement::Arithmetic(name) = statement else { continue };
            match Arithmetic::from_name(name.text) {
                Some(arithmetic) => self.spec.arithmetic = arithmetic,
                None => {
                    let error = Diagnostic::new_error(format!("unknown arithmetic `{}`", name.text), name.span);
                    self.report_error(
                        error.with_help("write `float64` for doubles, `float32` for floats, or `exact` for decimals"),
                    );
                }
            }
            if let Some(first_span) = previous_span.replace(*span) {
                self.report_error(build_duplicate_error("the arithmetic", first_span, *span));
            }
        }
    }

    fn lower_variable(
        &mut self,
        id: VariableId,
        header: &Header<'a>,
        ty: &TypeSyntax<'a>,
        initial: Option<&Expr<'a>>,
    ) -> Option<()> {
        let ty = self.lower_type(ty)?;
        if let Some(initial) = initial {
            let first = self.get_next_node_id();
            let root = self.lower_expression(initial)?;
            self.get_typed_constant(root, &ty, "the initial value")?;
            let initial = self.add_definition(header, DefinitionKind::Initial, first, root);
            self.spec.variables[id.index()].role = Role::State { initial, next: initial };
        }
        self.spec.variables[id.index()].ty = ty;
        self.symbols.insert(header.name.text, Symbol::Variable(id));
        Some(())
    }

    fn add_definition(
        &mut self,
        header: &Header<'a>,
        kind: DefinitionKind,
        first: NodeId,
        root: NodeId,
    ) -> DefinitionId {
        let (name, label, span) = (header.name.text.to_owned(), build_label(header), header.name.span);
        self.spec.definitions.push(Definition {
            name,
            label,
            kind,
            declared_type: None,
            tolerance: None,
            first,
            root,
            span,
        });
        DefinitionId::new(self.spec.definitions.len() - 1)
    }

    fn lower_definition(&mut self, declaration: &Declaration<'a>, declarations: &Declarations<'_, 'a>) -> Option<()> {
        let Declaration { keyword, header, ty, body, tolerance } = declaration;
        let ty = ty.as_ref().map(|ty| self.lower_type(ty));
        let (name, first) = (header.name, self.get_next_node_id());
        let masks = declarations.masks.get(name.text).map_or(&[][..], Vec::as_slice);
        let root = self.lower_masked_body(*keyword, body, masks)?;
        let ty: Option<DeclaredType> = ty.map_or(Some(None), |checked| checked.map(Some))?;
        if let Some(ty) = &ty {
            self.check_assignable(root, ty, name.text)?;
        }
        let tolerance = match tolerance {
            Some(tolerance) => Some(self.evaluate_tolerance(tolerance, *keyword, root)?),
            None => None,
        };
        let kind = self.check_definition_kind(*keyword, root)?;
        let id = self.add_definition(header, kind, first, root);
        let definition = &mut self.spec.definitions[id.index()];
        (definition.declared_type, definition.tolerance) = (ty, tolerance);
        if kind == DefinitionKind::Next {
            return self.set_next_definition(name, id);
        }
        self.symbols.insert(name.text, Symbol::Definition(id));
        Some(())
    }

    /// Lowers `body`. Each masking effect `e` in `masks` wraps it as `not e and (body)`, the last one outermost.
    fn lower_masked_body(
        &mut self,
        keyword: DefinitionKeyword,
        body: &Expr<'a>,
        masks: &[(Name<'a>, Span)],
    ) -> Option<NodeId> {
        let mut lower_guard = |(masking, span): &(Name<'a>, Span)| {
            self.lower_reference(*masking).and_then(|masking| self.add_node(Op::Not, &[masking], *span))
        };
        let guards: Vec<Option<NodeId>> = masks.iter().rev().map(&mut lower_guard).collect();
        let root = self.lower_expression(body)?;
        let (description, help) = match keyword {
            DefinitionKeyword::Cause => ("a cause", "write `let` for a value of another type"),
            DefinitionKeyword::Effect => ("an effect", "write `output` for a result of another type"),
            DefinitionKeyword::Plausible => ("`plausible`", "compare it with a value"),
            _ => return Some(root),
        };
        if !self.spec[root].ty.is_bool() {
            return self.fail_with_error(
                Diagnostic::new_error(format!("{description} must be a condition"), body.span).with_help(help),
            );
        }
        guards.into_iter().rev().try_fold(root, |inner, guard| self.add_node(Op::And, &[guard?, inner], body.span))
    }

    /// Checks that the body at `root` is valid for `keyword`, and returns the definition's kind.
    fn check_definition_kind(&mut self, keyword: DefinitionKeyword, root: NodeId) -> Option<DefinitionKind> {
        match keyword {
            DefinitionKeyword::Const => self.get_constant_value(root, "a `const`").map(|_| DefinitionKind::Const),
            DefinitionKeyword::Cause => Some(DefinitionKind::Cause),
            DefinitionKeyword::Let => Some(DefinitionKind::Let),
            DefinitionKeyword::Plausible => Some(DefinitionKind::Plausible),
            DefinitionKeyword::Effect => {
                self.reject_observed_dependency(root, "an effect").map(|_| DefinitionKind::Effect)
            }
            DefinitionKeyword::Output => {
                self.reject_observed_dependency(root, "an output").map(|_| DefinitionKind::Output)
            }
            DefinitionKeyword::Next => self.reject_observed_dependency(root, "a state").map(|_| DefinitionKind::Next),
        }
    }

    fn reject_observed_dependency(&mut self, root: NodeId, description: &str) -> Option<NodeId> {
        match self.get_attributes(root).variable.map(|variable| &self.spec[variable]) {
            Some(variable) if variable.role == Role::Observed => {
                let message =
                    format!("{description} cannot depend on `{}`, whose value is only observed", variable.name);
                let error = Diagnostic::new_error(message, self.spec[root].span);
                self.fail_with_error(error.with_help("a condition on observed results is written with `plausible`"))
            }
            _ => Some(root),
        }
    }

    fn evaluate_tolerance(&mut self, expr: &Expr<'a>, keyword: DefinitionKeyword, root: NodeId) -> Option<Number> {
        let tolerance = self.evaluate_constant_number(expr, "a tolerance")?;
        if keyword != DefinitionKeyword::Output || !self.spec[root].ty.is_number() {
            return self
                .fail_with_error(Diagnostic::new_error("only a numeric output can have a tolerance", expr.span));
        }
        if tolerance.is_negative() {
            return self.fail_with_error(Diagnostic::new_error("a tolerance cannot be negative", expr.span));
        }
        Some(tolerance)
    }

    fn set_next_definition(&mut self, state: Name<'a>, id: DefinitionId) -> Option<()> {
        if !self.next_symbols.contains_key(state.text) {
            return self.report_unknown_state(state);
        }
        let Some(&Symbol::Variable(variable)) = self.symbols.get(state.text) else { return None };
        self.check_assignable(self.spec[id].root, &self.spec[variable].ty.clone(), state.text)?;
        if let Role::State { next, .. } = &mut self.spec.variables[variable.index()].role {
            *next = id;
        }
        self.next_symbols.insert(state.text, Symbol::Definition(id));
        Some(())
    }

    /// Appends `statement` to the spec's results or assumptions, if it declares one.
    fn add_result_or_assumption(&mut self, statement: &Statement<'a>, span: Span) {
        match statement {
            Statement::Definition(Declaration {
                keyword: DefinitionKeyword::Effect | DefinitionKeyword::Output,
                header,
                ..
            }) => {
                if let Some(&Symbol::Definition(id)) = self.symbols.get(header.name.text) {
                    self.spec.results.push(id);
                }
            }
            Statement::Variables { kind: VariableKind::Input, headers, ty, .. } => {
                let Some((set, span)) = &ty.domain else { return };
                for Header { name, .. } in headers {
                    let Some(&Symbol::Variable(input)) = self.symbols.get(name.text) else { continue };
                    self.add_assumption(AssumptionKind::Range(input), Label::default(), *span, |builder| {
                        let element = builder.lower_reference(*name)?;
                        builder.lower_membership(element, element, set, *span)
                    });
                }
            }
            Statement::Assume(header, condition) => {
                self.add_assumption(AssumptionKind::Assume, build_label(header), span, |builder| {
                    builder.lower_condition(condition)
                });
            }
            Statement::Group(group, operands) => self.lower_group_constraint(*group, operands, span),
            Statement::Requires(left, right) => {
                self.add_assumption(AssumptionKind::Requires, Label::default(), span, |builder| {
                    let mut condition = |name: &Name<'a>| {
                        builder.lower_reference(*name).and_then(|node| builder.check_type(node, &Type::Bool))
                    };
                    let (left, right) = condition(left).zip(condition(right))?;
                    builder.add_binary_node(Op::Implies, left, right)
                })
            }
            _ => {}
        }
    }

    fn lower_group_constraint(&mut self, group: Group, operands: &[Expr<'a>], span: Span) {
        let (kind, relation) = match group {
            Group::Exclusive => (AssumptionKind::Exclusive, Relation::LessOrEqual),
            Group::Inclusive => (AssumptionKind::Inclusive, Relation::GreaterOrEqual),
            Group::ExactlyOne => (AssumptionKind::ExactlyOne, Relation::Equal),
        };
        self.add_assumption(kind, Label::default(), span, |builder| {
            let operands = builder.lower_operands(operands, SpecBuilder::lower_condition)?;
            let count = builder.add_node(Op::Count, &operands, span)?;
            let one = builder.add_node(Op::Literal(Value::Number(Number::ONE)), &[], span)?;
            builder.add_binary_node(Op::Compare(relation), count, one)
        });
    }

    fn add_assumption(
        &mut self,
        kind: AssumptionKind,
        label: Label,
        span: Span,
        lower_body: impl FnOnce(&mut Self) -> Option<NodeId>,
    ) {
        let first = self.get_next_node_id();
        if let Some(root) = lower_body(self).and_then(|root| self.reject_observed_dependency(root, "an assumption")) {
            self.spec.assumptions.push(Assumption { kind, label, first, root, span });
        }
    }
}
