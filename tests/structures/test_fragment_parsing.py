from collections import Counter
from itertools import product
from math import prod

import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree

from gramzoo.corpora.binarisation import binarise, unbinarise
from gramzoo.corpora.brackets import format_trees, parse_trees, read_trees
from gramzoo.corpora.treebank import Treebank
from gramzoo.corpora.unknown_words import WordEncoder, replace_rare_words
from gramzoo.evaluation.brackets import score_brackets
from gramzoo.structures.fragments import FragmentSampler, Grammar, Parser, Rules, RuleTrees
from gramzoo.structures.fragments.gains import BRACKET_COST, TAG_WORTH
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.threads import use_threads

PRIOR = {"concentration": 1.5, "stop": 0.4}
TREEBANK = binarise(
    parse_trees(
        """(R (X (X a) (Y b))) (R (X (X (X a) (Y a)) (Y b))) (R (X b) (Y (Y b) (X (Y a))))
        (R (X (X a) (X (X a) (Y b)))) (R (Y (X (X b) (Y b))) (Y a)) (R (X (X a) (Y b)))"""
    )
)
TREES = RuleTrees.of(TREEBANK)
PCFG = nltk.induce_pcfg(nltk.Nonterminal("R"), [rule for tree in TREEBANK.to_nltk() for rule in tree.productions()])
PROBABILITIES = {nltk.Production(rule.lhs(), rule.rhs()): rule.prob() for rule in PCFG.productions()}


def parse(parser, treebank, sentences, decoder):
    parses = parser.parse(WordEncoder(treebank.words).encode(sentences), decoder)
    trees = Treebank(treebank.labels, treebank.words, *parses.trees)
    return trees.with_words(word for sentence in sentences for word in sentence), parses.scores


def sampled_grammar(trees, seed, sweeps, prior):
    random, base, draws = np.random.default_rng(seed), trees.rules.pcfg_base(), []
    sampler = FragmentSampler(trees, base, random, initial_split=0.7)
    for _ in range(sweeps):
        sampler.sweep(prior, 1.0, random)
        draws.append(sampler.outcomes())
    return Grammar(trees.rules, Outcomes.mean(draws[sweeps // 2 :]), base, prior)


def all_trees(label, words, chain=TREES.rules.longest_chain):
    for rule in PCFG.productions(nltk.Nonterminal(label)):
        children = [str(child) for child in rule.rhs()]
        if rule.is_lexical():
            yield from [Tree(label, children)] if children == words else []
        elif len(children) == 1:
            yield from (Tree(label, [child]) for child in (all_trees(children[0], words, chain - 1) if chain else []))
        else:
            for middle in range(1, len(words)):
                halves = all_trees(children[0], words[:middle]), all_trees(children[1], words[middle:])
                yield from (Tree(label, pair) for pair in product(*halves))


def tree_probability(tree, grammar, combine):
    """Sum or maximise over a tree's derivations, each fragment coming from the counts or from the base."""
    spelled = Treebank(TREEBANK.labels, TREEBANK.words, *grammar.rules.spell(grammar.fragments))
    counts = dict(zip(format_trees(spelled), grammar.fragments.counts, strict=True))
    concentration, stop = PRIOR["concentration"], PRIOR["stop"]

    def visit(node):
        """The node's probability, and each fragment at it: its spelling, base, and the probability below it."""
        choices = []
        for child in node:
            if isinstance(child, str):
                choices.append([(child, 1.0, 1.0)])
            else:
                value, parts = visit(child)
                expanded = [(text, base * (1 - stop), below) for text, base, below in parts]
                choices.append([(f"({child.label()})", stop, value), *expanded])
        rule, fragments = PROBABILITIES[node.productions()[0]], []
        for texts, bases, belows in (zip(*parts, strict=True) for parts in product(*choices)):
            fragments.append((f"({node.label()} {' '.join(texts)})", rule * prod(bases), prod(belows)))
        total = sum(count for text, count in counts.items() if text[1] == node.label()) + concentration
        weights = (combine([counts.get(text, 0), concentration * base]) * below for text, base, below in fragments)
        return combine(weights) / total, fragments

    return visit(tree)[0]


def anchored_rules(tree, start=0, depth=0):
    """Each rule with its span and split point; a unary rule also has the number of those above it."""
    if isinstance(tree[0], str):
        return [(tree.productions()[0], start, None)]
    middle, end = start + len(tree[0].leaves()), start + len(tree.leaves())
    if len(tree) == 1:
        return [(tree.productions()[0], (start, end), depth), *anchored_rules(tree[0], start, depth + 1)]
    below = anchored_rules(tree[0], start) + anchored_rules(tree[1], middle)
    return [(tree.productions()[0], (start, middle, end), None), *below]


@pytest.mark.parametrize(("seed", "sentence"), list(enumerate(["a", "b", "ab", "ba", "bb", "aa"])))
def test_both_decoders_equal_enumeration(seed, sentence):
    grammar, words = sampled_grammar(TREES, seed, 6, PRIOR), list(sentence)
    parser, trees = Parser(grammar, pruning=0), list(all_trees("R", words))
    best = max(tree_probability(tree, grammar, max) for tree in trees)
    found, scores = parse(parser, TREEBANK, [words], "viterbi")
    assert np.exp(scores[0]) == pytest.approx(best) == tree_probability(found.to_nltk()[0], grammar, max)

    probabilities, posteriors = [tree_probability(tree, grammar, sum) for tree in trees], Counter()
    for tree, probability in zip(trees, probabilities, strict=True):
        posteriors.update(dict.fromkeys(anchored_rules(tree), probability / sum(probabilities)))

    def gain(tree):
        return sum(posteriors[rule] - 0.5 * (rule[2] is not None) for rule in anchored_rules(tree))

    found, scores = parse(parser, TREEBANK, [words], "expected-rules")
    assert np.exp(scores[0]) == pytest.approx(sum(probabilities))
    assert gain(found.to_nltk()[0]) == pytest.approx(max(map(gain, trees)))


def spanned_nodes(tree, start=0):
    """Each node's label and span, and whether it is a tag."""
    nodes = [(tree.label(), start, start + len(tree.leaves()), isinstance(tree[0], str))]
    for child in [] if nodes[0][3] else tree:
        nodes += spanned_nodes(child, start)
        start += len(child.leaves())
    return nodes


@pytest.mark.parametrize(("seed", "sentence"), list(enumerate(["b", "ab", "ba", "bb", "aa"])))
def test_the_bracket_decoder_equals_enumeration(seed, sentence):
    grammar, words = sampled_grammar(TREES, seed, 6, PRIOR), list(sentence)
    trees, posteriors = list(all_trees("R", words)), Counter()
    probabilities = np.array([tree_probability(tree, grammar, sum) for tree in trees])
    for tree, probability in zip(trees, probabilities / probabilities.sum(), strict=True):
        for node in spanned_nodes(tree):
            posteriors[node] += probability

    def gain(tree):
        nodes = spanned_nodes(tree)
        return sum(TAG_WORTH * posteriors[n] if n[3] else posteriors[n] - BRACKET_COST for n in nodes)

    found, _ = parse(Parser(grammar, pruning=0), TREEBANK, [words], "expected-brackets")
    assert gain(found.to_nltk()[0]) == pytest.approx(max(map(gain, trees)))


def test_no_tree_earns_a_likely_bracket_twice():
    usual, rare = "(R (S (V go) (N home)))", "(R (S (P (S (V go) (N home))))) (R (S (S (V go) (N home))))"
    treebank = binarise(parse_trees(usual * 20 + rare))
    parser = Parser(Grammar.pcfg(RuleTrees.of(treebank).rules))
    assert format_trees(parse(parser, treebank, [["go", "home"]], "expected-brackets")[0]) == [usual]


@pytest.mark.parametrize("sentence", ["aab", "abab"])
def test_ambiguous_splits_sum_as_in_enumeration(sentence):
    treebank = binarise(parse_trees("(R (X (X a) (Y b)) (Y b)) (R (X a) (Y (X (X a) (Y a)) (Y b)))"))
    grammar = sampled_grammar(RuleTrees.of(treebank), 0, 10, PRIOR)
    sentences = [list(words) for words in product("ab", repeat=len(sentence))]
    scores = parse(Parser(grammar, pruning=0), treebank, sentences, "expected-rules")[1]
    generated = Treebank(treebank.labels, treebank.words, *grammar.generate(3000, np.random.default_rng(0)))
    counts = Counter(map(tuple, generated.sentences()))
    assert np.exp(scores) == pytest.approx([counts[tuple(words)] / 3000 for words in sentences], abs=0.02)


@given(st.lists(st.sampled_from("ab"), min_size=1, max_size=5))
def test_a_pcfg_parses_as_in_nltk(words):
    (expected,) = nltk.ViterbiParser(PCFG).parse(words)
    found, scores = parse(Parser(Grammar.pcfg(TREES.rules)), TREEBANK, [words], "viterbi")
    assert scores[0] == pytest.approx(np.log(expected.prob()))
    assert prod(map(PROBABILITIES.get, found.to_nltk()[0].productions())) == pytest.approx(expected.prob())


@pytest.mark.parametrize("decoder", ["viterbi", "expected-rules"])
def test_every_sentence_gets_a_tree(decoder):
    treebank = binarise(parse_trees("(S (N dogs) (V bark)) (S (N cats) (V sleep)) (NP (D a) (N dog))"))
    parser = Parser(Grammar.pcfg(RuleTrees.of(treebank).rules))
    sentences = [["猫", "bark"], ["dogs", "cats"], ["a", "dog", "sleep"], ["dogs"], ["bark"] * 5000]
    found, scores = parse(parser, treebank, sentences, decoder)
    assert format_trees(unbinarise(found))[:4] == [
        "(S (N 猫) (V bark))",
        "(S (N dogs) (V cats))",
        "(ROOT (D a) (N dog) (V sleep))",
        "(N dogs)",
    ]
    assert unbinarise(found).sentences() == sentences
    assert np.isfinite(scores).tolist() == [True, True, False, False, False]


def test_the_longest_sentence_does_not_underflow_and_longer_ones_are_joined():
    treebank = binarise(parse_trees("(S (A a) " * 2000 + "(B b)" + ")" * 2000 + "(S (S (B c) (B c)))" * 999))
    parser = Parser(sampled_grammar(RuleTrees.of(treebank), 0, 2, PRIOR))
    sentences = [["a"] * (parser.max_length - 1) + ["b"], ["a", "b"] * 1000]
    found, scores = parse(parser, treebank, sentences, "expected-rules")
    assert np.isfinite(scores).tolist() == [True, False]
    assert unbinarise(found).sentences() == sentences


def test_a_saved_grammar_parses_alike_on_any_number_of_threads(tmp_path):
    grammar, sentences = sampled_grammar(TREES, 0, 6, PRIOR), [list(words) for words in product("ab", repeat=4)]
    np.savez(tmp_path / "rules.npz", **vars(grammar.rules))
    np.savez(tmp_path / "fragments.npz", **vars(grammar.fragments))
    with np.load(tmp_path / "rules.npz") as rules, np.load(tmp_path / "fragments.npz") as fragments:
        loaded = Grammar(Rules(**rules), Outcomes(**fragments), grammar.base, PRIOR)
    lines = []
    for threads, each in ((1, grammar), (3, loaded)):
        with use_threads(threads):
            lines.append(format_trees(parse(Parser(each), TREEBANK, sentences, "expected-rules")[0]))
    assert lines[0] == lines[1]


def test_fragments_beat_the_pcfg_on_real_trees(data):
    treebank = binarise(replace_rare_words(read_trees(data / "constituency/gum/train.ptb.gz")))
    trees, gold = RuleTrees.of(treebank), read_trees(data / "constituency/gum/dev.ptb.gz")
    gold = gold.select(np.flatnonzero((gold.lengths > 8) & (gold.lengths <= 20))[::5])

    def f1(grammar):
        found = parse(Parser(grammar), treebank, gold.sentences(), "expected-rules")[0]
        return score_brackets(gold, unbinarise(found)).brackets.f1

    baseline = f1(Grammar.pcfg(trees.rules))
    assert f1(sampled_grammar(trees, 0, 20, {"concentration": 100.0, "stop": 0.5})) > baseline + 0.05 > 0.75
