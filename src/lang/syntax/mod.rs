//! The lexer and parser, built on nom. They produce a syntax tree, without name resolution or type checking.

mod ast;
mod cursor;
mod diagnostics;
mod expression;
mod formula;
mod hints;
mod lexer;
mod statement;

pub use ast::{
    Actions, Declaration, DefinitionKeyword, Document, Expr, ExprKind, Group, Header, Member, Name, Operator, Set,
    Statement, TemporalExpr, TemporalKind, TypeName, TypeSyntax, VariableKind,
};
pub use lexer::{Tokens, is_identifier, is_unreserved_identifier};
