"""Sums, best derivations and samples in an acyclic hypergraph, in log space.

Tree cuts, parse forests and word lattices are all laid out as an array of edges, one a row. An edge builds the item
``HEAD`` from the items ``LEFT`` and ``RIGHT``, either of which may be ``NONE``. All the edges into an item come
before any edge that uses it. ``POSITION`` and ``OUTCOME`` say what the edge means to whoever made it.
"""

from typing import Self

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, inlined, kernel
from gramzoo.structures.ragged import offsets_of, ranges, sum_by
from gramzoo.structures.structure import Structure, Tables, require_analyses

HEAD, LEFT, RIGHT, POSITION, OUTCOME = range(5)
COLUMNS = 5
NONE = -1


@inlined
def put_edge(edges: Ints, row: int, head: int, left: int, right: int, position: int, outcome: int) -> int:
    """Fill one row, and return the number of the next."""
    edges[row, HEAD], edges[row, LEFT], edges[row, RIGHT] = head, left, right
    edges[row, POSITION], edges[row, OUTCOME] = position, outcome
    return row + 1


@kernel
def empty_edges(rows: int) -> Ints:
    """Room for some edges."""
    return np.empty((rows, COLUMNS), dtype=np.int32)


@kernel
def with_rows(edges: Ints, rows: int) -> Ints:
    """The array itself, or a longer copy, with at least ``rows`` rows."""
    if rows <= len(edges):
        return edges
    longer = empty_edges(2 * rows)
    for row in range(len(edges)):
        for column in range(COLUMNS):
            longer[row, column] = edges[row, column]
    return longer


@kernel
def inside(edges: Ints, weights: Floats, maximise: bool) -> Floats:
    """The log of the summed, or the largest, weight of each item's derivations. ``NONE`` indexes a final zero."""
    items = 0
    for row in range(len(edges)):
        items = max(items, edges[row, HEAD] + 1, edges[row, LEFT] + 1, edges[row, RIGHT] + 1)
    # An item's sum is held as exp(score) * scale until it is used, which saves a logarithm on each edge.
    scores, scales = np.full(items + 1, -np.inf), np.ones(items + 1)
    scores[NONE] = 0.0
    for row in range(len(edges)):
        score = weights[row]
        for tail in (edges[row, LEFT], edges[row, RIGHT]):
            if scales[tail] != 1.0:
                scores[tail] += np.log(scales[tail])
                scales[tail] = 1.0
            score += scores[tail]
        head = edges[row, HEAD]
        if not score <= scores[head]:
            if not maximise and scores[head] > -np.inf:
                scales[head] = 1.0 + scales[head] * np.exp(scores[head] - score)
            if not np.isnan(scores[head]):
                scores[head] = score
        elif not maximise and score > -np.inf:
            scales[head] += np.exp(score - scores[head])
    for item in range(items):
        if scales[item] != 1.0:
            scores[item] += np.log(scales[item])
    return scores


@kernel
def posteriors(edges: Ints, weights: Floats, scores: Floats, goals: Ints) -> Floats:
    """The probability that each edge is used in deriving the goals, given the sums from ``inside``."""
    used, reached = np.zeros(len(edges)), np.zeros(len(scores))
    for goal in goals:
        reached[goal] = 1.0
    for row in range(len(edges) - 1, -1, -1):
        head, left, right = edges[row, HEAD], edges[row, LEFT], edges[row, RIGHT]
        if reached[head] > 0.0:
            used[row] = reached[head] * np.exp(weights[row] + scores[left] + scores[right] - scores[head])
            reached[left] += used[row]
            reached[right] += used[row]
    return used


@kernel
def derive(edges: Ints, weights: Floats, scores: Floats, goals: Ints, random: np.random.Generator | None) -> Ints:
    """The rows of a derivation of each goal, in preorder: a sample given sums, or with no generator the best."""
    latest, earlier = np.full(len(scores), NONE), np.empty(len(edges), dtype=np.int64)
    for row in range(len(edges)):
        earlier[row] = latest[edges[row, HEAD]]
        latest[edges[row, HEAD]] = row
    chosen, pending = np.empty(len(scores), dtype=np.int64), np.empty(len(scores), dtype=np.int64)
    size = 0
    for goal in goals:
        pending[0], waiting = goal, 1
        while waiting:
            waiting -= 1
            row = best_row = latest[pending[waiting]]
            best = -np.inf if earlier[row] != NONE else np.inf
            while row != NONE and best < np.inf:
                score = weights[row] + scores[edges[row, LEFT]] + scores[edges[row, RIGHT]]
                if random is not None:
                    score -= np.log(random.standard_exponential())  # The largest after Gumbel noise is a sample.
                if score > best:
                    best, best_row = score, row
                row = earlier[row]
            chosen[size] = best_row
            size += 1
            for tail in (edges[best_row, RIGHT], edges[best_row, LEFT]):
                if tail != NONE:
                    pending[waiting] = tail
                    waiting += 1
    return chosen[:size]


def best_derivation(edges: Ints, weights: Floats, goals: Ints) -> tuple[Floats, Ints]:
    """Each goal's highest score, and the rows of the derivations that have them."""
    scores = inside(edges, weights, True)
    return require_analyses(scores[goals]), derive(edges, weights, scores, goals, None)


def edge_posteriors(edges: Ints, weights: Floats, goals: Ints) -> tuple[Floats, Floats]:
    """Each goal's log-partition, and the probability that each edge is used."""
    scores = inside(edges, weights, False)
    return require_analyses(scores[goals]), posteriors(edges, weights, scores, goals)


def renumbered(items: Ints) -> Ints:
    """Number the items in an array from zero, in their order, leaving ``NONE`` as it is."""
    _, numbers = np.unique(np.append(items, NONE), return_inverse=True)
    return (numbers[:-1] - 1).reshape(items.shape).astype(np.int32)


class Tilings(Structure):
    """All ways to cover each sentence's positions with candidate outcomes: nodes with fragments, text with words.

    The only potentials are ``potentials[name]``, one for each candidate. An assignment gives the candidate that
    starts at each position, or -1. Marginals have an entry for each row of ``occurrences``. Sentence ``s`` has the
    positions ``offsets[s]:offsets[s + 1]``, and the item ``goals[s]`` stands for the whole of it. ``bias`` is a
    constant added to each candidate's potential.
    """

    def __init__(self, name: str, edges: Ints, goals: Ints, offsets: Ints, bias: Floats) -> None:
        self.name, self.offsets, self.bias = name, offsets, bias
        sentences = np.searchsorted(offsets, edges[:, POSITION], side="right") - 1
        self._edges = edges[np.argsort(sentences, kind="stable")]
        self._edge_offsets = offsets_of(np.bincount(sentences, minlength=len(goals)))
        self._goals = goals.astype(np.int64)
        self._placing = np.flatnonzero(self._edges[:, OUTCOME] != NONE)
        self.occurrences = self._edges[self._placing][:, [POSITION, OUTCOME]]
        """A row (position, candidate) for each place at which a candidate fits."""

    def __len__(self) -> int:
        return len(self._goals)

    def select(self, sentences: Ints) -> Self:
        sizes = np.diff(self._edge_offsets)[sentences]
        edges = self._edges[ranges(self._edge_offsets[sentences], sizes)]
        offsets = offsets_of(np.diff(self.offsets)[sentences])
        edges[:, POSITION] += np.repeat(offsets[:-1] - self.offsets[sentences], sizes)
        # Items are told apart by their place in the batch too, since a sentence may be chosen twice.
        items = np.append(edges[:, :POSITION], self._goals[sentences])
        places = np.arange(len(sizes))
        owners = np.append(np.repeat(places, POSITION * sizes), places)
        items = renumbered(np.where(items == NONE, NONE, owners << 32 | items))
        edges[:, :POSITION] = items[: POSITION * len(edges)].reshape(-1, POSITION)
        return type(self)(self.name, edges, items[POSITION * len(edges) :], offsets, self.bias)

    def _spread(self, values: Floats) -> Floats:
        weights = np.zeros(len(self._edges))
        weights[self._placing] = values
        return weights

    def _weights(self, potentials: Tables) -> Floats:
        return self._spread((potentials[self.name] + self.bias)[self.occurrences[:, 1]])

    def _assignment(self, rows: Ints) -> Ints:
        chosen = self._edges[rows[self._edges[rows, OUTCOME] != NONE]]
        assignment = np.full(self.offsets[-1], NONE)
        assignment[chosen[:, POSITION]] = chosen[:, OUTCOME]
        return assignment

    def log_partition(self, potentials: Tables) -> Floats:
        return require_analyses(inside(self._edges, self._weights(potentials), False)[self._goals])

    def expected_counts(self, potentials: Tables) -> tuple[Floats, Tables]:
        totals, used = edge_posteriors(self._edges, self._weights(potentials), self._goals)
        return totals, {self.name: sum_by(self.occurrences[:, 1], used[self._placing], len(self.bias))}

    def marginals(self, potentials: Tables) -> Floats:
        return edge_posteriors(self._edges, self._weights(potentials), self._goals)[1][self._placing]

    def best(self, potentials: Tables) -> tuple[Floats, Ints]:
        scores, rows = best_derivation(self._edges, self._weights(potentials), self._goals)
        return scores, self._assignment(rows)

    def sample(self, potentials: Tables, random: np.random.Generator) -> tuple[Floats, Ints]:
        weights = self._weights(potentials)
        scores = inside(self._edges, weights, False)
        totals = require_analyses(scores[self._goals])
        return totals, self._assignment(derive(self._edges, weights, scores, self._goals, random))

    def count(self, assignment: Ints) -> Tables:
        return {self.name: np.bincount(assignment[assignment != NONE], minlength=len(self.bias)).astype(float)}

    def offset(self, assignment: Ints) -> float:
        return float(self.bias[assignment[assignment != NONE]].sum())

    def decode(self, marginals: Floats) -> Ints:
        possible = np.where(marginals > 0, marginals, -np.inf)
        return self._assignment(best_derivation(self._edges, self._spread(possible), self._goals)[1])
