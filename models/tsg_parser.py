"""A fitted tree-substitution grammar at work: parsing, listing its fragments, and generating trees."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.corpora.binarisation import unbinarise
from gramzoo.corpora.brackets import format_trees
from gramzoo.corpora.tree_corpus import TreeCorpus
from gramzoo.corpora.treebank import Treebank
from gramzoo.corpora.unknown_words import encode_words
from gramzoo.programs.model import require_count
from gramzoo.programs.prediction import Decoding, Predictor
from gramzoo.structures.compiled import Floats
from gramzoo.structures.fragments import Grammar, Parser, Parses, Preorder, Rules


@dataclass(frozen=True, eq=False)
class Symbols:
    """The labels and words of the binarised training trees, and their one-level rules."""

    labels: tuple[str, ...]
    words: tuple[str, ...]
    rule_arrays: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, binary: Treebank, rules: Rules) -> Self:
        return cls(binary.labels, binary.words, {name: np.asarray(part) for name, part in vars(rules).items()})

    @cached_property
    def rules(self) -> Rules:
        return Rules(**self.rule_arrays)  # type: ignore[arg-type]

    def name(self, trees: Preorder) -> Treebank:
        return Treebank(self.labels, self.words, *trees)


@dataclass(frozen=True, eq=False)
class Fragment:
    count: float
    """Averaged over draws, or expected."""
    probability: float
    """Given its root."""
    tree: Treebank
    """The fragment alone, binarised. A label without children is open."""

    @property
    def brackets(self) -> str:
        return format_trees(self.tree)[0]


@dataclass(frozen=True, eq=False)
class FragmentParser(Predictor):
    """What ``result.predictor`` is for a TSG."""

    symbols: Symbols
    grammar: Grammar

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self.grammar)

    def _parse(self, corpus: Corpus, decoding: Decoding) -> Parses:
        encoded = encode_words([words for words in corpus.sentences() if words], self.symbols.words)
        return self._parser.parse(encoded, "viterbi" if decoding == "best" else "expected-rules")

    def predict(self, corpus: Corpus, decoding: Decoding) -> TreeCorpus:
        words = corpus.column("form")
        trees = unbinarise(self.symbols.name(self._parse(corpus, decoding).trees).with_words(words.tolist()))
        return TreeCorpus(trees, offsets=corpus.offsets, columns={"form": words}, origins=corpus.origins)

    def log_likelihood(self, corpus: Corpus) -> Floats:
        """Of the words, summed over the parses that survive pruning. An unseen word is scored as its class."""
        scores = np.zeros(len(corpus))
        scores[corpus.lengths > 0] = self._parse(corpus, "marginal").scores
        return scores

    def fragments(self, top: int | None = None, smallest: int = 1, root: str | None = None) -> list[Fragment]:
        """The ``top`` commonest fragments of at least ``smallest`` rules, perhaps under one ``root`` label."""
        grammar, labels = self.grammar, self.symbols.labels
        if not len(grammar.fragments):  # A PCFG's fragments are its rules.
            grammar = replace(grammar, fragments=grammar.rules.as_fragments())
        known = grammar.fragments
        wanted = known.sum_over(known.symbols >= 0) >= smallest
        if root is not None:
            if root not in labels:
                raise ValueError(f"the grammar has no label {root!r}")
            wanted &= grammar.rules.roots(known) == labels.index(root)
        order = np.argsort(-known.counts, kind="stable")
        chosen = order[wanted[order]][:top]
        symbols, arities, offsets = grammar.rules.spell(known.select(chosen))
        logs = grammar.log_probabilities() if len(self.grammar.fragments) else grammar.base
        figures = known.counts[chosen].tolist(), np.exp(logs[chosen]).tolist()
        return [
            Fragment(count, share, self.symbols.name(Preorder(symbols[a:b], arities[a:b], np.array([0, b - a]))))
            for count, share, a, b in zip(*figures, offsets[:-1], offsets[1:], strict=True)
        ]

    def generate(self, sentences: int, seed: int = 0) -> TreeCorpus:
        """New sentences with their trees. A rare word appears as its class, such as ``<unk:aing>``."""
        require_count("sentences", sentences)
        trees = self.grammar.generate(sentences, np.random.default_rng(seed))
        return TreeCorpus.of(unbinarise(self.symbols.name(trees)))
