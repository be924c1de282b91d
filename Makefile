PYTHON ?= python3
DATA ?= $(GRAMZOO_DATA)
BIN := .venv/bin
LAYERS := corpora structures programs models inference storage evaluation cli

.PHONY: demo test lint benchmark

demo: .venv/installed
	$(BIN)/gramzoo demo

test: .venv/installed
	$(BIN)/pytest -n auto --maxprocesses 4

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
