# Every target sets up .venv from uv.lock first. Only Python 3.11+ is needed for that.
PYTHON ?= python3
BIN := .venv/bin
UV := .tools/bin/uv
READY := .venv/.ready
# Three workers keep two cores busy, because tests that start other processes often wait.
PYTEST := $(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder

.PHONY: generate install demo docs kernel test test-long test-bounds lint

install: $(READY)

demo: $(READY)
	$(BIN)/xcslab run experiment=demo output=results/demo

# A warning, such as that of a broken link, fails the build.
docs: $(READY)
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . build/site

kernel: $(READY)
	$(BIN)/python -c "import xcs; xcs.compile()"

test: kernel
	$(PYTEST) -m "not long"

test-long: kernel
	$(PYTEST) -m long

# Compiled code checks no index, so part of the suite runs again with the checks on.
test-bounds: $(READY)
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q tests/xcs -m bounds

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: $(READY)
	$(BIN)/python -m experiments.generate

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

$(READY): pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --all-extras --python .tools/bin/python
	touch $@
