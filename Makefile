# The targets require only Rust and Python. If the system's Z3 is missing or too old, its wheel is downloaded to target/.
PYTHON ?= python3
CARGO = $(PYTHON) scripts/with_z3.py cargo

.PHONY: demo test bench fuzz lint wheel

# Generates the boiler's suite.
demo:
	$(CARGO) run -- generate specs/boiler.ceg

test:
	$(CARGO) test $(ARGS)

# `make bench ARGS=plant` runs only the benchmarks whose name contains `plant`.
bench:
	@$(CARGO) bench --bench bench -- $(ARGS)

# `make fuzz ARGS='text -- -max_total_time=60 -close_fd_mask=3'` runs the target `text`. Requires cargo-fuzz.
fuzz:
	$(CARGO) fuzz run --fuzz-dir fuzz/.package --sanitizer none $(ARGS)

# Requires the tools in .ci/requirements.txt.
lint:
	cargo fmt --check
	$(CARGO) clippy --all-targets -- -D warnings
	ruff check .
	ruff format --check .
	mypy $$(git ls-files '*.py' ':!solver-tests')

# Builds a wheel that bundles the binary and Z3, in target/wheels. Requires maturin.
wheel: export CARGO_PROFILE_RELEASE_LTO ?= thin
wheel:
	$(PYTHON) scripts/build_wheel.py --release
