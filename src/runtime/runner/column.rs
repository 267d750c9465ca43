//! One result of the program under test: how its text is parsed, and the tolerance for comparing it.

use rustc_hash::FxHashSet;

use crate::lang::spec::{Arithmetic, DeclaredType, Spec, Tolerance, Type};
use crate::suite::codec::{Cell, ValueError, infer_type, parse_untyped_cell, parse_value};
use crate::suite::file::infer_tolerance;

#[derive(Debug, Clone)]
pub(super) struct Column<'s> {
    pub name: String,
    pub ty: Type,
    /// `None` without a spec.
    pub declaration: Option<(&'s Spec, DeclaredType)>,
    pub tolerance: Tolerance,
    /// Whether the program must output it at every step, because a `plausible` condition or a type check reads it.
    pub is_required: bool,
    /// For an enumeration without a declaration: the members that the suite expects.
    expected_texts: FxHashSet<String>,
}

impl<'s> Column<'s> {
    /// Without a `declaration`, the type is inferred from the `expected` values of the whole suite.
    pub fn new<'c>(
        name: &str,
        arithmetic: Arithmetic,
        declaration: Option<(&'s Spec, DeclaredType)>,
        expected: impl Iterator<Item = &'c Cell> + Clone,
    ) -> Column<'s> {
        let ty = declaration.as_ref().map_or_else(|| infer_type(expected.clone()), |(_, ty)| ty.without_constraints());
        let texts = expected.clone().filter(|_| declaration.is_none() && ty.is_enum());
        let (expected_texts, arithmetic) = (
            texts.map(Cell::to_string).collect(),
            declaration.as_ref().map_or(arithmetic, |declared| declared.0.arithmetic),
        );
        let tolerance = infer_tolerance(arithmetic, &ty, expected);
        Column { name: name.to_owned(), ty, declaration, tolerance, is_required: false, expected_texts }
    }

    fn parse_cell(&self, text: &str) -> Result<Cell, ValueError> {
        match &self.declaration {
            Some((spec, ty)) => parse_value(spec, ty, text).map(|value| Cell::from_value(spec, &value)),
            None => parse_untyped_cell(&self.ty, text),
        }
    }

    /// Whether `text` is a Boolean, a number, or an enumeration member that occurs in the spec or the suite.
    pub fn is_known_value(&self, text: &str) -> bool {
        match self.parse_cell(text) {
            Ok(Cell::Text(member)) if self.declaration.is_none() => self.expected_texts.contains(&member),
            parsed => parsed.is_ok(),
        }
    }

    /// Parses `text` into `cell`. Returns an error if `cell` already contains a different value.
    pub fn fill_cell(&self, cell: &mut Cell, text: &str) -> Result<(), String> {
        let parsed = self.parse_cell(text).map_err(|error| format!("{}: {error}", self.name))?;
        if *cell != Cell::Missing && *cell != parsed {
            return Err(format!("{} is given twice, as {cell} and as {parsed}", self.name));
        }
        *cell = parsed;
        Ok(())
    }

    pub fn is_match(&self, expected: &Cell, actual: &Cell) -> bool {
        match (expected, actual) {
            (Cell::Number(expected), Cell::Number(actual)) => self.tolerance.accepts_value(expected, actual),
            _ => expected == actual,
        }
    }
}
