PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

ifneq ($(wildcard ../shared),)
export EVENFOLD_DATA ?= $(CURDIR)/../shared
endif

.PHONY: run test lint install torch bench lock

run: $(READY)
	$(BIN)/evenfold run

test: $(READY)
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

install: $(READY)

$(READY): requirements/dev.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "Python 3.11 to 3.14 is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	@echo "Installing the pinned versions. This takes a few minutes, once."
	$(BIN)/python -m pip install --quiet --no-deps -r requirements/dev.txt -e .
	touch $@

torch: $(READY)
	$(BIN)/python -m pip install --quiet -c requirements/dev.txt -r requirements/torch.txt

bench: $(READY) .venv-peers/.installed
	$(BIN)/python -m pip install --quiet --no-deps -r requirements/tables.txt
	$(BIN)/python benchmarks/quality/run.py $(ARGS)
	$(BIN)/python benchmarks/quality/summary.py

.venv-peers/.installed: requirements/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet -r requirements/torch.txt -r $<
	touch $@

# Needs uv. Existing pins are kept unless ARGS=--upgrade.
LOCK := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
EXTRAS := --extra cluster --extra lime --extra postgres --extra s3
lock:
	$(LOCK) $(EXTRAS) --group dev -o requirements/dev.txt $(ARGS)
	$(LOCK) $(EXTRAS) -c requirements/dev.txt -o requirements/runtime.txt
