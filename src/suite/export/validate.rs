//! The preconditions for exporting a suite as test code.

use super::error::ExportError;
use super::plausibility::PlausibilityTables;
use super::typed_suite::TypedSuite;
use crate::suite::file::Cell;

/// Fails if a test omits an input value.
pub(super) fn check_inputs(typed: &TypedSuite) -> Result<(), ExportError> {
    for test in &typed.suite.tests {
        let mut inputs = test.steps.iter().flat_map(|step| step.inputs.iter().zip(&typed.inputs));
        if let Some((_, input)) = inputs.find(|(cell, _)| **cell == Cell::Missing) {
            return Err(ExportError::new(format!("test {} gives no value for {}", test.id, input.name)));
        }
    }
    Ok(())
}

/// Fails if a real column needs more than 15 significant digits. C and Rust tests pass reals as doubles, which
/// distinguish decimals only up to that precision.
pub(super) fn check_double_precision(typed: &TypedSuite) -> Result<(), ExportError> {
    let inputs = typed
        .inputs
        .iter()
        .enumerate()
        .map(|(index, field)| (field, typed.suite.iter_column(|step| &step.inputs, index)));
    let results = typed
        .results
        .iter()
        .enumerate()
        .map(|(index, field)| (field, typed.suite.iter_column(|step| &step.expect, index)));
    for (field, cells) in inputs.chain(results).filter(|(field, _)| field.ty.is_real()) {
        let numbers = cells.filter_map(Cell::as_number);
        let extents =
            numbers.filter_map(|number| Some((number.get_decimal_exponent() + 1, number.decimal_places()? as i32)));
        let (integer_digits, fraction_digits) =
            extents.fold((i32::MIN, 0), |maximum, extent| (maximum.0.max(extent.0), maximum.1.max(extent.1)));
        if integer_digits + fraction_digits > f64::DIGITS as i32 {
            let hint = "export to pytest or junit5, which have decimal types, or use `borgen run`";
            return Err(ExportError::new(format!(
                "{} has more digits than a double can represent ({} significant digits); {hint}",
                field.name,
                f64::DIGITS
            )));
        }
    }
    Ok(())
}

/// Fails if the suite is empty or has a test that asserts nothing.
pub(super) fn check_expectations(typed: &TypedSuite, plausibility: &PlausibilityTables) -> Result<(), ExportError> {
    if typed.suite.tests.is_empty() {
        return Err(ExportError::new("the suite has no tests, so its test code cannot fail"));
    }
    for test in typed.suite.tests.iter().filter(|_| plausibility.checked_columns.is_empty()) {
        if test.steps.iter().flat_map(|step| &step.expect).all(|cell| *cell == Cell::Missing) {
            let hint = "`borgen generate SPEC -o SUITE` adds the expected results";
            return Err(ExportError::new(format!("test {} expects nothing, so it cannot fail; {hint}", test.id)));
        }
    }
    Ok(())
}
