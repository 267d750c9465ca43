//! Conversions between cells and the typed values of a spec.

use super::cell::Cell;
use super::error::ValueError;
use super::text::{find_member, parse_bool};
use crate::base::number::Number;
use crate::base::source::truncate_text;
use crate::lang::spec::{Spec, Type, Value};

impl Cell {
    /// Rounds a number that has no finite decimal form. [`Value::Undefined`] becomes [`Cell::Missing`].
    pub(crate) fn from_value(spec: &Spec, value: &Value) -> Cell {
        match value {
            Value::Bool(boolean) => Cell::Bool(*boolean),
            Value::Number(number) => Cell::Number(number.to_finite_decimal()),
            Value::Member(_) => Cell::Text(spec.show(value)),
            Value::Undefined => Cell::Missing,
        }
    }

    /// Converts the cell to a value of `ty`, as [`parse_value`] does. [`Cell::Missing`] becomes [`Value::Undefined`].
    pub(crate) fn to_value(&self, spec: &Spec, ty: &Type) -> Result<Value, ValueError> {
        match self {
            Cell::Missing => Ok(Value::Undefined),
            Cell::Bool(boolean) => match ty {
                Type::Bool => Ok(Value::Bool(*boolean)),
                Type::Int(_) | Type::Real(_) | Type::Enum(_) => parse_value(spec, ty, &self.to_string()),
            },
            Cell::Number(number) => match ty {
                Type::Bool => parse_value(spec, ty, &self.to_string()),
                Type::Int(_) | Type::Real(_) => Ok(Value::Number(number.clone())),
                Type::Enum(_) => find_numeric_member(spec, ty, number),
            },
            Cell::Text(text) => parse_value(spec, ty, text),
        }
    }
}

/// Parses `text` as a value of `ty`. It does not check the range or the step; [`Type::contains_value`] does.
pub fn parse_value(spec: &Spec, ty: &Type, text: &str) -> Result<Value, ValueError> {
    match ty {
        Type::Bool => {
            parse_bool(text.trim()).map(Value::Bool).ok_or_else(|| ValueError::InvalidBool(truncate_text(text)))
        }
        Type::Int(_) | Type::Real(_) => {
            text.trim().parse().map(Value::Number).map_err(|error| ValueError::from_number_error(text, error))
        }
        Type::Enum(_) => {
            find_member(spec.iter_member_names(ty), text).map(|index| Value::Member(ty.get_members()[index]))
        }
    }
}

/// Returns the member of `ty` whose name parses as `number`. It must be unique: `1.1` and `1.10` can both be members.
fn find_numeric_member(spec: &Spec, ty: &Type, number: &Number) -> Result<Value, ValueError> {
    let mut matches = spec.iter_member_names(ty).filter(|name| name.parse().as_ref() == Ok(number));
    match (matches.next(), matches.next()) {
        (Some(first), Some(second)) => Err(ValueError::AmbiguousMember(truncate_text(first), truncate_text(second))),
        (name, _) => parse_value(spec, ty, name.unwrap_or(&number.to_string())),
    }
}

/// Returns the canonical form of `cell` in a column of type `ty`: `true` for `yes`, or `GOLD` for `gold`.
pub fn normalize_cell(spec: &Spec, ty: &Type, cell: &Cell) -> Result<Cell, ValueError> {
    cell.to_value(spec, ty).map(|value| Cell::from_value(spec, &value))
}

/// Infers the type of a column that has no declaration: the maximum over `cells` in the order bool, int, real, enum.
pub fn infer_type<'c>(cells: impl Iterator<Item = &'c Cell>) -> Type {
    cells.fold(Type::Bool, |ty, cell| match cell {
        Cell::Missing | Cell::Bool(_) => ty,
        Cell::Number(number) => match ty {
            Type::Bool | Type::Int(_) if number.is_integer() => Type::INT,
            Type::Bool | Type::Int(_) | Type::Real(_) => Type::REAL,
            Type::Enum(_) => Type::ENUM,
        },
        Cell::Text(_) => Type::ENUM,
    })
}

/// Converts `cell` to `ty`, which is the result of [`infer_type`] for its column.
pub fn coerce_cell(ty: &Type, cell: &Cell) -> Result<Cell, ValueError> {
    match (cell, ty) {
        (Cell::Bool(_) | Cell::Number(_), Type::Enum(_)) => Ok(Cell::Text(cell.to_string())),
        (Cell::Bool(boolean), Type::Int(_) | Type::Real(_)) => Err(ValueError::BoolInNumericColumn(*boolean)),
        (Cell::Bool(_), Type::Bool)
        | (Cell::Number(_), Type::Bool | Type::Int(_) | Type::Real(_))
        | (Cell::Missing | Cell::Text(_), Type::Bool | Type::Int(_) | Type::Real(_) | Type::Enum(_)) => {
            Ok(cell.clone())
        }
    }
}
