//! Size limits and tuning constants of the strategies. `docs/strategies.md` states the limits that users can reach.

/// The maximum number of input values in a suite. At about ten bytes each, that is about the largest file that can be
/// read.
pub const MAX_SUITE_VALUES: usize = 15_000_000;

/// For BOR, BRO and BRE: the maximum number of cause occurrences in all decisions. Inlining definitions can make it
/// exponential in the size of the spec.
pub const MAX_OCCURRENCES: u64 = 200_000;

/// For the exponential strategies: the maximum number of constraints in all decisions. Each may need its own test.
pub const MAX_COMBINATIONS: f64 = 20_000.0;

/// For BOR+MI: the maximum number of products in a coupled subexpression. Each product adds a constraint for each of
/// its literals, so beyond this the per-occurrence fallback is used.
pub const MAX_BOR_MI_PRODUCTS: usize = 32;

/// For MI: the maximum number of products in a decision. It is higher than for BOR+MI, because the user selected MI
/// itself.
pub const MAX_MI_PRODUCTS: usize = 1024;

/// The constraint bytes that may be processed to remove redundant tests from one BOR set. Each removal rebuilds the
/// set, so the cost is at least quadratic.
pub const MAX_PRUNING_BYTES: usize = 200_000_000;

/// The maximum number of nodes in the expression for when a definition is evaluated. It can be exponentially large, so
/// a larger one is described in words.
pub const MAX_SUMMARY_SIZE: usize = 200;

/// The maximum number of operands in a left-associative chain, which prints without parentheses. A longer chain is
/// balanced, to bound the recursion depth.
pub const MAX_LEFT_ASSOCIATIVE_OPERANDS: usize = 32;

/// The approximate number of causes evaluated in one batch of tests, which bounds the memory for duplicate rows.
pub const BATCH_CAUSES: usize = 400_000;

/// The fixed memory of a row, in causes of one byte: its `Vec` header and the index of its reader.
pub const DECISION_OVERHEAD_CAUSES: usize = 32;

/// The minimum number of tests in a batch, so that a large spec is still evaluated in parallel.
pub const MIN_BATCH_TESTS: usize = 16;

/// The maximum number of tests in a batch, because only the rows of earlier batches filter out duplicates.
pub const MAX_BATCH_TESTS: usize = 1024;

/// The number of candidate pairs collected for each cause: enough to share rows, without a quadratic number of pairs.
pub const MAX_PAIR_CANDIDATES: usize = 64;

/// The maximum number of coupled causes that the reason for a missing pair names, which keeps it to one line.
pub const MAX_NAMED_COUPLED_CAUSES: usize = 4;

/// The gate evaluations for minimizing the pairs of one decision, at `--budget 1`. It ends a search whose lower bound
/// is unattainable.
pub const MCDC_SEARCH_COST_LIMIT: f64 = 40e6;

/// The gate evaluations charged for one feasibility query, so that the cost limit also bounds solver work.
pub const MCDC_QUERY_COST: usize = 2_000;

/// One in this many larger forests is accepted: enough to escape a local minimum, while the search stays mostly greedy.
pub const MCDC_UPHILL_MOVE_PERIOD: u32 = 50;

/// The maximum number of flips in the random walk of one pair. Each costs a simulation and up to two feasibility
/// queries.
pub const MCDC_MAX_WALK_LENGTH: usize = 16;
