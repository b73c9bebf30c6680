PYTHON ?= python3
BIN := .venv/bin

.PHONY: docs demo quick test lint bench pins

demo: .venv/installed
	$(BIN)/askdesk demo $(ARGS)

quick: .venv/installed-dev
	$(BIN)/pytest --quick -n auto --maxprocesses 4 -rfE $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev .venv-bench/installed
	$(BIN)/python -m benchmarks.comparison $(ARGS)

docs: .venv/installed
	$(BIN)/python -m docs.reference

# Pins whatever the environment holds, after you have changed a dependency in it.
pins:
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev,ocr]'
	touch $@ .venv/installed

# The extra alone: the baseline needs older versions of some of Askdesk's own packages.
.venv-bench/installed: pyproject.toml
	$(PYTHON) -m venv .venv-bench
	$(PYTHON) -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"]["bench"], sep="\n")' > .venv-bench/requirements.txt
	.venv-bench/bin/pip install --quiet -r .venv-bench/requirements.txt
	touch $@

# pytest's plugins load numpy before Askdesk can say this, and idle threads would spin.
quick test: export OPENBLAS_NUM_THREADS = 1
