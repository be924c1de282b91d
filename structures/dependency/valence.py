"""Projective trees in which a head's score also depends on how many dependents it has."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gramzoo.structures.compiled import Floats, Ints, bare_kernel, kernel
from gramzoo.structures.dependency.eisner import Eisner
from gramzoo.structures.dependency.first_order import Trees
from gramzoo.structures.dependency.grammar import CONTINUE, LEFT, RIGHT, STOP
from gramzoo.structures.dependency.layout import as_integers, as_scores
from gramzoo.structures.dependency.queries import BEST, MARGINALS, Answer
from gramzoo.structures.long_vectors import map_runs
from gramzoo.structures.structure import Tables


class Valence(Trees):
    """Projective trees with one root, scored by small tables over the classes (tags) of their words.

    - ``"root"[class]``: the word under the root.
    - ``"attach"[head class, side, dependent class]``: each other arc; side is ``LEFT`` or ``RIGHT``.
    - ``"decision"[class, side, dependents so far, choice]``: ``CONTINUE`` before each dependent on a side,
      and ``STOP`` after the last.
    - ``"size"[class, left dependents, right dependents]``: each word, once.

    ``valences`` is the length of the third axis of ``"decision"``: 2 for the dependency model with valence
    (Klein and Manning 2004). ``sizes`` is the shape of a class's ``"size"`` table, which ties the two sides
    as in Naseem, Barzilay and Globerson (2012). A table exists only if its argument is given. Counts beyond a
    table's edge use its last cell, so no tree is ruled out. ``offsets`` are constant scores for arcs, in the
    flat layout.

    >>> trees = Valence([2], classes=[0, 1], class_count=2, valences=2)
    >>> potentials = {name: np.zeros(shape) for name, shape in trees.shapes.items()}
    >>> potentials["decision"][0, RIGHT, 0, CONTINUE] = -np.inf  # Class 0 takes nothing on its right.
    >>> trees.best(potentials)
    (array([0.]), array([2, 0]))
    """

    def __init__(
        self,
        lengths: ArrayLike,
        classes: ArrayLike,
        class_count: int,
        *,
        valences: int = 0,
        sizes: tuple[int, int] | None = None,
        offsets: ArrayLike | None = None,
    ) -> None:
        super().__init__(lengths, offsets)
        self.classes = as_integers(classes, "classes").copy()
        if len(self.classes) != self.layout.words:
            raise ValueError(f"there must be {self.layout.words} classes, one per word, not {len(self.classes)}")
        if not 0 <= self.classes.min(initial=0) <= self.classes.max(initial=0) < class_count:
            raise ValueError(f"classes must lie between 0 and {class_count - 1}")
        if valences < 0 or (sizes is not None and (len(sizes) != 2 or min(sizes) < 1)):
            raise ValueError(f"valences must be at least 0 and sizes two positive numbers, not {valences} and {sizes}")
        self.class_count, self.valences = class_count, valences
        self.sizes = None if sizes is None else (sizes[LEFT], sizes[RIGHT])

        self._factor_shapes: dict[str, tuple[int, ...]] = {}
        if valences:
            self._factor_shapes["decision"] = (class_count, 2, valences, 2)
        if sizes:
            self._factor_shapes["size"] = (class_count, *sizes)
        self.shapes = {"root": (class_count,), "attach": (class_count, 2, class_count), **self._factor_shapes}
        self._eisner = Eisner(self.layout, self.classes, valences, self.sizes)

    def select(self, sentences: Ints) -> Self:
        sentences = as_integers(sentences, "sentences")
        return type(self)(
            self.layout.lengths[sentences],
            self.classes[self.layout.words_of(sentences)],
            self.class_count,
            valences=self.valences,
            sizes=self.sizes,
            offsets=self._offsets_of(sentences),
        )

    def _arc_scores(self, root: Floats, attach: Floats) -> Floats:
        words, cells, arcs = self.layout.word_starts, self.layout.cell_starts, np.empty(self.layout.cells)

        def score(first: int, end: int) -> None:
            own = slice(cells[first], cells[end])
            arcs[own] = 0.0 if self.offsets is None else self.offsets[own]
            _add_arc_scores(words[first : end + 1], self.classes, root, attach, arcs[own])

        map_runs(score, cells)
        return arcs

    def _answer(self, query: int, potentials: Tables, random: np.random.Generator | None = None) -> Answer:
        if potentials.keys() != self.shapes.keys():
            raise ValueError(f"the potentials must be {list(self.shapes)}, not {list(potentials)}")
        tables = {name: as_scores(potentials[name], shape, name) for name, shape in self.shapes.items()}
        arcs = self._arc_scores(tables["root"], tables["attach"])
        # Each word uses one size, so a class's largest can come off. Factors under one let the sums stay scaled.
        peaks = tables["size"].max(axis=(1, 2), initial=0.0) if self.sizes else np.zeros(self.class_count)
        tables["size"] = tables.get("size", 0.0) - peaks[:, None, None]
        columns = [tables[name].reshape(self.class_count, -1) for name in self._factor_shapes]
        answer = self._eisner.answer(query, arcs, np.hstack([np.empty((self.class_count, 0)), *columns]), random)
        if peaks.any():
            answer.scores[:] += np.diff(np.append(0.0, peaks[self.classes].cumsum())[self.layout.word_starts])
        return answer

    def _best_heads(self, arcs: Floats) -> Ints:
        return Eisner(self.layout).answer(BEST, arcs).heads

    def expected_counts(self, potentials: Tables) -> tuple[Floats, Tables]:
        return self.expected_counts_and_lengths(potentials)[:2]

    def expected_counts_and_lengths(self, potentials: Tables) -> tuple[Floats, Tables, Floats]:
        """As ``expected_counts``, and the expected total length of each sentence's arcs."""
        answer = self._answer(MARGINALS, potentials)
        counts = {name: np.zeros(self.shapes[name]) for name in ("root", "attach")}
        lengths = np.empty(len(self))
        words, cells = self.layout.word_starts, self.layout.cell_starts

        def tally(first: int, end: int) -> Tables:
            own = {name: np.zeros_like(table) for name, table in counts.items()}
            marginals = answer.marginals[cells[first] :]
            _tally_arcs(words[first : end + 1], self.classes, marginals, own["root"], own["attach"], lengths[first:end])
            return own

        for part in map_runs(tally, cells):
            for name, table in part.items():
                counts[name] += table
        columns = np.split(answer.factor_counts, [4 * self.valences], axis=1)
        for name, table in zip(("decision", "size"), columns, strict=True):
            if name in self.shapes:
                counts[name] = np.ascontiguousarray(table).reshape(self.shapes[name])
        return answer.scores, counts, lengths

    def count(self, assignment: Ints) -> Tables:
        """How often the trees use each potential. They may have crossing arcs, or several roots."""
        absent = {"decision": (0, 0, 0, 0), "size": (0, 0, 0)}
        counts = {name: np.zeros(shape) for name, shape in (absent | self.shapes).items()}
        _count_trees(self.layout.word_starts, self.classes, self.layout.as_heads(assignment), **counts)
        return {name: counts[name] for name in self.shapes}


@bare_kernel
def _add_arc_scores(word_starts: Ints, classes: Ints, root: Floats, attach: Floats, arcs: Floats) -> None:
    cell = 0
    for sentence in range(len(word_starts) - 1):
        start, end = word_starts[sentence], word_starts[sentence + 1]
        for head in range(start, end):
            left, right = attach[classes[head], LEFT], attach[classes[head], RIGHT]
            for word in range(start, head):
                arcs[np.uintp(cell + word - start)] += left[np.uintp(classes[np.uintp(word)])]
            arcs[cell + head - start] += root[classes[head]]
            for word in range(head + 1, end):
                arcs[np.uintp(cell + word - start)] += right[np.uintp(classes[np.uintp(word)])]
            cell += end - start


@bare_kernel
def _tally_arcs(
    word_starts: Ints, classes: Ints, marginals: Floats, root: Floats, attach: Floats, lengths: Floats
) -> None:
    cell = 0
    for sentence in range(len(lengths)):
        start, end = word_starts[sentence], word_starts[sentence + 1]
        distance = 0.0
        for head in range(start, end):
            root[classes[head]] += marginals[cell + head - start]
            for side, first, last in ((LEFT, start, head), (RIGHT, head + 1, end)):
                totals = attach[classes[head], side]
                for word in range(first, last):
                    marginal = marginals[np.uintp(cell + word - start)]
                    totals[np.uintp(classes[np.uintp(word)])] += marginal
                    distance += marginal * abs(word - head)
            cell += end - start
        lengths[sentence] = distance


@kernel
def _count_trees(
    word_starts: Ints,
    classes: Ints,
    heads: Ints,
    root: Floats,
    attach: Floats,
    decision: Floats,
    size: Floats,
) -> None:
    dependents = np.zeros((len(heads), 2), np.int64)
    last_valence = decision.shape[2] - 1
    for sentence in range(len(word_starts) - 1):
        for word in range(word_starts[sentence], word_starts[sentence + 1]):
            if heads[word] == 0:
                root[classes[word]] += 1.0
                continue
            head = word_starts[sentence] + heads[word] - 1
            side = RIGHT if word > head else LEFT
            attach[classes[head], side, classes[word]] += 1.0
            if decision.size:
                decision[classes[head], side, min(dependents[head, side], last_valence), CONTINUE] += 1.0
            dependents[head, side] += 1
    for word in range(len(heads)):
        left, right = dependents[word, LEFT], dependents[word, RIGHT]
        if decision.size:
            decision[classes[word], LEFT, min(left, last_valence), STOP] += 1.0
            decision[classes[word], RIGHT, min(right, last_valence), STOP] += 1.0
        if size.size:
            size[classes[word], min(left, size.shape[1] - 1), min(right, size.shape[2] - 1)] += 1.0
