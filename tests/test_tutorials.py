"""The notebooks review well as text. Building the site is what executes them."""

import ast
import json
import re
from itertools import pairwise
from pathlib import Path

import pytest

NOTEBOOKS = sorted((Path(__file__).parents[1] / "tutorials").glob("*.ipynb"))
pytestmark = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def sources(path, kind):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == kind]


def test_nothing_of_a_run_is_committed(path):
    notebook = json.loads(path.read_text(encoding="utf-8"))
    cells = notebook["cells"]
    assert not any(cell.get("outputs") or cell.get("execution_count") or cell["metadata"] for cell in cells)
    assert len({cell["id"] for cell in cells}) == len(cells)
    assert notebook["metadata"].keys() == {"kernelspec", "language_info"}


def test_one_line_chooses_the_data(path):
    first, second, *rest = sources(path, "code")
    assert re.fullmatch(r"DATA = None  # .*", first)
    assert "DATA" in second
    assert not any("DATA" in cell for cell in rest)


def test_headings_links_and_exercises(path):
    prose = "\n".join(sources(path, "markdown"))
    levels = [len(marks) for marks in re.findall(r"^(#+) ", prose, re.MULTILINE)]
    assert levels[0] == 1 not in levels[1:]
    assert all(after <= before + 1 for before, after in pairwise(levels))
    assert [link for link in re.findall(r"\]\((?!http)([^)]+)\)", prose) if not (path.parent / link).is_file()] == []
    exercises = len(re.findall(r"^\*\*\d\.\*\*", prose, re.MULTILINE))
    assert exercises == prose.count("<details>") == prose.count("</details>") >= 3
    for answer in re.findall(r"^```python\n(.*?)^```", prose, re.MULTILINE | re.DOTALL):
        ast.parse(answer)
