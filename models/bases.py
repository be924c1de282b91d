"""Base distributions that users supply, as weights by name."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

import numpy as np

from gramzoo.corpora.tagsets import standard_case
from gramzoo.corpora.vocabulary import canonical
from gramzoo.structures.compiled import Floats

Base = Literal["uniform", "estimated"] | dict[str, float | dict[str, float]]
"""Weights are ``{outcome: weight}`` for every row, or ``{row: {outcome: weight}}``; other rows are uniform."""

OTHERS = "*"
"""Stands for every outcome that is not listed."""


def check_base(name: str, base: Base) -> None:
    if base in ("uniform", "estimated"):
        return
    if not isinstance(base, dict) or not base or len({isinstance(entry, dict) for entry in base.values()}) > 1:
        raise ValueError(f"{name} must be 'uniform', 'estimated', or a dict of weights or of dicts of weights")
    for entry in base.values():
        for weight in entry.values() if isinstance(entry, dict) else [entry]:
            if not isinstance(weight, int | float | np.number) or not 0 <= weight < math.inf:
                raise ValueError(f"{name} has the weight {weight!r}; weights are numbers from 0 up")


def supplied(
    name: str, base: Base, rows: Sequence[str], outcomes: Sequence[str], uniform: Floats, added: Sequence[str]
) -> Floats:
    """Reweight a uniform base of shape (rows, outcomes), and normalise it over what it allows.

    ``added`` outcomes are the model's and not the user's, so unless listed they get the least weight.
    """
    if isinstance(base, str):
        return uniform
    shared = {outcome: weight for outcome, weight in base.items() if not isinstance(weight, dict)}
    table = (
        uniform * _weights(name, shared, outcomes, uniform.sum(axis=0) > 0, added)
        if shared
        else uniform.copy(order="K")
    )
    for row, weights in base.items():
        if isinstance(weights, dict):
            if _spelled(row, rows) not in rows:
                raise ValueError(f"{name} has a row for {row!r}; the rows are {', '.join(rows)}")
            number = rows.index(_spelled(row, rows))
            table[number] *= _weights(name, weights, outcomes, table[number] > 0, added)
    for empty in np.flatnonzero(table.sum(axis=1) == 0)[:1]:
        raise ValueError(f"{name} leaves {rows[empty]} no outcome with a positive weight")
    for impossible in np.flatnonzero(table.sum(axis=0) == 0)[:1]:
        raise ValueError(f"{name} gives {outcomes[impossible]!r} no weight in any row that allows it")
    return table / table.sum(axis=1, keepdims=True)


def _spelled(name: str, names: Collection[str]) -> str:
    """A name as the model has it: a universal tag may be typed in any case."""
    name = canonical(name)
    return name if name in names or standard_case(name) not in names else standard_case(name)


def _weights(
    name: str, listed: Mapping[str, float], outcomes: Sequence[str], needed: np.ndarray, added: Sequence[str]
) -> Floats:
    names = set(outcomes)
    listed = {_spelled(outcome, names): weight for outcome, weight in listed.items()}
    if (named := listed.keys() - {OTHERS}) and named.isdisjoint(outcomes):
        raise ValueError(f"{name} lists none of the outcomes, which are {', '.join(outcomes[:20])}")
    listed = dict.fromkeys(added, listed.get(OTHERS) or min(filter(None, listed.values()), default=0.0)) | listed
    weights = np.array([listed.get(outcome, listed.get(OTHERS, np.nan)) for outcome in outcomes], np.float64)
    for missing in np.flatnonzero(np.isnan(weights) & needed)[:1]:
        raise ValueError(f"{name} has no weight for {outcomes[missing]!r}; list it, or give '{OTHERS}' a weight")
    return np.nan_to_num(weights)
