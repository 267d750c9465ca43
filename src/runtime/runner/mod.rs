//! Runs a suite against a program, or checks externally recorded results.
//!
//! A [`Plan`] contains the selected tests, validated against their spec. [`Plan::run_tests`] and
//! [`Plan::check_recorded`] each return a [`Run`].

mod column;
mod comparison;
mod diagnosis;
mod error;
mod execution;
mod exit_code;
mod outcome;
mod output;
mod placeholder;
mod plan;
mod process;
mod program;
mod queue;
mod recorded;
mod records;
mod redaction;
mod response;
mod selection;
mod worker;

pub use diagnosis::Diagnosis;
pub use error::RunError;
pub use execution::{Interrupt, Options};
pub use exit_code::ExitCode;
pub use outcome::{Mismatch, Run, TestResult, Verdict};
pub use plan::Plan;
pub use program::Program;
pub use selection::{Selection, Shard};
