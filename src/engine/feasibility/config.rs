//! Tuning constants of feasibility checking. They determine which procedure decides a goal, and the time taken.

/// The backtracks of local search for a primary goal. The limit is high because a failure costs a Z3 query.
pub const BACKTRACK_LIMIT: u32 = 200;

/// The backtracks of the first attempt at a goal, which precedes interval search.
pub const QUICK_BACKTRACK_LIMIT: u32 = 4;

/// The backtracks for adding a goal to a group. The limit is low because a failure only defers the goal to a later
/// group.
pub const GROUPING_BACKTRACK_LIMIT: u32 = 4;

/// The maximum number of parallel chunks. Each repeats the setup cost, and shares no cached cores with the others.
pub const MAX_CHUNKS: usize = 8;

/// The number of goals that amortizes one copy of the local search solver.
pub const LOCAL_SEARCH_GOALS_PER_CHUNK: usize = 500;

/// The number of goals that amortizes one Z3 context. It is lower than for local search, because each goal costs more.
pub const SMT_GOALS_PER_CHUNK: usize = 60;

/// The rounds in which a goal is asserted conjunct by conjunct before Z3 gets the entire goal. Each may cost a small
/// query.
pub const MAX_CONJUNCT_ROUNDS: usize = 7;

/// The initial rounds that only move the failed conjunct to the front, which is cheaper than a Z3 query.
pub const LOCAL_SEARCH_ROUNDS: usize = 2;

/// A goal with more conjuncts skips those rounds if it can be simplified, because they take quadratic time.
pub const MAX_CONJUNCTS: usize = 30;

/// The maximum number of literals in a cached unsat core. A larger core is unlikely to be a subset of another goal.
pub const MAX_CACHED_CORE_SIZE: usize = 30;

/// The number of terms from which a query is simplified. Z3 solves a smaller query quickly without it.
pub const MIN_SIMPLIFIED_QUERY_TERMS: usize = 100;

/// The factor by which the term count must fall for the simplified query to be used. It runs in a second solver, and
/// its unsat cores are less precise.
pub const MIN_SIMPLIFICATION_FACTOR: usize = 3;

/// The ticks of interval search for one query, which cost about as much as a small query to Z3.
pub const INTERVAL_TICKS: u64 = 20_000;

/// The ticks of the second interval search, for a query with a product or a quotient.
pub const NONLINEAR_INTERVAL_TICKS: u64 = 4_000_000;

/// The ticks of the last interval search, for such a query that Z3 left undecided.
pub const FINAL_INTERVAL_TICKS: u64 = 24_000_000;

/// After this many failures of the last search, all searches are short: the remaining goals are probably as hard.
pub const MAX_FINAL_FAILURES: u32 = 2;

/// The most times that failures halve `NONLINEAR_INTERVAL_TICKS`. A failure of Z3 restores it.
pub const MAX_TICK_HALVINGS: u32 = 5;

/// Bounds the memory of past verdicts by which the order of interval search and local search is chosen.
pub const MAX_FEASIBILITY_BIAS: i32 = 4;
