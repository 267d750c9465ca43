//! Executes the tests of a plan on a pool of program processes.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use tokio::sync::Notify;

use super::error::RunError;
use super::outcome::Run;
use super::placeholder::LiteralMode;
use super::plan::Plan;
use super::program::{Invocation, Program};
use super::queue::Queue;
use super::worker::Worker;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The timeout for each test, or for each step of a sequence.
    pub timeout: Duration,
    /// Maximum number of concurrent processes.
    pub jobs: NonZeroUsize,
    /// Whether to stop starting tests after the first that does not pass.
    pub fail_fast: bool,
    pub interrupt: Option<&'a Interrupt>,
    /// Called after each test.
    pub progress: &'a dyn Fn(),
}

impl Default for Options<'_> {
    fn default() -> Self {
        let timeout = Duration::from_secs(10);
        Options { timeout, jobs: NonZeroUsize::MIN, fail_fast: false, interrupt: None, progress: &|| {} }
    }
}

/// Cancels a run from another thread. Programs run in their own process groups, so they do not receive Ctrl-C.
#[derive(Debug, Default)]
pub struct Interrupt(Notify);

impl Interrupt {
    /// Makes [`Plan::run_tests`] kill every process and return the results so far.
    pub fn request_stop(&self) {
        self.0.notify_one();
    }
}

impl Plan<'_> {
    /// Runs the tests. Once `program` has started, its failures are reported as test results, not as an `Err`.
    pub fn run_tests(&self, program: &Program, options: Options<'_>) -> Result<Run<'_>, RunError> {
        let _span = tracing::info_span!("run", tests = self.suite.tests.len()).entered();
        let (invocation, start) = (Invocation::new(self, program).map_err(RunError::Usage)?, Instant::now());
        let queue = Queue::new(self, options.fail_fast, options.progress);
        let pending = queue.list_pending();
        // An invalid placeholder is a usage error, not a test failure.
        for test in pending.iter().map(|&test| &self.suite.tests[test]) {
            invocation
                .render_arguments(test, LiteralMode::Verbatim)
                .map_err(|message| RunError::Usage(format!("{}: {message}", test.id)))?;
        }
        let workers = (0..options.jobs.get().min(pending.len())).map(|_| {
            Worker { plan: self, invocation: &invocation, queue: &queue, timeout: options.timeout }.run_tests()
        });
        let default_interrupt = Interrupt::default();
        let interrupt = options.interrupt.unwrap_or(&default_interrupt);
        let make_start_error = |cause| RunError::Start { program: invocation.program.to_owned(), cause };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(make_start_error)?;
        let is_interrupted = runtime.block_on(async {
            tokio::select! {
                biased;
                () = interrupt.0.notified() => Ok(true),
                result = try_join_all(workers) => result.map(|_| false).map_err(make_start_error),
            }
        })?;

        let results =
            queue.into_results(if is_interrupted { "the run was interrupted" } else { "an earlier test did not pass" });
        let unused = invocation.list_unused_inputs().join(", ");
        let remark = (!unused.is_empty()).then(|| format!("no placeholder gives the program {unused}"));
        let run = Run::new(self, results, remark.into_iter().collect());
        Ok(Run { duration: start.elapsed(), is_interrupted, redactor: invocation.redactor, ..run })
    }
}
