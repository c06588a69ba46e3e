PYTHON ?= python3.11
BIN := .venv/bin

.PHONY: demo test test-mtcore test-workbench test-search lint

demo: .venv/installed
	$(BIN)/workbench demo

test: .venv/installed
	$(MAKE) --jobs=2 --output-sync --no-print-directory test-mtcore lint test-workbench test-search

# The search's tests stand apart, so that both jobs end at about the same time.
test-mtcore: TESTS = tests/mtcore --ignore tests/mtcore/test_decoder.py
test-search: TESTS = tests/mtcore/test_decoder.py
test-workbench: TESTS = tests/workbench
test-mtcore test-search test-workbench: .venv/installed
	$(BIN)/pytest -p no:cacheprovider $(TESTS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[neural,dev]'
	touch $@
