"""Dependency trees that score the sum of their arcs."""

import copy
from abc import abstractmethod
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.dependency.arborescence import best_trees
from gramzoo.structures.dependency.eisner import Eisner
from gramzoo.structures.dependency.layout import Layout, as_integers, as_scores, cut_tasks
from gramzoo.structures.dependency.matrix_tree import sum_trees
from gramzoo.structures.dependency.queries import BEST, MARGINALS, PARTITION, SAMPLE, Answer, blank_answer
from gramzoo.structures.structure import Structure, Tables, require_analyses
from gramzoo.structures.threads import map_threads


class Trees(Structure):
    """What all dependency structures share: the flat layout, and one way to the kernels."""

    def __init__(self, lengths: ArrayLike, offsets: ArrayLike | None = None) -> None:
        self.layout = Layout(lengths)
        self.offsets = self._checked(offsets)

    def _checked(self, offsets: ArrayLike | None) -> Floats | None:
        return None if offsets is None else as_scores(offsets, (self.layout.cells,), "offsets")

    def _offsets_of(self, sentences: Ints) -> Floats | None:
        return None if self.offsets is None else self.offsets[self.layout.cells_of(sentences)]

    def with_offsets(self, offsets: ArrayLike | None) -> Self:
        """The same sentences under other constant scores for arcs, sharing everything else."""
        other = copy.copy(self)
        other.offsets = self._checked(offsets)
        return other

    def offset(self, assignment: Ints) -> float:
        return 0.0 if self.offsets is None else float(self.offsets[self.layout.used_cells(assignment)].sum())

    def __len__(self) -> int:
        return len(self.layout)

    @abstractmethod
    def _answer(self, query: int, potentials: Tables, random: np.random.Generator | None = None) -> Answer:
        """Run the kernels."""

    @abstractmethod
    def _best_heads(self, arcs: Floats) -> Ints:
        """The best trees under scores for arcs alone."""

    def log_partition(self, potentials: Tables) -> Floats:
        return self._answer(PARTITION, potentials).scores

    def marginals(self, potentials: Tables) -> Floats:
        """Each arc's posterior probability, in the flat layout of this structure's own sentences."""
        return self._answer(MARGINALS, potentials).marginals

    def best(self, potentials: Tables) -> tuple[Floats, Ints]:
        answer = self._answer(BEST, potentials)
        return answer.scores, answer.heads

    def sample(self, potentials: Tables, random: np.random.Generator) -> tuple[Floats, Ints]:
        answer = self._answer(SAMPLE, potentials, random)
        return answer.scores, answer.heads

    def decode(self, marginals: Floats) -> Ints:
        """The trees with the most heads expected to be right, avoiding arcs of probability zero."""
        marginals = as_scores(marginals, (self.layout.cells,), "marginals")
        # The penalty outweighs a whole tree, but is finite so that there is always an answer.
        return self._best_heads(np.where(marginals == 0.0, -float(self.layout.lengths.max(initial=0)), marginals))


class _FirstOrder(Trees):
    def __init__(self, lengths: ArrayLike, offsets: ArrayLike | None = None) -> None:
        super().__init__(lengths, offsets)
        # A selection reads its arcs from, and counts them in, the cells of the corpus that it came from.
        self._corpus_cells = self.layout.cells
        self._selected_cells: Ints | None = None

    @abstractmethod
    def _answer_arcs(self, query: int, arcs: Floats, random: np.random.Generator | None = None) -> Answer:
        """Run the kernels on checked scores for this structure's own cells."""

    def _answer(self, query: int, potentials: Tables, random: np.random.Generator | None = None) -> Answer:
        arcs = as_scores(potentials["arcs"], (self._corpus_cells,), "arcs")
        own = arcs if self._selected_cells is None else arcs[self._selected_cells]
        return self._answer_arcs(query, own if self.offsets is None else own + self.offsets, random)

    @property
    def part_offsets(self) -> Ints:
        return self.layout.cell_starts

    def _best_heads(self, arcs: Floats) -> Ints:
        return self._answer_arcs(BEST, arcs).heads

    def _in_corpus(self, counts: Floats) -> Tables:
        if self._selected_cells is not None:
            counts = np.bincount(self._selected_cells, counts, self._corpus_cells).astype(float, copy=False)
        return {"arcs": counts}

    def select(self, sentences: Ints) -> Self:
        sentences = as_integers(sentences, "sentences")
        selection = type(self)(self.layout.lengths[sentences], self._offsets_of(sentences))
        cells = self.layout.cells_of(sentences)
        selection._corpus_cells = self._corpus_cells
        selection._selected_cells = cells if self._selected_cells is None else self._selected_cells[cells]
        return selection

    def expected_counts(self, potentials: Tables) -> tuple[Floats, Tables]:
        answer = self._answer(MARGINALS, potentials)
        return answer.scores, self._in_corpus(answer.marginals)

    def count(self, assignment: Ints) -> Tables:
        counts = np.zeros(self.layout.cells)
        counts[self.layout.used_cells(assignment)] = 1.0
        return self._in_corpus(counts)


class Projective(_FirstOrder):
    """Trees with one root and no crossing arcs, by Eisner's (1996) algorithm.

    The potentials are ``{"arcs": flat}``: for each sentence in turn its ``[head, dependent]`` matrix, with
    the arcs from the root on the diagonal. ``offsets`` are constant scores in the same layout.

    >>> Projective([2]).best({"arcs": np.array([0.0, 1.0, 2.0, 0.5])})
    (array([2.5]), array([2, 0]))
    """

    @cached_property
    def _eisner(self) -> Eisner:
        return Eisner(self.layout)

    def _answer_arcs(self, query: int, arcs: Floats, random: np.random.Generator | None = None) -> Answer:
        return self._eisner.answer(query, arcs, random=random)


class NonProjective(_FirstOrder):
    """All trees with one root, by Chu-Liu-Edmonds and the matrix-tree theorem.

    The potentials are as for ``Projective``.

    >>> np.exp(NonProjective([3, 4]).log_partition({"arcs": np.zeros(9 + 16)})).round()
    array([ 9., 64.])
    """

    @cached_property
    def _tasks(self) -> list[Ints]:
        sentences = self.layout.longest_first
        costs = 10 * self.layout.lengths[sentences].astype(float) ** 2
        return [sentences[first:end] for first, end in cut_tasks(costs)]

    def _answer_arcs(self, query: int, arcs: Floats, random: np.random.Generator | None = None) -> Answer:
        answer = blank_answer(self.layout, query)
        corpus = (self.layout.word_starts, self.layout.cell_starts, arcs)
        uniforms = random.random(self.layout.words) if random else np.empty(0)

        def run(sentences: Ints) -> None:
            if query == BEST:
                best_trees(sentences, *corpus, answer.scores, answer.heads)
            else:
                sum_trees(sentences, *corpus, uniforms, answer.scores, answer.heads, answer.marginals)

        map_threads(run, self._tasks)
        require_analyses(answer.scores)
        return answer
