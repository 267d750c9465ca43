//! Turns a cause-effect graph into a small test suite that detects every modelled fault.
//!
//! Read a [`Spec`], [`generate`] its tests, and take them as a [`Suite`]:
//!
//! ```
//! use borgen::{Cell, Format, Options, Spec, generate};
//!
//! let spec = Spec::parse("entry.ceg", "input age: int in [0..120]  effect adult = age >= 18")?;
//! let suite = generate(&spec, &Options::default())?.suite();
//!
//! let ages: Vec<&Cell> = suite.tests.iter().map(|test| &test.steps[0].inputs[0]).collect();
//! assert!(ages.contains(&&Cell::Number(17.into())) && ages.contains(&&Cell::Number(18.into())));
//! assert!(suite.undecided.is_empty());
//! assert!(suite.to_text(Format::Yaml).contains("expect: {adult: false}"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A suite is complete only if its `undecided` is empty. [`check`] finds what is wrong in the spec itself:
//!
//! ```
//! use borgen::{CheckOptions, Level, Spec, check};
//!
//! let spec = Spec::parse("fee.ceg", "input age: int  output fee = cases when age < 65 then 9 when age > 65 then 4 end")?;
//! assert_eq!(check(&spec, &CheckOptions::default()).count(Level::Defect), 1);
//! # Ok::<(), borgen::Diagnostics>(())
//! ```
//!
//! [`Spec::evaluate`] is the exact evaluator, for use as an oracle in tests of your own:
//!
//! ```
//! use borgen::{Spec, Value};
//!
//! let text = "input n: int  input size: {whole, half}  output share = if size == half then n / 2 else n";
//! let spec = Spec::parse("share.ceg", text)?;
//! assert!(spec.input_names().eq(["n", "size"]));
//! let evaluation = spec.evaluate(vec![Value::Number(7.into()), spec.member("half").unwrap()]);
//! assert_eq!(evaluation.illegal(), None);
//! assert_eq!(evaluation.results().next(), Some(&Value::Number("3.5".parse()?)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Only [`run_command_line`] prints or exits.

#![warn(missing_docs, unnameable_types)]

mod analysis;
mod base;
mod cli;
mod engine;
mod lang;
mod report;
mod runtime;
mod smt;
mod suite;
#[cfg(test)]
mod test_support;
mod testgen;
#[cfg(test)]
mod tests;

// Files that the unit tests share with the integration tests and the examples import the public API by this name.
#[cfg(test)]
extern crate self as borgen;

pub use {
    analysis::{Analysis, Finding, Kind as FindingKind, Level, Options as CheckOptions, check},
    base::number::{Number, NumberError},
    base::source::{DecodeError, Diagnostics, ReadError, Source},
    cli::run_command_line,
    engine::strategy::{LimitError as StrategyError, Omissions, Parameters, Strategy},
    lang::fault::{FaultClass, FaultClasses, TooManyFaults},
    lang::spec::{Arithmetic, Evaluation, ExpressionId, Illegal, InputId, MemberId, Spec, Value},
    suite::file::{
        Cell, ConflictPart, FaultCount, Format, GenerateOptions, Infeasible, LoadError, Note, Step, Suite, SuiteError,
        Test, Unsettled,
    },
    testgen::generation::{GenerateError, Generation, Given, Options, Progress, generate},
};

/// The doc tests and the example program of release 7178e73, unchanged.
#[cfg(doctest)]
#[doc = include_str!("../solver-tests/released/7178e73/crate_docs.md")]
#[doc = concat!("```\n", include_str!("../solver-tests/released/7178e73/library.rs"), "```")]
mod released {}
