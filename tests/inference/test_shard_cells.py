"""Tables too large to be sent whole, of which each shard gets a range or a list of cells. No cluster is started."""

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from gramzoo.inference import shards
from gramzoo.structures.chains import Chains

STATES, VOCABULARY = 2, 6000


@pytest.fixture
def in_this_process(monkeypatch):
    monkeypatch.setattr(shards, "send", lambda client, shard, worker: shard)
    monkeypatch.setattr(shards, "submit", lambda client, shard, method, *given, worker: method(shard, *given))
    monkeypatch.setattr(shards, "gather", lambda client, answers: answers)


@pytest.mark.usefixtures("in_this_process")
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("stride", [1, 3])
def test_no_cell_is_lost_on_the_way(order, stride):
    """With free transitions each word chooses its tag alone, so the sums have a closed form."""
    words = np.r_[np.arange(10, VOCABULARY - 10, stride), np.arange(2000, 4000, stride)]
    offsets = np.linspace(0, len(words), 9).astype(int)
    emission = np.asarray(np.random.default_rng(0).normal(size=(STATES, VOCABULARY)), order=order)
    potentials = {"start": np.zeros(STATES), "transition": np.zeros((STATES, STATES)), "emission": emission}
    sharded = shards.Sharded(Chains(words, offsets, STATES, VOCABULARY), None, ["first", "second"])
    scores, counts = sharded.expected_counts(potentials)
    np.testing.assert_allclose(scores, np.add.reduceat(logsumexp(emission, axis=0)[words], offsets[:-1]))
    np.testing.assert_allclose(counts["emission"], softmax(emission, axis=0) * np.bincount(words, minlength=VOCABULARY))
