PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint test-web bench fuzz

# make run SOURCE=~/data/my-dataset ARGS="--port 8600"
run: .venv/installed
	$(BIN)/python -m episode_browser $(if $(SOURCE),"$(SOURCE)") $(ARGS)

# Each worker starts on its own stretch of the tests, so they share fixtures and seldom all drive a browser at once.
test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses logical --maxprocesses 8 --dist worksteal $(ARGS)

# These two also need Node.js 20 or later.
lint: .venv/installed-dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	npm run --silent lint

test-web: node_modules
	npm test

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

fuzz: .venv/installed-dev
	$(BIN)/python -m pip install --quiet atheris
	$(BIN)/python -m tests.fuzz $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or later is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch .venv/installed $@

node_modules: package-lock.json
	npm ci --silent
	@touch $@
