//! Type inference for a standalone expression, by unification with union-find.
//!
//! Subexpressions that must have the same type form an equivalence class, which keeps the first type required of it (an
//! integer widens to a real). Conflicts are left for the type checker to report.

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::make_unique_name;
use crate::base::logic::UnionFind;
use crate::base::source::Span;
use crate::base::stack::ensure_stack;
use crate::lang::operator::{Op, Operands};
use crate::lang::spec::Type;
use crate::lang::syntax::{
    Declaration, DefinitionKeyword, Document, Expr, ExprKind, Header, Member, Name, Statement, TypeName, TypeSyntax,
    VariableKind,
};

/// Generated names that do not occur in the expression.
pub struct FreshNames {
    result: String,
    /// The enum member that represents all values that the expression does not name.
    other_member: String,
}

impl FreshNames {
    pub fn for_expression(body: &Expr<'_>) -> FreshNames {
        let mut used_names = FxHashSet::default();
        body.visit_preorder(&mut |expr| {
            if let ExprKind::Name(word) | ExprKind::Text(word) = expr.kind {
                used_names.insert(word);
            }
        });
        let make_fresh_name = |prefix| make_unique_name(prefix, |name| used_names.contains(name));
        FreshNames { result: make_fresh_name("result"), other_member: make_fresh_name("other") }
    }
}

pub fn build_document<'a>(text: &'a str, body: Expr<'a>, fresh_names: &'a FreshNames) -> Document<'a> {
    let mut unifier = TypeUnifier { text, ..TypeUnifier::default() };
    let root_class = unifier.infer_class(&body);
    let root_class = unifier.union_find.find_root(root_class);
    let keyword = match unifier.types[root_class].get_or_insert(Type::Bool) {
        Type::Bool => DefinitionKeyword::Effect,
        _ => DefinitionKeyword::Output,
    };
    let mut members: FxHashMap<usize, Vec<Name<'a>>> = FxHashMap::default();
    let mut seen_members = FxHashSet::default();
    for (name, class) in std::mem::take(&mut unifier.members) {
        let class = unifier.union_find.find_root(class);
        members.entry(class).or_default().extend(seen_members.insert((class, name.text)).then_some(name));
    }
    let header = |name| Header { name, description: None, requirements: Vec::new() };
    let mut statements = Vec::new();
    for (name, class) in std::mem::take(&mut unifier.inputs) {
        let class = unifier.union_find.find_root(class);
        let type_name = match &unifier.types[class] {
            Some(Type::Bool) => TypeName::Bool,
            Some(Type::Real(_)) => TypeName::Real,
            Some(Type::Int(_)) | None => TypeName::Int,
            Some(Type::Enum(_)) => {
                let names =
                    members[&class].iter().copied().chain([Name { text: &fresh_names.other_member, span: name.span }]);
                TypeName::Enumeration(names.map(|name| Member { name, is_quoted: true }).collect())
            }
        };
        let (headers, ty) = (vec![header(name)], Box::new(TypeSyntax::from_name(type_name, name.span)));
        statements.push((Statement::Variables { kind: VariableKind::Input, headers, ty, initial: None }, name.span));
    }
    let (header, span): (Header, Span) = (header(Name { text: &fresh_names.result, span: body.span }), body.span);
    statements.push((Statement::Definition(Declaration { keyword, header, ty: None, body, tolerance: None }), span));
    Document { statements, ..Document::default() }
}

#[derive(Default)]
struct TypeUnifier<'a> {
    text: &'a str,
    union_find: UnionFind,
    types: Vec<Option<Type>>,
    by_name: FxHashMap<&'a str, usize>,
    inputs: Vec<(Name<'a>, usize)>,
    members: Vec<(Name<'a>, usize)>,
}

impl<'a> TypeUnifier<'a> {
    fn add_class(&mut self, ty: Option<Type>) -> usize {
        self.union_find.add_set();
        self.types.push(ty);
        self.types.len() - 1
    }

    /// Unifies the classes of `operands`, and returns the merged class. Its type is `ty` unless they have another.
    fn unify_operands<'e>(&mut self, ty: Option<Type>, operands: impl IntoIterator<Item = &'e Expr<'a>>) -> usize
    where
        'a: 'e,
    {
        let merged = self.add_class(ty);
        for operand in operands {
            let class = ensure_stack(|| self.infer_class(operand));
            let (class, merged) = (self.union_find.find_root(class), self.union_find.find_root(merged));
            self.types[merged.min(class)] = match (self.types[class].clone(), self.types[merged].clone()) {
                (Some(Type::Int(_)), Some(Type::Real(_))) | (None, _) => self.types[merged].clone(),
                (_, None) | (Some(Type::Real(_)), Some(Type::Int(_))) => self.types[class].clone(),
                (left, right) if left == right => left,
                _ => continue,
            };
            self.union_find.merge_sets(class, merged);
        }
        merged
    }

    fn infer_class(&mut self, expr: &Expr<'a>) -> usize {
        match &expr.kind {
            ExprKind::Bool(_) => self.add_class(Some(Type::Bool)),
            ExprKind::Next(_) => self.add_class(None),
            // The literal `1.0` implies a real, although its value is an integer.
            ExprKind::Number(number) => {
                let is_real = !number.is_integer() || self.text[expr.span.to_range()].contains('.');
                self.add_class(if is_real { Some(Type::REAL) } else { Some(Type::INT) })
            }
            ExprKind::Text(text) => {
                let class = self.add_class(Some(Type::ENUM));
                self.members.push((Name { text, span: expr.span }, class));
                class
            }
            ExprKind::Name(text) => self.by_name.get(text).copied().unwrap_or_else(|| {
                let class = self.add_class(None);
                self.by_name.insert(text, class);
                self.inputs.push((Name { text, span: expr.span }, class));
                class
            }),
            ExprKind::Not(operand) => self.unify_operands(Some(Type::Bool), [&**operand]),
            ExprKind::Negate(operand) => self.unify_operands(Some(Type::INT), [&**operand]),
            ExprKind::Implies(operands) => self.unify_operands(Some(Type::Bool), operands),
            ExprKind::Chain(first, rest) => {
                let is_logical = rest.iter().any(|(operator, _)| has_boolean_operands(operator));
                let operands = [&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
                self.unify_operands(if is_logical { Some(Type::Bool) } else { Some(Type::INT) }, operands)
            }
            ExprKind::Comparison(first, rest) => {
                let is_ordering = rest.iter().any(|(operator, _)| operator.starts_with(['<', '>']));
                let operands = [&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
                self.unify_operands(Some(Type::INT).filter(|_| is_ordering), operands);
                self.add_class(Some(Type::Bool))
            }
            ExprKind::In(element, set) => {
                self.unify_operands(None, [&**element].into_iter().chain(set.list_expressions()));
                self.add_class(Some(Type::Bool))
            }
            ExprKind::Conditional { branches, otherwise, .. } => {
                self.unify_operands(Some(Type::Bool), branches.iter().map(|(condition, _)| condition));
                self.unify_operands(None, branches.iter().map(|(_, value)| value).chain(otherwise.as_deref()))
            }
            ExprKind::Call(function, arguments) => match function.text {
                name if has_boolean_operands(name) => {
                    self.unify_operands(Some(Type::Bool), arguments);
                    self.add_class(Some(Type::INT))
                }
                // A variable that is rounded directly is inferred as a real, since rounding an integer has no effect.
                "floor" | "ceil" | "round" => {
                    let is_variable = arguments.iter().take(1).all(|first| matches!(first.kind, ExprKind::Name(_)));
                    self.unify_operands(
                        if is_variable { Some(Type::REAL) } else { Some(Type::INT) },
                        arguments.iter().take(1),
                    );
                    self.unify_operands(Some(Type::INT), arguments.iter().skip(1));
                    self.add_class(Some(Type::INT))
                }
                _ => self.unify_operands(Some(Type::INT), arguments),
            },
        }
    }
}

fn has_boolean_operands(spelling: &str) -> bool {
    Op::find_by_spelling(spelling).is_some_and(|op| op.get_info().operands == Operands::Bools)
}
