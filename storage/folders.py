"""Putting a run in place all at once, without harming anything else that is there.

A run has several files, and shares its folder with the user's. They are written to a hidden folder, and renaming that
is the one step at which the new run replaces the old. Its files then move out, and until they all have, readers look
there first.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gramzoo.corpora.files import PathLike
from gramzoo.inference.checkpoints import SUFFIX
from gramzoo.inference.disk import LOCK, flush

MANIFEST, ARRAYS, POSTERIOR = "run.json", "arrays.npz", "posterior.nc"
REPORT = "diagnosis.html"
FILES = (REPORT, ARRAYS, POSTERIOR, MANIFEST)
CHECKPOINTS = "checkpoints"
"""The command line keeps them here, in a numbered folder for each fit that a command makes."""

_DRAFT, _COMMITTED = ".saving", ".saved"


def has_run(folder: Path) -> bool:
    return (folder / _COMMITTED / MANIFEST).is_file() or (folder / MANIFEST).is_file()


def read_file(folder: Path, name: str) -> bytes:
    try:
        return (folder / _COMMITTED / name).read_bytes()
    except FileNotFoundError:
        return (folder / name).read_bytes()


def checkpoints_in(folder: Path) -> list[Path]:
    return sorted([*folder.glob(f"[!.]*{SUFFIX}"), *folder.glob(f"{CHECKPOINTS}/*/[!.]*{SUFFIX}")])


def discard_checkpoints(folder: Path) -> None:
    """With the drafts and locks that a killed fit leaves, and their folders unless those hold anything else."""
    for pattern in (f"*{SUFFIX}", f"{CHECKPOINTS}/*/*{SUFFIX}", f"{CHECKPOINTS}/*/{LOCK}"):
        for path in list(folder.glob(pattern)):
            path.unlink()
    for place in (*folder.glob(f"{CHECKPOINTS}/*"), folder / CHECKPOINTS):
        with suppress(OSError):
            place.rmdir()


def check_destination(path: PathLike, overwrite: bool = False, resume: bool = False) -> None:
    """Refuse a place where saving would fail or destroy something. Call it before a long fit, too."""
    folder = Path(path)
    if path == "-":
        raise ValueError("a run is a folder, and cannot go to standard output")
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is a file; a run needs a folder")
    tempfile.TemporaryFile(dir=nearest).close()
    if not has_run(folder) and folder.exists() and any(map(_is_foreign, folder.iterdir())):
        raise ValueError(f"{folder} holds files and is not a run; choose a new or empty folder")
    if checkpoints_in(folder):
        if not (overwrite or resume):
            raise ValueError(f"{folder} holds an unfinished run; go on with --resume, or ask to overwrite it")
    elif has_run(folder) and not overwrite:
        raise ValueError(f"{folder} holds a run already; choose another folder, or ask to overwrite it")


def _is_foreign(entry: Path) -> bool:
    if entry.name == CHECKPOINTS and entry.is_dir():
        return any(_is_foreign(inner) for inner in entry.rglob("*") if not inner.is_dir())
    return not (entry.name.startswith(".") or entry.suffix == SUFFIX)


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A hidden folder to write a run's files in, within a folder that is locked."""
    _move_out(folder)
    draft = folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        yield draft
        for path in (*draft.iterdir(), draft):
            flush(path)
        obsolete = [name for name in FILES if not (draft / name).exists()]
        draft.rename(folder / _COMMITTED)
        flush(folder)
    except OSError as error:
        if error.errno and not error.filename:  # As when a disk fills.
            error.filename = str(folder)
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    for name in obsolete:
        (folder / name).unlink(missing_ok=True)
    _move_out(folder)
    discard_checkpoints(folder)


def _move_out(folder: Path) -> None:
    committed = folder / _COMMITTED
    if committed.exists():
        for name in FILES:
            with suppress(FileNotFoundError):
                (committed / name).replace(folder / name)
        flush(folder)
        shutil.rmtree(committed)
