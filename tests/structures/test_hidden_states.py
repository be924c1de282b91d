from collections import Counter
from itertools import product
from math import log, prod

import numpy as np
import pytest

from gramzoo.corpora.binarisation import binarise
from gramzoo.corpora.brackets import parse_trees
from gramzoo.structures.fragments import FragmentSampler, RuleTrees
from gramzoo.structures.fragments import states as states_module
from gramzoo.structures.fragments.refined import RefinedSampler, cells_among, fragments_among
from gramzoo.structures.fragments.state_grammar import StateGrammar
from gramzoo.structures.fragments.states import CHILD_MASS, RULE_MASS, StateSampler
from support.restaurants import assert_visits_match

PRIOR = {"concentration": 1.5, "stop": 0.4}


def prepare(text):
    treebank = binarise(parse_trees(text))
    return treebank.to_nltk(), RuleTrees.of(treebank)


def choices(trees, states):
    """The context and the outcome of each choice that makes some NLTK trees, given their states in preorder."""
    nodes = [node for tree in trees for node in tree.subtrees()]
    state_of = dict(zip(map(id, nodes), states, strict=True))
    for node in nodes:
        rule, state = node.productions()[0], state_of[id(node)]
        yield (rule.lhs(), state), rule
        yield from (
            ((rule, state, side), state_of[id(child)]) for side, child in enumerate(node) if rule.is_nonlexical()
        )


def joint(trees, states, number):
    rules_of = Counter(rule.lhs() for rule in {rule for tree in trees for rule in tree.productions()})
    seen, probability = Counter(), 1.0
    for context, outcome in choices(trees, states):
        mass, outcomes = (RULE_MASS, rules_of[context[0]]) if len(context) == 2 else (CHILD_MASS, number)
        probability *= (seen[context, outcome] + mass / number) / (seen[context] + outcomes * mass / number)
        seen.update([context, (context, outcome)])
    return probability


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("(S (S (S (S (S (S a))))))", 2),
        ("(S (S (A a) (A a)) (A a)) (S (A a) (A b))", 2),
        ("(S (A a) (A b)) (S (A a) (A a))", 3),
        ("(S (A a)) (S (A a)) (S b) (S (S b))", 3),
        ("(S (A a)) (S (A a))", 9),
    ],
)
def test_the_sampler_reproduces_the_enumerated_posterior(text, number):
    nltk_trees, trees = prepare(text)
    options = ([0] if node in trees.offsets else range(number) for node in range(len(trees.nodes)))
    weights = {states: joint(nltk_trees, states, number) for states in product(*options)}
    random, visits = np.random.default_rng(0), []
    sampler = StateSampler(trees, number, random)
    for _ in range(20_000):
        sampler.sweep(random)
        visits.append(tuple(sampler.states.tolist()))
    assert sampler.log_joint == pytest.approx(log(weights[visits[-1]]))
    assert_visits_match(visits, weights, 0.05)


def test_a_tree_2000_levels_deep_does_not_underflow():
    _, trees = prepare("(S (A a) " * 2000 + "(A b)" + ")" * 2000 + "(S (A a) (A b))")
    random = np.random.default_rng(0)
    sampler = StateSampler(trees, 4, random)
    sampler.sweep(random)
    assert -np.inf < sampler.log_joint < -2000
    assert len(set(sampler.states.tolist())) == 4


@pytest.mark.parametrize("number", [2, 9])
def test_the_posteriors_of_a_forest_equal_enumeration(number):
    _, trees = prepare("(S (A a) (B b)) (S (B a) (B b)) (S (A a) (A b)) (S (B b) (A a)) " * 3)
    rules, random = trees.rules, np.random.default_rng(0)
    sampler = StateSampler(trees, number, random)
    sampler.sweep(random)
    grammar, pcfg = StateGrammar(rules, number, *sampler.counts()), np.exp(rules.pcfg_base())
    cells, children = grammar.table.cells[:, :number], grammar.table.children
    given_state = cells[: len(rules)] * pcfg[:, None]
    assert np.array([given_state[rules.parents == label].sum(axis=0) for label in range(3)]) == pytest.approx(1)
    assert cells[len(rules) :].reshape(-1, number, number).sum(axis=1) == pytest.approx(1)

    # The words "a b": item 0 is S, items 1 and 2 are A and B over the first word, and 3 and 4 over the second.
    number_of = {key: rule for rule, key in enumerate(zip(rules.parents, rules.lefts, rules.rights, strict=True))}
    tops = [(rule, left, 2 + right) for (parent, left, right), rule in number_of.items() if parent == 0]
    leaves = {item: number_of[2 - item % 2, 3 + (item > 2), -1] for item in range(1, 5)}
    forest = [[0, left, right, -1, rule] for rule, left, right in tops]
    forest += [[item, -1, -1, 0, rule] for item, rule in leaves.items()]
    plain, refined = np.zeros((2, len(tops)))
    for top, (rule, *items) in enumerate(tops):
        plain[top] = pcfg[rule] * prod(pcfg[leaves[item]] for item in items)
        for states in product(range(number), repeat=2):
            refined[top] += given_state[rule, 0] * prod(
                cells[children[rule] + side * number + state, 0] * given_state[leaves[item], state]
                for side, (item, state) in enumerate(zip(items, states, strict=True))
            )
    refined /= refined.sum()
    expected = [*refined, *(sum(refined[top] for top, edge in enumerate(tops) if item in edge[1:]) for item in leaves)]
    shares = np.append(plain / plain.sum(), np.ones(len(leaves)))
    assert grammar.posteriors(np.array(forest, np.int32), shares) == pytest.approx(expected)


def test_one_chain_keeps_fragments_and_states_apart():
    (_, trees), random = prepare("(S (S (A a) (A a)) (A b)) (S (A a) (A b))"), np.random.default_rng(0)
    cuts, states = FragmentSampler(trees, trees.rules.pcfg_base(), random), StateSampler(trees, 3, random)
    sampler = RefinedSampler(cuts, states)
    sampler.sweep(PRIOR, 1.0, random)
    assert sampler.log_joint(PRIOR) == cuts.log_joint(PRIOR) + states.log_joint
    assert fragments_among(sampler.outcomes(), trees.rules).sequences() == cuts.outcomes().sequences()
    cells, counts = cells_among(sampler.outcomes(), trees.rules)
    assert np.array_equal([cells, counts], states.counts())
    assert counts.sum() == 2 * len(trees.nodes) - len(trees)


def test_too_large_a_table_is_refused(monkeypatch):
    monkeypatch.setattr(states_module, "MOST_CELLS", 100)
    with pytest.raises(ValueError, match="2 rules with 8 states need 144 counts, and the limit is 100"):
        StateSampler(prepare("(S (A a) (A a))")[1], 8, np.random.default_rng(0))
