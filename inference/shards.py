"""A structure whose sentences stay on a cluster's workers, so that only potentials and counts move at each step."""

import threading
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, Self
from weakref import WeakKeyDictionary, proxy

import numpy as np

from gramzoo.inference.cluster import Client, gather, send, send_code_of, submit
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.structure import Charged, Constrained, Forwarding, Structure, Tables, Tally

_SMALL_TABLE = 10_000
"""Cells. Smaller tables are sent whole."""

_TRIAL_SENTENCES = 16

Cells = dict[str, Ints | slice]


def can_shard(structure: Structure) -> bool:
    """A constraint on the whole corpus's expectation ties its sentences together, unless a price meets it."""
    return len(structure) > 1 and (isinstance(structure, Constrained) or structure.unconstrained() is structure)


def spreader(client: Client, workers: Sequence[str]) -> Callable[[Structure], Structure]:
    """A function that gives a structure's counterpart on the workers, cutting it up when it is first seen."""
    known: WeakKeyDictionary[Structure, Structure] = WeakKeyDictionary()
    turn = threading.Lock()

    def spread(structure: Structure) -> Structure:
        if not can_shard(structure):
            return structure
        with turn:
            if structure not in known:
                known[structure] = Sharded(proxy(structure), client, workers)
            return known[structure]

    return spread


@dataclass(frozen=True)
class _Shapes:
    """Each table's shape and memory order, by which it is flattened for the journey."""

    tables: dict[str, tuple[tuple[int, ...], Any]]

    @classmethod
    def of(cls, potentials: Tables) -> Self:
        return cls({name: (table.shape, "F" if np.isfortran(table) else "C") for name, table in potentials.items()})

    def zeros(self) -> dict[str, Floats]:
        return {name: np.zeros(shape, order=order) for name, (shape, order) in self.tables.items()}

    def flat(self, tables: Tables) -> dict[str, Floats]:
        return {name: tables[name].ravel(order) for name, (_, order) in self.tables.items()}

    def take(self, tables: Tables, cells: Cells) -> Tables:
        return {name: table[cells[name]] for name, table in self.flat(tables).items()}

    def total(self, parts: Sequence[Tables], cells: Sequence[Cells]) -> Tables:
        """Whole tables, from the values of some cells of each."""
        tables = self.zeros()
        for part, own in zip(parts, cells, strict=True):
            for name, table in self.flat(tables).items():
                table[own[name]] += part[name]
        return tables


@dataclass
class _Shard:
    """A worker's sentences. Its methods take and give only the cells that some analysis of them uses."""

    structure: Structure
    shapes: _Shapes
    _cells: Cells = field(default_factory=dict)

    def cells(self) -> Cells:
        if not self._cells:
            counts = self.shapes.flat(self.structure.unconstrained().expected_counts(self.shapes.zeros())[1])
            self._cells = {name: _used(table) for name, table in counts.items()}
        return self._cells

    def _whole(self, potentials: Tables) -> Tables:
        return self.shapes.total([potentials], [self.cells()])

    def expected_counts(self, potentials: Tables) -> tuple[Floats, Tables]:
        scores, counts = self.structure.expected_counts(self._whole(potentials))
        return scores, self.shapes.take(counts, self.cells())

    def charged(self, potentials: Tables, price: float) -> Charged:
        assert isinstance(self.structure, Constrained)
        scores, counts, costs = self.structure.charged(self._whole(potentials), price)
        return scores, self.shapes.take(counts, self.cells()), costs

    def best(self, potentials: Tables) -> tuple[Floats, Ints]:
        scores, assignment = self.structure.best(self._whole(potentials))
        return scores, _narrowed(assignment)

    def tally(self, potentials: Tables, random: np.random.Generator | None) -> tuple[float, Tables, float]:
        score, counts, offset, _ = self.structure.tally(self._whole(potentials), random)
        return score, {name: _narrowed(part) for name, part in self.shapes.take(counts, self.cells()).items()}, offset

    def numbers_drawn(self) -> int | None:
        """How many random numbers a sample takes, if that is one for each word or for each sentence."""
        random = np.random.default_rng(0)
        words = len(self.structure.sample(self.shapes.zeros(), random)[1])
        guesses = (words, len(self.structure))
        return next((n for n in guesses if np.random.PCG64(0).advance(n).state == random.bit_generator.state), None)


def _used(counts: Floats) -> Ints | slice:
    cells = np.flatnonzero(counts)
    if len(counts) <= _SMALL_TABLE:
        return slice(None)
    return slice(cells[0], cells[-1] + 1) if len(cells) and len(cells) > 0.9 * (np.ptp(cells) + 1) else cells


def _narrowed(numbers: np.ndarray) -> np.ndarray:
    """In the fewest bytes that lose nothing."""
    narrow = numbers.astype(np.min_scalar_type(-1 - int(np.abs(numbers).max(initial=0))))
    return narrow if np.array_equal(narrow, numbers) else numbers


def _skip(random: np.random.Generator, numbers: int) -> np.random.Generator:
    """Leave a generator as if it had given so many 64-bit numbers."""
    bits: Any = random.bit_generator
    before = bits.state
    bits.state = {**before, "state": bits.advance(numbers).state["state"]}
    return random


class Sharded(Forwarding):
    """Runs of consecutive sentences, one for each thread of each worker. What is asked only once is answered here.

    Each shard draws the very random numbers that its sentences would have had in the whole, so that a sampler's result
    does not depend on the cluster.
    """

    def __init__(self, whole: Structure, client: Client, workers: Sequence[str]) -> None:
        self._whole, self._client, self._workers = whole, client, workers[: len(whole)]
        self._turn = threading.Lock()
        self._parcels: list[Any] = []
        self._numbers: list[Any] = []

    @property
    def inner(self) -> Structure:
        return self._whole

    def __getattr__(self, name: str) -> Any:
        """Whatever else the structure offers, such as the ``part_offsets`` of Frank-Wolfe steps."""
        return getattr(self._whole, name)

    def __len__(self) -> int:
        return len(self._whole)

    def _lay_out(self, potentials: Tables) -> None:
        with self._turn:
            if not self._parcels:
                self._shapes, cuts = _Shapes.of(potentials), np.linspace(0, len(self), len(self._workers) + 1)
                shards = (_Shard(self.select(np.arange(*run)), self._shapes) for run in pairwise(cuts.astype(int)))
                send_code_of(self.select(np.arange(1)))
                self._parcels = [send(self._client, *pair) for pair in zip(shards, self._workers, strict=True)]
                self._cells = self._call(_Shard.cells)

    def _call(self, method: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
        calls = zip(self._parcels, self._workers, *arguments, strict=True)
        futures = [submit(self._client, parcel, method, *own, worker=worker) for parcel, worker, *own in calls]
        return gather(self._client, futures)

    def _ask(self, method: Callable[..., Any], potentials: Tables, *more: Sequence[Any]) -> list[tuple[Any, ...]]:
        self._lay_out(potentials)
        try:
            answers = self._call(method, [self._shapes.take(potentials, cells) for cells in self._cells], *more)
        except ValueError:
            self._whole.log_partition(potentials)  # Raises it again, with sentences numbered as in the corpus.
            raise
        return list(zip(*answers, strict=True))

    def expected_counts(self, potentials: Tables) -> tuple[Floats, Tables]:
        if isinstance(self._whole, Constrained):
            return self._whole.project(partial(self._charged, potentials))[1:]
        scores, counts = self._ask(_Shard.expected_counts, potentials)
        return np.concatenate(scores), self._shapes.total(counts, self._cells)

    def _charged(self, potentials: Tables, price: float) -> Charged:
        scores, counts, costs = self._ask(_Shard.charged, potentials, [price] * len(self._workers))
        return np.concatenate(scores), self._shapes.total(counts, self._cells), np.concatenate(costs)

    def best(self, potentials: Tables) -> tuple[Floats, Ints]:
        scores, assignments = self._ask(_Shard.best, potentials)
        return np.concatenate(scores), np.concatenate(assignments, dtype=np.int64)

    def tally(self, potentials: Tables, random: np.random.Generator | None = None) -> Tally:
        """The assignment stays on the workers."""
        streams: list[Any] = [None] * len(self._workers)
        if random:
            if None in (numbers := self._numbers_drawn(potentials)):
                return self._whole.tally(potentials, random)
            streams = [_skip(deepcopy(random), before) for before in accumulate(numbers[:-1], initial=0)]
            _skip(random, sum(numbers))
        scores, counts, offsets = self._ask(_Shard.tally, potentials, streams)
        return Tally(sum(scores), self._shapes.total(counts, self._cells), sum(offsets), np.empty(0, np.int64))

    def _numbers_drawn(self, potentials: Tables) -> list[Any]:
        """For each shard; with ``None`` among them, unless sampling some sentences in two goes changes nothing."""
        if not self._numbers:
            self._lay_out(potentials)
            trial, random = np.arange(min(len(self), _TRIAL_SENTENCES)), np.random.default_rng(0)
            flat = self._shapes.zeros()
            together = self.select(trial).sample(flat, deepcopy(random))[1]
            apart = np.concatenate([self.select(half).sample(flat, random)[1] for half in np.array_split(trial, 2)])
            self._numbers = self._call(_Shard.numbers_drawn) if np.array_equal(together, apart) else [None]
        return self._numbers
