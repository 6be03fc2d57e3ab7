PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test test-tools lint setup

run: setup
	$(BIN)/khichdi run

test: $(INSTALLED) test-tools
	@scripts/install-redis.sh
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

test-tools:
	scripts/install-test-tools.sh

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(INSTALLED)
	@scripts/install-redis.sh

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "khichdi needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	scripts/install-torch.sh $(BIN)/pip
	$(BIN)/pip install --editable '.[dev]'
	touch $@
