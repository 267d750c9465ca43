//! Differential tests of `check` and `solve` against exhaustive evaluation.

mod brute_force;
mod plausible;
mod sequences;
