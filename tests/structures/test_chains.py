from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import chisquare

from gramzoo.structures.chains import Chains
from gramzoo.structures.threads import use_threads
from support.chains import cache_probability, tagging_scores
from support.frequencies import distance_from


def problem(seed, lengths, states, scale=1.0, forbidden=0.0, vocabulary=4):
    random = np.random.default_rng(seed)
    shapes = {"start": (states,), "transition": (states, states), "emission": (states, vocabulary)}
    potentials = {name: scale * random.standard_normal(shape) for name, shape in shapes.items()}
    for table in potentials.values():
        mask = random.random(table.shape) < forbidden
        mask[0] = False  # Tag 0 all the way stays possible.
        table[mask] = -np.inf
    words = random.integers(vocabulary, size=sum(lengths))
    return Chains(words, np.cumsum([0, *lengths]), states, vocabulary), potentials


@given(
    st.integers(0, 10**6),
    st.lists(st.integers(0, 4), min_size=1, max_size=40),
    st.integers(1, 3),
    st.sampled_from([1.0, 100.0, 1000.0]),
    st.sampled_from([0.0, 0.3]),
)
def test_every_query_equals_enumeration(seed, lengths, states, scale, forbidden):
    check_against_enumeration(*problem(seed, lengths, states, scale, forbidden))


@pytest.mark.parametrize("states", [8, 9, 17])
def test_tag_sets_wider_than_one_vector(states):
    check_against_enumeration(*problem(states, [2] * 11 + [1, 3], states, forbidden=0.2))


def check_against_enumeration(chains, potentials):
    totals, peaks, marginals = [], [], np.zeros((len(chains.words), chains.states))
    counts = {name: np.zeros_like(table) for name, table in potentials.items()}
    best_scores, best_tags = chains.best(potentials)
    for first, end in pairwise(chains.offsets):
        scores = tagging_scores(chains.words[first:end], potentials)
        totals.append(logsumexp(list(scores.values())))
        peaks.append(max(scores.values()))
        assert scores[tuple(best_tags[first:end])] == pytest.approx(peaks[-1])
        for tags, score in scores.items():
            probability = np.exp(score - totals[-1])
            marginals[range(first, end), tags] += probability
            counts["start"][list(tags[:1])] += probability
            for pair in pairwise(tags):
                counts["transition"][pair] += probability
    np.add.at(counts["emission"].T, chains.words, marginals)
    log_partition, expected = chains.expected_counts(potentials)
    np.testing.assert_allclose(log_partition, totals, atol=1e-8)
    np.testing.assert_allclose(chains.sample(potentials, np.random.default_rng(0))[0], totals, atol=1e-8)
    np.testing.assert_allclose(best_scores, peaks, atol=1e-8)
    np.testing.assert_allclose(chains.marginals(potentials), marginals, atol=1e-8)
    used = chains.count(best_tags)
    score = sum((used[name][used[name] > 0] * table[used[name] > 0]).sum() for name, table in potentials.items())
    assert score == pytest.approx(sum(peaks))
    for name in counts:
        np.testing.assert_allclose(expected[name], counts[name], atol=1e-8)


@pytest.mark.parametrize("extreme", [False, True])
def test_samples_fit_the_posterior(extreme):
    one, potentials = problem(1, [3], 3, scale=0.5, forbidden=0.15)
    if extreme:  # The same posterior, in numbers that scaling cannot hold.
        potentials["transition"][:, 1] -= 900
        potentials["start"][1] -= 900
        potentials["emission"][1] += 900
    tags = one.select(np.zeros(20_000, int)).sample(potentials, np.random.default_rng(0))[1]
    seen = Counter(map(tuple, tags.reshape(-1, 3).tolist()))
    scores = {key: score for key, score in tagging_scores(one.words, potentials).items() if score > -np.inf}
    expected = 20_000 * np.exp(np.array(list(scores.values())) - logsumexp(list(scores.values())))
    assert chisquare([seen[key] for key in scores], expected).pvalue > 0.001


def test_a_state_that_underflows_can_still_win():
    # Two chains that never mix: the first leads by e**1000, then loses by e**2000.
    with np.errstate(divide="ignore"):
        potentials = {"start": np.zeros(2), "transition": np.log(np.eye(2)), "emission": 10 * np.eye(2) - 10}
    chains = Chains(np.repeat([0, 1], [100, 200]), np.array([0, 300]), 2, 2)
    assert chains.log_partition(potentials) == pytest.approx([-1000])
    assert chains.marginals(potentials)[:, 1] == pytest.approx(1)
    assert (chains.sample(potentials, np.random.default_rng(0))[1] == 1).all()


def test_a_long_sentence_does_not_underflow():
    chains, potentials = problem(0, [5000], 5, scale=3.0)
    forward = potentials["start"] + potentials["emission"][:, chains.words[0]]
    for word in chains.words[1:]:
        forward = np.logaddexp.reduce(forward[:, None] + potentials["transition"]) + potentials["emission"][:, word]
    assert chains.log_partition(potentials) == pytest.approx([logsumexp(forward)])
    np.testing.assert_allclose(chains.marginals(potentials).sum(axis=1), 1.0)


def test_shards_agree_with_minibatches_and_threads_change_nothing():
    chains, potentials = problem(0, [0, 7, 30, 1, 0] * 600, 6, vocabulary=20_000)
    with use_threads(1):
        totals, counts = chains.expected_counts(potentials)
    with use_threads(3):
        again = chains.expected_counts(potentials)[1]
    parts = [chains.select(part).expected_counts(potentials) for part in np.split(np.arange(3000), 10)]
    np.testing.assert_allclose(totals, np.concatenate([part[0] for part in parts]))
    for name in counts:
        np.testing.assert_array_equal(counts[name], again[name])
        np.testing.assert_allclose(counts[name], sum(part[1][name] for part in parts))


@pytest.mark.parametrize("query", ["log_partition", "marginals", "best"])
@pytest.mark.parametrize(("value", "message"), [(-np.inf, "no allowed analysis"), (np.nan, "NaN"), (np.inf, "NaN")])
def test_impossible_scores_are_refused(query, value, message):
    chains, potentials = problem(0, [3], 2)
    potentials["emission"][:, chains.words[1]] = value
    with pytest.raises(ValueError, match=message):
        getattr(chains, query)(potentials)


def test_indices_are_checked_before_kernels_see_them():
    chains, potentials = problem(0, [3], 2)
    with pytest.raises(ValueError, match="shapes"):
        chains.best({**potentials, "emission": np.zeros((2, 1))})
    with pytest.raises(ValueError, match="one tag"):
        chains.count(np.array([0, 1, 2]))
    with pytest.raises(ValueError, match="words must"):
        Chains(np.array([5]), np.array([0, 1]), 2, 5)


def test_a_heated_sweep_samples_the_flattened_posterior():
    prior = {
        "start": np.array([0.3, 1.0]),
        "transition": np.array([[0.1, 0.5], [2.0, 0.2]]),
        "emission": np.eye(2) + 0.2,
    }
    exact = {tags: cache_probability([[0, 0, 1]], [tags], prior) ** 0.5 for tags in product((0, 1), repeat=3)}
    sweeper, random = (
        Chains(np.array([0, 0, 1]), np.array([0, 3]), 2, 2).sweeper(np.zeros(3, int)),
        np.random.default_rng(0),
    )
    draws = []
    for _ in range(20_000):
        sweeper.sweep(prior, 2.0, random)
        draws.append(tuple(sweeper.assignment.tolist()))
    assert distance_from(exact, draws) < 0.02
