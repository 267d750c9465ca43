//! Stack growth for deep recursion.

/// Calls `body`, on a new stack segment if the current one is nearly exhausted. Wraps each level of a recursion whose
/// depth depends on the input.
#[inline]
pub fn ensure_stack<T>(body: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 * 1024, 4 * 1024 * 1024, body)
}
