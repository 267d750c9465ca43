//! `borgen check`, `solve` and `eval`, and proof obligations in SMT-LIB.

mod claims;
mod commands;
mod findings;
mod plausible;
mod safety;
