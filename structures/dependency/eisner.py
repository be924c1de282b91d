"""Runs a projective grammar over a corpus: sorts sentences into batches, and shares them among threads."""

from functools import cached_property

import numpy as np

from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.dependency.chart import parse_batches
from gramzoo.structures.dependency.grammar import LONGEST_BY_CONSTITUENTS, Grammar, eisner_grammar
from gramzoo.structures.dependency.layout import Layout, cut_tasks
from gramzoo.structures.dependency.queries import NO_FACTORS, Answer, Question, blank_answer
from gramzoo.structures.structure import require_analyses
from gramzoo.structures.threads import map_threads
from gramzoo.structures.vectors import LANES

# A batch is as many sentences as keep its chart within a core's cache; a long sentence goes alone.
_CHART_CELLS = 2**18


class Eisner:
    """Projective trees over words of the given classes, with the factors of ``eisner_grammar``."""

    def __init__(
        self,
        layout: Layout,
        classes: Ints | None = None,
        valences: int = 0,
        sizes: tuple[int, int] | None = None,
    ) -> None:
        self.layout, self.valences, self.sizes = layout, valences, sizes
        self.classes = np.zeros(layout.words, np.int64) if classes is None else classes

    def _tasks_between(self, first: int, end: int) -> list[tuple[Grammar, Ints]]:
        lengths = self.layout.lengths[self.layout.longest_first].tolist()
        # Rounding up lets corpora and their minibatches share a few grammars.
        grammar = eisner_grammar(-(-lengths[first] // 16) * 16, self.valences, self.sizes)
        # A batch of n words has n - width spans in each row, so sums of sums count its cells.
        spans = np.cumsum(np.cumsum(np.bincount(grammar.rows["width"][grammar.order]))).tolist()
        starts, costs = [first], []
        while starts[-1] < end:
            length, slots = lengths[starts[-1]], LANES
            while slots > 1 and slots * spans[length - 1] > _CHART_CELLS:
                slots //= 2
            slots = min(slots, end - starts[-1])
            # Padding a much shorter sentence would cost more than a batch of its own.
            while slots > 1 and 2 * lengths[starts[-1] + slots - 1] < length - LANES:
                slots //= 2
            starts.append(starts[-1] + slots)
            costs.append(slots * spans[length - 1] * (2 + length / 16))
        return [(grammar, np.array(starts[low : high + 1])) for low, high in cut_tasks(np.array(costs))]

    @cached_property
    def _tasks(self) -> list[tuple[Grammar, Ints]]:
        """Each task's grammar, and where its batches begin and end among the sentences, longest first."""
        long = int(np.count_nonzero(self.layout.lengths > LONGEST_BY_CONSTITUENTS))
        groups = (0, long), (long, len(self.layout.longest_first))
        return [task for first, end in groups if first < end for task in self._tasks_between(first, end)]

    def answer(
        self,
        query: int,
        arcs: Floats,
        factors: Floats = NO_FACTORS,
        random: np.random.Generator | None = None,
    ) -> Answer:
        """Answer a query under flat arc scores and a ``[class, factor]`` table; ``random`` is for samples."""
        layout, sentences = self.layout, self.layout.longest_first
        seeds = random.integers(2**64, size=len(layout), dtype=np.uint64) if random else np.empty(0, np.uint64)
        question = Question(layout.word_starts, layout.cell_starts, arcs, self.classes, factors, seeds)
        answer = blank_answer(layout, query, factors)

        def run(task: tuple[Grammar, Ints]) -> Floats:
            # Tasks share no sentence, but they do share classes, so each counts on its own.
            grammar, batch_starts = task
            own = answer._replace(factor_counts=np.zeros(factors.shape))
            parse_batches(grammar, question, query, sentences, batch_starts, own)
            return own.factor_counts

        for counts in map_threads(run, self._tasks):
            answer.factor_counts[:] += counts
        require_analyses(answer.scores)
        return answer
