//! The spec language: parser, type checker, reference evaluator and fault model.

pub mod automaton;
pub mod fault;
pub mod operator;
pub mod spec;
pub mod syntax;
#[cfg(test)]
mod tests;
