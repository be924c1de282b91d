"""The statistics of a chain's steps, in eight bytes each."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gramzoo.inference.backend import Record


class History(Sequence[Record]):
    """A list of records that all have the names of the first."""

    def __init__(self) -> None:
        self._columns: dict[str, np.ndarray] = {}
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, steps: Any) -> Any:
        chosen = range(self._length)[steps]
        if isinstance(chosen, range):
            return [self[step] for step in chosen]
        return {name: column[chosen].item() for name, column in self._columns.items()}

    def append(self, record: Record) -> None:
        if not self._length:
            self._columns = {name: np.array([value]) for name, value in record.items()}
        for name, column in self._columns.items():
            if len(column) == self._length:
                column = np.pad(column, (0, len(column)))
            if column.dtype != np.float64:  # A statistic may begin as a whole number.
                column = column.astype(np.result_type(column, np.asarray(record[name])), copy=False)
            column[self._length] = record[name]
            self._columns[name] = column
        self._length += 1

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: column[: self._length].copy() for name, column in self._columns.items()}
