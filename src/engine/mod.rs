//! Symbolic analysis of specs: encoding, observability, feasibility, reachability and test strategies.

pub mod concretize;
pub mod encode;
pub mod feasibility;
pub mod reachability;
pub mod smtlib;
pub mod strategy;
#[cfg(test)]
mod tests;
