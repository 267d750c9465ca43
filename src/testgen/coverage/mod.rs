//! Coverage measurement of any suite.
//!
//! Tests are validated and filtered as they are read, so only those that increase coverage stay in memory. A generation
//! seeded with them decides the remaining goals. The reference evaluator then credits each test by the results that it
//! asserts.

mod comparison;
mod config;
mod criterion;
mod detection;
mod evaluation;
mod filter;
mod loader;
mod measure;
mod model;
mod seeding;
mod sequences;

pub use comparison::{Comparison, StrategyMetrics, compare_strategies};
pub use criterion::Criterion;
pub use loader::{find_omissions, is_creditable};
pub use measure::{CoverageError, Tests, measure_coverage};
pub use model::{Counts, Coverage, CoverageStatus, Goal, GoalKind};
