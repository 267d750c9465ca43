//! Formatting constants of the SMT-LIB export.

/// The maximum length of an inlined expression. A longer one gets a `define-fun`, which bounds repetition and nesting
/// depth.
pub const MAX_INLINE_BYTES: usize = 160;

/// The minimum width of the number in a file name, so that the width is the same for up to 999 obligations.
pub const MIN_FILE_NUMBER_DIGITS: usize = 3;
