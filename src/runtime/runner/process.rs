//! A child process with bounded output. Dropping it kills the process and its descendants.

use std::future::pending;
use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::timeout;

use super::redaction::ELLIPSIS;

/// Maximum size of one response.
const MAX_OUTPUT_BYTES: usize = 4 << 20;
/// Size of the tail of standard error that is retained for a test.
const MAX_STDERR_BYTES: usize = 8 << 10;
/// How long to wait, after the process exits, for its descendants to close the inherited pipes.
const PIPE_CLOSE_TIMEOUT: Duration = Duration::from_millis(250);

#[derive(Debug, thiserror::Error)]
pub(super) enum ProcessError {
    #[error("timeout: no response within {0:?}, so the program was killed")]
    Timeout(Duration),
    #[error("the program printed more than the limit of {} MiB", MAX_OUTPUT_BYTES >> 20)]
    OutputLimit,
    #[error("cannot read the program's output or exit status: {0}")]
    Pipe(#[from] io::Error),
}

struct ProcessGroupGuard(Box<dyn ChildWrapper>);

impl Drop for ProcessGroupGuard {
    fn drop(&mut self) {
        // Fails if the process group is already empty.
        let _ = self.0.start_kill();
    }
}

struct StderrCapture {
    /// `None` after end of file.
    pipe: Option<ChildStderr>,
    tail: Vec<u8>,
    is_truncated: bool,
}

impl StderrCapture {
    async fn drain_pipe(&mut self) {
        while let Some(pipe) = &mut self.pipe {
            self.tail.reserve(MAX_STDERR_BYTES);
            if !pipe.read_buf(&mut self.tail).await.is_ok_and(|length| length > 0) {
                self.pipe = None;
            }
            self.truncate_tail();
        }
    }

    /// Reads the bytes that are in the pipe now. The async runtime may report them only after a later response on
    /// standard output, so this reads the non-blocking file descriptor directly.
    #[cfg(unix)]
    fn read_available(&mut self) {
        use std::io::Read;
        use std::os::fd::AsFd;

        if let Some(Ok(pipe)) = self.pipe.as_ref().map(|pipe| pipe.as_fd().try_clone_to_owned()) {
            // The read ends with `WouldBlock`, and keeps the bytes read until then.
            let _ = io::PipeReader::from(pipe).take(MAX_OUTPUT_BYTES as u64).read_to_end(&mut self.tail);
            self.truncate_tail();
        }
    }

    fn truncate_tail(&mut self) {
        if self.tail.len() > MAX_STDERR_BYTES {
            self.tail.drain(..self.tail.len() - MAX_STDERR_BYTES);
            self.is_truncated = true;
        }
    }

    /// Awaits `task` with the timeout `duration`, and drains the pipe meanwhile so that the process never blocks on it.
    async fn drain_during<T>(
        &mut self,
        duration: Duration,
        task: impl Future<Output = Result<T, ProcessError>>,
    ) -> Result<T, ProcessError> {
        let draining = async {
            self.drain_pipe().await;
            pending().await
        };
        let combined = async {
            tokio::select! { biased; never = draining => never, result = task => result }
        };
        let result = timeout(duration, combined).await.unwrap_or(Err(ProcessError::Timeout(duration)));
        // Standard error written before a response belongs to that response.
        #[cfg(unix)]
        self.read_available();
        result
    }
}

pub(super) struct Process {
    group: ProcessGroupGuard,
    stdin: Option<ChildStdin>,
    stdout: BufReader<ChildStdout>,
    stderr: StderrCapture,
}

/// Ignores write errors: a program need not read its input, and its exit status is more informative than a broken pipe.
async fn write_input(stdin: &mut Option<ChildStdin>, text: &str) {
    if let Some(pipe) = stdin {
        let _ = pipe.write_all(text.as_bytes()).await;
    }
}

fn check_output_size(output: &[u8]) -> Result<(), ProcessError> {
    if output.len() > MAX_OUTPUT_BYTES { Err(ProcessError::OutputLimit) } else { Ok(()) }
}

impl Process {
    pub fn spawn(program: &str, arguments: &[String], takes_input: bool) -> io::Result<Process> {
        let mut command = CommandWrap::with_new(program, |command| {
            command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped());
            command.stdin(if takes_input { Stdio::piped() } else { Stdio::null() });
        });
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let mut child = command.spawn()?;
        Ok(Process {
            stdin: child.stdin().take(),
            stdout: BufReader::new(child.stdout().take().expect("standard output is piped")),
            stderr: StderrCapture { pipe: child.stderr().take(), tail: Vec::new(), is_truncated: false },
            group: ProcessGroupGuard(child),
        })
    }

    /// Writes `request` and returns the next non-blank line, or `None` at end of file.
    pub async fn send_request(&mut self, request: &str, duration: Duration) -> Result<Option<Vec<u8>>, ProcessError> {
        let Process { stdin, stdout, stderr, .. } = self;
        let receive = async {
            let (mut line, mut bounded) = (Vec::new(), stdout.take(MAX_OUTPUT_BYTES as u64 + 1));
            while line.trim_ascii_end().is_empty() {
                line.clear();
                if bounded.read_until(b'\n', &mut line).await? == 0 {
                    break;
                }
            }
            if bounded.limit() == 0 { Err(ProcessError::OutputLimit) } else { Ok((!line.is_empty()).then_some(line)) }
        };
        let send = async {
            write_input(stdin, request).await;
            Ok(())
        };
        stderr.drain_during(duration, async { Ok(tokio::try_join!(send, receive)?.1) }).await
    }

    /// Whether non-blank output after the last response is already buffered.
    pub fn has_buffered_output(&self) -> bool {
        !self.stdout.buffer().trim_ascii().is_empty()
    }

    /// Writes `input`, closes standard input and waits for the process to exit. Appends the remaining output to
    /// `output`.
    pub async fn wait_for_exit(
        &mut self,
        input: &str,
        duration: Duration,
        output: &mut Vec<u8>,
    ) -> Result<ExitStatus, ProcessError> {
        let Process { group, stdin, stdout, stderr } = self;
        let mut read = async |output: &mut Vec<u8>| {
            while stdout.read_buf(output).await? > 0 {
                check_output_size(output)?;
            }
            Ok::<(), ProcessError>(())
        };
        let exit = async {
            let send = async {
                write_input(&mut stdin.take(), input).await;
                Ok(())
            };
            let transfer = async {
                tokio::try_join!(send, read(output))?;
                pending().await
            };
            // The wrapper's own `wait` would also wait for orphaned descendants.
            tokio::select! { error = transfer => error, status = group.0.inner_mut().wait() => Ok(status?) }
        };
        let status = stderr.drain_during(duration, exit).await?;
        let drain_pipes = async { tokio::join!(read(output), stderr.drain_pipe()).0 };
        timeout(PIPE_CLOSE_TIMEOUT, drain_pipes).await.unwrap_or(Ok(()))?;
        Ok(status)
    }

    /// Returns the tail of standard error since the last call of `clear_stderr`.
    pub fn get_stderr(&self) -> String {
        String::from_iter(self.stderr.is_truncated.then_some(ELLIPSIS)) + &String::from_utf8_lossy(&self.stderr.tail)
    }

    pub fn clear_stderr(&mut self) {
        self.stderr.tail.clear();
        self.stderr.is_truncated = false;
    }
}
