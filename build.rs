//! Fails with a clear error if Z3 cannot be linked, and sets the rpath for a Z3 outside the system directories.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=Z3_LIBRARY_PATH_OVERRIDE");
    if let Ok(directory) = env::var("Z3_LIBRARY_PATH_OVERRIDE") {
        if env::var_os("CARGO_CFG_UNIX").is_some() {
            println!("cargo::rustc-link-arg=-Wl,-rpath,{directory}");
        } else if is_msvc_target() && needs_installed_z3() && !Path::new(&directory).join("libz3.lib").is_file() {
            println!(
                "cargo::error=Z3_LIBRARY_PATH_OVERRIDE is {directory}, which has no libz3.lib. The MSVC linker needs it, \
                 and Z3's wheel does not have it."
            );
        }
    } else if needs_installed_z3() && !has_pkg_config_entry() && !can_link_z3() {
        let hint = if is_msvc_target() {
            "set Z3_LIBRARY_PATH_OVERRIDE to a directory that has libz3.lib, or build"
        } else {
            "install it (`apt install libz3-dev`, `dnf install z3-devel` or `brew install z3 pkgconf`), or build with \
             `make`, which fetches it, or"
        };
        println!("cargo::error=Z3 was not found: {hint} with `--features vendored`.");
    }
}

fn is_msvc_target() -> bool {
    env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|environment| environment == "msvc")
}

fn needs_installed_z3() -> bool {
    env::var_os("CARGO_FEATURE_VENDORED").is_none() && env::var_os("DOCS_RS").is_none()
}

fn has_pkg_config_entry() -> bool {
    pkg_config::Config::new().cargo_metadata(false).probe("z3").is_ok()
}

/// Returns whether an empty program links to Z3 with this build's compiler, linker and flags.
fn can_link_z3() -> bool {
    let get_variable = |name: &str| env::var(name).unwrap_or_default();
    let directory = PathBuf::from(get_variable("OUT_DIR"));
    let library = if is_msvc_target() { "libz3" } else { "z3" };
    fs::write(directory.join("probe.rs"), "fn main() {}").expect("the build directory is writable");
    let mut rustc = Command::new(get_variable("RUSTC"));
    rustc.arg(directory.join("probe.rs")).arg("--out-dir").arg(&directory);
    rustc.args(["--target", &get_variable("TARGET"), "-l", library]);
    rustc.args(get_variable("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.output().is_ok_and(|output| output.status.success())
}
