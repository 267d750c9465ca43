//! Runs the command line in this process, on files in a temporary directory.

use std::fs;
use std::process::ExitCode;
use std::sync::LazyLock;

use tempfile::TempDir;

static DIRECTORY: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

/// Writes a temporary file, and returns its path.
pub fn write_file(name: &str, content: impl AsRef<[u8]>) -> String {
    let path = DIRECTORY.path().join(name);
    fs::write(&path, content).unwrap();
    path.display().to_string()
}

pub fn run_borgen(arguments: &[&str]) -> ExitCode {
    borgen::run_command_line(["borgen"].iter().chain(arguments))
}
