//! Tuning constants of test generation. They affect the size of a suite and the time taken, never a verdict's truth.
//! A tick is one term visit of local search.

/// Backtracks for adding a secondary goal. A failure only defers the goal to a later test.
pub const BACKTRACK_LIMIT: u32 = 3;

/// The goals that must share a conjunct before probing it alone is cheaper than trying each of them.
pub const MIN_CONJUNCT_SHARING: usize = 4;

/// A goal that fails within fewer ticks is cheaper to try again than its conjuncts are to probe.
pub const MIN_PROBED_TICKS: u64 = 20;

/// After this many ticks of compaction, costly goals are retried less often. Otherwise a spec whose goals all exclude
/// each other would take cubic time.
pub const THROTTLE_START_TICKS: u64 = 40_000_000;

/// A goal is costly once one attempt to add it has taken this many ticks.
pub const COSTLY_GOAL_TICKS: u64 = 200;

/// The approximate number of attempts for a costly goal while the suite doubles in size.
pub const ATTEMPTS_PER_DOUBLING: usize = 16;

/// One set cover search runs for each seed.
pub const MINIMIZATION_SEEDS: [u64; 2] = [1, 2];

/// The number of tests that one move rebuilds before it keeps the best.
pub const CANDIDATES_PER_MOVE: usize = 3;

/// The tick limit of one search, at the default budget.
pub const MINIMIZATION_TICKS: f64 = 150e6;

/// A search ends after this many moves without a smaller suite.
pub const MAX_STALLED_MOVES: usize = 4000;

/// The same limit for each goal, which is the lower one for small specs.
pub const MAX_STALLED_MOVES_PER_GOAL: usize = 30;

/// The proof of minimality takes one Z3 query for each pair of tests, so larger suites are skipped.
pub const MAX_TESTS_FOR_LOWER_BOUND: usize = 80;

/// Random orders in which an independent fault set is sought.
pub const INDEPENDENT_SET_ATTEMPTS: u64 = 8;

/// The number of a test's essential goals that one attempt considers.
pub const GOALS_PER_ATTEMPT: usize = 40;

/// Faults for each parallel chunk. Each chunk fills an observability cache of its own.
pub const MIN_CONFIRMATION_CHUNK: usize = 512;

/// Models that are tried for a goal that floats invalidate, at the default budget.
pub const MAX_FLOAT_MODELS: f64 = 400.0;

/// The same limit once a test is known that meets the goal but omits some result.
pub const MAX_FLOAT_MODELS_WITH_FALLBACK: usize = 60;

/// Multiples of the boundary step for a threshold that floats misjudge. A test for one also detects the larger ones.
pub const SHIFT_FACTORS: [i64; 6] = [2, 3, 5, 10, 100, 1000];

/// Steps that are simulated to expose binary floating point in one result.
pub const MAX_EXPOSURE_STEPS: usize = 2_000;

/// The most steps by which that search extends a sequence, so that rounding errors accumulate.
pub const MAX_EXPOSURE_EXTENSION: usize = 30;

/// Unsatisfiable cores that justify the Z3 context of one parallel chunk.
pub const CONFLICTS_PER_CHUNK: usize = 20;

/// The cost of starting a new sequence, in steps.
pub const RESET_COST: usize = 3;

/// The ticks that each met goal adds to the limit of the transition tour: far less than its targeted search would cost.
pub const TOUR_TICKS_PER_GOAL: u64 = 100_000;

/// Targeted searches that run before their sequences are simulated and the goals that they meet are dropped.
pub const SEARCH_BATCH_SIZE: usize = 32;

/// Product states that are expanded for a goal that floats invalidate, at the default budget.
pub const MAX_FLOAT_STATES: f64 = 3_000.0;

/// Further input vectors that meet the exact target and are tried in each of those states.
pub const PERTURBATION_COUNT: u64 = 8;
