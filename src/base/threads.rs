//! Thread pool selection.

use std::num::NonZeroUsize;

/// Runs `task` in a pool of `jobs` threads. Uses the global pool if `jobs` is `None` or the pool cannot be created,
/// since no result depends on the thread count.
pub fn run_in_thread_pool<T: Send>(jobs: Option<NonZeroUsize>, task: impl FnOnce() -> T + Send) -> T {
    match jobs.and_then(|jobs| rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).build().ok()) {
        Some(pool) => pool.install(task),
        None => task(),
    }
}
