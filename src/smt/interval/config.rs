//! Tuning constants of interval search. They decide which queries reach Z3, never an answer's truth.

/// How often one propagation may narrow one domain.
pub const MAX_NARROWINGS: u8 = 24;

/// The same limit for a narrowing that leaves more than `MAX_REMAINING_WIDTH` of the domain.
pub const MAX_SLIGHT_NARROWINGS: u8 = 3;

pub const MAX_REMAINING_WIDTH: f64 = 0.9;

/// The terms that cancellation may expand for one constraint.
pub const MAX_EXPANDED_TERMS: usize = 400;

/// The decimal places to which a trial value of a continuous variable is rounded, the fewest first.
pub const TRIAL_PLACES: std::ops::RangeInclusive<i32> = 0..=9;

/// The decisions on one path of the search. An unbounded variable could be split without end.
pub const MAX_DEPTH: usize = 2_000;

/// The ticks of the shortest randomized run.
pub const RESTART_TICKS: u64 = 2_000;

/// The distance from its only bound, or from zero, within which the trial value of an unbounded variable lies.
pub const UNBOUNDED_WIDTH: f64 = 16.0;

/// The randomized runs together get this fraction of the ticks of the final, systematic run.
pub const RESTART_SHARE: u64 = 3;

/// The ticks charged for each bit beyond 64 of an exactly evaluated term, whose reduction to lowest terms is slow.
pub const TICKS_PER_EVALUATED_BIT: u64 = 1;
