//! Spec-independent algorithms: truth tables, sum-of-products covers and union-find.

mod cover;
mod union_find;

pub use cover::{MAX_VARIABLES, TruthTable};
pub use union_find::UnionFind;
