"""Oracles shared by the tests of the Chinese-restaurant models."""

from collections import Counter

import numpy as np
import pytest
from scipy.special import logsumexp

from support.frequencies import distance_from


def assert_visits_match(visits, weights, tolerance=0.03):
    """The states that a chain visited are within a total variation of ``tolerance`` of the enumerated weights."""
    assert set(visits) <= set(weights)
    assert distance_from(weights, visits) < tolerance


def assert_likelihood_matches_joint(sampler, prior, name, other, random, draws=2000):
    """Averaged over seatings, a hyperparameter's likelihood ratio is that of the joint with seatings summed out."""
    ratios = []
    for _ in range(draws):
        likelihood = sampler.likelihoods(prior, random)[name]
        ratios.append(np.sum(likelihood(np.asarray(other)) - likelihood(np.asarray(prior[name]))))
    exact = sampler.log_joint({**prior, name: other}) - sampler.log_joint(prior)
    assert logsumexp(ratios) - np.log(draws) == pytest.approx(exact, abs=0.04)


def assert_tilings_match(structure, analyses, potentials, random):
    """Every query agrees with ``analyses``: for each sentence, its tilings as lists of (position, candidate)."""
    tables, weights = {structure.name: potentials}, potentials + structure.bias
    scores = [np.array([sum(weights[tile] for _, tile in tiling) for tiling in each]) for each in analyses]
    totals = np.array([logsumexp(each) for each in scores])
    marginals, counts = Counter(), np.zeros(len(potentials))
    for tilings, each, total in zip(analyses, scores, totals, strict=True):
        for tiling, probability in zip(tilings, np.exp(each - total), strict=True):
            for place in tiling:
                marginals[place] += probability
                counts[place[1]] += probability

    def places(assignment):
        return [(position, tile) for position, tile in enumerate(assignment.tolist()) if tile >= 0]

    assert structure.log_partition(tables) == pytest.approx(totals)
    assert structure.expected_counts(tables)[1][structure.name] == pytest.approx(counts)
    found = structure.marginals(tables)
    assert found == pytest.approx([marginals[tuple(place)] for place in structure.occurrences.tolist()])
    best, assignment = structure.best(tables)
    assert best == pytest.approx([each.max() for each in scores])
    used = structure.count(assignment)[structure.name]
    assert used @ potentials + structure.offset(assignment) == pytest.approx(best.sum())
    most = sum(max(sum(marginals[place] for place in tiling) for tiling in each) for each in analyses)
    assert sum(marginals[place] for place in places(structure.decode(found))) == pytest.approx(most)

    copies = structure.select(np.full(3000, len(structure) - 1))
    sampled_totals, assignment = copies.sample(tables, random)
    assert sampled_totals == pytest.approx(totals[-1])
    shifted = [tuple((place - structure.offsets[-2], tile) for place, tile in tiling) for tiling in analyses[-1]]
    visits = [tuple(places(row)) for row in assignment.reshape(len(copies), -1)]
    assert_visits_match(visits, dict(zip(shifted, np.exp(scores[-1]), strict=True)), 0.06)
