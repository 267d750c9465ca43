//! Runs programs in a temporary directory, and asserts on their output.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// A temporary directory, removed when dropped.
pub struct TestDirectory(TempDir);

impl TestDirectory {
    pub fn new() -> TestDirectory {
        TestDirectory(TempDir::new().expect("a temporary directory"))
    }

    pub fn get_root(&self) -> &Path {
        self.0.path()
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.get_root().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.get_path(name);
        fs::create_dir_all(path.parent().expect("the path has a parent")).expect("a writable directory");
        fs::write(&path, content).expect("a writable file");
        path
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.get_path(name)).unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
    }

    /// Returns a command for `program` with this working directory.
    pub fn create_command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.get_root()).env_remove("CLICOLOR_FORCE");
        // Keeps the checksums of outputs out of the user's own state directory.
        // Only integration tests, which alone start borgen, have this variable.
        command.envs(option_env!("CARGO_TARGET_TMPDIR").map(|directory| ("XDG_STATE_HOME", directory)));
        command
    }
}

/// The exit status and the output of a process.
#[derive(Debug)]
pub struct CommandOutput {
    /// `None` if a signal terminated the process.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for CommandOutput {
    fn from(output: Output) -> CommandOutput {
        let decode = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        CommandOutput { status: output.status.code(), stdout: decode(&output.stdout), stderr: decode(&output.stderr) }
    }
}

impl CommandOutput {
    #[track_caller]
    pub fn capture(command: &mut Command) -> CommandOutput {
        command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}")).into()
    }

    #[track_caller]
    pub fn assert_status(self, expected: i32) -> CommandOutput {
        assert_eq!(self.status, Some(expected), "\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output contains `text`.
    #[track_caller]
    pub fn assert_stdout_contains(self, text: &str) -> CommandOutput {
        assert!(self.stdout.contains(text), "`{text}` is not in stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard error contains `text`.
    #[track_caller]
    pub fn assert_stderr_contains(self, text: &str) -> CommandOutput {
        assert!(self.stderr.contains(text), "`{text}` is not in stderr:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn parse_json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}", self.stdout))
    }
}
