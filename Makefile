PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test models

demo: .venv/plain
	$(BIN)/larc demo

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist worksteal

# Needs LARC_DATA; see docs/training.md.
models: .venv/installed
	$(BIN)/python scripts/rebuild_models.py natural default objects
	$(BIN)/python scripts/rebuild_namers.py natural default
	$(BIN)/python scripts/rebuild_open.py

.venv/plain: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c requirements-dev.txt -e .
	touch $@

# PyPI's Linux build of torch brings gigabytes of CUDA, so the CPU build is tried first: from pip's own sources,
# then from PyTorch's index. Where there is no such build, as on macOS, PyPI's is the CPU one.
TORCH := $(shell grep '^torch==' requirements-dev.txt)
.venv/installed: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --no-deps '$(TORCH)+cpu' 2>/dev/null \
		|| $(BIN)/pip install -q --no-deps '$(TORCH)' --index-url https://download.pytorch.org/whl/cpu || true
	$(BIN)/pip install -q -r requirements-dev.txt -e .
	touch $@ .venv/plain
