"""The Bayesian tree-substitution grammar."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.corpora.binarisation import binarise
from gramzoo.corpora.files import PathLike
from gramzoo.corpora.formats import read_batches
from gramzoo.corpora.tree_corpus import TreeCorpus, sentence_reader
from gramzoo.corpora.treebank import Treebank
from gramzoo.corpora.unknown_words import replace_rare_words
from gramzoo.models.lengths import require_lengths
from gramzoo.models.tsg_parser import LONGEST_SENTENCE, FragmentParser, RefinedParser, Symbols
from gramzoo.programs import Defaults, Model, Namespace
from gramzoo.programs.checks import require_chance, require_choice, require_count, require_positive
from gramzoo.programs.model import Sentences
from gramzoo.programs.process import Cache
from gramzoo.programs.sites import Values
from gramzoo.structures.compiled import Floats
from gramzoo.structures.fragments import Grammar, Rules, RuleTrees
from gramzoo.structures.fragments.analyses import Derivations
from gramzoo.structures.fragments.refined import cells_among, fragments_among

_FRAGMENTS_SHOWN = 10
_STATES, _MOST_STATES = 16, 64
_SMALL_TREEBANK = 40_000


@dataclass(frozen=True, kw_only=True)
class TSG(Model[Symbols, Derivations]):
    """A tree is made by substituting fragments of any size at its open nodes, each drawn from its root's cache:

        P(fragment | root) = (count in the cache + concentration x base) / (total in the cache + concentration)

    The base grows a fragment one rule at a time, and leaves each new node open with the probability ``stop``. The
    trees are observed, and where they were cut is not (Knight 2009; Cohn, Goldwater and Blunsom 2009).

    In the ``paper`` variant a rule has a Poisson number of uniformly drawn ``children``, and all roots share one
    concentration and stop probability. In ``treebank``, rules come from the treebank's PCFG, and each label has its
    own two numbers, which Gibbs resamples. ``pcfg`` is that PCFG alone, as a baseline.

    ``refined`` is ``treebank`` with a second explanation of the trees, in which each node has a hidden state
    (Matsuzaki, Miyao and Tsujii 2005). To parse, it averages the two posteriors and takes the likely brackets.

    >>> from gramzoo.corpora.synthetic import synthetic_trees
    >>> from gramzoo.inference import fit
    >>> fit(TSG(), synthetic_trees(200), steps=20).predict([["she", "saw", "Ada", "."]]).lines()
    ['(ROOT (S (NP (PRON she)) (VP (VERB saw) (NP (PROPN Ada))) (. .)))']
    """

    variant: str = "refined"
    base: Literal["pcfg", "poisson"] | None = None
    concentration: float = 100.0
    stop: float = 0.5
    children: float | None = None
    """The mean of the Poisson base; by default 2."""
    siblings: int | None = None
    """How many children to its left, 0 or 1, a node made by binarisation remembers. By default 1, but in ``refined``
    0 for a treebank of under 40,000 words, which has seen too few rules to tell them apart so finely."""
    parents: bool = False
    """Whether each phrase's label includes its parent's."""
    rare: int = 1
    """Words seen at most this often are replaced by classes of spelling."""
    candidates: int = 50_000
    """For methods other than Gibbs, the most repeated fragments to consider beside the one-level rules."""
    whole_trees: bool = False
    """Whether each training tree is a candidate too. Maximum likelihood then memorises them."""
    states: int | None = None
    """In ``refined``, the hidden states of each label, which only Gibbs learns; by default 16."""

    variants = ("refined", "treebank", "paper", "pcfg")
    inventory_type = Symbols

    def program(self, p: Namespace, trees: Derivations) -> None:
        each = np.ones(() if self.variant == "paper" else trees.contexts)
        fragments = p.process("fragments", trees, concentration=self.concentration * each, stop=self.stop * each)
        p.observe("trees", trees, fragments=fragments)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive("concentration", self.concentration)
        require_chance("stop", self.stop)
        require_count("rare", self.rare, least=0)
        require_count("candidates", self.candidates, least=0)
        if self.states is not None:
            require_count("states", self.states, most=_MOST_STATES)
            if self.variant != "refined":
                raise ValueError(f"the {self.variant} variant has no hidden states; the refined variant has")
        if self.siblings is not None:
            require_choice("siblings", self.siblings, (0, 1))
        if self.base is not None:
            require_choice("base", self.base, ("pcfg", "poisson"))
        if self.variant == "pcfg":
            for name in ("base", "concentration", "stop", "children", "candidates", "whole_trees"):
                if getattr(self, name) != getattr(TSG, name):
                    raise ValueError(f"the pcfg variant has no fragments, so {name} would have no effect")
        if self.children is not None:
            require_positive("children", self.children)
            if not self._poisson or self.children > 100:
                raise ValueError("children is the mean of the poisson base, and at most 100")

    @property
    def _poisson(self) -> bool:
        return self.base == "poisson" or (self.base is None and self.variant == "paper")

    @property
    def _states(self) -> int:
        return (self.states or _STATES) if self.variant == "refined" else 1

    def _rule_base(self, rules: Rules) -> Floats:
        return rules.poisson_base(self.children or 2.0) if self._poisson else rules.pcfg_base()

    @property
    def defaults(self) -> Defaults:
        if self.variant == "pcfg":
            return Defaults(method="em")
        steps = {"gibbs": 300, "em": 100, "svi": 30}
        return Defaults(steps=steps, anneal=3.0 if self._poisson else 1.0, resample=self.variant != "paper")

    @property
    def labelled(self) -> bool:
        return True

    def check_method(self, method: str) -> None:
        if self.variant == "pcfg" and method != "em":
            raise ValueError(f"the pcfg variant only counts rules, which leaves {method} nothing to infer; use em")
        if (self.states or 1) > 1 and method != "gibbs":
            raise ValueError(f"hidden states are learned by gibbs, so under {method} states would have no effect")

    def read(self, *paths: PathLike, format: str | None = None) -> Corpus:
        if format not in (None, "brackets"):
            raise ValueError(f"a TSG learns from bracketed trees, not from {format}")
        return TreeCorpus.read(*paths)

    def batches(self, path: PathLike, format: str | None = None) -> Iterator[Corpus]:
        return read_batches(path, format, self.tokenizer, choose=sentence_reader)

    def serialise(self, predicted: Corpus) -> str:
        return "".join(f"{line}\n" for line in _with_trees(predicted).lines())

    def corpus_of(self, sentences: Sentences) -> Corpus:
        if isinstance(sentences, Treebank):
            return TreeCorpus.of(sentences)
        return sentences if isinstance(sentences, TreeCorpus) else super().corpus_of(sentences)

    def prepare(self, corpus: Corpus) -> tuple[Symbols, Derivations]:
        require_lengths(corpus, LONGEST_SENTENCE, self.unit)
        usual = int(self.variant != "refined" or corpus.size >= _SMALL_TREEBANK)
        siblings = usual if self.siblings is None else self.siblings
        binary = binarise(replace_rare_words(_with_trees(corpus).trees, self.rare), siblings, self.parents)
        trees, limit = RuleTrees.of(binary), 0 if self.variant == "pcfg" else self.candidates
        # The Poisson base all but never proposes a fragment that is not in the cache, so the start must supply them.
        initial_split = 0.5 if self._poisson else 1.0
        base = self._rule_base(trees.rules)
        derivations = Derivations(trees, base, limit, self.whole_trees, initial_split, self._states)
        return Symbols.of(binary, trees.rules), derivations

    def predictor(self, inventory: Symbols, chains: Sequence[Values]) -> FragmentParser:
        rules, cache = inventory.rules, Cache.pooled("fragments", chains)
        if self.variant == "pcfg":
            return FragmentParser(inventory, Grammar.pcfg(rules))
        grammar = Grammar(rules, fragments_among(cache.outcomes, rules), self._rule_base(rules), cache.prior)
        if self.variant != "refined":
            return FragmentParser(inventory, grammar)
        # States are numbered differently in each chain, so their counts are never pooled.
        counts = [cells_among(Cache.of("fragments", values).outcomes, rules) for values in chains]
        learned = [each for each in counts if len(each[0])]
        return RefinedParser(inventory, grammar, states=self._states, state_counts=learned)

    def labels(self, inventory: Symbols) -> Sequence[str]:
        return inventory.labels

    def describe(self, inventory: Symbols, values: Values) -> list[str]:
        parser = self.predictor(inventory, [values])
        lines = [f"The binarised trees have {len(inventory.labels):,} labels and {len(inventory.rules):,} rules."]
        if isinstance(parser, RefinedParser) and self._states > 1 and not parser.state_counts:
            lines.append("Only gibbs learns hidden states, so the fragments parse alone.")
        if common := parser.fragments(_FRAGMENTS_SHOWN, smallest=3):
            lines.append("The commonest fragments of three rules or more:")
        return lines + [f"  {fragment.count:>9,.1f}  {fragment.brackets}" for fragment in common]


def _with_trees(corpus: Corpus) -> TreeCorpus:
    if not isinstance(corpus, TreeCorpus):
        raise ValueError(f"{corpus.name} has no bracketed trees; gramzoo.corpora.read_trees reads them")
    return corpus
