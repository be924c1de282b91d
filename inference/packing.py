"""Objects as bytes for a cluster's workers. Importing this module needs Dask's cloudpickle."""

import io
import pickle
from collections.abc import Callable
from functools import cached_property
from typing import Any

import cloudpickle


def pack(content: object) -> bytes:
    packed = io.BytesIO()
    try:
        _Pickler(packed).dump(content)
    except (TypeError, pickle.PicklingError) as error:
        raise ValueError(f"this work cannot be sent to a cluster: {error}") from None
    return packed.getvalue()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if type(value) is cached_property:  # Under Python 3.11 it holds a lock, which cannot be pickled.
            return _cached_property, (value.func, value.attrname)
        return super().reducer_override(value)


def _cached_property(function: Callable[[Any], Any], name: str) -> cached_property:
    made = cached_property(function)
    made.attrname = name
    return made
