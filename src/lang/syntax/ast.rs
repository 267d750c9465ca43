//! The abstract syntax tree. Operator chains are flat lists, so the tree depth is bounded by the source's nesting
//! depth.

use crate::base::number::Number;
use crate::base::source::{Diagnostic, Span};

#[derive(Debug, Default)]
pub struct Document<'a> {
    pub statements: Vec<(Statement<'a>, Span)>,
    pub errors: Vec<Diagnostic>,
    /// The tokens of the statements that failed to parse, any of which may be a declared name.
    pub unparsed_tokens: Vec<&'a str>,
}

#[derive(Debug, Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// The name, description and requirement IDs of a declaration.
#[derive(Debug, Clone)]
pub struct Header<'a> {
    pub name: Name<'a>,
    pub description: Option<&'a str>,
    pub requirements: Vec<&'a str>,
}

#[derive(Debug)]
pub enum Statement<'a> {
    Title(&'a str),
    Arithmetic(Name<'a>),
    Variables {
        kind: VariableKind,
        headers: Vec<Header<'a>>,
        ty: Box<TypeSyntax<'a>>,
        initial: Option<Expr<'a>>,
    },
    Definition(Declaration<'a>),
    /// The header's `name` is the `assume` keyword.
    Assume(Header<'a>, Expr<'a>),
    Group(Group, Vec<Expr<'a>>),
    Requires(Name<'a>, Name<'a>),
    Masks(Name<'a>, Name<'a>),
    Actions(Vec<Header<'a>>),
    Safety(Header<'a>, TemporalExpr<'a>),
    /// `map others` has no condition.
    Map {
        condition: Option<Expr<'a>>,
        then: Vec<Name<'a>>,
        otherwise: Vec<Name<'a>>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VariableKind {
    Input,
    State,
    Observed,
}

#[derive(Debug)]
pub struct Declaration<'a> {
    pub keyword: DefinitionKeyword,
    pub header: Header<'a>,
    pub ty: Option<Box<TypeSyntax<'a>>>,
    pub body: Expr<'a>,
    pub tolerance: Option<Expr<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DefinitionKeyword {
    Const,
    Cause,
    Let,
    Effect,
    Output,
    Next,
    Plausible,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Exclusive,
    Inclusive,
    ExactlyOne,
}

#[derive(Debug)]
pub struct TypeSyntax<'a> {
    pub name: TypeName<'a>,
    pub domain: Option<(Set<'a>, Span)>,
    pub step: Option<Expr<'a>>,
    pub nominal: Option<Expr<'a>>,
    pub unit: Option<&'a str>,
    pub span: Span,
}

impl<'a> TypeSyntax<'a> {
    pub fn from_name(name: TypeName<'a>, span: Span) -> TypeSyntax<'a> {
        TypeSyntax { name, domain: None, step: None, nominal: None, unit: None, span }
    }

    pub fn list_expressions(&self) -> impl Iterator<Item = &Expr<'a>> {
        self.domain.iter().flat_map(|(set, _)| set.list_expressions()).chain(&self.step).chain(&self.nominal)
    }
}

#[derive(Debug, Clone)]
pub enum TypeName<'a> {
    Bool,
    Int,
    Real,
    Enumeration(Vec<Member<'a>>),
}

#[derive(Debug, Clone, Copy)]
pub struct Member<'a> {
    pub name: Name<'a>,
    pub is_quoted: bool,
}

/// The right operand of `in`.
#[derive(Debug)]
pub enum Set<'a> {
    Listed(Vec<Expr<'a>>),
    /// Each bound is paired with whether it is inclusive.
    Range {
        low: Option<(Expr<'a>, bool)>,
        high: Option<(Expr<'a>, bool)>,
    },
}

impl<'a> Set<'a> {
    pub fn list_expressions(&self) -> Vec<&Expr<'a>> {
        match self {
            Set::Listed(members) => members.iter().collect(),
            Set::Range { low, high } => low.iter().chain(high).map(|(bound, _)| bound).collect(),
        }
    }
}

#[derive(Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

/// The normalized spelling of an operator, such as `and`, `<=` or `mod`.
pub type Operator = &'static str;

#[derive(Debug)]
pub enum ExprKind<'a> {
    Bool(bool),
    Number(Number),
    Text(&'a str),
    Name(&'a str),
    Next(Name<'a>),
    Not(Box<Expr<'a>>),
    Negate(Box<Expr<'a>>),
    /// Left-associative operators of one precedence level.
    Chain(Box<Expr<'a>>, Vec<(Operator, Expr<'a>)>),
    /// A right-associative chain of two or more operands.
    Implies(Vec<Expr<'a>>),
    /// A comparison chain such as `a < b <= c`.
    Comparison(Box<Expr<'a>>, Vec<(Operator, Expr<'a>)>),
    In(Box<Expr<'a>>, Box<Set<'a>>),
    /// `if` or `cases`: (condition, value) pairs and the `else` value, which only `cases` may omit.
    Conditional {
        is_cases: bool,
        branches: Vec<(Expr<'a>, Expr<'a>)>,
        otherwise: Option<Box<Expr<'a>>>,
    },
    Call(Name<'a>, Vec<Expr<'a>>),
}

impl<'a> Expr<'a> {
    /// Calls `visitor` on this expression and its subexpressions in pre-order, from left to right.
    pub fn visit_preorder<'e>(&'e self, visitor: &mut impl FnMut(&'e Expr<'a>)) {
        visitor(self);
        let mut visit_child = |child: &'e Expr<'a>| crate::base::stack::ensure_stack(|| child.visit_preorder(visitor));
        match &self.kind {
            ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Text(_) | ExprKind::Name(_) | ExprKind::Next(_) => {}
            ExprKind::Not(child) | ExprKind::Negate(child) => visit_child(child),
            ExprKind::Chain(first, rest) | ExprKind::Comparison(first, rest) => {
                visit_child(first);
                rest.iter().for_each(|(_, operand)| visit_child(operand));
            }
            ExprKind::Implies(operands) | ExprKind::Call(_, operands) => operands.iter().for_each(visit_child),
            ExprKind::In(element, set) => {
                visit_child(element);
                set.list_expressions().into_iter().for_each(visit_child);
            }
            ExprKind::Conditional { branches, otherwise, .. } => {
                let children = branches.iter().flat_map(|(condition, value)| [condition, value]);
                children.chain(otherwise.as_deref()).for_each(visit_child);
            }
        }
    }
}

/// A formula of ACTL.
#[derive(Debug)]
pub struct TemporalExpr<'a> {
    pub kind: TemporalKind<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub enum TemporalKind<'a> {
    Bool(bool),
    /// `and`, `or` or `implies`, with two or more operands.
    Connective(Operator, Vec<TemporalExpr<'a>>),
    /// A unary operator: `not`, `AG`, `EG`, `AF` or `EF`.
    Unary(Operator, Box<TemporalExpr<'a>>),
    /// A next-step modality: `[`, `<`, `AX` or `EX`.
    Step(Operator, Actions<'a>, Box<TemporalExpr<'a>>),
    Until {
        is_universal: bool,
        hold: Box<TemporalExpr<'a>>,
        via: Actions<'a>,
        last: Option<Actions<'a>>,
        goal: Box<TemporalExpr<'a>>,
    },
}

#[derive(Debug)]
pub enum Actions<'a> {
    Named(Name<'a>),
    Bool(bool),
    Not(Box<Actions<'a>>),
    Union(Vec<Actions<'a>>),
}
