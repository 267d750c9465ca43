//! Column-wise access to a suite, and tolerance inference for a column that has no declaration.

use super::model::{Step, Suite};
use crate::base::number::Number;
use crate::lang::spec::{Arithmetic, Tolerance, Type};
use crate::suite::codec::Cell;

/// A value with this many significant digits may be the 15-digit rounding of a non-terminating one.
const ROUNDED_DIGITS: i32 = 12;

impl Suite {
    /// Yields the cell at `index` of every step. `get_cells` selects the step's inputs or its expectations.
    pub(crate) fn iter_column<'a>(
        &'a self,
        get_cells: fn(&Step) -> &Vec<Cell>,
        index: usize,
    ) -> impl Iterator<Item = &'a Cell> + Clone + 'a {
        self.tests.iter().flat_map(|test| &test.steps).filter_map(move |step| get_cells(step).get(index))
    }
}

/// Infers the tolerance of a column that is not a result of a spec, from its expected `cells`.
pub fn infer_tolerance<'c>(
    arithmetic: Arithmetic,
    ty: &Type,
    cells: impl Iterator<Item = &'c Cell> + Clone,
) -> Tolerance {
    let mut numbers = cells.filter_map(Cell::as_number);
    let magnitude = numbers.clone().map(|number| number.to_f64().abs()).fold(0.0, f64::max);
    let may_be_rounded = |number: &Number| number.round(ROUNDED_DIGITS - 2 - number.get_decimal_exponent()) != *number;
    let is_inexact = arithmetic == Arithmetic::Exact && numbers.any(may_be_rounded);
    Tolerance::new(if is_inexact { Arithmetic::Float64 } else { arithmetic }, ty, None, magnitude)
}
