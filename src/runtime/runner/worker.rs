//! Runs tests from the queue on one process at a time.

use std::io;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::comparison::Responses;
use super::exit_code::describe_exit;
use super::outcome::{TestResult, Verdict};
use super::placeholder::LiteralMode;
use super::plan::Plan;
use super::process::{Process, ProcessError};
use super::program::Invocation;
use super::queue::Queue;
use crate::suite::file::{Cell, Test};

/// After its input is closed, a streaming program has the test timeout to exit. It is then killed, which is not an
/// error, and is assumed never to exit by itself: its later processes get only this timeout.
const SHORT_EXIT_TIMEOUT: Duration = Duration::from_millis(250);
const EXTRA_LINES_ERROR: &str =
    "the program printed more than one line for an input; its logs belong on standard error";

pub(super) struct Worker<'a> {
    pub plan: &'a Plan<'a>,
    pub invocation: &'a Invocation<'a>,
    pub queue: &'a Queue<'a>,
    pub timeout: Duration,
}

impl Worker<'_> {
    /// Returns an error only if the program has never started, so that no result is lost.
    pub async fn run_tests(self) -> io::Result<()> {
        let (mut idle_process, mut next_test) = (None, self.queue.pop_test());
        let mut exit_timeout = self.timeout;
        while let Some(index) = next_test {
            let (test, start) = (&self.plan.suite.tests[index], Instant::now());
            let mut process = match idle_process.take().map_or_else(|| self.spawn_process(test), Ok) {
                Ok(process) => process,
                Err(cause) if self.queue.has_started_program() => {
                    let problem = format!("the program could not be started again: {cause}");
                    self.queue.record_result(index, TestResult::new(Verdict::Error, Some(problem)));
                    next_test = self.queue.pop_test();
                    continue;
                }
                Err(cause) => return Err(cause),
            };
            self.queue.record_program_start();
            let responses = match self.invocation.stream {
                true => self.stream_steps(&mut process, test).await,
                false => self.run_single_step(&mut process, test).await,
            };
            let is_stream_open = self.invocation.stream && responses.error.is_none();
            let mut result = TestResult { duration: start.elapsed(), ..self.plan.check_responses(index, responses) };
            let is_reusable = is_stream_open && !self.plan.suite.sequences && !self.queue.should_stop_after(&result);
            next_test = if is_reusable { self.queue.pop_test() } else { None };
            // An error at process exit is attributed to the last test of that process.
            if is_stream_open
                && next_test.is_none()
                && let Some(error) = self.shut_down_process(&mut process, &mut exit_timeout).await
            {
                result.add_error(test.steps.len() - 1, error);
            }
            if result.verdict != Verdict::Passed {
                result.stderr = process.get_stderr();
                result.repro_command = self.invocation.format_repro_command(test, result.step, LiteralMode::Verbatim);
                result.redacted_repro_command =
                    self.invocation.format_repro_command(test, result.step, LiteralMode::Masked);
            }
            process.clear_stderr();
            self.queue.record_result(index, result);
            match next_test {
                Some(_) => idle_process = Some(process),
                None => next_test = self.queue.pop_test(),
            }
        }
        Ok(())
    }

    fn spawn_process(&self, test: &Test) -> io::Result<Process> {
        let arguments = self.invocation.render_arguments(test, LiteralMode::Verbatim).map_err(io::Error::other)?;
        Process::spawn(self.invocation.program, &arguments, self.invocation.uses_stdin)
    }

    async fn run_single_step(&self, process: &mut Process, test: &Test) -> Responses {
        let input =
            if self.invocation.uses_stdin { self.invocation.format_request(&test.steps[0]) } else { String::new() };
        let mut output = Vec::new();
        let exit_result =
            process.wait_for_exit(&input, self.timeout, &mut output).await.map_err(|error| error.to_string());
        match exit_result.and_then(|status| self.parse_exit(status, &output, &process.get_stderr())) {
            Ok(cells) => Responses { steps: vec![cells], error: None },
            Err(error) => Responses { steps: Vec::new(), error: Some(error) },
        }
    }

    fn parse_exit(&self, status: ExitStatus, output: &[u8], stderr: &str) -> Result<Vec<Cell>, String> {
        let redactor = &self.invocation.redactor;
        let Some((column, codes)) = self.invocation.exit_code else {
            return if status.success() {
                self.plan.parse_response(output, None, redactor)
            } else {
                Err(describe_exit(status))
            };
        };
        let value = codes.decode_status(status, stderr)?;
        let mut cells = self.plan.parse_response(output, Some(column), redactor)?;
        cells[column] = Cell::Bool(value);
        Ok(cells)
    }

    async fn stream_steps(&self, process: &mut Process, test: &Test) -> Responses {
        let mut responses = Responses::default();
        for step in &test.steps {
            let response = match process.send_request(&self.invocation.format_request(step), self.timeout).await {
                Ok(Some(line)) => match self.plan.parse_response(&line, None, &self.invocation.redactor) {
                    Ok(_) if process.has_buffered_output() => Err(EXTRA_LINES_ERROR.to_owned()),
                    response => response,
                },
                Ok(None) => Err(match process.wait_for_exit("", self.timeout, &mut Vec::new()).await {
                    Ok(status) => describe_exit(status) + " before it responded",
                    Err(_) => "the program closed its output before it responded".to_owned(),
                }),
                Err(error @ ProcessError::Timeout(_)) => Err(format!("{error}; does it flush each line?")),
                Err(error) => Err(error.to_string()),
            };
            match response {
                Ok(cells) => responses.steps.push(cells),
                Err(error) => return Responses { error: Some(error), ..responses },
            }
        }
        responses
    }

    /// Closes the input of a streaming `process` and waits for it to exit. Leftover output is an error, because
    /// responses were matched to the wrong tests.
    async fn shut_down_process(&self, process: &mut Process, exit_timeout: &mut Duration) -> Option<String> {
        let mut leftover = Vec::new();
        let exit_result = process.wait_for_exit("", *exit_timeout, &mut leftover).await;
        if let Err(ProcessError::Timeout(_)) = exit_result {
            *exit_timeout = SHORT_EXIT_TIMEOUT;
        }
        match exit_result {
            _ if !leftover.trim_ascii().is_empty() => Some(EXTRA_LINES_ERROR.to_owned()),
            Ok(status) if !status.success() => Some(describe_exit(status) + " after its last response"),
            _ => None,
        }
    }
}
