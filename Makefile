PYTHON ?= python3.11
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/workbench demo

test: lint
	$(BIN)/pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[neural,dev]'
	touch $@
