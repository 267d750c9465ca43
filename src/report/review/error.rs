//! Errors that prevent a report from being built.

use crate::runtime::runner::RunError;
use crate::suite::file::Suite;
use crate::testgen::coverage::CoverageError;
use crate::testgen::generation::GenerateError;

/// Maximum number of cells in a suite file: the step count times the number of inputs and results.
const MAX_CELLS: usize = 20_000_000;

#[derive(Debug, thiserror::Error)]
pub enum ReviewError {
    #[error(transparent)]
    Generate(#[from] GenerateError),
    #[error(transparent)]
    Coverage(#[from] CoverageError),
    #[error(transparent)]
    Results(#[from] RunError),
    #[error(
        "the suite has {0} values, and the limit for a report is {MAX_CELLS}; \
         `borgen coverage` measures a suite of any size"
    )]
    SuiteTooLarge(usize),
}

pub(super) fn check_size(suite: &Suite) -> Result<(), ReviewError> {
    let cell_count =
        suite.tests.iter().flat_map(|test| &test.steps).map(|step| step.inputs.len() + step.expect.len()).sum();
    if cell_count > MAX_CELLS { Err(ReviewError::SuiteTooLarge(cell_count)) } else { Ok(()) }
}
