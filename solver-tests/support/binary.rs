//! Runs the `borgen` binary as a user would.

use std::process::Command;

use super::command::{CommandOutput, TestDirectory};

impl TestDirectory {
    pub fn create_borgen_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.create_command(env!("CARGO_BIN_EXE_borgen"));
        command.args(arguments);
        command
    }

    pub fn run_borgen(&self, arguments: &[&str]) -> CommandOutput {
        self.run_borgen_with_input(arguments, "")
    }

    pub fn run_borgen_with_input(&self, arguments: &[&str], input: impl Into<Vec<u8>>) -> CommandOutput {
        let mut command = assert_cmd::Command::from_std(self.create_borgen_command(arguments));
        command.write_stdin(input).output().expect("borgen starts").into()
    }
}

/// Runs `borgen` in an empty directory.
pub fn run_borgen(arguments: &[&str]) -> CommandOutput {
    TestDirectory::new().run_borgen(arguments)
}
