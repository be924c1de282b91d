"""Every dependency structure against enumeration, and at the sizes that enumeration cannot reach."""

import doctest
import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chisquare

from gramzoo.structures.dependency import (
    NonProjective,
    Projective,
    Valence,
    arc_lengths,
    arc_words,
    eisner,
    first_order,
    grammar,
    layout,
    valence,
)
from gramzoo.structures.threads import use_threads
from support.trees import (
    all_trees,
    arc_counts,
    is_projective,
    is_tree,
    posterior,
    total_score,
    valence_counts,
)

CLASSES = 3
VALENCE = {
    "tables": {},
    "one valence": {"valences": 1},
    "dmv": {"valences": 2},
    "three valences": {"valences": 3},
    "size": {"sizes": (7, 7)},
    "small size": {"sizes": (2, 3)},
    "decision and size": {"valences": 3, "sizes": (4, 1)},
}
KINDS = ["projective", "non-projective", *VALENCE]
MAIN_KINDS = ["projective", "non-projective", "dmv", "size"]

SCORES = {
    "normal": lambda random, shape: random.normal(size=shape),
    "tied": lambda random, shape: random.integers(-1, 1, shape).astype(float),
    "high": lambda random, shape: random.normal(1000, size=shape),
    "low": lambda random, shape: random.normal(-1000, size=shape),
    "wide": lambda random, shape: random.normal(scale=100, size=shape),
    "mixed": lambda random, shape: random.normal(size=shape) + random.choice([-1000, 0, 1000], shape),
    "near underflow": lambda random, shape: random.normal(size=shape) + random.choice([-730, -360, 0], shape),
}


@dataclass
class Problem:
    kind: str
    lengths: list
    structure: object
    potentials: dict

    def sentences(self, flat, power=1):
        return np.split(flat, np.cumsum(np.array(self.lengths) ** power))[:-1]

    def use(self, sentence, heads):
        """A tree's counts, in the shapes of the potentials, and its score."""
        if self.kind in VALENCE:
            classes = self.sentences(self.structure.classes)[sentence]
            counts = valence_counts(heads, classes, self.structure.shapes)
            offsets = {"arcs": self.sentences(self.structure.offsets, 2)[sentence]}
            return counts, total_score(counts, self.potentials) + total_score({"arcs": arc_counts(heads)}, offsets)
        counts = {"arcs": np.zeros_like(self.potentials["arcs"])}
        self.sentences(counts["arcs"], 2)[sentence][:] = arc_counts(heads)
        return counts, total_score(counts, self.potentials)

    def enumerate(self, sentence):
        trees = all_trees(self.lengths[sentence], self.kind != "non-projective")
        return trees, *zip(*(self.use(sentence, heads) for heads in trees), strict=True)


def make_problem(kind, lengths, scores="normal", forbidden=0.0, seed=0):
    random = np.random.default_rng(seed)

    def draw(shape, forbidden):
        return np.where(random.random(shape) < forbidden, -np.inf, SCORES[scores](random, shape))

    arcs = draw(sum(length**2 for length in lengths), forbidden)
    if kind not in VALENCE:
        structure = Projective(lengths) if kind == "projective" else NonProjective(lengths)
        return Problem(kind, lengths, structure, {"arcs": arcs})
    classes = random.integers(CLASSES, size=sum(lengths))
    structure = Valence(lengths, classes, CLASSES, offsets=arcs, **VALENCE[kind])
    potentials = {name: draw(shape, forbidden / 8) for name, shape in structure.shapes.items()}
    return Problem(kind, lengths, structure, potentials)


def queries(structure):
    def sample(potentials):
        return structure.sample(potentials, np.random.default_rng(0))

    return [structure.log_partition, structure.expected_counts, structure.marginals, structure.best, sample]


def check_against_enumeration(problem):
    structure, potentials = problem.structure, problem.potentials
    enumerated = [problem.enumerate(sentence) for sentence in range(len(structure))]
    impossible = [number for number, (*_, scores) in enumerate(enumerated, 1) if max(scores) == -np.inf]
    if impossible:
        for query in queries(structure):
            with pytest.raises(ValueError, match=f"sentence {impossible[0]} has no allowed analysis"):
                query(potentials)
        return

    partitions, (also, counts), marginals, (peaks, best), (again, drawn) = (q(potentials) for q in queries(structure))
    decoded = structure.decode(marginals)
    expected = dict.fromkeys(potentials, 0.0)
    for sentence, (trees, uses, scores) in enumerate(enumerated):
        log_partition, chances = posterior(scores)
        assert_allclose([partitions[sentence], also[sentence], again[sentence]], log_partition, atol=1e-9, rtol=0)
        arcs = np.array([arc_counts(heads) for heads in trees])
        found = problem.sentences(marginals, 2)[sentence]
        assert_allclose(found, chances @ arcs, atol=1e-9)
        for name in expected:
            expected[name] += np.tensordot(chances, [use[name] for use in uses], 1)

        best_tree, drawn_tree, decoded_tree = (
            trees.index(tuple(problem.sentences(heads)[sentence])) for heads in (best, drawn, decoded)
        )
        assert_allclose([peaks[sentence], scores[best_tree]], max(scores), atol=1e-9, rtol=0)
        assert chances[drawn_tree] > 1e-9
        right = np.where(arcs @ (found == 0), -np.inf, arcs @ found)
        assert right[decoded_tree] == pytest.approx(right.max())
    for name in potentials:
        assert_allclose(counts[name], expected[name], atol=1e-8)
        assert not counts[name][potentials[name] == -np.inf].any()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scores", ["normal", "high", "low", "mixed"])
def test_queries_equal_enumeration(kind, scores):
    check_against_enumeration(make_problem(kind, [3, 0, 1, 5, 2, 4, 0], scores))


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    lengths=st.lists(st.integers(0, 4), min_size=1, max_size=3),
    scores=st.sampled_from(list(SCORES)),
    forbidden=st.sampled_from([0.0, 0.2, 0.5]),
    seed=st.integers(0, 2**32),
)
def test_any_small_corpus_equals_enumeration(kind, lengths, scores, forbidden, seed):
    check_against_enumeration(make_problem(kind, lengths, scores, forbidden, seed))


@pytest.mark.parametrize("kind", ["size", "small size", "decision and size"])
@pytest.mark.parametrize("scores", ["normal", "mixed"])
def test_the_size_recursion_for_long_sentences_equals_enumeration(kind, scores, monkeypatch):
    monkeypatch.setattr(grammar, "LONGEST_BY_CONSTITUENTS", 0)
    monkeypatch.setattr(eisner, "eisner_grammar", grammar.eisner_grammar.__wrapped__)
    check_against_enumeration(make_problem(kind, [5, 1, 4], scores, forbidden=0.05))


@pytest.mark.parametrize("length", [16, 17, 64, 65])
def test_a_flat_size_table_changes_no_marginal(length):
    problem = make_problem("size", [length, 3])
    zeros = {name: np.zeros(shape) for name, shape in problem.structure.shapes.items()}
    first_order = Projective(problem.lengths).marginals({"arcs": problem.structure.offsets})
    assert_allclose(problem.structure.marginals(zeros), first_order)


@pytest.mark.parametrize("length", [30, 150, 250])
def test_equal_scores_count_the_trees(length):
    potentials = {"arcs": np.zeros(length**2)}
    projective = math.comb(3 * length - 2, length - 1) // length
    assert_allclose(Projective([length]).log_partition(potentials), math.log(projective))
    assert_allclose(NonProjective([length]).log_partition(potentials), (length - 1) * math.log(length))


@pytest.mark.parametrize("kind", ["projective", "non-projective"])
@pytest.mark.parametrize("mask", [-1e9, -1e30, np.finfo(float).min])
def test_a_huge_finite_penalty_acts_as_a_ban(kind, mask):
    problem = make_problem(kind, [9, 12], "wide", forbidden=0.2)
    masked = {"arcs": np.maximum(problem.potentials["arcs"], mask)}
    assert_allclose(problem.structure.marginals(masked), problem.structure.marginals(problem.potentials), atol=1e-9)


@pytest.mark.parametrize("kind", [*MAIN_KINDS, "decision and size"])
@pytest.mark.parametrize("logarithms", [False, True])
def test_samples_fit_the_posterior(kind, logarithms):
    problem, draws = make_problem(kind, [5], forbidden=0.1, seed=1), 20_000
    if logarithms:
        # Only one word can be under the root, so every tree is far below its words' best arcs.
        (problem.structure.offsets if kind in VALENCE else problem.potentials["arcs"])[::6] += 1000
    trees, _, scores = problem.enumerate(0)
    copies = problem.structure.select(np.zeros(draws, int))
    heads = copies.sample(problem.potentials, np.random.default_rng(2))[1]
    seen = Counter(map(tuple, heads.reshape(draws, -1).tolist()))
    observed, expected = np.array([seen[tree] for tree in trees]), draws * posterior(scores)[1]
    assert observed[expected > 0].sum() == draws
    common = expected >= 5
    assert common.sum() >= 10
    pooled = [[*counts[common], counts[~common].sum()] for counts in (observed, expected)]
    assert chisquare(*pooled).pvalue > 0.001


@pytest.mark.parametrize("kind", MAIN_KINDS)
@pytest.mark.parametrize("scores", ["normal", "mixed"])
def test_mean_of_samples_is_the_marginals(kind, scores):
    problem, draws = make_problem(kind, [13], scores), 1000
    copies = problem.structure.select(np.zeros(draws, int))
    heads = copies.sample(problem.potentials, np.random.default_rng(0))[1].reshape(draws, -1)
    mean = np.mean([arc_counts(tree) for tree in heads], axis=0)
    assert_allclose(mean, problem.structure.marginals(problem.potentials), atol=4 * 0.5 / draws**0.5)


@pytest.mark.parametrize(
    ("kind", "length", "scores"),
    [
        *[(kind, 523, "normal") for kind in ("projective", "non-projective", "dmv", "small size")],
        *[(kind, 120, scores) for kind in MAIN_KINDS for scores in ("normal", "mixed")],
    ],
)
def test_long_sentences(kind, length, scores):
    problem = make_problem(kind, [1, length], scores)
    structure, potentials = problem.structure, problem.potentials
    marginals = structure.marginals(potentials)
    assert marginals.min() >= 0
    assert_allclose(np.bincount(arc_words(problem.lengths)[1], marginals), 1, atol=1e-7)
    assert marginals[1 :: length + 1].sum() == pytest.approx(1)
    peaks, best = structure.best(potentials)
    partitions, drawn = structure.sample(potentials, np.random.default_rng(0))
    for heads in (best[1:], drawn[1:], structure.decode(marginals)[1:]):
        assert is_tree(heads.tolist())
        assert kind == "non-projective" or is_projective(heads.tolist())
    assert problem.use(1, best[1:])[1] == pytest.approx(peaks[1])
    assert problem.use(1, drawn[1:])[1] - 1e-6 <= peaks[1] <= partitions[1] + 1e-6


def test_heavy_cycles_do_not_trap_the_non_projective_kernels():
    length = 60
    arcs = np.random.default_rng(0).normal(size=(length, length))
    words = np.arange(length)
    arcs[words ^ 1, words] += 1000
    structure, potentials = NonProjective([length]), {"arcs": arcs.ravel()}
    marginals = structure.marginals(potentials).reshape(length, length)
    assert_allclose(marginals.sum(axis=0), 1)
    # Each pair of words can keep only one of its two heavy arcs.
    assert marginals[words ^ 1, words].sum() == pytest.approx(length / 2)
    heads = structure.sample(potentials, np.random.default_rng(0))[1]
    assert is_tree(heads.tolist())
    assert np.sum(heads - 1 == words ^ 1) == length / 2


@pytest.mark.parametrize("kind", MAIN_KINDS)
def test_a_sentence_is_unaffected_by_its_batch(kind):
    lengths = np.random.default_rng(0).integers(0, 30, 70).tolist()
    problem = make_problem(kind, lengths)
    structure, potentials = problem.structure, problem.potentials
    alone = [structure.select([sentence]) for sentence in range(len(lengths))]
    assert_allclose(structure.marginals(potentials), np.hstack([one.marginals(potentials) for one in alone]))
    assert_array_equal(structure.best(potentials)[1], np.hstack([one.best(potentials)[1] for one in alone]))


@pytest.mark.parametrize("kind", MAIN_KINDS)
def test_results_do_not_depend_on_threads(kind):
    problem = make_problem(kind, np.random.default_rng(0).integers(0, 30, 600).tolist())
    results = []
    for threads in (1, 3):
        with use_threads(threads):
            results.append([query(problem.potentials) for query in queries(problem.structure)])
    np.testing.assert_equal(*results)


@pytest.mark.parametrize("kind", MAIN_KINDS)
def test_selections_count_in_the_shapes_of_the_corpus(kind):
    problem = make_problem(kind, [2, 3, 0, 4])
    selection = problem.structure.select(np.array([3, 2, 1, 0])).select(np.array([0, 2, 0]))
    partitions, counts = selection.expected_counts(problem.potentials)
    assert_allclose(partitions, problem.structure.log_partition(problem.potentials)[[3, 1, 3]])
    parts = [problem.structure.select([sentence]).expected_counts(problem.potentials)[1] for sentence in (3, 1, 3)]
    trees = [(3, (0, 1, 1, 3)), (1, (2, 0, 2)), (3, (3, 4, 0, 3))]
    observed = selection.count(np.concatenate([heads for _, heads in trees]))
    for name in problem.potentials:
        assert_allclose(counts[name], sum(part[name] for part in parts))
        assert_array_equal(observed[name], sum(problem.use(*tree)[0][name] for tree in trees))


@pytest.mark.parametrize("kind", MAIN_KINDS)
def test_an_empty_corpus_has_empty_answers(kind):
    problem = make_problem(kind, [])
    partitions, counts = problem.structure.expected_counts(problem.potentials)
    assert partitions.size == problem.structure.best(problem.potentials)[1].size == 0
    assert not any(table.any() for table in counts.values())


def test_the_documented_examples_run():
    for module in (first_order, layout, valence):
        outcome = doctest.testmod(module)
        assert outcome.attempted
        assert not outcome.failed


@pytest.mark.parametrize("kind", MAIN_KINDS)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_scores_must_be_numbers(kind, value):
    problem = make_problem(kind, [3, 2])
    for name, table in problem.potentials.items():
        spoiled = table.copy()
        spoiled.flat[-1] = value
        for query in queries(problem.structure):
            with pytest.raises(ValueError, match=f"{name} must not hold NaN"):
                query(problem.potentials | {name: spoiled})


@pytest.mark.parametrize("structure", [Projective([3]), NonProjective([3])])
def test_a_forest_is_not_a_tree(structure):
    arcs = np.array([[0, 0, -np.inf], [-np.inf] * 3, [-np.inf, 0, 0]])
    for query in queries(structure):
        with pytest.raises(ValueError, match="sentence 1 has no allowed analysis"):
            query({"arcs": arcs.ravel()})


@pytest.mark.parametrize("kind", VALENCE)
def test_observed_trees_may_cross_and_have_several_roots(kind):
    trees = [(3, 4, 0, 3), (0, 0, 2), (9, 9, 9, 9, 9, 9, 9, 9, 0, 9)]
    problem = make_problem(kind, [len(heads) for heads in trees])
    for name, table in problem.structure.count(np.concatenate(trees)).items():
        assert_array_equal(table, sum(problem.use(*tree)[0][name] for tree in enumerate(trees)))


def test_expected_length_is_the_slope_in_a_length_penalty():
    problem = make_problem("size", [6, 0, 9])
    structure, step = problem.structure, 1e-5 * arc_lengths(problem.lengths)
    above, below = (
        structure.with_offsets(structure.offsets + change).log_partition(problem.potentials) for change in (step, -step)
    )
    assert_allclose(structure.expected_counts_and_lengths(problem.potentials)[2], (above - below) / 2e-5, rtol=1e-6)


def test_no_offsets_are_offsets_of_zero():
    problem = make_problem("dmv", [4, 3])
    plain, zero = problem.structure.with_offsets(None), problem.structure.with_offsets(np.zeros(25))
    assert_array_equal(plain.select([1]).marginals(problem.potentials), zero.select([1]).marginals(problem.potentials))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Projective([2, -1]), "negative"),
        (lambda: Projective([1.5]), "integers"),
        (lambda: Projective([2]).best({"arcs": np.zeros(3)}), r"shape \(4,\)"),
        (lambda: Projective([2]).count([0]), "2 heads"),
        (lambda: Projective([1, 2]).count([0, 3, 0]), "sentence 2 has a head"),
        (lambda: Projective([2]).count([1, 0]), "sentence 1 has a head"),
        (lambda: Valence([2], [0], 1), "2 classes"),
        (lambda: Valence([2], [0, 1], 1), "between 0 and 0"),
        (lambda: Valence([1], [0], 1, sizes=(0, 2)), "positive"),
        (lambda: Valence([1], [0], 1, offsets=[np.nan]), "offsets must not hold NaN"),
        (lambda: Valence([1], [0], 1).best({"root": np.zeros(1)}), "attach"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
