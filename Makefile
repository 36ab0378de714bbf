PYTHON ?= python3
BIN := .venv/bin

.PHONY: serve test lint bench faults

serve: .venv/base
	$(BIN)/allelebase serve $(ARGS)

test: .venv/test
	$(BIN)/pytest -n auto $(ARGS)

lint: .venv/test .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/test .venv/bench
	$(BIN)/python -m benchmarks $(ARGS)

faults: .venv/test
	$(BIN)/python -m tests.faults $(ARGS)

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable .
	touch $@

.venv/test .venv/lint .venv/bench: .venv/%: .venv/base
	$(BIN)/pip install --quiet --no-compile --editable ".[$*]"
	touch $@
