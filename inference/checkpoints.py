"""The files from which a fit that was stopped goes on: one for each chain, replaced as the chain advances."""

import hashlib
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from gramzoo.corpora.files import PathLike
from gramzoo.inference.disk import locked, replace_file
from gramzoo.inference.provenance import Provenance
from gramzoo.programs.checks import require_positive

SUFFIX = ".checkpoint"
INTERVAL = 60.0
_DIGEST_BYTES = 32


@dataclass(frozen=True)
class Checkpoints:
    """Where ``fit`` saves each chain, every ``interval`` seconds and when it finishes or is interrupted.

    With ``resume``, the fit goes on from whatever the folder has, to the result that it would have reached unbroken.
    """

    folder: PathLike
    interval: float = INTERVAL
    resume: bool = False

    def __post_init__(self) -> None:
        require_positive("the interval between checkpoints", self.interval, or_zero=True)


@dataclass(frozen=True)
class Saved:
    """A chain between two steps or, once it has ``finished``, its outcome."""

    frozen: bytes
    finished: bool


@dataclass(frozen=True)
class _File:
    provenance: Provenance
    inventory: str
    """Its digest, which covers what a model reads for itself, such as WALS."""
    seconds: float
    saved: Saved


def _open(path: Path) -> _File:
    content = memoryview(path.read_bytes())
    if hashlib.sha256(content[_DIGEST_BYTES:]).digest() != content[:_DIGEST_BYTES]:
        raise ValueError(f"{path} is damaged; delete it, and its chain will begin again")
    try:
        return msgspec.msgpack.decode(content[_DIGEST_BYTES:], type=_File)
    except msgspec.DecodeError:
        raise ValueError(f"{path} is not a checkpoint of this version of gramzoo") from None


def provenance_in(path: Path) -> Provenance:
    return _open(path).provenance


class Shelf:
    """One fit's checkpoints, in a folder that is locked."""

    def __init__(self, checkpoints: Checkpoints, provenance: Provenance, inventory: str, began: float) -> None:
        self._folder, self._provenance, self._inventory = Path(checkpoints.folder), provenance, inventory
        self._failed = False
        paths = sorted(self._folder.glob(f"[!.]*{SUFFIX}"))
        if paths and not checkpoints.resume:
            raise ValueError(f"{self._folder} holds checkpoints already; resume from them, or choose another folder")
        self.began = began - max((self._read(path).seconds for path in paths), default=0.0)
        """When the fit would have begun, had it never stopped."""

    def _path(self, stage: int, chain: int) -> Path:
        return self._folder / f"round{stage + 1}-chain{chain + 1}{SUFFIX}"

    def _read(self, path: Path) -> _File:
        file = _open(path)
        differences = file.provenance.differences(self._provenance)
        if (then := file.provenance.versions["gramzoo"]) != (now := self._provenance.versions["gramzoo"]):
            differences = [f"gramzoo was {then}, not {now}"]
        if not differences and file.inventory != self._inventory:
            differences = ["a file that the model reads has changed"]
        if differences:
            raise ValueError(f"cannot resume from {self._folder}: {'; '.join(differences)}")
        return file

    def get(self, stage: int, chain: int) -> Saved | None:
        path = self._path(stage, chain)
        return self._read(path).saved if path.exists() else None

    def put(self, stage: int, chain: int, saved: Saved) -> None:
        """A full disk is no reason to give up a night's work, so the fit goes on, and tries again next time."""
        file = _File(self._provenance, self._inventory, time.perf_counter() - self.began, saved)
        content = msgspec.msgpack.encode(file)
        try:
            replace_file(self._path(stage, chain), hashlib.sha256(content).digest() + content)
            self._failed = False
        except OSError as error:
            if not self._failed:
                message = "No checkpoint could be written to %s (%s). Any earlier one is kept."
                logging.getLogger(__name__).warning(message, self._folder, error.strerror or error)
            self._failed = True


@contextmanager
def open_shelf(checkpoints: Checkpoints, provenance: Provenance, inventory: str, began: float) -> Iterator[Shelf]:
    with locked(Path(checkpoints.folder)):
        yield Shelf(checkpoints, provenance, inventory, began)
