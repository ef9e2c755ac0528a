PYTHON ?= $(shell for p in python3.11 python3 python3.12 python3.13; do \
	$$p -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin

.PHONY: setup system demo test test-full test-gpu lint bench soak screenshot

setup: .venv/installed
	$(BIN)/tunedeck runtime install tvm-0.19

system:
	@test -n "$(PYTHON)" || { echo "Tunedeck needs Python 3.11, 3.12 or 3.13. Install one, or set PYTHON."; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || \
		{ echo "$(PYTHON) cannot make a venv. Install its venv module: apt install python3-venv"; exit 1; }
	@command -v $(CXX) >/dev/null || { echo "TVM links with g++, which is missing. Install it: apt install g++"; exit 1; }

.venv/installed: pyproject.toml constraints.txt | system
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -c constraints.txt -e '.[dev]'
	touch $@

demo: setup
	$(BIN)/tunedeck demo

test: setup
	$(BIN)/pytest -n 2 --dist worksteal -m "not full"

test-full: setup
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[tensorflow]'
	$(BIN)/pytest -n 2 --dist worksteal --ignore tests/full
	$(BIN)/pytest -s tests/full

test-gpu: setup
	$(BIN)/pytest -rs tests/gpu

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: setup
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[bench]'
	$(BIN)/python -m tests.benchmarks

soak: setup
	$(BIN)/python -m tests.benchmarks soak

screenshot: setup
	$(BIN)/python -m tests.screenshot
