PYTHON ?= python3
VENV ?= .venv
# EXTRA=test-engines also installs and runs the PostgreSQL, Spark and browser tests.
EXTRA ?= test
# APRIORI_SQL_NEED_ALL=1 runs every test, and fails if an engine or a tool is missing.
ifdef APRIORI_SQL_NEED_ALL
MARKERS ?=
else ifeq ($(EXTRA),test-engines)
MARKERS ?= not slow
else
MARKERS ?= not engines and not slow
endif
BIN := $(VENV)/bin
QUIET := --quiet --disable-pip-version-check

.PHONY: demo test dbt lint macros bench

demo: $(VENV)/.has-xlsx
	$(BIN)/apriori-sql rules fixtures/orders.csv --tid order_id --item product \
		--min-support 0.02 --min-confidence 0.6 --format table

test: $(VENV)/.has-$(EXTRA)
	@# Precompile, so that subprocesses started by tests do not each compile the package.
	$(BIN)/python -m compileall -q apriori_sql
	$(BIN)/pytest -n 2 --dist loadgroup -m '$(MARKERS)' $(TESTS)

# dbt does not run on Python 3.15. Its optional parser is excluded: it downloads from GitHub.
dbt:
	$(MAKE) .venv-dbt/.has-xlsx VENV=.venv-dbt PYTHON=python3.14
	.venv-dbt/bin/pip install $(QUIET) --no-deps 'dbt-core>=1.12' dbt-duckdb
	.venv-dbt/bin/python -c "import importlib.metadata as m; print(*m.requires('dbt-core'), sep='\n')" \
		| grep -v experimental-parser \
		| .venv-dbt/bin/pip install $(QUIET) --no-warn-conflicts --requirement /dev/stdin

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

macros: $(VENV)/.has-xlsx
	$(BIN)/apriori-sql macros > sql/apriori.sql

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks $(SUITES)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Installs the package with the extra that the target names.
$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install $(QUIET) --editable '.[$*]'
	touch $@
