# uv is used from PATH, or else fetched from PyPI into .tools/.
UV ?= $(or $(shell command -v uv),.tools/bin/uv)
BIN := .venv/bin
# Or pytest compiles the tests and its plugins anew in each process.
unexport PYTHONDONTWRITEBYTECODE
PYTEST := $(BIN)/pytest -n 2 --dist loadfile -rfEs
APART := --ignore tests/faults --ignore tests/editing

.PHONY: install demo lint test test-slow test-faults test-browser test-cluster test-superset score bench

install: $(UV)
	@echo 'Installing. The first time, compiling the libraries takes a minute or two with no output.'
	$(UV) sync --locked --compile-bytecode $(ONLY)
	$(BIN)/python -m compileall -q dags expectations plugins pricelake spiders transforms

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv

demo: ONLY := --no-dev --inexact
demo: install
	$(BIN)/pricelake demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(PYTEST) $(APART) -m 'not slow'

test-slow: install
	$(PYTEST) $(APART) -m slow

test-faults: install
	$(PYTEST) tests/faults

test-browser: install
	$(BIN)/pytest tests/editing -rfEs

test-cluster: install
	$(BIN)/pytest tests/cluster -rfEs --durations 0

# Superset's libraries clash with Airflow's, so it has an environment of its own.
export SUPERSET_VENV ?= .tools/superset
test-superset: install
	$(UV) venv --allow-existing --python 3.11 $(SUPERSET_VENV)
	$(UV) pip sync --python $(SUPERSET_VENV) --compile-bytecode examples/superset/requirements.txt
	REQUIRE_CHROMIUM=1 $(BIN)/pytest tests/superset/live -rfEs

# Fails if real pages are read worse than before. It needs the data sets of docs/reference/benchmarks.md.
score: install
	$(BIN)/python -m benchmarks.extraction --check

# All of them take about 75 minutes. For some: make bench NAMES='crawl build'
bench: install
	UV=$(UV) $(BIN)/python -m benchmarks $(NAMES)

# Random secrets for docker-compose.yml, made once. A Fernet key is 32 bytes in base 64.
SECRETS := ADMIN_PASSWORD AIRFLOW_FERNET_KEY AIRFLOW_JWT_SECRET AIRFLOW_SECRET_KEY \
	POSTGRES_PASSWORD REDIS_PASSWORD S3_ACCESS_KEY S3_SECRET_KEY
random = $$(LC_ALL=C tr -dc A-Za-z0-9 </dev/urandom 2>/dev/null | head -c $(1))
.env:
	@mkdir -p home
	@umask 077; { \
	  $(foreach name,$(SECRETS),echo "$(name)=$(if $(findstring FERNET,$(name)),$(call random,43)=,$(call random,64))";) \
	  echo "HOME_OWNER=$$(id -u):$$(id -g)"; } >$@
	@echo 'Wrote .env. Log in to Airflow as admin, with its ADMIN_PASSWORD.'
