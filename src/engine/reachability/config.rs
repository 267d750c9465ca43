//! Tuning constants of reachability analysis. An exceeded limit leaves a goal undecided, never wrongly decided. A tick
//! is one term visit; tick limits are for `--budget 1`.

/// The ticks of the first explicit-state search. It precedes Z3's proof attempts, so it must be cheap for unreachable
/// goals.
pub const QUICK_SEARCH_TICKS: f64 = 3e6;

/// The divisor of `QUICK_SEARCH_TICKS` under state explosion, where a search succeeds early or not at all.
pub const STATE_EXPLOSION_TICK_DIVISOR: u64 = 10;

/// The ticks of the thorough search for each step of `--steps`, so that a greater depth gets proportionally more.
pub const THOROUGH_TICKS_PER_STEP: f64 = 1e5;

/// The states that a search may store for each step of `--steps`, which bounds its memory.
pub const MAX_STATES_PER_STEP: usize = 40;

/// The lower bound of the state limit, so that a small `--steps` still allows a wide search. It equals the limit at the
/// default of 500 steps.
pub const MIN_STATE_LIMIT: usize = 20_000;

/// The counterexample inputs that one search may add to its alphabet. Each costs a Z3 query and a pass over all states.
pub const MAX_REFINEMENTS: usize = 48;

/// The refinement limit if a continuous input flows into a continuous state. Each new input then tends to give new
/// states, so the refinement rarely converges.
pub const MAX_CONTINUOUS_REFINEMENTS: usize = 4;

/// The steps of the early bounded model check. At this depth Z3 is fast regardless of the number of states.
pub const SHALLOW_BMC_DEPTH: usize = 10;

/// The backtracks of local search for one goal at one state. It is low, because the search repeats at every state.
pub const BACKTRACK_LIMIT: u32 = 20;

/// The backtracks for adding a further goal to a step. A failure only defers the goal to a later step.
pub const SECONDARY_BACKTRACK_LIMIT: u32 = 3;

/// The candidates of signal correspondence that may depend on a mode, for one state variable.
pub const MAX_DEAD_MODE_VALUES: usize = 32;

/// The ticks charged to a simulated step for each bit of a state's fractions beyond 64, because every operation reduces
/// its result to lowest terms.
pub const SIMULATION_TICKS_PER_BIT: u64 = 4;

/// The ticks per bit charged for solving for an input, which evaluates the step several times.
pub const SOLVING_TICKS_PER_BIT: u64 = 20;

/// The maximum number of terms in an exported invariant. It is expanded to a tree, and repeated in every script.
pub const MAX_EXPORTED_INVARIANT_TERMS: usize = 50_000;
