PYTHON ?= python3
DATA ?= $(GRAMZOO_DATA)
BIN := .venv/bin
LAYERS := corpora structures programs models inference storage evaluation cli

.PHONY: demo test test-arviz1 lint benchmark

demo: .venv/installed
	$(BIN)/gramzoo demo

test: .venv/installed
	$(BIN)/pytest -n auto --maxprocesses 4

# ArviZ 1.x needs Python 3.12. Its tests need neither torch nor JAX, so they get a small environment of their own.
test-arviz1:
	python3.12 -m venv build/arviz1
	build/arviz1/bin/pip install --quiet "arviz>=1,<2" h5netcdf h5py hypothesis jinja2 matplotlib msgspec numba pytest \
		rich threadpoolctl typer
	build/arviz1/bin/pip install --quiet --no-deps -e .
	build/arviz1/bin/pytest tests/inference/test_arviz.py tests/evaluation/test_diagnosis.py

# mypy cannot follow an editable install of this layout, so it is shown the checkout under the package's name.
lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing && ln -sfn ../.. build/typing/gramzoo
	MYPYPATH=build/typing $(BIN)/mypy $(addprefix -p gramzoo.,$(LAYERS))

benchmark: .venv/installed
	$(BIN)/pip install --quiet -c constraints.txt -e ".[benchmark]"
	$(BIN)/python benchmarks/run.py "$(DATA)"

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[test]"
	touch $@
