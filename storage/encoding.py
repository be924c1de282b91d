"""Dataclasses as JSON, with their arrays kept beside it."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
import numpy as np

from gramzoo.corpora import Column, Corpus

Decoded = TypeVar("Decoded")


def encode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """Plain data for JSON. Each array is added to ``arrays`` and replaced by its key there.

    Of a corpus among a model's settings only the name is kept, so a run holds no one's treebank.
    """

    def encode_other(other: Any) -> Any:
        if isinstance(other, np.generic):
            return other.item()
        if isinstance(other, Corpus):
            return other.name
        if isinstance(other, np.ndarray):
            key = f"array{len(arrays)}"
            arrays[key] = other
            return key
        raise ValueError(f"a run cannot hold a {type(other).__name__}; use numbers, text, arrays and dataclasses")

    return msgspec.to_builtins(value, enc_hook=encode_other)


def decode(plain: Any, kind: type[Decoded], arrays: Mapping[str, np.ndarray]) -> Decoded:
    """The inverse of ``encode``, checked against the type annotations of ``kind``."""

    def decode_other(wanted: type, name: str) -> Any:
        return Corpus.from_column(Column.blank(0), np.zeros(1, int), name) if wanted is Corpus else arrays[name]

    return msgspec.convert(plain, kind, dec_hook=decode_other)
