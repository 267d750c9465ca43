//! Tuning constants of the Z3 interface. An exceeded limit gives `Answer::Unknown`, never a wrong answer. Limits are
//! for `--budget 1`.

use std::time::Duration;

/// The limit of one query, in Z3's deterministic `rlimit` units. It is meant to expire before `QUERY_TIMEOUT`, so that
/// results do not depend on the machine.
pub const QUERY_RLIMIT: f64 = 3_000_000.0;

/// The timeout of one query: the fallback for Z3 procedures that rarely update the `rlimit` count.
pub const QUERY_TIMEOUT: Duration = Duration::from_secs(3);

/// How long after its timeout a worker may still answer before it is abandoned. Z3 checks its timeout only
/// periodically.
pub const TIMEOUT_GRACE_PERIOD: Duration = Duration::from_secs(1);

/// The time from the start of a run after which no query is sent, so that a run with many hard goals terminates.
pub const TOTAL_TIMEOUT: Duration = Duration::from_secs(600);

/// The number of unknown answers after which a solver's `rlimit` is reduced: its further queries are probably as hard.
pub const MAX_FULL_LIMIT_FAILURES: u32 = 3;

/// The total time of unknown answers in a run after which every timeout is reduced: between two and three full
/// timeouts.
pub const MAX_INCONCLUSIVE_TIME: Duration = Duration::from_secs(8);

/// The fraction of a limit that remains when it is reduced. Easy queries still succeed, and hard ones fail quickly.
pub const REDUCED_LIMIT_FRACTION: f64 = 0.03;

/// The maximum multiplier of the timeouts, which prevents a `Duration` overflow for a very large `--budget`.
pub const MAX_TIMEOUT_FACTOR: f64 = 10_000.0;

/// The default of `--steps`, in steps of a sequence: enough for counters and timers that count to a few hundred.
pub const DEFAULT_MAX_STEPS: usize = 500;

/// The stack size of a worker thread. Z3 recurses over the depth of a term, and only touched pages use memory.
pub const WORKER_STACK_BYTES: usize = 1 << 27;

/// The incremental solver is reset when it holds more than this multiple of a query's terms, plus `RESET_SIZE_MARGIN`.
/// Unrelated assertions slow it down, but a reset discards what it has learned.
pub const RESET_SIZE_FACTOR: usize = 3;

/// The additional number of terms allowed before a reset, so that small queries do not reset the solver every time.
pub const RESET_SIZE_MARGIN: usize = 150;

/// The number of times that non-decimal values are blocked. This refutes a few isolated solutions; an interval of
/// solutions needs `GRID_DECIMAL_PLACES`.
pub const MAX_BLOCKING_ROUNDS: usize = 4;

/// The decimal places of the grids on which a decimal model is searched: coarsest first, for the most readable values.
pub const GRID_DECIMAL_PLACES: [i32; 3] = [3, 8, 20];
