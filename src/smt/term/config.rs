//! Tuning constants of the term store. They affect time and memory, not the meaning of a term.

/// The maximum number of addends in a linear form. A longer sum is interned as one term, so that a chain of additions
/// takes linear memory, not quadratic.
pub const MAX_ADDENDS: usize = 48;

/// A sum with at most this many addends is recomputed at each use, which costs about as much as a memo lookup.
pub const MAX_UNMEMOIZED_ADDENDS: usize = 4;
