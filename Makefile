PYTHON ?= python3
DATA ?= $(GRAMZOO_DATA)
BIN := .venv/bin
LAYERS := corpora structures programs models inference storage evaluation cli
INSTALL := pip install --quiet $(PIP_FLAGS)

.PHONY: demo test tutorials docs test-arviz1 test-installations lint benchmark

demo: .venv/installed
	$(BIN)/gramzoo demo

test: .venv/installed
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

tutorials: .venv/installed-tutorials
	$(BIN)/jupyter lab tutorials

docs: .venv/installed-docs build/notebooks/current
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs --doctree-dir build/doctrees . build/site
	@echo "Open build/site/index.html"

# The cache of executed tutorials notices a change to their code, but not one to the library's.
build/notebooks/current: $(shell find $(LAYERS) -name '*.py')
	rm -rf $(@D) && mkdir -p $(@D) && touch $@

# ArviZ 1.x needs Python 3.12. Its tests need neither torch nor JAX, so they get a small environment of their own.
test-arviz1:
	python3.12 -m venv build/arviz1
	build/arviz1/bin/$(INSTALL) "arviz>=1,<2" filelock h5netcdf h5py hypothesis jinja2 matplotlib msgspec numba pytest \
		rich threadpoolctl typer
	build/arviz1/bin/$(INSTALL) --no-deps -e .
	build/arviz1/bin/pytest tests/inference/test_arviz.py tests/evaluation/test_diagnosis.py

test-installations:
	$(PYTHON) tests/installations.py

# mypy cannot follow an editable install of this layout, so it is shown the checkout under the package's name.
lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing && ln -sfn ../.. build/typing/gramzoo
	MYPYPATH=build/typing $(BIN)/mypy $(addprefix -p gramzoo.,$(LAYERS))

benchmark: .venv/installed-benchmark
	$(BIN)/python benchmarks/run.py "$(DATA)"

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/$(INSTALL) -c constraints.txt -e ".[test]"
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/$(INSTALL) -c constraints.txt -e ".[$*]"
	touch $@
