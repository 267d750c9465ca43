//! Tuning constants of concretization. They affect which values a test gets, never which goals it satisfies.

/// The maximum rounds of perturbation for one test. Each round evaluates the spec again, and some errors cannot be
/// removed.
pub const PERTURBATION_ROUNDS: u64 = 24;

/// The random target values that one perturbation tries. Several are needed, because the goals reject many.
pub const TARGETS_PER_PERTURBATION: usize = 12;

/// The backtracks for repairing the goals after one input changes. It is low, because another target is cheap to try.
pub const BACKTRACK_LIMIT: u32 = 6;

/// The steps per unit for an input without a declared step. A power of two keeps the offsets exact in floating point.
pub const CONTINUOUS_STEPS_PER_UNIT: i64 = 4;

/// The maximum offset of a target, in steps: one decimal digit, which the exponents below scale.
pub const MAX_OFFSET_STEPS: i64 = 10;

/// The maximum power of ten that scales an offset, to leave a region in which all nearby values have errors.
pub const MAX_OFFSET_EXPONENT: i32 = 3;

/// The exclusive limit on the fraction bits of a binary offset. Multiples of 1/8 have at most three decimal places.
pub const FRACTION_BIT_LIMIT: u8 = 4;

/// The maximum power of ten by which a value is divided, to reduce cancellation error.
pub const MAX_SHRINK_EXPONENT: i32 = 4;

/// The least number of fill values of an input whose range has that many. They are at most ten times as many.
pub const MIN_FILL_VALUES: i64 = 10;

/// The width of the range from which an input without two bounds takes its fill values.
pub const UNBOUNDED_FILL_RANGE: i64 = 100;

/// The fill values that are tried for one input of one test, before its current value is rounded.
pub const FILL_ATTEMPTS: usize = 4;
