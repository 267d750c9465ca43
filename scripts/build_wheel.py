"""Builds a wheel that bundles borgen, Z3 and both licences. The arguments are passed to `maturin build`."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from pathlib import Path

from with_z3 import ROOT, build_wheel_environment

# Must match `license-files` in pyproject.toml.
Z3_LICENCE = ROOT / "LICENSE-Z3.txt"


def find_z3_licence() -> Path:
    """Returns the path of the licence in the Z3 sources of the `vendored` feature, since Z3's wheel has none."""
    metadata = subprocess.check_output(["cargo", "metadata", "--format-version=1", "--features=vendored"], cwd=ROOT)
    z3_package = next(package for package in json.loads(metadata)["packages"] if package["name"] == "z3-src")
    return Path(z3_package["manifest_path"]).parent / "z3" / "LICENSE.txt"


def main() -> int:
    if shutil.which("maturin") is None:
        sys.exit("error: maturin is not installed: pip install 'maturin[patchelf]'")
    shutil.copyfile(find_z3_licence(), Z3_LICENCE)
    try:
        return subprocess.call(["maturin", "build", "--locked", *sys.argv[1:]], cwd=ROOT, env=build_wheel_environment())
    finally:
        Z3_LICENCE.unlink()


if __name__ == "__main__":
    sys.exit(main())
