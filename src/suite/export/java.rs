//! Fits the JUnit export into the class file limits: 64 KiB of bytecode per method and 65,535 constants per class (The
//! Java Virtual Machine Specification, section 4.11).
//!
//! The steps are packed in order (next fit) into inner classes with one method each. The method limit is always reached
//! first, because loading a constant takes more bytes than the constant takes pool entries.

use super::error::ExportError;
use super::plausibility::PlausibilityTables;
use super::typed_suite::TypedSuite;
use crate::lang::spec::Arithmetic;

const MAX_METHOD_BYTES: usize = 65_000;
/// Upper bounds on the bytecode size of an array element: a boxed value, and a double or a string.
const BOXED_ELEMENT_BYTES: usize = 11;
const ELEMENT_BYTES: usize = 8;
/// An upper bound on the bytecode size of a call or a nested array, excluding its elements.
const CALL_BYTES: usize = 18;
/// The additional bytecode size of `new BigDecimal("…")` compared with a boxed value.
const DECIMAL_BYTES: usize = 4;

/// Returns the index of the inner class for each step of each test, in order. Fails if a method cannot fit the limit.
pub(super) fn assign_inner_classes(
    typed: &TypedSuite,
    plausibility: &PlausibilityTables,
) -> Result<Vec<usize>, ExportError> {
    let check_size = |bytes: usize, part: &str| match bytes {
        ..=MAX_METHOD_BYTES => Ok(bytes),
        _ => Err(ExportError::new(format!(
            "{part} would need {bytes} bytes of one Java method, and the limit is {MAX_METHOD_BYTES}; use `borgen run`"
        ))),
    };
    let column_count = typed.inputs.len() + typed.results.len();
    let name_bytes = (column_count + plausibility.messages.len()) * ELEMENT_BYTES;
    check_size(name_bytes + typed.results.len() * ELEMENT_BYTES, "the inputs and results")?;
    let checked_fields = plausibility.checked_columns.iter().map(|&column| &typed.results[column]);
    check_size(
        checked_fields.map(|field| 2 * CALL_BYTES + field.members.len() * ELEMENT_BYTES).sum(),
        "the checked results",
    )?;

    // An expected real is an array of its value and its two bounds.
    let real_count = typed.results.iter().filter(|field| field.ty.is_real()).count();
    let element_bytes =
        BOXED_ELEMENT_BYTES + if typed.suite.arithmetic == Arithmetic::Exact { DECIMAL_BYTES } else { 0 };
    let value_bytes = (column_count + 3 * real_count) * element_bytes + real_count * CALL_BYTES;
    let (mut tables, mut table_index, mut table_bytes) = (Vec::new(), 0, 0);
    for step_index in 0..typed.suite.tests.iter().map(|test| test.steps.len()).sum() {
        let regions = plausibility.violations.get(step_index).into_iter().flatten();
        let region_bytes: usize = regions.map(|(_, region)| CALL_BYTES + (1 + 3 * region.len()) * ELEMENT_BYTES).sum();
        let step_bytes = check_size(3 * CALL_BYTES + value_bytes + region_bytes, "one step")?;
        if table_bytes + step_bytes > MAX_METHOD_BYTES {
            (table_index, table_bytes) = (table_index + 1, 0);
        }
        table_bytes += step_bytes;
        tables.push(table_index);
    }
    check_size(table_index * CALL_BYTES, "the list of tables")?;
    Ok(tables)
}
