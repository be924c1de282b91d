"""Saving and loading fitted models. A run holds JSON and plain arrays, so loading one executes nothing."""

import hashlib
import io
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gramzoo.corpora.files import PathLike
from gramzoo.inference.backend import Backend
from gramzoo.inference.export import groups
from gramzoo.inference.methods import METHODS
from gramzoo.inference.result import Chain, Result
from gramzoo.programs import Model
from gramzoo.storage.encoding import decode, encode
from gramzoo.storage.folders import ARRAYS, MANIFEST, POSTERIOR, check_destination, staging
from gramzoo.storage.names import MODELS

FORMAT = 1


@dataclass
class _Manifest:
    format: int
    gramzoo: str
    model: str
    method: str
    seed: int
    sentences: int
    words: int
    seconds: float
    arrays_sha256: str
    method_settings: Any
    chains: Any
    model_settings: Any
    inventory: Any


def save(result: Result, path: PathLike, overwrite: bool = False) -> None:
    """Write a run to a new or empty folder. ``overwrite`` replaces an earlier run's files, and no others."""
    check_destination(path, overwrite)
    arrays: dict[str, np.ndarray] = {}
    parts = [encode(part, arrays) for part in (result.method, result.chains, result.model, result.inventory)]
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    model, method = _name(type(result.model), MODELS), _name(type(result.method), METHODS)
    sizes = result.seed, result.sentences, result.words, result.seconds
    manifest = _Manifest(FORMAT, version("gramzoo"), model, method, *sizes, _digest(packed.getvalue()), *parts)
    with staging(path) as stage:
        (stage / ARRAYS).write_bytes(packed.getvalue())
        (stage / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1))
        for group, dataset in (groups(result) if result.method.sampler else {}).items():
            dataset.to_netcdf(stage / POSTERIOR, mode="a", group=group, engine="h5netcdf")


def load(path: PathLike, *classes: type[Model[Any, Any]] | type[Backend[Any]]) -> Result:
    """Open a run. One made with your own model or method needs that class passed as well."""
    folder = Path(path)
    if not (folder / MANIFEST).is_file():
        raise ValueError(f"{folder} is not a run: it has no {MANIFEST}")
    try:
        plain = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=dict)
        if plain["format"] != FORMAT:
            raise ValueError(f"{folder} has format {plain['format']}, and this gramzoo reads {FORMAT}; upgrade it")
        manifest, packed = msgspec.convert(plain, _Manifest), (folder / ARRAYS).read_bytes()
        if _digest(packed) != manifest.arrays_sha256:
            raise ValueError(f"{folder} is damaged: {ARRAYS} is not the file that was saved")
        arrays = dict(np.load(io.BytesIO(packed), allow_pickle=False))
        model_class = _class(manifest.model, MODELS, classes)
        return Result(
            decode(manifest.model_settings, model_class, arrays),
            decode(manifest.inventory, model_class.inventory_type, arrays),
            decode(manifest.method_settings, _class(manifest.method, METHODS, classes), arrays),
            manifest.seed,
            decode(manifest.chains, tuple[Chain, ...], arrays),
            manifest.sentences,
            manifest.words,
            manifest.seconds,
        )
    except (msgspec.DecodeError, KeyError) as error:
        raise ValueError(f"{folder} is damaged: {MANIFEST}: {error}") from None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _name(kind: type, table: dict[str, Any]) -> str:
    return next((name for name, listed in table.items() if listed is kind), f"class {kind.__name__}")


def _class(name: str, table: dict[str, Any], supplied: tuple[type, ...]) -> Any:
    known = {**{_name(kind, table): kind for kind in supplied}, **table}
    if name not in known:
        raise ValueError(
            f"this run was made with your own {name}; pass that class to load or, for a model, give --model FILE:CLASS"
        )
    return known[name]
