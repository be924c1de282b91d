"""Run the tutorials on real treebanks: ``python tests/real_tutorials.py DATA OUT [NUMBER...]``.

Only each notebook's ``DATA`` line is changed. The executed notebooks go to the folder OUT, so that their prose can be
read against their output. It needs the ``docs`` extra, and DATA is laid out as docs/contributing.md says.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

TUTORIALS = Path(__file__).parents[1] / "tutorials"


def real_data(folder):
    """By tutorial, the local copies of what its own ``DATA`` line suggests."""

    def ud(code, part="dev"):
        return str(folder / "ud" / code / f"{part}.conllu.gz")

    return {
        "1": ud("zh"),
        "2": ud("en", "train"),
        "3": str(folder / "constituency" / "gum" / "train.ptb.gz"),
        "4": {code: ud(code) for code in ("tr", "ja", "en", "es")},
        "5": [ud(code) for code in ("sv", "en", "ja")],
        "6": ud("en"),
        "7": ud("en"),
        "8": ud("en"),
    }


def run(path, data, out):
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    cells[0].source = f"DATA = {data!r}"
    NotebookClient(notebook, timeout=None).execute()
    nbformat.write(notebook, out / path.name)
    for warning in (output for cell in cells for output in cell.outputs if output.get("name") == "stderr"):
        raise SystemExit(f"{path.name} wrote to standard error: {warning.text}")
    print(out / path.name, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("numbers", nargs="*", help="by default all")
    options = parser.parse_args()
    folder, corpora = options.data, real_data(options.data.resolve())
    if unknown := sorted(set(options.numbers) - set(corpora)):
        parser.error(f"there is no tutorial {unknown[0]}")
    if options.out.resolve() == TUTORIALS.resolve():
        parser.error("OUT must not be the tutorials' own folder")
    options.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["GRAMZOO_CACHE"] = cache  # With WALS in place there, nothing is downloaded.
        shutil.copytree(folder / "wals", Path(cache) / "wals-v2020")
        for number in options.numbers or corpora:
            (path,) = TUTORIALS.glob(f"{number}-*.ipynb")
            run(path, corpora[number], options.out)


if __name__ == "__main__":
    main()
