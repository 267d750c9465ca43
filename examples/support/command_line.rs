//! Runs `borgen` commands from an example. Cargo builds no binary for an example, so it starts a copy of itself.

use std::env;
use std::error::Error;
use std::process::{Command, ExitCode};

const CHILD_ARGUMENT: &str = "--as-borgen";

/// Runs the command and returns its exit status, if [`run_borgen`] started this process. Call it first in `main`.
pub fn run_if_child() -> Option<ExitCode> {
    (env::args_os().nth(1)? == CHILD_ARGUMENT).then(|| borgen::run_command_line(env::args_os().skip(1)))
}

/// Runs `borgen COMMAND --format json ARGUMENTS`, and returns the report, whatever the exit status.
pub fn run_borgen(command: &str, arguments: &[&str]) -> Result<serde_json::Value, Box<dyn Error>> {
    let mut child = Command::new(env::current_exe()?);
    let output = child.args([CHILD_ARGUMENT, command, "--format", "json"]).args(arguments).output()?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    Ok(serde_json::from_slice(&output.stdout).map_err(|_| format!("borgen {command} printed no report: {stderr}"))?)
}
