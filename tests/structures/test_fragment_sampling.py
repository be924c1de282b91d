from collections import Counter
from itertools import product
from math import exp, factorial, log, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramzoo.corpora.binarisation import binarise
from gramzoo.corpora.brackets import format_trees, parse_trees
from gramzoo.corpora.treebank import Treebank
from gramzoo.structures.fragments import FragmentSampler, Grammar, RuleTrees, candidate_fragments, tree_cuts
from gramzoo.structures.outcomes import Outcomes
from support.restaurants import assert_likelihood_matches_joint, assert_tilings_match, assert_visits_match

PRIOR = {"concentration": 1.5, "stop": 0.4}
MIXED = ["(S (S (A a) (A a)) (A b))", "(S (A a) (A a))", "(S (S (A b)))", "(S (A a) (S (A a) (A a)))"]


def prepare(*lines):
    treebank = binarise(parse_trees(" ".join(lines)))
    return treebank, RuleTrees.of(treebank)


def spelled(treebank, rules, fragments):
    return format_trees(Treebank(treebank.labels, treebank.words, *rules.spell(fragments)))


def cut(trees, flags, rule_probability, stop):
    """The root label, spelling, base probability and position of each fragment of some NLTK trees."""
    flags, fragments = enumerate(flags), []

    def visit(node, is_root):
        if isinstance(node, str):
            return node, 1.0
        position, is_split = next(flags)
        parts = [visit(child, False) for child in node]
        text = f"({node.label()} {' '.join(part for part, _ in parts)})"
        base = rule_probability(node) * prod(probability for _, probability in parts)
        if not (is_split or is_root):
            return text, base * (1 - stop)
        fragments.append((node.label(), text, base, position))
        return f"({node.label()})", stop

    for tree in trees:
        visit(tree, True)
    return fragments


def all_flags(trees):
    return product(*([1] if node in trees.offsets else [0, 1] for node in range(len(trees.nodes))))


def enumerated_joint(treebank, trees, base):
    """The probability of each setting of the flags, drawing one fragment after another."""
    nltk_trees = treebank.to_nltk()
    rules = Counter(rule for tree in nltk_trees for rule in tree.productions())
    parents = Counter(rule.lhs() for rule in rules.elements())
    symbols = len(treebank.labels) + len(treebank.words)

    def rule_probability(node):
        if base == "pcfg":
            return rules[node.productions()[0]] / parents[node.productions()[0].lhs()]
        return exp(-2) * 2 ** len(node) / factorial(len(node)) / (1 - exp(-2)) / symbols ** len(node)

    joint, concentration = {}, PRIOR["concentration"]
    for flags in all_flags(trees):
        seen, joint[flags] = Counter(), 1.0
        for root, text, probability, _ in cut(nltk_trees, flags, rule_probability, PRIOR["stop"]):
            joint[flags] *= (seen[text] + concentration * probability) / (seen[root] + concentration)
            seen.update([root, text])
    return joint


@pytest.mark.parametrize(
    ("lines", "base"),
    [
        (["(S (S (S (S (S (S a))))))"], "pcfg"),
        (["(S (S (A a) (A a)) (A a))", "(S (A a) (A b))"], "pcfg"),
        (["(S (S (A a)) (S (A a)))", "(S (A b))"], "poisson"),
    ],
)
@pytest.mark.parametrize(("blocked", "temperature"), [(False, 1), (True, 1), (False, 2), (True, 2)])
def test_samplers_reproduce_the_enumerated_posterior(lines, base, blocked, temperature):
    treebank, trees = prepare(*lines)
    joint, random = enumerated_joint(treebank, trees, base), np.random.default_rng(0)
    sampler = FragmentSampler(trees, getattr(trees.rules, f"{base}_base")(), random, blocked=blocked)
    visits = []
    for sweep in range(20_000):
        sampler.sweep(PRIOR, temperature, random)
        visits.append(tuple(sampler.split.tolist()))
        if sweep < 30:
            assert sampler.log_joint(PRIOR) == pytest.approx(log(joint[visits[-1]]))
    assert_visits_match(visits, {flags: value ** (1 / temperature) for flags, value in joint.items()}, 0.04)


@given(st.permutations(MIXED), st.sampled_from([0.0, 1.0]))
def test_the_joint_does_not_depend_on_the_order_of_the_trees(lines, initial_split):
    def log_joint(order):
        _, trees = prepare(*order, *order)
        random = np.random.default_rng(0)
        return FragmentSampler(trees, trees.rules.pcfg_base(), random, initial_split=initial_split).log_joint(PRIOR)

    assert log_joint(lines) == pytest.approx(log_joint(MIXED))


@pytest.mark.parametrize(("name", "other"), [("concentration", [2.0, 1.0]), ("stop", [0.45, 0.3]), ("stop", 0.35)])
def test_hyperparameter_likelihoods_agree_with_the_joint(name, other):
    _, trees = prepare(*MIXED)
    random = np.random.default_rng(0)
    sampler = FragmentSampler(trees, trees.rules.pcfg_base(), random, initial_split=0.6)
    assert_likelihood_matches_joint(sampler, PRIOR, name, np.array(other), random)


@pytest.mark.parametrize("blocked", [False, True])
def test_a_planted_grammar_is_recovered(blocked):
    random = np.random.default_rng(0)
    clauses = ["(S (NP) (VP (V saw) (NP)))", "(S (NP) (VP (V kicked) (NP (D the) (N bucket))))"]
    nouns = {"a": "dog", "some": "rain", "one": "cat", "my": "aunt", "no": "man", "that": "tree"}
    phrases = [f"(NP (D {determiner}) (N {noun}))" for determiner, noun in nouns.items()]
    lines = [str(clause) for clause in random.choice(clauses, 100)]
    for _ in range(2):
        lines = [line.replace("(NP)", random.choice(phrases), 1) for line in lines]
    treebank, trees = prepare(*lines)
    prior = {"concentration": 1.0, "stop": 0.5}
    chains = [FragmentSampler(trees, trees.rules.pcfg_base(), random, blocked=blocked) for _ in range(5)]
    for sampler in chains:
        # A large concentration at first lets new fragments in.
        for concentration in [*np.geomspace(300, 1, 600), *[1.0] * 100]:
            sampler.sweep({**prior, "concentration": concentration}, 1.0, random)
    fragments = max(chains, key=lambda sampler: sampler.log_joint(prior)).outcomes()
    assert sorted(spelled(treebank, trees.rules, fragments.select(fragments.counts > 5))) == sorted(clauses + phrases)


@pytest.mark.parametrize("blocked", [False, True])
@pytest.mark.parametrize("initial_split", [0.0, 1.0])
def test_trees_2000_levels_deep_are_sampled_and_cut(blocked, initial_split):
    _, trees = prepare("(S (A a) " * 2000 + "(A b)" + ")" * 2000, "(S " * 2000 + "(A a)" + ")" * 2000)
    random = np.random.default_rng(0)
    sampler = FragmentSampler(trees, trees.rules.poisson_base(), random, blocked=blocked, initial_split=initial_split)
    for _ in range(3):
        sampler.sweep(PRIOR, 1.0, random)
    assert np.isfinite(sampler.log_joint(PRIOR))
    candidates = candidate_fragments(trees, largest=3)
    assert np.isfinite(tree_cuts(trees, candidates).log_partition({"fragments": np.full(len(candidates), -9.0)})).all()


def test_candidates_are_the_rules_the_repeated_fragments_and_the_trees():
    treebank, trees = prepare(*MIXED)
    places = set()
    for flags in all_flags(trees):
        places.update((text, position) for _, text, _, position in cut(treebank.to_nltk(), flags, len, 0.5))
    counts = Counter(text for text, _ in places)
    sizes = {text: text.count("(") - text.count("(S)") - text.count("(A)") for text in counts}
    expected = {text: n for text, n in counts.items() if sizes[text] == 1 or (n > 1 and sizes[text] <= 3)}
    candidates = candidate_fragments(trees, largest=3)
    assert dict(zip(spelled(treebank, trees.rules, candidates), candidates.counts, strict=True)) == expected
    assert len(candidate_fragments(trees, limit=2, largest=3)) == len(trees.rules) + 2
    with_trees = candidate_fragments(trees, largest=3, whole_trees=True)
    assert sorted(spelled(treebank, trees.rules, with_trees)) == sorted({*expected, *MIXED})


def test_tree_cuts_equal_enumeration():
    treebank, trees = prepare(*MIXED)
    candidates = candidate_fragments(trees, whole_trees=True)
    numbers = {text: number for number, text in enumerate(spelled(treebank, trees.rules, candidates))}
    analyses = []
    for line, offset in zip(MIXED, trees.offsets.tolist(), strict=False):
        alone, tree = prepare(line)
        cuts = [cut(alone.to_nltk(), flags, len, 0.5) for flags in all_flags(tree)]
        tilings = [sorted((offset + place, numbers.get(text)) for _, text, _, place in each) for each in cuts]
        analyses.append([tiling for tiling in tilings if all(number is not None for _, number in tiling)])
    random = np.random.default_rng(0)
    assert_tilings_match(tree_cuts(trees, candidates), analyses, random.normal(size=len(candidates)), random)


def test_maximum_likelihood_memorises_whole_trees():
    lines = [line.replace("(S", "(ROOT (S", 1) + ")" for line in MIXED]
    treebank, trees = prepare(*lines)
    candidates = candidate_fragments(trees, whole_trees=True)
    cuts, roots, counts = tree_cuts(trees, candidates), trees.rules.roots(candidates), candidates.counts
    for _ in range(200):
        with np.errstate(divide="ignore"):
            potentials = np.log(counts / (np.bincount(roots, counts)[roots] + 1e-300))
        totals, expected = cuts.expected_counts({"fragments": potentials})
        counts = expected["fragments"]
    assert totals == pytest.approx(np.log(1 / 4), abs=0.01)
    memorised = spelled(treebank, trees.rules, candidates.select(counts > 0.99))
    assert len(memorised) >= 3 and set(memorised) <= set(lines)


def test_a_tree_with_no_allowed_cut_is_named():
    _, trees = prepare(*MIXED)
    candidates = candidate_fragments(trees, largest=1)
    potentials = np.where(candidates.counts == candidates.counts.min(), -np.inf, 0.0)
    with pytest.raises(ValueError, match="has no allowed analysis"):
        tree_cuts(trees, candidates).best({"fragments": potentials})


def test_generated_trees_follow_the_grammar():
    treebank, trees = prepare("(S (A a) (A a))", "(S (A b) (A b))")
    whole_tree = trees.fragments(np.zeros(len(trees.nodes))).select([0])
    lexical = trees.fragments(np.ones(len(trees.nodes))).select([2])
    grammar = Grammar(trees.rules, Outcomes.total([whole_tree, lexical]), trees.rules.pcfg_base(), PRIOR)
    generated = Treebank(treebank.labels, treebank.words, *grammar.generate(4000, np.random.default_rng(0)))
    # A frontier A reuses (A b), with its count of 2, or goes to the base; any other A is a or b alike.
    word = {"a": 0.6 * 0.5 + 0.4 * 0.75 / 3.5, "b": 0.6 * 0.5 + 0.4 * 2.75 / 3.5}
    weights = {(x, y): 1.5 * word[x] * word[y] + (x == y == "a") for x in "ab" for y in "ab"}
    assert_visits_match([tuple(sentence) for sentence in generated.sentences()], weights)
    assert np.exp(grammar.log_probabilities()) == pytest.approx([(1 + 1.5 * 0.3**2) / 2.5, 2.75 / 3.5])


def test_mistakes_are_refused():
    with pytest.raises(ValueError, match="must be binarised"):
        RuleTrees.of(parse_trees("(S (A a) (A a) (A a))"))
    with pytest.raises(ValueError, match="no tree with words"):
        prepare("(())")
    _, trees = prepare(*MIXED)
    random = np.random.default_rng(0)
    with pytest.raises(ValueError, match="stop must be above 0 and below 1, not 1"):
        FragmentSampler(trees, trees.rules.pcfg_base(), random).sweep({**PRIOR, "stop": 1.0}, 1.0, random)
