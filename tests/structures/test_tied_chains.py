"""Tied chains against enumeration."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from gramzoo.programs.dirichlet import log_marginal, total_score
from gramzoo.structures.chains import Chains
from gramzoo.structures.chains.tied import TiedChains
from support.frequencies import distance_from

WORDS, OFFSETS = np.array([0, 1, 1, 2, 3, 2]), np.array([0, 4, 4, 6])
KNOWN, GROUPS = np.array([-1, -1, -1, 1, -1, -1]), np.array([0, 1, 1, -1, 0, -1])
SHAPES = {"start": (2,), "transition": (2, 2), "emission": (2, 4), "size": (2,), "ending": (2, 2)}


def tied():
    return TiedChains(Chains(WORDS, OFFSETS, 2, 4), KNOWN, GROUPS, {"ending": np.array([1, 0])})


def relaxed_counts(tags):
    counts = {name: np.zeros(shape) for name, shape in SHAPES.items()}
    for position, tag in enumerate(tags):
        counts["emission"][tag, WORDS[position]] += 1
        if position in OFFSETS:
            counts["start"][tag] += 1
        else:
            counts["transition"][tags[position - 1], tag] += 1
        if GROUPS[position] >= 0:
            counts["size"][tag] += 0.5
            counts["ending"][tag, 1 - GROUPS[position]] += 0.5
    return counts


@given(st.integers(0, 10_000))
def test_the_relaxation_sums_over_all_taggings_with_the_known_tags(seed):
    random = np.random.default_rng(seed)
    potentials = {name: random.normal(size=shape) for name, shape in SHAPES.items()}
    taggings = [tags for tags in product((0, 1), repeat=6) if tags[3] == 1]
    counts = [relaxed_counts(tags) for tags in taggings]
    scores = np.array([sum(total_score(own[name], potentials[name]) for name in own) for own in counts])
    log_partition, expected = tied().expected_counts(potentials)
    assert log_partition.sum() == pytest.approx(logsumexp(scores))
    shares = np.exp(scores - logsumexp(scores))
    best = tied().best(potentials)[1]
    number = taggings.index(tuple(best))
    assert scores[number] == pytest.approx(scores.max())
    for name in SHAPES:
        np.testing.assert_allclose(expected[name], np.tensordot(shares, [own[name] for own in counts], 1), atol=1e-12)
        np.testing.assert_allclose(tied().count(best)[name], counts[number][name])
    np.testing.assert_allclose(tied().select(np.array([2, 0])).log_partition(potentials), log_partition[[2, 0]])


@pytest.mark.parametrize("temperature", [1.0, 8.0])
def test_a_sweep_draws_each_long_group_from_its_tempered_conditional(temperature):
    """Groups of many positions, with many repeats, reach Stirling's series."""
    random = np.random.default_rng(1)
    groups = np.r_[0, 1, 2, random.integers(0, 3, 60)]
    chains = TiedChains(Chains(groups, np.array([0, 20, 63]), 3, 3), np.full(63, -1), groups, {"end": [0, 1, 1]})
    shapes = {"start": (3,), "transition": (3, 3), "emission": (3, 3), "size": (3,), "end": (3, 2)}
    prior = {name: random.uniform(60, 70, shape) / temperature**3 for name, shape in shapes.items()}
    posterior = {}
    for tags in product(range(3), repeat=3):
        counts = chains.count(np.array(tags)[groups])
        posterior[tags] = np.exp(sum(log_marginal(counts[name], prior[name]) for name in prior) / temperature)
    # Such a chain mixes slowly, so check the exact distribution after one sweep from a fixed start.
    after = {}
    for tags in posterior:
        steps = [(tags[:group], (0,) * (2 - group)) for group in range(3)]
        totals = [sum(posterior[*done, tag, *rest] for tag in range(3)) for done, rest in steps]
        after[tags] = np.prod([posterior[*done, tags[len(done)], *rest] for done, rest in steps] / np.array(totals))
    draws = []
    for _ in range(3000):
        sweeper = chains.sweeper(np.zeros(63, int))
        sweeper.sweep(prior, temperature, random)
        draws.append(tuple(sweeper.assignment[:3].tolist()))
    assert distance_from(after, draws) < 0.04
    for name, table in chains.count(sweeper.assignment).items():
        np.testing.assert_allclose(sweeper.counts[name], table, atol=1e-9)


def test_groups_that_do_not_fit_are_refused():
    chains = Chains(WORDS, OFFSETS, 2, 4)
    with pytest.raises(ValueError, match="no gaps"):
        TiedChains(chains, KNOWN, GROUPS * 2, {})
    with pytest.raises(ValueError, match="same known tag"):
        TiedChains(chains, np.roll(KNOWN, 1), GROUPS, {})
    with pytest.raises(ValueError, match="from 0 to 1"):
        TiedChains(chains, 2 * KNOWN.clip(0), GROUPS, {})
