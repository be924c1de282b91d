"""A fitted tree-substitution grammar at work: parsing, listing its fragments, and generating trees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.corpora.binarisation import plain_labels, unbinarise
from gramzoo.corpora.brackets import format_trees
from gramzoo.corpora.tree_corpus import TreeCorpus
from gramzoo.corpora.treebank import Treebank
from gramzoo.corpora.unknown_words import WordEncoder
from gramzoo.models.lengths import require_lengths
from gramzoo.programs.checks import require_count
from gramzoo.programs.prediction import Decoding, Predictor
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.fragments import Grammar, Parser, Parses, Preorder, Rules
from gramzoo.structures.fragments.parser import Blend, Decoder
from gramzoo.structures.fragments.state_grammar import StateGrammar

LONGEST_SENTENCE = 10_000
"""In words, to learn from or to parse."""

_REFINED_PRUNING = 1e-4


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

    @property
    def brackets(self) -> Ints:
        """A number for each label that is the same where they are written alike, and -1 for a bar."""
        plain = plain_labels(self.labels)
        numbers = {name: number for number, name in enumerate(plain.values())}
        return np.array([numbers[plain[label]] if label in plain else -1 for label in self.labels])


@dataclass(frozen=True, eq=False)
class Fragment:
    """A piece of tree that the grammar has learned."""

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
    decoder: Decoder = "expected-rules"
    """What marginal decoding maximises."""

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self.grammar)

    @cached_property
    def _encoder(self) -> WordEncoder:
        return WordEncoder(self.symbols.words)

    def _parse(self, corpus: Corpus, decoding: Decoding) -> Parses:
        require_lengths(corpus, LONGEST_SENTENCE, "words")
        encoded = self._encoder.encode([words for words in corpus.sentences() if words])
        return self._parser.parse(encoded, "viterbi" if decoding == "best" else self.decoder)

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


@dataclass(frozen=True, eq=False, kw_only=True)
class RefinedParser(FragmentParser):
    """The same for the refined variant, with the counts of hidden states from each chain that learned any."""

    states: int
    state_counts: Sequence[tuple[Ints, Floats]]
    fragment_share: float = 1 / 3
    """The weight of the fragments' posterior. The chains' grammars of states share the rest."""
    decoder: Decoder = "expected-brackets"

    @cached_property
    def _parser(self) -> Parser:
        refinements = [StateGrammar(self.grammar.rules, self.states, *counts) for counts in self.state_counts]
        blend = Blend(refinements, self.fragment_share)
        return Parser(self.grammar, _REFINED_PRUNING, blend=blend, brackets=self.symbols.brackets)
