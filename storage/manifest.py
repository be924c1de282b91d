"""``run.json``: everything in a run but its arrays, with the hashes by which damage to any file is found."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from gramzoo.inference.provenance import Provenance
from gramzoo.storage.folders import ARRAYS, MANIFEST, POSTERIOR, has_run, read_file

FORMAT = 2


@dataclass(kw_only=True)
class Manifest:
    """The contents of a run's JSON file."""

    format: int = FORMAT
    gramzoo: str
    model: str
    method: str
    seed: int
    sentences: int
    words: int
    seconds: float
    provenance: Provenance | None = None
    files: dict[str, str]
    """The SHA-256 hash of each of the run's other files."""
    method_settings: Any
    chains: Any
    model_settings: Any
    inventory: Any

    def sealed(self) -> bytes:
        """As JSON, with a hash of its own content, which line endings and indentation are no part of."""
        plain = msgspec.to_builtins(self)
        return msgspec.json.format(msgspec.json.encode({"sha256": _seal(plain), **plain}), indent=1)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _seal(plain: dict[str, Any]) -> str:
    return sha256(msgspec.json.encode(plain))


def damaged(folder: Path, cause: str) -> ValueError:
    return ValueError(f"{folder} is damaged: {cause}")


def read_checked(folder: Path) -> tuple[Manifest, bytes]:
    """A run's manifest and packed arrays, once all of its files are known to be those that were saved."""
    if not has_run(folder):
        raise ValueError(f"{folder} is not a run: it has no {MANIFEST}")
    text = read_file(folder, MANIFEST)
    manifest, contents = _parse(folder, text), {}
    for name in manifest.files.keys() & {POSTERIOR} | {ARRAYS}:
        try:
            contents[name] = read_file(folder, name)
            fault = None if sha256(contents[name]) == manifest.files.get(name) else "is not the file that was saved"
        except FileNotFoundError:
            fault = "is missing"
        if fault and read_file(folder, MANIFEST) != text:  # It was overwritten just now.
            return read_checked(folder)
        if fault:
            raise damaged(folder, f"{name} {fault}")
    return manifest, contents[ARRAYS]


def _parse(folder: Path, text: bytes) -> Manifest:
    try:
        plain = msgspec.json.decode(text, type=dict[str, Any])
        if (number := msgspec.convert(plain["format"], int)) > FORMAT:
            raise ValueError(f"{folder} has format {number}, and this gramzoo reads up to {FORMAT}; upgrade it")
        if number == 1:  # It has a hash of the arrays alone.
            plain["files"] = {ARRAYS: plain["arrays_sha256"]}
        elif plain.pop("sha256") != _seal(plain):
            raise damaged(folder, f"{MANIFEST} is not the file that was saved")
        return msgspec.convert(plain, Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise damaged(folder, f"{MANIFEST}: {error}") from None
    except KeyError as error:
        raise damaged(folder, f"{MANIFEST} has no {error}") from None
