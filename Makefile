PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test lint pytest models

demo: .venv/plain
	$(BIN)/larc demo

# Side by side, since mypy uses one core.
test: .venv/installed
	$(MAKE) -j2 lint pytest

lint:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

pytest:
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist worksteal -m "not slow"

# Needs LARC_DATA; see docs/training.md.
models: .venv/installed
	$(BIN)/python scripts/rebuild_models.py natural default
	$(BIN)/python scripts/rebuild_namers.py natural default
	$(BIN)/python scripts/rebuild_opinions.py natural default
	$(BIN)/python scripts/rebuild_open.py

.venv/plain: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c requirements-dev.txt -e .
	touch $@

# PyPI's Linux build of torch brings gigabytes of CUDA, which uv fetches far sooner than pip does.
# With no GPU, set UV_TORCH_BACKEND=cpu to do without them.
.venv/installed: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c requirements-dev.txt uv
	$(BIN)/uv pip install -q --python $(BIN)/python -r requirements-dev.txt -e .
	touch $@ .venv/plain
