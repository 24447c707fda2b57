PYTHON ?= python3
BIN := .venv/bin
PIP_OPTIONS ?=
INSTALL := $(BIN)/pip install --quiet $(PIP_OPTIONS) --constraint constraints.txt --editable
# Further options for `ncdb benchmark` and `ncdb download`, such as --mirror ADDRESS.
DOWNLOAD_OPTIONS ?=
# The commit that `make benchmark` is timed against: version 0.2.0.
RELEASE ?= eb4c7c2
# A process for each core, with one thread each. A file's tests stay together, for their fixtures.
PYTEST = OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile
# With no hub and no cache, so that a test which needs a download fails until it is marked slow.
QUICK = HF_HUB_OFFLINE=1 HF_HUB_CACHE=.venv/no-models $(PYTEST) -m 'not slow'

.PHONY: install demo reproduce quick lowest test lint benchmark

install: .venv/installed

demo: .venv/installed
	$(BIN)/ncdb demo

reproduce: .venv/installed
	$(BIN)/ncdb benchmark $(DOWNLOAD_OPTIONS)
	$(BIN)/ncdb download en280 $(DOWNLOAD_OPTIONS)
	$(BIN)/ncdb load --ratings data/en280/ratings.tsv --corpus data/en280/sentences.tsv.gz --max-sequences 10
	$(BIN)/ncdb methods
	$(BIN)/ncdb report

quick: .venv/installed-dev
	$(QUICK)

# The quick tests, against the lowest versions that pyproject.toml allows.
lowest: BIN := .venv-lowest/bin
lowest:
	$(PYTHON) -m venv .venv-lowest
	$(BIN)/python tests/lowest.py > .venv-lowest/constraints.txt
	$(BIN)/pip install --quiet --constraint .venv-lowest/constraints.txt --editable '.[dev]'
	$(QUICK)

test: .venv/installed-dev
	$(PYTEST)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint --processes 0 sql

# make benchmark DATA=../shared/data
benchmark: .venv/installed-benchmark
	$(BIN)/python -m benchmarks.against_release $(RELEASE) $(or $(DATA),$(error Set DATA))
	$(BIN)/python -m benchmarks.precision $(DATA)
	$(BIN)/python -m benchmarks.scale $(DATA) data/scale
	$(BIN)/python -m benchmarks.speed $(DATA)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[$*]'
	touch $@ .venv/installed
