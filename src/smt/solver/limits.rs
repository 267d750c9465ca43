//! Resource limits for Z3. The primary limit is `rlimit`, which is deterministic; timeouts are the fallback.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::config::{
    DEFAULT_MAX_STEPS, MAX_FULL_LIMIT_FAILURES, MAX_INCONCLUSIVE_TIME, MAX_TIMEOUT_FACTOR, QUERY_RLIMIT, QUERY_TIMEOUT,
    REDUCED_LIMIT_FRACTION, TOTAL_TIMEOUT,
};

/// The limits of one run. Clones share the usage counters.
#[derive(Debug, Clone)]
pub struct ResourceLimits {
    factor: f64,
    /// The maximum length of a test sequence, and the maximum depth of a reachability search.
    max_steps: usize,
    start_time: Instant,
    counters: Arc<UsageCounters>,
}

#[derive(Debug, Default)]
struct UsageCounters {
    calls: AtomicU64,
    microseconds: AtomicU64,
    inconclusive_microseconds: AtomicU64,
}

/// The number and total duration of the Z3 queries so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    pub calls: u64,
    pub time: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct QueryLimit {
    pub rlimit: u32,
    pub timeout: Duration,
}

impl Default for ResourceLimits {
    fn default() -> ResourceLimits {
        ResourceLimits::new(1.0)
    }
}

impl ResourceLimits {
    pub const DEFAULT_MAX_STEPS: usize = DEFAULT_MAX_STEPS;

    /// Starts the total timeout now. `factor` multiplies the default limits.
    pub fn new(factor: f64) -> ResourceLimits {
        ResourceLimits {
            factor,
            max_steps: ResourceLimits::DEFAULT_MAX_STEPS,
            start_time: Instant::now(),
            counters: Arc::default(),
        }
    }

    pub fn with_max_steps(self, max_steps: usize) -> ResourceLimits {
        ResourceLimits { max_steps, ..self }
    }

    pub fn max_steps(&self) -> usize {
        self.max_steps
    }

    pub fn factor(&self) -> f64 {
        self.factor
    }

    pub fn get_usage(&self) -> Usage {
        let time = Duration::from_micros(self.counters.microseconds.load(Relaxed));
        Usage { calls: self.counters.calls.load(Relaxed), time }
    }

    /// Returns the limit of the next query of a solver that has returned unknown `unknown_count` times, or an error
    /// message if the total timeout has expired.
    pub(super) fn get_query_limit(&self, unknown_count: u32) -> Result<QueryLimit, String> {
        // A `factor` below 1 reduces only `rlimit`. Shorter timeouts would make results less deterministic.
        let scale_timeout = |time: Duration| time.mul_f64(self.factor.clamp(1.0, MAX_TIMEOUT_FACTOR));
        let get_fraction = |is_reduced: bool| if is_reduced { REDUCED_LIMIT_FRACTION } else { 1.0 };
        let inconclusive_time = Duration::from_micros(self.counters.inconclusive_microseconds.load(Relaxed));
        let total_timeout = scale_timeout(TOTAL_TIMEOUT);
        if self.start_time.elapsed() >= total_timeout {
            let timeout_seconds = total_timeout.as_secs_f64();
            return Err(format!("total solver timeout of {timeout_seconds} s exceeded (--budget {})", self.factor));
        }
        Ok(QueryLimit {
            rlimit: ((QUERY_RLIMIT * self.factor * get_fraction(unknown_count >= MAX_FULL_LIMIT_FAILURES)) as u32)
                .max(1),
            timeout: scale_timeout(QUERY_TIMEOUT)
                .mul_f64(get_fraction(inconclusive_time > scale_timeout(MAX_INCONCLUSIVE_TIME))),
        })
    }

    pub(super) fn record_query(&self, duration: Duration, is_inconclusive: bool) {
        let microseconds = duration.as_micros() as u64;
        self.counters.calls.fetch_add(1, Relaxed);
        self.counters.microseconds.fetch_add(microseconds, Relaxed);
        self.counters.inconclusive_microseconds.fetch_add(if is_inconclusive { microseconds } else { 0 }, Relaxed);
    }
}
