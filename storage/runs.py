"""Saving and loading fitted models. A run holds JSON and plain arrays, so loading one executes nothing."""

import io
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gramzoo.corpora.files import PathLike
from gramzoo.inference.backend import Backend
from gramzoo.inference.checkpoints import provenance_in
from gramzoo.inference.disk import locked
from gramzoo.inference.export import netcdf
from gramzoo.inference.methods import METHODS
from gramzoo.inference.result import Chain, Result
from gramzoo.programs import Model
from gramzoo.storage.encoding import decode, encode
from gramzoo.storage.folders import ARRAYS, MANIFEST, POSTERIOR, check_destination, checkpoints_in, has_run, staging
from gramzoo.storage.manifest import Manifest, damaged, read_checked, sha256
from gramzoo.storage.names import MODELS


def save(result: Result, path: PathLike, overwrite: bool = False) -> None:
    """Write a run to a new or empty folder, or in the place of its own checkpoints.

    ``overwrite`` replaces an earlier run's files, and no others. If saving fails, that run is left whole.
    """
    folder = Path(path)
    check_destination(path, overwrite, resume=True)
    with locked(folder):
        if not overwrite:
            made = result.provenance
            own = all(made and not provenance_in(file).differences(made) for file in checkpoints_in(folder))
            check_destination(path, resume=own and not has_run(folder))
        write_run(result, folder)


def write_run(result: Result, folder: Path) -> None:
    """Replace whatever run and checkpoints a folder has. The caller has locked it."""
    arrays: dict[str, np.ndarray] = {}
    parts = {
        "method_settings": result.method,
        "chains": result.chains,
        "model_settings": result.model,
        "inventory": result.inventory,
    }
    parts = {name: encode(part, arrays) for name, part in parts.items()}
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    files = {ARRAYS: packed.getvalue(), **({POSTERIOR: netcdf(result)} if result.method.sampler else {})}
    manifest = Manifest(
        gramzoo=version("gramzoo"),
        model=_name(type(result.model), MODELS),
        method=_name(type(result.method), METHODS),
        seed=result.seed,
        sentences=result.sentences,
        words=result.words,
        seconds=result.seconds,
        provenance=result.provenance,
        files={name: sha256(content) for name, content in files.items()},
        **parts,
    )
    with staging(folder) as stage:
        for name, content in {**files, MANIFEST: manifest.sealed()}.items():
            (stage / name).write_bytes(content)


def load(path: PathLike, *classes: type[Model[Any, Any]] | type[Backend[Any]]) -> Result:
    """Open a run. One made with your own model or method needs that class passed as well."""
    folder = Path(path)
    if not has_run(folder) and checkpoints_in(folder):
        raise ValueError(f"{folder} is an unfinished run; repeat the command that began it, with --resume")
    manifest, packed = read_checked(folder)
    model_class, method_class = _class(manifest.model, MODELS, classes), _class(manifest.method, METHODS, classes)
    try:
        arrays = dict(np.load(io.BytesIO(packed), allow_pickle=False))
        return Result(
            decode(manifest.model_settings, model_class, arrays),
            decode(manifest.inventory, model_class.inventory_type, arrays),
            decode(manifest.method_settings, method_class, arrays),
            manifest.seed,
            decode(manifest.chains, tuple[Chain, ...], arrays),
            manifest.sentences,
            manifest.words,
            manifest.seconds,
            manifest.provenance,
        )
    except (msgspec.DecodeError, zipfile.BadZipFile, KeyError, ValueError) as error:
        raise damaged(folder, str(error)) from None


def _name(kind: type, table: dict[str, Any]) -> str:
    return next((name for name, listed in table.items() if listed is kind), f"class {kind.__name__}")


def _class(name: str, table: dict[str, Any], supplied: tuple[type, ...]) -> Any:
    known = {**{_name(kind, table): kind for kind in supplied}, **table}
    if name not in known:
        raise ValueError(
            f"this run was made with your own {name}; pass that class to load or, for a model, give --model FILE:CLASS"
        )
    return known[name]
