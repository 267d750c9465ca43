//! External tools. Outside CI a test whose tool is missing prints `SKIPPED` and returns; with `CI=true` it fails.
//!
//! ```ignore
//! let Some(compiler) = tool::require_tool("cc") else { return };
//! ```

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;
use std::thread;

/// Returns the path of `program`, from `PATH`.
#[track_caller]
pub fn require_tool(program: &str) -> Option<PathBuf> {
    require_any_tool(&[program])
}

/// Returns the path of the first of `names` that is on `PATH`.
#[track_caller]
pub fn require_any_tool(names: &[&str]) -> Option<PathBuf> {
    let directories: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let files = names.iter().map(|name| format!("{name}{}", env::consts::EXE_SUFFIX));
    let tool_path = files
        .into_iter()
        .find_map(|file| directories.iter().map(|directory| directory.join(&file)).find(|path| path.is_file()));
    if tool_path.is_none() {
        report_missing_tool(&format!("`{}`", names[0]));
    }
    tool_path
}

/// Returns the path of a Python that can import all `modules`.
#[track_caller]
pub fn require_python(modules: &[&str]) -> Option<PathBuf> {
    let python = require_any_tool(&["python3", "python"])?;
    for module in modules {
        let imported = Command::new(&python).args(["-c", &format!("import {module}")]).output();
        if !imported.is_ok_and(|output| output.status.success()) {
            report_missing_tool(&format!("the Python module `{module}`"));
            return None;
        }
    }
    Some(python)
}

/// Returns `path` if it is a file, such as an installed Java library.
#[track_caller]
pub fn require_file(path: &str) -> Option<PathBuf> {
    let file_path = Some(PathBuf::from(path)).filter(|path| path.is_file());
    if file_path.is_none() {
        report_missing_tool(path);
    }
    file_path
}

#[track_caller]
fn report_missing_tool(tool: &str) {
    assert!(!env::var("CI").is_ok_and(|value| value == "true"), "{tool} is not installed, and CI skips no test");
    // Unlike `eprintln!`, this bypasses the harness's output capture.
    let test = thread::current().name().unwrap_or("a test").to_owned();
    writeln!(io::stderr(), "SKIPPED {test}: {tool} is not installed").expect("standard error is open");
}
