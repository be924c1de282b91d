"""Selective sharing in a discriminative parser, after Täckström, McDonald and Nivre (2013).

A tree's probability given its sentence is log-linear in features of its arcs. A language's weight for a feature is a
sum of several: one for all languages, which ignores the arc's direction, one for each of its typological values, and
one of its own.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from gramzoo.corpora import Corpus, Vocabulary
from gramzoo.models.examples import Examples
from gramzoo.models.selective_sharing.contexts import Habits, Words
from gramzoo.models.selective_sharing.features import ArcFeatures
from gramzoo.models.selective_sharing.profiles import Trait
from gramzoo.models.selective_sharing.treebanks import SourceTrees
from gramzoo.programs.regression import Batch, Regression
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.dependency import Projective

SOURCE_WORDS = 100_000
"""The most words of source trees that are read, repeats included. Sources have equal shares."""
_SOURCE_PASSES = 3
_EXAMPLE_PASSES = 4

_FEATURES = 2**18
_MOST_WEIGHTS = 2**28

_RATES = {"shared": 0.025, "mirrored": 0.004, "trait": 0.005, "own": 0.022}
_BORROWED = 0.5
"""How much of the sources' own weights the target takes, from those whose text is most like its own."""
_LIKENESS_SCALE = 0.05

_HEAD_FIRST = {
    "clause": {"SOV": False, "OSV": False, "SVO": True, "VSO": True, "VOS": True},
    "adposition": {"Postpositions": False, "Prepositions": True},
    "genitive": {"Genitive-Noun": False, "Noun-Genitive": True},
    "adjective": {"Adjective-Noun": False, "Noun-Adjective": True},
}
"""Values that are mirror images. They also share weights, by whether an arc runs the same way as the value."""


@dataclass(frozen=True, eq=False)
class Lessons:
    """What the discriminative parser learns from."""

    tags: Vocabulary
    traits: Sequence[Trait]
    groups: Sequence[str]
    """Of templates."""
    sources: Sequence[Corpus]
    examples: Examples | None
    likeness: Floats | None
    """Of the target's text to each source, if anything may be learned from it."""
    habits: Habits | None

    def __post_init__(self) -> None:
        if (weights := _FEATURES * len(self._rates)) > _MOST_WEIGHTS:
            raise ValueError(
                f"{len(self.sources):,} sources need {weights:,} arc weights, and the limit is {_MOST_WEIGHTS:,}; "
                "give fewer, or use the variant paper"
            )

    @property
    def _rates(self) -> Floats:
        """The columns are the shared one, and then two of every other kind, one for each direction."""
        pairs = {"mirrored": len(_HEAD_FIRST), "trait": len(self.traits), "own": 1 + len(self.sources)}
        return np.repeat([_RATES[kind] for kind in ("shared", *pairs)], [1, *(2 * size for size in pairs.values())])

    def regression(self, has: Floats, random: np.random.Generator) -> Regression:
        """``has`` is [language, trait], with the target first: the probability that the language has the trait."""
        sources = [Words(corpus, self.tags) for corpus in self.sources]
        size = min(_FEATURES, 2 ** (16 * sum(len(words.tags) for words in sources) + 4096).bit_length())
        own = np.eye(len(has))
        if self.likeness is not None:
            own[0, 1:] = _BORROWED * special.softmax(self.likeness / _LIKENESS_SCALE)
        target, *loadings = (self._loadings(*language) for language in zip(has, own, strict=True))

        trees: list[Callable[[], Batch]] = []
        for corpus, words, its_loadings in zip(self.sources, sources, loadings, strict=True):
            order = np.concatenate([random.permutation(len(corpus)) for _ in range(_SOURCE_PASSES)])
            lengths = words.lengths[order]
            order = order[lengths.cumsum() - lengths < SOURCE_WORDS / len(sources)]
            used, order = np.unique(order, return_inverse=True)
            habits = Habits.of(words) if self.habits else None
            features = ArcFeatures(Words(corpus[used], self.tags), habits, self.groups, size)
            trees += _batches(features, _projective(SourceTrees.of(corpus[used])), order, its_loadings)
        if not self.examples:
            return Regression(size, self._rates, [trees], target)
        features = ArcFeatures(Words(self.examples.corpus, self.tags), self.habits, self.groups, size)
        allowed = Projective(features.lengths, self.examples.offsets)
        examples = _batches(features, allowed, random.permutation(len(allowed)), target)
        return Regression(size, self._rates, [trees, examples * _EXAMPLE_PASSES], target)

    def _loadings(self, has: Floats, own: Floats) -> Floats:
        """[side of the dependent, column]"""
        head_first = np.zeros((len(_HEAD_FIRST), 2))
        for (name, value), chance in zip(self.traits, has, strict=True):
            if value in _HEAD_FIRST.get(name, ()):
                head_first[list(_HEAD_FIRST).index(name), int(_HEAD_FIRST[name][value])] += chance
        mirrored = [head_first.ravel(), head_first[:, ::-1].ravel()]
        return np.hstack([np.ones((2, 1)), mirrored, np.kron(has, np.eye(2)), np.kron(own, np.eye(2))])


def _projective(treebank: SourceTrees) -> Projective:
    """For each sentence just one tree: of those with one root and no crossing arcs, the nearest to its own."""
    trees = Projective(treebank.tagged.lengths)
    nearest = trees.count(trees.best(trees.count(treebank.heads))[1])["arcs"]
    return trees.with_offsets(np.where(nearest > 0, 0.0, -np.inf))


def _batches(features: ArcFeatures, allowed: Projective, order: Ints, loadings: Floats) -> list[Callable[[], Batch]]:
    def batch(sentences: Ints) -> Batch:
        trees = Projective(features.lengths[sentences])
        offsets = allowed.select(sentences).offsets
        return Batch(trees, trees.with_offsets(offsets), features.cells(sentences), loadings)

    return [partial(batch, sentences) for sentences in features.batches(order)]


def likeness_to(sources: Sequence[Corpus], text: Corpus, tags: Vocabulary) -> Floats:
    """For each source, from 0 to 1: the Bhattacharyya coefficient between its tag trigrams and the text's."""

    def roots(corpus: Corpus) -> Floats:
        words = Words(corpus, tags)
        shape, (left, right) = (words.edge + 1,) * 3, words.beside(words.tags, words.edge).T
        counts = np.bincount(np.ravel_multi_index((left, words.tags, right), shape), minlength=np.prod(shape))
        return np.sqrt(counts / counts.sum())

    wanted = roots(text)
    return np.array([wanted @ roots(corpus) for corpus in sources])
