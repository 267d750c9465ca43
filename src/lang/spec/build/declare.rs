//! The declaration pass: collects all names before lowering, to allow forward references.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::attributes::NodeAttributes;
use super::builder::{SpecBuilder, Symbol, build_label};
use crate::base::source::{Diagnostic, Span};
use crate::lang::spec::{DefinitionId, Role, Variable, VariableId};
use crate::lang::syntax::{
    Declaration, DefinitionKeyword, Document, Expr, Header, Name, Statement, TypeName, TypeSyntax, VariableKind,
};

/// A variable or definition, which is built after all items that it references.
#[derive(Clone, Copy)]
pub enum Item<'d, 'a> {
    Variable { id: VariableId, header: &'d Header<'a>, ty: &'d TypeSyntax<'a>, initial: Option<&'d Expr<'a>> },
    Definition(&'d Declaration<'a>),
}

impl<'a> Item<'_, 'a> {
    pub fn get_name(&self) -> Name<'a> {
        match self {
            Item::Variable { header, .. } => header.name,
            Item::Definition(declaration) => declaration.header.name,
        }
    }

    pub fn is_next(&self) -> bool {
        matches!(self, Item::Definition(Declaration { keyword: DefinitionKeyword::Next, .. }))
    }
}

#[derive(Default)]
pub struct Declarations<'d, 'a> {
    /// The variables, followed by the definitions in source order.
    pub items: Vec<Item<'d, 'a>>,
    /// The index in `items` of each name; `by_state` has that of each state variable's `next`.
    pub by_name: FxHashMap<&'a str, usize>,
    pub by_state: FxHashMap<&'a str, usize>,
    /// For each effect, the masking effects and the spans of their `masks` statements, in source order.
    pub masks: FxHashMap<&'a str, Vec<(Name<'a>, Span)>>,
}

impl<'a> SpecBuilder<'a> {
    pub fn collect_declarations<'d>(&mut self, document: &'d Document<'a>) -> Declarations<'d, 'a> {
        let mut declarations = Declarations::default();
        let statements = || document.statements.iter().map(|(statement, _)| statement);
        let mut variable_kinds = Vec::new();
        for current_kind in [VariableKind::Input, VariableKind::State, VariableKind::Observed] {
            for statement in statements() {
                let Statement::Variables { kind, headers, ty, initial } = statement else { continue };
                for header in headers.iter().filter(|_| *kind == current_kind) {
                    let id = VariableId::new(variable_kinds.len());
                    if self.add_item(&mut declarations, Item::Variable { id, header, ty, initial: initial.as_ref() }) {
                        variable_kinds.push(current_kind);
                    }
                }
            }
        }
        for statement in statements() {
            if let Statement::Definition(declaration) = statement {
                self.add_item(&mut declarations, Item::Definition(declaration));
            }
        }
        self.symbols.extend(declarations.by_name.keys().map(|&name| (name, Symbol::Invalid)));
        for statement in statements() {
            if let Statement::Variables { ty, .. } | Statement::Definition(Declaration { ty: Some(ty), .. }) = statement
            {
                self.declare_members(ty, &declarations);
            }
        }
        for (item, kind) in declarations.items.iter().zip(variable_kinds) {
            if let Item::Variable { header, ty, .. } = item {
                self.declare_variable(header, ty, kind, &declarations);
            }
        }
        self.declare_masks(document, &mut declarations);
        declarations
    }

    fn add_item<'d>(&mut self, declarations: &mut Declarations<'d, 'a>, item: Item<'d, 'a>) -> bool {
        let (name, table) =
            (item.get_name(), if item.is_next() { &mut declarations.by_state } else { &mut declarations.by_name });
        match table.entry(name.text) {
            Entry::Occupied(previous) => {
                let description = format!("`{}{}`", if item.is_next() { "next " } else { "" }, name.text);
                self.report_error(build_duplicate_error(
                    &description,
                    declarations.items[*previous.get()].get_name().span,
                    name.span,
                ));
                false
            }
            Entry::Vacant(entry) => {
                entry.insert(declarations.items.len());
                declarations.items.push(item);
                true
            }
        }
    }

    fn declare_members(&mut self, ty: &TypeSyntax<'a>, declarations: &Declarations<'_, 'a>) {
        let TypeName::Enumeration(members) = &ty.name else { return };
        let mut member_spans = FxHashMap::default();
        for member in members {
            let Name { text, span } = member.name;
            if let Some(previous_span) = member_spans.insert(self.intern_member(text, true), span) {
                self.report_error(build_duplicate_error(&format!("the member `{text}`"), previous_span, span));
            } else if let Some(&item) = declarations.by_name.get(text).filter(|_| !member.is_quoted) {
                let error = Diagnostic::new_error(format!("`{text}` is both an enum member and a declared name"), span);
                let error = error.with_label(declarations.items[item].get_name().span, "declared here");
                self.report_error(
                    error.with_help(format!("write the member as `\"{text}\"`, here and wherever it is used")),
                );
            }
        }
        self.add_enumeration(member_spans.into_keys().collect());
    }

    /// Adds a variable with placeholders for its type constraints and state definitions, which are set when built.
    fn declare_variable(
        &mut self,
        header: &Header<'a>,
        ty: &TypeSyntax<'a>,
        kind: VariableKind,
        declarations: &Declarations<'_, 'a>,
    ) {
        let Name { text: name, span } = header.name;
        let role = match kind {
            VariableKind::Input => Role::Input,
            VariableKind::Observed => Role::Observed,
            VariableKind::State => {
                self.next_symbols.insert(name, Symbol::Invalid);
                if !declarations.by_state.contains_key(name) && !self.unparsed_tokens.contains(name) {
                    let error = Diagnostic::new_error(format!("the state `{name}` has no next value"), span);
                    self.report_error(error.with_help(format!("add `next {name} = …`")));
                }
                Role::State { initial: DefinitionId::new(0), next: DefinitionId::new(0) }
            }
        };
        let variable =
            Variable { name: name.to_owned(), label: build_label(header), role, ty: self.lower_base_type(ty), span };
        self.variable_attributes
            .push(NodeAttributes::from_variable(VariableId::new(self.spec.variables.len()), &variable));
        self.spec.variables.push(variable);
    }

    fn declare_masks(&mut self, document: &Document<'a>, declarations: &mut Declarations<'_, 'a>) {
        for (statement, span) in &document.statements {
            let Statement::Masks(masking, masked) = statement else { continue };
            let mut check_effect =
                |name: Name<'a>| match declarations.by_name.get(name.text).map(|&item| declarations.items[item]) {
                    Some(Item::Definition(Declaration { keyword: DefinitionKeyword::Effect, .. })) => Some(()),
                    Some(_) => {
                        let error = Diagnostic::new_error(format!("`{}` is not an effect", name.text), name.span);
                        self.fail_with_error(
                            error.with_help("`masks` takes two effects; for causes, write `exclusive a, b`"),
                        )
                    }
                    None => self.report_undefined(name),
                };
            if check_effect(*masking).and(check_effect(*masked)).is_some() {
                declarations.masks.entry(masked.text).or_default().push((*masking, *span));
            }
        }
    }
}

pub fn build_duplicate_error(description: &str, first_span: Span, second_span: Span) -> Diagnostic {
    Diagnostic::new_error(format!("{description} is declared twice"), first_span.max(second_span))
        .with_label(first_span.min(second_span), "first declared here")
}
