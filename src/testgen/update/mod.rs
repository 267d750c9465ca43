//! Updates a suite after its spec has changed.
//!
//! [`Update`] selects the existing tests that can seed generation, and merges the result with them. Generated tests
//! follow the spec. A user-written test is never removed and keeps its expectations; it is reported if it contradicts
//! the spec.

mod changes;
mod file;
mod merge;
mod plan;

pub use changes::Changes;
pub use file::{FileError, SuiteFile};
pub use merge::Updated;
pub use plan::Update;
