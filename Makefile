PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
DEV_INSTALLED := .venv/.dev-installed
BENCHMARKS := $(basename $(notdir $(wildcard tests/benchmarks/bench_*.py)))

CHARTER_DATA_DIR ?= $(CURDIR)/.data

.PHONY: run test lint bench faults dev

run: $(INSTALLED)
	CHARTER_DATA_DIR="$(CHARTER_DATA_DIR)" exec $(BIN)/charter serve --demo $(ARGS)

test: dev
	$(BIN)/pytest -n auto $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

bench: dev
	@for name in $(BENCHMARKS); do \
		echo "== $$name"; $(BIN)/python -m tests.benchmarks.$$name || failed=1; \
	done; test -z "$$failed"

faults: dev
	$(BIN)/pytest tests/faults -rP --show-capture=stdout $(ARGS)

dev: $(DEV_INSTALLED)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "Charter needs Python 3.11 or later. Name one: make PYTHON=python3.12 run"; exit 1; }
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check -c constraints.txt -e .
	@touch $@

$(DEV_INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check -c constraints.txt -e ".[dev]"
	@touch $@ $(INSTALLED)
