"""Parsing sentences with a tree-substitution grammar or a PCFG.

The treebank PCFG first prunes a sentence's parses to a forest. Fragments are then matched against that forest just as
they are against a training tree, and any grammars of hidden states weigh the same forest.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np

from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.fragments.chart import LONGEST_CHAIN, RuleIndex, Tags, fill_chart, numbered, prune
from gramzoo.structures.fragments.gains import bracket_gains, rule_gains
from gramzoo.structures.fragments.grammar import Grammar
from gramzoo.structures.fragments.matching import BASE_RULE, index_fragments, match, weigh
from gramzoo.structures.fragments.rules import RULE, Preorder
from gramzoo.structures.fragments.state_grammar import StateGrammar
from gramzoo.structures.hypergraph import (
    HEAD,
    LEFT,
    NONE,
    OUTCOME,
    POSITION,
    RIGHT,
    best_derivation,
    edge_posteriors,
    inside,
)
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.ragged import offsets_of, ranges, sum_by
from gramzoo.structures.threads import map_threads

Decoder = Literal["viterbi", "expected-rules", "expected-brackets"]

MAX_LENGTH = 150
"""The most words parsed in one piece. Grammars with over 750 labels get fewer, to stay within ``_CHART_ENTRIES``."""

_CHART_ENTRIES = 1 << 23  # Spans times labels; each takes 28 bytes.
_FOREST_EDGES = 1 << 19
_UNSEEN_TAG = 1e-6
_GOAL = np.zeros(1, dtype=np.int64)


class Blend(NamedTuple):
    """Grammars of hidden states, whose mean posterior is averaged with that of the fragments, given its share."""

    grammars: Sequence[StateGrammar] = ()
    fragment_share: float = 1.0


class Parses(NamedTuple):
    """A tree for each sentence, over the grammar's own words; ``Treebank.with_words`` puts the real ones back.

    ``scores`` has the log-probability of the best derivation under Viterbi, and otherwise of the sentence. It is
    minus infinity for a tree that was put together from pieces, because the sentence was too long or has no parse.
    """

    trees: Preorder
    scores: Floats


class Parser:
    """A grammar made ready to parse.

    ``pruning`` is the PCFG posterior below which a rule over a span is dropped; 0 parses exactly, as long as the
    forest has under half a million edges. A known word may also take the tags of its class, as if it had been seen
    ``smoothing`` more times as that class. ``brackets`` numbers the labels as they will be written, with -1 for
    those that will not; by default each is itself.
    """

    def __init__(
        self,
        grammar: Grammar,
        pruning: float = 1e-5,
        smoothing: float = 0.5,
        blend: Blend | None = None,
        brackets: Ints | None = None,
    ) -> None:
        self.grammar, self.pruning, self.smoothing, self.blend = grammar, pruning, smoothing, blend or Blend()
        self._rules = rules = grammar.rules
        self._brackets = np.arange(rules.labels) if brackets is None else brackets
        self._is_tag = np.isin(np.arange(rules.labels), rules.parents[rules.arities == 0])
        self.max_length = max(1, min(MAX_LENGTH, int((2 * _CHART_ENTRIES / rules.labels) ** 0.5)))
        self._chain = min(rules.longest_chain, LONGEST_CHAIN)
        self._probabilities = probabilities = np.exp(rules.pcfg_base())
        self._by_left = RuleIndex.of(rules, probabilities, 2, rules.lefts)
        self._by_parent = RuleIndex.of(rules, probabilities, 2, rules.parents)
        self._unary = RuleIndex.of(rules, probabilities, 1, rules.parents)
        self._table, _ = index_fragments(rules, grammar.fragments.select(grammar.fragments.counts > 0))
        self._process, self._totals = grammar.process, grammar.totals

        # Lexical rules by word. One more word, numbered -1, is any word at all: it has the rarest rule of each
        # tag, weighted as if it stood for all the tag's words seen once.
        lexical = np.flatnonzero(rules.arities == 0)
        lexical = lexical[np.argsort(rules.counts[lexical], kind="stable")]
        _, rarest, types = np.unique(rules.parents[lexical], return_index=True, return_counts=True)
        words = rules.lefts[lexical] - rules.labels
        self._lexicon = np.append(lexical[np.argsort(words, kind="stable")], lexical[rarest])
        self._lexicon_factors = np.append(np.ones(len(lexical)), types / rules.counts[lexical[rarest]])
        self._lexicon_sizes = np.append(np.bincount(words), len(rarest))
        self._lexicon_starts = offsets_of(self._lexicon_sizes)[:-1]
        self._word_counts = np.append(np.bincount(words, rules.counts[lexical]), np.inf)

    def parse(self, sentences: Sequence[Ints], decoder: Decoder = "expected-rules") -> Parses:
        """Parse sentences that have a row (word, class of the word) for each token, with -1 for one not known.

        ``viterbi`` gives the tree of the best derivation. ``expected-rules`` sums over derivations, and gives the
        tree with the most rules expected to be right; ``expected-brackets`` does so for labelled brackets. A sentence
        over ``max_length`` is parsed in equal pieces, which are joined under one root; one with no parse gets its
        likeliest tags under the root.
        """
        if decoder not in get_args(Decoder):
            raise ValueError(f"the decoder must be {' or '.join(get_args(Decoder))}, not {decoder!r}")
        for number, sentence in enumerate(sentences, 1):
            if not len(sentence):
                raise ValueError(f"sentence {number} has no words to parse")
        parsed = map_threads(lambda sentence: self._parse_sentence(sentence, decoder), sentences)
        nodes = np.hstack([np.empty((2, 0), dtype=np.int32), *(tree for tree, _ in parsed)])
        offsets = offsets_of([tree.shape[1] for tree, _ in parsed])
        return Parses(Preorder(nodes[0], nodes[1], offsets), np.array([score for _, score in parsed]))

    def _parse_sentence(self, sentence: Ints, decoder: Decoder) -> tuple[Ints, float]:
        """The symbols and the arities of a tree, and its score."""
        pieces = np.array_split(sentence, -(-len(sentence) // self.max_length))
        parsed = [self._parse_piece(piece, decoder) for piece in pieces]
        if len(parsed) == 1:
            return parsed[0]
        return self._under_root([tree[:, 1:] for tree, _ in parsed], sum(tree[1, 0] for tree, _ in parsed))

    def _under_root(self, subtrees: list[Ints], children: int) -> tuple[Ints, float]:
        return np.hstack([np.array([[self._rules.root], [children]], dtype=np.int32), *subtrees]), -np.inf

    def _spell(self, rules: Ints) -> Ints:
        return np.stack(self._rules.spell(Outcomes(rules, np.array([0, len(rules)]), np.ones(1)))[:2])

    def _tags(self, sentence: Ints, unseen_tag: float) -> tuple[Tags, Floats]:
        """The lexical rules open to each token as itself, as its class and as any word, and a factor for each."""
        known, classified = (sentence != NONE).T
        as_class = np.where(known, self.smoothing / self._word_counts[sentence[:, 1]], 1.0) * classified
        factors = np.column_stack([known, as_class, np.where(known | classified, unseen_tag, 1.0)])
        words = np.column_stack([sentence, np.full(len(sentence), NONE)])
        sizes = self._lexicon_sizes[words] * (factors > 0)
        entries = ranges(self._lexicon_starts[words].ravel(), sizes.ravel())
        rules = self._lexicon[entries]
        factors = np.repeat(factors.ravel(), sizes.ravel()) * self._lexicon_factors[entries]
        offsets = offsets_of(sizes.sum(axis=1))
        return Tags(offsets, rules, self._rules.parents[rules], self._probabilities[rules] * factors), factors

    def _forest(self, tags: Tags) -> Ints | None:
        chart, words = fill_chart(tags, self._by_left, self._unary, self._chain), len(tags.offsets) - 1
        floor = self.pruning
        while chart.top[-words, self._rules.root] > 0 and floor <= 10:
            forest = prune(
                chart, tags, self._by_parent, self._unary, self._chain, self._rules.root, floor, _FOREST_EDGES
            )
            if len(forest):
                return forest
            floor = max(100 * floor, 1e-10)
        return None

    def _parse_piece(self, sentence: Ints, decoder: Decoder) -> tuple[Ints, float]:
        for unseen_tag in (0.0, _UNSEEN_TAG):
            tags, factors = self._tags(sentence, unseen_tag)
            if (forest := self._forest(tags)) is not None:
                # Edges that are not lexical have the position -1, and so the last factor.
                log_factors = np.log(np.append(factors, 1.0))[forest[:, POSITION]]
                rules, score = self._decode(forest, log_factors, len(sentence), decoder)
                return self._spell(rules), score
        frequencies = self._rules.counts[tags.rules] * factors
        groups = np.split(np.arange(len(factors)), tags.offsets[1:-1])
        likeliest = tags.rules[[group[frequencies[group].argmax()] for group in groups]]
        return self._under_root([self._spell(likeliest)], len(sentence))

    def _decode(self, spans: Ints, log_factors: Floats, words: int, decoder: Decoder) -> tuple[Ints, float]:
        """The rules of the chosen tree in preorder, and its score."""
        forest = numbered(spans)
        bottom_up, pcfg = forest[::-1].copy(), (self.grammar.base[forest[:, RULE]] + log_factors)[::-1].copy()
        if len(self.grammar.fragments):
            edges = match(forest, 0, int(forest[-1, HEAD]) + 1, self._table, True)
            rows, applies_rule = edges[:, POSITION], edges[:, OUTCOME] >= BASE_RULE
            weights = weigh(edges, forest, self._table, self._totals, self._process) + log_factors[rows] * applies_rule
        else:
            rows, applies_rule = np.arange(len(forest))[::-1], np.ones(len(forest), dtype=bool)
            edges, weights = bottom_up, pcfg
        if decoder == "viterbi":
            score, chosen = best_derivation(edges, weights, _GOAL)
            return forest[rows[chosen[applies_rule[chosen]]], RULE], score[0]
        score, used = edge_posteriors(edges, weights, _GOAL)
        posteriors = sum_by(rows, used * applies_rule, len(forest))
        if refined := self._refined(forest, bottom_up, pcfg):
            share = self.blend.fragment_share
            posteriors = share * posteriors + (1 - share) / len(refined) * sum(refined)
        if decoder == "expected-rules":
            gains = rule_gains(spans, posteriors, words, self._rules)
        else:
            gains = bracket_gains(spans, posteriors, words, self._brackets, self._is_tag)
        return bottom_up[best_derivation(bottom_up, gains[::-1].copy(), _GOAL)[1], RULE], score[0]

    def _refined(self, forest: Ints, bottom_up: Ints, pcfg: Floats) -> list[Floats]:
        """The posteriors of the edges under each grammar of hidden states whose sums stay within floating point."""
        if not self.blend.grammars:
            return []
        sums = inside(bottom_up, pcfg, False)
        shares = np.exp(pcfg[::-1] + sums[forest[:, LEFT]] + sums[forest[:, RIGHT]] - sums[forest[:, HEAD]])
        found = (grammar.posteriors(forest, shares) for grammar in self.blend.grammars)
        return [posteriors for posteriors in found if np.isfinite(posteriors).all()]
