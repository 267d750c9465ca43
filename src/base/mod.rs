//! Arenas, rationals, source files, diagnostics and output files. Imports nothing of the project.

pub mod arena;
pub mod logic;
pub mod number;
pub mod output;
pub mod relation;
pub mod source;
pub mod stack;
pub mod threads;
