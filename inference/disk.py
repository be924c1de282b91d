"""Writing that survives a crash, and one writer to a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

LOCK = ".lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be a folder's only writer. The lock dies with its process, and a folder made in vain is removed again."""
    from filelock import FileLock, Timeout

    made = list(takewhile(lambda place: not place.exists(), (folder, *folder.parents)))
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise ValueError(f"another fit is writing to {folder}; wait for it, or choose another folder") from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):
                (folder / LOCK).unlink()
                for place in made:
                    place.rmdir()


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk. Windows cannot be asked that of a folder."""
    if os.name == "posix" or path.is_file():
        descriptor = os.open(path, os.O_RDWR if path.is_file() else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def replace_file(path: Path, content: bytes) -> None:
    """Leave either the old file or the new one, whatever happens. The folder must be locked."""
    draft = path.with_name(f".{path.name}")
    try:
        draft.write_bytes(content)
        flush(draft)
        draft.replace(path)
        flush(path.parent)
    finally:
        draft.unlink(missing_ok=True)
