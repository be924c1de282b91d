"""What a fit was made from: enough to tell whether another would give the same result."""

import hashlib
import json
import platform
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.inference.backend import Backend
from gramzoo.programs.model import Model
from gramzoo.programs.sites import Values

_LIBRARIES = ("gramzoo", "numpy", "scipy", "numba", "torch", "pyro-ppl", "jax", "numpyro")
_SIMPLE = (str, int, float, np.generic, type(None))


@dataclass(frozen=True)
class Provenance:
    """What a fit was made from."""

    data: dict[str, str]
    """The ``digest`` of the training ``text``, and of each corpus, dictionary or table among the settings."""
    settings: dict[str, str]
    """Of the model, the method and the fit, as they were asked for."""
    versions: dict[str, str]

    def differences(self, now: "Provenance") -> list[str]:
        """In words, how another fit's data and settings differ from these."""
        for name in ("model", "method"):
            if self.settings[name] != now.settings[name]:
                return [f"the {name} was {self.settings[name]}, not {now.settings[name]}"]
        data = [name for name in {**self.data, **now.data} if self.data.get(name) != now.data.get(name)]
        return [f"the {name} has changed" for name in data] + [
            f"{name} was {self.settings.get(name, 'unset')}, not {now.settings.get(name, 'unset')}"
            for name in {**self.settings, **now.settings}
            if self.settings.get(name) != now.settings.get(name) and name not in data
        ]


def provenance_of(
    model: Model[Any, Any],
    corpus: Corpus,
    method: Backend[Any],
    *,
    chains: int | None,
    steps: int | None,
    seed: int,
    keep: Collection[str],
    start: Values | None = None,
) -> Provenance:
    """That of a fit with these arguments."""
    data, settings = {"text": digest(corpus)}, {"model": type(model).__name__, "method": method.name}
    asked = {"seed": seed, "chains": chains or method.default_chains, "steps": steps, "start": start}
    for name, value in (*_fields(model), *_fields(method), *asked.items(), ("keep", " ".join(sorted(keep)))):
        name = f"{name} of the fit" if name in settings or name in data else name
        if isinstance(value, Mapping) and value and all(isinstance(each, Corpus) for each in value.values()):
            data |= {f"corpus {key} of {name}": digest(each) for key, each in value.items()}
            settings[name] = " ".join(map(str, value))
        elif not all(isinstance(each, _SIMPLE) for each in (value if isinstance(value, tuple) else [value])):
            data[name] = digest(value)
        elif value is not None and str(value):
            settings[name] = str(value)
    return Provenance(data, settings, dict(_versions()))


def _fields(holder: Any) -> Iterator[tuple[str, Any]]:
    return ((field.name, getattr(holder, field.name)) for field in fields(holder))


@cache
def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):  # Most fits need neither torch nor JAX.
            versions[name] = version(name)
    return versions


def digest(value: object) -> str:
    """A SHA-256 hash of what a corpus, dictionary or other setting holds, whatever its file's name or line endings.

    >>> digest(Corpus.from_tokens([["a", "b"]])) == digest(Corpus.from_tokens([["a"], ["b"]]))
    False
    """
    return hashlib.sha256(json.dumps(value, default=_plain, skipkeys=True).encode()).hexdigest()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return [str(value.dtype), value.shape, hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()]
    if isinstance(value, Corpus):
        return [value.offsets, sorted(value.columns.items()), getattr(value, "trees", None)]
    if is_dataclass(value) and not isinstance(value, type):
        return [setting for _, setting in _fields(value)]
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return sorted(map(digest, value))
    return type(value).__name__  # Such as a function, which a run cannot hold either.
