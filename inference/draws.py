"""What is kept of a sampler's draws besides their statistics: tables, likelihoods and replicated text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.inference.problem import Problem
from gramzoo.programs.model import Model
from gramzoo.programs.process import Process
from gramzoo.programs.sites import Hyperparameter, Rows
from gramzoo.programs.tracing import Observation, Trace

_SMALL_TABLE = 2500
"""Tables of more cells are kept only on request."""

_BYTES = 20e6
"""For all chains' likelihoods and small tables together."""

_WORDS_PER_INTERVAL, _LONGEST_INTERVAL = 5000, 40
"""A kept draw costs about two sweeps. On a large corpus, where that matters, they are kept further apart."""

_MOST_DRAWS = 500
"""For each chain. On a small corpus a kept draw costs several sweeps."""

_REPLICATIONS = 20
_SAMPLE_SENTENCES = 300


@dataclass(frozen=True, eq=False)
class Draws:
    """Evenly thinned draws after warm-up. The first axis of every array runs over them."""

    numbers: np.ndarray
    """Their positions among all the draws after warm-up."""
    tables: dict[str, np.ndarray]
    """By site. Rows are probabilities here, and states are numbered as their chain has them."""
    log_likelihood: np.ndarray | None = None
    """Of each training sentence."""
    replicated: dict[str, np.ndarray] = field(default_factory=dict)
    """Statistics of text generated from a few of the draws."""
    observed: dict[str, float] = field(default_factory=dict)
    """The same statistics of as much real text."""


def sample_of(sentences: int) -> np.ndarray:
    """The training sentences on which chains are compared with each other and with the text."""
    return np.unique(np.linspace(0, sentences - 1, _SAMPLE_SENTENCES).astype(np.int64))[:sentences]


@dataclass(frozen=True)
class Excerpt:
    """All that chains need to know of the training corpus itself."""

    sentences: int
    words: int
    sample: Corpus

    @classmethod
    def of(cls, corpus: Corpus) -> "Excerpt":
        return cls(len(corpus), corpus.size, corpus[sample_of(len(corpus))])


class DrawKeeper:
    """Collects one chain's ``Draws``, with random numbers of its own so that keeping more changes no result."""

    def __init__(
        self,
        problem: Problem,
        inventory: Any,
        text: Excerpt,
        keep: Collection[str],
        chains: int,
        random: np.random.Generator,
    ) -> None:
        self._model, self._inventory, self._random = problem.model, inventory, random
        values, sites = problem.first.values, problem.first.sites
        tables = [name for name, site in sites.items() if not isinstance(site, Hyperparameter | Process)]
        for unknown in sorted(set(keep) - set(tables))[:1]:
            raise ValueError(f"there is no table {unknown!r} to keep; the tables are {', '.join(tables) or 'none'}")
        small = [name for name in tables if np.size(values[name]) <= _SMALL_TABLE]
        self._tables = [name for name in tables if name in keep or name in small]
        self._has_likelihood = self._model.normalised and len(problem.first.target.structure) == text.sentences
        cells = sum(np.size(values[name]) for name in small) + text.sentences * self._has_likelihood
        self._most = int(np.clip(_BYTES / (4 * chains * max(cells, 1)), 1, _MOST_DRAWS))
        self._least_interval = min(_LONGEST_INTERVAL, 1 + text.words // _WORDS_PER_INTERVAL)
        self._sample = sample_of(text.sentences)
        generates = self._has_likelihood and type(self._model).generate is not Model.generate
        self._symbols = self._model.symbols(text.sample) if generates else None
        self._numbers: list[int] = []
        self._kept: dict[str, list[np.ndarray]] = defaultdict(list)
        self._likelihoods: list[np.ndarray] = []
        self._replicated: list[dict[str, float]] = []

    def offer(self, number: int, total: int, snapshot: Callable[[np.random.Generator], Trace | None]) -> None:
        """Draw ``number`` of ``total``; ``snapshot`` is called only if it is to be kept."""
        interval = max(self._least_interval, -(-total // self._most))
        if number % interval or (trace := snapshot(self._random)) is None:
            return
        if self._symbols and len(self._numbers) % -(-total // (interval * _REPLICATIONS)) == 0:
            replica = Observation(trace.target.structure.select(self._sample), trace.target.potentials)
            generated = self._model.symbols(self._model.generate(self._inventory, replica, self._random))
            self._replicated.append(text_statistics(generated or ()))
        self._numbers.append(number)
        for name in self._tables:
            value = trace.values[name]
            self._kept[name].append(
                np.asarray(np.exp(value) if isinstance(trace.sites[name], Rows) else value, np.float32)
            )
        if self._has_likelihood:
            likelihoods = trace.target.structure.log_likelihood(trace.target.potentials)
            self._likelihoods.append(likelihoods.astype(np.float32))

    def finish(self) -> Draws | None:
        if not self._numbers:
            return None
        observed = text_statistics(self._symbols) if self._symbols else {}
        return Draws(
            np.array(self._numbers),
            {name: np.stack(values) for name, values in self._kept.items()},
            np.stack(self._likelihoods) if self._likelihoods else None,
            {name: np.array([statistics[name] for statistics in self._replicated]) for name in observed},
            observed,
        )


def text_statistics(sentences: Sequence[Sequence[str]]) -> dict[str, float]:
    """Properties of a text that a good model's own text should share."""
    symbols = Counter(symbol for sentence in sentences for symbol in sentence)
    pairs = Counter(pair for sentence in sentences for pair in pairwise(sentence))
    total, total_pairs = max(1, symbols.total()), max(1, pairs.total())
    return {
        "distinct symbols per hundred": 100 * len(symbols) / total,
        "distinct neighbouring pairs per hundred": 100 * len(pairs) / total_pairs,
        "immediate repeats per hundred": 100
        * sum(n for (left, right), n in pairs.items() if left == right)
        / total_pairs,
        "spread of sentence lengths": float(np.std([len(sentence) for sentence in sentences])),
    }
