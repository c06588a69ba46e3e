PYTHON ?= python3.11
BIN := .venv/bin

.PHONY: demo test test-mtcore test-workbench lint

demo: .venv/installed
	$(BIN)/workbench demo

test: .venv/installed
	$(MAKE) --jobs=2 --output-sync --no-print-directory test-mtcore lint test-workbench

test-mtcore test-workbench: test-%: .venv/installed
	$(BIN)/pytest -p no:cacheprovider tests/$*

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[neural,dev]'
	touch $@
