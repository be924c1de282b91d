"""The bracket decoder where one label can stand over the same words more than once."""

import nltk
import numpy as np
import pytest

from gramzoo.corpora.binarisation import binarise
from gramzoo.corpora.brackets import format_trees, parse_trees
from gramzoo.corpora.treebank import Treebank
from gramzoo.corpora.unknown_words import WordEncoder
from gramzoo.structures.fragments import Grammar, Parser, RuleTrees
from gramzoo.structures.fragments.gains import BRACKET_COST

TREES = [f"(R {'(A ' * depth}(S (V go) (N home)){')' * depth})" for depth in range(3)]


@pytest.mark.parametrize("counts", [(9, 1, 1), (7, 1, 5), (3, 1, 4), (1, 1, 1)])
def test_each_copy_of_a_bracket_must_pay_for_itself(counts):
    """A tree with ``a`` copies has ``min(a, b)`` of them right if the true one has ``b``, as evalb counts."""
    treebank = binarise(parse_trees("".join(tree * count for tree, count in zip(TREES, counts, strict=True))))
    pcfg = nltk.induce_pcfg(nltk.Nonterminal("R"), [rule for tree in treebank.to_nltk() for rule in tree.productions()])
    chances = {nltk.Production(rule.lhs(), rule.rhs()): rule.prob() for rule in pcfg.productions()}
    weights = np.array([np.prod([chances[rule] for rule in nltk.Tree.fromstring(t).productions()]) for t in TREES])
    copies = np.arange(len(TREES))
    gains = np.minimum.outer(copies, copies) @ weights / weights.sum() - BRACKET_COST * copies

    parser = Parser(Grammar.pcfg(RuleTrees.of(treebank).rules), pruning=0)
    parses = parser.parse(WordEncoder(treebank.words).encode([["go", "home"]]), "expected-brackets")
    assert np.exp(parses.scores) == pytest.approx([weights.sum()])
    assert format_trees(Treebank(treebank.labels, treebank.words, *parses.trees)) == [TREES[gains.argmax()]]
