//! Generation and coverage against brute force.

mod claims;
mod guarantee;
mod sequences;
mod strategies;
