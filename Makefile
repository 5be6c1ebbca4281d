PYTHON ?= python3
BIN := .venv/bin

.PHONY: run train lint lock bench openapi sdk-python sdk-typescript
.PHONY: test test-postgres test-wheel test-platforms test-crashes test-openapi test-sdks
.PHONY: test-adapters

run: .venv/run.ready  ## Serve the API and the console; pass flags as ARGS="--port 9000"
	@$(BIN)/python -m longmemory $(ARGS)

test: .venv/dev.ready  ## Run the tests
	$(BIN)/python -m pytest -n auto --dist worksteal $(ARGS)

test-postgres: .venv/dev.ready  ## Run the same tests on a throwaway PostgreSQL
	$(BIN)/python -m tests.postgres $(BIN)/python -m pytest -n auto --dist worksteal $(ARGS)

test-wheel: .venv/dev.ready  ## Build the wheel, install it elsewhere and use it
	$(BIN)/python -m tests.wheel

PYTHONS := 3.11 3.12 3.13 3.14
PLATFORMS := x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin
test-platforms: export MACOSX_DEPLOYMENT_TARGET := 14.0
test-platforms: .venv/dev.ready  ## Check that the pinned dependencies need no compiler anywhere
	@set -e; for python in $(PYTHONS); do for platform in $(PLATFORMS); do \
		echo "Python $$python on $$platform"; \
		$(BIN)/uv pip compile --quiet pyproject.toml --all-extras -c requirements/dev.txt \
			--only-binary :all: --python-version $$python --python-platform $$platform >/dev/null; \
	done; done

ROUNDS ?= 200
test-crashes: .venv/dev.ready  ## Kill a busy server ROUNDS times, and check what it kept
	$(BIN)/python -m tests.maintenance.crashes $(ROUNDS)

lint: .venv/dev.ready  ## Check style, types, layers and migrations
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

train: .venv/dev.ready  ## Train the classifiers from training/examples
	$(BIN)/python -m pip install --quiet --disable-pip-version-check torch==2.13.0
	$(BIN)/python -m training

bench: .venv/dev.ready  ## Run the benchmarks on the data sets in DATA
	$(BIN)/python -m benchmarks $(DATA) $(ARGS)

DESCRIBE := $(BIN)/python manage.py spectacular --settings tests.settings --validate --fail-on-warn \
	--format openapi-json
openapi: .venv/dev.ready  ## Write openapi.json
	$(DESCRIBE) --file openapi.json

test-openapi: .venv/dev.ready  ## Check that openapi.json is current, and fuzz the server against it
	mkdir -p build && $(DESCRIBE) --file build/openapi.json
	diff -u openapi.json build/openapi.json || { echo "Run make openapi."; exit 1; }
	$(BIN)/python -m pytest tests/integrations/fuzz_schema.py

sdk-python: .venv/dev.ready  ## Generate the Python client's routes and models from openapi.json
	$(BIN)/python sdk/python/codegen/generate.py
	mkdir -p sdk/generated && ln -sfn ../python sdk/generated/python

sdk-typescript:  ## Generate and compile the TypeScript client, and pack it in dist/
	mkdir -p dist sdk/generated && ln -sfn ../typescript/src/generated sdk/generated/typescript
	cd sdk/typescript && npm ci --silent && npm pack --silent --pack-destination ../../dist

test-sdks: sdk-typescript .venv/dev.ready  ## Install both clients elsewhere, and use them
	$(BIN)/python -m pytest tests/integrations/run_sdks.py

test-adapters: sdk-python sdk/python/.venv/ready  ## Run the Python client with the real frameworks
	cd sdk/python && .venv/bin/mypy && .venv/bin/python -m pytest $(ARGS)

sdk/python/.venv/ready: requirements/adapters.txt | .venv/dev.ready
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --python $(@D) -r $< -e sdk/python
	@touch $@

COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
lock: export PATH := $(BIN):$(PATH)
lock:  ## Pin what pyproject.toml asks for
	$(COMPILE) pyproject.toml --all-extras --group dev -o requirements/dev.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt -o requirements/run.txt
	$(COMPILE) pyproject.toml sdk/python/pyproject.toml --all-extras \
		--group sdk/python/pyproject.toml:dev -c requirements/run.txt -o requirements/adapters.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("LongMemory needs Python 3.11 or later." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/%.ready: requirements/%.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@
