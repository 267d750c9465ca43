//! The suite model and its file formats. No other module parses YAML.

mod binding;
mod column;
mod column_order;
mod coverage_gap;
mod fingerprint;
mod format;
mod load;
mod model;
mod note;
mod printer;
mod problem;
mod provenance;
mod read;
mod scalar;
mod write;

pub use super::codec::Cell;
pub use binding::{Binding, CheckedTest};
pub use column::infer_tolerance;
pub(crate) use column_order::ColumnOrder;
pub use coverage_gap::{CoverageGap, GapKind};
pub use format::Format;
pub use load::{LoadError, make_relative_spec_path};
pub use model::{ConflictPart, FaultCount, GenerateOptions, Infeasible, Step, Suite, Test, Unsettled};
pub use note::Note;
pub use problem::{Problem, ProblemKind};
pub use provenance::Provenance;
pub use read::SuiteError;
pub(crate) use read::read_records;

/// The version of the file format: the value of the key `format`.
const FORMAT_VERSION: usize = 1;
/// The keys of [`Suite::lists`].
pub const FAULT_LIST_KEY: &str = "fault_list";
pub const PAIR_LIST_KEY: &str = "independence_pairs";
