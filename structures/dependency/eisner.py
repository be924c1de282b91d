"""Runs a projective grammar over a corpus: sorts sentences into batches, and shares the batches among threads."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.dependency.chart import BEST, MARGINALS, SAMPLE, parse_batches
from gramzoo.structures.dependency.grammar import Grammar
from gramzoo.structures.dependency.lanes import LANES
from gramzoo.structures.dependency.layout import Layout, cut_tasks, run_tasks
from gramzoo.structures.structure import require_analyses

# A batch is as many sentences as keep its chart within a core's cache; a long sentence goes alone.
_CHART_CELLS = 2**17
_MOST_SLOTS = 2 * LANES

_NO_FACTORS = np.empty((1, 0))


class Answer(NamedTuple):
    """What a query found; the parts that it did not ask for are empty."""

    scores: Floats
    heads: Ints
    marginals: Floats
    factor_counts: Floats


def blank_answer(layout: Layout, query: int, factors: Floats = _NO_FACTORS) -> Answer:
    """Room for a query's answer, already right for sentences without words."""
    heads = np.zeros(layout.words if query in (BEST, SAMPLE) else 0, np.int64)
    marginals = np.empty(layout.cells if query == MARGINALS else 0)
    return Answer(np.zeros(len(layout)), heads, marginals, np.zeros_like(factors))


class Eisner:
    """A grammar, applied to sentences whose words have the given classes; by default all the same."""

    def __init__(self, layout: Layout, grammar: Grammar, classes: Ints | None = None) -> None:
        self.layout, self.grammar = layout, grammar
        self.classes = np.zeros(layout.words, np.int64) if classes is None else classes

    @cached_property
    def _tasks(self) -> list[Ints]:
        """For each task, where its batches begin and end among the sentences taken longest first."""
        lengths = self.layout.lengths[self.layout.longest_first].tolist()
        span_items = np.count_nonzero(self.grammar.items["widest"])
        starts, costs = [0], []
        while starts[-1] < len(lengths):
            length, slots = lengths[starts[-1]], _MOST_SLOTS
            cells = span_items * length * (length + 1) // 2
            while slots > 1 and slots * cells > _CHART_CELLS:
                slots //= 2
            slots = min(slots, len(lengths) - starts[-1])
            # Padding a much shorter sentence would cost more than a batch of its own.
            while slots > 1 and 2 * lengths[starts[-1] + slots - 1] < length - LANES:
                slots //= 2
            starts.append(starts[-1] + slots)
            costs.append(slots * cells * (1 + length / 32))
        return [np.array(starts[first : end + 1]) for first, end in cut_tasks(np.array(costs))]

    def answer(
        self,
        query: int,
        arcs: Floats,
        factors: Floats = _NO_FACTORS,
        random: np.random.Generator | None = None,
    ) -> Answer:
        """Answer a query under flat arc scores and a ``[class, factor]`` table; only sampling needs ``random``."""
        layout = self.layout
        answer = blank_answer(layout, query, factors)
        seeds = (
            random.integers(2**64, size=len(layout), dtype=np.uint64)
            if random
            else np.zeros(len(layout), np.uint64)
        )
        corpus = (layout.word_starts, layout.cell_starts, arcs, self.classes, factors, seeds)
        sentences = layout.longest_first

        def run(batch_starts: Ints) -> Floats:
            counts = np.zeros(factors.shape)
            outputs = (answer.scores, answer.heads, answer.marginals, counts)
            parse_batches(*self.grammar, query, sentences, batch_starts, *corpus, *outputs)
            return counts

        for counts in run_tasks(run, self._tasks):
            answer.factor_counts[:] += counts
        require_analyses(answer.scores)
        return answer
