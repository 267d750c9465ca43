//! The solver layer: hash-consed terms, an incomplete local search over them, and the Z3 interface.

pub mod interval;
pub mod local_search;
pub mod solver;
pub mod term;
