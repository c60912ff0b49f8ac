PYTHON ?= python3
BIN := .venv/bin
# Without cached bytecode, each of the many commands that the tests start compiles rubric anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint docs stance

# The example's patch is faulty on purpose, so a failed verdict is not a failed demo.
demo: .venv/installed
	@$(BIN)/rubric score corpus/example/before corpus/example/after \
		--task-file corpus/example/task.md --fail-on never

test: .venv/installed-test
	$(BIN)/rubric install typescript
	$(BIN)/pytest -q -n auto -rs

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/rubric rules --markdown > docs/rules.md

stance: .venv/installed
	$(BIN)/python -m pip install -q -e '.[train]'
	$(BIN)/python benchmarks/train_stance.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

.venv/installed-test: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[test]'
	@touch $@

.venv/installed-lint: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[test,lint]'
	@touch $@
