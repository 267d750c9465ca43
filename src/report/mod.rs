//! Human-readable output: tables, diagrams and the review report.

mod comparison;
mod coverage;
pub mod graph;
mod pairs;
pub mod review;
mod summary;
mod table;
#[cfg(test)]
mod tests;
mod text;

pub use comparison::{build_comparison_json, format_comparison};
pub use coverage::{format_coverage, format_coverage_json};
pub use pairs::format_pair_table;
pub use summary::format_summary;
pub use table::format_decision_table;
