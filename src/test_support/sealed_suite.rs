//! The sample suite, marked as generated.

use super::samples::build_unsealed_suite;
use crate::suite::file::Suite;

/// The suite of [`build_unsealed_suite`], with fingerprints.
pub fn build_sealed_suite(sequences: bool) -> Suite {
    let mut suite = build_unsealed_suite(sequences);
    suite.store_fingerprints();
    suite
}
