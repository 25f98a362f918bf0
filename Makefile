PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH):$(CURDIR)/.venv/aligners/bin

.PHONY: demo test lint

demo: .venv/installed
	@scripts/install_aligners any
	.venv/bin/ontotail demo

test: .venv/installed
	@scripts/install_aligners
	.venv/bin/pytest --numprocesses 2 --dist worksteal

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile rules
	.venv/bin/snakemake --lint

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ontotail needs Python 3.11 or newer: make PYTHON=python3.11")'
	@echo "Installing ontotail and the packages pinned in constraints.txt into .venv/"
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
