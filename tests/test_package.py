"""Rules that hold for the package as a whole."""

import ast
import doctest
import importlib
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BASE = {"corpora", "structures", "programs"}
MAY_IMPORT = {
    "corpora": set(),
    "structures": set(),
    "programs": BASE,
    "models": BASE,
    "inference": BASE,
    "storage": BASE | {"models", "inference"},
    "evaluation": BASE | {"models", "inference", "storage"},
    "cli": BASE | {"models", "inference", "storage", "evaluation"},
}
SOURCES = sorted(path.relative_to(ROOT) for layer in MAY_IMPORT for path in (ROOT / layer).rglob("*.py"))


def test_imports_point_down_the_layers():
    for path in SOURCES:
        for node in ast.walk(ast.parse((ROOT / path).read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("gramzoo."):
                assert node.module.split(".")[1] in MAY_IMPORT[path.parts[0]] | {path.parts[0]}, (
                    path,
                    node.module,
                )


def test_the_wheel_lists_every_folder():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {".".join(["gramzoo", *path.parent.parts]) for path in SOURCES}


@pytest.mark.parametrize("path", [path for path in SOURCES if b">>>" in (ROOT / path).read_bytes()], ids=str)
def test_docstring_examples(path):
    module = importlib.import_module(".".join(["gramzoo", *path.with_suffix("").parts]))
    failed, attempted = doctest.testmod(module)
    assert attempted
    assert not failed
