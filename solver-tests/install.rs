//! The selection of Z3 by `make`. `.ci/installs` tests the installations themselves.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::{get_repository_path, read_repository_file};
use crate::support::tool;

const LINUX: &str = "x86_64-unknown-linux-gnu";
const MSVC: &str = "x86_64-pc-windows-msvc";

/// Runs `with_z3.py` with mocks of pkg-config and rustc, on a command that prints the directory of the selected Z3. If
/// `has_pkg_config` is false, only a probe program linked to the system's Z3 reports its version.
fn choose_z3(system_version: Option<&str>, has_pkg_config: bool, host: &str, choice: &str) -> Option<CommandOutput> {
    let (python, directory) = (tool::require_python(&[])?, TestDirectory::new());
    let print_version = system_version.map_or("exit 1".to_owned(), |version| format!("echo {version}"));
    let rustc = format!(
        "if [ \"$1\" = -vV ]; then echo 'host: {host}'; exit; fi\nfor output; do :; done\ncp bin/probe \"$output\""
    );
    let pkg_config = if has_pkg_config { &print_version } else { "exit 1" };
    for (name, script) in [("rustc", &*rustc), ("probe", &print_version), ("pkg-config", pkg_config)] {
        let path = directory.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let script = read_repository_file("scripts/with_z3.py");
    let wheel_version = script.split("\nZ3_VERSION = \"").nth(1).unwrap().split('"').next().unwrap();
    directory.write(&format!("target/z3-{wheel_version}/z3/lib/libz3.so"), "");
    let mut command = directory.create_command(python);
    command.args([&get_repository_path("scripts/with_z3.py"), "sh", "-c", "echo ${Z3_LIBRARY_PATH_OVERRIDE:-system}"]);
    command.env("PATH", format!("{}:{}", directory.get_path("bin").display(), std::env::var("PATH").unwrap()));
    command.env("CARGO_TARGET_DIR", directory.get_path("target")).env("BORGEN_Z3", choice);
    Some(CommandOutput::capture(command.env_remove("Z3_LIBRARY_PATH_OVERRIDE").env_remove("CARGO_BUILD_TARGET")))
}

#[test]
fn the_wheel_is_used_if_the_system_z3_is_missing_or_older_than_the_crate_supports() {
    for (version, has_pkg_config, choice, expected) in [
        (Some("4.8.12.0"), true, "", "/z3/lib"),
        (Some("4.13.2"), false, "", "/z3/lib"),
        (None, false, "", "/z3/lib"),
        (Some("4.13.3.0"), true, "", "system"),
        (Some("5.0.0"), false, "", "system"),
        (Some("4.8.12.0"), true, "system", "system"),
        (Some("5.0.0"), true, "wheel", "/z3/lib"),
    ] {
        let Some(output) = choose_z3(version, has_pkg_config, LINUX, choice) else { return };
        output.assert_status(0).assert_stdout_contains(expected);
    }
}

#[test]
fn the_wheel_is_rejected_for_msvc() {
    let Some(output) = choose_z3(None, false, MSVC, "") else { return };
    output.assert_status(1).assert_stderr_contains("has no libz3.lib");
    choose_z3(Some("5.0.0"), false, MSVC, "").unwrap().assert_status(0).assert_stdout_contains("system");
}
