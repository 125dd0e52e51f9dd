# Needs Python 3.11 or later, Rust and make. Everything else is installed into .venv.
PYTHON ?= python3
PROFILE ?= quick
BIN := .venv/bin
export VIRTUAL_ENV := $(CURDIR)/.venv
export PYO3_PYTHON := $(VIRTUAL_ENV)/bin/python

.PHONY: demo test lint bench build
.NOTPARALLEL:

demo: .venv/group-demo build
	$(BIN)/python examples/demo/main.py

test: .venv/group-test build lint
	cargo test --locked --quiet
	cargo run --locked --quiet --example quickstart
	$(BIN)/python examples/demo/main.py > /dev/null
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4

lint: .venv/group-test build
	cargo fmt --check
	cargo clippy --locked --quiet --all-targets --features python -- --deny warnings
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest nns_rs._core

# One family: make bench FAMILY=moments
bench: PROFILE = release
bench: .venv/group-bench build
	$(BIN)/python benches/peers/run.py $(FAMILY)

build: .venv/group-demo
	$(BIN)/maturin develop --locked --quiet --profile $(PROFILE)

.venv/group-%: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --group $*
	touch $@
