"""Rules that hold for the package as a whole."""

import ast
import doctest
import importlib
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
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


def imports(path):
    for node in ast.walk(ast.parse((ROOT / path).read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_down_the_layers():
    for path in SOURCES:
        used = {name.split(".")[1] for name in imports(path) if name.startswith("gramzoo.")}
        assert used <= MAY_IMPORT[path.parts[0]] | {path.parts[0]}, path


def test_every_installed_layer_has_its_place_in_the_order():
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert {name.split(".")[1] for name in packages} == set(MAY_IMPORT)


def test_the_wheel_holds_the_source_and_nothing_else_under_one_name(tmp_path):
    for name in (*MAY_IMPORT, "tests", "docs"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-P", "-c", build], cwd=tmp_path, check=True)
    (wheel,) = tmp_path.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    wanted = [*SOURCES, *(Path(layer, "py.typed") for layer in MAY_IMPORT)]
    assert held == {f"gramzoo/{path.as_posix()}" for path in wanted}


def test_every_imported_library_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = project["dependencies"] + project["optional-dependencies"]["dask"]
    declared = {re.match(r"\w+", requirement)[0] for requirement in requirements}
    imported = {name.split(".")[0] for path in SOURCES for name in imports(path)} - sys.stdlib_module_names
    # numba fixes the version of llvmlite, and only a user of NLTK asks for its trees.
    assert imported - declared == {"gramzoo", "llvmlite", "nltk"}


def test_a_users_own_modules_hide_none_of_ours(tmp_path):
    for layer in MAY_IMPORT:
        (tmp_path / f"{layer}.py").write_text("raise SystemExit(1)")
    done = subprocess.run([sys.executable, "-m", "gramzoo.cli", "--help"], cwd=tmp_path, capture_output=True, text=True)
    assert "predict" in done.stdout, done.stderr


@pytest.mark.parametrize("path", [path for path in SOURCES if b">>>" in (ROOT / path).read_bytes()], ids=str)
def test_docstring_examples(path):
    module = importlib.import_module(".".join(["gramzoo", *path.with_suffix("").parts]))
    failed, attempted = doctest.testmod(module)
    assert attempted
    assert not failed
