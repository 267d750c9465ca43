//! Generators and helpers that the unit tests share.

pub mod flawed_spec;
pub mod random_spec;
pub mod sealed_suite;

pub use shared::*;

/// The helpers shared with the integration tests. The unit tests do not use all of them.
#[allow(dead_code)]
#[path = "../../solver-tests/support"]
mod shared {
    pub mod command;
    pub mod growth;
    pub mod repository;
    pub mod samples;
    pub mod seeds;
    pub mod state_machines;
    pub mod tool;
    pub mod workbook;
}

pub fn parse_spec(text: &str) -> borgen::Spec {
    borgen::Spec::parse("spec.ceg", text).unwrap_or_else(|errors| panic!("{errors}"))
}
