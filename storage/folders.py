"""Putting a finished folder in place without harming anything that is there."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gramzoo.corpora.files import PathLike

MANIFEST, ARRAYS, POSTERIOR = "run.json", "arrays.npz", "posterior.nc"
REPORT = "diagnosis.html"
FILES = (REPORT, ARRAYS, POSTERIOR, MANIFEST)


def check_destination(path: PathLike, overwrite: bool = False) -> None:
    """Refuse a place where saving would fail or destroy something. Call it before a long fit, too."""
    folder = Path(path)
    if path == "-":
        raise ValueError("a run is a folder, and cannot go to standard output")
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is a file; a run needs a folder")
    tempfile.TemporaryFile(dir=nearest).close()
    present = {entry.name for entry in folder.iterdir() if not entry.name.startswith(".")} if folder.exists() else ()
    if present and MANIFEST not in present:
        raise ValueError(f"{folder} holds files and is not a run; choose a new or empty folder")
    if present and not overwrite:
        raise ValueError(f"{folder} holds a run already; choose another folder, or ask to overwrite it")


@contextmanager
def staging(path: PathLike) -> Iterator[Path]:
    """A hidden folder to write a run's files in. They replace the earlier ones only once all are written."""
    folder = Path(path)
    folder.mkdir(parents=True, exist_ok=True)
    stage = Path(tempfile.mkdtemp(prefix=".saving-", dir=folder))
    try:
        yield stage
        for name in FILES:
            if (stage / name).exists():
                (stage / name).replace(folder / name)
            else:
                (folder / name).unlink(missing_ok=True)
    finally:
        shutil.rmtree(stage)
