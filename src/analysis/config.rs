//! Tuning constants of spec analysis. They bound the time taken and the size of a report.

/// The fraction of the budget that `generate` spends on defects that it only prints as warnings.
pub const NONFATAL_BUDGET_FACTOR: f64 = 0.05;

/// The minimum number of goals that are decided in parallel.
pub const MIN_PARALLEL_GOALS: usize = 1_000;

/// The maximum number of rules that one overlap query covers. A larger `cases` gets one query for each rule, since a
/// rule's own bounds then simplify most other conditions to constants.
pub const MAX_RULES_PER_QUERY: usize = 60;

/// The maximum number of overlaps that are reported for one `cases`.
pub const MAX_OVERLAPS: usize = 12;

/// The maximum number of redundant conditions that are removed from one decision. Each costs a query about the whole
/// decision.
pub const MAX_REDUNDANT_CONDITIONS: usize = 10;

/// The maximum number of candidate inputs in the refinement loop of the dead-end check.
pub const MAX_DEAD_END_REFINEMENTS: usize = 8;

/// The number of refinement rounds for `plausible` conditions before the quantified query.
pub const INITIAL_PLAUSIBLE_REFINEMENTS: usize = 4;

/// The number of further rounds if the quantified query is undecided.
pub const FALLBACK_PLAUSIBLE_REFINEMENTS: usize = 28;

/// The maximum number of states in the subset construction for one `safety` requirement.
pub const MAX_MONITOR_STATES: usize = 1_000;

/// The maximum number of conflicts in one finding.
pub const MAX_CONFLICTS: usize = 8;

/// The maximum recursion depth when a conflict is split into the alternatives of an `or`.
pub const MAX_SPLIT_DEPTH: u32 = 3;

/// The maximum number of paths from a node to the results that are examined for one finding.
pub const MAX_PATHS: usize = 24;

/// The maximum number of witnesses in one finding.
pub const MAX_WITNESSES: usize = 6;

/// The maximum number of term evaluations for the region of one input: breakpoints times terms.
pub const MAX_REGION_EVALUATIONS: usize = 20_000_000;

/// The maximum number of inputs that are tried for the region of one witness.
pub const MAX_REGION_INPUTS: usize = 4;

/// The maximum number of repeated causes that a `non-singular` message names.
pub const MAX_NAMED_CAUSES: usize = 4;

/// The maximum number of text lines for the steps of one witness.
pub const MAX_SEQUENCE_LINES: usize = 20;

/// The maximum depth at which a trace expands a reference. A deeper definition gets a tree of its own.
pub const MAX_EXPANSION_DEPTH: usize = 12;

/// The maximum indentation of a trace line.
pub const MAX_INDENT_LEVELS: usize = 40;
