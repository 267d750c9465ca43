//! Tuning constants of local search. They affect which model is found and how often Z3 is needed, never whether a model
//! is valid. A tick is one term visit.

/// The ticks that one assertion may spend on repair, in addition to `TICKS_PER_TERM`. Beyond that, a Z3 query is
/// faster.
pub const BASE_TICK_LIMIT: u64 = 50_000;

/// The additional ticks for each term in the store, so that an assertion can evaluate a large spec twice.
pub const TICKS_PER_TERM: u64 = 2;

/// An assertion with a lower backtrack limit gets proportionally fewer ticks.
pub const FULL_BACKTRACK_LIMIT: u64 = 50;

/// The ticks charged for one trial value, whose rational arithmetic is not counted as term visits.
pub const TICKS_PER_PROBE: u64 = 30;

/// The ticks charged for each addend in the repair of a long sum, which evaluates several candidates for it.
pub const TICKS_PER_ADDEND: u64 = 4;

/// The entries of a watch list that are scanned for a duplicate. Later entries use a hash set; most lists are shorter.
pub const MAX_SCANNED_WATCHES: usize = 16;

/// The number of queued constraints from which bound propagation runs. Fewer are cheap to repair directly.
pub const MIN_BOUND_PROPAGATION_QUEUE: usize = 16;

/// The number of disjuncts at which the flattening of a disjunction stops, because shared subterms can expand
/// exponentially.
pub const MAX_DISJUNCTS: usize = 16;

/// The maximum number of addends or variables that are repaired by one line search each. Each search evaluates the
/// entire form, so a longer sum is repaired in a single pass.
pub const MAX_SHORT_SUM_LENGTH: usize = 8;

/// The maximum number of `Ite` nodes and leaves visited in one addend, which keeps the repair of a sum linear in its
/// length.
pub const MAX_BRANCHES_PER_ADDEND: usize = 32;

/// The offsets from a variable's value that the line search tries on a nonlinear form. The small ones find nearby
/// solutions; the last two bracket a sign change for bisection.
pub const PROBE_OFFSETS: [i64; 12] = [1, -1, 2, -2, 3, -3, 10, -10, 100, -100, 1 << 24, -(1 << 24)];

/// The maximum number of bisection steps: enough to reduce a 64-bit range to one value.
pub const MAX_BISECTIONS: usize = 64;

/// The decimal places of a value chosen for a continuous variable. The minimum keeps values readable; more are used
/// only if the domain contains no such value.
pub const REAL_DECIMAL_PLACES: std::ops::RangeInclusive<i32> = 3..=18;

/// The decimal digits after the leading one at which rounding is tried. A value that needs more is not round anyway.
pub const MAX_ROUNDING_DIGITS: i32 = 12;
