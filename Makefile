PYTHON ?= $(shell for p in python3.11 python3 python3.12 python3.13; do \
	$$p -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' 2>/dev/null && echo $$p && break; done)

# `make test-gpu VENV=FOLDER` uses a Tunedeck that is installed already, as from a bundle, and fetches no package for it.
VENV := .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest -n 2 --dist worksteal
INSTALLED := $(if $(filter command,$(origin VENV)),given-venv,.venv/installed)

# For `make test-quick`: the tests of single parts, without those that compile many models.
QUICK := tests/test_imports.py tests/test_manual.py tests/tui/test_parts.py \
	$(addprefix tests/protocol/test_,bounds.py jobfile.py matrix.py placing.py record_files.py replica.py) \
	$(addprefix tests/tuned/,compiler intake processes resources rules tvm_logs wire worker)
NOT_QUICK := $(addprefix intake/test_,exported_kinds formats runtime_operators torch_exports) \
	compiler/test_triton_kernels resources/test_gpu_leases worker/test_constructed worker/test_search

# For `make bundle`; docs/installing.md explains them. Only the command line sets them, as shells export such names.
FOLDER := bundle
PYTHON_VERSION :=
EXTRAS :=
CUDA := 13
HAVE :=

.PHONY: setup cuda-runtime system given-venv bundle demo test-quick test test-full test-gpu lint bench-packages bench bench-long bench-gpu soak screenshot

setup: $(INSTALLED)
	$(BIN)/tunedeck runtime install tvm-0.19
	@if nvidia-smi -L >/dev/null 2>&1; then $(BIN)/tunedeck runtime install tvm-0.19-cuda || \
		echo "Ansor and AutoTVM have no CUDA yet, for the reason above. Jobs for the CPU will work."; fi

cuda-runtime: $(INSTALLED)
	$(BIN)/tunedeck runtime install tvm-0.19-cuda

system:
	@test -n "$(PYTHON)" || { echo "Tunedeck needs Python 3.11, 3.12 or 3.13. Install one, or set PYTHON."; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || \
		{ echo "$(PYTHON) cannot make a venv. Install its venv module: apt install python3-venv"; exit 1; }
	@command -v $(CXX) >/dev/null || { echo "TVM links with g++, which is missing. Install it: apt install g++"; exit 1; }

.venv/installed: pyproject.toml constraints.txt | system
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -c constraints.txt -e '.[dev]'
	touch $@

given-venv:
	@test -x $(BIN)/tunedeck || { echo "VENV=$(VENV) has no bin/tunedeck. Name the folder that you installed in."; exit 1; }
	@$(BIN)/python -c 'import hypothesis, pytest, pytest_timeout' 2>/dev/null || \
		{ echo "VENV=$(VENV) lacks the tests' packages. Install from a bundle made with EXTRAS=dev."; exit 1; }

# A venv of its own, so that making a bundle does not first install torch.
.venv-bundle/installed: constraints.txt | system
	$(PYTHON) -m venv .venv-bundle
	.venv-bundle/bin/python -m pip install -q -c constraints.txt --upgrade pip packaging
	touch $@

bundle: .venv-bundle/installed
	@.venv-bundle/bin/python -m tools.make_bundle --folder="$(FOLDER)" --python-version="$(PYTHON_VERSION)" \
		--extras="$(EXTRAS)" --cuda="$(CUDA)" --have="$(HAVE)"

demo: setup
	$(BIN)/tunedeck demo

test-quick: setup
	$(PYTEST) -m "not full and not daemon" $(QUICK) $(NOT_QUICK:%=--ignore=tests/tuned/%.py)

test: setup
	$(PYTEST) -m "not full"

test-full: setup
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[tensorflow]'
	@# The second part runs even if the first fails, and shows the figures that its tests print.
	$(PYTEST) --ignore tests/full; first=$$?; $(PYTEST) -rPsfE tests/full && exit $$first

# Without TVM 0.19, as under ENGINE=metaschedule, the tests that need it are skipped.
test-gpu: $(if $(filter metaschedule,$(ENGINE)),$(INSTALLED),cuda-runtime)
	$(BIN)/python -m pytest -rs tests/gpu

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench-packages: setup
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[bench]'
	@# Its one other requirement is the package that sends its telemetry.
	$(BIN)/python -m pip install -q -c constraints.txt --no-deps openvino

bench: bench-packages
	$(BIN)/python -m tests.benchmarks

bench-long: bench-packages
	$(BIN)/python -m tests.benchmarks long

bench-gpu: $(if $(filter-out metaschedule,$(ENGINE)),cuda-runtime,$(INSTALLED))
	$(BIN)/python -m tests.benchmarks.gpu

soak: setup
	$(BIN)/python -m tests.benchmarks soak

screenshot: setup
	$(BIN)/python -m tests.screenshot
