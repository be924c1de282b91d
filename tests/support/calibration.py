"""Geweke's (2004) idea, one step at a time.

Parameters drawn from the prior are a posterior draw for the data that they generate. So after a correct sampler has
moved them, they and the data still have the prior's joint distribution.
"""

import numpy as np


def worst_drift(before, after):
    """The largest z-score, over statistics, of the mean change."""
    changes = np.array(after) - np.array(before)
    assert (changes.std(axis=0) > 0).all(), "the sampler never moved"
    return np.abs(changes.mean(axis=0) / changes.std(axis=0) * np.sqrt(len(changes))).max()


PASSES, FAILS = 3.7, 4.5
