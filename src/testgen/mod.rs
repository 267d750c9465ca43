//! Test generation (ATPG) and compaction, updating, and coverage measurement.

pub mod coverage;
pub mod generation;
#[cfg(test)]
mod tests;
pub mod update;
