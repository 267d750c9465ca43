//! Tuning constants of coverage measurement. They trade memory against time, and never change a verdict.

/// The approximate number of cells that are validated in one batch.
pub const BATCH_CELLS: usize = 200_000;

/// The number of invalid tests for which every problem is kept. Later ones keep only the first.
pub const MAX_DETAILED_TESTS: usize = 1_000;

/// A test that omits results or has floats is simulated against each undetected fault, so detected faults are dropped
/// after this many tests.
pub const PARTIAL_CHUNK_SIZE: usize = 128;

/// Up to this number of tests, all of them seed the generation.
pub const MAX_UNREDUCED_TESTS: usize = 1_000;
