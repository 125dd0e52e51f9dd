# Needs Python 3.11 or later, Rust and make. Everything else is installed into .venv.
PYTHON ?= python3
PROFILE ?= quick
BIN := .venv/bin
export VIRTUAL_ENV := $(CURDIR)/.venv
export PYO3_PYTHON := $(VIRTUAL_ENV)/bin/python

.PHONY: demo test lint fuzz bench sweep docs installs oldest crate build
.NOTPARALLEL:

demo: .venv/group-demo build
	$(BIN)/python examples/demo/main.py

test: .venv/group-test build lint
	cargo test --locked --quiet
	cargo run --locked --quiet --example quickstart
	$(BIN)/python examples/demo/main.py > /dev/null
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadgroup

lint: .venv/group-test build
	cargo fmt --check
	cargo clippy --locked --quiet --all-targets --features python -- --deny warnings
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest nns_rs._core

# The hard-input sweep with forty times as many random cases.
fuzz: .venv/group-test build
	$(BIN)/pytest --quiet --numprocesses auto --hypothesis-profile long tests/sweeps -k arbitrary

# One family: make bench FAMILY=moments
bench: PROFILE = release
bench: .venv/group-bench build
	$(BIN)/python benches/peers/run.py $(FAMILY)

sweep: PROFILE = release
sweep: .venv/group-bench build
	$(BIN)/python benches/peers/sweep.py $(FAMILY)

# Redraws the guides' pictures, and writes the manual to site/.
docs: .venv/group-docs build
	$(BIN)/python scripts/draw_pictures.py
	$(BIN)/mkdocs build --strict --quiet

# Runs the demo outside the checkout: from a wheel, from the sdist, and from the last commit.
installs: .venv/group-demo
	$(BIN)/python scripts/try_installs.py

# Runs the tests on the oldest NumPy that we support. Give it the oldest Python: make oldest PYTHON=python3.11
oldest: .venv/group-demo
	$(BIN)/python scripts/try_installs.py --oldest $(PYTHON)

crate:
	RUSTDOCFLAGS="--deny warnings" cargo doc --locked --no-deps
	cargo package --locked
	! cargo tree --locked --edges normal | grep pyo3

accuracy: .venv/group-bench build
	$(BIN)/python benches/accuracy/ensembles.py
	$(BIN)/python benches/accuracy/forecast.py

build: .venv/group-demo
	$(BIN)/maturin develop --locked --quiet --profile $(PROFILE)

.venv/group-%: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --group $*
	touch $@
