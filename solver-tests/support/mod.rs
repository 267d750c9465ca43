//! Helpers of the integration tests. `src/test_support` includes all but `binary` for the unit tests, so they use
//! only the public API.

pub mod binary;
pub mod command;
pub mod growth;
pub mod repository;
pub mod samples;
pub mod seeds;
pub mod state_machines;
pub mod tool;
pub mod workbook;
