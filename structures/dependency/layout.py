"""Where the words and the candidate arcs of a corpus lie in flat arrays.

A sentence of ``n`` words owns ``n * n`` cells, row-major ``[head, dependent]``, and the diagonal cell ``[d,
d]`` is the arc from the root to ``d``. An assignment has one head per word: 1-based within the sentence, 0
for the root.
"""

from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from gramzoo.structures.compiled import Floats, Ints, kernel
from gramzoo.structures.ragged import offsets_of, ranges

# A task must outlast waking a thread. Costs are in units of roughly a nanosecond.
_LEAST_TASK_COST = 600_000
_MOST_TASKS = 32


def as_integers(values: ArrayLike, name: str) -> Ints:
    """``values`` as the one kind of integer array that the kernels are compiled for."""
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise ValueError(f"{name} must be a flat array of integers, not {array.dtype} of shape {array.shape}")
    return np.require(array, np.int64, ["C", "W"])


def as_scores(values: ArrayLike, shape: tuple[int, ...], name: str) -> Floats:
    """``values`` as log-potentials of the given shape: finite, or minus infinity."""
    array = np.require(values, np.float64, ["C", "W", "E"])
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    if not array.max(initial=0.0) < np.inf:
        raise ValueError(f"{name} must not hold NaN or plus infinity")
    return array


class Layout:
    """The flat positions of the sentences with the given lengths."""

    def __init__(self, lengths: ArrayLike) -> None:
        self.lengths = as_integers(lengths, "lengths").copy()
        if self.lengths.min(initial=0) < 0:
            raise ValueError("lengths must not be negative")
        self.word_starts = offsets_of(self.lengths)
        self.cell_starts = offsets_of(self.lengths**2)
        self.words, self.cells = int(self.word_starts[-1]), int(self.cell_starts[-1])

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def longest_first(self) -> Ints:
        """The sentences that have words, so ordered that the slowest are started first."""
        return np.argsort(-self.lengths, kind="stable")[: np.count_nonzero(self.lengths)]

    def words_of(self, sentences: Ints) -> Ints:
        """The positions of these sentences' words."""
        return ranges(self.word_starts[:-1][sentences], self.lengths[sentences])

    def cells_of(self, sentences: Ints) -> Ints:
        """The positions of these sentences' arc cells."""
        return ranges(self.cell_starts[:-1][sentences], self.lengths[sentences] ** 2)

    def as_heads(self, assignment: ArrayLike) -> Ints:
        """Check that an assignment gives each word the root or another word of its sentence."""
        heads = as_integers(assignment, "an assignment")
        if len(heads) != self.words:
            raise ValueError(f"an assignment must have {self.words} heads, one per word, not {len(heads)}")
        sentence = _first_with_bad_head(self.word_starts, heads)
        if sentence >= 0:
            raise ValueError(f"sentence {sentence + 1} has a head that is neither 0 nor another of its words")
        return heads

    def used_cells(self, assignment: ArrayLike) -> Ints:
        """The cell of each word's arc."""
        cells = np.empty(self.words, np.int64)
        _find_used_cells(self.word_starts, self.cell_starts, self.as_heads(assignment), cells)
        return cells


@kernel
def _first_with_bad_head(word_starts: Ints, heads: Ints) -> int:
    for sentence in range(len(word_starts) - 1):
        start, length = word_starts[sentence], word_starts[sentence + 1] - word_starts[sentence]
        for word in range(length):
            if not 0 <= heads[start + word] <= length or heads[start + word] == word + 1:
                return sentence
    return -1


@kernel
def _find_used_cells(word_starts: Ints, cell_starts: Ints, heads: Ints, cells: Ints) -> None:
    for sentence in range(len(word_starts) - 1):
        start, length = word_starts[sentence], word_starts[sentence + 1] - word_starts[sentence]
        for word in range(length):
            row = heads[start + word] - 1 if heads[start + word] else word
            cells[start + word] = cell_starts[sentence] + row * length + word


def arc_words(lengths: ArrayLike) -> tuple[Ints, Ints]:
    """For each arc cell, the corpus-wide positions of its head and its dependent.

    The two are equal for an arc from the root.

    >>> arc_words([1, 2])
    (array([0, 1, 1, 2, 2]), array([0, 1, 2, 1, 2]))
    """
    layout = Layout(lengths)
    row_lengths = np.repeat(layout.lengths, layout.lengths)
    heads = np.repeat(np.arange(layout.words), row_lengths)
    return heads, ranges(np.repeat(layout.word_starts[:-1], layout.lengths), row_lengths)


def arc_lengths(lengths: ArrayLike) -> Ints:
    """For each arc cell, the distance between its words; 0 for an arc from the root.

    >>> arc_lengths([3])
    array([0, 1, 2, 1, 0, 1, 2, 1, 0])
    """
    layout = Layout(lengths)
    distances = np.empty(layout.cells, np.int64)
    _fill_distances(layout.lengths, distances)
    return distances


@kernel
def _fill_distances(lengths: Ints, distances: Ints) -> None:
    cell = 0
    for length in lengths:
        for head in range(length):
            for word in range(length):
                distances[cell] = abs(head - word)
                cell += 1


def arc_cells(lengths: ArrayLike, assignment: ArrayLike) -> Ints:
    """For each word, the cell of the arc that attaches it under ``assignment``.

    >>> arc_cells([1, 2], [0, 2, 0])
    array([0, 3, 4])
    """
    return Layout(lengths).used_cells(assignment)


def cut_tasks(costs: Floats) -> list[tuple[int, int]]:
    """Cut consecutive pieces of work into ranges of similar cost, whatever the number of threads."""
    spent = np.cumsum(costs) - costs
    task_cost = max(_LEAST_TASK_COST, costs.sum() / _MOST_TASKS)
    firsts = np.flatnonzero(np.diff(spent // task_cost, prepend=-1))
    return list(pairwise([*firsts.tolist(), len(costs)]))
