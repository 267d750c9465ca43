//! Cells and types as values of the template engine. `literal` formats these values as source code.

use std::fmt;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Object, ObjectRepr};

use super::cell::Cell;
use crate::base::number::Number;
use crate::lang::spec::{Arithmetic, Type};

/// A number that the template engine's own numeric types would round: a real, or an integer outside `i64`.
#[derive(Debug)]
pub(super) struct ExactNumber {
    pub number: Number,
    pub is_real: bool,
    /// Whether to use the target language's decimal type, if it has one.
    pub is_decimal: bool,
}

impl Object for ExactNumber {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        !self.number.is_zero()
    }

    fn render(self: &Arc<Self>, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.number)
    }
}

/// Returns a column's `type` in the template context. The code templates map it to a type of their language.
pub fn get_type_name(ty: &Type) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::Int(_) => "int",
        Type::Real(_) => "real",
        Type::Enum(_) => "enum",
    }
}

/// Converts the cells of a suite that declares `arithmetic`.
#[derive(Clone, Copy)]
pub struct TemplateEncoder {
    pub arithmetic: Arithmetic,
}

impl TemplateEncoder {
    pub fn encode_cell(self, cell: &Cell, ty: &Type) -> Value {
        match cell {
            Cell::Missing => ().into(),
            Cell::Bool(boolean) => (*boolean).into(),
            Cell::Number(number) => self.encode_number(number, ty),
            Cell::Text(text) => text.into(),
        }
    }

    pub fn encode_number(self, number: &Number, ty: &Type) -> Value {
        let (is_real, is_decimal) = (ty.is_real(), self.arithmetic == Arithmetic::Exact);
        match number.to_i64() {
            Some(integer) if !is_real => integer.into(),
            _ => Value::from_object(ExactNumber { number: number.clone(), is_real, is_decimal }),
        }
    }
}
