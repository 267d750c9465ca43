//! The test runner and the ACTL monitor.

pub mod monitor;
pub mod runner;
#[cfg(test)]
mod tests;
