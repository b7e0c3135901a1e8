# Each target sets up what it needs in .venv. To choose the interpreter: make test PYTHON=python3.12
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
PYTEST_ARGS ?= -n 3 --dist worksteal
BIN := .venv/bin

# On a slow disk, flushes take half of the tests' time. So their files go to memory, where that has room and can run programs.
IN_MEMORY = $(shell findmnt -bnro AVAIL,OPTIONS /dev/shm 2>/dev/null | awk '$$1 > 4e9 && !/noexec/ {print "TMPDIR=/dev/shm"; exit}')
PYTEST = $(if $(TMPDIR),,$(IN_MEMORY)) $(BIN)/pytest $(PYTEST_ARGS)

# Kills at every write, faults and outages, slow repositories, histories of several changes, the repair cases on MariaDB
# and ClickHouse, `cascade check` on GitLab and Gitea, and moved tables on real input.
LONG_TESTS := $(addprefix tests/reconcile/test_,crashes.py faults.py outages.py side_by_side.py) \
	$(addprefix tests/reconcile/test_,any_history.py following.py move_histories.py merges.py) \
	$(addprefix tests/forge/test_,fronts.py contract.py gitea.py) tests/catalog/test_writer_faults.py tests/warehouses \
	tests/check/test_stack_rules.py tests/end_to_end/test_moved_tables.py

# Patches confirmed by the tools whose files they edit. The others take too long to install for CI.
QUICK_TOOL_TESTS := $(addprefix tests/real_tools/test_,airflow.py lookml.py migrations.py)

# The release that DataHub's ingestion extras pin, compiled as they have it.
PINNED_SQLGLOT := sqlglot[c]==30.12.0
SQL_TESTS := $(addprefix tests/repair/test_,cases.py dialects.py expressions.py proof.py) tests/execution

# For the end-to-end test and the real tools. Each has an environment of its own, as at a company, so that its pins do not bind Cascade.
# dbt 1.12 does not install without access to GitHub.
dbt_PACKAGES := 'dbt-core<1.12' dbt-postgres dbt-duckdb
dlt_PACKAGES := 'dlt[duckdb]'
ingestion_PACKAGES := 'acryl-datahub[dbt,lookml,postgres]>=1.7.0.16'
airflow_PACKAGES := 'apache-airflow>=3.1' apache-airflow-providers-common-sql
migrations_PACKAGES := alembic django 'psycopg[binary]'
sqlmesh_PACKAGES := 'sqlmesh==0.236.*'
frames_PACKAGES := polars pyarrow pandas duckdb feast nbformat nbclient ipykernel jupysql duckdb-engine
spark_PACKAGES := pyspark duckdb
dataform_PACKAGES := @dataform/cli@3.0.69 @dataform/core@3.0.62
cube_PACKAGES := @cubejs-backend/schema-compiler@1.7.43

export PATH := $(CURDIR)/$(BIN):$(PATH)
export DATAHUB_TELEMETRY_ENABLED := false
# Many container images set it, and each process that a test starts would then compile Cascade again.
unexport PYTHONDONTWRITEBYTECODE

# uv is much quicker, but only pip knows of a mirror in pip's own settings.
install_into = $(BIN)/uv pip install --quiet --compile-bytecode --python $(1)/bin/python $(2) \
	|| $(1)/bin/python -m pip install --quiet $(2)
install = $(call install_into,.venv,$(1))

.PHONY: demo test test-long test-real-tools test-pinned-sqlglot lint format wheel-check setup setup-end-to-end

demo: .venv/run.stamp
	$(BIN)/cascade demo

test: setup setup-end-to-end
	$(PYTEST) $(addprefix --ignore ,$(LONG_TESTS) tests/real_tools)

test-long: setup setup-end-to-end .venv/airflow.stamp .venv/migrations.stamp
	$(PYTEST) $(LONG_TESTS) $(QUICK_TOOL_TESTS)

# Also needs Node.js and Java 17.
test-real-tools: setup setup-end-to-end $(patsubst %,.venv/%.stamp,airflow migrations sqlmesh frames spark dataform cube)
	$(PYTEST) tests/real_tools

test-pinned-sqlglot: setup .venv/pinned-sqlglot
	PYTHONPATH="$(CURDIR)/.venv/pinned-sqlglot" $(PYTEST) $(SQL_TESTS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: setup
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

wheel-check: $(BIN)/uv
	.ci/wheel-check

setup: .venv/dev.stamp

setup-end-to-end: .venv/dbt.stamp .venv/dlt.stamp .venv/ingestion.stamp

$(BIN)/uv:
	$(if $(PYTHON),,$(error Cascade needs Python 3.11 or newer, and none is on PATH))
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/run.stamp: pyproject.toml | $(BIN)/uv
	@echo "Installing Cascade into .venv"
	@$(call install,--editable '.[web]')
	@touch $@

.venv/dev.stamp: pyproject.toml | $(BIN)/uv
	@echo "Installing Cascade and its development tools into .venv"
	@$(call install,--editable '.[dev]')
	@touch $@ .venv/run.stamp

.venv/dataform.stamp .venv/cube.stamp: .venv/%.stamp: Makefile | $(BIN)/uv
	npm install --silent --ignore-scripts --prefix .venv/$* $($*_PACKAGES)
	@touch $@

$(patsubst %,.venv/%.stamp,dbt dlt ingestion airflow migrations sqlmesh frames spark): .venv/%.stamp: Makefile | $(BIN)/uv
	@echo "Installing the tests' $* into .venv/$*"
	@$(BIN)/python -m venv .venv/$*
	@$(call install_into,.venv/$*,$($*_PACKAGES))
	@touch $@

.venv/pinned-sqlglot: | $(BIN)/uv
	$(call install,--target $@ '$(PINNED_SQLGLOT)')
