PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-postgres test-wheel lint lock bench

run: .venv/run.ready  ## Serve the API and the console; pass flags as ARGS="--port 9000"
	@$(BIN)/python -m longmemory $(ARGS)

test: .venv/dev.ready  ## Run the tests
	$(BIN)/python -m pytest -n auto $(ARGS)

test-postgres: .venv/dev.ready  ## Run the same tests on a throwaway PostgreSQL
	$(BIN)/python -m tests.postgres $(BIN)/python -m pytest -n auto $(ARGS)

test-wheel: .venv/dev.ready  ## Build the wheel, install it elsewhere and use it
	$(BIN)/python -m tests.wheel

lint: .venv/dev.ready  ## Check style, types, layers and migrations
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

bench: .venv/dev.ready  ## Run the benchmarks on the data sets in DATA
	$(BIN)/python -m benchmarks $(DATA) $(ARGS)

COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
lock: export PATH := $(BIN):$(PATH)
lock:  ## Pin what pyproject.toml asks for
	$(COMPILE) pyproject.toml --all-extras --group dev -o requirements/dev.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt -o requirements/run.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("LongMemory needs Python 3.11 or later." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/%.ready: requirements/%.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@
