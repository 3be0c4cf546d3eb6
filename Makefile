PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test floors samples mutants evaluate fuzz bench

.venv/plain: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: .venv/plain
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# Some of the samples need a person, so `decide` ends with status 3.
demo: .venv/plain
	$(BIN)/ctt decide --brief corpus/samples/cases || test $$? -eq 3
	$(BIN)/ctt explain corpus/samples/cases/DDC-0001.txt
	$(BIN)/ctt decide --brief --policy RETAIL corpus/policy_samples/RETAIL || test $$? -eq 3

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto -ra

floors: .venv/dev
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear .venv/floors
	$(BIN)/uv pip install --quiet --python .venv/floors --resolution lowest-direct --editable '.[cluster,model]'
	$(BIN)/uv pip install --quiet --python .venv/floors --editable '.[dev]'
	.venv/floors/bin/pytest -n auto -ra

samples: .venv/plain
	rm -r corpus/samples
	$(BIN)/python -m corpus.samples corpus/samples

mutants: .venv/dev
	$(BIN)/python -m corpus.mutants

evaluate: .venv/dev
	$(BIN)/python -m corpus.evaluate

.venv/bench: .venv/dev
	$(BIN)/pip install --quiet --editable '.[bench]'
	touch $@

fuzz: .venv/bench
	for target in case prose rules letter; do $(BIN)/python -m corpus.fuzz $$target -max_total_time=600 || exit; done

bench: .venv/bench
	$(BIN)/python -m corpus.bench
