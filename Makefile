# uv is used from PATH, or else fetched from PyPI into .tools/.
UV ?= $(or $(shell command -v uv),.tools/bin/uv)
BIN := .venv/bin

.PHONY: install demo lint test

install: $(UV)
	@echo 'Installing. The first time, compiling the libraries takes a minute or two with no output.'
	$(UV) sync --locked --compile-bytecode $(ONLY)
	$(BIN)/python -m compileall -q dags expectations lake plugins pricelake spiders transforms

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
	$(BIN)/pytest -n 2 --dist loadfile -rfEs
