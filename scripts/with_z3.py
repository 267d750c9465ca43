"""Runs a command in an environment that links to Z3: the system's if it is recent enough, else that of Z3's wheel.

python3 scripts/with_z3.py cargo test
BORGEN_Z3=wheel python3 scripts/with_z3.py cargo test     # always the wheel's
BORGEN_Z3=system python3 scripts/with_z3.py cargo test    # the system's, of any version
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

Z3_VERSION = "5.5.0"
# The oldest version that the z3 crate supports: MIN_SUPPORTED in version.rs of z3-sys.
MIN_SYSTEM_VERSION = (4, 13, 3)
ROOT = Path(__file__).resolve().parent.parent
BUILD_DIRECTORY = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
VERSION_PROBE_SOURCE = """
extern "C" { fn Z3_get_version(major: *mut u32, minor: *mut u32, build: *mut u32, revision: *mut u32); }
fn main() {
    let (mut major, mut minor, mut build, mut revision) = (0, 0, 0, 0);
    unsafe { Z3_get_version(&mut major, &mut minor, &mut build, &mut revision) };
    println!("{major}.{minor}.{build}");
}
"""


def read_output(*command: str, stdin: str = "") -> str:
    """Returns the command's standard output, or an empty string if it is not installed or fails."""
    try:
        return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return ""


def is_msvc_target() -> bool:
    host = re.search(r"^host: (.*)$", read_output("rustc", "-vV"), re.MULTILINE)
    return os.environ.get("CARGO_BUILD_TARGET", host[1] if host else "").endswith("-msvc")


def get_system_version() -> tuple[int, ...]:
    """Returns the version of the Z3 that cargo would link to by default, or an empty tuple if there is none."""
    version = read_output("pkg-config", "--modversion", "z3")
    if not version:
        with tempfile.TemporaryDirectory() as directory:
            probe = str(Path(directory, "probe.exe"))
            read_output(
                "rustc", "-", "-l", "libz3" if is_msvc_target() else "z3", "-o", probe, stdin=VERSION_PROBE_SOURCE
            )
            version = read_output(probe)
    return tuple(int(part) for part in re.findall(r"\d+", version))


def fetch_wheel() -> Path:
    """Downloads the wheel unless it is cached, and returns the directory of its library."""
    wheel_directory = BUILD_DIRECTORY / f"z3-{Z3_VERSION}"
    if not wheel_directory.is_dir():
        print(f"Fetching Z3 {Z3_VERSION} into {wheel_directory}", file=sys.stderr)
        BUILD_DIRECTORY.mkdir(parents=True, exist_ok=True)
        # Renamed atomically on completion, so that an interrupted download is never used as the cache.
        with tempfile.TemporaryDirectory(dir=BUILD_DIRECTORY) as directory:
            download_directory = Path(directory, "z3")
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:"]
            if subprocess.call([*pip, "--target", str(download_directory), f"z3-solver=={Z3_VERSION}"]) != 0:
                sys.exit(
                    "error: pip could not fetch Z3; install pip or a recent Z3, "
                    "or set BORGEN_Z3=system to use an older one (see docs/install.md)"
                )
            download_directory.rename(wheel_directory)
    return wheel_directory / "z3" / "lib"


def build_wheel_environment() -> dict[str, str]:
    if is_msvc_target():
        sys.exit(
            "error: Z3's wheel has no libz3.lib, which the MSVC linker needs; set Z3_LIBRARY_PATH_OVERRIDE to a "
            "directory that has libz3.lib, and put libz3.dll on PATH (see docs/install.md)"
        )
    overrides = {
        "Z3_NO_PKG_CONFIG": "1",
        "Z3_SYS_Z3_VERSION": Z3_VERSION,
        "Z3_LIBRARY_PATH_OVERRIDE": str(fetch_wheel()),
    }
    return {**os.environ, **overrides}


def main() -> int:
    z3_source = os.environ.get("BORGEN_Z3", "")
    if len(sys.argv) < 2 or z3_source not in ("", "system", "wheel"):
        sys.exit("usage: [BORGEN_Z3=system|wheel] with_z3.py COMMAND...")
    if shutil.which(sys.argv[1]) is None:
        sys.exit(f"error: `{sys.argv[1]}` is not installed")
    has_override = "Z3_LIBRARY_PATH_OVERRIDE" in os.environ
    use_wheel = z3_source == "wheel" or not (
        z3_source == "system" or has_override or get_system_version() >= MIN_SYSTEM_VERSION
    )
    try:
        return subprocess.call(sys.argv[1:], env=build_wheel_environment() if use_wheel else None)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
