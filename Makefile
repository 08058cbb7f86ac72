# Each target sets up what it needs in .venv, from Python alone. ONNX Runtime has no build for 3.15.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.lock
TESTED_EXTRAS := demo,distributed,evaluate,s3

.PHONY: run demo test test-extras lint bench lock

run: .venv/.base
	$(BIN)/whowhere serve $(ARGS)

demo: .venv/.demo
	$(BIN)/whowhere demo $(ARGS)

test: .venv/.dev
	$(BIN)/pytest $(ARGS)

# dlib needs a C++ compiler, and pyannote brings PyTorch.
test-extras: .venv/.dev
	$(BIN)/uv pip install --python $(BIN)/python --editable '.[dlib,pyannote]'
	$(BIN)/pytest -m extras $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks.speed $(ARGS)

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		$(addprefix --extra ,$(shell echo $(TESTED_EXTRAS) | tr , ' ')) --group dev \
		pyproject.toml --output-file requirements.lock

$(BIN)/uv:
	$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 15) else "whowhere needs Python 3.11 to 3.14: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/.base: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable .
	touch $@

.venv/.demo: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable '.[demo]'
	touch $@

.venv/.dev: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable '.[$(TESTED_EXTRAS)]' --group dev
	touch $@
